//! <https://html.spec.whatwg.org/#drag-and-drop-processing-model>
//!
//! The mouse drives a drag that it began, unless a client takes over with the functions here.

use super::mouse::Position;
use super::pointer::{MOUSE_ID, Pointer};
use crate::browser::{self, BrowserEvent, Page};
use crate::dom::events::dispatch;
pub use crate::html::drag_and_drop::Item;
use crate::html::drag_and_drop::{Access, DataTransfer, DragEvent, DragEventInit};
use crate::html::forms::{HTMLInputElement, InputType};
use crate::prelude::*;

/// What is being dragged.
#[derive(Clone)]
pub struct Payload {
    pub items: Vec<Item>,
    /// As `DataTransfer.effectAllowed`.
    pub allowed: &'static str,
}

impl Payload {
    pub fn allows(&self, effect: &str) -> bool {
        effect != "none"
            && (matches!(self.allowed, "all" | "uninitialized") || self.allowed.to_lowercase().contains(effect))
    }
}

#[derive(Default)]
struct Drag {
    /// Of a drag that began in the page.
    source: RefCell<Option<(Gc<Node>, Payload)>>,
    target: RefCell<Option<Gc<Node>>>,
    pointer: Cell<Pointer>,
    /// What the target has agreed to do.
    effect: Cell<Option<&'static str>>,
}

fn fire(
    pointer: &Pointer,
    target: &Gc<Node>,
    kind: &str,
    related: Option<&Gc<Node>>,
    transfer: &Gc<DataTransfer>,
) -> bool {
    let init = DragEventInit {
        base: pointer.mouse_init(target, kind, related),
        data_transfer: Nullable(Some(transfer.clone())),
    };
    dispatch(target, &Gc::new(DragEvent::new(kind, init)))
}

fn pointer_at(at: Position, buttons: u16) -> Pointer {
    Pointer { id: MOUSE_ID, point: (at.x, at.y), buttons, modifiers: at.modifiers, ..Default::default() }
}

fn transfer_of(payload: &Payload, access: Access, effect: Option<&'static str>) -> Gc<DataTransfer> {
    let transfer = DataTransfer::new(payload.items.clone(), access, payload.allowed);
    transfer.effect.set(effect.unwrap_or("none"));
    transfer
}

/// The payload of the drag that the page has begun.
pub fn current(page: &Page) -> Option<Payload> {
    Some(page.state.get::<Drag>().source.borrow().as_ref()?.1.clone())
}

/// Begins to drag what the mouse was pressed on, and returns whether that can be dragged.
pub(super) fn start(page: &Page, pressed: &Node, pointer: &Pointer) -> bool {
    let source = dom().flat_ancestors(pressed.id).filter_map(native::<HTMLElement>).find(|element| element.draggable());
    let Some(source) = source.filter(|_| crate::editing::Editor::at(pressed.id).is_none()) else { return false };
    let address = source.attribute(&local_name!("href")).or_else(|| source.attribute(&local_name!("src")));
    let url = address.and_then(|address| source.document().parse_url(&address));
    let items = url.iter().flat_map(|url| ["text/plain", "text/uri-list"].map(|kind| Item::text(kind, url.as_str())));
    let (source, transfer) =
        (source.upcast::<Node>(), DataTransfer::new(items.collect(), Access::ReadWrite, "uninitialized"));
    let Some(frame) = source.document().frame().filter(|_| fire(pointer, &source, "dragstart", None, &transfer)) else {
        return false;
    };
    let payload = Payload { items: transfer.store.take(), allowed: transfer.allowed.get() };
    page.state.get::<Drag>().source.replace(Some((source, payload.clone())));
    browser::emit(BrowserEvent::DragStarted { frame: &frame, payload: &payload });
    true
}

fn file_input(target: &Gc<Node>) -> Option<Gc<HTMLInputElement>> {
    target.cast::<HTMLInputElement>().filter(|input| input.kind() == InputType::File && !input.is_disabled())
}

/// Fires `dragenter` over a new element, and `dragover` over the same one.
pub fn move_to(page: &Page, at: Position, payload: &Payload) {
    let (drag, pointer) = (page.state.get::<Drag>(), pointer_at(at, 1));
    drag.pointer.set(pointer_at(at, 0));
    let new = pointer.elements_from(&page.main_frame).pop();
    let (old, source) = (drag.target.replace(new.clone()), drag.source.borrow().clone());
    source.inspect(|(source, _)| {
        _ = fire(&pointer, source, "drag", None, &transfer_of(payload, Access::Protected, None))
    });
    if let Some(target) = &new {
        let preferred = ["copy", "move", "link"].into_iter().find(|effect| payload.allows(effect));
        let transfer = transfer_of(payload, Access::Protected, preferred);
        let kind = if old == new { "dragover" } else { "dragenter" };
        let accepts = !fire(&pointer, target, kind, old.as_ref().filter(|_| old != new), &transfer)
            || file_input(target).is_some();
        drag.effect.set(Some(transfer.effect.get()).filter(|effect| accepts && payload.allows(effect)));
    }
    if let Some(old) = old.as_ref().filter(|_| old != new) {
        fire(&pointer, old, "dragleave", new.as_ref(), &transfer_of(payload, Access::Protected, None));
    }
}

pub fn drop_at(page: &Page, at: Position, payload: &Payload) {
    let drag = page.state.get::<Drag>();
    move_to(page, at, payload);
    let target = drag.target.borrow_mut().take_if(|_| drag.effect.get().is_some());
    let transfer = transfer_of(payload, Access::ReadOnly, None);
    let target = target.filter(|target| fire(&pointer_at(at, 0), target, "drop", None, &transfer));
    transfer.expire();
    if let Some(target) = target {
        let files: Vec<_> = payload.items.iter().filter_map(Item::as_file).collect();
        file_input(&target).filter(|_| !files.is_empty()).inspect(|input| input.choose_files(files));
    }
    finish(page);
}

pub fn cancel(page: &Page) {
    let drag = page.state.get::<Drag>();
    drag.effect.take();
    // Only a drag from outside the page says that it has left.
    drag.target.borrow_mut().take_if(|_| current(page).is_some());
    finish(page);
}

fn finish(page: &Page) {
    let drag = page.state.get::<Drag>();
    let (pointer, payload) =
        (drag.pointer.get(), current(page).unwrap_or(Payload { items: Vec::new(), allowed: "none" }));
    let transfer = transfer_of(&payload, Access::Protected, drag.effect.take());
    drag.target.take().inspect(|target| _ = fire(&pointer, target, "dragleave", None, &transfer));
    drag.source.take().inspect(|(source, _)| _ = fire(&pointer, source, "dragend", None, &transfer));
}
