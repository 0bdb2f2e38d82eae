//! A short memory of what happened to elements, from which a cached query can catch up.

use std::collections::VecDeque;

use crate::{Dom, NodeId};

const REMEMBERED: usize = 1024;

/// The node that it names may have been freed since.
#[derive(Clone, Copy)]
pub enum Edit {
    Inserted(NodeId),
    RemovedFrom(NodeId),
    Attribute { element: NodeId, is_class: bool },
}

#[derive(Default)]
pub(crate) struct Edits {
    latest: VecDeque<Edit>,
    count: u64,
}

impl Edits {
    pub fn push(&mut self, edit: Edit) {
        if self.latest.len() == REMEMBERED {
            self.latest.pop_front();
        }
        self.latest.push_back(edit);
        self.count += 1;
    }
}

impl Dom {
    pub fn edit_count(&self) -> u64 {
        self.edits.count
    }

    /// What followed the time when [`Dom::edit_count`] was `count`, unless some of it has been forgotten.
    pub fn edits_since(&self, count: u64) -> Option<impl ExactSizeIterator<Item = Edit>> {
        let start = self.edits.latest.len().checked_sub((self.edits.count - count) as usize)?;
        Some(self.edits.latest.range(start..).copied())
    }
}
