//! What assistive technology makes of an element, as far as Playwright follows the standards.

mod condensing;
mod names;
pub(crate) mod references;
pub(crate) mod roles;
mod snapshot;
pub(crate) mod states;
mod template;
mod tree;
mod yaml;

pub use snapshot::{Snapshot, SnapshotOptions, snapshot};
pub use states::Toggle;
pub use template::Template;
