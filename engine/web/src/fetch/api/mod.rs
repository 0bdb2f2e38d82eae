//! <https://fetch.spec.whatwg.org/#fetch-api>

mod body;
mod headers;
mod incoming;
mod multipart;
mod record;
mod request;
mod response;

pub(crate) use body::{Extracted, extract};
pub use headers::is_forbidden_request_header;
pub(crate) use headers::{joined_header, parse_header, visible_headers};
pub(crate) use incoming::Incoming;
pub(crate) use record::{BodyReader, ResponseRecord};
pub(crate) use request::RequestInfo;
pub use request::RequestObject;
pub(crate) use request::normalize_method;
pub use response::ResponseObject;

use futures::channel::oneshot;
use tine_net::NetError;

use self::request::RequestInit;
use super::{Destination, Mode, Request, Response};
use crate::dom::events::AbortSignal;
use crate::event_loop;
use crate::html::navigator::Navigator;
use crate::prelude::*;

/// As in Chromium, a request with a larger body may not outlive its document.
const MAX_KEEPALIVE_BYTES: usize = 64 * 1024;

fn may_outlive(request: &Request) -> bool {
    request.body.as_ref().is_none_or(|body| body.len() <= MAX_KEEPALIVE_BYTES)
}

/// Sends a request that goes on when its document ends.
async fn fetch_kept_alive(realm: &Held<Realm>, request: Request, signal: &AbortSignal) -> Result<Response, NetError> {
    may_outlive(&request).then_some(()).ok_or(NetError::FAILED)?;
    let (fetching, (reply, replied)) = (GlobalScope::fetch(realm.get(), request), oneshot::channel());
    let work = event_loop::spawn(async { drop(reply.send(fetching.await)) });
    signal.on_abort(move |_| work.cancel());
    work.poll();
    replied.await.unwrap_or(Err(NetError::ABORTED))
}

/// Sends a request whose answer nobody wants, even if its document ends. Returns whether it was accepted.
pub(crate) fn send_ping(window: &Window, request: Request) -> bool {
    let Some(frame) = window.frame().filter(|_| may_outlive(&request)) else { return false };
    let request = request.from_window(window);
    let send = async move { super::fetch(&frame, crate::browser::Id::next(), request).await?.bytes().await };
    event_loop::spawn(async { drop(send.await) }).poll();
    true
}

#[interface]
impl GlobalScope {
    /// <https://fetch.spec.whatwg.org/#fetch-method>
    #[method("fetch")]
    fn fetch_for_script(&self, realm: Realm, input: RequestInfo, init: RequestInit) -> Result<Promise> {
        let object = Gc::new(RequestObject::construct(realm, input, init)?);
        object.signal.throw_if_aborted()?;
        let (promise, signal) = (Held::new(Promise::new(realm)), object.signal.clone());
        let (settled, realm) = (promise.clone(), Held::new(realm));
        let request = object.outgoing();
        let work = self.spawn(async move {
            let response = async {
                let request = request.await?;
                let sent = match object.is_kept_alive() {
                    true => fetch_kept_alive(&realm, request, &object.signal).await,
                    false => GlobalScope::fetch(realm.get(), request).await,
                };
                sent.map(|response| ResponseObject::from_network(realm.get(), response, &object))
                    .map_err(|_| Throw::type_error("Failed to fetch"))
            };
            settled.get().settle(response.await);
        });
        let result = promise.get();
        signal.on_abort(move |reason| {
            work.cancel();
            promise.get().reject(reason);
        });
        work.poll();
        Ok(result)
    }
}

#[interface]
impl Navigator {
    /// <https://w3c.github.io/beacon/>
    fn send_beacon(&self, realm: Realm, url: &str, data: Option<Value>) -> Result<bool> {
        let url = GlobalScope::parse_url(realm, url).filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut request = Request::new(
            url.ok_or_else(|| Throw::type_error("The URL argument is ill-formed or unsupported."))?,
            Destination::Ping,
        );
        request.method = http::Method::POST;
        if let Some(data) = data.filter(|data| !data.is_null()) {
            let Extracted { bytes, content_type } = extract(realm, data)?;
            request
                .headers
                .extend(content_type.and_then(|kind| Some((http::header::CONTENT_TYPE, kind.parse().ok()?))));
            request.body = Some(bytes);
        }
        if !super::cors::unsafe_header_names(&request).is_empty() {
            request.mode = Mode::Cors;
        }
        Ok(send_ping(&self.window, request))
    }
}
