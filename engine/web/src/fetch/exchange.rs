use bytes::Bytes;
use http::HeaderMap;
use tine_net::NetError;

use super::{Mode, Request, ResponseHead};
use crate::browser::{self, BrowserEvent, Frame, Id, Page};
use crate::event_loop::{Gate, GateHold, clock, fast_forward};
use crate::prelude::*;

/// The requests of a page that have not ended.
#[derive(Default)]
pub struct OpenRequests {
    pub all: Gate,
    /// Those that may change something on a server.
    pub writes: Gate,
}

/// How far a request has come. The times are on the real clock.
pub struct Progress {
    pub first_url: Url,
    pub started_at: f64,
    /// Counts redirects, from 1.
    pub hop: u32,
    pub hop_started_at: f64,
    pub answered_at: f64,
    pub status: u16,
    pub is_from_cache: bool,
    /// Whether the page may learn more than when it started and ended.
    pub allows_timing: bool,
    /// Of the body, as is `decoded_size`.
    pub wire_size: usize,
    pub decoded_size: usize,
}

/// One request on its way, through all its redirects, as front ends see it.
pub struct Exchange {
    pub id: Id,
    pub page: Rc<Page>,
    pub frame: Rc<Frame>,
    /// As it stands for the current hop.
    pub request: Request,
    /// The request's headers with those that the browser adds before any interception.
    pub sent_headers: HeaderMap,
    /// Those that went to the server, after any interception. Empty if the current hop did not reach the network.
    pub wire_headers: RefCell<HeaderMap>,
    pub progress: Progress,
    holds: Vec<GateHold>,
}

impl Exchange {
    pub(super) fn new(id: Id, frame: &Rc<Frame>, request: Request) -> Exchange {
        let open = frame.page().state.get::<OpenRequests>();
        let holds = [open.all.hold(), fast_forward::forbid()]
            .into_iter()
            .chain((!request.method.is_safe()).then(|| open.writes.hold()))
            .collect();
        let mut exchange = Exchange::unheld(id, frame, request);
        exchange.holds = holds;
        exchange
    }

    /// One that is not under way, and so reports no end.
    pub(super) fn unheld(id: Id, frame: &Rc<Frame>, request: Request) -> Exchange {
        let (page, holds) = (frame.page(), Vec::new());
        let now = clock::real();
        Exchange {
            progress: Progress {
                first_url: request.url.clone(),
                started_at: now,
                hop: 0,
                hop_started_at: now,
                answered_at: now,
                status: 0,
                is_from_cache: false,
                allows_timing: false,
                wire_size: 0,
                decoded_size: 0,
            },
            id,
            page,
            frame: frame.clone(),
            request,
            sent_headers: HeaderMap::new(),
            wire_headers: RefCell::default(),
            holds,
        }
    }

    pub fn is_top_navigation(&self) -> bool {
        self.request.mode == Mode::Navigate && self.frame.id == self.page.id
    }

    pub(super) fn begin_hop(&mut self) {
        self.wire_headers.take();
        self.progress.hop += 1;
        self.progress.hop_started_at = clock::real();
    }

    pub(super) fn report_response(&mut self, head: &ResponseHead) {
        let is_listed = |origin: &url::Origin| {
            let mut listed = super::cors::list(&head.headers, http::HeaderName::from_static("timing-allow-origin"));
            *origin == head.url.origin() || listed.any(|item| item == "*" || item == origin.ascii_serialization())
        };
        self.progress.allows_timing = self.request.origin.as_ref().is_some_and(is_listed);
        self.progress.is_from_cache = head.source == tine_net::Source::Cache;
        (self.progress.status, self.progress.answered_at) = (head.status.as_u16(), clock::real());
        browser::emit(BrowserEvent::ResponseReceived { exchange: self, head });
    }

    /// <https://fetch.spec.whatwg.org/#concept-request-destination>
    pub fn destination_name(&self) -> &'static str {
        match self.request.destination.for_script() {
            _ if self.request.requester == super::Requester::NewWorker => "worker",
            "document" if !self.is_top_navigation() => "iframe",
            name => name,
        }
    }

    pub(super) fn report_wire_headers(&self, headers: &HeaderMap) {
        self.wire_headers.replace(headers.clone());
    }

    pub(super) fn report_chunk(&mut self, chunk: &Result<Option<Bytes>, NetError>, wire_size: usize) {
        self.progress.wire_size = wire_size;
        self.progress.decoded_size += chunk.iter().flatten().map(Bytes::len).sum::<usize>();
        match chunk {
            Ok(Some(data)) => browser::emit(BrowserEvent::DataReceived { exchange: self, data }),
            Ok(None) => self.end(None),
            Err(error) => self.end(Some(error)),
        }
    }

    pub(super) fn end(&mut self, error: Option<&NetError>) {
        if !std::mem::take(&mut self.holds).is_empty() {
            if error != Some(&NetError::ABORTED) {
                crate::performance::note_resource(self);
            }
            browser::emit(error.map_or(BrowserEvent::RequestFinished(self), |error| BrowserEvent::RequestFailed {
                exchange: self,
                error,
            }));
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.end(Some(&NetError::ABORTED));
    }
}
