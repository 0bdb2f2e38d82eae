//! Forking and exiting.

use std::io;

use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::unistd::{self, ForkResult, Pid};

/// Returns the child's id in the parent, and `None` in the child, which is killed if the parent dies.
/// The process must have one thread.
pub fn fork() -> io::Result<Option<Pid>> {
    let parent = unistd::getpid();
    // SAFETY: with one thread, no lock is held and no state is half changed in the child.
    match unsafe { unistd::fork() }? {
        ForkResult::Parent { child } => Ok(Some(child)),
        ForkResult::Child if prctl::set_pdeathsig(Signal::SIGKILL).is_ok() && unistd::getppid() == parent => Ok(None),
        ForkResult::Child => exit(1),
    }
}

/// Ends the process at once. Destructors would only copy the pages that they free.
pub fn exit(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Runs all that is left of a child's life, so that it never returns into its parent's code.
pub fn live(name: &std::ffi::CStr, life: impl FnOnce() -> anyhow::Result<()>) -> ! {
    let _ = prctl::set_name(name);
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(life)) {
        Ok(Ok(())) => exit(0),
        Ok(Err(error)) => tracing::error!("{error:#}"),
        Err(_already_reported) => {}
    }
    exit(1)
}
