//! <https://w3c.github.io/uievents/#interface-mouseevent>

use super::{EventModifierInit, Modifiers, UIEvent};
use crate::dom::events::event_constructor;
use crate::prelude::*;

#[derive(Dictionary, Clone, Default)]
pub struct MouseEventInit {
    pub base: EventModifierInit,
    pub screen_x: f64,
    pub screen_y: f64,
    pub client_x: f64,
    pub client_y: f64,
    pub movement_x: f64,
    pub movement_y: f64,
    pub button: i16,
    pub buttons: u16,
    pub related_target: Nullable<Gc<EventTarget>>,
}

#[derive(Native)]
pub struct MouseEvent {
    base: UIEvent,
    pub modifiers: Cell<Modifiers>,
    screen: Cell<(f64, f64)>,
    pub client: Cell<(f64, f64)>,
    movement: (f64, f64),
    pub button: Cell<i16>,
    buttons: u16,
    /// Only pointer events other than clicks show fractions of a pixel.
    pub(super) is_precise: bool,
}

impl MouseEvent {
    pub fn new(kind: &str, init: MouseEventInit) -> MouseEvent {
        let base = UIEvent::new(kind, init.base.base);
        base.related_target.replace(init.related_target.0);
        base.which.set((i32::from(init.button) + 1) as u32);
        MouseEvent {
            base,
            modifiers: init.base.modifiers.into(),
            screen: (init.screen_x, init.screen_y).into(),
            client: (init.client_x, init.client_y).into(),
            movement: (init.movement_x, init.movement_y),
            button: init.button.into(),
            buttons: init.buttons,
            is_precise: false,
        }
    }

    /// For the events that no button causes. A mouse event shows their button as 0, and its `which` tells them apart.
    pub fn clear_button(&self) {
        self.button.set(if self.is_precise { -1 } else { 0 });
        self.which.set(0);
    }

    pub fn coordinate(&self, value: f64) -> f64 {
        if self.is_precise { value } else { value.floor() }
    }

    fn related_if(&self, is_related: bool) -> Option<Gc<EventTarget>> {
        if is_related { self.related_target.borrow().clone() } else { self.target() }
    }

    fn is_leaving(&self) -> bool {
        self.is_kind("mouseout") || self.is_kind("mouseleave")
    }
}

event_constructor!(MouseEvent, MouseEventInit);
getters!(MouseEvent, |event| {
    screenX: event.coordinate(event.screen.get().0),
    screenY: event.coordinate(event.screen.get().1),
    clientX: event.coordinate(event.client.get().0),
    clientY: event.coordinate(event.client.get().1),
    x: event.coordinate(event.client.get().0),
    y: event.coordinate(event.client.get().1),
    movementX: event.movement.0.trunc(),
    movementY: event.movement.1.trunc(),
    button: event.button.get(),
    buttons: event.buttons,
    relatedTarget: event.related_if(true),
    fromElement: event.related_if(!event.is_leaving()),
    toElement: event.related_if(event.is_leaving()),
});
extend!(MouseEvent, |members| {
    Modifiers::define_attributes(members, |call| Ok(call.this::<MouseEvent>()?.modifiers.get()))
});

#[interface]
impl MouseEvent {
    fn get_modifier_state(&self, key: &str) -> bool {
        self.modifiers.get().has_key(key)
    }

    fn init_mouse_event(&self, call: &Call, _kind: Value) -> Result<()> {
        let number = |index| call.convert::<i32>(index).map(f64::from);
        if self.initialize_from(call)? {
            self.set_detail(call.convert(4)?);
            self.screen.set((number(5)?, number(6)?));
            self.client.set((number(7)?, number(8)?));
            self.modifiers.set(Modifiers::from_arguments(call, 9));
            self.button.set(call.convert(13)?);
            self.which.set((i32::from(self.button.get()) + 1) as u32);
            self.related_target.replace(call.convert::<Nullable<_>>(14)?.0);
        }
        Ok(())
    }
}

#[derive(Dictionary, Default)]
pub struct WheelEventInit {
    pub base: MouseEventInit,
    pub delta_x: f64,
    pub delta_y: f64,
    pub delta_z: f64,
    pub delta_mode: u32,
    pub wheel_delta_x: i32,
    pub wheel_delta_y: i32,
}

/// <https://w3c.github.io/uievents/#interface-wheelevent>
#[derive(Native)]
pub struct WheelEvent {
    base: MouseEvent,
    delta: [f64; 3],
    mode: u32,
    legacy_delta: (i32, i32),
}

impl WheelEvent {
    pub fn new(kind: &str, init: WheelEventInit) -> WheelEvent {
        let legacy = |given, delta: f64| if given == 0 { delta as i32 } else { given };
        WheelEvent {
            delta: [init.delta_x, init.delta_y, init.delta_z],
            mode: init.delta_mode,
            legacy_delta: (legacy(init.wheel_delta_x, init.delta_x), legacy(init.wheel_delta_y, init.delta_y)),
            base: MouseEvent::new(kind, init.base),
        }
    }
}

event_constructor!(WheelEvent, WheelEventInit);
getters!(WheelEvent, |event| {
    deltaX: event.delta[0],
    deltaY: event.delta[1],
    deltaZ: event.delta[2],
    deltaMode: event.mode,
    wheelDeltaX: event.legacy_delta.0,
    wheelDeltaY: event.legacy_delta.1,
    wheelDelta: if event.legacy_delta.1 == 0 { event.legacy_delta.0 } else { event.legacy_delta.1 },
});

#[interface]
impl WheelEvent {
    const DOM_DELTA_PIXEL: u32 = 0;
    const DOM_DELTA_LINE: u32 = 1;
    const DOM_DELTA_PAGE: u32 = 2;
}
