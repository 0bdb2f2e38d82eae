//! The root template: a fresh process, with none of the supervisor's memory, in which the engine starts.

use std::os::fd::{AsFd, OwnedFd};

use anyhow::{Context, Result};

use crate::messages::StartRoot;
use crate::template::{self, Sockets};
use crate::{Channel, boot, process, sandbox, static_files};

/// Standard input is the control socket. The process must have one thread.
pub fn run_root() -> Result<()> {
    let control = Channel::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    // Forks would keep the socket open, and hide the root's end from the supervisor.
    nix::unistd::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    let (StartRoot { settings, sites }, fds) = control.receive()?.context("the supervisor has gone")?;
    let [errands, lifeline, files] = <[OwnedFd; 3]>::try_from(fds).ok().context("the root needs three descriptors")?;
    process::start_group_tied_to(&lifeline)?;
    template::become_template(Sockets { control, errands: errands.into() }, settings, |beat| {
        static_files::serve(sites, files)?;
        sandbox::enter(settings.shares_files).context("cannot enter the sandbox")?;
        boot::start_engine(beat)
    })
}
