use crate::prelude::*;

#[derive(Native)]
pub struct CharacterData {
    pub(super) base: Node,
}

impl CharacterData {
    pub fn new(id: NodeId) -> CharacterData {
        CharacterData { base: Node::new(id) }
    }
}

#[derive(Native)]
pub struct Text {
    pub(super) base: CharacterData,
}

impl Text {
    pub fn new(id: NodeId) -> Text {
        Text { base: CharacterData::new(id) }
    }
}

#[derive(Native)]
pub struct CDATASection {
    pub(super) base: Text,
}

#[derive(Native)]
pub struct Comment {
    pub(super) base: CharacterData,
}

#[derive(Native)]
pub struct ProcessingInstruction {
    pub(super) base: CharacterData,
}

#[derive(Native)]
pub struct HTMLDocument {
    pub(super) base: Document,
}

#[derive(Native)]
pub struct XMLDocument {
    pub(super) base: Document,
}

#[derive(Native)]
pub struct DocumentType {
    pub(super) base: Node,
}

#[derive(Native)]
pub struct DocumentFragment {
    pub(super) base: Node,
}

#[derive(Native)]
pub struct ShadowRoot {
    pub(super) base: DocumentFragment,
}

#[derive(Native)]
pub struct Attr {
    pub(super) base: Node,
}
