//! <https://dom.spec.whatwg.org/#interface-treewalker>

use super::{ACCEPT, REJECT, SKIP, Traversal};
use crate::prelude::*;

#[derive(Native)]
pub struct TreeWalker {
    base: Traversal,
    current: RefCell<Option<Gc<Node>>>,
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Direction {
    fn child(self, id: NodeId) -> Option<NodeId> {
        match self {
            Direction::Forward => dom()[id].first_child,
            Direction::Backward => dom()[id].last_child,
        }
    }

    fn sibling(self, id: NodeId) -> Option<NodeId> {
        match self {
            Direction::Forward => dom()[id].next_sibling,
            Direction::Backward => dom()[id].previous_sibling,
        }
    }
}

fn parent(id: NodeId) -> Option<NodeId> {
    dom()[id].parent
}

impl TreeWalker {
    pub(super) fn new(base: Traversal) -> TreeWalker {
        TreeWalker { base, current: RefCell::default() }
    }

    fn arrive(&self, id: NodeId) -> Result<Option<Gc<Node>>> {
        self.set_current_node(node(id));
        Ok(Some(node(id)))
    }

    fn enter(&self, direction: Direction) -> Result<Option<Gc<Node>>> {
        let mut next = direction.child(self.current_node().id);
        while let Some(id) = next {
            next = match self.judge(id)? {
                ACCEPT => return self.arrive(id),
                SKIP => direction.child(id),
                _ => None,
            };
            let is_inside = |&above: &NodeId| above != self.root.id && above != self.current_node().id;
            let mut upwards = std::iter::successors(Some(id), |&below| parent(below).filter(is_inside));
            next = next.or_else(|| upwards.find_map(|id| direction.sibling(id)));
        }
        Ok(None)
    }

    fn step_aside(&self, direction: Direction) -> Result<Option<Gc<Node>>> {
        let mut id = self.current_node().id;
        while id != self.root.id {
            let mut next = direction.sibling(id);
            while let Some(sibling) = next {
                id = sibling;
                next = match self.judge(id)? {
                    ACCEPT => return self.arrive(id),
                    REJECT => direction.sibling(id),
                    _ => direction.child(id).or(direction.sibling(id)),
                };
            }
            match parent(id) {
                Some(above) if above != self.root.id && self.judge(above)? != ACCEPT => id = above,
                _ => break,
            }
        }
        Ok(None)
    }
}

#[interface]
impl TreeWalker {
    #[get]
    fn current_node(&self) -> Gc<Node> {
        self.current.borrow().as_ref().unwrap_or(&self.root).clone()
    }

    #[set]
    fn set_current_node(&self, current: Gc<Node>) {
        self.current.replace(Some(current));
    }

    fn parent_node(&self) -> Result<Option<Gc<Node>>> {
        let mut id = self.current_node().id;
        while let Some(above) = parent(id).filter(|_| id != self.root.id) {
            id = above;
            if self.judge(id)? == ACCEPT {
                return self.arrive(id);
            }
        }
        Ok(None)
    }

    fn first_child(&self) -> Result<Option<Gc<Node>>> {
        self.enter(Direction::Forward)
    }

    fn last_child(&self) -> Result<Option<Gc<Node>>> {
        self.enter(Direction::Backward)
    }

    fn previous_sibling(&self) -> Result<Option<Gc<Node>>> {
        self.step_aside(Direction::Backward)
    }

    fn next_sibling(&self) -> Result<Option<Gc<Node>>> {
        self.step_aside(Direction::Forward)
    }

    fn previous_node(&self) -> Result<Option<Gc<Node>>> {
        let mut id = self.current_node().id;
        while id != self.root.id {
            let sibling = Direction::Backward.sibling(id);
            let Some(next) = sibling.or(parent(id)) else { break };
            id = next;
            let mut verdict = self.judge(id)?;
            while let Some(child) = Direction::Backward.child(id).filter(|_| sibling.is_some() && verdict != REJECT) {
                id = child;
                verdict = self.judge(id)?;
            }
            if verdict == ACCEPT {
                return self.arrive(id);
            }
        }
        Ok(None)
    }

    fn next_node(&self) -> Result<Option<Gc<Node>>> {
        let (mut id, mut verdict) = (self.current_node().id, ACCEPT);
        loop {
            let child = Direction::Forward.child(id).filter(|_| verdict != REJECT);
            let Some(next) = child.or_else(|| dom().next_after_subtree(self.root.id, id)) else { return Ok(None) };
            (id, verdict) = (next, self.judge(next)?);
            if verdict == ACCEPT {
                return self.arrive(id);
            }
        }
    }
}
