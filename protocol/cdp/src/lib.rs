//! The Chrome DevTools Protocol: <https://chromedevtools.github.io/devtools-protocol/>
//!
//! This crate translates and holds no browser logic. The caller owns the socket: it passes each message to
//! [`receive`] and sends what [`take_outgoing`] gives. A domain is a file in `domains/`, which lists its methods with
//! `commands!` and hears of browser events with a `Listener`.

#![forbid(unsafe_code)]

mod connection;
mod domains;
mod error;
mod prelude;
mod refusals;
mod session;
mod workers;

pub use connection::{receive, start, take_outgoing};

// Playwright's protocol words these things as CDP does.
pub use domains::log::complaint_about;
pub use domains::network::{error_for_reason, header_name, resource_type};
pub use domains::runtime::{console_type, describe_value};

pub const PROTOCOL_VERSION: &str = "1.3";

/// Clients read the version after the slash to decide which of Chromium's features to use.
pub const PRODUCT: &str = "HeadlessChrome/156.0.0.0";

pub use tine_web::browser::USER_AGENT;

/// An id as clients see it.
pub fn format_id(id: tine_web::browser::Id) -> String {
    format!("{:032X}", id.0)
}
