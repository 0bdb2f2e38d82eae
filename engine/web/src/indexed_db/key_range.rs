//! <https://w3c.github.io/IndexedDB/#keyrange>

use super::key::Key;
use super::storage::{Position, Span};
use crate::prelude::*;
use crate::webidl::require;

#[derive(Native)]
pub struct IDBKeyRange {
    lower: Key,
    upper: Key,
    lower_open: bool,
    upper_open: bool,
}

impl IDBKeyRange {
    fn span(&self) -> Span {
        let end = |key: &Key, is_after| Position(key.clone(), if is_after { Key::Highest } else { Key::Lowest });
        end(&self.lower, self.lower_open)..=end(&self.upper, !self.upper_open)
    }

    /// <https://w3c.github.io/IndexedDB/#convert-a-value-to-a-key-range>, where `null` stands for all keys.
    pub fn convert(realm: Realm, query: Option<Value>) -> Result<Span> {
        match query.filter(|query| !query.is_nullish()) {
            Some(query) => IDBKeyRange::convert_required(realm, query),
            None => Ok(Position::EVERYWHERE),
        }
    }

    pub fn convert_required(realm: Realm, query: Value) -> Result<Span> {
        require(!query.is_nullish(), "DataError", "No key or key range specified.")?;
        match Gc::<IDBKeyRange>::from_value(query) {
            Some(range) => Ok(range.span()),
            None => Ok(Position::around(&Key::required(realm, query)?)),
        }
    }
}

#[interface]
impl IDBKeyRange {
    fn only(realm: Realm, value: Value) -> Result<IDBKeyRange> {
        let key = Key::required(realm, value)?;
        Ok(IDBKeyRange { lower: key.clone(), upper: key, lower_open: false, upper_open: false })
    }

    fn lower_bound(realm: Realm, lower: Value, open: Option<bool>) -> Result<IDBKeyRange> {
        let lower = Key::required(realm, lower)?;
        Ok(IDBKeyRange { lower, upper: Key::Highest, lower_open: open == Some(true), upper_open: true })
    }

    fn upper_bound(realm: Realm, upper: Value, open: Option<bool>) -> Result<IDBKeyRange> {
        let upper = Key::required(realm, upper)?;
        Ok(IDBKeyRange { lower: Key::Lowest, upper, lower_open: true, upper_open: open == Some(true) })
    }

    fn bound(
        realm: Realm,
        lower: Value,
        upper: Value,
        lower_open: Option<bool>,
        upper_open: Option<bool>,
    ) -> Result<IDBKeyRange> {
        let (lower, upper) = (Key::required(realm, lower)?, Key::required(realm, upper)?);
        let (lower_open, upper_open) = (lower_open == Some(true), upper_open == Some(true));
        let has_room = lower < upper || lower == upper && !lower_open && !upper_open;
        require(has_room, "DataError", "The lower key is greater than the upper key, or equal with an open bound.")?;
        Ok(IDBKeyRange { lower, upper, lower_open, upper_open })
    }

    fn includes(&self, realm: Realm, key: Value) -> Result<bool> {
        Ok(self.span().contains(&Position::of_record(&Key::required(realm, key)?)))
    }
}

getters!(IDBKeyRange, |range| {
    lower: &range.lower,
    upper: &range.upper,
    lowerOpen: range.lower_open,
    upperOpen: range.upper_open,
});
