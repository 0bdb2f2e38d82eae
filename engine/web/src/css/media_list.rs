//! <https://drafts.csswg.org/cssom/#the-medialist-interface>

use style::servo_arc::Arc;
use style::shared_lock::Locked;

use super::media_features::{Preferences, text_of};
use super::sheet::CSSStyleSheet;
use super::syntax::{modify, read};
use crate::prelude::*;

#[derive(Native)]
#[native(exotic)]
pub struct MediaList {
    pub(super) queries: Arc<Locked<style::media_queries::MediaList>>,
    pub(super) sheet: Option<Gc<CSSStyleSheet>>,
}

/// The usual form of `text`, if it is one query.
fn one_query(text: &str) -> Option<String> {
    let list = Preferences::default().parse(text);
    (list.media_queries.len() == 1).then(|| text_of(&list))
}

impl MediaList {
    fn items(&self) -> Vec<String> {
        read(&self.queries, |list| list.media_queries.iter().map(text_of).collect())
    }
}

#[interface]
impl MediaList {
    #[get]
    fn media_text(&self) -> String {
        self.items().join(", ")
    }

    #[set]
    pub(super) fn set_media_text(&self, text: NullAsEmpty) {
        let parsed = self.sheet.as_ref().map(|sheet| sheet.preferences()).unwrap_or_default().parse(&text.0);
        modify(&self.queries, |list| *list = parsed);
        self.sheet.iter().for_each(|sheet| sheet.changed(None));
    }

    #[get]
    fn length(&self) -> u32 {
        self.items().len() as u32
    }

    fn item(&self, index: u32) -> Option<String> {
        self.items().into_iter().nth(index as usize)
    }

    fn append_medium(&self, text: &str) {
        let items = self.items();
        if let Some(query) = one_query(text).filter(|query| !items.contains(query)) {
            self.set_media_text(NullAsEmpty([items, vec![query]].concat().join(", ")));
        }
    }

    fn delete_medium(&self, text: &str) -> Result<()> {
        let Some(query) = one_query(text) else { return Ok(()) };
        let (removed, kept): (Vec<_>, Vec<_>) = self.items().into_iter().partition(|item| *item == query);
        if removed.is_empty() {
            return Err(Throw::dom("NotFoundError", format!("Failed to delete '{text}'.")));
        }
        self.set_media_text(NullAsEmpty(kept.join(", ")));
        Ok(())
    }

    fn to_string(&self) -> String {
        self.media_text()
    }
}

crate::webidl::indexed_getter!(MediaList);
extend!(MediaList, Members::indexed_iterator);
