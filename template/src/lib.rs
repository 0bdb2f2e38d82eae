//! Templates, spares and forks.
//!
//! A template is a process that has done some work and frozen. It keeps a few forks of itself waiting, the spares,
//! which all read one socket: whichever gets a client's connection from it serves that client and then exits.
//! The supervisor holds the other end, and a control socket on which it can ask for a template derived from this one.
//! [`messages`] has all that they say to each other.

mod boot;
mod channel;
mod connection;
mod footprint;
mod learned;
pub mod link;
pub mod messages;
mod peer;
mod process;
pub mod recipe;
mod rehearsal;
mod relay;
mod root;
pub mod sandbox;
mod sources;
mod spare;
pub mod static_files;
mod template;
mod tunnels;
mod watchdog;

pub use channel::Channel;
pub use peer::MAX_CLOSE_REASON_BYTES;
pub use process::{Ending, Exit, reap};
pub use root::run_root;
pub use tine_net::trusts_any_server;
