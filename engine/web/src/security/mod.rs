//! The rules by which a server or a page restricts what is loaded. A page that breaks them must break here too.

pub mod csp;
pub mod files;
pub(crate) mod framing;
pub(crate) mod integrity;
pub(crate) mod isolation;
pub(crate) mod mixed_content;
pub(crate) mod permissions_policy;
mod policies;
pub(crate) mod sandbox;
pub(crate) mod strict_transport;
pub(crate) mod trusted_types;
mod violation;

use http::header::X_CONTENT_TYPE_OPTIONS;
pub use policies::Policies;

use crate::fetch::{Destination, ResponseHead};
use crate::html::scripting::is_javascript_type;
use crate::prelude::*;

/// Says in the console why something was refused.
pub(crate) fn complain(scope: &GlobalScope, text: &str) {
    scope.own_realm().into_iter().for_each(|realm| crate::console::print(realm, "error", text));
}

/// <https://fetch.spec.whatwg.org/#should-response-to-request-be-blocked-due-to-nosniff?> and `…-due-to-mime-type?`.
/// JSON is left to the caller, since a module may be JSON.
pub(crate) fn has_forbidden_type(destination: Destination, head: &ResponseHead) -> bool {
    let is_strict = || {
        head.headers.get(X_CONTENT_TYPE_OPTIONS).is_some_and(|value| value.as_bytes().eq_ignore_ascii_case(b"nosniff"))
    };
    match destination {
        Destination::Script => {
            let essence = head.essence();
            let is_media = ["audio/", "image/", "video/", "text/csv"].iter().any(|prefix| essence.starts_with(prefix));
            is_media || is_strict() && !is_javascript_type(&essence) && !essence.ends_with("json")
        }
        Destination::Style => is_strict() && head.essence() != "text/css",
        _ => false,
    }
}
