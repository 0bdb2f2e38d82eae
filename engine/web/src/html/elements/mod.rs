//! <https://html.spec.whatwg.org/#semantics>

mod base;
pub mod details;
pub mod dialog;
pub mod hyperlink;
mod image;
mod image_sources;
pub(crate) mod lazy_loading;
mod simple;
mod table;

pub use dialog::HTMLDialogElement;
pub use image::HTMLImageElement;
