//! A load that the server never sees.

use bytes::Bytes;
use tine_js::{Held, Realm, StackFrame};
use tine_net::NetError;
use tine_web::browser::{self, BrowserEvent, Context, Milestone};
use tine_web::fetch::{Embargo, OpenRequests, Request, Requester, ResponseHead, Retold};
use tine_web::html::rendering;
use url::Url;

use super::recording::{Recording, is_resource};
use crate::prelude::*;
use crate::{let_page_finish, navigation};

const LOAD_LIMIT_MS: f64 = 5000.0;
/// A timeout of no delay is due within this.
const NO_DELAY_MS: f64 = 1.0;
const MAX_DUE_ROUNDS: usize = 8;

/// What a page has told the console, or thrown.
pub struct Utterance {
    pub realm: Held<Realm>,
    /// `None` for an uncaught error, which is the one value.
    pub console_method: Option<String>,
    pub values: Vec<Held>,
    pub place: Option<StackFrame>,
}

/// One question to the server, and its recorded answer.
pub(super) struct Asked {
    pub request: tine_net::Request,
    pub head: ResponseHead,
    pub body: Bytes,
    /// A real load has reached `load` without it.
    pub is_late: bool,
}

pub struct OfflineBoot {
    pub page: Rc<Page>,
    pub url: Url,
    pub(super) asked: RefCell<Vec<Asked>>,
    /// The hops of all requests, in the order in which they began.
    pub(super) hops: RefCell<Vec<Retold>>,
    pub(super) held: RefCell<Vec<Request>>,
    pub utterances: RefCell<Vec<Utterance>>,
    /// Why a real load could differ from it, whatever the server answers.
    pub flaw: RefCell<Option<&'static str>>,
    has_committed: Cell<bool>,
    pub(super) is_adopted: Cell<bool>,
}

impl OfflineBoot {
    /// Loads `url` into a blank page, which must be its context's only one.
    pub async fn run(page: &Rc<Page>, url: Url, recording: Rc<Recording>) -> Rc<OfflineBoot> {
        let (asked, hops, held, utterances, flaw, has_committed, is_adopted) = Default::default();
        let boot = Rc::new(OfflineBoot {
            page: page.clone(),
            url,
            asked,
            hops,
            held,
            utterances,
            flaw,
            has_committed,
            is_adopted,
        });
        boot.cut_off(&page.context, recording);
        let (listening, draws) = (Rc::downgrade(&boot), tine_web::random_draws());
        browser::subscribe(move |event| drop(listening.upgrade().inspect(|boot| boot.note(event))));

        let progress = Progress::new(page, LOAD_LIMIT_MS);
        if navigation::go_to(&progress, &page.main_frame, boot.url.as_str(), Milestone::Load).await.is_err() {
            boot.spoil("its load needs a request that cannot be recorded");
        }
        boot.run_what_is_due().await;
        // The recording has the chunks that the app imports as it starts, and `load` does not wait for those.
        let open = page.state.get::<OpenRequests>();
        while !open.all.is_open() && progress.race(open.all.opened()).await.is_ok() {
            boot.run_what_is_due().await;
        }
        if !open.all.is_open() {
            boot.spoil("it never stops loading");
        }
        boot.asked.borrow_mut().sort_by_key(|asked| asked.is_late);
        tine_web::cssom_view::page_areas(page);
        if tine_web::random_draws() != draws {
            boot.spoil("it draws from crypto");
        }
        if page.frames().iter().any(|frame| frame.loading.is_navigating()) {
            boot.spoil("it navigates by itself");
        }
        boot
    }

    pub fn spoil(&self, flaw: &'static str) {
        self.flaw.borrow_mut().get_or_insert(flaw);
    }

    /// Runs what would have run before a client could look: queued tasks, a frame, and timeouts without a delay.
    pub(super) async fn run_what_is_due(&self) {
        for _ in 0..MAX_DUE_ROUNDS {
            let_page_finish().await;
            rendering::run_requested_frame();
            let_page_finish().await;
            if tine_web::event_loop::is_idle() && !tine_web::event_loop::has_timer_within(NO_DELAY_MS, false) {
                return;
            }
            let _unless_it_has_closed = Progress::new(&self.page, 0.0).sleep(NO_DELAY_MS).await;
        }
    }

    fn cut_off(self: &Rc<Self>, context: &Context, recording: Rc<Recording>) {
        let (embargo, boot, recorded) = (Embargo::of(context), self.clone(), recording.clone());
        embargo.impose(move |request| {
            let is_local = matches!(request.url.scheme(), "data" | "blob") && request.requester != Requester::NewWorker;
            let must_wait = !(is_local || is_resource(request) && recorded.has(&request.url));
            if must_wait && request.is_synchronous {
                boot.spoil("it makes a synchronous request");
                return Err(NetError::FAILED);
            }
            boot.held.borrow_mut().extend(must_wait.then(|| request.clone()));
            Ok(must_wait)
        });
        let boot = self.clone();
        embargo.answer.replace(Some(Rc::new(move |request| {
            let Some((head, body)) = recording.answer(&request.url) else {
                boot.spoil("its load needs a request that cannot be recorded");
                return Some(Box::pin(std::future::ready(Err(NetError::FAILED))));
            };
            let is_late = recording.is_late(&request.url);
            boot.asked.borrow_mut().push(Asked {
                request: request.clone(),
                head: head.clone(),
                body: body.clone(),
                is_late,
            });
            Some(Box::pin(std::future::ready(Ok(head.into_response(body.into())))))
        })));
    }

    fn note(&self, event: BrowserEvent) {
        if self.is_adopted.get() || event.page().is_none_or(|page| page.context.id != self.page.context.id) {
            return;
        }
        let utter = |realm: Realm, method: Option<&str>, values: &[tine_js::Value]| {
            let (values, place) = (values.iter().copied().map(Held::new).collect(), realm.stack(1).pop());
            self.utterances.borrow_mut().push(Utterance {
                realm: Held::new(realm),
                console_method: method.map(Into::into),
                values,
                place,
            });
        };
        match event {
            BrowserEvent::Console { realm, method, arguments } => utter(realm, Some(method), arguments),
            BrowserEvent::Uncaught { realm, error, .. } => utter(realm, None, &[error]),
            BrowserEvent::DialogOpened { page, .. } => {
                self.spoil("it opens a dialog");
                page.answer_dialog(None);
            }
            BrowserEvent::PageOpened(_) | BrowserEvent::PageClosed(_) | BrowserEvent::Download { .. } => {
                self.spoil("it opens or closes a window")
            }
            BrowserEvent::FrameDetached(_) => self.spoil("it removes a frame"),
            BrowserEvent::Reached { frame, milestone: Milestone::Committed }
                if frame.id == self.page.id && self.has_committed.replace(true) =>
            {
                self.spoil("it navigates by itself")
            }
            _ => Retold::note(&mut self.hops.borrow_mut(), event),
        }
    }

    /// Those that it has got answers for.
    pub fn urls(&self) -> Vec<Url> {
        self.asked.borrow().iter().map(|asked| asked.request.url.clone()).collect()
    }

    /// Ends a page that is not adopted. What it has held is never sent.
    pub fn discard(&self) {
        self.page.context.close();
    }
}
