//! What nearly every method needs.

pub use std::cell::{Cell, RefCell};
pub use std::rc::Rc;

pub use bytes::Bytes;
pub use rustc_hash::{FxHashMap, FxHashSet};
pub use serde::{Deserialize, Serialize};
pub use serde_json::{Value as Json, json};
pub use tine_driver::{Locator, Progress};
pub use tine_js::{Gc, Held, Local, Realm, ToJs, Value, submit};
pub use tine_web::browser::{self, BrowserEvent, Context, Frame, Id, Page};
pub use tine_web::event_loop::{self, Watch};
pub use url::Url;

pub(crate) use crate::call::{Call, NoParams, methods, until};
pub(crate) use crate::connection::Listener;
pub(crate) use crate::context::ContextState;
pub(crate) use crate::error::{Error, Result};
pub(crate) use crate::frame::FrameState;
pub(crate) use crate::objects::Guid;
pub(crate) use crate::page::PageState;
pub(crate) use crate::wire::{Binary, CallId, NameValue, Reply};
