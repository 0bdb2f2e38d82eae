//! <https://w3c.github.io/editing/docs/execCommand/>. A command that is not listed here is reported as unsupported.

use super::command::{self, BOLD, Command, Format, ITALIC, UNDERLINE};
use super::editor::{Editor, Intent, View};
use super::rich_text;
use super::units::Unit;
use crate::dom::Selection;
use crate::html::focus;
use crate::prelude::*;

const STRIKE: Format = ("formatStrikeThrough", &["strike", "s"]);

enum Action {
    Run(Command),
    /// With its `inputType`.
    Insert(&'static str),
    InsertMarkup,
}

fn action_named(name: &str) -> Option<Action> {
    Some(Action::Run(match name.to_ascii_lowercase().as_str() {
        "inserttext" => return Some(Action::Insert("insertText")),
        "insertparagraph" => return Some(Action::Insert("insertParagraph")),
        "insertlinebreak" => return Some(Action::Insert("insertLineBreak")),
        "inserthtml" => return Some(Action::InsertMarkup),
        "delete" => Command::Delete { unit: Unit::Character, is_forward: false },
        "forwarddelete" => Command::Delete { unit: Unit::Character, is_forward: true },
        "selectall" => Command::SelectAll,
        "copy" => Command::Copy,
        "cut" => Command::Cut,
        "undo" => Command::Travel { is_redo: false },
        "redo" => Command::Travel { is_redo: true },
        "bold" => Command::Format(BOLD),
        "italic" => Command::Format(ITALIC),
        "underline" => Command::Format(UNDERLINE),
        "strikethrough" => Command::Format(STRIKE),
        _ => return None,
    }))
}

impl Document {
    fn editor(&self) -> Option<Editor> {
        let selected = || Editor::at(Selection::of(&self.document()).anchor_point()?.node);
        focus::focused(self).and_then(|focused| Editor::at(focused.id)).or_else(selected)
    }
}

#[interface]
impl Document {
    fn exec_command(&self, name: &str, _shows_interface: Option<bool>, value: Option<String>) -> bool {
        let (value, editor) = (value.unwrap_or_default(), self.editor());
        let target = editor.as_ref().map(Editor::element).or_else(|| native(dom().body(self.id)?));
        match (action_named(name).filter(|_| self.query_command_enabled(name)), editor) {
            (Some(Action::Run(command)), editor) => {
                return target.is_some_and(|target| command::run(&target, editor, command, false));
            }
            (Some(Action::InsertMarkup), Some(editor @ Editor::Host(_))) => {
                let (host, view) = (editor.element().id, editor.view());
                let Ok(fragment) = crate::dom::parse_fragment(host, &value) else { return false };
                editor.edit_tree(&view, &view.selected(), |dom, caret| {
                    rich_text::insert_fragment(dom, host, caret, fragment)
                });
                editor.report(&Intent::default());
            }
            (Some(Action::Insert(kind)), Some(editor)) if kind != "insertText" => {
                editor.replace(View::selected, "\n", &Intent::new(kind, None));
            }
            (Some(_), Some(editor)) => editor.replace(View::selected, &value, &Intent::new("insertText", Some(&value))),
            _ => return false,
        }
        true
    }

    fn query_command_supported(&self, name: &str) -> bool {
        action_named(name).is_some()
    }

    fn query_command_enabled(&self, name: &str) -> bool {
        match action_named(name) {
            Some(Action::Run(Command::SelectAll)) => true,
            Some(Action::Run(Command::Copy | Command::Cut)) => {
                self.default_window().is_some_and(|window| window.user_activation().is_active())
            }
            action => action.is_some() && self.editor().is_some_and(|editor| editor.is_mutable()),
        }
    }

    fn query_command_state(&self, name: &str) -> bool {
        let (Some(Action::Run(Command::Format((_, tags)))), Some(editor)) = (action_named(name), self.editor()) else {
            return false;
        };
        let view = editor.view();
        let start = view.points(&view.selected()).map(|[start, _]| start.node);
        start.and_then(|start| rich_text::format_around(&dom(), editor.element().id, start, tags)).is_some()
    }
}
