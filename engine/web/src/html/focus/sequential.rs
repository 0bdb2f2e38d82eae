//! <https://html.spec.whatwg.org/#sequential-focus-navigation>

use tine_dom::Dom;

use super::areas::{explicit_tab_index, is_focusable_by_markup, is_natively_focusable, may_scroll};
use super::{Cause, focused, is_focusable, move_focus, state_of};
use crate::browser::{Frame, Page};
use crate::cssom_view;
use crate::html::forms::{HTMLInputElement, InputType};
use crate::prelude::*;

fn owns_scope(dom: &Dom, id: NodeId) -> bool {
    dom[id].shadow_root().is_some() || dom[id].is_html(&local_name!("slot"))
}

/// The nodes of the scope that `owner` owns, in tab order. A negative index keeps a node out, unless it leads to `start`.
fn scope_members(dom: &Dom, owner: NodeId, start: &[NodeId]) -> Vec<NodeId> {
    let (mut members, mut pending) = (Vec::new(), vec![owner]);
    while let Some(id) = pending.pop() {
        let is_nested_owner = id != owner && owns_scope(dom, id);
        if !is_nested_owner {
            let first = pending.len();
            pending.extend(dom.flat_children(id).filter(|&child| dom[child].is_element()));
            pending[first..].reverse();
        }
        let index = explicit_tab_index(dom, id);
        let is_stop = index.map_or_else(
            || is_nested_owner || is_natively_focusable(dom, id) || may_scroll(dom, id),
            |index| index >= 0,
        );
        if id != owner && (is_stop || start.first() == Some(&id) || is_nested_owner && start.contains(&id)) {
            members.push((index.filter(|&index| index > 0).unwrap_or(i32::MAX), id));
        }
    }
    members.sort_by_key(|member| member.0);
    members.into_iter().map(|member| member.1).collect()
}

/// All that may be tab stops, and `start` in its place among them.
fn tab_order(dom: &Dom, document: NodeId, start: Option<NodeId>) -> Vec<NodeId> {
    let start: Vec<NodeId> = start.into_iter().flat_map(|start| dom.flat_ancestors(start)).collect();
    let (mut order, mut pending) = (Vec::new(), vec![document]);
    while let Some(id) = pending.pop() {
        order.push(id);
        if id == document || owns_scope(dom, id) {
            pending.extend(scope_members(dom, id, &start).into_iter().rev());
        }
    }
    order
}

fn is_stop(id: NodeId, start: Option<NodeId>) -> bool {
    // A group of radio buttons is one stop: its checked button, if it has one.
    let radio = native::<HTMLInputElement>(id).filter(|input| input.kind() == InputType::Radio && !input.checked());
    let is_passed_over = radio.is_some_and(|radio| {
        radio.checked_in_group().is_some() || start.is_some_and(|start| radio.is_grouped_with(start))
    });
    !is_passed_over
        && explicit_tab_index(&dom(), id).is_none_or(|index| index >= 0)
        && is_focusable(id)
        && !is_passed_through(id)
}

/// Whether it is a scroller that needs no stop of its own, as it has one inside.
pub(super) fn is_passed_through(id: NodeId) -> bool {
    let inside = Some(dom())
        .filter(|dom| may_scroll(dom, id) && !is_focusable_by_markup(dom, id))
        .map(|dom| scope_members(&dom, id, &[]));
    inside.into_iter().flatten().any(|inner| is_focusable(inner) || owns_scope(&dom(), inner))
}

fn next_stop(document: NodeId, start: Option<NodeId>, is_forward: bool) -> Option<NodeId> {
    crate::css::update_style(document);
    let mut order = tab_order(&dom(), document, start);
    if !is_forward {
        order.reverse();
    }
    let passed = order.iter().position(|&id| Some(id) == start).map_or(0, |index| index + 1);
    let stop = order.into_iter().skip(passed).find(|&id| is_stop(id, start))?;
    Frame::held_by(stop).and_then(|inner| next_stop(inner.document().id, None, is_forward)).or(Some(stop))
}

/// What the Tab key does.
pub fn advance(page: &Page, is_forward: bool) {
    let mut document = super::focused_frame(page).document();
    let starting_point = state_of(&document).starting_point.borrow().as_ref().map(|point| point.id);
    let mut start = focused(&document).map(|element| element.id).or(starting_point);
    loop {
        if let Some(stop) = next_stop(document.id, start, is_forward) {
            move_focus(&Document::of(stop), Some(stop), Cause::Keyboard);
            return cssom_view::scroll_into_view_if_needed(stop);
        }
        let Some(owner) = document.frame().and_then(|frame| frame.owner()) else { break };
        (document, start) = (owner.document(), Some(owner.id));
    }
    move_focus(&document, None, Cause::Keyboard);
    state_of(&document).starting_point.take();
}
