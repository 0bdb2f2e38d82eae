//! Keeps fetched sheets as they were parsed. The pages of a site link the same ones, and a copy is cheaper than a parse.

use rustc_hash::FxHashMap;
use style::servo_arc::Arc;
use style::stylesheets::StylesheetContents;
use tine_dom::QuirksMode;

use super::loader::Fetched;
use super::syntax::lock;
use crate::prelude::*;

/// Of source text. A full cache starts again.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
struct Cache {
    sheets: FxHashMap<Url, (String, Arc<StylesheetContents>)>,
    bytes: usize,
}

static CACHE: Local<RefCell<Cache>> = Local::new(RefCell::default);

fn copy(contents: &StylesheetContents) -> Arc<StylesheetContents> {
    contents.deep_clone(lock(), None, &lock().read())
}

pub(super) fn find(fetched: &Fetched, quirks: QuirksMode) -> Option<Arc<StylesheetContents>> {
    let cache = CACHE.get().borrow();
    let (css, contents) = cache.sheets.get(&fetched.url)?;
    (*css == fetched.css && contents.quirks_mode == quirks).then(|| copy(contents))
}

pub(super) fn keep(fetched: Fetched, contents: &StylesheetContents) {
    let mut cache = CACHE.get().borrow_mut();
    let size = fetched.css.len() + fetched.url.as_str().len();
    if cache.bytes + size > MAX_BYTES {
        *cache = Cache::default();
    }
    if size <= MAX_BYTES {
        cache.bytes += size;
        cache.sheets.insert(fetched.url, (fetched.css, copy(contents)));
    }
}
