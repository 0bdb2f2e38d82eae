//! What the pages of a context do while steps run: their requests, dialogs and uncaught errors.

use std::collections::BTreeMap;
use std::rc::Weak;

use bytes::Bytes;
use serde::Serialize;
use tine_js::Local;
use tine_web::browser::{self, BrowserEvent, Context, DialogKind, Id};
use tine_web::fetch::Destination;
use url::Url;

use crate::prelude::*;

/// Of each kind of entry. Later ones are left out.
const MAX_ENTRIES: usize = 10_000;

#[derive(Serialize, Clone)]
pub struct Request {
    pub method: String,
    pub url: Url,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(skip)]
    pub body: Option<Bytes>,
    /// Whether settling waits for it.
    #[serde(skip)]
    is_pending: bool,
}

#[derive(Serialize, Clone)]
pub struct Dialog {
    pub kind: &'static str,
    pub message: String,
}

#[derive(Default)]
pub struct Journal {
    /// By id and hop.
    requests: RefCell<BTreeMap<(Id, u32), Request>>,
    pub dialogs: RefCell<Vec<Dialog>>,
    pub errors: RefCell<Vec<String>>,
    /// What dialogs are accepted with. `None` dismisses them.
    pub answer: RefCell<Option<String>>,
}

#[derive(Default)]
struct OpenJournals(RefCell<Vec<Weak<Journal>>>);

impl Journal {
    /// It takes notes until it is dropped.
    pub fn open(context: &Context) -> Rc<Journal> {
        static SUBSCRIPTION: Local<()> = Local::new(|| browser::subscribe(follow));
        SUBSCRIPTION.get();
        let (journal, open) = (Rc::<Journal>::default(), context.state.get::<OpenJournals>());
        open.0.borrow_mut().retain(|other| other.strong_count() > 0);
        open.0.borrow_mut().push(Rc::downgrade(&journal));
        journal
    }

    /// Oldest first. A redirect makes another.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.borrow().values().cloned().collect()
    }

    pub fn find_request(&self, accepts: impl Fn(&Request) -> bool) -> Option<Request> {
        self.requests.borrow().values().find(|request| accepts(request)).cloned()
    }

    pub(crate) fn has_pending_request_after(&self, mark: Id) -> bool {
        self.requests.borrow().range((mark, 0)..).any(|(_, request)| request.is_pending)
    }

    fn change_request(&self, id: Id, change: impl FnOnce(&mut Request)) {
        if let Some((_, request)) = self.requests.borrow_mut().range_mut((id, 0)..=(id, u32::MAX)).next_back() {
            change(request);
        }
    }

    fn note(&self, event: BrowserEvent) {
        match event {
            BrowserEvent::RequestSent { exchange, redirect } => {
                let request = &exchange.request;
                self.change_request(exchange.id, |earlier| {
                    (earlier.status, earlier.is_pending) = (redirect.map(|head| head.status.as_u16()), false)
                });
                let mut requests = self.requests.borrow_mut();
                if requests.len() < MAX_ENTRIES
                    && request.destination != Destination::Preflight
                    && request.url.scheme() != "data"
                {
                    let (method, url, body) = (request.method.to_string(), request.url.clone(), request.body.clone());
                    let is_pending = request.destination != Destination::EventSource;
                    requests.insert(
                        (exchange.id, exchange.progress.hop),
                        Request { method, url, status: None, failure: None, body, is_pending },
                    );
                }
            }
            BrowserEvent::ResponseReceived { exchange, head } => {
                self.change_request(exchange.id, |request| request.status = Some(head.status.as_u16()))
            }
            BrowserEvent::RequestFinished(exchange) => {
                self.change_request(exchange.id, |request| request.is_pending = false)
            }
            BrowserEvent::RequestFailed { exchange, error } => self.change_request(exchange.id, |request| {
                (request.failure, request.is_pending) = (Some(error.to_string()), false)
            }),
            BrowserEvent::Uncaught { realm, error, .. } if self.errors.borrow().len() < MAX_ENTRIES => {
                let text = error.to_text(realm).unwrap_or_else(|_| "A value without a text was thrown".into());
                self.errors.borrow_mut().push(text);
            }
            BrowserEvent::DialogOpened { page, dialog } => {
                let mut dialogs = self.dialogs.borrow_mut();
                let has_room = dialogs.len() < MAX_ENTRIES;
                dialogs
                    .extend(has_room.then(|| Dialog { kind: dialog.kind.as_str(), message: dialog.message.clone() }));
                let lets_go = (dialog.kind == DialogKind::BeforeUnload).then(String::new);
                page.answer_dialog(self.answer.borrow().clone().or(lets_go));
            }
            _ => {}
        }
    }
}

fn follow(event: BrowserEvent) {
    let Some(page) = event.page() else { return };
    let open: Vec<Rc<Journal>> =
        page.context.state.get::<OpenJournals>().0.borrow().iter().filter_map(Weak::upgrade).collect();
    open.iter().for_each(|journal| journal.note(event));
}
