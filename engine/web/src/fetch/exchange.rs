use bytes::Bytes;
use http::HeaderMap;
use tine_net::NetError;

use super::Request;
use crate::browser::{self, BrowserEvent, Frame, Id, Page};
use crate::event_loop::{Gate, GateHold};
use crate::prelude::*;

/// The requests of a page that have not ended.
#[derive(Default)]
pub struct OpenRequests {
    pub all: Gate,
    /// Those that may change something on a server.
    pub writes: Gate,
}

/// One request on its way, through all its redirects, as front ends see it.
pub struct Exchange {
    pub id: Id,
    pub page: Rc<Page>,
    pub frame: Rc<Frame>,
    /// As it stands for the current hop.
    pub request: Request,
    /// The request's headers with those that the browser adds.
    pub sent_headers: HeaderMap,
    /// Those that went to the server, after any interception. Empty if the current hop did not reach the network.
    pub wire_headers: RefCell<HeaderMap>,
    holds: Vec<GateHold>,
}

impl Exchange {
    pub(super) fn new(id: Id, frame: &Rc<Frame>, request: Request) -> Exchange {
        let page = frame.page();
        let open = page.state.get::<OpenRequests>();
        let holds =
            std::iter::once(open.all.hold()).chain((!request.method.is_safe()).then(|| open.writes.hold())).collect();
        Exchange {
            id,
            page,
            frame: frame.clone(),
            request,
            sent_headers: HeaderMap::new(),
            wire_headers: RefCell::default(),
            holds,
        }
    }

    pub(super) fn report_wire_headers(&self, headers: &HeaderMap) {
        self.wire_headers.replace(headers.clone());
    }

    pub(super) fn report_chunk(&mut self, chunk: &Result<Option<Bytes>, NetError>) {
        match chunk {
            Ok(Some(data)) => browser::emit(BrowserEvent::DataReceived { exchange: self, data }),
            Ok(None) => self.end(None),
            Err(error) => self.end(Some(error)),
        }
    }

    pub(super) fn end(&mut self, error: Option<&NetError>) {
        if !std::mem::take(&mut self.holds).is_empty() {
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
