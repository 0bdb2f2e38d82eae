//! The documents and subresources that a server gave to one load.

use std::rc::Weak;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::{HeaderName, HeaderValue, Method, StatusCode, Version};
use serde::{Deserialize, Serialize};
use tine_net::Source;
use tine_web::browser::{self, BrowserEvent, Id, Milestone};
use tine_web::fetch::{Destination, Exchange, Request, Requester, ResponseHead};
use url::{Position, Url};

use crate::prelude::*;

/// A larger load is not recorded.
const MAX_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
struct Entry {
    status: u16,
    status_text: String,
    is_http2: bool,
    /// The values, like the body, are in Base64.
    headers: Vec<(String, String)>,
    body: String,
    /// It came after `load`.
    is_late: bool,
}

/// By URL.
#[derive(Serialize, Deserialize, Default)]
pub struct Recording(FxHashMap<String, Entry>);

pub(super) fn key(url: &Url) -> &str {
    &url[..Position::AfterQuery]
}

/// Whether the markup or a style can ask for it. What a script sends for its own use is never recorded.
pub(super) fn is_resource(request: &Request) -> bool {
    use Destination::*;
    request.method == Method::GET
        && matches!(request.destination, Document | Script | Style | Image | Font)
        && matches!(request.requester, Requester::Page | Requester::Parser)
}

impl Recording {
    pub(super) fn has(&self, url: &Url) -> bool {
        self.0.contains_key(key(url))
    }

    pub(super) fn is_late(&self, url: &Url) -> bool {
        self.0.get(key(url)).is_some_and(|entry| entry.is_late)
    }

    pub(super) fn answer(&self, url: &Url) -> Option<(ResponseHead, Bytes)> {
        let Entry { status, status_text, is_http2, headers, body, .. } = self.0.get(key(url))?;
        let header = |(name, value): &(String, String)| {
            HeaderName::try_from(name).ok().zip(HeaderValue::try_from(BASE64_STANDARD.decode(value).ok()?).ok())
        };
        let head = ResponseHead {
            url: url.clone(),
            status: StatusCode::from_u16(*status).ok()?,
            status_text: status_text.clone(),
            version: if *is_http2 { Version::HTTP_2 } else { Version::HTTP_11 },
            headers: headers.iter().map(header).collect::<Option<_>>()?,
            source: Source::Server(None),
        };
        Some((head, BASE64_STANDARD.decode(body).ok()?.into()))
    }
}

/// Records a page's load until it is dropped.
#[derive(Default)]
pub struct Recorder {
    /// The scripts that are on their way.
    awaited: RefCell<FxHashSet<Id>>,
    /// How many were done at `load`.
    on_time: Cell<Option<usize>>,
    open: RefCell<FxHashMap<Id, (ResponseHead, Vec<Bytes>)>>,
    done: RefCell<Vec<(ResponseHead, Vec<Bytes>)>>,
}

impl Recorder {
    pub fn start(page: &Page) -> Rc<Recorder> {
        let (recorder, page) = (Rc::<Recorder>::default(), page.id);
        let listening: Weak<Recorder> = Rc::downgrade(&recorder);
        browser::subscribe(move |event| {
            listening
                .upgrade()
                .filter(|_| event.page().is_some_and(|own| own.id == page))
                .inspect(|recorder| recorder.note(event));
        });
        recorder
    }

    /// Whether a script is on its way, such as a chunk that an app imports as it starts.
    pub fn awaits_script(&self) -> bool {
        !self.awaited.borrow().is_empty()
    }

    pub fn count(&self) -> usize {
        self.done.borrow().len()
    }

    fn note(&self, event: BrowserEvent) {
        match event {
            BrowserEvent::Reached { frame, milestone: Milestone::Load } if frame.parent().is_none() => {
                self.on_time.update(|count| count.or(Some(self.count())))
            }
            BrowserEvent::RequestSent { exchange: Exchange { id, request, .. }, .. }
                if is_resource(request) && request.destination == Destination::Script =>
            {
                self.awaited.borrow_mut().insert(*id);
            }
            BrowserEvent::RequestFinished(exchange) | BrowserEvent::RequestFailed { exchange, .. } => {
                self.awaited.borrow_mut().remove(&exchange.id);
            }
            _ => {}
        }
        let is_wanted = |exchange: &Exchange, head: &ResponseHead| {
            is_resource(&exchange.request) && matches!(head.source, Source::Server(_))
        };
        let (mut open, mut done) = (self.open.borrow_mut(), self.done.borrow_mut());
        match event {
            BrowserEvent::RequestSent { exchange, redirect: Some(head) } if is_wanted(exchange, head) => {
                done.push((head.clone(), Vec::new()))
            }
            BrowserEvent::ResponseReceived { exchange, head } if is_wanted(exchange, head) => {
                drop(open.insert(exchange.id, (head.clone(), Vec::new())))
            }
            BrowserEvent::DataReceived { exchange, data } => {
                open.get_mut(&exchange.id).into_iter().for_each(|(_, chunks)| chunks.push(data.clone()))
            }
            BrowserEvent::RequestFinished(exchange) => done.extend(open.remove(&exchange.id)),
            // A page does not read the body of a resource that the server refuses.
            BrowserEvent::RequestFailed { exchange, .. } => {
                done.extend(open.remove(&exchange.id).filter(|(head, _)| !head.status.is_success()))
            }
            _ => {}
        }
    }

    pub fn finish(&self) -> Option<Recording> {
        let done = self.done.take();
        let entry = |(index, (head, chunks)): (usize, (ResponseHead, Vec<Bytes>))| {
            let is_late = self.on_time.get().is_some_and(|count| index >= count);
            let headers =
                head.headers.iter().map(|(name, value)| (name.to_string(), BASE64_STANDARD.encode(value))).collect();
            let (status, is_http2, body) =
                (head.status.as_u16(), head.version == Version::HTTP_2, BASE64_STANDARD.encode(chunks.concat()));
            (
                key(&head.url).to_owned(),
                Entry { status, status_text: head.status_text, is_http2, headers, body, is_late },
            )
        };
        let size: usize = done.iter().flat_map(|(_, chunks)| chunks).map(Bytes::len).sum();
        (size <= MAX_BYTES).then(|| Recording(done.into_iter().enumerate().rev().map(entry).collect()))
    }
}
