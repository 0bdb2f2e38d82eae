//! <https://w3c.github.io/pointerevents/#pointerevent-interface>

use super::{MouseEvent, MouseEventInit};
use crate::dom::events::event_constructor;
use crate::prelude::*;

#[derive(Dictionary, Clone, Default)]
pub struct PointerEventInit {
    pub base: MouseEventInit,
    pub pointer_id: i32,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub pressure: f32,
    pub tangential_pressure: f32,
    pub tilt_x: i32,
    pub tilt_y: i32,
    pub twist: i32,
    pub altitude_angle: Option<f64>,
    pub azimuth_angle: f64,
    pub pointer_type: String,
    pub is_primary: bool,
    pub coalesced_events: Vec<Gc<PointerEvent>>,
    pub predicted_events: Vec<Gc<PointerEvent>>,
}

#[derive(Native)]
pub struct PointerEvent {
    base: MouseEvent,
    coalesced: Vec<Gc<PointerEvent>>,
    predicted: Vec<Gc<PointerEvent>>,
    /// Without the members above.
    pointer: PointerEventInit,
}

impl PointerEvent {
    pub fn new(kind: &str, mut init: PointerEventInit) -> PointerEvent {
        let mut base = MouseEvent::new(kind, std::mem::take(&mut init.base));
        base.is_precise = !matches!(kind, "click" | "auxclick" | "contextmenu");
        let [coalesced, predicted] = [&mut init.coalesced_events, &mut init.predicted_events].map(std::mem::take);
        PointerEvent { base, coalesced, predicted, pointer: init }
    }
}

event_constructor!(PointerEvent, PointerEventInit);
getters!(PointerEvent, |event| {
    pointerId: event.pointer.pointer_id,
    width: event.pointer.width.unwrap_or(1.0),
    height: event.pointer.height.unwrap_or(1.0),
    pressure: event.pointer.pressure,
    tangentialPressure: event.pointer.tangential_pressure,
    tiltX: event.pointer.tilt_x,
    tiltY: event.pointer.tilt_y,
    twist: event.pointer.twist,
    altitudeAngle: event.pointer.altitude_angle.unwrap_or(std::f64::consts::FRAC_PI_2),
    azimuthAngle: event.pointer.azimuth_angle,
    pointerType: &event.pointer.pointer_type,
    isPrimary: event.pointer.is_primary,
});

#[interface]
impl PointerEvent {
    /// Moves are never merged, so a real one stands for itself.
    fn get_coalesced_events(this: Gc<Self>) -> Vec<Gc<PointerEvent>> {
        if this.is_trusted() && this.is_kind("pointermove") { vec![this] } else { this.coalesced.clone() }
    }

    fn get_predicted_events(&self) -> Vec<Gc<PointerEvent>> {
        self.predicted.clone()
    }
}
