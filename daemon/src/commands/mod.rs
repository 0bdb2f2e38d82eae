//! A file for each command.

mod doctor;
mod run;
mod serve;
mod status;

pub use doctor::doctor;
pub use run::run;
pub use serve::serve;
pub use status::status;
