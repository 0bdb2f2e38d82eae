//! <https://w3c.github.io/clipboard-apis/>. The clipboard belongs to the connection, and is not the system's.

mod navigator;

use crate::dom::Selection;
use crate::dom::events::{dispatch, event_constructor};
use crate::editing::{self, Editor};
use crate::html::drag_and_drop::{Access, DataTransfer, Item};
use crate::html::forms::InputType;
use crate::prelude::*;

static CONTENTS: Local<RefCell<Vec<Item>>> = Local::new(RefCell::default);

#[derive(Dictionary, Default)]
struct ClipboardEventInit {
    base: EventInit,
    clipboard_data: Nullable<Gc<DataTransfer>>,
}

#[derive(Native)]
pub struct ClipboardEvent {
    base: Event,
    transfer: Option<Gc<DataTransfer>>,
}

impl ClipboardEvent {
    fn new(kind: &str, init: ClipboardEventInit) -> ClipboardEvent {
        ClipboardEvent { base: Event::new(kind, init.base), transfer: init.clipboard_data.0 }
    }
}

event_constructor!(ClipboardEvent, ClipboardEventInit);
getters!(ClipboardEvent, |event| { clipboardData: event.transfer.clone() });

/// The target is the element in which the selection starts.
fn fire(focused: &Gc<Element>, kind: &str, transfer: &Gc<DataTransfer>) -> bool {
    let start = Selection::of(&focused.document()).range().map(|range| range.points()[0].node);
    let start = start.filter(|&start| dom().contains(focused.id, start));
    let target = start.and_then(|start| dom().inclusive_ancestors(start).find_map(native::<Element>));
    let init = ClipboardEventInit { base: EventInit::ALL, clipboard_data: Nullable(Some(transfer.clone())) };
    dispatch(target.as_ref().unwrap_or(focused), &Gc::new(ClipboardEvent::new(kind, init)))
}

/// Returns whether it copied the selection, and not what a listener supplied.
pub fn copy(focused: &Gc<Element>, editor: Option<&Editor>, is_cut: bool) -> bool {
    if matches!(editor, Some(Editor::Field(field)) if field.input_type() == Some(InputType::Password)) {
        return false;
    }
    let transfer = DataTransfer::new(Vec::new(), Access::ReadWrite, "uninitialized");
    if !fire(focused, if is_cut { "cut" } else { "copy" }, &transfer) {
        CONTENTS.get().replace(transfer.store.take());
        return false;
    }
    let text = match editor.map(Editor::view) {
        Some(view) => view.text[view.selected()].replace('\u{a0}', " "),
        None => Selection::of(&focused.document()).to_string(),
    };
    let copies = !text.is_empty() && (!is_cut || editor.is_some_and(Editor::is_mutable));
    if copies {
        let markup = (!matches!(editor, Some(Editor::Field(_))))
            .then(|| editing::selected_markup(&focused.document()))
            .flatten();
        CONTENTS.get().replace(
            [Item::text("text/plain", text)]
                .into_iter()
                .chain(markup.map(|markup| Item::text("text/html", markup)))
                .collect(),
        );
    }
    copies
}

/// What is to be inserted, unless a listener cancels that.
pub fn paste(focused: &Gc<Element>, is_plain: bool) -> Option<Gc<DataTransfer>> {
    let items: Vec<_> =
        CONTENTS.get().borrow().iter().filter(|item| !is_plain || item.kind == "text/plain").cloned().collect();
    let [shown, inserted] =
        [items.clone(), items].map(|items| DataTransfer::new(items, Access::ReadOnly, "uninitialized"));
    let is_wanted = fire(focused, "paste", &shown);
    shown.expire();
    is_wanted.then_some(inserted)
}
