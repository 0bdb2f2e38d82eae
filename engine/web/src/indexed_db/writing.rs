//! Changes to stores, and how to take them back: <https://w3c.github.io/IndexedDB/#database-operations>

use std::sync::Arc;

use tine_js::Attributes;

use super::key::{Key, Number};
use super::storage::{Direction, Index, Indexes, Position, Source, Span, Store};
use crate::event_loop::{Ticket, locked};
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::webidl::require;

const MAX_GENERATED_KEY: u64 = 1 << 53;

enum Undo {
    Record(Arc<Store>, Key, Option<Arc<Serialized>>),
    Listing(Arc<Index>, Key, Vec<Key>),
    Generator(Arc<Store>, u64),
}

/// A transaction's hold on its stores. Dropping it takes back what is not committed, and then lets others in, so a
/// transaction whose document or worker ends leaves no trace.
pub struct Journal {
    undo: Vec<Undo>,
    pub tickets: Vec<Ticket>,
}

/// A value on its way into a store.
pub struct NewRecord {
    /// `None` asks for a generated one.
    pub key: Option<Key>,
    pub value: Serialized,
    /// The value restored, if a key path needs it.
    pub clone: Held,
    pub overwrites: bool,
}

impl Journal {
    pub fn new(tickets: Vec<Ticket>) -> Journal {
        Journal { undo: Vec::new(), tickets }
    }

    pub fn commit(&mut self) {
        self.undo.clear();
    }

    /// Runs one request, whose changes are taken back if it fails.
    pub fn attempt<T>(&mut self, operation: impl FnOnce(&mut Journal) -> Result<T>) -> Result<T> {
        let start = self.undo.len();
        operation(self).inspect_err(|_| self.roll_back(start))
    }

    fn roll_back(&mut self, start: usize) {
        for undo in self.undo.drain(start..).rev() {
            match undo {
                Undo::Record(store, key, Some(value)) => drop(locked(&store.records).insert(key, value)),
                Undo::Record(store, key, None) => drop(locked(&store.records).remove(&key)),
                Undo::Listing(index, record, keys) => drop(locked(&index.entries).replace(&record, keys)),
                Undo::Generator(store, last) => *locked(&store.last_generated) = last,
            }
        }
    }

    /// <https://w3c.github.io/IndexedDB/#store-a-record-into-an-object-store>
    pub fn put(&mut self, realm: Realm, store: &Arc<Store>, indexes: &Indexes, mut new: NewRecord) -> Result<Key> {
        let is_generated = new.key.is_none();
        let key = self.settle_key(store, new.key)?;
        if let Some(path) = store.key_path.as_ref().filter(|_| is_generated) {
            let (holder, name) = path.make_room(realm, new.clone.get())?;
            holder.define(name, key.to_js(realm), Attributes::NONE);
            new.value = Serialized::new(realm, new.clone.get())?;
        }
        let old = locked(&store.records).insert(key.clone(), Arc::new(new.value));
        let is_allowed = new.overwrites || old.is_none();
        self.undo.push(Undo::Record(store.clone(), key.clone(), old));
        require(is_allowed, "ConstraintError", "Key already exists in the object store.")?;
        indexes.values().try_for_each(|index| self.list(realm, index, &key, new.clone.get()))?;
        Ok(key)
    }

    /// <https://w3c.github.io/IndexedDB/#key-generator-construct>
    fn settle_key(&mut self, store: &Arc<Store>, key: Option<Key>) -> Result<Key> {
        let mut last = locked(&store.last_generated);
        let reached = match &key {
            None => *last + 1,
            Some(Key::Number(number)) if store.auto_increment => (number.0 as u64).min(MAX_GENERATED_KEY),
            Some(_) => 0,
        };
        require(reached <= MAX_GENERATED_KEY, "ConstraintError", "Maximum key generator value reached.")?;
        if reached > *last {
            self.undo.push(Undo::Generator(store.clone(), std::mem::replace(&mut last, reached)));
        }
        Ok(key.unwrap_or(Key::Number(Number(reached as f64))))
    }

    fn list(&mut self, realm: Realm, index: &Arc<Index>, record: &Key, clone: Value) -> Result<()> {
        let keys = index.key_path.index_keys(realm, clone, index.is_multi_entry)?;
        let clashes = index.is_unique && keys.iter().any(|key| locked(&index.entries).lists_another(key, record));
        require(!clashes, "ConstraintError", "At least one key does not satisfy the uniqueness requirements.")?;
        self.relist(index, record, keys);
        Ok(())
    }

    fn relist(&mut self, index: &Arc<Index>, record: &Key, keys: Vec<Key>) {
        let old = locked(&index.entries).replace(record, keys);
        self.undo.push(Undo::Listing(index.clone(), record.clone(), old));
    }

    pub fn delete(&mut self, store: &Arc<Store>, indexes: &Indexes, span: &Span) {
        for Position(key, _) in (Source { store: store.clone(), index: None }).walk(span, Direction::Next) {
            indexes.values().for_each(|index| self.relist(index, &key, Vec::new()));
            let old = locked(&store.records).remove(&key);
            self.undo.push(Undo::Record(store.clone(), key, old));
        }
    }

    /// Lists the records that a store already has in a new index.
    pub fn fill_index(&mut self, realm: Realm, store: &Store, index: &Arc<Index>) -> Result<()> {
        let records = locked(&store.records).clone();
        records.iter().try_for_each(|(key, value)| self.list(realm, index, key, value.restore(realm)?))
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.roll_back(0);
    }
}
