//! <https://w3c.github.io/uievents/>
//!
//! An event's `new` takes the dictionary that script would pass, and makes a trusted event.

mod device_events;
mod keyboard_event;
mod modifiers;
mod mouse_event;
mod pointer_event;
mod text_events;
mod touch_event;
mod ui_event;

pub use keyboard_event::{KeyboardEvent, KeyboardEventInit};
pub use modifiers::{EventModifierInit, Modifiers};
pub use mouse_event::{MouseEvent, MouseEventInit, WheelEvent, WheelEventInit};
pub use pointer_event::{PointerEvent, PointerEventInit};
pub use text_events::{CompositionEvent, CompositionEventInit, InputEvent, InputEventInit, TextEvent};
pub use touch_event::{Touch, TouchEvent, TouchEventInit, TouchInit};
pub use ui_event::{FocusEvent, FocusEventInit, UIEvent, UIEventInit};

/// Gives an event that has `new(kind, init)` its constructor, and `blank` for `document.createEvent`.
macro_rules! event_constructor {
    ($name:ident, $init:ty) => {
        #[tine_js::interface]
        impl $name {
            #[constructor]
            fn construct(kind: String, init: $init) -> $name {
                let event = $name::new(&kind, init);
                event.distrust();
                event
            }
        }

        impl $name {
            #[allow(dead_code, reason = "`createEvent` knows only the older events")]
            pub fn blank() -> $name {
                $name::construct(String::new(), Default::default())
            }
        }
    };
}

/// Adds read-only attributes: `getters!(WheelEvent, |event| { deltaX: event.delta.0 })`.
macro_rules! getters {
    ($interface:ty, |$this:ident| { $($name:ident: $value:expr),* $(,)? }) => {
        tine_js::extend!($interface, |members| {$(
            members.getter(stringify!($name), |call| {
                let $this = call.this::<$interface>()?;
                let _ = &$this;
                Ok(tine_js::ToJs::to_js($value, call.realm()))
            });
        )*});
    };
}

pub(crate) use {event_constructor, getters};
