//! Keeps the events of requests, to report them later to a front end that was not there.

use bytes::Bytes;
use http::HeaderMap;
use tine_net::NetError;

use super::{Exchange, Request, ResponseHead};
use crate::browser::{self, BrowserEvent, Frame, Id};
use crate::prelude::*;

/// One hop of a request.
pub struct Retold {
    pub id: Id,
    pub frame: Rc<Frame>,
    pub request: Request,
    pub head: Option<ResponseHead>,
    sent_headers: HeaderMap,
    wire_headers: HeaderMap,
    chunks: Vec<Bytes>,
    /// `None` if it was redirected, or is still open.
    end: Option<Result<(), NetError>>,
}

impl Retold {
    pub fn note(hops: &mut Vec<Retold>, event: BrowserEvent) {
        use BrowserEvent::*;
        let mut change = |exchange: &Exchange, change: &dyn Fn(&mut Retold)| {
            hops.iter_mut().rfind(|hop| hop.id == exchange.id).map(change)
        };
        let mut answer = |exchange: &Exchange, head: &ResponseHead| {
            change(exchange, &|hop| {
                (hop.head, hop.wire_headers) = (Some(head.clone()), exchange.wire_headers.borrow().clone())
            })
        };
        match event {
            RequestSent { exchange, redirect } => {
                redirect.map(|head| answer(exchange, head));
                let (frame, request, sent_headers) =
                    (exchange.frame.clone(), exchange.request.clone(), exchange.sent_headers.clone());
                let (head, wire_headers, chunks, end) = Default::default();
                hops.push(Retold { id: exchange.id, frame, request, head, sent_headers, wire_headers, chunks, end });
            }
            ResponseReceived { exchange, head } => drop(answer(exchange, head)),
            DataReceived { exchange, data } => drop(change(exchange, &|hop| hop.chunks.push(data.clone()))),
            RequestFinished(exchange) => drop(change(exchange, &|hop| hop.end = Some(Ok(())))),
            RequestFailed { exchange, error } => drop(change(exchange, &|hop| hop.end = Some(Err(error.clone())))),
            _ => {}
        }
    }

    /// A request that is still open goes on reporting by itself.
    pub fn tell(hops: Vec<Retold>) {
        for (index, hop) in hops.iter().enumerate() {
            let mut exchange = Exchange::unheld(hop.id, &hop.frame, hop.request.clone());
            let previous = hops[..index].iter().rfind(|other| other.id == hop.id);
            exchange.sent_headers = hop.sent_headers.clone();
            exchange.wire_headers.replace(previous.map(|previous| previous.wire_headers.clone()).unwrap_or_default());
            exchange.progress.wire_size = hop.chunks.iter().map(Bytes::len).sum();
            let exchange = &exchange;
            browser::emit(BrowserEvent::RequestSent {
                exchange,
                redirect: previous.and_then(|previous| previous.head.as_ref()),
            });
            exchange.wire_headers.replace(hop.wire_headers.clone());
            if let Some(head) = hop.head.as_ref().filter(|_| hops[index + 1..].iter().all(|other| other.id != hop.id)) {
                browser::emit(BrowserEvent::ResponseReceived { exchange, head });
            }
            hop.chunks.iter().for_each(|data| browser::emit(BrowserEvent::DataReceived { exchange, data }));
            match &hop.end {
                Some(Ok(())) => browser::emit(BrowserEvent::RequestFinished(exchange)),
                Some(Err(error)) => browser::emit(BrowserEvent::RequestFailed { exchange, error }),
                None => {}
            }
        }
    }
}
