//! <https://dom.spec.whatwg.org/#interface-node>

use std::cmp::Ordering;

use tine_dom::{Dom, NodeData, qualified_name};

use super::{Attr, CDATASection, Comment, DocumentFragment, DocumentType, HTMLDocument, NodeList};
use super::{ProcessingInstruction, ShadowRoot, Text, XMLDocument, names};
use crate::html::focus;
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

    /// The element at which a namespace look-up starts.
    fn namespace_scope(&self, dom: &Dom) -> Option<NodeId> {
        match &dom[self.id].data {
            NodeData::Element(_) => Some(self.id),
            NodeData::Document(_) => dom.document_element(self.id),
            NodeData::Attr(attr) => attr.element,
            _ => dom.parent_element(self.id),
        }
    }
}

pub(super) fn create_native(id: NodeId) -> Gc<Node> {
    let dom = dom();
    match &dom[id].data {
        NodeData::Element(element) => super::element::create_native(id, &element.name),
        NodeData::Text(_) => Gc::new(Text::new(id)).upcast(),
        NodeData::CData(_) => Gc::new(CDATASection::new(id)).upcast(),
        NodeData::Comment(_) => Gc::new(Comment::new(id)).upcast(),
        NodeData::ProcessingInstruction { .. } => Gc::new(ProcessingInstruction::new(id)).upcast(),
        NodeData::Document(document) if document.is_html => Gc::new(HTMLDocument::new(id)).upcast(),
        NodeData::Document(_) => Gc::new(XMLDocument::new(id)).upcast(),
        NodeData::Doctype(_) => Gc::new(DocumentType::new(id)).upcast(),
        NodeData::Fragment { .. } => Gc::new(DocumentFragment::new(id)).upcast(),
        NodeData::ShadowRoot(_) => Gc::new(ShadowRoot::new(id)).upcast(),
        NodeData::Attr(_) => Gc::new(Attr::new(id)).upcast(),
    }
}

pub fn type_of(node: &tine_dom::Node) -> u16 {
    match node.data {
        NodeData::Element(_) => Node::ELEMENT_NODE,
        NodeData::Attr(_) => Node::ATTRIBUTE_NODE,
        NodeData::Text(_) => Node::TEXT_NODE,
        NodeData::CData(_) => Node::CDATA_SECTION_NODE,
        NodeData::ProcessingInstruction { .. } => Node::PROCESSING_INSTRUCTION_NODE,
        NodeData::Comment(_) => Node::COMMENT_NODE,
        NodeData::Document(_) => Node::DOCUMENT_NODE,
        NodeData::Doctype(_) => Node::DOCUMENT_TYPE_NODE,
        NodeData::Fragment { .. } | NodeData::ShadowRoot(_) => Node::DOCUMENT_FRAGMENT_NODE,
    }
}

/// The position of `other` as seen from `this`.
fn position(dom: &Dom, this: NodeId, other: NodeId) -> u16 {
    let split = |id: NodeId| match &dom[id].data {
        NodeData::Attr(attr) => {
            let index = |element| dom.element(element).attributes.iter().position(|own| own.name == attr.name);
            attr.element.map_or((id, None), |element| (element, index(element)))
        }
        _ => (id, None),
    };
    let by_order = |order| match order {
        Ordering::Less => Node::DOCUMENT_POSITION_FOLLOWING,
        _ => Node::DOCUMENT_POSITION_PRECEDING,
    };
    match (split(this), split(other)) {
        _ if this == other => 0,
        ((a, _), (b, _)) if dom[a].root != dom[b].root => {
            Node::DOCUMENT_POSITION_DISCONNECTED
                | Node::DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC
                | by_order(dom[a].root.cmp(&dom[b].root))
        }
        ((a, Some(left)), (b, Some(right))) if a == b => {
            Node::DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC | by_order(left.cmp(&right))
        }
        ((a, _), (b, None)) if dom.contains(b, a) => Node::DOCUMENT_POSITION_CONTAINS | by_order(Ordering::Greater),
        ((a, None), (b, _)) if dom.contains(a, b) => Node::DOCUMENT_POSITION_CONTAINED_BY | by_order(Ordering::Less),
        ((a, _), (b, _)) => by_order(dom.tree_order(a, b)),
    }
}

