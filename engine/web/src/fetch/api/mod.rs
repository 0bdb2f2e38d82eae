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
pub(crate) use headers::{ByteString, parse_header, visible_headers};
pub(crate) use incoming::Incoming;
pub(crate) use record::{BodyReader, ResponseRecord};
pub(crate) use request::RequestInfo;
pub use request::RequestObject;
pub(crate) use request::normalize_method;
pub use response::ResponseObject;

use self::request::RequestInit;
use super::{Destination, Mode, Request};
use crate::html::navigator::Navigator;
use crate::prelude::*;

/// As in Chromium, larger beacons are refused.
const MAX_BEACON_BYTES: usize = 64 * 1024;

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
                let sent = GlobalScope::fetch(realm.get(), request.await?).await;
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
        let frame =
            self.window.frame().filter(|_| request.body.as_ref().is_none_or(|body| body.len() <= MAX_BEACON_BYTES));
        let Some(frame) = frame else { return Ok(false) };
        // It has no owner, so that it outlives the document.
        let request = request.from_window(&self.window);
        let send = async move { super::fetch(&frame, crate::browser::Id::next(), request).await?.bytes().await };
        crate::event_loop::spawn(async { drop(send.await) }).poll();
        Ok(true)
    }
}
