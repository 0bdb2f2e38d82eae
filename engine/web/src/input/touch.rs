//! One finger on the screen: <https://w3c.github.io/touch-events/#mouse-events>. It taps and drags, but does not scroll.

use super::boundaries;
use super::capture::Capture;
use super::mouse::{self, Position};
use super::pointer::{MOUSE_ID, Pointer};
use crate::browser::Page;
use crate::dom::events::dispatch;
use crate::prelude::*;
use crate::ui_events::{MouseEvent, Touch, TouchEvent, TouchEventInit, TouchInit};

/// How far a finger may stray and still tap.
const SLOP: f64 = 15.0;

struct Contact {
    target: Gc<Node>,
    start: Position,
    pointer: Pointer,
    is_tap: bool,
}

#[derive(Default)]
struct Finger {
    contact: RefCell<Option<Contact>>,
    /// Each contact is a new pointer.
    count: Cell<i32>,
}

fn fire_touch(Contact { target, pointer, .. }: &Contact, kind: &str) -> bool {
    let init = pointer.mouse_init(target, kind, None);
    let (page_x, page_y) = MouseEvent::new(kind, init.clone()).page_point();
    let point = TouchInit {
        identifier: 0,
        target: target.upcast(),
        client_x: init.client_x,
        client_y: init.client_y,
        screen_x: init.screen_x,
        screen_y: init.screen_y,
        page_x,
        page_y,
        radius_x: 1.0,
        radius_y: 1.0,
        rotation_angle: 0.0,
        force: 1.0,
    };
    let changed_touches = vec![Gc::new(Touch { point })];
    let touches = if pointer.buttons == 0 { Vec::new() } else { changed_touches.clone() };
    let init = TouchEventInit { base: init.base, target_touches: touches.clone(), touches, changed_touches };
    dispatch(target, &Gc::new(TouchEvent::new(kind, init)))
}

fn fire_pointer(page: &Page, contact: &Contact, kind: &str) {
    let capture = page.state.get::<Capture>();
    capture.settle(&contact.pointer, || {});
    contact.pointer.fire(&capture.next_target().unwrap_or_else(|| contact.target.clone()), kind, None);
}

pub fn start(page: &Page, at: Position) {
    let (finger, capture) = (page.state.get::<Finger>(), page.state.get::<Capture>());
    finger.count.update(|count| count + 1);
    let id = MOUSE_ID + finger.count.get();
    let pointer =
        Pointer { id, point: (at.x, at.y), button: Some(0), buttons: 1, modifiers: at.modifiers, ..Default::default() };
    let Some(target) = pointer.elements_from(&page.main_frame).pop() else { return };
    boundaries::cross(&target.document(), Some(&target), &pointer, &["pointer"]);
    capture.pressed_pointer.set(Some(id));
    capture.pending.replace(Some(target.clone()));
    pointer.fire(&target, "pointerdown", None);
    let contact = Contact { target, start: at, pointer, is_tap: true };
    finger.contact.replace(Some(Contact { is_tap: fire_touch(&contact, "touchstart"), ..contact }));
}

pub fn move_to(page: &Page, to: Position) {
    let finger = page.state.get::<Finger>();
    let Some(mut contact) = finger.contact.take() else { return };
    contact.pointer = Pointer { point: (to.x, to.y), button: None, ..contact.pointer };
    fire_pointer(page, &contact, "pointermove");
    contact.is_tap &=
        fire_touch(&contact, "touchmove") && (to.x - contact.start.x).hypot(to.y - contact.start.y) <= SLOP;
    finger.contact.replace(Some(contact));
}

pub fn end(page: &Page, is_canceled: bool) {
    let Some(mut contact) = page.state.get::<Finger>().contact.take() else { return };
    contact.pointer = Pointer { button: Some(0), buttons: 0, ..contact.pointer };
    fire_pointer(page, &contact, if is_canceled { "pointercancel" } else { "pointerup" });
    page.state.get::<Capture>().release(&contact.pointer);
    boundaries::cross(&contact.target.document(), None, &contact.pointer, &["pointer"]);
    if fire_touch(&contact, if is_canceled { "touchcancel" } else { "touchend" }) && contact.is_tap && !is_canceled {
        mouse::imitate_tap(page, Pointer { clicks: 1, ..contact.pointer });
    }
}
