//! <https://w3c.github.io/FileAPI/#APIASynch>

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::{Encoding, UTF_8};

use super::{Blob, BlobData};
use crate::event_loop::{Spawned, next_task};
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;
use crate::webidl::ByteString;
use crate::xhr::ProgressEvent;

/// Gets the blob, and for text the label of an encoding.
type Package = fn(Realm, &BlobData, Option<String>) -> Result<Value>;

/// <https://w3c.github.io/FileAPI/#blob-package-data>
const READS: [(&str, Package); 4] = [
    ("readAsArrayBuffer", |realm, blob, _| Object::array_buffer(realm, &blob.bytes).map(Value::from)),
    ("readAsBinaryString", |realm, blob, _| Ok(ByteString(blob.bytes.to_vec()).to_js(realm))),
    ("readAsDataURL", |_, blob, _| {
        let kind = if blob.kind.is_empty() { "application/octet-stream" } else { &blob.kind };
        Ok(Value::string(&format!("data:{kind};base64,{}", BASE64_STANDARD.encode(&blob.bytes))))
    }),
    ("readAsText", |_, blob, label| {
        let charset = blob
            .kind
            .parse()
            .ok()
            .and_then(|mime: data_url::mime::Mime| mime.get_parameter("charset").map(String::from));
        let encoding = label.into_iter().chain(charset).find_map(|label| Encoding::for_label(label.as_bytes()));
        Ok(Value::string(&encoding.unwrap_or(UTF_8).decode(&blob.bytes).0))
    }),
];

#[derive(Native, Default)]
struct FileReader {
    base: EventTarget,
    state: Cell<u16>,
    result: RefCell<Option<Held>>,
    error: RefCell<Option<Held>>,
    work: Cell<Option<Spawned>>,
}

impl FileReader {
    fn start(call: &Call, package: Package) -> Result<()> {
        let (this, blob, label) = (call.this::<FileReader>()?, call.convert::<Gc<Blob>>(0)?, call.convert(1)?);
        if this.state.replace(Self::LOADING) == Self::LOADING {
            return Err(Throw::dom("InvalidStateError", "The object is already busy reading Blobs."));
        }
        this.result.take();
        this.error.take();
        let (reader, realm, size) = (this.clone(), Held::new(call.realm()), blob.data.bytes.len());
        this.work.set(Some(GlobalScope::of(call.realm()).spawn(async move {
            ProgressEvent::fire(&reader, "loadstart", 0, size);
            next_task().await;
            (size > 0).then(|| ProgressEvent::fire(&reader, "progress", size, size));
            next_task().await;
            let (kind, slot, value) = match package(realm.get(), &blob.data, label) {
                Ok(result) => ("load", &reader.result, result),
                Err(error) => ("error", &reader.error, error.to_value(realm.get())),
            };
            slot.replace(Some(Held::new(value)));
            FileReader::finish(&reader, kind, size);
        })));
        Ok(())
    }

    fn finish(this: &Gc<Self>, kind: &str, size: usize) {
        this.state.set(Self::DONE);
        ProgressEvent::fire(this, kind, size, size);
        if this.state.get() != Self::LOADING {
            ProgressEvent::fire(this, "loadend", size, size);
        }
    }
}

#[interface]
impl FileReader {
    const EMPTY: u16 = 0;
    const LOADING: u16 = 1;
    const DONE: u16 = 2;

    #[constructor]
    fn construct() -> FileReader {
        FileReader::default()
    }

    fn abort(this: Gc<Self>, realm: Realm) {
        this.result.take();
        if this.state.get() == Self::LOADING {
            this.work.take().into_iter().for_each(Spawned::cancel);
            this.error.replace(Some(Held::new(Throw::dom("AbortError", "The read was aborted.").to_value(realm))));
            FileReader::finish(&this, "abort", 0);
        }
    }
}

getters!(FileReader, |reader| {
    readyState: reader.state.get(),
    result: Option::clone(&reader.result.borrow()),
    error: Option::clone(&reader.error.borrow()),
});

extend!(FileReader, |members| {
    event_handlers(members, ProgressEvent::KINDS);
    for (name, package) in READS {
        members.method(name, 1, move |call| FileReader::start(call, package).map(|()| Value::UNDEFINED));
    }
});

#[derive(Native)]
struct FileReaderSync;

#[interface]
impl FileReaderSync {
    #[constructor]
    fn construct() -> FileReaderSync {
        FileReaderSync
    }
}

extend!(FileReaderSync, |members| {
    for (name, package) in READS {
        members
            .method(name, 1, move |call| package(call.realm(), &call.convert::<Gc<Blob>>(0)?.data, call.convert(1)?));
    }
});
