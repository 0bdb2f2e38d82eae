//! <https://html.spec.whatwg.org/#the-textarea-element>

use super::TextControl;
use crate::dom::tree::{ElementSteps, Step};
use crate::html::microsyntax::normalize_newlines;
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLTextAreaElement: TextControl, ["textarea"]);

reflect!(HTMLTextAreaElement {
    cols: PositiveWithFallback(20),
    dirName: Text,
    disabled: Boolean,
    maxLength: NonNegativeLong(-1),
    minLength: NonNegativeLong(-1),
    placeholder: Text,
    readOnly: Boolean,
    required: Boolean,
    rows: PositiveWithFallback(2),
    wrap: Text,
});

impl HTMLTextAreaElement {
    pub(super) fn reset(&self) {
        self.forget_edits();
        self.show(normalize_newlines(&self.default_value()));
    }
}

#[interface]
impl HTMLTextAreaElement {
    #[get]
    fn r#type(&self) -> &'static str {
        "textarea"
    }

    #[get]
    fn default_value(&self) -> String {
        dom().child_text(self.id)
    }

    #[set]
    fn set_default_value(&self, text: String) {
        write(|dom| dom.replace_all_with_text(self.id, text));
    }

    #[get]
    fn value(&self) -> String {
        self.text()
    }

    #[set]
    fn set_value(&self, value: NullAsEmpty) {
        self.assign(normalize_newlines(&value.0));
    }

    #[get]
    fn text_length(&self) -> u32 {
        self.length()
    }
}

fn follow(element: NodeId, step: Step) {
    let area: Gc<HTMLTextAreaElement> = node(element).upcast();
    match step {
        Step::Created | Step::Children if !area.is_dirty.get() => area.reset(),
        Step::Cloned { original } => {
            let original = native::<TextControl>(original).filter(|original| original.is_dirty.get());
            original.into_iter().for_each(|original| {
                area.is_dirty.set(true);
                area.show(original.text());
            });
        }
        _ => {}
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["textarea"], run: follow });
