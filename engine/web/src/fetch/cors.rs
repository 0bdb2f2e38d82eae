//! <https://fetch.spec.whatwg.org/#http-cors-protocol>

use data_url::mime::Mime;
use http::Method;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};

use super::{Credentials, Request};

/// The items of a comma-separated header.
pub(super) fn list(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(','))
        .map(str::trim)
}

pub(super) fn is_safelisted_method(method: &Method) -> bool {
    matches!(*method, Method::GET | Method::HEAD | Method::POST)
}

/// <https://fetch.spec.whatwg.org/#cors-safelisted-request-header>
pub(super) fn is_safelisted_header(name: &HeaderName, value: &HeaderValue) -> bool {
    let Some(value) = value.to_str().ok().filter(|value| value.len() <= 128) else { return false };
    let has_unsafe_byte = value.contains(['"', '(', ')', ':', '<', '>', '?', '@', '[', '\\', ']', '{', '}']);
    match *name {
        header::ACCEPT => !has_unsafe_byte,
        header::ACCEPT_LANGUAGE | header::CONTENT_LANGUAGE => {
            value.chars().all(|c| c.is_ascii_alphanumeric() || " *,-.;=".contains(c))
        }
        header::CONTENT_TYPE => value.parse::<Mime>().is_ok_and(|mime| {
            let essence = (&*mime.type_, &*mime.subtype);
            !has_unsafe_byte
                && matches!(
                    essence,
                    ("application", "x-www-form-urlencoded") | ("multipart", "form-data") | ("text", "plain")
                )
        }),
        header::RANGE => value
            .strip_prefix("bytes=")
            .and_then(|range| range.split_once('-'))
            .is_some_and(|(start, end)| start.parse::<u64>().is_ok() && end.bytes().all(|byte| byte.is_ascii_digit())),
        _ => false,
    }
}

/// The names that a preflight must ask about, sorted.
pub(super) fn unsafe_header_names(request: &Request) -> Vec<&str> {
    let unsafe_headers = request.headers.iter().filter(|(name, value)| !is_safelisted_header(name, value));
    let mut names: Vec<&str> = unsafe_headers.map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// <https://fetch.spec.whatwg.org/#concept-cors-check>. An error is the reason for the console.
pub(super) fn check_origin(request: &Request, origin: &str, response: &HeaderMap) -> Result<(), String> {
    let allowed: Vec<&str> = list(response, header::ACCESS_CONTROL_ALLOW_ORIGIN).collect();
    let has_credentials = request.credentials == Credentials::Include;
    if allowed.is_empty() {
        Err("No 'Access-Control-Allow-Origin' header is present on the requested resource.".into())
    } else if allowed != [origin] && (allowed != ["*"] || has_credentials) {
        Err(format!("The 'Access-Control-Allow-Origin' header is '{}', and not that origin.", allowed.join(", ")))
    } else if has_credentials && !list(response, header::ACCESS_CONTROL_ALLOW_CREDENTIALS).eq(["true"]) {
        Err("The request has credentials, and 'Access-Control-Allow-Credentials' is not 'true'.".into())
    } else {
        Ok(())
    }
}

/// Whether the answer to a preflight allows the request's method and headers.
pub(super) fn check_method_and_headers(request: &Request, response: &HeaderMap) -> Result<(), String> {
    let is_wildcard = |item: &str| item == "*" && request.credentials != Credentials::Include;
    let allows_method =
        list(response, header::ACCESS_CONTROL_ALLOW_METHODS).any(|item| item == request.method || is_wildcard(item));
    if !allows_method && !is_safelisted_method(&request.method) {
        return Err(format!("'Access-Control-Allow-Methods' does not allow {}.", request.method));
    }
    let is_refused = |name: &&str| {
        !list(response, header::ACCESS_CONTROL_ALLOW_HEADERS)
            .any(|item| item.eq_ignore_ascii_case(name) || is_wildcard(item))
    };
    let refused = unsafe_header_names(request).into_iter().find(is_refused);
    refused.map_or(Ok(()), |name| Err(format!("'Access-Control-Allow-Headers' does not allow {name}.")))
}
