//! <https://w3c.github.io/FileAPI/#url>

use std::sync::{Mutex, MutexGuard};

use rustc_hash::FxHashMap;
use url::Position;

use super::BlobData;
use crate::browser::Context;
use crate::event_loop::locked;
use crate::prelude::*;

#[derive(Default)]
struct BlobUrls(Mutex<FxHashMap<String, BlobData>>);

impl BlobUrls {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<String, BlobData>> {
        locked(&self.0)
    }
}

/// The URLs that a scope has made, which end with it.
#[derive(Native, Default)]
#[native(hidden)]
struct OwnUrls {
    urls: RefCell<Vec<String>>,
}

pub(crate) fn register_blob(scope: &Gc<GlobalScope>, blob: BlobData) -> String {
    let url = format!("blob:{}/{}", scope.origin.ascii_serialization(), crate::crypto::random_uuid());
    scope.context.shared.get::<BlobUrls>().lock().insert(url.clone(), blob);
    let own = scope.attached("blob URLs", OwnUrls::default);
    if own.urls.borrow().is_empty() {
        let (own, context) = (own.clone(), scope.context.clone());
        scope.on_end(move || own.urls.take().iter().for_each(|url| revoke_blob(&context, url)));
    }
    own.urls.borrow_mut().push(url.clone());
    url
}

pub(crate) fn revoke_blob(context: &Context, url: &str) {
    context.shared.get::<BlobUrls>().lock().remove(url);
}

pub(crate) fn registered_blob(context: &Context, url: &Url) -> Option<BlobData> {
    (url.scheme() == "blob")
        .then(|| context.shared.get::<BlobUrls>().lock().get(&url[..Position::AfterQuery]).cloned())?
}
