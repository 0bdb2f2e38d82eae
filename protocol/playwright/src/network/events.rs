//! Follows a page's requests, and reports those that the client listens to.

use std::collections::VecDeque;
use std::rc::Weak;

use tine_net::NetError;
use tine_web::event_loop::clock;
use tine_web::fetch::{Destination, Exchange, ResponseHead};

use super::Hop;
use crate::prelude::*;

methods!(["Page"] {
    "requests" => async |call: &Call, _: NoParams| {
        let recent = call.page()?.state.get::<Recent>().0.borrow().clone();
        Ok(json!({ "requests": recent.iter().map(Hop::guid).filter(Guid::exists).collect::<Vec<_>>() }))
    },
});

submit!(Listener(follow));

const MAX_RECENT_REQUESTS: usize = 100;

/// Past this, the oldest bodies are forgotten.
const MAX_KEPT_BYTES: usize = 200 << 20;

#[derive(Default)]
struct Traffic {
    open: RefCell<FxHashMap<Id, Rc<Hop>>>,
    /// Oldest first, with the size of each part of a body.
    kept: RefCell<VecDeque<(Weak<Hop>, usize)>>,
    kept_bytes: Cell<usize>,
}

static TRAFFIC: Local<Traffic> = Local::new(Traffic::default);

#[derive(Default)]
struct Recent(RefCell<VecDeque<Rc<Hop>>>);

impl Hop {
    pub fn of(exchange: &Exchange) -> Option<Rc<Hop>> {
        TRAFFIC.get().open.borrow().get(&exchange.id).cloned()
    }

    fn report(self: &Rc<Hop>, event: &str, params: impl FnOnce() -> Json) {
        let is_known = self.is_announced()
            || self.is_navigation
            || self.previous.as_ref().is_some_and(|previous| previous.is_announced());
        if (is_known || PageState::wants(&self.page, event)) && self.guid().exists() {
            let mut params = params();
            params["page"] = json!(self.page_guid());
            ContextState::of(&self.page.context).guid().emit(event, params);
        }
    }

    fn keep(self: &Rc<Hop>, data: &Bytes) {
        let (traffic, mut kept) = (TRAFFIC.get(), TRAFFIC.get().kept.borrow_mut());
        self.chunks.borrow_mut().iter_mut().for_each(|chunks| chunks.push(data.clone()));
        kept.push_back((Rc::downgrade(self), data.len()));
        traffic.kept_bytes.update(|bytes| bytes + data.len());
        while let Some((oldest, size)) =
            kept.pop_front_if(|(oldest, _)| traffic.kept_bytes.get() > MAX_KEPT_BYTES || oldest.strong_count() == 0)
        {
            oldest.upgrade().map(|hop| hop.chunks.take());
            traffic.kept_bytes.update(|bytes| bytes - size);
        }
    }

    fn receive(self: &Rc<Hop>, exchange: &Exchange, head: &ResponseHead) {
        let sent = exchange.wire_headers.borrow();
        if !sent.is_empty() {
            self.final_headers.replace(Some(sent.clone()));
        }
        self.head.get_or_init(|| (head.clone(), clock::wall() - self.started_at));
        self.report("response", || json!({ "response": self.response_guid() }));
    }

    fn finish(self: &Rc<Hop>, error: Option<&NetError>) {
        let (failure, elapsed) =
            (self.end.get_or_init(|| error.map(NetError::to_string)), clock::wall() - self.started_at);
        self.elapsed_ms.set(elapsed);
        match failure {
            Some(text) => self.report(
                "requestFailed",
                || json!({ "request": self.guid(), "failureText": text, "responseEndTiming": elapsed }),
            ),
            None => self.report(
                "requestFinished",
                || json!({ "request": self.guid(), "response": self.response_guid(), "responseEndTiming": elapsed }),
            ),
        }
    }
}

fn begin(exchange: &Exchange, redirect: Option<&ResponseHead>) {
    let previous = Hop::of(exchange);
    if let Some((previous, head)) = previous.as_ref().zip(redirect) {
        previous.receive(exchange, head);
        previous.finish(None);
    }
    let hop = Rc::new(Hop::new(exchange, previous));
    TRAFFIC.get().open.borrow_mut().insert(hop.id, hop.clone());
    crate::recording::note_request(&hop);
    let recent = hop.page.state.get::<Recent>();
    let mut recent = recent.0.borrow_mut();
    if recent.len() == MAX_RECENT_REQUESTS {
        recent.pop_front();
    }
    recent.push_back(hop.clone());
    if hop.is_navigation {
        FrameState::of(&hop.frame).latest_request.replace(Some(hop.clone()));
    }
    crate::frame::count_request(&hop.frame, hop.id, exchange.request.destination != Destination::EventSource);
    hop.report("request", || json!({ "request": hop.guid() }));
}

fn end(exchange: &Exchange, error: Option<&NetError>) {
    let Some(hop) = TRAFFIC.get().open.borrow_mut().remove(&exchange.id) else { return };
    hop.wire_size.set(if exchange.progress.is_from_cache { 0 } else { exchange.progress.wire_size });
    crate::frame::count_request(&hop.frame, hop.id, false);
    hop.finish(error);
    if let Some(error) =
        error.filter(|_| hop.is_navigation && hop.frame.loading.loader.get() != hop.id && hop.is_announced())
    {
        let hint = if *error == NetError::ABORTED { "; maybe frame was detached?" } else { "" };
        crate::frame::report_failed_navigation(&hop.frame, &hop, format!("{error}{hint}"));
    }
}

fn follow(page: &Rc<Page>, event: BrowserEvent) {
    match event {
        BrowserEvent::RequestSent { exchange, redirect } => {
            let is_shown = PageState::of(page).is_tab() || PageState::of(page).service_worker.borrow().is_some();
            if is_shown
                && exchange.request.destination != Destination::Preflight
                && exchange.request.url.scheme() != "data"
            {
                begin(exchange, redirect);
            }
        }
        BrowserEvent::ResponseReceived { exchange, head } => {
            Hop::of(exchange).into_iter().for_each(|hop| hop.receive(exchange, head))
        }
        BrowserEvent::DataReceived { exchange, data } => Hop::of(exchange).into_iter().for_each(|hop| hop.keep(data)),
        BrowserEvent::RequestFinished(exchange) => end(exchange, None),
        BrowserEvent::RequestFailed { exchange, error } => end(exchange, Some(error)),
        // These hold the page, which holds them.
        BrowserEvent::PageClosed(_) => {
            page.state.get::<Recent>().0.take();
            FrameState::of(&page.main_frame).forget_requests();
        }
        BrowserEvent::FrameDetached(frame) => FrameState::of(frame).forget_requests(),
        _ => {}
    }
}
