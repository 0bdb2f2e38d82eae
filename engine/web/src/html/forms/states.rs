//! Keeps the pseudo-classes of form controls true: <https://html.spec.whatwg.org/#pseudo-classes>

use tine_dom::{Change, Dom, ElementState};

use super::owner::{LISTED_TAGS, controls_of, form_owner, is_listed};
use super::{FormControl, HTMLFormElement, HTMLInputElement, TextControl, select, submission, validity};
use crate::dom::tree::{ChangeListener, ElementSteps, Phase, Step, has_state};
use crate::prelude::*;

fn can_be_disabled(dom: &Dom, element: NodeId) -> bool {
    match dom[element].html_tag() {
        Some(&local_name!("option") | &local_name!("optgroup")) => true,
        Some(&local_name!("output") | &local_name!("object")) => false,
        _ => is_listed(dom, element),
    }
}

/// <https://html.spec.whatwg.org/#concept-element-disabled>
pub fn is_disabled(dom: &Dom, element: NodeId) -> bool {
    let says_so = |id: NodeId| dom[id].attribute(&local_name!("disabled")).is_some();
    let is_disabled_group = |id: NodeId, tag| dom[id].is_html(&tag) && says_so(id);
    let first_legend = |fieldset| dom.children(fieldset).find(|&child| dom[child].is_html(&local_name!("legend")));
    match dom[element].html_tag() {
        _ if !can_be_disabled(dom, element) => false,
        _ if says_so(element) => true,
        Some(&local_name!("optgroup")) => false,
        Some(&local_name!("option")) => dom.ancestors(element).any(|id| is_disabled_group(id, local_name!("optgroup"))),
        _ => dom.inclusive_ancestors(element).zip(dom.ancestors(element)).any(|(child, parent)| {
            is_disabled_group(parent, local_name!("fieldset")) && first_legend(parent) != Some(child)
        }),
    }
}

/// Whether the user's clicks stop short of the element.
pub fn swallows_clicks(dom: &Dom, id: NodeId) -> bool {
    has_state(dom, id, ElementState::DISABLED) && !dom[id].is_html(&local_name!("fieldset"))
}

/// A pair of opposite states, of which neither holds for `None`.
pub(super) fn either(condition: Option<bool>, yes: ElementState, no: ElementState) -> ElementState {
    condition.map_or(ElementState::empty(), |holds| if holds { yes } else { no })
}

/// Recomputes all the states of one control.
pub fn refresh(element: NodeId) {
    use ElementState as State;
    let (tag, is_disabled) = {
        let dom = dom();
        let Some(tag) = dom[element].html_tag().filter(|_| can_be_disabled(&dom, element)).cloned() else { return };
        (tag, is_disabled(&dom, element))
    };
    let mut states = either(Some(is_disabled), State::DISABLED, State::ENABLED);
    if matches!(tag, local_name!("option") | local_name!("optgroup") | local_name!("fieldset")) {
        return write(|dom| dom.replace_states(element, State::DISABLED_STATES, states));
    }
    let mut mask = State::DISABLED_STATES | State::VALIDITY_STATES;
    let is_valid = validity::is_candidate(element).then(|| validity::failures(element).is_empty());
    states |= either(is_valid, State::VALID, State::INVALID);
    if let Some(control) = native::<FormControl>(element) {
        mask |= State::REQUIRED_STATES | State::DEFAULT;
        states |= either(is_valid.filter(|_| control.is_user_validated.get()), State::USER_VALID, State::USER_INVALID);
        let input = control.cast::<HTMLInputElement>();
        let may_be_required =
            input.as_ref().map_or(tag != local_name!("button"), |input| input.kind().may_be_required());
        states |=
            either(Some(may_be_required && control.has(&local_name!("required"))), State::REQUIRED, State::OPTIONAL_);
        states.set(State::DEFAULT, submission::is_default_button(element));
        if let Some(text) = control.cast::<TextControl>() {
            mask |= State::READONLY | State::READWRITE | State::PLACEHOLDER_SHOWN;
            states |= either(Some(text.is_mutable()), State::READWRITE, State::READONLY);
            states.set(State::PLACEHOLDER_SHOWN, text.shows_placeholder());
        }
        if let Some(input) = input {
            mask |= State::CHECKED | State::INDETERMINATE | State::INRANGE | State::OUTOFRANGE;
            states |= input.states(is_valid.is_some());
        }
    }
    let was_invalid = has_state(&dom(), element, State::INVALID);
    write(|dom| dom.replace_states(element, mask, states));
    if was_invalid || is_valid == Some(false) {
        refresh_groups_of(element, is_valid == Some(false));
    }
}

