//! Forking and exiting.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::unistd::{self, ForkResult, Pid};
use serde::{Deserialize, Serialize};

/// Linux's number, which the `libc` crate lacks.
const F_SETSIG: i32 = 10;

/// Returns the child's id in the parent, and `None` in the child. The process must have one thread.
pub fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: with one thread, no lock is held and no state is half changed in the child.
    Ok(match unsafe { unistd::fork() }? {
        ForkResult::Parent { child } => Some(child),
        ForkResult::Child => None,
    })
}

/// Starts a process group, all of which the kernel kills when the writing end of this pipe closes. So nothing outlives
/// the supervisor, whatever state it is in, and yet a fork outlives its template.
pub fn start_group_tied_to(lifeline: &OwnedFd) -> io::Result<()> {
    let group = unistd::setsid()?;
    // The owner is kept with the open file, which an earlier root may share.
    let own = File::open(format!("/proc/self/fd/{}", lifeline.as_raw_fd()))?;
    for (command, value) in [(libc::F_SETOWN, -group.as_raw()), (F_SETSIG, libc::SIGKILL)] {
        // SAFETY: both commands take an integer.
        Errno::result(unsafe { libc::fcntl(own.as_raw_fd(), command, value) })?;
    }
    fcntl(&own, FcntlArg::F_SETFL(OFlag::O_ASYNC))?;
    let _open_for_good = own.into_raw_fd();
    Ok(())
}

pub fn ignore(signal: Signal) -> io::Result<()> {
    // SAFETY: it installs no handler.
    unsafe { nix::sys::signal::signal(signal, nix::sys::signal::SigHandler::SigIgn) }?;
    Ok(())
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

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Status(i32),
    Signal(i32),
}

impl std::fmt::Display for Ending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Ending::Status(status) => write!(formatter, "ended with status {status}"),
            Ending::Signal(number) => match Signal::try_from(number) {
                Ok(signal) => write!(formatter, "was ended by {signal}"),
                Err(_) => write!(formatter, "was ended by signal {number}"),
            },
        }
    }
}

#[derive(Serialize, Deserialize, Clone, Copy)]
pub struct Exit {
    pub pid: i32,
    pub ending: Ending,
    pub cpu: Duration,
    /// The most that was resident, with what it shared.
    pub peak_bytes: u64,
}

/// A child that has ended, if there is one.
pub fn reap() -> Option<Exit> {
    let mut status = 0;
    // SAFETY: zeroes are a valid `rusage`, and both pointers are to locals.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage), usage)
    };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    (pid > 0).then(|| Exit {
        pid,
        ending: match libc::WIFSIGNALED(status) {
            true => Ending::Signal(libc::WTERMSIG(status)),
            false => Ending::Status(libc::WEXITSTATUS(status)),
        },
        cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
        peak_bytes: usage.ru_maxrss as u64 * 1024,
    })
}
