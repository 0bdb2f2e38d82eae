use tine_dom::ElementState;

use crate::html::forms::label::labeled_control;
use crate::prelude::*;

/// A node and its ancestors in the flat tree, which share a state such as `:hover`.
#[derive(Trace, Default)]
pub struct StateChain {
    /// Innermost first, as they were when the state was set.
    nodes: RefCell<Vec<Gc<Node>>>,
}

impl StateChain {
    pub fn nodes(&self) -> Vec<Gc<Node>> {
        self.nodes.borrow().clone()
    }

    pub fn contains(&self, id: NodeId) -> bool {
        self.nodes.borrow().iter().any(|node| node.id == id)
    }

    /// Gives the state to `target` and its ancestors, and takes it from the others. Returns the chain as it was.
    pub fn move_to(&self, target: Option<NodeId>, state: ElementState) -> Vec<Gc<Node>> {
        let new: Vec<Gc<Node>> =
            target.map(|target| dom().flat_ancestors(target).map(node).collect()).unwrap_or_default();
        let old = self.nodes.replace(new.clone());
        let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        write(|dom| {
            for (chain, is_on) in [(&old, false), (&new, true)] {
                for id in chain[..chain.len() - shared].iter().map(|node| node.id) {
                    // A control is hovered and pressed along with its label.
                    let control = labeled_control(dom, id).filter(|&control| {
                        state != ElementState::FOCUS_WITHIN && (is_on || !new.iter().any(|node| node.id == control))
                    });
                    for element in dom[id].is_element().then_some(id).into_iter().chain(control) {
                        dom.set_state(element, state, is_on);
                    }
                }
            }
        });
        old
    }
}
