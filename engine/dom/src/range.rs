//! The boundary points of live ranges, which follow every write.

use std::cmp::Ordering;

use crate::{Dom, NodeId};

/// <https://dom.spec.whatwg.org/#concept-range-bp>
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Boundary {
    pub node: NodeId,
    pub offset: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RangeId(usize);

/// The place of a `NodeIterator`.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    pub root: NodeId,
    pub node: NodeId,
    pub is_before: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct CursorId(usize);

impl Dom {
    pub fn add_cursor(&mut self, cursor: Cursor) -> CursorId {
        CursorId(self.cursors.insert(cursor))
    }

    pub fn remove_cursor(&mut self, id: CursorId) {
        self.cursors.remove(id.0);
    }

    pub fn cursor(&self, id: CursorId) -> Cursor {
        self.cursors[id.0]
    }

    pub fn set_cursor(&mut self, id: CursorId, cursor: Cursor) {
        self.cursors[id.0] = cursor;
    }

    /// <https://dom.spec.whatwg.org/#nodeiterator-pre-removing-steps>
    pub(crate) fn shift_cursors_for_removal(&mut self, removed: NodeId) {
        let mut cursors = std::mem::take(&mut self.cursors);
        for (_, cursor) in &mut cursors {
            let is_alive = self.get(cursor.node).is_some() && self.get(cursor.root).is_some();
            if is_alive && self.contains(removed, cursor.node) && !self.contains(removed, cursor.root) {
                let next = self.next_after_subtree(cursor.root, removed).filter(|_| cursor.is_before);
                cursor.is_before = next.is_some();
                cursor.node = next.or(self.previous_in(cursor.root, removed)).unwrap_or(cursor.root);
            }
        }
        self.cursors = cursors;
    }

    /// In tree order, the nodes that start between two points, and character data that a point lies in.
    pub fn nodes_between(&self, [start, end]: [Boundary; 2]) -> impl Iterator<Item = NodeId> {
        let root = self[start.node].root;
        let after =
            |point: Boundary| self.child_at(point.node, point.offset).or(self.next_after_subtree(root, point.node));
        let first = if self[start.node].character_data().is_some() { Some(start.node) } else { after(start) };
        let stop = after(end);
        std::iter::successors(first, move |&node| self.next_in(root, node)).take_while(move |&node| Some(node) != stop)
    }

    pub fn add_range(&mut self, points: [Boundary; 2]) -> RangeId {
        RangeId(self.ranges.insert(points))
    }

    pub fn remove_range(&mut self, range: RangeId) {
        self.ranges.remove(range.0);
    }

    /// The start and the end.
    pub fn range(&self, range: RangeId) -> [Boundary; 2] {
        self.ranges[range.0]
    }

    pub fn set_range(&mut self, range: RangeId, points: [Boundary; 2]) {
        self.ranges[range.0] = points;
    }

    /// The nodes that live ranges point into.
    pub fn range_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.ranges.iter().flat_map(|(_, points)| points.map(|point| point.node))
    }

    /// <https://dom.spec.whatwg.org/#concept-range-bp-position>, for two points in one tree.
    pub fn boundary_order(&self, a: Boundary, b: Boundary) -> Ordering {
        let branch_of = |ancestor, node| self.inclusive_ancestors(node).find(|&id| self[id].parent == Some(ancestor));
        if a.node == b.node {
            a.offset.cmp(&b.offset)
        } else if let Some(child) = branch_of(a.node, b.node) {
            if self.index_of(child) < a.offset { Ordering::Greater } else { Ordering::Less }
        } else if branch_of(b.node, a.node).is_some() {
            self.boundary_order(b, a).reverse()
        } else {
            self.tree_order(a.node, b.node)
        }
    }

    pub(crate) fn boundaries_mut(&mut self) -> impl Iterator<Item = &mut Boundary> {
        self.ranges.iter_mut().flat_map(|(_, points)| points)
    }

    pub(crate) fn shift_ranges_for_insertion(&mut self, parent: NodeId, node: NodeId) {
        if self.range_nodes().any(|container| container == parent) {
            let index = self.index_of(node);
            self.boundaries_mut()
                .filter(|point| point.node == parent && point.offset > index)
                .for_each(|point| point.offset += 1);
        }
    }

    pub(crate) fn shift_ranges_for_removal(&mut self, parent: NodeId, node: NodeId) {
        let mut ranges = std::mem::take(&mut self.ranges);
        let index = std::cell::LazyCell::new(|| self.index_of(node));
        for point in ranges.iter_mut().flat_map(|(_, points)| points) {
            if point.node == parent {
                point.offset -= u32::from(point.offset > *index);
            } else if self.contains(node, point.node) {
                *point = Boundary { node: parent, offset: *index };
            }
        }
        self.ranges = ranges;
    }
}
