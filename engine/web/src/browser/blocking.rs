//! Waiting inside a script, when no task may run but the client still has to be heard.

use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::eventfd::{EfdFlags, EventFd};

use crate::prelude::*;

type Serve = dyn Fn(Option<BorrowedFd>);

static SERVE: Local<RefCell<Option<Rc<Serve>>>> = Local::new(RefCell::default);

/// Gives the engine a way to wait until the client has sent messages, which are then handled, or until another
/// descriptor is readable.
pub fn serve_while_blocked(serve: impl Fn(Option<BorrowedFd>) + 'static) {
    SERVE.get().replace(Some(Rc::new(serve)));
}

/// Serves the client until `is_done`. With no client to wait for it returns at once.
pub fn block_until(is_done: impl Fn() -> bool) {
    let Some(serve) = SERVE.get().borrow().clone() else { return };
    while !is_done() {
        serve(None);
    }
}

struct Bell(EventFd);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let _ = self.0.write(1);
    }
}

/// Runs a future that waits only for other threads or the client.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let bell =
        Arc::new(Bell(EventFd::from_flags(EfdFlags::EFD_CLOEXEC | EfdFlags::EFD_NONBLOCK).expect("a free descriptor")));
    let (waker, serve) = (Waker::from(bell.clone()), SERVE.get().borrow().clone());
    let mut future = std::pin::pin!(future);
    loop {
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return result;
        }
        match &serve {
            Some(serve) => serve(Some(bell.0.as_fd())),
            None => _ = poll(&mut [PollFd::new(bell.0.as_fd(), PollFlags::POLLIN)], PollTimeout::NONE),
        }
        let _ = bell.0.read();
    }
}
