//! <https://w3c.github.io/IndexedDB/#cursor-interface>

use std::cmp::Ordering;

use super::key::Key;
use super::key_range::IDBKeyRange;
use super::queries::{Handle, read_value};
use super::request::IDBRequest;
use super::storage::{Direction, Position, Span, narrow};
use crate::prelude::*;
use crate::webidl::{EnforcedU32, require};

/// What script sees of the record that a cursor is at.
#[derive(Trace, Default)]
struct Shown {
    key: Held,
    primary_key: Held,
    value: Held,
}

#[derive(Native)]
pub struct IDBCursor {
    handle: Gc<Handle>,
    request: Gc<IDBRequest>,
    span: Span,
    direction: Direction,
    position: RefCell<Option<Position>>,
    is_moving: Cell<bool>,
    shown: RefCell<Shown>,
}

#[derive(Native)]
struct IDBCursorWithValue {
    base: IDBCursor,
}

impl IDBCursor {
    pub fn open(
        handle: Gc<Handle>,
        realm: Realm,
        query: Option<Value>,
        direction: Direction,
        has_value: bool,
    ) -> Result<Gc<IDBRequest>> {
        handle.require_usable()?;
        let span = IDBKeyRange::convert(realm, query)?;
        let request = Gc::new(IDBRequest::new(realm, Some(handle.erase()), Some(handle.transaction.clone())));
        let (position, is_moving, shown) = Default::default();
        let base = IDBCursor { handle, request: request.clone(), span, direction, position, is_moving, shown };
        let cursor = if has_value { Gc::new(IDBCursorWithValue { base }).upcast() } else { Gc::new(base) };
        IDBCursor::iterate(cursor, None, 1);
        Ok(request)
    }

    /// Moves by `count` records, of which none is before `target`.
    fn iterate(this: Gc<IDBCursor>, target: Option<Position>, count: u64) {
        this.is_moving.set(true);
        this.request.reset();
        this.handle.transaction.clone().enqueue(Some(this.request.clone()), move |realm, _| {
            let (source, direction) = (&this.handle.source, this.direction);
            let span = target.map_or_else(|| this.span.clone(), |target| narrow(&this.span, direction, target));
            let step = |last: Option<Position>, _| source.step(&span, direction, last.as_ref()).map(Some);
            let Some(position) = (0..count).try_fold(this.position.take(), step).flatten() else {
                this.shown.take();
                return Ok(None);
            };
            let [key, primary_key] = [&position.0, &position.1].map(|key| Held::new(key.to_js(realm)));
            let value = this.is::<IDBCursorWithValue>().then(|| read_value(realm, source, &position)).transpose()?;
            this.shown.replace(Shown { key, primary_key, value: Held::new(value.unwrap_or_default()) });
            this.position.replace(Some(position));
            this.is_moving.set(false);
            Ok(Some(this))
        });
    }

    fn require_usable(&self) -> Result<()> {
        self.handle.transaction.require_active()?;
        self.handle.require_existing()
    }

    fn current(&self) -> Result<Position> {
        self.require_usable()?;
        let position = self.position.borrow().clone().filter(|_| !self.is_moving.get());
        position.ok_or_else(|| {
            Throw::dom("InvalidStateError", "The cursor is being iterated or has iterated past its end.")
        })
    }

    /// The primary key of the record to update or delete.
    fn record_to_change(this: &Gc<IDBCursor>) -> Result<Key> {
        this.handle.transaction.require_writable()?;
        let position = this.current()?;
        require(this.is::<IDBCursorWithValue>(), "InvalidStateError", "The cursor is a key cursor.")?;
        Ok(position.1)
    }

    /// `order` compares a target with the current position.
    fn require_ahead(&self, order: Ordering) -> Result<()> {
        let ahead = if self.direction.is_forward() { Ordering::Greater } else { Ordering::Less };
        require(order == ahead, "DataError", "The parameter is not beyond this cursor's position.")
    }
}

#[interface]
impl IDBCursor {
    fn advance(this: Gc<Self>, count: EnforcedU32) -> Result<()> {
        if count.0 == 0 {
            return Err(Throw::type_error(
                "A count argument with value 0 (zero) was supplied, must be greater than 0.",
            ));
        }
        this.current()?;
        IDBCursor::iterate(this, None, count.0);
        Ok(())
    }

    fn r#continue(this: Gc<Self>, realm: Realm, key: Option<Value>) -> Result<()> {
        let current = this.current()?;
        let key = key.map(|key| Key::required(realm, key)).transpose()?;
        key.iter().try_for_each(|key| this.require_ahead(key.cmp(&current.0)))?;
        let near_side = if this.direction.is_forward() { Key::Lowest } else { Key::Highest };
        IDBCursor::iterate(this, key.map(|key| Position(key, near_side)), 1);
        Ok(())
    }

    fn continue_primary_key(this: Gc<Self>, realm: Realm, key: Value, primary_key: Value) -> Result<()> {
        this.require_usable()?;
        require(this.handle.source.index.is_some(), "InvalidAccessError", "The cursor's source is not an index.")?;
        require(!this.direction.is_unique(), "InvalidAccessError", "The cursor's direction is not 'next' or 'prev'.")?;
        let current = this.current()?;
        let target = Position(Key::required(realm, key)?, Key::required(realm, primary_key)?);
        this.require_ahead(target.cmp(&current))?;
        IDBCursor::iterate(this, Some(target), 1);
        Ok(())
    }

    fn update(this: Gc<Self>, realm: Realm, value: Value) -> Result<Gc<IDBRequest>> {
        let key = Some(IDBCursor::record_to_change(&this)?);
        let mut record = this.handle.prepare(realm, value, true)?;
        let keeps_key = this.handle.source.store.key_path.is_none() || record.key == key;
        require(keeps_key, "DataError", "The value has another key than the cursor's effective key.")?;
        record.key = key;
        Ok(this.handle.request_put(realm, this.erase(), record))
    }

    fn delete(this: Gc<Self>, realm: Realm) -> Result<Gc<IDBRequest>> {
        let key = IDBCursor::record_to_change(&this)?;
        Ok(this.handle.request_deletion(realm, this.erase(), Position::around(&key)))
    }
}

getters!(IDBCursor, |cursor| {
    source: &cursor.handle,
    direction: cursor.direction,
    request: &cursor.request,
    key: cursor.shown.borrow().key.get(),
    primaryKey: cursor.shown.borrow().primary_key.get(),
});

getters!(IDBCursorWithValue, |cursor| { value: cursor.shown.borrow().value.get() });
