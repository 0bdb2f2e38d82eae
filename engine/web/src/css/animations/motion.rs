//! Whether an animation may be moving an element.

use super::DocumentTimeline;
use super::animation::{Animation, AnimationPlayState};
use crate::prelude::*;

/// These change no box.
fn only_paints(property: &str) -> bool {
    property.ends_with("color")
        || property.ends_with("shadow")
        || property.ends_with("opacity")
        || property.ends_with("radius")
        || ["background", "fill", "stroke", "outline", "filter", "backdrop-filter", "visibility", "z-index"]
            .iter()
            .any(|prefix| property.starts_with(prefix))
}

/// These move only their element and what is in it.
fn only_transforms(property: &str) -> bool {
    property.starts_with("transform") || matches!(property, "translate" | "rotate" | "scale")
}

fn animated_properties(animation: &Animation) -> Vec<String> {
    match (&animation.css, animation.effect()) {
        (Some(link), _) => link.properties(),
        (None, effect) => {
            let properties = effect.iter().flat_map(|effect| effect.properties());
            properties.map(|property| property.as_borrowed().name().into()).collect()
        }
    }
}

/// Whether `target` is in a box that is out of the flow, and `element` is not in that box.
fn is_apart(target: NodeId, element: NodeId) -> bool {
    let dom = dom();
    let is_out_of_flow = |&ancestor: &NodeId| {
        let style = dom.style(ancestor).filter(|style| !style.clone_display().is_contents());
        // What is inside an `<svg>` cannot be positioned.
        dom[ancestor].html_tag().is_some()
            && style.is_some_and(|style| style.clone_position().is_absolutely_positioned())
    };
    let nearest = dom.flat_ancestors(target).find(is_out_of_flow);
    nearest.is_some_and(|nearest| dom.flat_ancestors(element).all(|ancestor| ancestor != nearest))
}

/// `false` is certain. After `true`, only two frames can tell.
pub fn may_move(element: NodeId) -> bool {
    let document = Document::of(element);
    crate::css::update_style(document.id);
    DocumentTimeline::of(&document).list().iter().any(|animation| {
        let target = animation.target().filter(|_| animation.play_state() == AnimationPlayState::Running);
        let Some(target) = target.filter(|target| !is_apart(target.id, element)) else { return false };
        let is_around = || dom().flat_ancestors(element).any(|ancestor| ancestor == target.id);
        let properties = animated_properties(animation);
        properties.is_empty()
            || properties.iter().any(|name| !only_paints(name) && (!only_transforms(name) || is_around()))
    })
}
