//! Playwright's own server protocol, on the native driver.
//!
//! A client's connection is served by a [`relay`], which answers for the root objects and gives each browser context
//! a connection of its own. The rest of this crate serves one of those: the caller passes each message to [`receive`]
//! and sends what [`take_outgoing`] gives. A file lists the methods that it serves with `methods!`, and hears of
//! browser events with a `Listener`. What differs between clients is in [`Version`].

#![forbid(unsafe_code)]
#![allow(clippy::unit_arg, reason = "a method without a result is one expression in its table")]

pub mod adoption;
mod artifacts;
mod call;
mod cdp;
mod connection;
mod context;
mod elements;
mod error;
mod frame;
mod network;
mod objects;
mod page;
mod prelude;
mod recording;
pub mod relay;
mod script;
mod version;
mod wire;
mod workers;

pub use connection::{preload, receive, start, take_outgoing};
pub use version::Version;
