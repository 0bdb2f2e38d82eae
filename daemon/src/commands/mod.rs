//! A file for each command.

mod run;
mod serve;
mod status;

pub use run::run;
pub use serve::serve;
pub use status::status;
