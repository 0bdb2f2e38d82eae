//! <https://dom.spec.whatwg.org/#interface-nodeiterator>

use tine_dom::{Cursor, CursorId};

use super::{ACCEPT, Traversal};
use crate::dom::ranges::Live;
use crate::dom::tree::dom_cell;
use crate::prelude::*;

#[derive(Native)]
pub struct NodeIterator {
    base: Traversal,
    place: Live<CursorId>,
}

impl NodeIterator {
    pub(super) fn new(base: Traversal) -> NodeIterator {
        let cursor = Cursor { root: base.root.id, node: base.root.id, is_before: true };
        NodeIterator { base, place: Live::cursor(cursor) }
    }

    fn step(&self, is_forward: bool) -> Result<Option<Gc<Node>>> {
        // The filter may remove nodes, which the place that it is asked about must follow too.
        let start = dom().cursor(self.place.id);
        let candidate = Live::cursor(start);
        loop {
            let mut cursor = dom().cursor(candidate.id);
            if cursor.is_before != is_forward {
                let dom = dom();
                let next = if is_forward {
                    dom.next_in(cursor.root, cursor.node)
                } else {
                    dom.previous_in(cursor.root, cursor.node)
                };
                let Some(next) = next else { return Ok(None) };
                cursor.node = next;
            }
            cursor.is_before = !is_forward;
            dom_cell().borrow_mut().set_cursor(candidate.id, cursor);
            if self.judge(cursor.node)? == ACCEPT {
                let reached = dom().cursor(candidate.id);
                dom_cell().borrow_mut().set_cursor(self.place.id, reached);
                return Ok(Some(node(cursor.node)));
            }
        }
    }
}

#[interface]
impl NodeIterator {
    #[get]
    fn reference_node(&self) -> Gc<Node> {
        node(dom().cursor(self.place.id).node)
    }

    #[get]
    fn pointer_before_reference_node(&self) -> bool {
        dom().cursor(self.place.id).is_before
    }

    fn next_node(&self) -> Result<Option<Gc<Node>>> {
        self.step(true)
    }

    fn previous_node(&self) -> Result<Option<Gc<Node>>> {
        self.step(false)
    }

    /// The standard defines this to do nothing.
    fn detach(&self) {}
}
