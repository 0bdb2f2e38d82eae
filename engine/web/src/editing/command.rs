//! Editing commands, and the keys that stand for them on Linux.

use super::editor::{Editor, Intent, View};
use super::inline::{BOLD, Format, ITALIC, InlineEdit, UNDERLINE};
use super::units::{Unit, step};
use crate::clipboard;
use crate::dom::Selection;
use crate::input::Modifiers;
use crate::input::keyboard::Key;
use crate::prelude::*;

#[derive(Clone, Copy)]
pub enum Command {
    Move { unit: Unit, is_forward: bool, extends: bool },
    Delete { unit: Unit, is_forward: bool },
    SelectAll,
    Copy,
    Cut,
    Paste { is_plain: bool },
    Travel { is_redo: bool },
    Format(Format),
}

impl Command {
    pub fn for_key(key: &Key) -> Option<Command> {
        let [control, shift] = [Modifiers::CONTROL, Modifiers::SHIFT].map(|flag| key.modifiers.contains(flag));
        let (small, large) = if control { (Unit::Word, Unit::All) } else { (Unit::Character, Unit::LineBoundary) };
        let name = key.key.to_ascii_lowercase();
        let moving = |unit, is_forward| Command::Move { unit, is_forward, extends: shift };
        Some(match name.as_str() {
            _ if key.modifiers.intersects(Modifiers::ALT | Modifiers::META) => return None,
            "arrowleft" | "arrowright" => moving(small, name == "arrowright"),
            "arrowup" | "arrowdown" => moving(Unit::Line, name == "arrowdown"),
            "home" | "end" => moving(large, name == "end"),
            "delete" if shift => Command::Cut,
            "insert" if shift => Command::Paste { is_plain: false },
            "backspace" | "delete" => Command::Delete { unit: small, is_forward: name == "delete" },
            _ if !control => return None,
            "z" | "y" => Command::Travel { is_redo: shift || name == "y" },
            "v" => Command::Paste { is_plain: shift },
            _ if shift => return None,
            "a" => Command::SelectAll,
            "c" | "insert" => Command::Copy,
            "x" => Command::Cut,
            "b" => Command::Format(BOLD),
            "i" => Command::Format(ITALIC),
            "u" => Command::Format(UNDERLINE),
            _ => return None,
        })
    }
}

/// Runs a command while an element has the focus, and returns whether it applied.
pub fn run_for_user(focused: &Gc<Element>, command: Command) -> bool {
    run(focused, Editor::at(focused.id), command, true)
}

/// Only the user's commands fire `beforeinput`.
pub(super) fn run(focused: &Gc<Element>, editor: Option<Editor>, command: Command, is_by_user: bool) -> bool {
    let may = |editor: &Editor, intent: &Intent| !is_by_user || editor.announce(intent, View::selected);
    match (command, editor) {
        (Command::Copy | Command::Cut, editor) => {
            let (is_cut, intent) = (matches!(command, Command::Cut), Intent::new("deleteByCut", None));
            let editor = clipboard::copy(focused, editor.as_ref(), is_cut).then_some(editor).flatten();
            editor
                .filter(|editor| is_cut && may(editor, &intent))
                .inspect(|editor| editor.replace(View::selected, "", &intent));
        }
        (Command::Paste { is_plain }, editor) => {
            let Some((transfer, editor)) = clipboard::paste(focused, is_plain).zip(editor) else { return true };
            let text = transfer.get_data("text/plain");
            let markup = Some(transfer.get_data("text/html")).filter(|markup| !markup.is_empty() && editor.is_rich());
            let transfer = editor.is_rich().then_some(transfer);
            let intent = Intent { kind: "insertFromPaste", data: transfer.is_none().then_some(&text), transfer };
            if may(&editor, &intent) && editor.announce_text(&text) {
                match markup {
                    Some(markup) => editor.insert_markup(&markup, false, &intent),
                    None => editor.replace(View::selected, &text, &intent),
                }
            }
        }
        (Command::SelectAll, Some(editor)) => {
            let view = editor.view();
            editor.select(&view, 0, view.text.len());
        }
        (Command::SelectAll, None) => {
            let body = dom().body(focused.document().id);
            body.map(|body| Selection::of(&focused.document()).select_all_children(node(body)));
        }
        (Command::Move { unit, is_forward, extends }, Some(editor)) => {
            let view = editor.view();
            let edge = if is_forward { view.selected().end } else { view.selected().start };
            let focus = match unit {
                _ if extends => editor.step(&view, view.focus, unit, is_forward),
                Unit::Character if view.anchor != view.focus => edge,
                Unit::LineBoundary => editor.step(&view, view.focus, unit, is_forward),
                Unit::Line if !view.text[view.selected()].contains('\n') => {
                    editor.step(&view, view.focus, unit, is_forward)
                }
                _ => editor.step(&view, edge, unit, is_forward),
            };
            editor.forget_typing_style();
            editor.select(&view, if extends { view.anchor } else { focus }, focus);
        }
        (Command::Delete { unit, is_forward }, Some(editor)) => {
            let target = |view: &View| {
                let other = if view.anchor == view.focus {
                    step(&view.text, view.focus, unit, is_forward)
                } else {
                    view.anchor
                };
                other.min(view.focus)..other.max(view.focus)
            };
            let direction = if is_forward { "Forward" } else { "Backward" };
            let kind = format!("delete{}{direction}", if unit == Unit::Word { "Word" } else { "Content" });
            if !is_by_user || editor.announce(&Intent::new(&kind, None), target) {
                match !is_forward && editor.reset_empty_line() {
                    true => editor.report(&Intent::new(&kind, None)),
                    false => editor.replace(target, "", &Intent::new(&kind, None)),
                }
            }
        }
        (Command::Travel { is_redo }, Some(editor)) if editor.can_travel(is_redo) => {
            let intent = Intent::new(if is_redo { "historyRedo" } else { "historyUndo" }, None);
            if may(&editor, &intent) {
                editor.travel(is_redo);
                editor.report(&intent);
            }
        }
        (Command::Format(format), Some(editor)) if editor.is_rich() => {
            let intent = Intent::new(format.input_type, None);
            if may(&editor, &intent) && editor.format(InlineEdit::Toggle(format)) {
                editor.report(&intent);
            }
        }
        _ => return false,
    }
    true
}
