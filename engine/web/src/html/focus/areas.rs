//! <https://html.spec.whatwg.org/#focusable-area>

use style::computed_values::visibility::T as Visibility;
use tine_dom::{Dom, ElementState};

use crate::dom::tree::has_state;
use crate::html::elements::details;
use crate::html::forms::states::swallows_clicks;
use crate::html::forms::{InputType, label};
use crate::html::microsyntax::parse_integer;
use crate::prelude::*;
use crate::{css, cssom_view, editing};

pub(super) fn explicit_tab_index(dom: &Dom, id: NodeId) -> Option<i32> {
    parse_integer(dom[id].attribute(&local_name!("tabindex"))?)?.try_into().ok()
}

/// Whether it takes the focus without a `tabindex`.
pub(super) fn is_natively_focusable(dom: &Dom, id: NodeId) -> bool {
    match dom[id].html_tag().map_or("", |tag| &**tag) {
        "button" | "select" | "textarea" | "iframe" => true,
        "input" => InputType::of(dom, id) != InputType::Hidden,
        "summary" if details::summarized_by(dom, id).is_some() => true,
        "audio" | "video" => dom[id].attribute(&local_name!("controls")).is_some(),
        _ if dom[id].as_element().is_some_and(|element| element.is_link()) => !editing::is_editable(dom, id),
        _ => editing::is_editing_host(dom, id),
    }
}

/// <https://html.spec.whatwg.org/#inert>
pub fn is_inert(dom: &Dom, id: NodeId) -> bool {
    let modal = dom.document(id).top_layer().iter().rfind(|&&layer| has_state(dom, layer, ElementState::MODAL));
    for ancestor in dom.flat_ancestors(id) {
        if dom[ancestor].html_tag().is_some() && dom.element(ancestor).attribute_by_qualified_name("inert").is_some() {
            return true;
        } else if Some(&ancestor) == modal {
            return false;
        }
    }
    modal.is_some()
}

/// Whether it has a box, or `display: contents`, and is visible. Brings styles up to date.
pub fn is_rendered(element: NodeId) -> bool {
    let document = Document::of(element);
    if !dom()[element].is_connected() || document.frame().is_none() {
        return false;
    }
    css::update_style(document.id);
    let dom = dom();
    let is_displayed = |id| dom.style(id).is_some_and(|style| !style.get_box().display.is_none());
    dom.style(element).is_some_and(|style| style.get_inherited_box().visibility == Visibility::Visible)
        && dom.flat_ancestors(element).all(|id| id == document.id || is_displayed(id) && !details::is_folded(&dom, id))
}

pub(super) fn delegates_focus(dom: &Dom, id: NodeId) -> bool {
    dom[id].shadow_root().is_some_and(|root| dom.shadow(root).options.delegates_focus)
}

/// By its style. The viewport scrolls in the place of the root and the body.
pub(super) fn may_scroll(dom: &Dom, id: NodeId) -> bool {
    dom.style(id).is_some_and(|style| style.get_box().overflow_x.is_scrollable())
        && !crate::dom::tree::has_tag(dom, id, &["html", "body"])
}

pub(super) fn is_focusable_by_markup(dom: &Dom, id: NodeId) -> bool {
    dom[id].is_html(&local_name!("dialog")) || explicit_tab_index(dom, id).is_some() || is_natively_focusable(dom, id)
}

/// Chromium lets the keyboard reach what the user can scroll.
fn has_room_to_scroll(element: NodeId) -> bool {
    let may_scroll = may_scroll(&dom(), element);
    let scroller = may_scroll.then(|| cssom_view::with_layout(element, |layout, _| layout.scroller(element))).flatten();
    scroller.is_some_and(|own| {
        own.is_for_user[0] && own.range.width() > 0.0 || own.is_for_user[1] && own.range.height() > 0.0
    })
}

pub fn is_focusable(element: NodeId) -> bool {
    let is_marked = is_focusable_by_markup(&dom(), element);
    let is_candidate = (is_marked || has_room_to_scroll(element)) && {
        let dom = dom();
        !swallows_clicks(&dom, element) && !delegates_focus(&dom, element) && !is_inert(&dom, element)
    };
    is_candidate && is_rendered(element)
}

/// <https://html.spec.whatwg.org/#focus-delegate> among the descendants of `scope`.
pub fn delegate_in(scope: NodeId, only_autofocus: bool) -> Option<NodeId> {
    let (is_dialog, elements) = {
        let dom = dom();
        (dom[scope].is_html(&local_name!("dialog")), dom.descendant_elements(scope).collect::<Vec<_>>())
    };
    let wants_focus = |&id: &NodeId| dom()[id].attribute(&local_name!("autofocus")).is_some();
    let is_eligible = |&id: &NodeId| {
        let is_unlisted = is_dialog && explicit_tab_index(&dom(), id).is_some_and(i32::is_negative);
        !(only_autofocus || is_unlisted || super::sequential::is_passed_through(id))
    };
    let preferred = elements.iter().copied().filter(wants_focus);
    preferred.chain(elements.iter().copied().filter(is_eligible)).find_map(area_for)
}

/// <https://html.spec.whatwg.org/#get-the-focusable-area>
pub(super) fn area_for(element: NodeId) -> Option<NodeId> {
    if !delegates_focus(&dom(), element) {
        return is_focusable(element).then_some(element);
    }
    let current = super::focused(&Document::of(element)).map(|current| current.id);
    let root = dom()[element].shadow_root()?;
    let inside = current.filter(|&current| dom().shadow_including_ancestors(current).any(|id| id == root));
    inside.or_else(|| delegate_in(root, false))
}

/// What `focus()` on an element aims at: a label passes it on to its control.
pub(super) fn forwarded(element: NodeId) -> NodeId {
    let control = label::labeled_control(&dom(), element);
    control.filter(|_| !is_focusable(element)).unwrap_or(element)
}
