//! <https://html.spec.whatwg.org/>

mod element;
mod error_event;
pub mod event_handlers;
mod global_scope;
pub mod parser;
pub mod rejections;
pub mod rendering;
pub mod script;
mod window;

pub use element::HTMLElement;
pub use global_scope::GlobalScope;
pub use window::Window;
