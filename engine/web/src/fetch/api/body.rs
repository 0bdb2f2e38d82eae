//! <https://fetch.spec.whatwg.org/#body-mixin>

use bytes::Bytes;
use data_url::mime::Mime;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use http::header;
use tine_js::BufferSource;

use super::headers::Headers;
use super::{Incoming, multipart};
use crate::file_api::{Blob, BlobData};
use crate::prelude::*;
use crate::streams;
use crate::url_api::URLSearchParams;

pub struct Extracted {
    pub bytes: Bytes,
    pub content_type: Option<String>,
}

/// <https://fetch.spec.whatwg.org/#concept-bodyinit-extract>, for all but a stream.
pub fn extract(realm: Realm, value: Value) -> Result<Extracted> {
    let (bytes, content_type) = if let Some(blob) = Gc::<Blob>::from_value(value) {
        (blob.data.bytes.clone(), blob.data.kind.clone())
    } else if let Some(params) = Gc::<URLSearchParams>::from_value(value) {
        (params.to_string().into(), "application/x-www-form-urlencoded;charset=UTF-8".into())
    } else if let Some(encoded) = multipart::encode(value) {
        encoded
    } else if BufferSource::matches(value) {
        (BufferSource::from_js(realm, value)?.0.into(), String::new())
    } else {
        (value.to_text(realm)?.into(), "text/plain;charset=UTF-8".into())
    };
    Ok(Extracted { bytes, content_type: Some(content_type).filter(|kind| !kind.is_empty()) })
}

#[derive(Trace, Clone)]
pub(super) enum Source {
    Bytes(Incoming),
    Stream(Held<Object>),
}

/// What requests and responses share.
#[derive(Native)]
#[native(transparent)]
pub struct Body {
    pub headers: Gc<Headers>,
    source: RefCell<Option<Source>>,
    /// Set when bytes are read without a stream.
    is_taken: Cell<bool>,
}

fn ask_stream(stream: &Held<Object>, question: &'static str) -> bool {
    streams::call(stream.get().realm(), question, &[stream.get().value()]).unwrap_or(false)
}

impl Source {
    fn is_unusable(&self) -> bool {
        matches!(self, Source::Stream(stream) if ask_stream(stream, "isDisturbed") || ask_stream(stream, "isLocked"))
    }

    /// Also gives `headers` the body's content type, unless they have one.
    pub(super) fn from_init(realm: Realm, init: Value, headers: &Headers) -> Result<Source> {
        if let Some(stream) = init.as_object().filter(|&object| streams::is_readable(object)) {
            let source = Some(Source::Stream(Held::new(stream))).filter(|source| !source.is_unusable());
            return source.ok_or_else(|| Throw::type_error("The provided ReadableStream is disturbed or locked"));
        }
        let Extracted { bytes, content_type } = extract(realm, init)?;
        if let Some(content_type) = content_type.and_then(|kind| kind.parse().ok()) {
            headers.map.borrow_mut().entry(header::CONTENT_TYPE).or_insert(content_type);
        }
        Ok(Source::Bytes(Incoming::whole(bytes)))
    }

    fn read_all(self) -> Result<LocalBoxFuture<'static, Result<Bytes>>> {
        let stream = match self {
            Source::Bytes(incoming) => return Ok(Box::pin(async move { incoming.read_all().await })),
            Source::Stream(stream) => stream,
        };
        let (report, read) = oneshot::channel();
        streams::call::<Promise>(stream.get().realm(), "readAll", &[stream.get().value()])?.then(move |chunks| {
            let chunks = chunks.and_then(|chunks| Vec::<BufferSource>::from_js(stream.get().realm(), chunks));
            let _ = report.send(chunks.map(|chunks| chunks.into_iter().flat_map(|chunk| chunk.0).collect()));
        });
        Ok(Box::pin(async { read.await.unwrap_or_else(|_| Err(Throw::type_error("The body never ended"))) }))
    }
}

impl Body {
    pub(super) fn new(headers: Headers, source: Option<Source>) -> Body {
        Body { headers: Gc::new(headers), source: RefCell::new(source), is_taken: Cell::new(false) }
    }

    pub(super) fn is_present(&self) -> bool {
        self.source.borrow().is_some()
    }

