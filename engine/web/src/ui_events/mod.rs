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
