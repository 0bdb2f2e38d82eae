//! Single HTTP exchanges, the cache and the cookie jar. Redirects, CORS and the rest of Fetch are the caller's.
//!
//! Sockets live on one network thread, which starts with the first request. The futures here can be polled from any
//! thread, and dropping one cancels its work.

#![forbid(unsafe_code)]

mod body;
mod cache;
mod client;
mod content_coding;
mod cookie_date;
mod cookies;
mod error;
mod exchange;
mod exposure;
mod proxy;
mod thread;
mod tls;
mod websocket;

pub use body::Body;
pub use cache::{Cache, CacheMode};
pub use client::Client;
pub use content_coding::ACCEPTED_CODINGS;
pub use cookies::{Cookie, CookieAccess, CookieJar, SameSite, is_same_site, is_trustworthy};
pub use error::NetError;
pub use exchange::{Request, Response, Source, answer_locally};
pub use exposure::expose;
pub use proxy::Proxy;
pub use thread::{sleep, stop};
pub use tls::{preload, trusts_any_server};
pub use websocket::{Socket, SocketEvent, SocketMessage};
