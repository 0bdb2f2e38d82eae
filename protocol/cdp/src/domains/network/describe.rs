//! Requests and responses in the protocol's terms.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::SET_COOKIE;
use http::{HeaderMap, HeaderName, HeaderValue, Version};
use tine_net::Source;
use tine_web::event_loop::clock;
use tine_web::fetch::{Destination, Exchange, ResponseHead};
use url::Position;

use crate::prelude::*;

/// A larger body would make an event that clients refuse.
const MAX_INLINE_BODY_BYTES: usize = 16 << 20;

/// As HTTP/1.1 sends it, which is how clients look some up.
pub fn header_name(name: &HeaderName) -> String {
    let starts_word = std::iter::once(true).chain(name.as_str().chars().map(|c| c == '-'));
    name.as_str()
        .chars()
        .zip(starts_word)
        .map(|(c, is_first)| if is_first { c.to_ascii_uppercase() } else { c })
        .collect()
}

/// A header that occurs twice has its values on two lines.
pub fn headers(headers: &HeaderMap) -> Json {
    join_headers(headers, |_| "\n")
}

fn join_headers(headers: &HeaderMap, separator: fn(&HeaderName) -> &'static str) -> Json {
    let joined = |name| {
        headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()))
            .collect::<Vec<_>>()
            .join(separator(name))
    };
    headers.keys().map(|name| (header_name(name), joined(name))).collect()
}

pub fn parse_headers<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a String)>) -> Result<HeaderMap> {
    tine_driver::mocks::parse_headers(pairs).map_err(|name| Error::invalid_params(format!("Invalid header: {name}")))
}

pub fn resource_type(exchange: &Exchange) -> &'static str {
    match exchange.request.destination {
        Destination::Document => "Document",
        Destination::Script => "Script",
        Destination::Style => "Stylesheet",
        Destination::Image => "Image",
        Destination::Font => "Font",
        Destination::Fetch => "Fetch",
        Destination::Xhr => "XHR",
        Destination::EventSource => "EventSource",
        Destination::Ping => "Ping",
        Destination::Preflight => "Preflight",
        Destination::Other => "Other",
    }
}

pub fn request(exchange: &Exchange) -> Json {
    let request = &exchange.request;
    let mut description = json!({
        "url": request.url[..Position::AfterQuery],
        "method": request.method.as_str(),
        "headers": headers(&exchange.sent_headers),
        "initialPriority": "High",
        "referrerPolicy": match request.referrer_policy.as_str() {
            "" => "strict-origin-when-cross-origin",
            name => name,
        },
    });
    request.url.fragment().into_iter().for_each(|fragment| description["urlFragment"] = format!("#{fragment}").into());
    if let Some(body) = request.body.as_ref().filter(|body| !body.is_empty()) {
        description["hasPostData"] = true.into();
        if body.len() <= MAX_INLINE_BODY_BYTES {
            description["postData"] = String::from_utf8_lossy(body).into();
            description["postDataEntries"] = json!([{ "bytes": BASE64_STANDARD.encode(body) }]);
        }
    }
    description
}

pub fn response(exchange: &Exchange, head: &ResponseHead) -> Json {
    let mut description = json!({
        "url": head.url[..Position::AfterQuery],
        "status": head.status.as_u16(),
        "statusText": head.status_text,
        "headers": join_headers(&head.headers, |name| if name == SET_COOKIE { "\n" } else { ", " }),
        "mimeType": head.essence(),
        "charset": head.encoding().map(|encoding| encoding.name().to_ascii_lowercase()).unwrap_or_default(),
        "connectionReused": false,
        "connectionId": 0,
        "encodedDataLength": head_text(head).len(),
        "fromDiskCache": head.source == Source::Cache,
        "fromServiceWorker": head.source == Source::ServiceWorker,
        "protocol": if head.version == Version::HTTP_2 { "h2" } else { "http/1.1" },
        "securityState": if head.url.scheme() == "https" { "secure" } else { "insecure" },
    });
    if let Source::Server(Some(remote)) = head.source {
        let started_at = exchange.progress.hop_started_at;
        description["timing"] = json!({
            "requestTime": started_at / 1000.0,
            "dnsStart": -1, "dnsEnd": -1, "connectStart": -1, "connectEnd": -1, "sslStart": -1, "sslEnd": -1,
            "sendStart": 0, "sendEnd": 0,
            "receiveHeadersEnd": clock::real() - started_at,
        });
        description["remoteIPAddress"] =
            if remote.is_ipv6() { format!("[{}]", remote.ip()) } else { remote.ip().to_string() }.into();
        description["remotePort"] = remote.port().into();
    }
    description
}

/// The status line and headers as HTTP/1.1 writes them.
pub fn head_text(head: &ResponseHead) -> String {
    let line = |(name, value): (_, &HeaderValue)| {
        format!("{}: {}\r\n", header_name(name), String::from_utf8_lossy(value.as_bytes()))
    };
    let lines: String = head.headers.iter().map(line).collect();
    format!("HTTP/1.1 {} {}\r\n{lines}\r\n", head.status.as_u16(), head.status_text)
}
