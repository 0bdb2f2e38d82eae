//! The life of a template: freeze, keep spares waiting, and reap them.

use std::collections::HashSet;
use std::io::{PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::{Pid, getpid};

use crate::boot::{self, Beat};
use crate::footprint::Footprint;
use crate::messages::{BootFailure, Derive, Report, Settings};
use crate::{Channel, process, spare};

/// A fork that has just got its client is busy. While other spares wait, its replacement leaves it the CPU this long.
const REFILL_DELAY: Duration = Duration::from_millis(4);

/// One that checks a boot keeps its client and a server busy too, and for longer.
const REFILL_DELAY_WITH_BOOT: Duration = Duration::from_millis(16);

/// After a spare dies unused or a fork fails, so that a fault cannot make the template spin.
const RETRY_DELAY: Duration = Duration::from_millis(200);

/// How long the template compiles for its forks before it looks after its spares again.
const COMPILE_SLICE: Duration = Duration::from_millis(3);

/// Once the template has compiled for this long, new spares save more than they cost.
const RENEWAL_THRESHOLD: Duration = Duration::from_millis(6);

pub struct Sockets {
    pub control: Channel,
    pub errands: Channel,
}

pub fn become_template(
    sockets: Sockets,
    settings: Settings,
    prepare: impl FnOnce(Beat) -> Result<(), BootFailure>,
) -> ! {
    process::live(c"tine template", || {
        let beat = || {
            if sockets.control.send(&Report::Booting { pid: getpid().as_raw(), stage: boot::stage() }, &[]).is_err() {
                process::exit(0);
            }
        };
        beat();
        let frozen = match prepare(&beat).and_then(|()| Ok(boot::freeze()?)) {
            Ok(frozen) => frozen,
            Err(failure) => return Ok(sockets.control.send(&Report::Failed(failure), &[])?),
        };
        let template = Template::new(sockets, settings)?.refill();
        template.report(Report::Frozen(frozen));
        template.run()
    })
}

struct Template {
    sockets: Sockets,
    settings: Settings,
    spares: HashSet<Pid>,
    refill_at: Option<Instant>,
    /// A spare writes its id here when it takes an errand.
    taken: (PipeReader, PipeWriter),
    exits: SignalFd,
    footprint: Footprint,
    forked: u64,
    /// Since the spares were last renewed.
    compiled_for: Duration,
}

impl Template {
    fn new(sockets: Sockets, settings: Settings) -> Result<Template> {
        let child_exit = SigSet::from(Signal::SIGCHLD);
        child_exit.thread_block()?;
        let exits = SignalFd::with_flags(&child_exit, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
        let (spares, taken, footprint) = (HashSet::new(), std::io::pipe()?, Footprint::new()?);
        Ok(Template {
            sockets,
            settings,
            spares,
            refill_at: None,
            taken,
            exits,
            footprint,
            forked: 0,
            compiled_for: Duration::ZERO,
        })
    }

    /// If the supervisor has let go of the template, `run` is about to see that.
    fn report(&self, report: Report) {
        let _ = self.sockets.control.send(&report, &[]);
    }

    /// Ends when the supervisor lets go of it. Its forks go on, and the supervisor reaps them.
    fn run(mut self) -> Result<()> {
        // Forks of other templates may have run the same scripts.
        let mut has_notes = true;
        loop {
            let fds = [self.taken.0.as_fd(), self.exits.as_fd(), self.sockets.control.as_fd()];
            let mut fds = fds.map(|fd| PollFd::new(fd, PollFlags::POLLIN));
            let wake_at = if has_notes { Some(Instant::now()) } else { self.refill_at };
            ppoll(&mut fds, wake_at.map(|time| time.saturating_duration_since(Instant::now()).into()), None)?;
            match fds.map(|fd| fd.any() == Some(true)) {
                // A fork says that it was taken before it exits, so this order tells it from a spare that died.
                [true, _, _] => self.note_taken()?,
                [_, true, _] => {
                    self.reap()?;
                    has_notes = true;
                }
                [_, _, true] => match self.sockets.control.receive() {
                    Ok(Some((request, fds))) => self = self.derive(request, fds)?,
                    _ => return Ok(()),
                },
                _ => has_notes = has_notes && !self.compile()?,
            }
            if self.refill_at.is_some_and(|time| time <= Instant::now()) {
                self = self.refill();
            }
        }
    }

    /// Returns whether it has done all that its forks have asked for.
    fn compile(&mut self) -> Result<bool> {
        let (is_done, work) = tine_js::precompile::follow_notes(COMPILE_SLICE);
        self.compiled_for += work;
        if is_done && self.compiled_for >= RENEWAL_THRESHOLD {
            self.compiled_for = Duration::ZERO;
            tine_js::precompile::tidy_up();
            tine_js::fork::retire_threads()?;
            self.spares.drain().for_each(spare::dismiss);
            self.refill_in(Duration::ZERO);
        }
        Ok(is_done)
    }

    fn note_taken(&mut self) -> Result<()> {
        let mut id = [0; 4];
        self.taken.0.read_exact(&mut id)?;
        self.spares.remove(&Pid::from_raw(i32::from_ne_bytes(id)));
        let delay = if tine_playwright::adoption::has_boot() { REFILL_DELAY_WITH_BOOT } else { REFILL_DELAY };
        self.refill_in(if self.spares.is_empty() { Duration::ZERO } else { delay });
        Ok(())
    }

    fn refill_in(&mut self, delay: Duration) {
        self.refill_at = self.refill_at.into_iter().chain([Instant::now() + delay]).min();
    }

    fn reap(&mut self) -> Result<()> {
        while self.exits.read_signal()?.is_some() {}
        while let Some(exit) = process::reap() {
            self.report(Report::Exited(exit));
            if self.spares.remove(&Pid::from_raw(exit.pid)) {
                self.report(Report::Spares(self.spares.len()));
                self.refill_in(RETRY_DELAY);
            }
        }
        Ok(())
    }

    fn refill(mut self) -> Template {
        self.refill_at = None;
        let template = getpid();
        while self.spares.len() < self.settings.spares {
            match process::fork() {
                Ok(Some(spare)) => {
                    self.spares.insert(spare);
                    self.forked += 1;
                }
                Ok(None) => {
                    let (errands, taken) = (self.sockets.errands, self.taken.1);
                    drop((self.sockets.control, self.taken.0, self.exits));
                    process::live(c"tine spare", || {
                        self.footprint.prepare(self.forked);
                        spare::wait_for_errand(template, errands, taken, self.settings)
                    });
                }
                Err(error) => {
                    tracing::error!(%error, "cannot fork a spare");
                    self.refill_in(RETRY_DELAY);
                    break;
                }
            }
        }
        self.report(Report::Spares(self.spares.len()));
        self
    }

    fn derive(self, request: Derive, fds: Vec<OwnedFd>) -> Result<Template> {
        let [control, errands] =
            <[OwnedFd; 2]>::try_from(fds).ok().context("a template needs two sockets")?.map(Channel::from);
        match process::fork() {
            Ok(Some(_)) => {}
            Ok(None) => {
                let settings = self.settings;
                drop(self);
                become_template(Sockets { control, errands }, settings, |beat| {
                    tine_js::fork::separate_from_parent().context("cannot part from the parent template")?;
                    tine_js::precompile::accept_scripts();
                    match &request.lesson {
                        Some(lesson) => Ok(crate::learned::boot(lesson, beat)?),
                        None => boot::boot(&request.pages, beat),
                    }
                });
            }
            Err(error) => drop(control.send(&Report::Failed(anyhow::anyhow!("cannot fork: {error}").into()), &[])),
        }
        Ok(self)
    }
}
