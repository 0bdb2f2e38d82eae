use std::cell::Cell;

use selectors::matching::ElementSelectorFlags;

use crate::{Damage, Document, Element, LocalName, NodeId, QualName, ShadowRoot, ns};

pub enum NodeData {
    Element(Box<Element>),
    Text(String),
    CData(String),
    Comment(String),
    ProcessingInstruction { target: Box<str>, data: String },
    Document(Box<Document>),
    Doctype(Box<Doctype>),
    Fragment { template: Option<NodeId> },
    ShadowRoot(Box<ShadowRoot>),
    Attr(Box<AttrNode>),
}

#[derive(Clone)]
pub struct Doctype {
    pub name: String,
    pub public_id: String,
    pub system_id: String,
}

/// An attribute that script has asked for as a node.
pub struct AttrNode {
    pub name: QualName,
    pub element: Option<NodeId>,
    /// The value while there is no element to hold it.
    pub detached_value: String,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct NodeFlags: u16 {
        const CONNECTED = 1;
        const PARSER_CREATED = 1 << 1;
        /// Of a script: <https://html.spec.whatwg.org/#already-started>
        const ALREADY_STARTED = 1 << 2;
        /// Layout has a box for the node, and wants to hear of changes to it.
        const RENDERED = 1 << 3;
        const DIRTY_DESCENDANTS = 1 << 4;
        const HAS_SNAPSHOT = 1 << 5;
        const SNAPSHOT_HANDLED = 1 << 6;
        /// A mutation observer has been registered on the node.
        const OBSERVED = 1 << 7;
        /// A custom element whose constructor has run.
        const CUSTOM = 1 << 8;
        /// A custom element that takes part in forms.
        const FORM_ASSOCIATED = 1 << 9;
    }
}

/// Which custom element registry an element, shadow root or document uses.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Registry {
    /// That of its document's window, if there is one.
    #[default]
    Global,
    None,
    /// The embedder numbers these.
    Scoped(u16),
}

/// The links are read-only outside this crate, which hands out no `&mut Node`.
pub struct Node {
    pub id: NodeId,
    pub parent: Option<NodeId>,
    pub first_child: Option<NodeId>,
    pub last_child: Option<NodeId>,
    pub previous_sibling: Option<NodeId>,
    pub next_sibling: Option<NodeId>,
    /// The node document.
    pub owner: NodeId,
    /// The top of the node's tree, which does not cross a shadow boundary.
    pub root: NodeId,
    pub assigned_slot: Option<NodeId>,
    pub child_count: u32,
    /// Changes when a child comes or goes.
    pub children_version: u32,
    pub data: NodeData,
    pub registry: Cell<Registry>,
    flags: Cell<NodeFlags>,
    pub(crate) damage: Cell<Damage>,
    pub(crate) selector_flags: Cell<ElementSelectorFlags>,
}

impl Node {
    pub(crate) fn new(id: NodeId, owner: NodeId, data: NodeData) -> Node {
        let flags = if id == owner { NodeFlags::CONNECTED } else { NodeFlags::empty() };
        Node {
            id,
            parent: None,
            first_child: None,
            last_child: None,
            previous_sibling: None,
            next_sibling: None,
            owner,
            root: id,
            assigned_slot: None,
            child_count: 0,
            children_version: 0,
            data,
            registry: Cell::default(),
            flags: Cell::new(flags),
            damage: Cell::default(),
            selector_flags: Cell::new(ElementSelectorFlags::empty()),
        }
    }

    #[inline]
    pub fn has(&self, flag: NodeFlags) -> bool {
        self.flags.get().contains(flag)
    }

    #[inline]
    pub fn set(&self, flag: NodeFlags, on: bool) {
        // Skipping a write that changes nothing keeps a fork's page shared.
        if self.has(flag) != on {
            self.flags.set(if on { self.flags.get() | flag } else { self.flags.get() - flag });
        }
    }

    #[inline]
    pub fn is_connected(&self) -> bool {
        self.has(NodeFlags::CONNECTED)
    }

    #[inline]
    pub fn as_element(&self) -> Option<&Element> {
        match &self.data {
            NodeData::Element(element) => Some(element),
            _ => None,
        }
    }

    #[inline]
    pub fn as_shadow_root(&self) -> Option<&ShadowRoot> {
        match &self.data {
            NodeData::ShadowRoot(shadow) => Some(shadow),
            _ => None,
        }
    }

    /// The data of a text node or CDATA section.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        match &self.data {
            NodeData::Text(text) | NodeData::CData(text) => Some(text),
            _ => None,
        }
    }

    pub fn character_data(&self) -> Option<&str> {
        match &self.data {
            NodeData::Comment(data) | NodeData::ProcessingInstruction { data, .. } => Some(data),
            _ => self.as_text(),
        }
    }

    #[inline]
    pub fn is_element(&self) -> bool {
        matches!(self.data, NodeData::Element(_))
    }

    pub fn is_document(&self) -> bool {
        self.id == self.owner
    }

    pub fn is_doctype(&self) -> bool {
        matches!(self.data, NodeData::Doctype(_))
    }

    /// A shadow root is one too.
    pub fn is_fragment(&self) -> bool {
        matches!(self.data, NodeData::Fragment { .. } | NodeData::ShadowRoot(_))
    }

    /// The local name of an HTML element.
    #[inline]
    pub fn html_tag(&self) -> Option<&LocalName> {
        self.as_element().filter(|element| element.name.ns == ns!(html)).map(|element| &element.name.local)
    }

    #[inline]
    pub fn is_html(&self, tag: &LocalName) -> bool {
        self.html_tag() == Some(tag)
    }

    /// An attribute in no namespace, if this is an element that has it.
    #[inline]
    pub fn attribute(&self, name: &LocalName) -> Option<&str> {
        self.as_element()?.attribute(name)
    }

    #[inline]
    pub fn shadow_root(&self) -> Option<NodeId> {
        self.as_element()?.rare.as_ref()?.shadow_root
    }

    /// <https://dom.spec.whatwg.org/#concept-node-length>
    pub fn length(&self) -> u32 {
        self.character_data().map_or(self.child_count, crate::text::utf16_length)
    }

    /// The host of a shadow root, the template of its contents, or the element of an attribute.
    pub(crate) fn owning_element(&self) -> Option<NodeId> {
        match &self.data {
            NodeData::ShadowRoot(shadow) => Some(shadow.host),
            NodeData::Fragment { template } => *template,
            NodeData::Attr(attr) => attr.element,
            _ => None,
        }
    }
}
