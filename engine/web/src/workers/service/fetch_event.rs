//! Lets a service worker answer a request: <https://w3c.github.io/ServiceWorker/#handle-fetch>

use futures::channel::oneshot;
use http::header;
use tine_net::{Body, NetError, Source};

use super::clients::ClientRecord;
use super::errand::{Environment, Reply};
use super::events::{Ending, ExtendableEvent};
use super::registry::{Registry, Slot};
use super::{jobs, lifecycle};
use crate::event_loop;
use crate::fetch::api::{BodyReader, RequestObject, ResponseObject, ResponseRecord};
use crate::fetch::{Exchange, Mode, Redirect, ResponseHead, ResponseKind};
use crate::prelude::*;

/// How long after a navigation its worker is checked for an update, as in Chromium.
const UPDATE_DELAY_MS: f64 = 1000.0;

/// `None` leaves the request to the network.
type Answer = Result<Option<(ResponseRecord, Body)>, NetError>;

/// Gives `None` unless a service worker responds. `redirect` is the response that led to this hop.
pub async fn handle_fetch(
    exchange: &Exchange,
    redirect: Option<&ResponseHead>,
) -> Result<Option<(ResponseKind, ResponseHead, Body)>, NetError> {
    let (Exchange { request, frame, page, .. }, is_navigation) = (exchange, exchange.request.mode == Mode::Navigate);
    let registry = Registry::of(&page.context);
    let is_eligible = matches!(request.url.scheme(), "http" | "https")
        && !request.is_synchronous
        && (is_navigation || redirect.is_none_or(|head| head.source == Source::ServiceWorker));
    if registry.registrations.borrow().is_empty() || !is_eligible || page.emulation.borrow().bypasses_service_workers {
        return Ok(None);
    }
    let client = match is_navigation {
        true => {
            let covering = registry.covering(&request.url).filter(|found| found.get(Slot::Active).is_some());
            ClientRecord::reserve(frame, exchange.id, covering)
        }
        false => ClientRecord::of(frame),
    };
    let Some(registration) = client.registration() else { return Ok(None) };
    let Some(version) = lifecycle::activated(&registration).await else { return Ok(None) };

    let mut shown = request.clone();
    shown.headers.extend(request.browser_headers.clone());
    shown.headers.extend(exchange.sent_headers.get(header::ACCEPT).map(|accept| (header::ACCEPT, accept.clone())));
    if is_navigation {
        shown.redirect = Redirect::Manual;
        let asker = Environment::Worker(version.clone());
        version.spawn(async move {
            event_loop::sleep(UPDATE_DELAY_MS).await;
            jobs::update(asker, registration.scope.clone(), Reply::default());
        });
    }
    let ((reply, answer), redirects, destination) = (oneshot::channel(), shown.redirect, exchange.destination_name());
    let ids = if is_navigation { [String::new(), client.id.clone()] } else { [client.id.clone(), String::new()] };
    let event = version.dispatch(move |realm, ending| {
        let object = RequestObject::showing(shown, destination);
        FetchEvent::run(realm, object, ids, reply, ending)
    });
    version.spawn(async { _ = event.await });

    let Some((record, body)) = answer.await.unwrap_or(Err(NetError::FAILED))? else { return Ok(None) };
    let kind = record.kind();
    let is_usable = match kind {
        ResponseKind::Basic => true,
        ResponseKind::Cors => request.mode != Mode::SameOrigin,
        ResponseKind::Opaque => request.mode == Mode::NoCors,
        ResponseKind::OpaqueRedirect => redirects == Redirect::Manual,
    };
    let is_usable = is_usable && (redirects == Redirect::Follow || !record.status.was_redirected);
    let head = record.into_head(&request.url).filter(|_| is_usable).ok_or(NetError::FAILED)?;
    Ok(Some(match is_navigation {
        true => (ResponseKind::Basic, ResponseHead { url: request.url.clone(), ..head }, body),
        false => (kind, head, body),
    }))
}

#[derive(Dictionary)]
struct FetchEventInit {
    base: EventInit,
    client_id: String,
    #[member(required)]
    request: Gc<RequestObject>,
    resulting_client_id: String,
}

#[derive(Native)]
struct FetchEvent {
    base: ExtendableEvent,
    request: Gc<RequestObject>,
    client_id: String,
    resulting_client_id: String,
    /// Taken by whoever answers.
    reply: RefCell<Option<oneshot::Sender<Answer>>>,
}

impl FetchEvent {
    fn run(realm: Realm, request: RequestObject, ids: [String; 2], reply: oneshot::Sender<Answer>, ending: Ending) {
        let [client_id, resulting_client_id] = ids;
        let event = Gc::new(FetchEvent {
            base: ExtendableEvent::on(Event::new("fetch", EventInit::CANCELABLE)),
            request: Gc::new(request),
            client_id,
            resulting_client_id,
            reply: RefCell::new(Some(reply)),
        });
        ExtendableEvent::run(realm, &event, ending);
        let fallback = if event.default_prevented() { Err(NetError::FAILED) } else { Ok(None) };
        if let Some(reply) = event.reply.take() {
            let _ = reply.send(fallback);
        }
    }
}

async fn send_response((record, reader): (ResponseRecord, Option<BodyReader>), reply: oneshot::Sender<Answer>) {
    let Some(reader) = reader else { return drop(reply.send(Ok(Some((record, bytes::Bytes::new().into()))))) };
    let (chunks, body) = Body::channel();
    let _ = reply.send(Ok(Some((record, body))));
    loop {
        let chunk = reader.next().await.map_err(|_| NetError::FAILED);
        let is_last = !matches!(chunk, Ok(Some(_)));
        if chunks.send(chunk).await.is_err() || is_last {
            return;
        }
    }
}

#[interface]
impl FetchEvent {
    #[constructor]
    fn construct(kind: &str, init: FetchEventInit) -> FetchEvent {
        let FetchEventInit { base, client_id, request, resulting_client_id } = init;
        let base = ExtendableEvent::on(Event::untrusted(kind, base));
        FetchEvent { base, request, client_id, resulting_client_id, reply: RefCell::default() }
    }

    fn respond_with(this: Gc<Self>, realm: Realm, response: Value) -> Result<()> {
        let refusal = || Throw::dom("InvalidStateError", "The event has finished, or has already been responded to.");
        let (reply, held) = (this.reply.take().ok_or_else(refusal)?, Held::new(realm));
        this.extend();
        this.stop_immediate_propagation();
        Promise::settled(realm, Ok(response)).then(move |outcome| {
            let parts = outcome.and_then(|response| Gc::<ResponseObject>::from_js(held.get(), response)?.dismantle());
            GlobalScope::of(held.get()).spawn(async move {
                match parts {
                    Ok(parts) => send_response(parts, reply).await,
                    Err(_) => drop(reply.send(Err(NetError::FAILED))),
                }
                this.release();
            });
        });
        Ok(())
    }

    /// Navigations are never preloaded.
    #[get]
    fn preload_response(&self, realm: Realm) -> Promise {
        Promise::settled(realm, Ok(()))
    }
}

getters!(FetchEvent, |event| {
    request: &event.request,
    clientId: &event.client_id,
    resultingClientId: &event.resulting_client_id,
});
