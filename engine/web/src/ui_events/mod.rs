//! <https://w3c.github.io/uievents/>

mod mouse_event;

pub use mouse_event::MouseEvent;
