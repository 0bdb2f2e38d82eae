//! `:hover`, and the events for a pointer that crosses from one element to another:
//! <https://w3c.github.io/uievents/#events-mouseevent-event-order>

use tine_dom::ElementState;

use super::StateChain;
use super::pointer::Pointer;
use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
struct Hover {
    chain: StateChain,
}

/// Most pages have no listener for `enter` and `leave`. As in Chromium, one on the window does not count.
fn is_heard(chain: &[Gc<Node>], kind: &str) -> bool {
    chain.iter().any(|node| node.has_listener(kind))
}

/// Moves the pointer onto an element of a document, or out of the document. `families` are `"pointer"` and `"mouse"`.
pub fn cross(document: &Document, target: Option<&Gc<Node>>, pointer: &Pointer, families: &[&str]) {
    let hover = document.attached("hover", Hover::default);
    let mut old = hover.chain.move_to(target.map(|target| target.id), ElementState::HOVER);
    let new = hover.chain.nodes();
    if old.first() == new.first() {
        return;
    }
    // An element that has been removed hears nothing, and its nearest ancestor stands in for it.
    let exited = old.first().cloned().filter(|exited| dom()[exited.id].is_connected());
    old.retain(|node| dom()[node.id].is_connected());
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    for family in families {
        let [out, leave, over, enter] = ["out", "leave", "over", "enter"].map(|suffix| format!("{family}{suffix}"));
        if let Some(exited) = &exited {
            pointer.fire(exited, &out, target);
        }
        if is_heard(&old, &leave) {
            old[..old.len() - shared].iter().for_each(|left| _ = pointer.fire(left, &leave, target));
        }
        if let Some(target) = target {
            pointer.fire(target, &over, old.first());
        }
        if is_heard(&new, &enter) {
            new[..new.len() - shared].iter().rev().for_each(|entered| _ = pointer.fire(entered, &enter, old.first()));
        }
    }
}
