//! <https://html.spec.whatwg.org/#the-domparser-interface>, and `XMLSerializer`.

use tine_dom::{QualName, html, xml};

use super::tree::{announce_changes, dom_cell};
use crate::prelude::*;
use crate::security::trusted_types::Trusted;

#[derive(Native)]
pub struct DOMParser {
    document: Gc<Document>,
}

const TYPES: [&str; 5] = ["text/html", "text/xml", "application/xml", "application/xhtml+xml", "image/svg+xml"];

impl Document {
    /// Parses a document whose scripts do not run. Malformed XML leaves it empty, and gives the reason.
    pub fn parse_inert(url: Url, content_type: &str, markup: &str) -> (Gc<Document>, Option<String>) {
        let document = write(|dom| dom.create_document(tine_dom::Document::new(url, content_type)));
        let error = if content_type == "text/html" {
            html::parse_document(dom_cell(), document, markup, false);
            announce_changes();
            None
        } else {
            write(|dom| xml::parse_document(dom, document, markup)).err()
        };
        (node(document).upcast(), error)
    }
}

#[interface]
impl Document {
    #[method("parseHTMLUnsafe")]
    fn parse_html_unsafe(realm: Realm, markup: Value) -> Result<Gc<Node>> {
        let markup = &Trusted::Html.require(realm, markup, "Document parseHTMLUnsafe")?;
        let document = Document::create_blank("text/html");
        html::parse_document(dom_cell(), document, markup, true);
        announce_changes();
        Ok(node(document))
    }
}

#[interface]
impl DOMParser {
    #[constructor]
    fn construct(realm: Realm) -> DOMParser {
        DOMParser { document: Window::of(realm).document() }
    }

    fn parse_from_string(&self, realm: Realm, markup: Value, content_type: &str) -> Result<Gc<Document>> {
        let markup = &Trusted::Html.require(realm, markup, "DOMParser parseFromString")?;
        if !TYPES.contains(&content_type) {
            return Err(Throw::type_error(format!("'{content_type}' is not a valid DOMParserSupportedType.")));
        }
        let (document, error) = Document::parse_inert(self.document.current_url(), content_type, markup);
        if let Some(message) = error {
            let name = QualName::new(
                None,
                "http://www.mozilla.org/newlayout/xml/parsererror.xml".into(),
                "parsererror".into(),
            );
            write(|dom| {
                let root = dom.create_element(document.id, name, Vec::new());
                dom.replace_all_with_text(root, message);
                dom.append(document.id, root);
            });
        }
        Ok(document)
    }
}

#[derive(Native)]
pub struct XMLSerializer {}

#[interface]
impl XMLSerializer {
    #[constructor]
    fn construct() -> XMLSerializer {
        XMLSerializer {}
    }

    fn serialize_to_string(&self, root: Gc<Node>) -> String {
        xml::serialize(&dom(), root.id)
    }
}
