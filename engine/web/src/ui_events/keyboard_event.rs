//! <https://w3c.github.io/uievents/#interface-keyboardevent>

use super::{EventModifierInit, Modifiers, UIEvent};
use crate::dom::events::event_constructor;
use crate::prelude::*;

#[derive(Dictionary, Default)]
pub struct KeyboardEventInit {
    pub base: EventModifierInit,
    pub key: String,
    pub code: String,
    pub location: u32,
    pub repeat: bool,
    pub is_composing: bool,
    pub char_code: u32,
    pub key_code: u32,
}

#[derive(Native)]
pub struct KeyboardEvent {
    base: UIEvent,
    modifiers: Cell<Modifiers>,
    key: RefCell<String>,
    location: Cell<u32>,
    code: String,
    repeat: bool,
    is_composing: bool,
    char_code: u32,
    key_code: u32,
}

impl KeyboardEvent {
    pub fn new(kind: &str, init: KeyboardEventInit) -> KeyboardEvent {
        let KeyboardEventInit { base, key, code, location, repeat, is_composing, char_code, key_code } = init;
        let (modifiers, base) = (base.modifiers.into(), UIEvent::new(kind, base.base));
        base.which.set(key_code);
        let (key, location) = (key.into(), location.into());
        KeyboardEvent { base, modifiers, key, location, code, repeat, is_composing, char_code, key_code }
    }
}

event_constructor!(KeyboardEvent, KeyboardEventInit);
getters!(KeyboardEvent, |event| {
    key: event.key.borrow().clone(),
    code: &event.code,
    location: event.location.get(),
    repeat: event.repeat,
    isComposing: event.is_composing,
    charCode: event.char_code,
    keyCode: event.key_code,
});
extend!(KeyboardEvent, |members| {
    Modifiers::define_attributes(members, |call| Ok(call.this::<KeyboardEvent>()?.modifiers.get()))
});

#[interface]
impl KeyboardEvent {
    const DOM_KEY_LOCATION_STANDARD: u32 = 0;
    const DOM_KEY_LOCATION_LEFT: u32 = 1;
    const DOM_KEY_LOCATION_RIGHT: u32 = 2;
    const DOM_KEY_LOCATION_NUMPAD: u32 = 3;

    fn get_modifier_state(&self, key: &str) -> bool {
        self.modifiers.get().has_key(key)
    }

    fn init_keyboard_event(&self, call: &Call, _kind: Value) -> Result<()> {
        if self.initialize_from(call)? {
            self.key.replace(call.convert::<Option<String>>(4)?.unwrap_or_default());
            self.location.set(call.convert(5)?);
            self.modifiers.set(Modifiers::from_arguments(call, 6));
        }
        Ok(())
    }
}
