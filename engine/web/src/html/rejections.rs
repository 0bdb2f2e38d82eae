//! <https://html.spec.whatwg.org/#unhandled-promise-rejections>

use tine_js::{PromiseState, Rejection};

use crate::browser::{self, BrowserEvent};
use crate::dom::events::dispatch;
use crate::prelude::*;

/// Enough to tell of late handlers, without keeping every rejected promise for ever.
const MAX_REPORTED: usize = 1000;

#[derive(Default)]
struct Rejections {
    pending: RefCell<Vec<Held<Promise>>>,
    reported: RefCell<std::collections::VecDeque<Held<Promise>>>,
}

static REJECTIONS: Local<Rejections> = Local::new(Rejections::default);

pub(crate) fn track(promise: Promise, change: Rejection) {
    let Some(scope) = promise.realm().global_native::<GlobalScope>() else { return };
    let promise = Held::new(promise);
    if change == Rejection::Unhandled {
        return REJECTIONS.get().pending.borrow_mut().push(promise);
    }
    let mut reported = REJECTIONS.get().reported.borrow_mut();
    if let Some(index) = reported.iter().position(|other| *other == promise) {
        reported.remove(index);
        scope.queue_task(move || {
            fire("rejectionhandled", EventInit::PLAIN, promise.get());
        });
    }
}

pub(crate) fn notify() {
    for promise in REJECTIONS.get().pending.take().into_iter().filter(|promise| !promise.get().is_handled()) {
        GlobalScope::of(promise.get().realm()).queue_task(move || report(promise));
    }
}

fn report(held: Held<Promise>) {
    let promise = held.get();
    if !promise.is_handled() && fire("unhandledrejection", EventInit::CANCELABLE, promise) {
        browser::emit(BrowserEvent::Uncaught { realm: promise.realm(), error: reason_of(promise), in_promise: true });
    }
    if !promise.is_handled() {
        let mut reported = REJECTIONS.get().reported.borrow_mut();
        reported.push_front(held);
        reported.truncate(MAX_REPORTED);
    }
}

fn reason_of(promise: Promise) -> Value {
    if let PromiseState::Rejected(reason) = promise.state() { reason } else { Value::UNDEFINED }
}

fn fire(kind: &str, init: EventInit, promise: Promise) -> bool {
    let (base, reason) = (Event::new(kind, init), Held::new(reason_of(promise)));
    let event = PromiseRejectionEvent { base, promise: Held::new(promise.into()), reason };
    dispatch(&GlobalScope::of(promise.realm()), &Gc::new(event))
}

#[derive(Dictionary)]
struct PromiseRejectionEventInit {
    base: EventInit,
    #[member(required)]
    promise: Held,
    reason: Held,
}

#[derive(Native)]
struct PromiseRejectionEvent {
    base: Event,
    promise: Held,
    reason: Held,
}

#[interface]
impl PromiseRejectionEvent {
    #[constructor]
    fn construct(kind: &str, init: PromiseRejectionEventInit) -> PromiseRejectionEvent {
        PromiseRejectionEvent { base: Event::untrusted(kind, init.base), promise: init.promise, reason: init.reason }
    }

    #[get]
    fn promise(&self) -> Value {
        self.promise.get()
    }

    #[get]
    fn reason(&self) -> Value {
        self.reason.get()
    }
}
