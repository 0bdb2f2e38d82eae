//! <https://dom.spec.whatwg.org/#interface-nodelist>

use super::LiveNodes;
use crate::prelude::*;
use crate::webidl::indexed_getter;

#[derive(Trace)]
enum Source {
    Fixed(Vec<Gc<Node>>),
    Children(Gc<Node>, Cursor),
    Live(LiveNodes),
}

/// The last child that was read, with the version of the children and its index, which makes a loop over children linear.
type Cursor = Cell<Option<(u32, u32, NodeId)>>;

#[derive(Native)]
#[native(exotic)]
pub struct NodeList {
    source: Source,
}

impl NodeList {
    pub fn fixed(nodes: impl IntoIterator<Item = NodeId>) -> NodeList {
        NodeList { source: Source::Fixed(nodes.into_iter().map(node).collect()) }
    }

    pub fn children(parent: NodeId) -> NodeList {
        NodeList { source: Source::Children(node(parent), Cell::new(None)) }
    }

    pub fn live(nodes: LiveNodes) -> NodeList {
        NodeList { source: Source::Live(nodes) }
    }
}

fn child_at(parent: NodeId, index: u32, cursor: &Cursor) -> Option<NodeId> {
    let dom = dom();
    let child = match cursor.get().filter(|last| last.0 == dom[parent].children_version) {
        Some((_, last, child)) if last == index => child,
        Some((_, last, child)) if last + 1 == index => dom[child].next_sibling?,
        Some((_, last, child)) if last.checked_sub(1) == Some(index) => dom[child].previous_sibling?,
        _ => dom.child_at(parent, index)?,
    };
    cursor.set(Some((dom[parent].children_version, index, child)));
    Some(child)
}

#[interface]
impl NodeList {
    #[get]
    pub fn length(&self) -> u32 {
        match &self.source {
            Source::Fixed(nodes) => nodes.len() as u32,
            Source::Children(parent, _) => dom()[parent.id].child_count,
            Source::Live(nodes) => nodes.get().len() as u32,
        }
    }

    pub fn item(&self, index: u32) -> Option<Gc<Node>> {
        match &self.source {
            Source::Fixed(nodes) => nodes.get(index as usize).cloned(),
            Source::Children(parent, cursor) => child_at(parent.id, index, cursor).map(node),
            Source::Live(nodes) => nodes.get().get(index as usize).copied().map(node),
        }
    }
}

indexed_getter!(NodeList);
extend!(NodeList, Members::value_iterable);