#[derive(Dictionary)]
struct GetRootNodeOptions {
    composed: bool,
}

#[interface]
impl Node {
    pub const ELEMENT_NODE: u16 = 1;
    pub const ATTRIBUTE_NODE: u16 = 2;
    pub const TEXT_NODE: u16 = 3;
    pub const CDATA_SECTION_NODE: u16 = 4;
    const ENTITY_REFERENCE_NODE: u16 = 5;
    const ENTITY_NODE: u16 = 6;
    pub const PROCESSING_INSTRUCTION_NODE: u16 = 7;
    pub const COMMENT_NODE: u16 = 8;
    pub const DOCUMENT_NODE: u16 = 9;
    pub const DOCUMENT_TYPE_NODE: u16 = 10;
    pub const DOCUMENT_FRAGMENT_NODE: u16 = 11;
    const NOTATION_NODE: u16 = 12;
    const DOCUMENT_POSITION_DISCONNECTED: u16 = 1;
    const DOCUMENT_POSITION_PRECEDING: u16 = 2;
    const DOCUMENT_POSITION_FOLLOWING: u16 = 4;
    const DOCUMENT_POSITION_CONTAINS: u16 = 8;
    const DOCUMENT_POSITION_CONTAINED_BY: u16 = 16;
    const DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC: u16 = 32;

    #[get]
    pub fn node_type(&self) -> u16 {
        type_of(&dom()[self.id])
    }

    #[get]
    pub fn node_name(&self) -> Value {
        let dom = dom();
        match &dom[self.id].data {
            NodeData::Element(_) => super::element::tag_name(&dom, self.id),
            NodeData::Attr(attr) => Value::string(&qualified_name(&attr.name)),
            NodeData::Text(_) => Value::interned("#text"),
            NodeData::CData(_) => Value::interned("#cdata-section"),
            NodeData::ProcessingInstruction { target, .. } => Value::string(target),
            NodeData::Comment(_) => Value::interned("#comment"),
            NodeData::Document(_) => Value::interned("#document"),
            NodeData::Doctype(doctype) => Value::string(&doctype.name),
            NodeData::Fragment { .. } | NodeData::ShadowRoot(_) => Value::interned("#document-fragment"),
        }
    }

    #[get("baseURI")]
    fn base_uri(&self) -> Value {
        Value::string(dom().document(self.id).base_url.as_str())
    }

    #[get]
    pub fn is_connected(&self) -> bool {
        dom()[self.id].is_connected()
    }

    #[get]
    fn owner_document(&self) -> Option<Gc<Node>> {
        Some(dom()[self.id].owner).filter(|&owner| owner != self.id).map(node)
    }

    fn get_root_node(&self, options: GetRootNodeOptions) -> Gc<Node> {
        let dom = dom();
        node(dom[if options.composed { dom.retarget(self.id, None) } else { self.id }].root)
    }

    #[get]
    fn parent_node(&self) -> Option<Gc<Node>> {
        dom()[self.id].parent.map(node)
    }

    #[get]
    fn parent_element(&self) -> Option<Gc<Node>> {
        dom().parent_element(self.id).map(node)
    }

    fn has_child_nodes(&self) -> bool {
        dom()[self.id].first_child.is_some()
    }

    #[get]
    fn child_nodes(&self) -> Gc<NodeList> {
        self.attached("childNodes", || NodeList::children(self.id))
    }

    #[get]
    fn first_child(&self) -> Option<Gc<Node>> {
        dom()[self.id].first_child.map(node)
    }

    #[get]
    fn last_child(&self) -> Option<Gc<Node>> {
        dom()[self.id].last_child.map(node)
    }

    #[get]
    fn previous_sibling(&self) -> Option<Gc<Node>> {
        dom()[self.id].previous_sibling.map(node)
    }

    #[get]
    fn next_sibling(&self) -> Option<Gc<Node>> {
        dom()[self.id].next_sibling.map(node)
    }

    #[get]
    fn node_value(&self) -> Option<Value> {
        let dom = dom();
        match dom[self.id].data {
            NodeData::Attr(_) => Some(Value::string(dom.attr_value(self.id))),
            _ => dom[self.id].character_data().map(Value::string),
        }
    }

