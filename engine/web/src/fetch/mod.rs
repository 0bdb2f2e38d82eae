//! <https://fetch.spec.whatwg.org/>
//!
//! Every load goes through [`fetch`]: `window.fetch_resource(Request::new(url, Destination::Image)).await?.bytes().await`.

mod algorithm;
pub mod api;
mod cors;
mod exchange;
mod interception;
mod referrer;
mod request;
mod response;

pub use algorithm::fetch;
pub use exchange::{Exchange, OpenRequests};
pub use interception::{Interception, Interceptor};
pub use referrer::ReferrerPolicy;
pub use request::{CacheMode, Credentials, Destination, Mode, Redirect, Request, Requester};
pub use response::{Response, ResponseHead, ResponseKind};
