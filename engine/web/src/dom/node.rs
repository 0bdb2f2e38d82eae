//! <https://dom.spec.whatwg.org/#interface-node>

use tine_dom::NodeData;

use super::other_nodes::*;
use crate::prelude::*;

#[derive(Native)]
pub struct Node {
    base: EventTarget,
    pub id: NodeId,
}

impl Node {
    pub fn new(id: NodeId) -> Node {
        Node { base: EventTarget::default(), id }
    }

    /// The node document.
    pub fn document(&self) -> Gc<Document> {
        Document::of(self.id)
    }

    /// The window of the node document, unless that has none, as a template's contents do not.
    pub fn window(&self) -> Option<Gc<Window>> {
        self.document().default_window()
    }
}

pub(super) fn create_native(id: NodeId) -> Gc<Node> {
    let data = || CharacterData::new(id);
    let dom = dom();
    match &dom[id].data {
        NodeData::Element(element) => super::element::create_native(id, &element.name),
        NodeData::Text(_) => Gc::new(Text::new(id)).upcast(),
        NodeData::CData(_) => Gc::new(CDATASection { base: Text::new(id) }).upcast(),
        NodeData::Comment(_) => Gc::new(Comment { base: data() }).upcast(),
        NodeData::ProcessingInstruction { .. } => Gc::new(ProcessingInstruction { base: data() }).upcast(),
        NodeData::Document(document) if document.is_html => Gc::new(HTMLDocument { base: Document::new(id) }).upcast(),
        NodeData::Document(_) => Gc::new(XMLDocument { base: Document::new(id) }).upcast(),
        NodeData::Doctype(_) => Gc::new(DocumentType { base: Node::new(id) }).upcast(),
        NodeData::Fragment { .. } => Gc::new(DocumentFragment { base: Node::new(id) }).upcast(),
        NodeData::ShadowRoot(_) => Gc::new(ShadowRoot { base: DocumentFragment { base: Node::new(id) } }).upcast(),
        NodeData::Attr(_) => Gc::new(Attr { base: Node::new(id) }).upcast(),
    }
}

#[interface]
impl Node {
    #[get]
    fn first_child(&self) -> Option<Gc<Node>> {
        dom()[self.id].first_child.map(node)
    }

    fn insert_before(&self, child: Gc<Node>, before: Nullable<Gc<Node>>) -> Result<Gc<Node>> {
        try_write(|dom| dom.pre_insert(self.id, child.id, before.0.map(|before| before.id)))?;
        Ok(child)
    }
}
