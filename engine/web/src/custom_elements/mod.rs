//! <https://html.spec.whatwg.org/#custom-elements>

mod construction;
mod definition;
mod internals;
mod reactions;
mod registry;

pub use construction::{construct_element, create_element};
pub use reactions::{is_constructed, is_shadow_disabled};
