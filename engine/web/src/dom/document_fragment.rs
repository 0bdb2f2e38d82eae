//! <https://dom.spec.whatwg.org/#interface-documentfragment>

use crate::prelude::*;

#[derive(Native)]
pub struct DocumentFragment {
    base: Node,
}

impl DocumentFragment {
    pub(super) fn new(id: NodeId) -> DocumentFragment {
        DocumentFragment { base: Node::new(id) }
    }
}

#[interface]
impl DocumentFragment {
    #[constructor]
    fn construct(realm: Realm) -> Gc<Node> {
        Window::of(realm).document().create_document_fragment()
    }
}
