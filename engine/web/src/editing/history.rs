//! Undo and redo in text controls.

use crate::html::forms::{TextControl, TextSelection};
use crate::prelude::*;

type Snapshot = (String, TextSelection);

#[derive(Native, Default)]
#[native(hidden)]
pub struct History {
    past: RefCell<Vec<Snapshot>>,
    future: RefCell<Vec<Snapshot>>,
    /// What the last step left. Typing that goes on from there joins that step.
    latest: RefCell<Option<(Snapshot, bool)>>,
}

fn snapshot(field: &TextControl) -> Snapshot {
    (field.text(), field.selection())
}

impl History {
    /// Steps are forgotten once script has replaced the text.
    pub fn of(field: &TextControl) -> Gc<History> {
        let history = field.attached("history", History::default);
        if history.latest.borrow_mut().take_if(|((text, _), _)| *text != field.text()).is_some() {
            history.past.take();
            history.future.take();
        }
        history
    }

    pub fn record(&self, field: &TextControl, is_typing: bool, edit: impl FnOnce()) {
        let old = snapshot(field);
        if !(is_typing && self.latest.take().is_some_and(|(latest, was_typing)| was_typing && latest == old)) {
            self.past.borrow_mut().push(old);
        }
        self.future.take();
        edit();
        self.latest.replace(Some((snapshot(field), is_typing)));
    }

    pub fn has_step(&self, is_redo: bool) -> bool {
        !if is_redo { &self.future } else { &self.past }.borrow().is_empty()
    }

    pub fn travel(&self, field: &TextControl, is_redo: bool) {
        let (from, to) = if is_redo { (&self.future, &self.past) } else { (&self.past, &self.future) };
        let Some((text, selection)) = from.borrow_mut().pop() else { return };
        to.borrow_mut().push(snapshot(field));
        field.edit(text, selection);
        self.latest.replace(Some((snapshot(field), false)));
    }
}
