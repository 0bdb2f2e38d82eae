//! What must not differ between two replays of a boot.

use std::hash::{DefaultHasher, Hash, Hasher};

use tine_web::html::storage;

use super::OfflineBoot;
use crate::inspector::inspect_tree;
use crate::prelude::*;
use crate::read::field_value;

/// The pauses before each look. At `load` itself two replays race with their short timers, and a value that a boot has
/// drawn may only show once a long one has run.
const PAUSES_MS: [f64; 2] = [35.0, 1500.0];

impl OfflineBoot {
    fn hash_state(&self, hasher: &mut impl Hasher) {
        for document in self.page.frames().iter().map(|frame| frame.document()) {
            (document.current_url().as_str(), document.title()).hash(hasher);
            let elements = inspect_tree(|page| page.elements_within(document.id, true));
            inspect_tree(|page| elements.first().map(|&root| page.with_text(root, |text| text.hash(hasher))));
            let is_field = |&element: &NodeId| {
                matches!(dom()[element].html_tag().map(|tag| &**tag), Some("input" | "textarea" | "select"))
            };
            elements.into_iter().filter(is_field).for_each(|field| field_value(field).hash(hasher));
        }
        for request in self.held.borrow().iter() {
            (&request.method, request.url.as_str(), &request.body, request.headers.iter().collect::<Vec<_>>())
                .hash(hasher);
        }
        let mut cookies: Vec<_> =
            self.page.context.cookies.all().into_iter().map(|cookie| (cookie.name, cookie.value)).collect();
        cookies.sort();
        (cookies, storage::items(&self.page.context.state), storage::items(&self.page.state)).hash(hasher);
    }

    /// Of its text, held requests, cookies and storage, now and a little later. The page is of no use afterwards.
    pub async fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        tine_web::event_loop::fast_forward::enable();
        for pause in PAUSES_MS {
            let _unless_it_has_closed = Progress::new(&self.page, 0.0).sleep(pause).await;
            self.run_what_is_due().await;
            self.hash_state(&mut hasher);
        }
        hasher.finish()
    }
}
