//! Responses apart from any realm or thread, as service workers and caches pass them around.

use bytes::Bytes;
use futures::channel::oneshot;
use http::{HeaderMap, StatusCode, Version};
use tine_js::BufferSource;

use super::body::{Body, Source};
use super::headers::{Guard, Headers};
use super::response::Status;
use super::{Incoming, ResponseObject};
use crate::fetch::{ResponseHead, ResponseKind};
use crate::prelude::*;

/// A `Response` without its body.
#[derive(Clone)]
pub struct ResponseRecord {
    pub status: Status,
    pub headers: HeaderMap,
    /// What an opaque response hides from script.
    concealed: Option<ResponseHead>,
}

pub enum BodyReader {
    Bytes(Incoming),
    Stream(Held<Object>),
}

impl BodyReader {
    /// The next part of the body, or `None` at its end.
    pub async fn next(&self) -> Result<Option<Bytes>> {
        let reader = match self {
            BodyReader::Bytes(incoming) => return incoming.next().await,
            BodyReader::Stream(reader) => reader.clone(),
        };
        let (report, read) = oneshot::channel();
        let reading = reader.get().call_method(reader.get().realm(), "read", &[]);
        Promise::settled(reader.get().realm(), reading).then(move |result| {
            let realm = reader.get().realm();
            let chunk =
                result.and_then(|result| Object::from_js(realm, result)?.get::<Option<BufferSource>>(realm, "value"));
            let _ = report.send(chunk.map(|chunk| chunk.map(|chunk| chunk.0.into())));
        });
        read.await.unwrap_or_else(|_| Err(Throw::type_error("The body never ended")))
    }

    pub async fn read_all(&self) -> Result<Bytes> {
        let mut chunks = Vec::new();
        while let Some(chunk) = self.next().await? {
            chunks.push(chunk);
        }
        Ok(if chunks.len() == 1 { chunks.remove(0) } else { chunks.concat().into() })
    }
}

impl ResponseObject {
    /// Uses the body up.
    pub fn dismantle(&self) -> Result<(ResponseRecord, Option<BodyReader>)> {
        let (concealed, hidden_body) = self.concealed.as_ref().map(|(head, body)| (head.clone(), body.split())).unzip();
        let reader = match self.take_source()?.or(hidden_body.map(Source::Bytes)) {
            Some(Source::Stream(stream)) => {
                let realm = stream.get().realm();
                Some(BodyReader::Stream(Held::from_js(realm, stream.get().call_method(realm, "getReader", &[])?)?))
            }
            Some(Source::Bytes(incoming)) => Some(BodyReader::Bytes(incoming)),
            None => None,
        };
        Ok((
            ResponseRecord { status: self.status.clone(), headers: self.headers.map.borrow().clone(), concealed },
            reader,
        ))
    }
}

impl ResponseRecord {
    pub fn revive(self, body: Option<Bytes>) -> ResponseObject {
        let (concealed, source) = match (self.concealed, body.map(Incoming::whole)) {
            (Some(head), Some(body)) => (Some((head, body)), None),
            (_, body) => (None, body.map(Source::Bytes)),
        };
        ResponseObject {
            base: Body::new(Headers::new(self.headers, Guard::Immutable), source),
            status: self.status,
            concealed,
        }
    }

    /// A response that script made counts as one of its own origin.
    pub fn kind(&self) -> ResponseKind {
        ResponseKind::parse(self.status.kind).unwrap_or(ResponseKind::Basic)
    }

    /// As a service worker's answer to a request for `url`. `None` for a network error.
    pub fn into_head(self, url: &Url) -> Option<ResponseHead> {
        let source = tine_net::Source::ServiceWorker;
        if let Some(head) = self.concealed {
            return Some(ResponseHead { source, ..head });
        }
        Some(ResponseHead {
            url: self.status.url.parse().unwrap_or_else(|_| url.clone()),
            status: StatusCode::from_u16(self.status.code).ok()?,
            status_text: self.status.text,
            version: Version::HTTP_11,
            headers: self.headers,
            source,
        })
    }
}
