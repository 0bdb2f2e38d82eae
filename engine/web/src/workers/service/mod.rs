//! <https://w3c.github.io/ServiceWorker/>
//!
//! A context's [`registry`] lives on the browser's thread. Windows and service workers keep a [`mirror`] of what they
//! have seen of it, and reach it by [`errand`]s. A worker runs until it is redundant, and is never stopped when idle.

mod client_objects;
mod clients;
mod container;
mod errand;
mod events;
mod fetch_event;
mod global_scope;
mod jobs;
mod lifecycle;
mod mirror;
mod registry;
mod version;

pub(super) use errand::Errand;
pub(crate) use fetch_event::handle_fetch;
pub(super) use registry::close_context;
