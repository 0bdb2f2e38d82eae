//! The life of a template: freeze, keep spares waiting, and reap them.

use std::collections::HashSet;
use std::io::{PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, getpid};

use crate::watchdog::Watchdog;
use crate::{Channel, Derive, Sockets, Started, boot, connection, process, rehearsal};

/// A fork that has just got its client is busy. While other spares wait, its replacement leaves it the CPU this long.
const REFILL_DELAY: Duration = Duration::from_millis(4);

/// After a spare dies unused or a fork fails, so that a fault cannot make the template spin.
const RETRY_DELAY: Duration = Duration::from_millis(200);

/// Forks the root template, which starts the engine and has no page. The caller must have one thread.
pub fn start_root(spares: usize) -> std::io::Result<Sockets> {
    let (ours, theirs) = Sockets::pair()?;
    if process::fork()?.is_none() {
        drop(ours);
        become_template(theirs, spares, boot::start_engine);
    }
    Ok(ours)
}

fn become_template(sockets: Sockets, spares: usize, prepare: impl FnOnce() -> Result<()>) -> ! {
    process::live(c"tine template", || {
        let started: Started = prepare().and_then(|()| boot::freeze()).map_err(|error| format!("{error:#}"));
        let report = serde_json::to_vec(&started)?;
        if started.is_err() {
            return Ok(sockets.control.send(&report, &[])?);
        }
        let mut template = Template::new(sockets, spares)?;
        template = template.refill();
        template.sockets.control.send(&report, &[])?;
        template.run()
    })
}

struct Template {
    sockets: Sockets,
    wanted_spares: usize,
    spares: HashSet<Pid>,
    refill_at: Option<Instant>,
    /// A spare writes its id here when it takes a client.
    taken: (PipeReader, PipeWriter),
    exits: SignalFd,
}

impl Template {
    fn new(sockets: Sockets, wanted_spares: usize) -> Result<Template> {
        let child_exit = SigSet::from(Signal::SIGCHLD);
        child_exit.thread_block()?;
        let exits = SignalFd::with_flags(&child_exit, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
        Ok(Template { sockets, wanted_spares, spares: HashSet::new(), refill_at: None, taken: std::io::pipe()?, exits })
    }

    /// Ends when the supervisor does.
    fn run(mut self) -> Result<()> {
        loop {
            let fds = [self.taken.0.as_fd(), self.exits.as_fd(), self.sockets.control.as_fd()];
            let mut fds = fds.map(|fd| PollFd::new(fd, PollFlags::POLLIN));
            ppoll(&mut fds, self.refill_at.map(|time| time.saturating_duration_since(Instant::now()).into()), None)?;
            match fds.map(|fd| fd.any() == Some(true)) {
                // A fork says that it was taken before it exits, so this order tells it from a spare that died.
                [true, _, _] => self.note_taken()?,
                [_, true, _] => self.reap()?,
                [_, _, true] => match self.sockets.control.receive()? {
                    Some((request, fds)) => self = self.derive(serde_json::from_slice(&request)?, fds)?,
                    None => return Ok(()),
                },
                _ => {}
            }
            if self.refill_at.is_some_and(|time| time <= Instant::now()) {
                self = self.refill();
            }
        }
    }

    fn note_taken(&mut self) -> Result<()> {
        let mut id = [0; 4];
        self.taken.0.read_exact(&mut id)?;
        self.spares.remove(&Pid::from_raw(i32::from_ne_bytes(id)));
        self.refill_in(if self.spares.is_empty() { Duration::ZERO } else { REFILL_DELAY });
        Ok(())
    }

    fn refill_in(&mut self, delay: Duration) {
        self.refill_at = self.refill_at.into_iter().chain([Instant::now() + delay]).min();
    }

    fn reap(&mut self) -> Result<()> {
        while self.exits.read_signal()?.is_some() {}
        while let Some((status, child)) =
            waitpid(None, Some(WaitPidFlag::WNOHANG)).ok().and_then(|status| Some((status, status.pid()?)))
        {
            if let WaitStatus::Signaled(_, signal, _) = status {
                tracing::warn!("process {child} was ended by {signal}");
            }
            if self.spares.remove(&child) {
                self.refill_in(RETRY_DELAY);
            }
        }
        Ok(())
    }

    fn refill(mut self) -> Template {
        self.refill_at = None;
        while self.spares.len() < self.wanted_spares {
            match process::fork() {
                Ok(Some(spare)) => drop(self.spares.insert(spare)),
                Ok(None) => {
                    let (clients, taken) = (self.sockets.clients, self.taken.1);
                    drop((self.sockets.control, self.taken.0, self.exits));
                    process::live(c"tine spare", || wait_for_client(clients, taken));
                }
                Err(error) => {
                    tracing::error!("cannot fork a spare: {error}");
                    self.refill_in(RETRY_DELAY);
                    break;
                }
            }
        }
        self
    }

    fn derive(self, request: Derive, fds: Vec<OwnedFd>) -> Result<Template> {
        let [control, clients] =
            <[OwnedFd; 2]>::try_from(fds).ok().context("a template needs two sockets")?.map(Channel::from);
        if process::fork()?.is_none() {
            drop(self);
            become_template(Sockets { control, clients }, request.spares, || {
                tine_js::fork::separate_from_parent()?;
                boot::boot(&request.profiles)
            });
        }
        Ok(self)
    }
}

/// The life of a spare, which does ahead of time all that does not need the client.
fn wait_for_client(clients: Channel, mut taken: PipeWriter) -> Result<()> {
    tine_js::fork::separate_from_parent()?;
    tine_js::fork::become_leaf();
    let watchdog = Watchdog::start()?;
    tine_cdp::start();
    rehearsal::rehearse_hand_over()?;

    let Some((request, mut fds)) = clients.receive()? else { return Ok(()) };
    taken.write_all(&getpid().as_raw().to_ne_bytes())?;
    drop((clients, taken));
    let _ = nix::sys::prctl::set_name(c"tine fork");
    let socket = fds.pop().context("a client came without its socket")?;
    watchdog.watch(socket.try_clone()?);
    connection::serve(socket, request)
}
