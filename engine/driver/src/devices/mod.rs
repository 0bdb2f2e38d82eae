//! A page's keyboard and mouse. Each event has a task of its own, as when a user's come one after another.

pub mod keyboard;
mod layout;
pub mod mouse;
