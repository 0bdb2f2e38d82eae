//! The load state `networkidle`: half a second without a request, in a frame and all below it.

use tine_web::event_loop::Timer;

use super::LoadState;
use crate::prelude::*;

const QUIET_MS: f64 = 500.0;

#[derive(Default)]
pub(super) struct Idleness {
    /// Those of the current document, and its navigation.
    open_requests: RefCell<FxHashSet<Id>>,
    timer: Cell<Option<Timer>>,
    is_idle: Cell<bool>,
}

fn watch(frame: &Rc<Frame>) {
    let idleness = &FrameState::of(frame).idleness;
    idleness.timer.take().into_iter().for_each(Timer::cancel);
    idleness.is_idle.set(false);
    if idleness.open_requests.borrow().is_empty() {
        let frame = Rc::downgrade(frame);
        idleness.timer.set(Some(event_loop::set_timer_for(None, QUIET_MS, move || {
            let Some(frame) = frame.upgrade().filter(|frame| frame.window().is_active()) else { return };
            FrameState::of(&frame).idleness.is_idle.set(true);
            update(&frame.page());
        })));
    }
}

/// For a new document.
pub(super) fn restart(frame: &Rc<Frame>) {
    FrameState::of(frame).idleness.open_requests.borrow_mut().retain(|&id| id == frame.loading.loader.get());
    watch(frame);
    update(&frame.page());
}

pub fn count_request(frame: &Rc<Frame>, id: Id, is_open: bool) {
    let state = FrameState::of(frame);
    let mut open = state.idleness.open_requests.borrow_mut();
    let has_changed = if is_open { open.insert(id) } else { open.remove(&id) };
    drop(open);
    if has_changed && !state.has(LoadState::NetworkIdle) {
        watch(frame);
    }
}

pub(super) fn update(page: &Page) {
    for frame in page.frames().iter().rev() {
        let state = FrameState::of(frame);
        let are_children_idle = frame.children().iter().all(|child| FrameState::of(child).has(LoadState::NetworkIdle));
        state.set(LoadState::NetworkIdle, state.idleness.is_idle.get() && are_children_idle);
    }
}
