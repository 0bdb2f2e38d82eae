//! <https://w3c.github.io/FileAPI/#url>

use rustc_hash::FxHashMap;
use url::Position;

use super::BlobData;
use crate::prelude::*;

/// A URL lasts as long as the scope that made it.
static BLOB_URLS: Local<RefCell<FxHashMap<String, (tine_js::WeakGc<GlobalScope>, BlobData)>>> =
    Local::new(RefCell::default);

pub(crate) fn register_blob(scope: &Gc<GlobalScope>, blob: BlobData) -> String {
    let url = format!("blob:{}/{}", scope.origin.ascii_serialization(), crate::crypto::random_uuid());
    let mut urls = BLOB_URLS.get().borrow_mut();
    if urls.len() == urls.capacity() {
        urls.retain(|_, (scope, _)| scope.upgrade().is_some_and(|scope| scope.is_active()));
    }
    urls.insert(url.clone(), (scope.downgrade(), blob));
    url
}

pub(crate) fn revoke_blob(url: &str) {
    BLOB_URLS.get().borrow_mut().remove(url);
}

pub(crate) fn registered_blob(url: &Url) -> Option<BlobData> {
    let urls = BLOB_URLS.get().borrow();
    let (scope, blob) = urls.get(&url[..Position::AfterQuery])?;
    scope.upgrade()?.is_active().then(|| blob.clone())
}
