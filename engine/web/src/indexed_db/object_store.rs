//! <https://w3c.github.io/IndexedDB/#object-store-interface>

use std::sync::Arc;

use tine_js::{AnyGc, Utf16};

use super::index::IDBIndex;
use super::key::Key;
use super::key_path::KeyPath;
use super::key_range::IDBKeyRange;
use super::queries::Handle;
use super::request::IDBRequest;
use super::storage::{Index, Indexes, Position, Schema, Source, Span, Store};
use super::transaction::IDBTransaction;
use super::writing::NewRecord;
use crate::html::DOMStringList;
use crate::prelude::*;
use crate::webidl::require;

#[derive(Native)]
pub struct IDBObjectStore {
    base: Handle,
    handles: RefCell<Vec<Gc<IDBIndex>>>,
}

#[derive(Dictionary)]
struct IDBIndexParameters {
    unique: bool,
    multi_entry: bool,
}

fn missing_index() -> Throw {
    Throw::dom("NotFoundError", "The specified index was not found.")
}

/// The writing that stores and cursors share. A request works on the indexes that exist when it is made.
impl Handle {
    fn indexes(&self) -> Indexes {
        self.with_indexes(|indexes| indexes.clone()).unwrap_or_default()
    }

    pub fn require_free_index_name(&self, name: &Utf16) -> Result<()> {
        let is_taken = self.with_indexes(|indexes| indexes.contains_key(name)) == Some(true);
        require(!is_taken, "ConstraintError", "An index with the specified name already exists.")
    }

    /// Clones a value, and finds its key if the store's keys are in-line.
    pub fn prepare(&self, realm: Realm, value: Value, overwrites: bool) -> Result<NewRecord> {
        let (value, key_path) = (self.transaction.serialize(realm, value)?, &self.source.store.key_path);
        let is_read = key_path.is_some() || self.with_indexes(|indexes| indexes.is_empty()) == Some(false);
        let clone = if is_read { value.restore(realm)? } else { Value::UNDEFINED };
        let found = key_path.as_ref().map_or(Ok(None), |path| path.evaluate(realm, clone))?;
        let message = "Evaluating the object store's key path yielded a value that is not a valid key.";
        let key = found.map(|found| Key::convert(realm, found)?.ok_or_else(|| Throw::dom("DataError", message)));
        Ok(NewRecord { key: key.transpose()?, value, clone: Held::new(clone), overwrites })
    }

    pub fn request_put(&self, realm: Realm, source: AnyGc, record: NewRecord) -> Gc<IDBRequest> {
        let (store, indexes) = (self.source.store.clone(), self.indexes());
        IDBTransaction::request(&self.transaction, realm, source, move |realm, journal| {
            Ok(journal.put(realm, &store, &indexes, record)?.to_js(realm))
        })
    }

    pub fn request_deletion(&self, realm: Realm, source: AnyGc, span: Span) -> Gc<IDBRequest> {
        let (store, indexes) = (self.source.store.clone(), self.indexes());
        IDBTransaction::request(&self.transaction, realm, source, move |_, journal| {
            journal.delete(&store, &indexes, &span);
            Ok(())
        })
    }
}

impl IDBObjectStore {
    pub fn new(transaction: Gc<IDBTransaction>, store: Arc<Store>, name: Utf16) -> IDBObjectStore {
        IDBObjectStore {
            base: Handle::new(transaction, Source { store, index: None }, name),
            handles: RefCell::default(),
        }
    }

    /// Takes back the renames of an aborted upgrade.
    pub fn take_names_from(&self, schema: &Schema) {
        let own = schema.stores.iter().find(|(_, entry)| Arc::ptr_eq(&entry.0, &self.source.store));
        let Some((name, (_, indexes))) = own else { return };
        self.name.replace(name.clone());
        for (name, index) in indexes {
            self.handle_of(index).into_iter().for_each(|handle| drop(handle.name.replace(name.clone())));
        }
    }

    fn handle_of(&self, index: &Arc<Index>) -> Option<Gc<IDBIndex>> {
        self.handles.borrow().iter().find(|handle| Arc::ptr_eq(handle.index(), index)).cloned()
    }

    fn require_writable(&self) -> Result<()> {
        self.require_existing()?;
        self.transaction.require_writable()
    }

    fn require_upgrading(&self) -> Result<()> {
        self.transaction.require_upgrade()?;
        self.require_usable()
    }

