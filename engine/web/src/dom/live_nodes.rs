use std::cell::Ref;

use tine_dom::Dom;

use crate::prelude::*;

type Query = dyn Fn(&Dom, NodeId) -> Vec<NodeId>;

/// What a query looks at.
#[derive(Clone, Copy)]
pub enum Reads {
    Anything,
    /// Which children the root has.
    Children,
    /// Where elements are, and their names.
    Elements,
    /// That, and their classes.
    Classes,
}

/// The result of a query below some node, recomputed when it is read after the tree has changed.
#[derive(Trace)]
pub struct LiveNodes {
    pub root: Gc<Node>,
    query: Box<Query>,
    pub(super) reads: Reads,
    nodes: RefCell<Vec<NodeId>>,
    version: Cell<Option<u64>>,
}

impl LiveNodes {
    /// `query` gets the root, and must return nodes of its tree.
    pub fn new(root: NodeId, query: impl Fn(&Dom, NodeId) -> Vec<NodeId> + 'static) -> LiveNodes {
        LiveNodes {
            root: node(root),
            query: Box::new(query),
            reads: Reads::Anything,
            nodes: RefCell::default(),
            version: Cell::new(None),
        }
    }

    pub fn get(&self) -> Ref<'_, [NodeId]> {
        let dom = dom();
        let version = Some(match self.reads {
            Reads::Anything => dom.version(),
            Reads::Children => dom[self.root.id].children_version.into(),
            Reads::Elements => dom.element_version(),
            Reads::Classes => dom.element_version() + dom.class_version(),
        });
        if self.version.replace(version) != version {
            self.nodes.replace((self.query)(&dom, self.root.id));
        }
        Ref::map(self.nodes.borrow(), Vec::as_slice)
    }
}
