//! <https://chromedevtools.github.io/devtools-protocol/tot/IO/>

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::prelude::*;

commands! {
    "IO.read" => read,
    "IO.close" => close,
}

const DEFAULT_CHUNK: usize = 10 << 20;

/// By handle, each with how far it has been read.
#[derive(Default)]
struct Streams(RefCell<HashMap<String, (Vec<u8>, usize)>>);

/// Returns the handle of a stream, which lasts until it is closed or the session ends.
pub(super) fn open(session: &Session, bytes: Vec<u8>) -> String {
    let handle = format_id(Id::next());
    session.state.get::<Streams>().0.borrow_mut().insert(handle.clone(), (bytes, 0));
    handle
}

#[derive(Deserialize)]
struct Read {
    handle: String,
    offset: Option<usize>,
    size: Option<usize>,
}

async fn read(session: Rc<Session>, params: Read) -> Result<Json> {
    let streams = session.state.get::<Streams>();
    let mut streams = streams.0.borrow_mut();
    let (bytes, position) = streams.get_mut(&params.handle).ok_or("Invalid stream handle")?;
    let start = params.offset.unwrap_or(*position).min(bytes.len());
    *position = start.saturating_add(params.size.unwrap_or(DEFAULT_CHUNK)).min(bytes.len());
    let data = BASE64_STANDARD.encode(&bytes[start..*position]);
    Ok(json!({ "base64Encoded": true, "data": data, "eof": *position == bytes.len() }))
}

async fn close(session: Rc<Session>, params: Read) -> Result<Done> {
    session.state.get::<Streams>().0.borrow_mut().remove(&params.handle).ok_or("Invalid stream handle")?;
    Ok(Done {})
}
