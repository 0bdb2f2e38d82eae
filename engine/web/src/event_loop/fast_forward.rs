//! Jumps to the next timer or frame while a client's step waits, and nothing but the page's own clock can wake it.

use std::time::Duration;

use super::{Gate, GateHold, clock, next_timer_in};
use crate::prelude::*;

/// The step's own time limit is a timer too, and is waited for in real time.
const MARGIN_MS: f64 = 0.5;

#[derive(Default)]
struct FastForward {
    is_enabled: Cell<bool>,
    /// Of the steps that wait, on the running clock.
    deadlines: RefCell<Vec<std::rc::Weak<f64>>>,
    outside_work: Gate,
}

static STATE: Local<FastForward> = Local::new(FastForward::default);

pub fn enable() {
    STATE.get().is_enabled.set(true);
}

/// A step keeps this while it waits.
pub fn allow_until(deadline: f64) -> Rc<f64> {
    let (step, mut deadlines) = (Rc::new(deadline), STATE.get().deadlines.borrow_mut());
    deadlines.retain(|other| other.strong_count() > 0);
    deadlines.push(Rc::downgrade(&step));
    step
}

/// Whatever awaits a server or the client keeps this, since their time does not jump.
pub fn forbid() -> GateHold {
    STATE.get().outside_work.hold()
}

pub(super) fn possible_jump() -> Option<Duration> {
    let state = Some(STATE.get()).filter(|state| state.is_enabled.get() && state.outside_work.is_open())?;
    let deadline =
        state.deadlines.borrow().iter().filter_map(|step| step.upgrade().map(|deadline| *deadline)).reduce(f64::min)?;
    let is_in_time = |jump: &Duration| clock::running() + jump.as_secs_f64() * 1000.0 < deadline - MARGIN_MS;
    next_timer_in().filter(is_in_time).filter(|_| crate::workers::running_workers().is_empty())
}
