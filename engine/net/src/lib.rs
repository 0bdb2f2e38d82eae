//! Single HTTP exchanges and the cookie jar. Redirects, CORS and the rest of Fetch are the caller's.
//!
//! Sockets live on one network thread, which starts with the first request. The futures here can be polled from any
//! thread, and dropping one cancels its work.

#![forbid(unsafe_code)]

mod content_coding;
mod cookies;
mod exchange;
mod thread;
mod websocket;

pub use content_coding::ACCEPTED_CODINGS;
pub use cookies::{Cookie, CookieAccess, CookieJar, SameSite, is_same_site, is_trustworthy};
pub use exchange::{Body, NetError, Request, Response, send};
pub use thread::{preload, stop};
pub use websocket::{Socket, SocketEvent, SocketMessage, open_socket};