    fn usable_source(&self) -> Result<Option<Source>> {
        let source = self.source.borrow().clone();
        match source {
            Some(source) if self.is_taken.get() || source.is_unusable() => {
                Err(Throw::type_error("body stream already read"))
            }
            source => Ok(source),
        }
    }

    /// Uses the body up.
    pub(super) fn take_source(&self) -> Result<Option<Source>> {
        self.usable_source().inspect(|source| self.is_taken.set(source.is_some()))
    }

    /// Uses the body up. The result is `None` if there is no body.
    pub fn read(&self) -> Result<impl Future<Output = Result<Option<Bytes>>> + use<>> {
        let reading = self.take_source()?.map(Source::read_all).transpose()?;
        Ok(async { futures::future::OptionFuture::from(reading).await.transpose() })
    }

    /// <https://fetch.spec.whatwg.org/#concept-body-clone>, with the headers.
    pub(super) fn duplicate(&self) -> Result<Body> {
        let copy = match self.usable_source()? {
            Some(Source::Stream(stream)) => {
                let mut branches: Vec<Held<Object>> =
                    streams::call(stream.get().realm(), "tee", &[stream.get().value()])?;
                let copy = branches.pop();
                self.source.replace(branches.pop().map(Source::Stream));
                copy.map(Source::Stream)
            }
            Some(Source::Bytes(incoming)) => Some(Source::Bytes(incoming.split())),
            None => None,
        };
        Ok(Body::new(Headers::clone(&self.headers), copy))
    }

    fn consume<T: ToJs + 'static>(
        &self,
        realm: Realm,
        convert: fn(Realm, Bytes, Option<Mime>) -> Result<T>,
    ) -> Result<Promise> {
        let mime =
            self.headers.map.borrow().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok()?.parse().ok());
        let (reading, held) = (self.read()?, Held::new(realm));
        Ok(GlobalScope::promise(realm, async move {
            let bytes = reading.await?.unwrap_or_default();
            convert(held.get(), bytes, mime)
        }))
    }
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0.into_owned()
}

#[interface]
impl Body {
    #[get("headers")]
    fn get_headers(&self) -> Gc<Headers> {
        self.headers.clone()
    }

    #[get]
    fn body(&self, realm: Realm) -> Result<Option<Object>> {
        let source = self.source.borrow().clone();
        let stream = match source {
            None => return Ok(None),
            Some(Source::Stream(stream)) => return Ok(Some(stream.get())),
            Some(Source::Bytes(incoming)) => incoming.into_stream(realm)?,
        };
        if self.is_taken.get() {
            stream.call_method(realm, "getReader", &[])?;
        }
        self.source.replace(Some(Source::Stream(Held::new(stream))));
        Ok(Some(stream))
    }

    #[get]
    fn body_used(&self) -> bool {
        self.is_taken.get()
            || matches!(self.source.borrow().clone(), Some(Source::Stream(stream)) if ask_stream(&stream, "isDisturbed"))
    }

    fn array_buffer(&self, realm: Realm) -> Result<Promise> {
        self.consume(realm, |realm, bytes, _| Object::array_buffer(realm, &bytes))
    }

    fn bytes(&self, realm: Realm) -> Result<Promise> {
        self.consume(realm, |realm, bytes, _| Object::uint8_array(realm, &bytes))
    }

    fn blob(&self, realm: Realm) -> Result<Promise> {
        self.consume(realm, |_, bytes, mime| {
            Ok(Blob { data: BlobData::new(bytes, &mime.map(|mime| mime.to_string()).unwrap_or_default()) })
        })
    }

    fn text(&self, realm: Realm) -> Result<Promise> {
        self.consume(realm, |_, bytes, _| Ok(decode(&bytes)))
    }

    fn json(&self, realm: Realm) -> Result<Promise> {
        self.consume(realm, |realm, bytes, _| realm.parse_json(&decode(&bytes)))
    }

    fn form_data(&self, realm: Realm) -> Result<Promise> {
        self.consume(realm, |_, bytes, mime| {
            mime.and_then(|mime| multipart::decode(bytes, &mime))
                .ok_or_else(|| Throw::type_error("The body is not form data"))
        })
    }
}
