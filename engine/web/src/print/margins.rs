//! Headers and footers. They are a document of their own, which runs no script and loads only `data:` images.

use style::media_queries::MediaList;
use style::servo_arc::Arc;
use style::stylesheets::{AllowImportRules, DocumentStyleSheet, Origin, Stylesheet};
use tine_dom::css::{Medium, lower};
use tine_dom::{Content, Dom, QuirksMode};
use tine_layout::scene::Scene;
use tine_layout::{Affine, Layout, Picture, PrintJob};

use crate::prelude::*;

/// As in Chromium, a CSS pixel of a template is a point.
const ZOOM: f64 = 4.0 / 3.0;

const FRAME: &str = "<!doctype html><style>
    body { display: flex; flex-direction: column; justify-content: space-between; height: 100vh; margin: 0 }
    #header, #footer { display: flex; font: 0.75px system-ui }
    #header { align-items: flex-start; padding-top: 15px }
    #footer { align-items: flex-end; padding-bottom: 15px }
</style>";

const PLAIN: &str = "<div style='display: flex; flex: 1; gap: 2em; padding: 0 24px; font: 8px sans-serif'>";
const DEFAULT_HEADER: &str =
    "<span class=date></span><span class=title style='flex: 1; text-align: center'></span></div>";
const DEFAULT_FOOTER: &str = "<span class=url style='flex: 1'></span>\
    <span><span class=pageNumber></span>/<span class=totalPages></span></span></div>";

/// An empty template stands for the default one.
pub struct Templates {
    pub header: String,
    pub footer: String,
    pub date: String,
}

fn picture_at(url: &str) -> Option<Picture> {
    let url = data_url::DataUrl::process(url).ok()?;
    Picture::decode(&url.decode_to_vec().ok()?.0, url.mime_type().subtype == "svg+xml", 1.0)
}

fn sheet_of(dom: &Dom, element: NodeId) -> DocumentStyleSheet {
    let (lock, base) = (dom.style_lock().clone(), dom.document(element).base_url.clone());
    let (css, media, imports) =
        (dom.child_text(element), Arc::new(lock.wrap(MediaList::empty())), AllowImportRules::No);
    let sheet = Stylesheet::from_str(
        &lower(&css),
        base,
        Origin::Author,
        media,
        lock,
        None,
        None,
        QuirksMode::NoQuirks,
        imports,
    );
    DocumentStyleSheet(Arc::new(sheet))
}

impl Templates {
    fn markup(&self) -> String {
        let [header, footer] = [(&self.header, DEFAULT_HEADER), (&self.footer, DEFAULT_FOOTER)]
            .map(|(given, default)| if given.is_empty() { format!("{PLAIN}{default}") } else { given.clone() });
        format!("{FRAME}<div id=header>{header}</div><div id=footer>{footer}</div>")
    }

    /// Draws them on one of some pages. `space` leads from the paper to the scene.
    pub(super) fn draw(
        &self,
        job: &PrintJob,
        url: &str,
        [number, count]: [usize; 2],
        scene: &mut Scene,
        space: Affine,
    ) {
        let arena = RefCell::new(Dom::default());
        let document = arena.borrow_mut().create_document(tine_dom::Document::blank("text/html"));
        tine_dom::html::parse_document(&arena, document, &self.markup(), false);
        let (mut dom, mut sheets, size) = (arena.into_inner(), Vec::new(), job.paper / ZOOM);
        let (number, count) = (number.to_string(), count.to_string());
        let fields = [
            ("date", &*self.date),
            ("title", &job.title),
            ("url", url),
            ("pageNumber", &number),
            ("totalPages", &count),
        ];
        for node in dom.descendants(document).filter(|&node| dom[node].is_element()).collect::<Vec<_>>() {
            let classes = dom[node].attribute(&local_name!("class")).unwrap_or("");
            if let Some((_, text)) =
                fields.iter().find(|field| classes.split_ascii_whitespace().any(|own| own == field.0))
            {
                dom.replace_all_with_text(node, text.to_string());
            } else if let Some(picture) = dom[node].attribute(&local_name!("src")).and_then(picture_at) {
                dom.set_content(node, Some(Content::Picture(Rc::new(picture))));
            }
            sheets.extend(dom[node].is_html(&local_name!("style")).then(|| sheet_of(&dom, node)));
        }
        let (width, height) = (size.width as f32, size.height as f32);
        let medium = Medium { width, height, scale: 1.0, is_dark: false, is_print: true, is_touch: false };
        dom.set_medium(document, medium, tine_layout::font_metrics);
        dom.set_sheets(document, sheets);
        dom.restyle(document, 0.0);
        let mut layout = Layout::new(document);
        layout.update(&dom, size);
        layout.draw(&dom, scene, space * Affine::scale(ZOOM));
    }
}
