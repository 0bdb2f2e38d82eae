//! <https://dom.spec.whatwg.org/#interface-domimplementation>

use tine_dom::{Doctype, NodeData, html_name};

use super::{DocumentType, names};
use crate::prelude::*;

#[derive(Native)]
pub struct DOMImplementation {
    pub(super) document: Gc<Document>,
}

fn doctype(name: String, public_id: String, system_id: String) -> NodeData {
    NodeData::Doctype(Box::new(Doctype { name, public_id, system_id }))
}

#[interface]
impl DOMImplementation {
    fn create_document_type(&self, name: String, public_id: String, system_id: String) -> Result<Gc<Node>> {
        names::validate(&name, names::is_doctype_name)?;
        Ok(self.document.create_node(doctype(name, public_id, system_id)))
    }

    fn create_document(
        &self,
        namespace: Nullable<String>,
        name: NullAsEmpty,
        doctype: Option<Nullable<Gc<DocumentType>>>,
    ) -> Result<Gc<Node>> {
        let content_type = match names::to_namespace(namespace.clone()) {
            ns!(html) => "application/xhtml+xml",
            ns!(svg) => "image/svg+xml",
            _ => "application/xml",
        };
        let name =
            (!name.0.is_empty()).then(|| names::extract(namespace, &name.0, names::is_element_name)).transpose()?;
        let document = Document::create_blank(content_type);
        write(|dom| {
            let doctype = doctype.unwrap_or_default().0.map(|doctype| doctype.id);
            let root = name.map(|name| dom.create_element(document, name, Vec::new()));
            doctype.into_iter().chain(root).for_each(|child| dom.append(document, child));
        });
        Ok(node(document))
    }

    #[method("createHTMLDocument")]
    fn create_html_document(&self, title: Option<String>) -> Gc<Node> {
        let document = Document::create_blank("text/html");
        write(|dom| {
            let doctype = dom.create(document, doctype("html".into(), String::new(), String::new()));
            dom.append(document, doctype);
            let mut append = |parent, tag: &str| {
                let element = dom.create_element(document, html_name(tag), Vec::new());
                dom.append(parent, element);
                element
            };
            let root = append(document, "html");
            let head = append(root, "head");
            append(root, "body");
            if let Some(title) = title {
                let (element, text) = (append(head, "title"), dom.create_text(document, title));
                dom.append(element, text);
            }
        });
        node(document)
    }

    fn has_feature(&self) -> bool {
        true
    }
}
