use std::cell::Ref;

use rustc_hash::FxHashSet;
use tine_dom::{Dom, Edit};

use crate::prelude::*;

type Query = dyn Fn(&Dom, NodeId) -> Vec<NodeId>;
type Rank = dyn Fn(&Dom, NodeId, NodeId) -> Option<u8>;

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

/// The result of a query below some node, brought up to date when it is read after the tree has changed.
#[derive(Trace)]
pub struct LiveNodes {
    pub root: Gc<Node>,
    query: Box<Query>,
    rank: Option<Box<Rank>>,
    /// Whether what [`LiveNodes::ranked`] asks for holds at present.
    pub is_rank_valid: fn() -> bool,
    reads: Reads,
    nodes: RefCell<Vec<NodeId>>,
    version: Cell<Option<u64>>,
    edit_count: Cell<u64>,
}

impl LiveNodes {
    /// `query` gets the root, and must return nodes of its tree.
    pub fn new(root: NodeId, query: impl Fn(&Dom, NodeId) -> Vec<NodeId> + 'static) -> LiveNodes {
        let (nodes, version, edit_count) = Default::default();
        let (root, query, is_rank_valid) = (node(root), Box::new(query), || true);
        LiveNodes { root, query, rank: None, is_rank_valid, reads: Reads::Anything, nodes, version, edit_count }
    }

    /// The elements below `root` that pass `filter`, which may read their attributes and the names of their ancestors.
    pub fn descendants(root: NodeId, filter: impl Fn(&Dom, NodeId) -> bool + 'static) -> LiveNodes {
        let filter = Rc::new(filter);
        let same = filter.clone();
        LiveNodes::new(root, move |dom, root| dom.descendant_elements(root).filter(|&id| filter(dom, id)).collect())
            .ranked(move |dom, _, id| same(dom, id).then_some(0))
    }

    /// The child elements of `parent` that pass `filter`, which may read only their names.
    pub fn children(parent: NodeId, filter: fn(&Dom, NodeId) -> bool) -> LiveNodes {
        LiveNodes::new(parent, move |dom, parent| dom.child_elements(parent).filter(|&id| filter(dom, id)).collect())
            .ranked(move |dom, parent, id| (dom[id].parent == Some(parent) && filter(dom, id)).then_some(0))
            .reading(Reads::Children)
    }

    /// Keeps it from being computed again after changes that its query cannot see.
    pub fn reading(self, reads: Reads) -> LiveNodes {
        LiveNodes { reads, ..self }
    }

    /// Lets it take in elements at its end without a new query. `rank` gets the root and an element below it. The
    /// query must give just the elements that have a rank, sorted by that and then in tree order.
    pub fn ranked(self, rank: impl Fn(&Dom, NodeId, NodeId) -> Option<u8> + 'static) -> LiveNodes {
        LiveNodes { rank: Some(Box::new(rank)), ..self }
    }

    pub fn get(&self) -> Ref<'_, [NodeId]> {
        let dom = dom();
        let version = match self.reads {
            Reads::Anything => dom.version(),
            Reads::Children => dom[self.root.id].children_version.into(),
            Reads::Elements => dom.element_version(),
            Reads::Classes => dom.element_version() + dom.class_version(),
        };
        let (old, edit_count) = (self.version.replace(Some(version)), self.edit_count.replace(dom.edit_count()));
        if old != Some(version) && old.and_then(|_| self.catch_up(&dom, edit_count)).is_none() {
            self.nodes.replace((self.query)(&dom, self.root.id));
        }
        Ref::map(self.nodes.borrow(), Vec::as_slice)
    }

    /// Returns `None` if the edits may have done more than add to the end.
    fn catch_up(&self, dom: &Dom, edit_count: u64) -> Option<()> {
        const ALWAYS_WORTH_READING: usize = 16;
        let rank = self.rank.as_ref().filter(|_| (self.is_rank_valid)())?;
        let (root, mut nodes) = (self.root.id, self.nodes.borrow_mut());
        let edits = dom.edits_since(edit_count).filter(|edits| edits.len() <= ALWAYS_WORTH_READING + nodes.len())?;
        for (top, is_new) in self.edited_subtrees(dom, edits)? {
            let elements = dom.inclusive_descendants(top).filter(|&id| dom[id].is_element());
            let mut found = elements.filter_map(|id| Some((id, rank(dom, root, id)?))).peekable();
            if is_new && found.peek().is_none() {
                continue;
            }
            if nodes.last().is_some_and(|&last| dom.tree_order(last, top).is_ge()) {
                return None;
            }
            for (id, own) in found {
                if nodes.last().is_some_and(|&last| rank(dom, root, last) > Some(own)) {
                    return None;
                }
                nodes.push(id);
            }
        }
        Some(())
    }

    /// The outermost elements below the root that were edited, each with whether it is new there. `None` if one left.
    fn edited_subtrees(&self, dom: &Dom, edits: impl Iterator<Item = Edit>) -> Option<Vec<(NodeId, bool)>> {
        let is_inside = |id: NodeId| dom.get(id).is_some() && dom.contains(self.root.id, id);
        let (mut edited, mut seen) = (Vec::new(), FxHashSet::default());
        for edit in edits {
            let (element, is_new) = match (edit, self.reads) {
                (Edit::RemovedFrom(parent), _) if is_inside(parent) => return None,
                (Edit::Inserted(element), _) => (element, true),
                (Edit::Attribute { element, .. }, Reads::Anything)
                | (Edit::Attribute { element, is_class: true }, Reads::Classes) => (element, false),
                _ => continue,
            };
            if element != self.root.id && is_inside(element) && seen.insert(element) {
                edited.push((element, is_new));
            }
        }
        edited.retain(|&(element, _)| !dom.ancestors(element).any(|ancestor| seen.contains(&ancestor)));
        Some(edited)
    }
}
