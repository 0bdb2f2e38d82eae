//! Futures on the event loop. Any thread can wake one.

use std::os::fd::{AsFd, BorrowedFd};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Wake, Waker};

use nix::sys::eventfd::{EfdFlags, EventFd};
use rustc_hash::FxHashMap;

use super::{Owner, locked};
use crate::prelude::*;

/// A running future. Dropping this does not stop it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Spawned(u64);

struct Entry {
    owner: Option<Owner>,
    waker: Waker,
    /// Absent while it is being polled.
    future: Option<Pin<Box<dyn Future<Output = ()>>>>,
}

#[derive(Default)]
struct Wakeups {
    woken: Vec<Spawned>,
    alarm: Option<Arc<EventFd>>,
    is_sleeping: bool,
}

#[derive(Clone, Default)]
pub struct SharedWakeups(Arc<Mutex<Wakeups>>);

impl SharedWakeups {
    /// Those of this thread's loop, for another thread to watch.
    pub fn current() -> SharedWakeups {
        EXECUTOR.get().wakeups.clone()
    }

    /// Whether the loop waits, and nothing has woken it.
    pub fn is_asleep(&self) -> bool {
        let wakeups = self.lock();
        wakeups.is_sleeping && wakeups.woken.is_empty()
    }

    fn lock(&self) -> MutexGuard<'_, Wakeups> {
        locked(&self.0)
    }
}

#[derive(Default)]
struct Executor {
    entries: RefCell<FxHashMap<Spawned, Entry>>,
    serial: Cell<u64>,
    wakeups: SharedWakeups,
}

static EXECUTOR: Local<Executor> = Local::new(Executor::default);

struct WakeFuture(Spawned, SharedWakeups);

impl Wake for WakeFuture {
    fn wake(self: Arc<Self>) {
        let mut wakeups = self.1.lock();
        wakeups.woken.push(self.0);
        if let (true, Some(alarm)) = (std::mem::take(&mut wakeups.is_sleeping), &wakeups.alarm) {
            let _ = alarm.write(1);
        }
    }
}

pub fn spawn_for(owner: Option<Owner>, future: impl Future<Output = ()> + 'static) -> Spawned {
    let executor = EXECUTOR.get();
    let spawned = Spawned(executor.serial.replace(executor.serial.get() + 1));
    let waker = Waker::from(Arc::new(WakeFuture(spawned, executor.wakeups.clone())));
    executor.entries.borrow_mut().insert(spawned, Entry { owner, waker, future: Some(Box::pin(future)) });
    super::queue_task(move || spawned.poll());
    spawned
}

impl Spawned {
    /// Drops the future, which cancels what it waits for.
    pub fn cancel(self) {
        let entry = EXECUTOR.get().entries.borrow_mut().remove(&self);
        drop(entry);
    }

    /// Runs the future now, as far as it gets, and not in a later task.
    pub fn poll(self) {
        let entries = &EXECUTOR.get().entries;
        let taken = entries
            .borrow_mut()
            .get_mut(&self)
            .and_then(|entry| Some((entry.future.take()?, entry.waker.clone(), entry.owner)));
        let Some((mut future, waker, owner)) = taken else { return };
        owner.into_iter().for_each(super::enter);
        if future.as_mut().poll(&mut Context::from_waker(&waker)).is_ready() {
            return self.cancel();
        }
        if let Some(entry) = entries.borrow_mut().get_mut(&self) {
            entry.future = Some(future);
        }
    }
}

pub(super) fn queue_woken() {
    let woken = std::mem::take(&mut EXECUTOR.get().wakeups.lock().woken);
    woken.into_iter().for_each(|spawned| super::queue_task(move || spawned.poll()));
}

pub(super) fn cancel(owner: Owner) {
    let owned: Vec<_> = EXECUTOR.get().entries.borrow_mut().extract_if(|_, entry| entry.owner == Some(owner)).collect();
    drop(owned);
}

/// While this exists, a wake-up from another thread makes it readable.
pub(super) struct Alarm(Arc<EventFd>);

impl Alarm {
    pub fn arm() -> Alarm {
        let create = || EventFd::from_flags(EfdFlags::EFD_CLOEXEC | EfdFlags::EFD_NONBLOCK).expect("a free descriptor");
        let mut wakeups = EXECUTOR.get().wakeups.lock();
        wakeups.is_sleeping = true;
        Alarm(wakeups.alarm.get_or_insert_with(|| Arc::new(create())).clone())
    }

    pub fn silence(&self) {
        let _ = self.0.read();
    }
}

impl AsFd for Alarm {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        EXECUTOR.get().wakeups.lock().is_sleeping = false;
    }
}

pub(super) fn close_alarm() {
    EXECUTOR.get().wakeups.lock().alarm = None;
}
