//! The two clocks, in milliseconds.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use crate::prelude::*;

#[derive(Default)]
struct Pauses {
    total: Cell<f64>,
    since: Cell<Option<f64>>,
}

static PAUSES: Local<Pauses> = Local::new(Pauses::default);

/// Monotonic, and goes on while a template is frozen, as `Date` does. `performance` shows this one.
pub fn real() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() * 1000.0
}

/// Stands still while a template is frozen. Timers, frames and animations follow this one.
pub fn running() -> f64 {
    let pauses = PAUSES.get();
    pauses.since.get().unwrap_or_else(real) - pauses.total.get()
}

/// Since the Unix epoch.
pub fn wall() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |elapsed| elapsed.as_secs_f64() * 1000.0)
}

pub(super) fn stop() {
    let since = &PAUSES.get().since;
    since.set(since.get().or(Some(real())));
}

pub(super) fn restart() {
    let pauses = PAUSES.get();
    if let Some(since) = pauses.since.take() {
        pauses.total.set(pauses.total.get() + real() - since);
    }
}
