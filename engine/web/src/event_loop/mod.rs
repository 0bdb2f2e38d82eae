//! <https://html.spec.whatwg.org/#event-loops>
//!
//! One loop serves all pages of a VM. Its work is tasks, timers and futures, each of which may have an [`Owner`].
//! Web APIs queue theirs through a [`GlobalScope`](crate::html::GlobalScope), so that it ends with the document.

pub mod clock;
mod executor;
mod fair_lock;
pub mod fast_forward;
mod gate;
mod timers;
mod watch;

use std::collections::VecDeque;
use std::os::fd::{AsFd, BorrowedFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, ppoll};
use tine_js::Vm;

pub use self::executor::{SharedWakeups, Spawned, spawn_for};
pub use self::fair_lock::{FairLock, Ticket, locked};
pub use self::gate::{Gate, GateHold};
pub use self::timers::{Timer, has_timer_within, next_timer_in, set_timer_for, sleep};
pub use self::watch::Watch;
use crate::prelude::*;

/// Names work that is cancelled together.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Owner(pub u64);

type Task = Box<dyn FnOnce()>;
type OwnedTask = (Option<Owner>, Task);

static TASKS: Local<RefCell<VecDeque<OwnedTask>>> = Local::new(RefCell::default);

pub fn queue_task_for(owner: Option<Owner>, task: impl FnOnce() + 'static) {
    TASKS.get().borrow_mut().push_back((owner, Box::new(task)));
}

pub fn queue_task(task: impl FnOnce() + 'static) {
    queue_task_for(None, task);
}

/// Runs a future on the loop. Each poll is a task of its own.
pub fn spawn(future: impl Future<Output = ()> + 'static) -> Spawned {
    spawn_for(None, future)
}

/// Lets the tasks that are queued by now run first.
pub async fn next_task() {
    let (done, wait) = futures::channel::oneshot::channel();
    queue_task(move || done.send(()).unwrap_or_default());
    let _ = wait.await;
}

/// Drops every task, timer and future of `owner`.
pub fn cancel(owner: Owner) {
    let (cancelled, kept): (VecDeque<_>, _) = TASKS.get().take().into_iter().partition(|task| task.0 == Some(owner));
    TASKS.get().replace(kept);
    drop(cancelled);
    timers::cancel(owner);
    executor::cancel(owner);
}

/// <https://html.spec.whatwg.org/#perform-a-microtask-checkpoint>. Does nothing while script is on the stack.
pub fn checkpoint() {
    if !Vm::current().is_running_script() {
        Vm::current().run_microtasks();
        crate::html::rejections::notify();
        crate::indexed_db::deactivate_new_transactions();
    }
}

/// Whether nothing is queued. Timers and futures that wait do not count.
pub fn is_idle() -> bool {
    executor::queue_woken();
    TASKS.get().borrow().is_empty()
}

/// Comes before any work of a page.
pub fn enter(owner: Owner) {
    crate::browser::regional::enter_owner(owner);
    Watch::Script.note();
}

/// Runs the work that is ready. What that work queues waits for the next call, so that no page starves the socket.
pub fn run_ready() {
    timers::queue_due();
    executor::queue_woken();
    let ready = TASKS.get().borrow().len();
    for _ in 0..ready {
        let Some((owner, task)) = TASKS.get().borrow_mut().pop_front() else { break };
        owner.into_iter().for_each(enter);
        // The panic hook has reported it. Other pages, and most often this one, can go on.
        let _ = catch_unwind(AssertUnwindSafe(task));
        checkpoint();
    }
    crate::html::rendering::request_frame_if_changed();
    watch::wake_changed();
    if crate::dom::tree::is_collection_due() {
        crate::dom::tree::collect_garbage();
    }
}

/// Sleeps until there is work, `socket` has what it asks for, or `limit` has passed. Returns whether the socket has.
pub fn wait(socket: Option<(BorrowedFd, PollFlags)>, limit: Option<Duration>) -> bool {
    let alarm = executor::Alarm::arm();
    let jump = is_idle().then(fast_forward::possible_jump).flatten();
    let timeout =
        if is_idle() && jump.is_none() { next_timer_in().into_iter().chain(limit).min() } else { Some(Duration::ZERO) };
    let readable = [Vm::current().wake_fd(), alarm.as_fd()].map(|fd| (fd, PollFlags::POLLIN));
    let mut fds: smallvec::SmallVec<[PollFd; 3]> =
        readable.into_iter().chain(socket).map(|(fd, flags)| PollFd::new(fd, flags)).collect();
    let _ = ppoll(&mut fds, timeout.map(Into::into), None);
    let is_ready = |index: usize| fds.get(index).is_some_and(|fd| fd.any() == Some(true));
    jump.filter(|_| !(0..3).any(is_ready)).into_iter().for_each(clock::skip);
    if is_ready(0) {
        Watch::Script.note();
        queue_task(|| Vm::current().run_deferred_work());
    }
    if is_ready(1) {
        alarm.silence();
    }
    is_ready(2)
}

/// Stops the clock of timers, frames and animations, and closes the descriptors that a fork must not share.
pub fn freeze() {
    clock::stop();
    executor::close_alarm();
}

pub fn resume() {
    clock::restart();
}
