use std::task::{Poll, Waker};

use crate::prelude::*;

/// Is open while nothing holds it. It stands for the spec's lists of things that delay or block something.
#[derive(Clone, Default)]
pub struct Gate(Rc<State>);

#[derive(Default)]
struct State {
    holds: Cell<usize>,
    waiting: RefCell<Vec<Waker>>,
}

/// Keeps a gate shut until it is dropped.
pub struct GateHold(Rc<State>);

impl Gate {
    pub fn hold(&self) -> GateHold {
        self.0.holds.set(self.0.holds.get() + 1);
        GateHold(self.0.clone())
    }

    pub fn is_open(&self) -> bool {
        self.0.holds.get() == 0
    }

    pub async fn opened(&self) {
        std::future::poll_fn(|context| {
            if self.is_open() {
                return Poll::Ready(());
            }
            self.0.waiting.borrow_mut().push(context.waker().clone());
            Poll::Pending
        })
        .await;
    }
}

impl Drop for GateHold {
    fn drop(&mut self) {
        if self.0.holds.replace(self.0.holds.get() - 1) == 1 {
            self.0.waiting.take().into_iter().for_each(Waker::wake);
        }
    }
}
