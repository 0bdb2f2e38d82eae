//! Dialogs, which block a script until the client answers.

use super::{BrowserEvent, Frame, Id, Page, block_until};
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, PartialEq, Eq, Debug)]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    #[value("beforeunload")]
    BeforeUnload,
}

#[derive(Clone, Debug)]
pub struct Dialog {
    pub kind: DialogKind,
    pub frame: Id,
    pub url: Url,
    pub message: String,
    pub default_text: String,
}

#[derive(Default)]
struct DialogState {
    open: RefCell<Option<Dialog>>,
    answer: RefCell<Option<String>>,
}

impl Frame {
    /// Returns the entered text if the dialog was accepted.
    pub fn show_dialog(&self, kind: DialogKind, message: String, default_text: String) -> Option<String> {
        let page = self.page();
        let dialog = Dialog { kind, frame: self.id, url: self.document().current_url(), message, default_text };
        let state = page.state.get::<DialogState>();
        state.open.replace(Some(dialog.clone()));
        super::emit(BrowserEvent::DialogOpened { page: &page, dialog: &dialog });
        block_until(|| page.dialog().is_none() || page.is_closed());
        state.open.take();
        let answer = state.answer.take();
        super::emit(BrowserEvent::DialogClosed { page: &page, answer: answer.as_deref() });
        answer
    }
}

impl Page {
    pub fn dialog(&self) -> Option<Dialog> {
        self.state.get::<DialogState>().open.borrow().clone()
    }

    /// Accepts the open dialog with a text, or with `None` dismisses it.
    pub fn answer_dialog(&self, answer: Option<String>) {
        let state = self.state.get::<DialogState>();
        state.answer.replace(state.open.take().and(answer));
    }
}
