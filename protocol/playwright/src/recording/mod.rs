//! Traces and HAR files. Nothing here does any work until a client starts one.

mod actions;
mod archive;
mod dom_snapshot;
mod film;
mod har;
mod trace;
mod transfer;

pub use self::actions::Action;
pub use self::trace::note_console;
use self::transfer::Traffic;
pub use self::transfer::Transfer;
use crate::network::Hop;
use crate::prelude::*;

fn note(traffic: Traffic) {
    trace::note(&traffic);
    har::note(&traffic);
}

/// A page's request, as it begins.
pub fn note_request(hop: &Rc<Hop>) {
    note(Traffic::OfPage(hop.clone()));
}

/// A client's own request, once it has ended.
pub fn note_fetch(transfer: &Rc<Transfer>) {
    note(Traffic::OfClient(transfer.clone()));
}