    #[set]
    fn set_node_value(&self, value: Nullable<String>) {
        let value = value.0.unwrap_or_default();
        write(|dom| match dom[self.id].data {
            NodeData::Attr(_) => dom.set_attr_value(self.id, value),
            _ if dom[self.id].character_data().is_some() => dom.set_data(self.id, &value),
            _ => {}
        });
    }

    #[get]
    fn text_content(&self) -> Option<Value> {
        match self.node_type() {
            Node::ELEMENT_NODE | Node::DOCUMENT_FRAGMENT_NODE => Some(Value::string(&dom().descendant_text(self.id))),
            _ => self.node_value(),
        }
    }

    #[set]
    fn set_text_content(&self, text: Nullable<String>) {
        match self.node_type() {
            Node::ELEMENT_NODE | Node::DOCUMENT_FRAGMENT_NODE => {
                focus::before_emptying(self.id);
                write(|dom| dom.replace_all_with_text(self.id, text.0.unwrap_or_default()));
            }
            _ => self.set_node_value(text),
        }
    }

    fn normalize(&self) {
        write(|dom| dom.normalize(self.id));
    }

    fn clone_node(this: Gc<Self>, deep: Option<bool>) -> Result<Gc<Node>> {
        if this.is::<ShadowRoot>() {
            return Err(Throw::dom("NotSupportedError", "ShadowRoot nodes are not clonable."));
        }
        let copy = write(|dom| dom.clone_node(this.id, dom[this.id].owner, deep == Some(true)));
        Ok(match this.cast::<Document>() {
            Some(original) => original.copy_native(copy).upcast(),
            None => node(copy),
        })
    }

    fn is_equal_node(&self, other: Nullable<Gc<Node>>) -> bool {
        other.0.is_some_and(|other| dom().nodes_are_equal(self.id, other.id))
    }

    fn is_same_node(&self, other: Nullable<Gc<Node>>) -> bool {
        other.0.is_some_and(|other| other.id == self.id)
    }

    fn compare_document_position(&self, other: Gc<Node>) -> u16 {
        position(&dom(), self.id, other.id)
    }

    fn contains(&self, other: Nullable<Gc<Node>>) -> bool {
        other.0.is_some_and(|other| dom().contains(self.id, other.id))
    }

    fn lookup_prefix(&self, namespace: Nullable<String>) -> Option<String> {
        let dom = dom();
        names::locate_prefix(&dom, self.namespace_scope(&dom)?, &namespace.0.filter(|text| !text.is_empty())?)
    }

    #[method("lookupNamespaceURI")]
    pub(crate) fn lookup_namespace_uri(&self, prefix: Nullable<String>) -> Option<String> {
        let dom = dom();
        names::locate_namespace(&dom, self.namespace_scope(&dom)?, prefix.0.as_deref().filter(|text| !text.is_empty()))
    }

    fn is_default_namespace(&self, namespace: Nullable<String>) -> bool {
        self.lookup_namespace_uri(Nullable(None)) == namespace.0.filter(|text| !text.is_empty())
    }

    fn insert_before(&self, child: Gc<Node>, before: Nullable<Gc<Node>>) -> Result<Gc<Node>> {
        focus::before_removing(child.id)?;
        try_write(|dom| dom.pre_insert(self.id, child.id, before.0.map(|before| before.id)))?;
        Ok(child)
    }

    fn append_child(&self, child: Gc<Node>) -> Result<Gc<Node>> {
        self.insert_before(child, Nullable(None))
    }

    fn replace_child(&self, child: Gc<Node>, old: Gc<Node>) -> Result<Gc<Node>> {
        [&child, &old].into_iter().try_for_each(|leaving| focus::before_removing(leaving.id))?;
        try_write(|dom| dom.replace(self.id, old.id, child.id))?;
        Ok(old)
    }

    fn remove_child(&self, child: Gc<Node>) -> Result<Gc<Node>> {
        if dom()[child.id].parent != Some(self.id) {
            return Err(Throw::dom("NotFoundError", "The node to be removed is not a child of this node."));
        }
        focus::before_removing(child.id)?;
        write(|dom| dom.remove(child.id));
        Ok(child)
    }
}
