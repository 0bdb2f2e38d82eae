//! Editing text, in form controls and in editable content: <https://w3c.github.io/input-events/>
//!
//! An [`Editor`] shows either kind as one string with a selection in it, so that commands are written once.

mod blocks;
mod command;
mod composition;
mod content_editable;
mod editor;
mod exec_command;
mod history;
mod inline;
mod linear;
mod lines;
mod markup;
mod rich_text;
mod selecting;
mod settings;
mod units;

pub use command::{Command, run_for_user};
pub use composition::{finish_composition, is_composing};
pub use content_editable::{is_editable, is_editing_host};
pub use editor::{Editor, is_reporting_input};
pub use markup::{sanitized_markup, selected_markup};
pub use selecting::{
    extend_selection_to, focus_selected_host, place_selection_for_focus, queue_selection_change, select_at,
};
