//! Undo and redo. A step keeps the whole text, or in an editing host the whole markup, which makes new nodes.

use super::editor::Editor;
use crate::dom::parse_fragment;
use crate::html::forms::TextSelection;
use crate::prelude::*;

#[derive(PartialEq)]
struct Snapshot {
    content: String,
    /// The anchor and the focus.
    selection: (usize, usize),
}

impl Snapshot {
    fn of(editor: &Editor) -> Snapshot {
        let view = editor.view();
        let content = match editor {
            Editor::Field(_) => view.text,
            Editor::Host(host) => host.inner_html(),
        };
        Snapshot { content, selection: (view.anchor, view.focus) }
    }

    fn restore(self, editor: &Editor) {
        match editor {
            Editor::Field(field) => field.edit(self.content, TextSelection::default()),
            Editor::Host(host) => {
                let fragment = parse_fragment(host.id, &self.content).ok();
                write(|dom| dom.replace_all(host.id, fragment));
            }
        }
        let view = editor.view();
        let [anchor, focus] = [self.selection.0, self.selection.1].map(|offset| view.text.floor_char_boundary(offset));
        editor.select(&view, anchor, focus);
    }
}

#[derive(Native, Default)]
#[native(hidden)]
struct History {
    past: RefCell<Vec<Snapshot>>,
    future: RefCell<Vec<Snapshot>>,
    /// What the last step left, and whether it was typed. Typing that goes on from there joins that step.
    latest: RefCell<Option<(Snapshot, bool)>>,
}

impl Editor {
    /// Also gives the present state. Steps are forgotten once script has changed the content.
    fn history(&self) -> (Gc<History>, Snapshot) {
        let (history, now) = (self.element().attached("history", History::default), Snapshot::of(self));
        if history.latest.borrow_mut().take_if(|(latest, _)| latest.content != now.content).is_some() {
            history.past.take();
            history.future.take();
        }
        (history, now)
    }

    pub(super) fn record(&self, is_typing: bool, edit: impl FnOnce()) {
        let (history, old) = self.history();
        if !(is_typing && history.latest.take().is_some_and(|(latest, was_typing)| was_typing && latest == old)) {
            history.past.borrow_mut().push(old);
        }
        history.future.take();
        edit();
        history.latest.replace(Some((Snapshot::of(self), is_typing)));
    }

    pub(super) fn can_travel(&self, is_redo: bool) -> bool {
        let history = self.history().0;
        !if is_redo { &history.future } else { &history.past }.borrow().is_empty()
    }

    pub(super) fn travel(&self, is_redo: bool) {
        let (history, now) = self.history();
        let (from, to) = if is_redo { (&history.future, &history.past) } else { (&history.past, &history.future) };
        let Some(step) = from.borrow_mut().pop() else { return };
        to.borrow_mut().push(now);
        step.restore(self);
        history.latest.replace(Some((Snapshot::of(self), false)));
    }
}
