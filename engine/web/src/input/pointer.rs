//! Finding what a pointer is over, and firing its events.

use super::Modifiers;
use crate::browser::Frame;
use crate::cssom_view;
use crate::dom::events::dispatch;
use crate::prelude::*;
use crate::ui_events::{EventModifierInit, MouseEvent, MouseEventInit, PointerEvent, PointerEventInit, UIEventInit};

pub const MOUSE_ID: i32 = 1;

/// A pointer's state at one moment.
#[derive(Clone, Copy, Default)]
pub struct Pointer {
    pub id: i32,
    /// In the main frame's viewport.
    pub point: (f64, f64),
    pub movement: (f64, f64),
    /// The one that changed.
    pub button: Option<i16>,
    pub buttons: u16,
    pub clicks: i32,
    pub modifiers: Modifiers,
}

impl Pointer {
    /// Where it is in the viewport of a document.
    pub fn point_in(&self, document: &Document) -> (f64, f64) {
        let owner_of = |document: &Document| document.frame()?.owner();
        let owners: Vec<_> = std::iter::successors(owner_of(document), |owner| owner_of(&owner.document())).collect();
        owners.iter().rfold(self.point, |point, owner| cssom_view::point_in_content(owner.id, point))
    }

    /// The element under it in one document. The root stands for all that is not another element.
    pub fn element_in(&self, document: &Document) -> Option<Gc<Node>> {
        let (x, y) = self.point_in(document);
        cssom_view::element_at(document.id, x as f32, y as f32)
            .or_else(|| dom().document_element(document.id))
            .map(node)
    }

    /// The element under it in each frame that it is over, outermost first.
    pub fn elements_from(&self, frame: &Frame) -> Vec<Gc<Node>> {
        let inner = |outer: &Gc<Node>| self.element_in(&Frame::held_by(outer.id)?.document());
        std::iter::successors(self.element_in(&frame.document()), inner).collect()
    }

    pub fn mouse_init(&self, target: &Node, kind: &str, related: Option<&Gc<Node>>) -> MouseEventInit {
        let flags = match kind {
            "mouseenter" | "mouseleave" | "pointerenter" | "pointerleave" => EventInit::PLAIN,
            "pointercancel" | "gotpointercapture" | "lostpointercapture" | "dragleave" | "dragend" => {
                EventInit { cancelable: false, ..EventInit::ALL }
            }
            _ => EventInit::ALL,
        };
        let counts_clicks = matches!(kind, "mousedown" | "mouseup" | "click" | "auxclick" | "dblclick");
        let base =
            UIEventInit { detail: if counts_clicks { self.clicks } else { 0 }, ..UIEventInit::at(target, flags) };
        let (client_x, client_y) = self.point_in(&target.document());
        let (movement_x, movement_y) = if kind.ends_with("move") { self.movement } else { (0.0, 0.0) };
        MouseEventInit {
            base: EventModifierInit { base, modifiers: self.modifiers },
            screen_x: self.point.0,
            screen_y: self.point.1,
            client_x,
            client_y,
            movement_x,
            movement_y,
            button: self.button.unwrap_or(0),
            buttons: self.buttons,
            related_target: Nullable(related.map(Gc::upcast)),
        }
    }

    /// Fires a mouse or pointer event, and returns whether it was not cancelled.
    pub fn fire(&self, target: &Gc<Node>, kind: &str, related: Option<&Gc<Node>>) -> bool {
        let base = self.mouse_init(target, kind, related);
        let event: Gc<MouseEvent> = if kind.starts_with("mouse") || kind == "dblclick" {
            Gc::new(MouseEvent::new(kind, base))
        } else {
            let is_click = !kind.contains("pointer");
            let init = PointerEventInit {
                base,
                pointer_id: self.id,
                pressure: if self.buttons == 0 || is_click { 0.0 } else { 0.5 },
                pointer_type: if self.id == MOUSE_ID { "mouse" } else { "touch" }.into(),
                is_primary: !is_click,
                ..Default::default()
            };
            Gc::new(PointerEvent::new(kind, init)).upcast()
        };
        if self.button.is_none() {
            event.clear_button();
        }
        dispatch(target, &event)
    }
}
