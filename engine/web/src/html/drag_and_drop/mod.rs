//! <https://html.spec.whatwg.org/#dnd>

mod data_transfer;
mod drag_event;
mod items;

pub use data_transfer::{Access, DataTransfer, Item};
pub use drag_event::{DragEvent, DragEventInit};
