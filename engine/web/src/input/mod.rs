//! What the user does to a page. Front ends call these functions, which fire the trusted events that Chromium fires.

mod boundaries;
mod capture;
mod controls;
mod date_fields;
pub mod drag;
pub mod keyboard;
pub mod mouse;
mod pointer;
mod select;
mod state_chain;
pub mod synthetic;
pub mod touch;

pub(crate) use controls::leave;
pub use state_chain::StateChain;

pub use crate::ui_events::Modifiers;