    /// <https://w3c.github.io/IndexedDB/#add-or-put>
    fn write(
        this: Gc<Self>,
        realm: Realm,
        value: Value,
        key: Option<Value>,
        overwrites: bool,
    ) -> Result<Gc<IDBRequest>> {
        this.require_writable()?;
        let Store { key_path, auto_increment, .. } = &*this.source.store;
        let message = "The object store uses in-line keys and the key parameter was provided.";
        require(key_path.is_none() || key.is_none(), "DataError", message)?;
        let message =
            "The object store uses out-of-line keys and has no key generator and the key parameter was not provided.";
        require(key_path.is_some() || key.is_some() || *auto_increment, "DataError", message)?;
        let key = key.map(|key| Key::required(realm, key)).transpose()?;
        let mut record = this.prepare(realm, value, overwrites)?;
        record.key = record.key.or(key);
        if let Some(path) = key_path.as_ref().filter(|_| record.key.is_none()) {
            require(*auto_increment, "DataError", "Evaluating the object store's key path did not yield a value.")?;
            path.make_room(realm, record.clone.get())?;
        }
        Ok(this.request_put(realm, this.erase(), record))
    }
}

#[interface]
impl IDBObjectStore {
    #[get]
    fn name(&self) -> Utf16 {
        self.name.borrow().clone()
    }

    #[set]
    fn set_name(&self, name: Utf16) -> Result<()> {
        self.require_upgrading()?;
        if name != self.name() {
            self.transaction.connection.require_free_name(&name)?;
            let stores = &mut self.transaction.connection.schema.borrow_mut().stores;
            let entry = stores.remove(&self.name.replace(name.clone()));
            stores.extend(entry.map(|entry| (name, entry)));
        }
        Ok(())
    }

    #[get]
    fn index_names(&self) -> DOMStringList {
        DOMStringList(self.indexes().into_keys().collect())
    }

    #[get]
    fn transaction(&self) -> Gc<IDBTransaction> {
        self.transaction.clone()
    }

    #[get]
    fn auto_increment(&self) -> bool {
        self.source.store.auto_increment
    }

    fn put(this: Gc<Self>, realm: Realm, value: Value, key: Option<Value>) -> Result<Gc<IDBRequest>> {
        IDBObjectStore::write(this, realm, value, key, true)
    }

    fn add(this: Gc<Self>, realm: Realm, value: Value, key: Option<Value>) -> Result<Gc<IDBRequest>> {
        IDBObjectStore::write(this, realm, value, key, false)
    }

    fn delete(this: Gc<Self>, realm: Realm, query: Value) -> Result<Gc<IDBRequest>> {
        this.require_writable()?;
        Ok(this.request_deletion(realm, this.erase(), IDBKeyRange::convert_required(realm, query)?))
    }

    fn clear(this: Gc<Self>, realm: Realm) -> Result<Gc<IDBRequest>> {
        this.require_writable()?;
        Ok(this.request_deletion(realm, this.erase(), Position::EVERYWHERE))
    }

    fn index(this: Gc<Self>, name: Utf16) -> Result<Gc<IDBIndex>> {
        this.require_existing()?;
        this.transaction.require_unfinished()?;
        let index = this.with_indexes(|indexes| indexes.get(&name).cloned()).flatten().ok_or_else(missing_index)?;
        Ok(this.handle_of(&index).unwrap_or_else(|| {
            this.handles.borrow_mut().push_mut(Gc::new(IDBIndex::new(this.clone(), index, name))).clone()
        }))
    }

    fn create_index(
        this: Gc<Self>,
        name: Utf16,
        key_path: KeyPath,
        options: IDBIndexParameters,
    ) -> Result<Gc<IDBIndex>> {
        this.require_upgrading()?;
        this.require_free_index_name(&name)?;
        key_path.validate()?;
        let IDBIndexParameters { unique: is_unique, multi_entry: is_multi_entry } = options;
        let message = "The keyPath argument was an array and the multiEntry option is true.";
        require(!(is_multi_entry && matches!(key_path, KeyPath::Many(_))), "InvalidAccessError", message)?;
        let index = Arc::new(Index { key_path, is_unique, is_multi_entry, entries: Default::default() });
        this.with_indexes(|indexes| indexes.insert(name.clone(), index.clone()));
        let store = this.source.store.clone();
        this.transaction.enqueue(None, move |realm, journal| journal.fill_index(realm, &store, &index));
        IDBObjectStore::index(this, name)
    }

    fn delete_index(&self, name: Utf16) -> Result<()> {
        self.require_upgrading()?;
        self.with_indexes(|indexes| indexes.remove(&name)).flatten().map(drop).ok_or_else(missing_index)
    }
}
