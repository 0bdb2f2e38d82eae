//! Requests and responses in the protocol's terms.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderMap, HeaderName, HeaderValue, Version};
use tine_web::fetch::{Destination, Exchange, ResponseHead};
use url::Position;

use crate::prelude::*;

/// A header that occurs twice has its values on two lines.
pub fn headers(headers: &HeaderMap) -> Json {
    let joined = |name| {
        headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()))
            .collect::<Vec<_>>()
            .join("\n")
    };
    headers.keys().map(|name| (name.as_str(), joined(name))).collect()
}

pub fn parse_headers<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<HeaderMap> {
    let parse = |(name, value): (&str, &str)| {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::from_bytes(value.as_bytes()).ok());
        header.ok_or_else(|| Error::invalid_params(format!("Invalid header: {name}")))
    };
    pairs.into_iter().map(parse).collect()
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
        "referrerPolicy": "strict-origin-when-cross-origin",
    });
    request.url.fragment().into_iter().for_each(|fragment| description["urlFragment"] = format!("#{fragment}").into());
    if let Some(body) = request.body.as_ref().filter(|body| !body.is_empty()) {
        description["hasPostData"] = true.into();
        description["postData"] = String::from_utf8_lossy(body).into();
        description["postDataEntries"] = json!([{ "bytes": BASE64_STANDARD.encode(body) }]);
    }
    description
}

pub fn response(head: &ResponseHead) -> Json {
    let mut description = json!({
        "url": head.url[..Position::AfterQuery],
        "status": head.status.as_u16(),
        "statusText": head.status_text,
        "headers": headers(&head.headers),
        "mimeType": head.essence(),
        "charset": head.encoding().map(|encoding| encoding.name().to_ascii_lowercase()).unwrap_or_default(),
        "connectionReused": false,
        "connectionId": 0,
        "encodedDataLength": head_size(head),
        "fromDiskCache": false,
        "fromServiceWorker": false,
        "protocol": if head.version == Version::HTTP_2 { "h2" } else { "http/1.1" },
        "securityState": if head.url.scheme() == "https" { "secure" } else { "insecure" },
    });
    if let Some(remote) = head.remote {
        description["remoteIPAddress"] =
            if remote.is_ipv6() { format!("[{}]", remote.ip()) } else { remote.ip().to_string() }.into();
        description["remotePort"] = remote.port().into();
    }
    description
}

/// The length of the status line and headers as HTTP/1.1 writes them.
pub fn head_size(head: &ResponseHead) -> usize {
    let lines: usize =
        head.headers.iter().map(|(name, value)| name.as_str().len() + ": \r\n".len() + value.len()).sum();
    "HTTP/1.1 200 \r\n\r\n".len() + head.status_text.len() + lines
}
