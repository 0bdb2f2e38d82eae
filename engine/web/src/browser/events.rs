//! The one stream through which the engine tells front ends what happens.

use bytes::Bytes;
use tine_net::NetError;

use super::{Frame, Page};
use crate::fetch::{Exchange, ResponseHead};
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Milestone {
    Committed,
    DomContentLoaded,
    Load,
}

#[derive(Clone, Copy)]
pub enum BrowserEvent<'a> {
    PageOpened(&'a Rc<Page>),
    PageClosed(&'a Rc<Page>),
    RealmCreated {
        frame: &'a Rc<Frame>,
        realm: Realm,
    },
    Uncaught {
        realm: Realm,
        error: Value,
        in_promise: bool,
    },

    /// After a redirect, the same request is sent again, and `redirect` is the response that caused it.
    RequestSent {
        exchange: &'a Exchange,
        redirect: Option<&'a ResponseHead>,
    },
    ResponseReceived {
        exchange: &'a Exchange,
        head: &'a ResponseHead,
    },
    DataReceived {
        exchange: &'a Exchange,
        data: &'a Bytes,
    },
    RequestFinished(&'a Exchange),
    RequestFailed {
        exchange: &'a Exchange,
        error: &'a NetError,
    },
}

type Subscriber = Rc<dyn Fn(BrowserEvent)>;

static SUBSCRIBERS: Local<RefCell<Vec<Subscriber>>> = Local::new(RefCell::default);

/// Calls `subscriber` as each event happens, which can be in the middle of a script. It must not change the page.
pub fn subscribe(subscriber: impl Fn(BrowserEvent) + 'static) {
    SUBSCRIBERS.get().borrow_mut().push(Rc::new(subscriber));
}

/// Subscribers may read the DOM, so do not call this from inside a `write`.
pub fn emit(event: BrowserEvent) {
    let subscriber = |index| SUBSCRIBERS.get().borrow().get(index).cloned();
    (0..).map_while(subscriber).for_each(|subscriber: Subscriber| subscriber(event));
}