fn is_group(dom: &Dom, id: NodeId) -> bool {
    matches!(dom[id].html_tag(), Some(&local_name!("form") | &local_name!("fieldset")))
}

fn refresh_groups_of(control: NodeId, is_invalid: bool) {
    let groups: Vec<NodeId> = {
        let dom = dom();
        let fieldsets = dom.ancestors(control).filter(|&id| dom[id].is_html(&local_name!("fieldset")));
        let groups = fieldsets.chain(form_owner(&dom, control));
        // Controls mostly turn valid in tree order, so the next invalid one is near.
        let has_later_invalid = |group: NodeId| {
            let later = std::iter::successors(Some(control), |&id| dom.next_in(group, id));
            let mut invalid = later.filter(|&id| has_state(&dom, id, ElementState::INVALID) && !is_group(&dom, id));
            let counts = |id| !dom[group].is_html(&local_name!("form")) || form_owner(&dom, id) == Some(group);
            dom.contains(group, control) && invalid.next().is_some_and(counts)
        };
        let is_stale = |&group: &NodeId| has_state(&dom, group, ElementState::INVALID) != is_invalid;
        groups.filter(is_stale).filter(|&group| is_invalid || !has_later_invalid(group)).collect()
    };
    groups.into_iter().for_each(refresh_group);
}

/// A form or fieldset is invalid while one of its controls is.
fn refresh_group(group: NodeId) {
    write(|dom| {
        let is_invalid = |id| has_state(dom, id, ElementState::INVALID) && !is_group(dom, id);
        let has_invalid = match dom[group].is_html(&local_name!("form")) {
            true => controls_of(dom, group).any(is_invalid),
            false => dom.descendants(group).any(is_invalid),
        };
        let states = either(Some(has_invalid), ElementState::INVALID, ElementState::VALID);
        dom.replace_states(group, ElementState::VALIDITY_STATES, states);
    });
}

fn controls_within(scope: NodeId) -> Vec<NodeId> {
    let dom = dom();
    dom.inclusive_descendants(scope).filter(|&id| can_be_disabled(&dom, id)).collect()
}

fn follow_control(element: NodeId, step: Step) {
    match step {
        Step::Attribute { .. } => match step.attribute().map_or("", |name| &**name) {
            "disabled" => controls_within(element).into_iter().for_each(refresh),
            "class" | "style" | "id" => {}
            name if name.contains('-') => {}
            _ => refresh(element),
        },
        Step::Created | Step::Connected | Step::Disconnected => refresh(element),
        _ => {}
    }
}

fn start_valid(group: NodeId, step: Step) {
    if matches!(step, Step::Created) && !has_state(&dom(), group, ElementState::INVALID) {
        write(|dom| dom.set_state(group, ElementState::VALID, true));
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: LISTED_TAGS, run: follow_control });
submit!(ElementSteps { namespace: ns!(html), tags: &["option", "optgroup"], run: follow_control });
submit!(ElementSteps { namespace: ns!(html), tags: &["form", "fieldset"], run: start_valid });

/// Covers what element steps cannot see: which children came or went, and moves within a tree that is not connected.
fn follow_children(change: &Change) {
    let Change::Children { parent, ref added, ref removed, .. } = *change else { return };
    select::children_changed(parent, added, removed);
    let is_connected = dom()[parent].is_connected();
    if is_connected && removed.is_empty() {
        return;
    }
    let groups: Vec<NodeId> = {
        let dom = dom();
        dom.inclusive_ancestors(parent).filter(|&id| is_group(&dom, id)).collect()
    };
    if !is_connected && !groups.is_empty() {
        added.iter().chain(removed).flat_map(|&child| controls_within(child)).for_each(refresh);
    }
    for group in groups.into_iter().filter(|_| !removed.is_empty()) {
        if has_state(&dom(), group, ElementState::INVALID) {
            refresh_group(group);
        }
        native::<HTMLFormElement>(group).into_iter().for_each(|form| form.refresh_default_button());
    }
}

submit!(ChangeListener { phase: Phase::Update, listen: |changes| changes.iter().for_each(follow_children) });
