//! <https://dom.spec.whatwg.org/#interface-documenttype>

use tine_dom::{Doctype, NodeData};

use crate::prelude::*;

#[derive(Native)]
pub struct DocumentType {
    base: Node,
}

impl DocumentType {
    pub(super) fn new(id: NodeId) -> DocumentType {
        DocumentType { base: Node::new(id) }
    }

    fn read(&self, field: fn(&Doctype) -> &str) -> Value {
        match &dom()[self.id].data {
            NodeData::Doctype(doctype) => Value::string(field(doctype)),
            _ => unreachable!("the node of a DocumentType"),
        }
    }
}

#[interface]
impl DocumentType {
    #[get]
    fn name(&self) -> Value {
        self.read(|doctype| &doctype.name)
    }

    #[get]
    fn public_id(&self) -> Value {
        self.read(|doctype| &doctype.public_id)
    }

    #[get]
    fn system_id(&self) -> Value {
        self.read(|doctype| &doctype.system_id)
    }
}
