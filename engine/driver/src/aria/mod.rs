//! What assistive technology makes of an element, as far as Playwright follows the standards.

mod names;
pub(crate) mod roles;
mod snapshot;
pub(crate) mod states;
mod template;

pub use snapshot::snapshot;
pub use states::Toggle;
pub use template::Template;
