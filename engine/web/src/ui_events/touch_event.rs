//! <https://w3c.github.io/touch-events/>

use super::{EventModifierInit, Modifiers, UIEvent};
use crate::dom::events::event_constructor;
use crate::prelude::*;
use crate::webidl::indexed_getter;

#[derive(Dictionary, Trace)]
pub struct TouchInit {
    #[member(required)]
    pub identifier: i32,
    #[member(required)]
    pub target: Gc<EventTarget>,
    pub client_x: f64,
    pub client_y: f64,
    pub screen_x: f64,
    pub screen_y: f64,
    pub page_x: f64,
    pub page_y: f64,
    pub radius_x: f32,
    pub radius_y: f32,
    pub rotation_angle: f32,
    pub force: f32,
}

#[derive(Native)]
pub struct Touch {
    pub point: TouchInit,
}

#[interface]
impl Touch {
    #[constructor]
    fn construct(point: TouchInit) -> Touch {
        Touch { point }
    }
}

getters!(Touch, |touch| {
    identifier: touch.point.identifier,
    target: &touch.point.target,
    clientX: touch.point.client_x,
    clientY: touch.point.client_y,
    screenX: touch.point.screen_x,
    screenY: touch.point.screen_y,
    pageX: touch.point.page_x,
    pageY: touch.point.page_y,
    radiusX: touch.point.radius_x,
    radiusY: touch.point.radius_y,
    rotationAngle: touch.point.rotation_angle,
    force: touch.point.force,
});

#[derive(Native)]
#[native(exotic)]
pub struct TouchList {
    touches: Vec<Gc<Touch>>,
}

#[interface]
impl TouchList {
    #[get]
    fn length(&self) -> u32 {
        self.touches.len() as u32
    }

    fn item(&self, index: u32) -> Option<Gc<Touch>> {
        self.touches.get(index as usize).cloned()
    }
}

indexed_getter!(TouchList);
extend!(TouchList, Members::indexed_iterator);

#[derive(Dictionary, Default)]
pub struct TouchEventInit {
    pub base: EventModifierInit,
    pub touches: Vec<Gc<Touch>>,
    pub target_touches: Vec<Gc<Touch>>,
    pub changed_touches: Vec<Gc<Touch>>,
}

#[derive(Native)]
pub struct TouchEvent {
    base: UIEvent,
    modifiers: Modifiers,
    all: Gc<TouchList>,
    on_target: Gc<TouchList>,
    changed: Gc<TouchList>,
}

impl TouchEvent {
    pub fn new(kind: &str, init: TouchEventInit) -> TouchEvent {
        let lists = [init.touches, init.target_touches, init.changed_touches];
        let [all, on_target, changed] = lists.map(|touches| Gc::new(TouchList { touches }));
        TouchEvent { base: UIEvent::new(kind, init.base.base), modifiers: init.base.modifiers, all, on_target, changed }
    }
}

event_constructor!(TouchEvent, TouchEventInit);
getters!(TouchEvent, |event| { touches: &event.all, targetTouches: &event.on_target, changedTouches: &event.changed });
extend!(TouchEvent, |members| Modifiers::define_attributes(members, |call| Ok(call.this::<TouchEvent>()?.modifiers)));
