//! <https://fetch.spec.whatwg.org/>
//!
//! Every load goes through [`fetch`]: `window.fetch_resource(Request::new(url, Destination::Image)).await?.bytes().await`.

mod algorithm;
mod cors;
mod exchange;
mod interception;
mod request;
mod response;

pub use algorithm::fetch;
pub use exchange::{Exchange, OpenRequests};
pub use interception::{Interception, Interceptor};
pub use request::{Credentials, Destination, Mode, Redirect, Request};
pub use response::{Response, ResponseHead, ResponseKind};
