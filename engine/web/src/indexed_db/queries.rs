//! The reading methods that stores and indexes share.

use std::sync::Arc;

use tine_js::Utf16;

use super::cursor::IDBCursor;
use super::key::Key;
use super::key_path::KeyPath;
use super::key_range::IDBKeyRange;
use super::request::IDBRequest;
use super::storage::{Direction, Indexes, Position, Source};
use super::transaction::IDBTransaction;
use crate::prelude::*;
use crate::webidl::{EnforcedU32, require};

/// A store or an index, as one transaction sees it.
#[derive(Native)]
#[native(transparent)]
pub struct Handle {
    pub transaction: Gc<IDBTransaction>,
    pub source: Source,
    pub name: RefCell<Utf16>,
    key_path: RefCell<Option<Held>>,
}

#[derive(Dictionary, Default)]
struct IDBGetAllOptions {
    query: Option<Held>,
    count: EnforcedU32,
    direction: Direction,
}

#[derive(Native)]
struct IDBRecord {
    key: Held,
    primary_key: Held,
    value: Held,
}

getters!(IDBRecord, |record| { key: record.key.get(), primaryKey: record.primary_key.get(), value: record.value.get() });

/// What a query gives for a record.
type Read = fn(Realm, &Source, &Position) -> Result<Value>;

pub fn read_value(realm: Realm, source: &Source, position: &Position) -> Result<Value> {
    source.value(position).map_or(Ok(Value::UNDEFINED), |value| value.restore(realm))
}

fn read_key(realm: Realm, _: &Source, position: &Position) -> Result<Value> {
    Ok(position.1.to_js(realm))
}

fn read_record(realm: Realm, source: &Source, position: &Position) -> Result<Value> {
    let [key, primary_key] = [&position.0, &position.1].map(|key| Held::new(key.to_js(realm)));
    Ok(IDBRecord { key, primary_key, value: Held::new(read_value(realm, source, position)?) }.to_js(realm))
}

impl Handle {
    pub fn new(transaction: Gc<IDBTransaction>, source: Source, name: Utf16) -> Handle {
        Handle { transaction, source, name: RefCell::new(name), key_path: RefCell::default() }
    }

    /// Lends the indexes of its store, unless that has been deleted.
    pub fn with_indexes<T>(&self, access: impl FnOnce(&mut Indexes) -> T) -> Option<T> {
        let mut schema = self.transaction.connection.schema.borrow_mut();
        schema
            .stores
            .values_mut()
            .find(|entry| Arc::ptr_eq(&entry.0, &self.source.store))
            .map(|entry| access(&mut entry.1))
    }

    pub fn require_existing(&self) -> Result<()> {
        let lists_own = |indexes: &mut Indexes| {
            self.source.index.as_ref().is_none_or(|own| indexes.values().any(|index| Arc::ptr_eq(index, own)))
        };
        let exists = self.with_indexes(lists_own) == Some(true);
        require(exists, "InvalidStateError", "The object store or index has been deleted.")
    }

    pub fn require_usable(&self) -> Result<()> {
        self.require_existing()?;
        self.transaction.require_active()
    }

    fn request<T: ToJs>(
        this: &Gc<Handle>,
        realm: Realm,
        query: impl FnOnce(Realm, &Source) -> Result<T> + 'static,
    ) -> Gc<IDBRequest> {
        let source = this.source.clone();
        IDBTransaction::request(&this.transaction, realm, this.erase(), move |realm, _| query(realm, &source))
    }

    fn request_first(this: &Gc<Handle>, realm: Realm, query: Value, read: Read) -> Result<Gc<IDBRequest>> {
        this.require_usable()?;
        let span = IDBKeyRange::convert_required(realm, query)?;
        Ok(Handle::request(this, realm, move |realm, source| {
            source.step(&span, Direction::Next, None).map_or(Ok(Value::UNDEFINED), |found| read(realm, source, &found))
        }))
    }

    /// <https://w3c.github.io/IndexedDB/#create-a-request-to-retrieve-multiple-items>
    fn request_all(this: &Gc<Handle>, realm: Realm, options: IDBGetAllOptions, read: Read) -> Result<Gc<IDBRequest>> {
        this.require_usable()?;
        let span = IDBKeyRange::convert(realm, options.query.map(|query| query.get()))?;
        let limit = if options.count.0 == 0 { usize::MAX } else { options.count.0 as usize };
        Ok(Handle::request(this, realm, move |realm, source| {
            let positions = source.walk(&span, options.direction).take(limit);
            positions.map(|position| read(realm, source, &position).map(Held::new)).collect::<Result<Vec<_>>>()
        }))
    }
}

fn read_options(realm: Realm, query: Option<Value>, count: Option<EnforcedU32>) -> Result<IDBGetAllOptions> {
    let is_options = |object: &Object| !Key::has_key_type(*object) && !Gc::<IDBKeyRange>::matches(object.value());
    match query.and_then(Value::as_object).filter(is_options) {
        Some(options) => IDBGetAllOptions::from_js(realm, options.value()),
        None => {
            Ok(IDBGetAllOptions { query: query.map(Held::new), count: count.unwrap_or_default(), ..Default::default() })
        }
    }
}

#[interface]
impl Handle {
    #[get]
    fn key_path(&self, realm: Realm) -> Value {
        let Source { store, index } = &self.source;
        let path: Option<&KeyPath> = index.as_ref().map(|index| &index.key_path).or(store.key_path.as_ref());
        self.key_path.borrow_mut().get_or_insert_with(|| Held::new(path.to_js(realm))).get()
    }

    fn get(this: Gc<Self>, realm: Realm, query: Value) -> Result<Gc<IDBRequest>> {
        Handle::request_first(&this, realm, query, read_value)
    }

    fn get_key(this: Gc<Self>, realm: Realm, query: Value) -> Result<Gc<IDBRequest>> {
        Handle::request_first(&this, realm, query, read_key)
    }

    fn get_all(
        this: Gc<Self>,
        realm: Realm,
        query: Option<Value>,
        count: Option<EnforcedU32>,
    ) -> Result<Gc<IDBRequest>> {
        Handle::request_all(&this, realm, read_options(realm, query, count)?, read_value)
    }

    fn get_all_keys(
        this: Gc<Self>,
        realm: Realm,
        query: Option<Value>,
        count: Option<EnforcedU32>,
    ) -> Result<Gc<IDBRequest>> {
        Handle::request_all(&this, realm, read_options(realm, query, count)?, read_key)
    }

    fn get_all_records(this: Gc<Self>, realm: Realm, options: IDBGetAllOptions) -> Result<Gc<IDBRequest>> {
        Handle::request_all(&this, realm, options, read_record)
    }

    fn count(this: Gc<Self>, realm: Realm, query: Option<Value>) -> Result<Gc<IDBRequest>> {
        this.require_usable()?;
        let span = IDBKeyRange::convert(realm, query)?;
        Ok(Handle::request(&this, realm, move |_, source| Ok(source.count(&span))))
    }

    fn open_cursor(
        this: Gc<Self>,
        realm: Realm,
        query: Option<Value>,
        way: Option<Direction>,
    ) -> Result<Gc<IDBRequest>> {
        IDBCursor::open(this, realm, query, way.unwrap_or_default(), true)
    }

    fn open_key_cursor(
        this: Gc<Self>,
        realm: Realm,
        query: Option<Value>,
        way: Option<Direction>,
    ) -> Result<Gc<IDBRequest>> {
        IDBCursor::open(this, realm, query, way.unwrap_or_default(), false)
    }
}
