//! The one stream through which the engine tells front ends what happens.

use bytes::Bytes;
use tine_net::NetError;

use super::{Dialog, Frame, Id, Page};
use crate::fetch::{Exchange, ResponseHead};
use crate::prelude::*;
use crate::workers::WorkerHandle;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Milestone {
    Committed,
    DomContentLoaded,
    Load,
}

#[derive(Clone, Copy)]
pub enum SocketActivity<'a> {
    Dialled { url: &'a str, headers: &'a http::HeaderMap },
    Opened(&'a http::HeaderMap),
    Sent(&'a tine_net::SocketMessage),
    Received(&'a tine_net::SocketMessage),
    Failed(&'a NetError),
    Closed,
}

#[derive(Clone, Copy)]
pub enum BrowserEvent<'a> {
    PageOpened(&'a Rc<Page>),
    PageClosed(&'a Rc<Page>),
    FrameAttached(&'a Rc<Frame>),
    FrameDetached(&'a Rc<Frame>),

    /// A page has asked to leave. `NavigationStarted` or `NavigationDropped` follows.
    NavigationRequested {
        frame: &'a Rc<Frame>,
        url: &'a Url,
    },
    NavigationStarted {
        frame: &'a Rc<Frame>,
        url: &'a Url,
        loader: Id,
    },
    /// The frame stays with its document after all.
    NavigationDropped(&'a Rc<Frame>),
    /// The frame has a new, empty document, in which no script has run.
    DocumentReady(&'a Rc<Frame>),
    /// Its realms end with it.
    DocumentUnloaded(&'a Rc<Frame>),
    /// `document.open` has begun the frame's document anew.
    DocumentOpened(&'a Rc<Frame>),
    Reached {
        frame: &'a Rc<Frame>,
        milestone: Milestone,
    },
    /// Within the same document.
    UrlChanged(&'a Rc<Frame>),
    WindowOpenRequested {
        page: &'a Rc<Page>,
        url: &'a Url,
        name: &'a str,
    },

    FileChooserOpened {
        frame: &'a Rc<Frame>,
        input: NodeId,
    },
    DragStarted {
        frame: &'a Rc<Frame>,
        payload: &'a crate::input::drag::Payload,
    },
    DialogOpened {
        page: &'a Rc<Page>,
        dialog: &'a Dialog,
    },
    DialogClosed {
        page: &'a Rc<Page>,
        answer: Option<&'a str>,
    },
    WorkerStarted(&'a Rc<WorkerHandle>),
    /// Its script has run.
    WorkerEvaluated(&'a Rc<WorkerHandle>),
    WorkerEnded(&'a Rc<WorkerHandle>),
    Socket {
        realm: Realm,
        id: Id,
        activity: SocketActivity<'a>,
    },
    Download {
        page: &'a Rc<Page>,
        download: &'a crate::html::navigation::Download,
    },
    /// `method` is the name of the `console` method.
    Console {
        realm: Realm,
        method: &'a str,
        arguments: &'a [Value],
    },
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

impl BrowserEvent<'_> {
    /// The page that it happened in. `None` for code of a document that has been unloaded.
    pub fn page(&self) -> Option<Rc<Page>> {
        use BrowserEvent::*;
        match *self {
            PageOpened(page) | PageClosed(page) | WindowOpenRequested { page, .. } => Some(page.clone()),
            Download { page, .. } | DialogOpened { page, .. } | DialogClosed { page, .. } => Some(page.clone()),
            FrameAttached(frame) | FrameDetached(frame) | DocumentUnloaded(frame) | DocumentOpened(frame) => {
                Some(frame.page())
            }
            NavigationRequested { frame, .. } | NavigationStarted { frame, .. } | NavigationDropped(frame) => {
                Some(frame.page())
            }
            DocumentReady(frame) | Reached { frame, .. } | UrlChanged(frame) | RealmCreated { frame, .. } => {
                Some(frame.page())
            }
            FileChooserOpened { frame, .. } | DragStarted { frame, .. } => Some(frame.page()),
            WorkerStarted(_) | WorkerEvaluated(_) | WorkerEnded(_) => None,
            Socket { realm, .. } | Console { realm, .. } | Uncaught { realm, .. } => {
                realm.global_native::<Window>()?.page()
            }
            RequestSent { exchange, .. } | ResponseReceived { exchange, .. } | DataReceived { exchange, .. } => {
                Some(exchange.page.clone())
            }
            RequestFinished(exchange) | RequestFailed { exchange, .. } => Some(exchange.page.clone()),
        }
    }
}

type Subscriber = Rc<dyn Fn(BrowserEvent)>;

static SUBSCRIBERS: Local<RefCell<Vec<Subscriber>>> = Local::new(RefCell::default);

/// Calls `subscriber` as each event happens, which can be in the middle of a script. It must not change the page.
pub fn subscribe(subscriber: impl Fn(BrowserEvent) + 'static) {
    SUBSCRIBERS.get().borrow_mut().push(Rc::new(subscriber));
}

/// Subscribers may read the DOM, so do not call this from inside a `write`.
pub fn emit(event: BrowserEvent) {
    crate::event_loop::Watch::Page.note();
    let subscriber = |index| SUBSCRIBERS.get().borrow().get(index).cloned();
    (0..).map_while(subscriber).for_each(|subscriber: Subscriber| subscriber(event));
}
