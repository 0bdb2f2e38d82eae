//! The two clocks, in milliseconds.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use crate::prelude::*;

#[derive(Default)]
struct Pauses {
    total: Cell<f64>,
    since: Cell<Option<f64>>,
}

static PAUSES: Local<Pauses> = Local::new(Pauses::default);

/// In microseconds: the time that has been jumped over, and that of pauses which pages are not to notice.
static SKIPPED: AtomicI64 = AtomicI64::new(0);
static CONCEALED: AtomicI64 = AtomicI64::new(0);

fn milliseconds(microseconds: &AtomicI64) -> f64 {
    microseconds.load(Ordering::Relaxed) as f64 / 1000.0
}

/// With the time on the wall clock.
static START: LazyLock<(Instant, f64)> = LazyLock::new(|| (Instant::now(), wall()));

/// Monotonic, and goes on while a template is frozen, as `Date` does. `performance` shows this one.
pub fn real() -> f64 {
    START.0.elapsed().as_secs_f64() * 1000.0 + milliseconds(&SKIPPED) - milliseconds(&CONCEALED)
}

/// What the wall clock would have shown when the real one was at zero.
pub fn epoch() -> f64 {
    START.1 + milliseconds(&CONCEALED)
}

/// Makes a frozen page as young as when it froze.
pub fn conceal_pause() {
    let pause = PAUSES.get().since.get().map_or(0.0, |since| real() - since);
    CONCEALED.fetch_add((pause * 1000.0) as i64, Ordering::Relaxed);
}

/// Moves all clocks of the process ahead.
pub(super) fn skip(span: Duration) {
    SKIPPED.fetch_add(span.as_micros() as i64, Ordering::Relaxed);
    tine_js::wall_clock::advance(span);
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
