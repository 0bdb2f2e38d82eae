//! What nearly every interface needs.

pub use std::cell::{Cell, RefCell};
pub use std::rc::Rc;

pub use tine_dom::{LocalName, NodeId, local_name, ns};
pub use tine_js::{
    Call, Callback, Dictionary, Either, Enumeration, FromJs, Gc, Held, Local, Members, Native, NullAsEmpty, Nullable,
    Object, Promise, Realm, Rest, Result, Throw, ToJs, Trace, Value, extend, interface, submit,
};
pub use url::Url;

pub use crate::dom::tree::{dom, native, node, try_write, write};
pub use crate::dom::{Document, Element, Event, EventInit, EventTarget, Node};
pub use crate::html::{GlobalScope, HTMLElement, Window};
pub(crate) use crate::webidl::getters;
