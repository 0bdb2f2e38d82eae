//! The scripts and stylesheets that a template booted from, so that a fork can tell when the app has been deployed anew.

mod names;
mod recheck;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use http::{HeaderMap, HeaderValue, Method, header};
pub use recheck::find_change;
use tine_js::Local;
use tine_net::Source as Supplier;
use tine_web::browser::{self, BrowserEvent, Context, Id};
use tine_web::fetch::{Destination, Exchange, ResponseHead};
use url::Url;

/// A response, and how to ask for it again.
struct Source {
    url: Url,
    /// With the cookies of that moment. A sign-in page, for one, answers differently once its form has been sent.
    headers: HeaderMap,
    etag: Option<HeaderValue>,
    is_document: bool,
    /// [`names::fingerprint`] of the body.
    marks: Vec<String>,
}

/// Kept in a context's state.
#[derive(Default)]
struct Sources {
    is_recording: Cell<bool>,
    is_unwanted: Cell<bool>,
    arriving: RefCell<HashMap<Id, (Source, Vec<u8>)>>,
    /// The last document of a page, and every script and stylesheet.
    known: RefCell<Vec<Source>>,
}

pub struct Recording(Rc<Sources>);

impl Drop for Recording {
    fn drop(&mut self) {
        self.0.is_recording.set(false);
        self.0.arriving.take();
    }
}

/// `is_wanted` is `None` to do as the base profile did.
pub fn record(context: &Context, is_wanted: Option<bool>) -> Recording {
    static SUBSCRIPTION: Local<()> = Local::new(|| browser::subscribe(follow));
    SUBSCRIPTION.get();
    let sources = context.state.get::<Sources>();
    sources.is_unwanted.set(is_wanted.map_or(sources.is_unwanted.get(), |is_wanted| !is_wanted));
    sources.is_recording.set(true);
    Recording(sources)
}

fn wanted() -> Vec<(Rc<Context>, Rc<Sources>)> {
    let all = browser::contexts().into_iter().map(|context| (context.clone(), context.state.get::<Sources>()));
    all.filter(|(_, sources)| !sources.is_unwanted.get() && !sources.known.borrow().is_empty()).collect()
}

pub fn exist() -> bool {
    !wanted().is_empty()
}

fn follow(event: BrowserEvent) {
    let recorder =
        |exchange: &Exchange| Some(exchange.page.context.state.get::<Sources>()).filter(|own| own.is_recording.get());
    match event {
        BrowserEvent::ResponseReceived { exchange, head } => {
            recorder(exchange).inspect(|sources| sources.begin(exchange, head));
        }
        BrowserEvent::DataReceived { exchange, data } => {
            let extend = |sources: Rc<Sources>| {
                _ = sources.arriving.borrow_mut().entry(exchange.id).and_modify(|own| own.1.extend(data))
            };
            recorder(exchange).into_iter().for_each(extend);
        }
        BrowserEvent::RequestFinished(exchange) => {
            recorder(exchange).inspect(|sources| sources.finish(exchange.id));
        }
        _ => {}
    }
}

impl Sources {
    fn begin(&self, exchange: &Exchange, head: &ResponseHead) {
        let (request, is_document) = (&exchange.request, exchange.is_top_navigation());
        if is_document {
            self.known.borrow_mut().retain(|source| !source.is_document);
        }
        let is_code = is_document || matches!(request.destination, Destination::Script | Destination::Style);
        let is_from_server = matches!(head.source, Supplier::Server(_) | Supplier::Cache);
        if is_code && is_from_server && request.method == Method::GET && head.status.is_success() {
            let mut headers = exchange.sent_headers.clone();
            headers.extend(exchange.wire_headers.borrow().clone());
            headers.remove(header::IF_NONE_MATCH);
            headers.remove(header::IF_MODIFIED_SINCE);
            let etag = head.headers.get(header::ETAG).cloned();
            let source = Source { url: head.url.clone(), headers, etag, is_document, marks: Vec::new() };
            self.arriving.borrow_mut().insert(exchange.id, (source, Vec::new()));
        }
    }

    fn finish(&self, id: Id) {
        if let Some((mut source, body)) = self.arriving.borrow_mut().remove(&id) {
            source.marks = names::fingerprint(&body, source.is_document);
            let mut known = self.known.borrow_mut();
            known.retain(|other| other.url != source.url);
            known.push(source);
        }
    }
}
