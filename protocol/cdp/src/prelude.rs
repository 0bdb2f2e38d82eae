//! What nearly every domain needs.

pub use std::cell::{Cell, RefCell};
pub use std::rc::Rc;

pub use serde::{Deserialize, Serialize};
pub use serde_json::{Value as Json, json};
pub use tine_js::{Gc, Held, Realm, ToJs, Value, submit};
pub use tine_web::browser::{self, BrowserEvent, Frame, Id, Page};

pub(crate) use crate::connection::{Done, Listener, NoParams, commands};
pub(crate) use crate::error::{Error, Result};
pub(crate) use crate::format_id;
pub(crate) use crate::session::Session;

/// The reverse of [`format_id`]. Text that is no id gives one that names nothing.
pub fn parse_id(text: &str) -> Id {
    Id(u64::from_str_radix(text, 16).unwrap_or(0))
}
