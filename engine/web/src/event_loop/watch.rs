//! Waiting for a change, without polling.

use std::task::{Poll, Waker};

use crate::prelude::*;

/// What a waiting future depends on. Each kind includes those below it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Watch {
    /// A page's script may have run.
    Script,
    /// A tree or a control has changed, or the browser has reported an event.
    Page,
    /// A frame has been rendered.
    Frame,
}

#[derive(Default)]
struct Watchers {
    counts: [Cell<u64>; 3],
    waiting: RefCell<Vec<(Watch, u64, Waker)>>,
}

static WATCHERS: Local<Watchers> = Local::new(Watchers::default);

impl Watch {
    /// Says that a change of this kind has happened.
    pub fn note(self) {
        WATCHERS.get().counts[self as usize].update(|count| count + 1);
    }

    fn stamp(self) -> u64 {
        let noted: u64 = WATCHERS.get().counts[self as usize..].iter().map(Cell::get).sum();
        noted + if self == Watch::Frame { 0 } else { dom().version() }
    }

    /// Ends after the first change from this call on.
    pub fn changed(self) -> impl Future<Output = ()> {
        let since = self.stamp();
        std::future::poll_fn(move |context| {
            if self.stamp() != since {
                return Poll::Ready(());
            }
            WATCHERS.get().waiting.borrow_mut().push((self, since, context.waker().clone()));
            Poll::Pending
        })
    }
}

pub(super) fn wake_changed() {
    let mut waiting = WATCHERS.get().waiting.borrow_mut();
    waiting.extract_if(.., |(watch, since, _)| watch.stamp() != *since).for_each(|(_, _, waker)| waker.wake());
}
