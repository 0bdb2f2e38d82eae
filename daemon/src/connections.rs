//! Counts connections against their limits, and looks after each one's fork until it ends.

use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{Shutdown, shutdown};
use tine_template::messages::Notice;
use tine_template::{Ending, Exit, MAX_CLOSE_REASON_BYTES};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;
use tungstenite::protocol::CloseFrame;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::CloseCode;

use crate::cli::Limits;
use crate::processes::{self, Processes};
use crate::status::{ConnectionStatus, ForkStatus};
use crate::templates::Fork;

const QUEUE_TIME_LIMIT: Duration = Duration::from_secs(60);
const WATCH_INTERVAL: Duration = Duration::from_millis(200);

/// A fork ends by itself when its client leaves. One that has not after this long is hung.
const LINGER_LIMIT: Duration = Duration::from_secs(2);

/// How many further forks one client's fork may have at once, for its browser contexts.
const MAX_HELPERS: usize = 256;

/// The forks that work for one client.
pub struct Family {
    /// The one that has the client's socket.
    head: Weak<Fork>,
    places: Semaphore,
}

impl Family {
    pub fn new(head: &Rc<Fork>) -> Rc<Family> {
        Rc::new(Family { head: Rc::downgrade(head), places: Semaphore::new(MAX_HELPERS) })
    }

    /// A helper never queues, since every place could be held by a fork that waits for one.
    pub fn admit(&self) -> Result<SemaphorePermit<'_>, String> {
        self.places.try_acquire().map_err(|_| format!("One connection may have {MAX_HELPERS} browser contexts at once"))
    }

    pub fn pass_to_head(&self, notice: Notice, socket: OwnedFd) {
        if let Some(head) = self.head.upgrade() {
            tokio::task::spawn_local(async move { head.tell(&notice, socket.as_fd()).await });
        }
    }
}

pub struct Connections {
    limits: Limits,
    places: Semaphore,
    processes: Rc<Processes>,
    queued: Cell<usize>,
    accepted: Cell<u64>,
    refused: Cell<u64>,
    forks: Cell<ForkStatus>,
}

impl Connections {
    pub fn new(limits: Limits, processes: Rc<Processes>) -> Connections {
        let (places, (queued, accepted, refused, forks)) =
            (Semaphore::new(limits.max_connections.into()), Default::default());
        Connections { limits, places, processes, queued, accepted, refused, forks }
    }

    /// Waits for a client's turn, first come first served.
    pub async fn admit(&self) -> Result<SemaphorePermit<'_>, String> {
        let Limits { max_connections, max_queue, .. } = self.limits;
        let place = match self.places.try_acquire() {
            Ok(place) => place,
            Err(_) if self.queued.get() >= max_queue.into() => {
                return Err(format!(
                    "{max_connections} connections are open (--max-connections) and {max_queue} are waiting (--max-queue)"
                ));
            }
            Err(_) => {
                self.queued.update(|count| count + 1);
                let place = timeout(QUEUE_TIME_LIMIT, self.places.acquire()).await;
                self.queued.update(|count| count - 1);
                let late = || {
                    format!(
                        "All {max_connections} connections (--max-connections) stayed open for {} s",
                        QUEUE_TIME_LIMIT.as_secs()
                    )
                };
                place.ok().and_then(Result::ok).ok_or_else(late)?
            }
        };
        self.accepted.update(|count| count + 1);
        Ok(place)
    }

    pub fn note_refusal(&self) {
        self.refused.update(|count| count + 1);
    }

    pub fn status(&self) -> (ConnectionStatus, ForkStatus) {
        let limit = self.limits.max_connections.into();
        let (open, queued) = (limit - self.places.available_permits(), self.queued.get());
        (
            ConnectionStatus { open, queued, limit, accepted: self.accepted.get(), refused: self.refused.get() },
            self.forks.get(),
        )
    }

    fn count(&self, change: impl FnOnce(&mut ForkStatus)) {
        let mut forks = self.forks.get();
        change(&mut forks);
        self.forks.set(forks);
    }

    /// Returns once the fork has ended. `answer` hears what the fork says, with any socket that it sends.
    pub async fn attend(
        &self,
        fork: &Fork,
        client: OwnedFd,
        arrival: Instant,
        answer: impl Fn(Notice, Option<OwnedFd>),
    ) {
        self.count(|forks| forks.note_start(arrival.elapsed()));
        let verdict = self.watch(fork, &client, answer).await;
        let exit = self.processes.exit_of(fork.pid).await;
        let has_died = verdict.is_some() || exit.is_some_and(|Exit { ending, .. }| ending != Ending::Status(0));
        self.count(|forks| forks.note_end(exit, has_died));
        let reason = verdict.unwrap_or_else(|| processes::describe(exit));
        if has_died {
            tracing::warn!(pid = fork.pid, reason, "a fork died");
        }
        if has_died || exit.is_none() {
            say_goodbye(client.into(), &format!("Tine's fork {} {reason}", fork.pid));
        }
    }

    /// Gives the reason, if it had to end the fork.
    async fn watch(&self, fork: &Fork, client: &OwnedFd, answer: impl Fn(Notice, Option<OwnedFd>)) -> Option<String> {
        let (mut verdict, mut client_last_seen) = (None, Instant::now());
        let mut ticks = tokio::time::interval_at((Instant::now() + WATCH_INTERVAL).into(), WATCH_INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                _ = ticks.tick() => {}
                notice = fork.next_notice() => {
                    let Some((notice, mut sockets)) = notice else { return verdict };
                    answer(notice, sockets.pop());
                    continue;
                }
            }
            if !has_hung_up(client) {
                client_last_seen = Instant::now();
            }
            if processes::memory_of(fork.pid) > self.limits.max_memory_bytes() {
                verdict = Some(format!("used more than {} MB (--max-memory)", self.limits.max_memory));
            } else if client_last_seen.elapsed() > LINGER_LIMIT {
                verdict = Some("hung, and its client left".into());
            }
            verdict.iter().for_each(|_| self.processes.kill(fork.pid));
        }
    }
}

pub fn has_hung_up(socket: &impl AsFd) -> bool {
    let hang_up = PollFlags::from_bits_retain(nix::libc::POLLRDHUP);
    poll(&mut [PollFd::new(socket.as_fd(), hang_up)], PollTimeout::ZERO).is_ok_and(|ready| ready > 0)
}

/// Closes the WebSocket in a fork's place.
pub fn say_goodbye(mut client: File, reason: &str) {
    let reason = &reason[..reason.floor_char_boundary(MAX_CLOSE_REASON_BYTES)];
    let (frame, mut bytes) =
        (Frame::close(Some(CloseFrame { code: CloseCode::Error, reason: reason.into() })), Vec::new());
    if frame.format(&mut bytes).is_ok() && client.write_all(&bytes).is_ok() {
        let _ = shutdown(client.as_raw_fd(), Shutdown::Write);
        // Unread bytes would turn the close into a reset, which can overtake the frame.
        let _ = std::io::copy(&mut std::io::Read::take(&client, 16 << 20), &mut std::io::sink());
    }
}
