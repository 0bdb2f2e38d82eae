//! <https://w3c.github.io/uievents/#events-keyboard-event-order>

use std::ops::Range;

use super::date_fields::DateControl;
use super::select::SelectControl;
use super::{Modifiers, controls};
use crate::browser::Page;
use crate::cssom_view;
use crate::dom::events::dispatch;
use crate::editing::{self, Command, Editor};
use crate::html::elements::dialog;
use crate::html::focus;
use crate::prelude::*;
use crate::ui_events::{EventModifierInit, KeyboardEvent, KeyboardEventInit, UIEventInit};

#[derive(Clone, Default)]
pub struct Key {
    /// As `KeyboardEvent.key`.
    pub key: String,
    pub code: String,
    /// The Windows virtual key code.
    pub key_code: u32,
    pub location: u32,
    /// What it types. Enter types `"\r"`.
    pub text: String,
    pub is_repeat: bool,
    pub modifiers: Modifiers,
    /// Run in place of the key's own editing command.
    pub commands: Vec<Command>,
}

/// Returns whether an editing command applied.
fn edit(focused: &Gc<Element>, key: &Key) -> bool {
    let commands = key.commands.iter().copied().chain(Command::for_key(key).filter(|_| key.commands.is_empty()));
    commands.filter(|&command| editing::run_for_user(focused, command)).count() > 0
}

/// The element that keys go to.
fn target_of(page: &Page) -> Option<Gc<Element>> {
    let document = focus::focused_frame(page).document();
    focus::focused(&document).or_else(|| native(dom().body(document.id).or(dom().document_element(document.id))?))
}

fn editor_of(page: &Page) -> Option<Editor> {
    Editor::at(target_of(page)?.id)
}

fn fire(target: &Gc<Element>, kind: &str, key: &Key) -> bool {
    let char_code = key.text.encode_utf16().next().filter(|_| kind == "keypress").map(u32::from);
    let init = KeyboardEventInit {
        base: EventModifierInit { base: UIEventInit::at(target, EventInit::ALL), modifiers: key.modifiers },
        key: key.key.clone(),
        code: key.code.clone(),
        location: key.location,
        repeat: key.is_repeat,
        is_composing: editing::is_composing(target),
        char_code: char_code.unwrap_or(0),
        key_code: char_code.unwrap_or(key.key_code),
    };
    dispatch(target, &Gc::new(KeyboardEvent::new(kind, init)))
}

fn popup_of(target: &Element) -> Option<SelectControl> {
    SelectControl::of(target.id).filter(SelectControl::is_open)
}

/// Presses a key, which also types its text.
pub fn press(page: &Page, key: &Key) {
    let Some(target) = target_of(page) else { return };
    if let Some(select) = popup_of(&target) {
        return select.key_in_popup(key);
    }
    if key.key != "Escape" {
        target.window().inspect(|window| window.activate());
    }
    if !key.modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT | Modifiers::META) {
        focus::note_input(page, false);
    }
    if fire(&target, "keydown", key) && !act_on_key(page, &target, key) && !key.text.is_empty() {
        type_text(page, key);
    }
}

/// Returns whether the key has done its work, and so types nothing.
fn act_on_key(page: &Page, target: &Gc<Element>, key: &Key) -> bool {
    if key.key == "Tab" && (key.modifiers - Modifiers::SHIFT).is_empty() {
        let is_forward = !key.modifiers.contains(Modifiers::SHIFT);
        let focused_date = || DateControl::of(target_of(page)?.id);
        if !focused_date().is_some_and(|date| date.tab(is_forward)) {
            focus::advance(page, is_forward);
            focused_date().inspect(|date| date.enter(!is_forward));
        }
        return true;
    }
    let focused = target_of(page).unwrap_or_else(|| target.clone());
    if controls::key_down(target, key) || edit(&focused, key) {
        return true;
    }
    if key.key == "Escape" {
        dialog::close_topmost(target.document().id);
    }
    key.key != " " && scroll(target, key)
}

/// The second half of a key press: `keypress` and what follows from it.
pub fn type_text(page: &Page, key: &Key) {
    let Some(target) = target_of(page).filter(|target| fire(target, "keypress", key)) else { return };
    let is_shortcut =
        key.modifiers.contains(Modifiers::CONTROL) != key.modifiers.contains(Modifiers::CONTROL | Modifiers::ALT);
    let is_enter = key.text == "\r" || key.text == "\n";
    // A listener may have moved the focus.
    match editor_of(page) {
        Some(editor) if is_enter && editor.is_multiline() => {
            editor.break_line(key.modifiers.contains(Modifiers::SHIFT))
        }
        Some(editor) if !is_enter && !is_shortcut && !key.text.starts_with(char::is_control) => {
            editor.type_text(&key.text)
        }
        _ => _ = controls::key_press(&target, key, is_enter) || key.text == " " && scroll(&target, key),
    }
}

pub fn release(page: &Page, key: &Key) {
    if let Some(target) = target_of(page).filter(|target| popup_of(target).is_none()) {
        controls::key_up(&target, key, fire(&target, "keyup", key));
    }
}

/// Inserts text as an input method does, with no key events.
pub fn insert_text(page: &Page, text: &str) {
    if let Some(editor) = editor_of(page) {
        if editing::is_composing(&editor.element()) { editor.confirm_composition(text) } else { editor.type_text(text) }
    }
}

/// Shows text that an input method has yet to confirm. The ranges count UTF-16 units.
pub fn compose(page: &Page, text: &str, selected: Range<u32>, replaced: Option<Range<u32>>) {
    editor_of(page).inspect(|editor| editor.compose(text, selected, replaced));
}

fn scroll(target: &Element, key: &Key) -> bool {
    const LINE: f32 = 40.0;
    const FAR: f32 = 1e9;
    let page = target.window().map_or(0.0, |window| cssom_view::viewport_size(&window).1 * 0.875);
    let (x, y) = match key.key.as_str() {
        "ArrowLeft" => (-LINE, 0.0),
        "ArrowRight" => (LINE, 0.0),
        "ArrowUp" => (0.0, -LINE),
        "ArrowDown" => (0.0, LINE),
        "PageUp" => (0.0, -page),
        " " if key.modifiers.contains(Modifiers::SHIFT) => (0.0, -page),
        "PageDown" | " " => (0.0, page),
        "Home" => (0.0, -FAR),
        "End" => (0.0, FAR),
        _ => return false,
    };
    cssom_view::scroll_by_wheel(target.id, x, y);
    true
}
