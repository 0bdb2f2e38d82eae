//! <https://html.spec.whatwg.org/>

mod aria;
mod dataset;
mod document;
mod element;
mod element_references;
mod elements;
pub(crate) mod error_event;
pub mod event_handlers;
mod global_scope;
mod iframe;
pub mod messaging;
pub mod microsyntax;
pub mod navigation;
pub mod navigator;
pub mod parser;
pub mod reflect;
pub mod rejections;
pub mod rendering;
pub mod script;
pub mod scripting;
mod storage;
pub mod structured_clone;
mod timers;
mod window;
mod window_members;
pub mod window_proxy;

pub use dataset::DOMStringMap;
pub(crate) use element::html_element;
pub use element::{HTMLElement, HTMLUnknownElement};
pub use global_scope::GlobalScope;
pub(crate) use reflect::reflect;
pub use window::Window;
