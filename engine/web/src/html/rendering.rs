//! <https://html.spec.whatwg.org/#update-the-rendering>
//!
//! A frame runs when something asks for one or the DOM has changed, 60 times a second, and as an animation ends. An idle
//! page has none.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::script;
use crate::browser;
use crate::event_loop::{self, Timer, Watch, clock};
use crate::prelude::*;

pub const FRAME_INTERVAL_MS: f64 = 1000.0 / 60.0;

/// Animations that end one after another get no more frames than this allows.
const MIN_FRAME_GAP_MS: f64 = 4.0;

/// The parts of a frame, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Autofocus,
    Resize,
    Scroll,
    MediaQueries,
    Animations,
    FrameCallbacks,
    Style,
    ResizeObservers,
    FocusFixup,
    ViewTransitions,
    Intersections,
    AnimationStarts,
}

/// Runs in every frame for each active document. Register it with `submit!`.
pub struct RenderingStep {
    pub stage: Stage,
    pub run: fn(&Gc<Window>),
}

inventory::collect!(RenderingStep);

#[derive(Default)]
struct Schedule {
    requested: Cell<Option<Timer>>,
    /// On the running clock, as is `last_frame`.
    due: Cell<f64>,
    last_frame: Cell<f64>,
    /// On the real clock.
    frame_time: Cell<f64>,
    rendered_version: Cell<u64>,
    /// On the running clock.
    held_until: Cell<f64>,
}

static SCHEDULE: Local<Schedule> = Local::new(Schedule::default);

pub fn request_frame() {
    request_frame_after(FRAME_INTERVAL_MS);
}

pub(crate) fn request_frame_soon() {
    request_frame_after(MIN_FRAME_GAP_MS);
}

/// The gap counts from the last frame.
fn request_frame_after(gap_ms: f64) {
    let schedule = SCHEDULE.get();
    let due = (schedule.last_frame.get() + gap_ms).max(schedule.held_until.get());
    if schedule.requested.get().is_none() || due < schedule.due.get() {
        let timer = event_loop::set_timer_for(None, due - clock::running(), run_frame);
        schedule.requested.replace(Some(timer)).into_iter().for_each(Timer::cancel);
        schedule.due.set(due);
    }
}

/// Keeps frames and animations still for a while. Zero ends that.
pub(crate) fn hold_frames(duration_ms: f64) {
    let (schedule, was_held) = (SCHEDULE.get(), is_held());
    schedule.held_until.set(clock::running() + duration_ms);
    if (was_held || is_held()) && schedule.requested.take().map(Timer::cancel).is_some() {
        request_frame();
    }
}

pub(crate) fn is_held() -> bool {
    clock::running() < SCHEDULE.get().held_until.get()
}

/// Whether there is to be another frame.
pub fn is_frame_due() -> bool {
    request_frame_if_changed();
    SCHEDULE.get().requested.get().is_some()
}

/// Runs the next frame ahead of its time, if there is to be one.
pub fn run_requested_frame() -> bool {
    request_frame_if_changed();
    SCHEDULE.get().requested.get().map(Timer::cancel).inspect(|()| run_frame()).is_some()
}

/// Whether a script waits for the next frame.
pub fn has_frame_callbacks(page: &browser::Page) -> bool {
    let mut all =
        page.frames().into_iter().filter_map(|frame| frame.window().attachment::<FrameCallbacks>(FRAME_CALLBACKS));
    all.any(|callbacks| !callbacks.waiting.borrow().is_empty())
}

pub(crate) fn request_frame_if_changed() {
    if SCHEDULE.get().rendered_version.get() != dom().version() {
        request_frame();
    }
}

fn run_frame() {
    static STEPS: LazyLock<Vec<&RenderingStep>> = LazyLock::new(|| {
        let mut steps: Vec<_> = inventory::iter::<RenderingStep>().collect();
        steps.sort_by_key(|step| step.stage);
        steps
    });
    let schedule = SCHEDULE.get();
    schedule.requested.take();
    Watch::Frame.note();
    schedule.last_frame.set(clock::running());
    schedule.frame_time.set(clock::real());
    schedule.rendered_version.set(dom().version());
    let windows: Vec<Gc<Window>> =
        browser::pages().iter().flat_map(|page| page.frames()).map(|frame| frame.window()).collect();
    for step in STEPS.iter() {
        windows.iter().filter(|window| window.is_active()).for_each(step.run);
        event_loop::checkpoint();
    }
}

/// <https://html.spec.whatwg.org/#animation-frames>
#[derive(Native, Default)]
#[native(hidden)]
struct FrameCallbacks {
    last_handle: Cell<u32>,
    waiting: RefCell<BTreeMap<u32, Callback>>,
}

const FRAME_CALLBACKS: &str = "frame callbacks";

#[interface]
impl Window {
    fn request_animation_frame(&self, callback: Callback) -> u32 {
        let callbacks = self.attached(FRAME_CALLBACKS, FrameCallbacks::default);
        callbacks.last_handle.update(|handle| handle + 1);
        callbacks.waiting.borrow_mut().insert(callbacks.last_handle.get(), callback);
        // A step that waits may run the frame early.
        Watch::Page.note();
        request_frame();
        callbacks.last_handle.get()
    }

    fn cancel_animation_frame(&self, handle: u32) {
        self.attached(FRAME_CALLBACKS, FrameCallbacks::default).waiting.borrow_mut().remove(&handle);
    }
}

submit!(RenderingStep { stage: Stage::FrameCallbacks, run: run_frame_callbacks });

fn run_frame_callbacks(window: &Gc<Window>) {
    let Some(callbacks) = window.attachment::<FrameCallbacks>(FRAME_CALLBACKS) else { return };
    let (last, time) = (callbacks.last_handle.get(), window.relative_time(SCHEDULE.get().frame_time.get()));
    let next = || Some(callbacks.waiting.borrow_mut().first_entry().filter(|entry| *entry.key() <= last)?.remove());
    for callback in std::iter::from_fn(next) {
        script::call(&callback, (), |_| [Value::number(time)]);
    }
}
