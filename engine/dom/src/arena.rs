use std::cell::RefCell;
use std::num::NonZeroU32;

use slab::Slab;

use crate::css::SharedStyle;
use crate::{Attribute, Boundary, Change, Damage, Document, Element, Node, NodeData, QualName};

/// Names a node. An id whose node was freed never names another.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
#[repr(align(8))]
pub struct NodeId {
    index: u32,
    generation: NonZeroU32,
}

impl NodeId {
    /// Small and dense, for side tables. It is reused once the node is freed.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation.get()) << 32 | u64::from(self.index)
    }

    pub fn from_bits(bits: u64) -> Option<NodeId> {
        Some(NodeId { index: bits as u32, generation: NonZeroU32::new((bits >> 32) as u32)? })
    }
}

/// All nodes of all documents. Index it with a [`NodeId`].
#[derive(Default)]
pub struct Dom {
    nodes: Vec<Option<Node>>,
    /// The ids that freed places will have next.
    vacant: Vec<NodeId>,
    pub(crate) journal: Vec<Change>,
    pub(crate) ranges: Slab<[Boundary; 2]>,
    pub(crate) cursors: Slab<crate::Cursor>,
    pub(crate) damaged: RefCell<Vec<NodeId>>,
    pub(crate) shared_style: SharedStyle,
    pub(crate) version: u64,
    pub(crate) element_version: u64,
    pub(crate) class_version: u64,
    pub(crate) edits: crate::edits::Edits,
    /// Until some element has needed its `dir=auto`, changes need not look for one.
    pub(crate) uses_automatic_direction: std::cell::Cell<bool>,
    /// The node that `moveBefore` is moving, whose subtree keeps its styles and so its animations.
    pub(crate) moving: Option<NodeId>,
    /// Every `name` that an element which windows expose by name has had. Most look-ups miss it, and search nothing.
    pub(crate) exposed_names: rustc_hash::FxHashSet<Box<str>>,
}

impl Dom {
    /// `None` if the node was freed.
    #[inline]
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.index())?.as_ref().filter(|node| node.id == id)
    }

    #[inline]
    pub(crate) fn node_mut(&mut self, id: NodeId) -> &mut Node {
        self.nodes[id.index()].as_mut().filter(|node| node.id == id).expect("the node was freed")
    }

    /// Grows with every write to any tree, so a cache is valid while this stays the same.
    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Like [`Dom::version`], but only for elements that enter or leave a parent.
    pub fn element_version(&self) -> u64 {
        self.element_version
    }

    /// Like [`Dom::version`], but only for `class` attributes.
    pub fn class_version(&self) -> u64 {
        self.class_version
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len() - self.vacant.len()
    }

    pub fn document_count(&self) -> usize {
        self.nodes.iter().flatten().filter(|node| node.is_document()).count()
    }

    fn allocate(&mut self, owner: Option<NodeId>, data: NodeData) -> NodeId {
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.nodes.push(None);
            NodeId { index: self.nodes.len() as u32 - 1, generation: NonZeroU32::MIN }
        });
        self.nodes[id.index()] = Some(Node::new(id, owner.unwrap_or(id), data));
        id
    }

    pub fn create_document(&mut self, document: Document) -> NodeId {
        self.allocate(None, NodeData::Document(Box::new(document)))
    }

    /// Creates any node but a document or an element.
    pub fn create(&mut self, document: NodeId, data: NodeData) -> NodeId {
        self.allocate(Some(document), data)
    }

    pub fn create_text(&mut self, document: NodeId, text: impl Into<String>) -> NodeId {
        self.create(document, NodeData::Text(text.into()))
    }

    pub fn create_fragment(&mut self, document: NodeId) -> NodeId {
        self.create(document, NodeData::Fragment { template: None })
    }

    pub fn create_element(&mut self, document: NodeId, name: QualName, attributes: Vec<Attribute>) -> NodeId {
        let names: smallvec::SmallVec<[QualName; 4]> =
            attributes.iter().map(|attribute| attribute.name.clone()).collect();
        let id = self.allocate(Some(document), NodeData::Element(Box::new(Element::new(name, attributes))));
        names.iter().for_each(|name| self.parse_attribute(id, name));
        if self[id].is_html(&crate::local_name!("template")) {
            let inert = self.inert_document(document);
            let contents = self.create(inert, NodeData::Fragment { template: Some(id) });
            self.element_mut(id).rare_mut().template_contents = Some(contents);
        }
        self.set_is_value(id, self.element(id).attribute_by_qualified_name("is").map(|is| (*is.value).into()));
        self.journal.push(Change::Created(id));
        id
    }

    /// Makes a new HTML element wait for the definition of a customized built-in element.
    pub fn set_is_value(&mut self, id: NodeId, is: Option<crate::LocalName>) {
        if is.is_some() && self[id].html_tag().is_some() {
            self.element_mut(id).rare_mut().is_value = is;
            self.element_mut(id).state.remove(crate::ElementState::DEFINED);
        }
    }

    /// For a new element that a constructor made without its prefix.
    pub fn set_prefix(&mut self, id: NodeId, prefix: Option<crate::Prefix>) {
        self.element_mut(id).name.prefix = prefix;
    }

    /// The root that decides whether `id` stays alive: shadow trees, template contents and attribute nodes go with
    /// their element.
    pub fn ownership_root(&self, mut id: NodeId) -> NodeId {
        loop {
            let root = self[id].root;
            match self[root].owning_element() {
                Some(element) => id = element,
                None => return root,
            }
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().flatten()
    }

    /// Frees every node whose [`ownership_root`](Dom::ownership_root) is not to be kept.
    pub fn free_trees(&mut self, keep: impl Fn(NodeId) -> bool) {
        let doomed: Vec<NodeId> =
            self.nodes().map(|node| node.id).filter(|&id| !keep(self.ownership_root(id))).collect();
        for id in doomed {
            self.nodes[id.index()] = None;
            self.vacant.extend(id.generation.checked_add(1).map(|generation| NodeId { generation, ..id }));
        }
        let damaged = self.damaged.take();
        self.damaged.replace(damaged.into_iter().filter(|&id| self.get(id).is_some()).collect());
    }

    /// Takes the changes since the last call, oldest first.
    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.journal)
    }

    pub(crate) fn touch(&mut self, id: NodeId, damage: Damage) {
        self.version += 1;
        self.damage(id, damage);
        self.update_automatic_directions(id);
    }

    #[inline]
    #[track_caller]
    pub fn element(&self, id: NodeId) -> &Element {
        self[id].as_element().expect("not an element")
    }

    pub(crate) fn element_mut(&mut self, id: NodeId) -> &mut Element {
        match &mut self.node_mut(id).data {
            NodeData::Element(element) => element,
            _ => panic!("not an element"),
        }
    }

    /// The document that owns `id`, or `id` itself if it is one.
    #[inline]
    pub fn document(&self, id: NodeId) -> &Document {
        match &self[self[id].owner].data {
            NodeData::Document(document) => document,
            _ => unreachable!("an owner is a document"),
        }
    }

    pub fn document_mut(&mut self, id: NodeId) -> &mut Document {
        match &mut self.node_mut(self[id].owner).data {
            NodeData::Document(document) => document,
            _ => unreachable!("an owner is a document"),
        }
    }
}

impl std::ops::Index<NodeId> for Dom {
    type Output = Node;

    #[inline]
    #[track_caller]
    fn index(&self, id: NodeId) -> &Node {
        self.get(id).expect("the node was freed")
    }
}
