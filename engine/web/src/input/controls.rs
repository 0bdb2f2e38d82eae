//! How controls other than text fields answer the mouse and the keyboard. The results say whether one did.

use tine_dom::ElementState;

use super::date_fields::DateControl;
use super::keyboard::Key;
use super::select::SelectControl;
use super::{Modifiers, synthetic};
use crate::cssom_view;
use crate::dom::tree::has_state;
use crate::editing::{self, Editor};
use crate::html::elements::details;
use crate::html::focus;
use crate::html::forms::{HTMLButtonElement, HTMLInputElement, InputType, TextSelection};
use crate::html::microsyntax::format_float;
use crate::prelude::*;

const THUMB_WIDTH: f64 = 16.0;

fn input_of(target: &Node, kind: InputType) -> Option<Gc<HTMLInputElement>> {
    native::<HTMLInputElement>(target.id).filter(|input| input.kind() == kind && !input.is_disabled())
}

/// Changes the value of a slider or a number field, leaving `change` to its `commit`.
fn adjust(input: &HTMLInputElement, value: Option<String>) {
    if let Some(value) = value.map(|value| input.sanitize(&value)).filter(|value| *value != input.value()) {
        input.edit(value, TextSelection::caret(u32::MAX));
        input.fire_input();
    }
}

pub fn press(target: &Node, point: (f64, f64), modifiers: Modifiers) -> bool {
    let select = SelectControl::of(target.id).map(|select| select.press(target.id, modifiers));
    select.or_else(|| DateControl::of(target.id).map(|date| date.press(point))).is_some() || drag(target, point)
}

/// Ends what the user was doing in an element that loses the focus.
pub fn leave(element: &Gc<Element>) {
    editing::finish_composition(element);
    SelectControl::of(element.id).inspect(|select| select.close());
    DateControl::of(element.id).inspect(|date| date.enter(false));
}

pub fn drag(pressed: &Node, point: (f64, f64)) -> bool {
    let Some(slider) = input_of(pressed, InputType::Range) else { return false };
    let (scale, track) = (slider.scale(), cssom_view::content_width(slider.id) - THUMB_WIDTH);
    let fraction = (cssom_view::point_in_content(slider.id, point).0 - THUMB_WIDTH / 2.0) / track.max(1.0);
    adjust(&slider, scale.min.zip(scale.max).map(|(min, max)| format_float(min + fraction * (max - min))));
    true
}

pub fn release(pressed: &Node) {
    input_of(pressed, InputType::Range).inspect(|slider| slider.commit());
}

/// Whether Space clicks it.
fn is_pressable(target: &Gc<Element>) -> bool {
    let kind = target.cast::<HTMLInputElement>().map(|input| input.kind());
    kind.is_some_and(|kind| kind.is_button() || kind.is_checkable() || kind == InputType::File)
        || target.is::<HTMLButtonElement>()
        || details::summarized_by(&dom(), target.id).is_some()
}

fn step_input(input: &Gc<HTMLInputElement>, key: &Key) -> bool {
    let (is_slider, scale) = (input.kind() == InputType::Range, input.scale());
    let span = scale.min.zip(scale.max).map_or(0.0, |(min, max)| max - min);
    let offset = |by: f64| input.number().map(|number| format_float(number + by));
    let (step, leap) = (scale.step.unwrap_or(span / 100.0), (span / 10.0).max(scale.step.unwrap_or(0.0)));
    let value = match key.key.as_str() {
        "ArrowUp" | "ArrowDown" if input.kind() == InputType::Number && input.is_mutable() => {
            input.stepped(if key.key == "ArrowUp" { 1.0 } else { -1.0 })
        }
        _ if !is_slider => return false,
        "ArrowUp" | "ArrowRight" => offset(step),
        "ArrowDown" | "ArrowLeft" => offset(-step),
        "PageUp" => offset(leap),
        "PageDown" => offset(-leap),
        "Home" => offset(-span),
        "End" => offset(span),
        _ => return false,
    };
    adjust(input, value);
    input.commit();
    true
}

fn step_radio(radio: &Gc<HTMLInputElement>, key: &Key) -> bool {
    let mut group: Vec<NodeId> = radio.group().iter().map(|radio| radio.id).collect();
    group.sort_by(|&a, &b| dom().tree_order(a, b));
    match key.key.as_str() {
        "ArrowDown" | "ArrowRight" => {}
        "ArrowUp" | "ArrowLeft" => group.reverse(),
        _ => return false,
    }
    let own = group.iter().position(|&id| id == radio.id).unwrap_or(0);
    group.rotate_left(own);
    if let Some(next) = group.into_iter().skip(1).find(|&id| focus::is_focusable(id)) {
        focus::focus(next);
        synthetic::click(next, None);
    }
    true
}

pub fn key_down(target: &Gc<Element>, key: &Key) -> bool {
    if key.key == " " && is_pressable(target) {
        write(|dom| dom.set_state(target.id, ElementState::ACTIVE, true));
    } else if key.key == "Enter" && dom().element(target.id).is_link() && !editing::is_editable(&dom(), target.id) {
        synthetic::click(target.id, None);
        return true;
    }
    match (target.cast::<HTMLInputElement>(), SelectControl::of(target.id)) {
        (_, Some(select)) => select.key_down(key),
        _ if key.modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT | Modifiers::META) => false,
        (Some(input), _) if input.kind() == InputType::Radio => step_radio(&input, key),
        (Some(input), _) if input.kind() == InputType::Search && key.key == "Escape" && input.length() > 0 => {
            adjust(&input, input.is_mutable().then(String::new));
            true
        }
        (Some(input), _) => {
            DateControl::of(input.id).map_or_else(|| step_input(&input, key), |date| date.key_down(key))
        }
        _ => false,
    }
}

pub fn key_press(target: &Gc<Element>, key: &Key, is_enter: bool) -> bool {
    let input = target.cast::<HTMLInputElement>();
    if let Some(select) = SelectControl::of(target.id) {
        select.key_press(key, is_enter);
    } else if !is_enter {
        DateControl::of(target.id)
            .inspect(|date| key.text.chars().for_each(|character| date.type_character(character)));
        return is_pressable(target) || input.is_some();
    } else if let Some(input) = input.filter(|input| input.kind().is_checkable() || !is_pressable(target)) {
        if Editor::at(input.id).is_none_or(|editor| editor.announce_line_break()) {
            input.commit();
            input.form().inspect(|form| form.submit_implicitly());
        }
    } else if is_pressable(target) {
        synthetic::click(target.id, None);
    }
    true
}

pub fn key_up(target: &Gc<Element>, key: &Key, has_default_action: bool) {
    if key.key == " " && is_pressable(target) && has_state(&dom(), target.id, ElementState::ACTIVE) {
        write(|dom| dom.set_state(target.id, ElementState::ACTIVE, false));
        if has_default_action && !input_of(target, InputType::Radio).is_some_and(|radio| radio.checked()) {
            synthetic::click(target.id, None);
        }
    }
}
