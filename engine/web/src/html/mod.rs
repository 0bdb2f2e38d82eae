//! <https://html.spec.whatwg.org/>

mod aria;
mod dataset;
mod element;
mod element_references;
mod elements;
mod error_event;
pub mod event_handlers;
mod global_scope;
pub mod microsyntax;
pub mod parser;
pub mod reflect;
pub mod rejections;
pub mod rendering;
pub mod script;
mod window;

pub use dataset::DOMStringMap;
pub(crate) use element::html_element;
pub use element::{HTMLElement, construct_element};
pub use global_scope::GlobalScope;
pub(crate) use reflect::reflect;
pub use window::Window;
