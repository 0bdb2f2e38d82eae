//! `FormData` as a body, and a body as `FormData`.

use bytes::Bytes;
use data_url::mime::Mime;
use futures::FutureExt;

use crate::file_api::{BlobData, File};
use crate::html::forms::FormData;
use crate::prelude::*;

/// The body and its content type, if `value` is a `FormData`.
pub(super) fn encode(value: Value) -> Option<(Bytes, String)> {
    let (body, content_type) = Gc::<FormData>::from_value(value)?.encode_multipart(encoding_rs::UTF_8);
    Some((body.into(), content_type))
}

pub(super) fn decode(body: Bytes, mime: &Mime) -> Option<FormData> {
    let entries = match (&*mime.type_, &*mime.subtype) {
        ("application", "x-www-form-urlencoded") => {
            url::form_urlencoded::parse(&body).into_owned().map(|(name, value)| (name, Either::Right(value))).collect()
        }
        ("multipart", "form-data") => read_parts(body, mime.get_parameter("boundary")?).now_or_never()??,
        _ => return None,
    };
    Some(FormData { entries: RefCell::new(entries) })
}

/// The parser is asynchronous, but never waits, as it has the whole body.
async fn read_parts(body: Bytes, boundary: &str) -> Option<Vec<(String, Either<Gc<File>, String>)>> {
    let mut parts = multer::Multipart::new(futures::stream::iter([Ok::<_, std::convert::Infallible>(body)]), boundary);
    let mut entries = Vec::new();
    while let Some(part) = parts.next_field().await.ok()? {
        let (name, file_name) = (part.name()?.to_owned(), part.file_name().map(String::from));
        let kind = part.content_type().map_or("text/plain".into(), ToString::to_string);
        let bytes = part.bytes().await.ok()?;
        entries.push(match file_name {
            Some(file_name) => (name, Either::Left(Gc::new(File::new(BlobData::new(bytes, &kind), file_name, None)))),
            None => (name, Either::Right(String::from_utf8_lossy(&bytes).into_owned())),
        });
    }
    Some(entries)
}
