//! <https://w3c.github.io/IndexedDB/>
//!
//! The data is in [`storage`], which the threads of a context share. There is no database thread: a transaction is a
//! future on its own event loop, which waits for the locks of its stores and then works on them directly.

mod cursor;
mod database;
mod factory;
mod index;
mod key;
mod key_path;
mod key_range;
mod object_store;
mod queries;
mod request;
pub mod saving;
mod storage;
mod transaction;
mod writing;

pub(crate) use factory::usage;
pub(crate) use transaction::deactivate_new_transactions;

use crate::prelude::*;

/// The next stop of an event: from a request to its transaction, and from there to its connection.
pub(crate) fn event_parent(target: &Gc<EventTarget>) -> Option<Gc<EventTarget>> {
    match target.cast::<request::IDBRequest>() {
        Some(request) if !request.is::<request::IDBOpenDBRequest>() => Some(request.transaction()?.upcast()),
        _ => Some(target.cast::<transaction::IDBTransaction>()?.connection.upcast()),
    }
}
