use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::{OwnedTask, Owner, Task, clock};
use crate::prelude::*;

/// Timers run in the order of this key: when they are due, and then when they were set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Timer {
    due_microseconds: u64,
    serial: u64,
}

#[derive(Default)]
struct Timers {
    waiting: BTreeMap<Timer, OwnedTask>,
    /// Those whose task is queued, and can still be cancelled.
    due: BTreeMap<Timer, OwnedTask>,
    /// The waiting ones that belong to an interval.
    repeating: FxHashSet<Timer>,
    serial: u64,
}

static TIMERS: Local<RefCell<Timers>> = Local::new(RefCell::default);

fn microseconds(milliseconds: f64) -> u64 {
    (milliseconds * 1000.0) as u64
}

pub fn set_timer_for(owner: Option<Owner>, delay_ms: f64, task: impl FnOnce() + 'static) -> Timer {
    let mut timers = TIMERS.get().borrow_mut();
    timers.serial += 1;
    let timer = Timer { due_microseconds: microseconds(clock::running() + delay_ms.max(0.0)), serial: timers.serial };
    timers.waiting.insert(timer, (owner, Box::new(task)));
    drop(timers);
    // As in Chromium, a page's timeout of no delay runs before what the page queues after it.
    if owner.is_some() && delay_ms <= 0.0 {
        queue_due();
    }
    timer
}

pub async fn sleep(delay_ms: f64) {
    struct CancelOnDrop(Timer);
    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.cancel();
        }
    }
    let (done, wait) = futures::channel::oneshot::channel();
    let _timer = CancelOnDrop(set_timer_for(None, delay_ms, move || done.send(()).unwrap_or_default()));
    let _ = wait.await;
}

impl Timer {
    pub fn cancel(self) {
        drop(self.take());
    }

    pub(crate) fn mark_repeating(self) {
        let timers = &mut *TIMERS.get().borrow_mut();
        timers.repeating.extend(timers.waiting.contains_key(&self).then_some(self));
    }

    fn take(self) -> Option<Task> {
        let mut timers = TIMERS.get().borrow_mut();
        timers.repeating.remove(&self);
        timers.due.remove(&self).or_else(|| timers.waiting.remove(&self)).map(|(_, task)| task)
    }
}

pub fn next_timer_in() -> Option<Duration> {
    let due = TIMERS.get().borrow().waiting.first_key_value()?.0.due_microseconds;
    Some(Duration::from_micros(due.saturating_sub(microseconds(clock::running()))))
}

/// Whether a page's own timer is due that soon.
pub fn has_timer_within(delay_ms: f64, counts_intervals: bool) -> bool {
    let (timers, end) = (TIMERS.get().borrow(), microseconds(clock::running() + delay_ms));
    let mut soon = timers.waiting.iter().take_while(|(timer, _)| timer.due_microseconds <= end);
    soon.any(|(timer, (owner, _))| owner.is_some() && (counts_intervals || !timers.repeating.contains(timer)))
}

pub(super) fn queue_due() {
    let (timers, now) = (&mut *TIMERS.get().borrow_mut(), microseconds(clock::running()));
    while let Some(entry) = timers.waiting.first_entry().filter(|entry| entry.key().due_microseconds <= now) {
        let (timer, work) = entry.remove_entry();
        timers.due.insert(timer, work);
        super::queue_task(move || timer.take().into_iter().for_each(|task| task()));
    }
}

pub(super) fn cancel(owner: Owner) {
    let timers = TIMERS.get().borrow();
    let owned: Vec<Timer> = timers
        .waiting
        .iter()
        .chain(&timers.due)
        .filter(|(_, work)| work.0 == Some(owner))
        .map(|(timer, _)| *timer)
        .collect();
    drop(timers);
    owned.into_iter().for_each(Timer::cancel);
}
