//! <https://w3c.github.io/FileAPI/#blob-section> and <https://w3c.github.io/FileAPI/#file-section>

use bytes::Bytes;
use tine_js::BufferSource;

use crate::event_loop::clock;
use crate::html::microsyntax::normalize_newlines;
use crate::html::structured_clone::serializable_by_copy;
use crate::prelude::*;

#[derive(Clone, Default, Debug)]
pub struct BlobData {
    pub bytes: Bytes,
    /// The MIME type.
    pub kind: String,
}

impl BlobData {
    /// A type that is not printable ASCII is dropped.
    pub fn new(bytes: impl Into<Bytes>, kind: &str) -> BlobData {
        let is_valid = kind.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        BlobData { bytes: bytes.into(), kind: if is_valid { kind.to_ascii_lowercase() } else { String::new() } }
    }
}

#[derive(Native, Clone)]
pub struct Blob {
    pub data: BlobData,
}

#[derive(Native, Clone)]
pub struct File {
    base: Blob,
    pub name: String,
    /// In milliseconds since the epoch.
    pub last_modified: f64,
    /// Within the folder that the user chose, if they chose one.
    pub relative_path: String,
}

type BlobPart = Either<Gc<Blob>, Either<BufferSource, String>>;

#[derive(Enumeration, Default, PartialEq)]
enum EndingType {
    #[default]
    Transparent,
    Native,
}

#[derive(Dictionary)]
struct BlobPropertyBag {
    endings: EndingType,
    r#type: String,
}

#[derive(Dictionary)]
struct FilePropertyBag {
    base: BlobPropertyBag,
    last_modified: Option<i64>,
}

fn join(parts: Vec<BlobPart>, options: &BlobPropertyBag) -> BlobData {
    let mut bytes = Vec::new();
    for part in parts {
        match part {
            Either::Left(blob) => bytes.extend_from_slice(&blob.data.bytes),
            Either::Right(Either::Left(buffer)) => bytes.extend(buffer.0),
            Either::Right(Either::Right(text)) if options.endings == EndingType::Native => {
                bytes.extend(normalize_newlines(&text).bytes());
            }
            Either::Right(Either::Right(text)) => bytes.extend(text.bytes()),
        }
    }
    BlobData::new(bytes, &options.r#type)
}

impl Blob {
    fn read_as<T: ToJs + 'static>(&self, realm: Realm, convert: fn(Realm, &[u8]) -> Result<T>) -> Promise {
        let (bytes, held) = (self.data.bytes.clone(), Held::new(realm));
        GlobalScope::promise(realm, async move { convert(held.get(), &bytes) })
    }
}

#[interface]
impl Blob {
    #[constructor]
    fn construct(parts: Option<Vec<BlobPart>>, options: BlobPropertyBag) -> Blob {
        Blob { data: join(parts.unwrap_or_default(), &options) }
    }

    #[get]
    fn size(&self) -> usize {
        self.data.bytes.len()
    }

    #[get]
    fn r#type(&self) -> &str {
        &self.data.kind
    }

    fn slice(&self, start: Option<f64>, end: Option<f64>, kind: Option<String>) -> Blob {
        let size = self.size() as f64;
        let clamp = |offset: f64| if offset < 0.0 { size + offset } else { offset }.clamp(0.0, size) as usize;
        let [start, end] = [start.unwrap_or(0.0), end.unwrap_or(size)].map(f64::round_ties_even).map(clamp);
        Blob { data: BlobData::new(self.data.bytes.slice(start..end.max(start)), &kind.unwrap_or_default()) }
    }

    fn stream(&self, realm: Realm) -> Result<Object> {
        crate::fetch::api::Incoming::whole(self.data.bytes.clone()).into_stream(realm)
    }

    fn text(&self, realm: Realm) -> Promise {
        self.read_as(realm, |_, bytes| Ok(encoding_rs::UTF_8.decode_with_bom_removal(bytes).0.into_owned()))
    }

    fn array_buffer(&self, realm: Realm) -> Promise {
        self.read_as(realm, Object::array_buffer)
    }

    fn bytes(&self, realm: Realm) -> Promise {
        self.read_as(realm, Object::uint8_array)
    }
}

impl File {
    pub fn new(data: BlobData, name: String, last_modified: Option<f64>) -> File {
        let last_modified = last_modified.unwrap_or_else(clock::wall).floor();
        File { base: Blob { data }, name, last_modified, relative_path: String::new() }
    }
}

#[interface]
impl File {
    #[constructor]
    fn construct(parts: Vec<BlobPart>, name: String, options: FilePropertyBag) -> File {
        File::new(join(parts, &options.base), name, options.last_modified.map(|time| time as f64))
    }

    #[get]
    fn name(&self) -> &str {
        &self.name
    }

    #[get]
    fn last_modified(&self) -> f64 {
        self.last_modified
    }

    #[get]
    fn webkit_relative_path(&self) -> &str {
        &self.relative_path
    }
}

serializable_by_copy!(File, Blob);
