//! Whether clients may name files of this machine: in `file:` URLs, for uploads and for downloads.

use std::sync::atomic::{AtomicBool, Ordering};

/// For the whole process and its forks.
static ARE_CLOSED: AtomicBool = AtomicBool::new(false);

pub fn close() {
    ARE_CLOSED.store(true, Ordering::Relaxed);
}

pub fn check() -> Result<(), &'static str> {
    let refusal = "A daemon that has a token keeps clients from its files";
    if ARE_CLOSED.load(Ordering::Relaxed) { Err(refusal) } else { Ok(()) }
}
