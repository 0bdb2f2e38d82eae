use std::cell::Ref;

use tine_dom::Dom;

use crate::prelude::*;

type Query = dyn Fn(&Dom, NodeId) -> Vec<NodeId>;

/// The result of a query below some node, recomputed when it is read after the tree has changed.
#[derive(Trace)]
pub struct LiveNodes {
    pub root: Gc<Node>,
    query: Box<Query>,
    nodes: RefCell<Vec<NodeId>>,
    version: Cell<Option<u64>>,
}

impl LiveNodes {
    /// `query` gets the root, and must return nodes of its tree.
    pub fn new(root: NodeId, query: impl Fn(&Dom, NodeId) -> Vec<NodeId> + 'static) -> LiveNodes {
        LiveNodes { root: node(root), query: Box::new(query), nodes: RefCell::default(), version: Cell::new(None) }
    }

    pub fn get(&self) -> Ref<'_, [NodeId]> {
        let dom = dom();
        if self.version.replace(Some(dom.version())) != Some(dom.version()) {
            self.nodes.replace((self.query)(&dom, self.root.id));
        }
        Ref::map(self.nodes.borrow(), Vec::as_slice)
    }
}
