//! <https://fetch.spec.whatwg.org/#concept-response>

use bytes::Bytes;
use data_url::mime::Mime;
use encoding_rs::Encoding;
use http::{HeaderMap, StatusCode, Version, header};
use tine_net::{Body, NetError, Source};

use super::Exchange;
use crate::prelude::*;

/// How much of a response the page may see.
#[derive(Enumeration, Clone, Copy, PartialEq, Eq, Debug)]
pub enum ResponseKind {
    Basic,
    Cors,
    Opaque,
    #[value("opaqueredirect")]
    OpaqueRedirect,
}

#[derive(Clone, Debug)]
pub struct ResponseHead {
    /// After redirects.
    pub url: Url,
    pub status: StatusCode,
    pub status_text: String,
    pub version: Version,
    pub headers: HeaderMap,
    pub source: Source,
}

impl ResponseHead {
    pub fn split(url: Url, response: tine_net::Response) -> (ResponseHead, Body) {
        let tine_net::Response { status, status_text, version, headers, source, body } = response;
        (ResponseHead { url, status, status_text, version, headers, source }, body)
    }

    pub fn into_response(self, body: Body) -> tine_net::Response {
        let ResponseHead { status, status_text, version, headers, source, .. } = self;
        tine_net::Response { status, status_text, version, headers, source, body }
    }

    pub fn mime(&self) -> Option<Mime> {
        self.headers.get_all(header::CONTENT_TYPE).iter().rev().find_map(|value| value.to_str().ok()?.parse().ok())
    }

    /// The MIME type without parameters, such as `text/html`. Empty if there is none.
    pub fn essence(&self) -> String {
        self.mime().map(|mime| format!("{}/{}", mime.type_, mime.subtype)).unwrap_or_default()
    }

    pub fn encoding(&self) -> Option<&'static Encoding> {
        Encoding::for_label(self.mime()?.get_parameter("charset")?.as_bytes())
    }
}

/// Dropping it before its body has been read cancels the request.
pub struct Response {
    pub head: ResponseHead,
    pub kind: ResponseKind,
    pub was_redirected: bool,
    pub(crate) body: Body,
    /// `None` if it was preloaded, and on a worker's thread, where its owner has the exchange.
    pub(crate) exchange: Option<Exchange>,
}

impl Response {
    /// The next part of the body, or `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, NetError> {
        let chunk = self.body.next().await;
        let Some(exchange) = &mut self.exchange else { return chunk };
        let rate = exchange.page.emulation.borrow().download_rate.filter(|_| !exchange.request.is_synchronous);
        if let (Ok(Some(data)), Some(rate)) = (&chunk, rate) {
            crate::event_loop::sleep(data.len() as f64 * 1000.0 / rate).await;
        }
        exchange.report_chunk(&chunk, self.body.wire_size());
        chunk
    }

    /// The rest of the body.
    pub async fn bytes(&mut self) -> Result<Bytes, NetError> {
        let mut chunks = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            chunks.push(chunk);
        }
        Ok(if chunks.len() == 1 { chunks.remove(0) } else { chunks.concat().into() })
    }

    /// The rest of the body, decoded as its byte order mark, its `charset` or else `fallback` says.
    pub async fn text(&mut self, fallback: &'static Encoding) -> Result<String, NetError> {
        let bytes = self.bytes().await?;
        Ok(self.head.encoding().unwrap_or(fallback).decode(&bytes).0.into_owned())
    }
}
