//! <https://html.spec.whatwg.org/#the-canvas-element>

use base64::prelude::{BASE64_STANDARD, Engine};
use tine_dom::Content;
use tine_js::AnyGc;
use tine_layout::Picture;

use super::offscreen::OffscreenCanvas;
use super::{Canvas, ContextSlot};
use crate::dom::tree::{ElementSteps, Step};
use crate::file_api::Blob;
use crate::html::microsyntax::parse_integer;
use crate::html::{html_element, reflect::reflect, script};
use crate::prelude::*;
use crate::webidl::invalid_state;

html_element!(HTMLCanvasElement, ["canvas"], {
    bitmap: std::cell::OnceCell<Canvas>,
    context: ContextSlot,
    is_placeholder: Cell<bool>,
});

reflect!(HTMLCanvasElement { width: Unsigned(300), height: Unsigned(150) });

submit!(ElementSteps { namespace: ns!(html), tags: &["canvas"], run: canvas_steps });

fn canvas_steps(id: NodeId, step: Step) {
    if matches!(step.attribute(), Some(&local_name!("width") | &local_name!("height")))
        && let Some(element) = native::<HTMLCanvasElement>(id).filter(|element| !element.is_placeholder.get())
    {
        element.bitmap.get().into_iter().for_each(|canvas| element.fit(canvas));
    }
}

impl HTMLCanvasElement {
    pub(super) fn canvas(&self) -> &Canvas {
        if self.bitmap.get().is_none() {
            let canvas = self.bitmap.get_or_init(Canvas::default);
            self.fit(canvas);
            let picture = Rc::new(Picture::from(canvas.surface.clone()));
            write(|dom| dom.set_content(self.id, Some(Content::Picture(picture))));
        }
        self.bitmap.get_or_init(Canvas::default)
    }

    fn fit(&self, canvas: &Canvas) {
        let side = |name, default| {
            let given = self.attribute(&name).and_then(|text| i32::try_from(parse_integer(&text)?).ok());
            given.and_then(|side| side.try_into().ok()).unwrap_or(default)
        };
        self.context.resize(canvas, side(local_name!("width"), 300), side(local_name!("height"), 150));
    }
}

#[interface]
impl HTMLCanvasElement {
    fn get_context(this: Gc<Self>, realm: Realm, kind: &str, options: Option<Value>) -> Result<Option<AnyGc>> {
        if this.is_placeholder.get() {
            return invalid_state("Cannot get context from a canvas that has transferred its control to offscreen.");
        }
        this.context.get(realm, this.as_any().clone(), this.canvas(), kind, options.unwrap_or(Value::UNDEFINED))
    }

    #[method("toDataURL")]
    fn to_data_url(&self, kind: Option<String>, quality: Option<Value>) -> Result<String> {
        Ok(match self.canvas().to_file(kind, quality.and_then(Value::as_number))? {
            Some(file) => format!("data:{};base64,{}", file.kind, BASE64_STANDARD.encode(&file.bytes)),
            None => "data:,".into(),
        })
    }

    fn to_blob(&self, realm: Realm, callback: Callback, kind: Option<String>, quality: Option<Value>) -> Result<()> {
        let file = self.canvas().to_file(kind, quality.and_then(Value::as_number))?;
        GlobalScope::of(realm).queue_task(move || {
            script::call(&callback, (), |realm| [file.map(|data| Blob { data }).to_js(realm)]);
        });
        Ok(())
    }

    fn transfer_control_to_offscreen(&self) -> Result<OffscreenCanvas> {
        if !self.context.is_empty() || self.is_placeholder.replace(true) {
            return invalid_state("Cannot transfer control from a canvas that has a context, or more than once.");
        }
        Ok(OffscreenCanvas::new(self.canvas().clone()))
    }
}
