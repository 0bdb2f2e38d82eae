//! <https://dom.spec.whatwg.org/#ranges>

mod contents;
mod range;
mod selection;
mod static_range;

pub use contents::common_ancestor;
pub use range::Range;
pub use selection::Selection;
pub use static_range::StaticRange;
use tine_dom::{Boundary, Cursor, CursorId, Dom, RangeId};

use super::tree::dom_cell;
use crate::prelude::*;

/// A place that the arena keeps in step with writes, until this is dropped.
pub(super) struct Live<Id: Copy + 'static> {
    pub id: Id,
    release: fn(&mut Dom, Id),
}

impl Live<RangeId> {
    fn range(points: [Boundary; 2]) -> Self {
        Live { id: dom_cell().borrow_mut().add_range(points), release: Dom::remove_range }
    }
}

impl Live<CursorId> {
    pub fn cursor(cursor: Cursor) -> Self {
        Live { id: dom_cell().borrow_mut().add_cursor(cursor), release: Dom::remove_cursor }
    }
}

impl<Id: Copy> Drop for Live<Id> {
    fn drop(&mut self) {
        let (id, release) = (self.id, self.release);
        match dom_cell().try_borrow_mut() {
            Ok(mut dom) => release(&mut dom, id),
            Err(_) => crate::event_loop::queue_task(move || release(&mut dom_cell().borrow_mut(), id)),
        }
    }
}

#[derive(Native)]
pub struct AbstractRange {
    live: Option<Live<RangeId>>,
    /// The points of a static range, whose nodes are kept alive.
    fixed: Vec<(Gc<Node>, u32)>,
}

impl AbstractRange {
    /// The start and the end.
    pub fn points(&self) -> [Boundary; 2] {
        match &self.live {
            Some(live) => dom().range(live.id),
            None => [0, 1].map(|index| Boundary { node: self.fixed[index].0.id, offset: self.fixed[index].1 }),
        }
    }

    pub fn is_collapsed(&self) -> bool {
        self.points()[0] == self.points()[1]
    }
}

getters!(AbstractRange, |range| {
    startContainer: node(range.points()[0].node),
    startOffset: range.points()[0].offset,
    endContainer: node(range.points()[1].node),
    endOffset: range.points()[1].offset,
    collapsed: range.is_collapsed(),
});

/// A boundary point from script's arguments.
fn checked_point(container: &Node, offset: u32) -> Result<Boundary> {
    let dom = dom();
    if dom[container.id].is_doctype() {
        return Err(Throw::dom("InvalidNodeTypeError", "The node provided is a doctype."));
    }
    if offset > dom[container.id].length() {
        return Err(Throw::dom("IndexSizeError", format!("The offset {offset} is larger than the node's length.")));
    }
    Ok(Boundary { node: container.id, offset })
}

/// The points before and after a node.
fn points_around(dom: &Dom, id: NodeId) -> Result<[Boundary; 2]> {
    let parent = dom[id].parent.ok_or_else(|| Throw::dom("InvalidNodeTypeError", "the given Node has no parent."))?;
    let index = dom.index_of(id);
    Ok([index, index + 1].map(|offset| Boundary { node: parent, offset }))
}
