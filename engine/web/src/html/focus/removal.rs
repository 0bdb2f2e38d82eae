//! Chromium blurs an element just before a script takes it out of the tree. The standard has no events there, but
//! pages depend on them, and break because of them.

use tine_dom::ElementState;

use crate::dom::tree::has_state;
use crate::prelude::*;

/// Whether the focus is at or below a node that `is_root` picks.
fn has_focus_below(near: NodeId, is_root: impl Fn(NodeId) -> bool) -> bool {
    let is_elsewhere = dom()[near].is_element() && !has_state(&dom(), near, ElementState::FOCUS_WITHIN);
    !is_elsewhere
        && dom()[near].is_connected()
        && super::focused(&Document::of(near))
            .is_some_and(|focused| dom().shadow_including_ancestors(focused.id).any(is_root))
}

/// Fails if a listener has moved the node.
pub fn before_removing(leaving: NodeId) -> Result<()> {
    if !has_focus_below(leaving, |id| id == leaving) {
        return Ok(());
    }
    let parent = dom()[leaving].parent;
    super::blur(&Document::of(leaving));
    let message =
        "The node to be removed is no longer a child of this node. Perhaps it was moved in a 'blur' event handler?";
    (dom()[leaving].parent == parent).then_some(()).ok_or_else(|| Throw::dom("NotFoundError", message))
}

/// Before all children of a node go.
pub fn before_emptying(parent: NodeId) {
    if has_focus_below(parent, |id| dom()[id].parent == Some(parent)) {
        super::blur(&Document::of(parent));
    }
}
