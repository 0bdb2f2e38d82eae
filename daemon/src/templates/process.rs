//! The supervisor's hold on one template process.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tine_template::Channel;
use tine_template::messages::{BootFailure, Derive, Errand, Frozen, Notice, Report};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::time::timeout;

use super::Workshop;
use crate::processes::{self, Processes};

/// A booting template that says nothing for this long is stuck in a script.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
const BOOT_LIMIT: Duration = Duration::from_secs(600);

/// A boot that has taken this long says what it is doing: at each new stage, and now and then within one.
const QUIET_BOOT: Duration = Duration::from_secs(2);
const REMINDER_INTERVAL: Duration = Duration::from_secs(10);

/// Of the log's lines on slow boots, which `tine run` shows too.
pub const PROGRESS_TARGET: &str = "progress";

/// A frozen one that does nothing of what it was asked for this long is taken for hung.
const STALL_LIMIT: Duration = Duration::from_secs(10);
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

type Line = AsyncFd<Channel>;

async fn send(line: &Line, message: &impl Serialize, fds: &[BorrowedFd<'_>]) -> io::Result<()> {
    line.async_io(Interest::WRITABLE, |channel| channel.send(message, fds)).await
}

/// `None` once the other side has gone.
async fn receive<T: DeserializeOwned>(line: &Line) -> Option<(T, Vec<OwnedFd>)> {
    line.async_io(Interest::READABLE, Channel::receive).await.ok().flatten()
}

pub enum StartError {
    /// It may well have been no fault of the recipe's.
    Crashed(anyhow::Error),
    Failed(BootFailure),
}

impl<E: Into<anyhow::Error>> From<E> for StartError {
    fn from(error: E) -> StartError {
        StartError::Failed(error.into().into())
    }
}

/// A process that has taken an errand.
pub struct Fork {
    pub pid: i32,
    link: Line,
}

impl Fork {
    /// `None` once it has ended.
    pub async fn next_notice(&self) -> Option<(Notice, Vec<OwnedFd>)> {
        receive(&self.link).await
    }

    pub async fn tell(&self, notice: &Notice, socket: BorrowedFd<'_>) -> io::Result<()> {
        send(&self.link, notice, &[socket]).await
    }
}

/// Dropping it ends the template and its spares. Its forks go on.
pub struct Template {
    pub pid: i32,
    pub frozen: Frozen,
    pub vitals: Rc<Vitals>,
    control: Rc<Line>,
    errands: Line,
    last_served: Cell<Instant>,
    processes: Rc<Processes>,
}

#[derive(Default)]
pub struct Vitals {
    pub spares: Cell<usize>,
    pub has_ended: Cell<bool>,
}

impl Drop for Template {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Template {
    /// Waits until the process at the other end of these sockets has frozen.
    pub async fn when_frozen(
        name: &str,
        control: Channel,
        errands: Channel,
        workshop: &Workshop,
    ) -> Result<Template, StartError> {
        let (control, errands, processes) =
            (Rc::new(control.into_async()?), errands.into_async()?, workshop.processes.clone());
        let (vitals, started, mut pid) = (Rc::<Vitals>::default(), Instant::now(), None);
        let (mut last_heard, mut last_told) = (started, (started, String::new()));
        let complaint = loop {
            if let Ok(report) = timeout(WATCH_INTERVAL, receive(&control)).await {
                last_heard = Instant::now();
                match (report.map(|(report, _)| report), pid) {
                    (Some(Report::Booting { pid: own, .. }), None) => pid = Some(own),
                    (Some(Report::Booting { stage, .. }), _)
                        if started.elapsed() >= QUIET_BOOT
                            && (stage != last_told.1 || last_told.0.elapsed() >= REMINDER_INTERVAL) =>
                    {
                        let (seconds, shown) = (started.elapsed().as_secs(), workshop.secrets.hide(&stage));
                        tracing::info!(target: PROGRESS_TARGET, template = name, seconds, stage = shown, "still booting");
                        last_told = (last_heard, stage);
                    }
                    (Some(Report::Spares(count)), _) => vitals.spares.set(count),
                    (Some(Report::Failed(failure)), _) => return Err(StartError::Failed(failure)),
                    (Some(Report::Frozen(frozen)), Some(pid)) => {
                        tokio::task::spawn_local(follow(control.clone(), vitals.clone(), processes.clone()));
                        let last_served = Cell::new(last_heard);
                        return Ok(Template { pid, frozen, vitals, control, errands, last_served, processes });
                    }
                    (Some(_), _) => {}
                    (None, None) => return Err(StartError::Crashed(anyhow!("its template did not start"))),
                    (None, Some(pid)) => {
                        let ending = processes::describe(processes.exit_of(pid).await);
                        return Err(StartError::Crashed(anyhow!("its template {ending} while it was booting")));
                    }
                }
            }
            match pid {
                None if started.elapsed() > STALL_LIMIT => {
                    return Err(StartError::Crashed(anyhow!("its template did not start")));
                }
                Some(pid) if processes::memory_of(pid) > workshop.limits.max_memory_bytes() => {
                    break anyhow!("it used more than {} MB (--max-memory)", workshop.limits.max_memory);
                }
                _ if last_heard.elapsed() > SILENCE_LIMIT => {
                    break anyhow!("a script ran for {} s without a break", SILENCE_LIMIT.as_secs());
                }
                _ if started.elapsed() > BOOT_LIMIT => break anyhow!("it took more than {} s", BOOT_LIMIT.as_secs()),
                _ => {}
            }
        };
        pid.into_iter().for_each(|pid| processes.kill(pid));
        Err(complaint.into())
    }

    pub async fn derive(&self, name: &str, request: &Derive, workshop: &Workshop) -> Result<Template, StartError> {
        let (control, errands) = (Channel::pair()?, Channel::pair()?);
        let _shows_as_a_crash = send(&self.control, request, &[control.1.as_fd(), errands.1.as_fd()]).await;
        drop((control.1, errands.1));
        let asked = Instant::now();
        let derived = Template::when_frozen(name, control.0, errands.0, workshop).await;
        if matches!(derived, Err(StartError::Crashed(_))) && self.has_stalled_since(asked) {
            self.kill();
        }
        derived
    }

    /// Gives an errand to the next free spare. `None` if it was lost untouched, with a spare or the template.
    pub async fn assign(&self, errand: &Errand, client: Option<BorrowedFd<'_>>) -> io::Result<Option<Fork>> {
        let (link, theirs) = Channel::pair()?;
        let (link, asked) = (link.into_async()?, Instant::now());
        let mut taken = std::pin::pin!(async move {
            match send(&self.errands, errand, &[theirs.as_fd()].into_iter().chain(client).collect::<Vec<_>>()).await {
                Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => self.kill(),
                sent => sent?,
            }
            drop(theirs);
            let Some((Notice::Taken { pid }, _)) = receive(&link).await else { return Ok(None) };
            self.last_served.set(Instant::now());
            Ok(Some(Fork { pid, link }))
        });
        loop {
            match timeout(WATCH_INTERVAL, &mut taken).await {
                Ok(outcome) => return outcome,
                Err(_) if self.has_stalled_since(asked) => self.kill(),
                Err(_) => {}
            }
        }
    }

    fn has_stalled_since(&self, asked: Instant) -> bool {
        asked.max(self.last_served.get()).elapsed() > STALL_LIMIT
    }

    fn kill(&self) {
        if !self.vitals.has_ended.replace(true) {
            self.processes.kill(self.pid);
        }
    }
}

async fn follow(control: Rc<Line>, vitals: Rc<Vitals>, processes: Rc<Processes>) {
    while let Some((report, _)) = receive(&control).await {
        match report {
            Report::Spares(count) => vitals.spares.set(count),
            Report::Exited(exit) => processes.note(exit),
            _ => {}
        }
    }
    vitals.has_ended.set(true);
}
