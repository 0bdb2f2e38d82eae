//! <https://fetch.spec.whatwg.org/>
//!
//! Every load goes through [`fetch`]: `window.fetch_resource(Request::new(url, Destination::Image)).await?.bytes().await`.

mod algorithm;
pub mod api;
mod cors;
mod embargo;
mod exchange;
mod http;
mod interception;
mod local;
mod network;
mod outgoing;
mod preloads;
mod referrer;
mod request;
mod response;
mod retelling;

pub use algorithm::fetch;
pub use embargo::Embargo;
pub use exchange::{Exchange, OpenRequests, Progress};
pub use interception::{Challenge, Interception, Interceptor, StandIn};
pub use network::{Login, Network};
pub(crate) use preloads::preload;
pub use referrer::ReferrerPolicy;
pub(crate) use request::Attributes;
pub use request::{CacheMode, Credentials, Destination, Mode, Redirect, Request, Requester};
pub use response::{Response, ResponseHead, ResponseKind};
pub use retelling::Retold;

/// Reads a body that nobody wants, so that its connection can be used again and the cache can keep it.
fn discard(mut body: tine_net::Body) {
    const MAX_BYTES: usize = 64 << 10;
    crate::event_loop::spawn(async move {
        while body.wire_size() < MAX_BYTES && matches!(body.next().await, Ok(Some(_))) {}
    });
}
