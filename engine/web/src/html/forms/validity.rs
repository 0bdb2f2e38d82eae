//! <https://html.spec.whatwg.org/#constraints>

use super::owner::{ancestor_with_tag, is_listed};
use super::{FormControl, HTMLInputElement, HTMLSelectElement, InputType, TextControl, states, submission};
use crate::html::focus;
use crate::prelude::*;

bitflags::bitflags! {
    /// In the order in which they pick the message.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Failures: u16 {
        const CUSTOM_ERROR = 1;
        const BAD_INPUT = 1 << 1;
        const VALUE_MISSING = 1 << 2;
        const TYPE_MISMATCH = 1 << 3;
        const PATTERN_MISMATCH = 1 << 4;
        const TOO_LONG = 1 << 5;
        const TOO_SHORT = 1 << 6;
        const RANGE_UNDERFLOW = 1 << 7;
        const RANGE_OVERFLOW = 1 << 8;
        const STEP_MISMATCH = 1 << 9;
    }
}

pub(super) const FAILURE_NAMES: [(&str, Failures); 10] = [
    ("valueMissing", Failures::VALUE_MISSING),
    ("typeMismatch", Failures::TYPE_MISMATCH),
    ("patternMismatch", Failures::PATTERN_MISMATCH),
    ("tooLong", Failures::TOO_LONG),
    ("tooShort", Failures::TOO_SHORT),
    ("rangeUnderflow", Failures::RANGE_UNDERFLOW),
    ("rangeOverflow", Failures::RANGE_OVERFLOW),
    ("stepMismatch", Failures::STEP_MISMATCH),
    ("badInput", Failures::BAD_INPUT),
    ("customError", Failures::CUSTOM_ERROR),
];

/// <https://html.spec.whatwg.org/#candidate-for-constraint-validation>
pub fn is_candidate(control: NodeId) -> bool {
    let dom = dom();
    let is_writable = dom[control].attribute(&local_name!("readonly")).is_none();
    let is_eligible = match dom[control].html_tag().map_or("", |tag| &**tag) {
        "input" => {
            use InputType::*;
            is_writable && !matches!(InputType::of(&dom, control), Hidden | Reset | Button | Image)
        }
        "button" => submission::is_submit_button(&dom, control),
        "select" => true,
        "fieldset" | "object" | "output" => false,
        _ => is_writable && is_listed(&dom, control),
    };
    is_eligible
        && !states::is_disabled(&dom, control)
        && ancestor_with_tag(&dom, control, local_name!("datalist")).is_none()
}

pub fn failures(control: NodeId) -> Failures {
    let Some(control) = native::<FormControl>(control) else {
        return super::CustomControl::of(control).map_or(Failures::empty(), |custom| custom.failures.get());
    };
    let mut failures = control.cast::<TextControl>().map_or(Failures::empty(), |text| text.text_failures());
    failures |= control.cast::<HTMLInputElement>().map_or(Failures::empty(), |input| input.failures());
    if control.cast::<HTMLSelectElement>().is_some_and(|select| select.is_value_missing()) {
        failures |= Failures::VALUE_MISSING;
    }
    failures.set(Failures::CUSTOM_ERROR, !control.custom_error.borrow().is_empty());
    failures
}

/// The wording is Chromium's, since tests compare it.
pub fn message(control: NodeId) -> String {
    let Some(failure) = failures(control).iter().next().filter(|_| is_candidate(control)) else { return String::new() };
    let control: Gc<FormControl> = node(control).upcast();
    let length = || control.cast::<TextControl>().map_or(0, |text| text.length());
    let limit = |name| control.cast::<TextControl>().and_then(|text| text.length_limit(name)).unwrap_or(0);
    let characters = |count| format!("{count} character{}", if count == 1 { "" } else { "s" });
    match (failure, control.cast::<HTMLInputElement>()) {
        (Failures::CUSTOM_ERROR, _) => control.custom_error.borrow().clone(),
        (Failures::TOO_LONG, _) => format!(
            "Please shorten this text to {} or less (you are currently using {}).",
            characters(limit(local_name!("maxlength"))),
            characters(length())
        ),
        (Failures::TOO_SHORT, _) => format!(
            "Please lengthen this text to {} or more (you are currently using {}).",
            characters(limit(local_name!("minlength"))),
            characters(length())
        ),
        (_, Some(input)) => input.message_for(failure),
        _ if control.is::<HTMLSelectElement>() => "Please select an item in the list.".into(),
        _ => "Please fill out this field.".into(),
    }
}

/// Fires `invalid` at each control that fails, and returns whether none does. To `report` is to focus the first one.
pub fn check(controls: &[NodeId], report: bool) -> bool {
    let is_invalid = |control: &NodeId| is_candidate(*control) && !failures(*control).is_empty();
    let invalid: Vec<NodeId> = controls.iter().copied().filter(is_invalid).collect();
    let unhandled: Vec<_> =
        invalid.iter().filter(|&&control| Event::fire(&node(control), "invalid", EventInit::CANCELABLE)).collect();
    if report && let Some(&first) = unhandled.into_iter().find(|&&control| focus::is_focusable(control)) {
        focus::focus(first);
    }
    invalid.is_empty()
}

#[derive(Native)]
pub struct ValidityState {
    control: Gc<Node>,
}

impl ValidityState {
    pub fn of(control: &Node) -> Gc<ValidityState> {
        control.attached("validity", || ValidityState { control: node(control.id) })
    }
}

extend!(ValidityState, |members| {
    let failures_of = |call: &Call| call.this::<ValidityState>().map(|state| failures(state.control.id));
    for (name, failure) in FAILURE_NAMES {
        members.getter(name, move |call| Ok(failures_of(call)?.contains(failure).into()));
    }
    members.getter("valid", move |call| Ok(failures_of(call)?.is_empty().into()));
});
