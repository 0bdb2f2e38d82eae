//! The databases of a context, apart from any realm or thread.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use futures::channel::mpsc::UnboundedSender;
use futures::channel::oneshot;
use tine_js::Utf16;
use url::Origin;

use super::key::Key;
use super::key_path::KeyPath;
use crate::event_loop::{FairLock, locked};
use crate::html::structured_clone::Serialized;

#[derive(Default)]
pub struct Databases(pub Mutex<HashMap<Origin, BTreeMap<Utf16, Arc<Database>>>>);

/// Everything under one name. Version 0 means that no database has the name.
#[derive(Default)]
pub struct Database {
    pub schema: Mutex<Schema>,
    /// Requests to open or delete it take turns.
    pub requests: FairLock,
    /// Each connection shares this until its transactions have ended.
    pub usage: FairLock,
    /// The connections. The channel of one that is closing is closed.
    pub connections: Mutex<Vec<UnboundedSender<VersionChange>>>,
}

pub struct VersionChange {
    pub old: u64,
    pub new: Option<u64>,
    /// Tells whether the event has left the connection open.
    pub receipt: oneshot::Sender<bool>,
}

/// A connection has a copy, which an upgrade changes and then publishes.
#[derive(Clone, Default)]
pub struct Schema {
    pub version: u64,
    pub stores: BTreeMap<Utf16, (Arc<Store>, Indexes)>,
}

pub type Indexes = BTreeMap<Utf16, Arc<Index>>;

#[derive(Default)]
pub struct Store {
    pub key_path: Option<KeyPath>,
    pub auto_increment: bool,
    /// Transactions take turns.
    pub access: FairLock,
    pub records: Mutex<BTreeMap<Key, Arc<Serialized>>>,
    /// The highest number that the key generator has given out or skipped.
    pub last_generated: Mutex<u64>,
}

pub struct Index {
    pub key_path: KeyPath,
    pub is_unique: bool,
    pub is_multi_entry: bool,
    pub entries: Mutex<IndexEntries>,
}

#[derive(Default)]
pub struct IndexEntries {
    positions: BTreeSet<Position>,
    by_record: BTreeMap<Key, Vec<Key>>,
}

impl IndexEntries {
    /// Lists a record under `keys`, and returns those that it had.
    pub fn replace(&mut self, record: &Key, keys: Vec<Key>) -> Vec<Key> {
        let old = self.by_record.remove(record).unwrap_or_default();
        for key in &old {
            self.positions.remove(&Position(key.clone(), record.clone()));
        }
        if !keys.is_empty() {
            self.positions.extend(keys.iter().map(|key| Position(key.clone(), record.clone())));
            self.by_record.insert(record.clone(), keys);
        }
        old
    }

    pub fn lists_another(&self, key: &Key, record: &Key) -> bool {
        self.positions.range(Position::around(key)).any(|position| position.1 != *record)
    }
}

/// A key and a primary key. In a store they are the same.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub Key, pub Key);

pub type Span = RangeInclusive<Position>;

impl Position {
    pub const EVERYWHERE: Span = Position(Key::Lowest, Key::Lowest)..=Position(Key::Highest, Key::Highest);

    pub fn of_record(key: &Key) -> Position {
        Position(key.clone(), key.clone())
    }

    pub fn around(key: &Key) -> Span {
        Position(key.clone(), Key::Lowest)..=Position(key.clone(), Key::Highest)
    }
}

#[derive(tine_js::Enumeration, Clone, Copy, Default, PartialEq)]
pub enum Direction {
    #[default]
    Next,
    Nextunique,
    Prev,
    Prevunique,
}

impl Direction {
    pub fn is_forward(self) -> bool {
        matches!(self, Direction::Next | Direction::Nextunique)
    }

    pub fn is_unique(self) -> bool {
        matches!(self, Direction::Nextunique | Direction::Prevunique)
    }
}

/// A store, in the order of its own keys or of an index.
#[derive(Clone)]
pub struct Source {
    pub store: Arc<Store>,
    pub index: Option<Arc<Index>>,
}

impl Source {
    fn scan<T>(&self, span: &Span, read: impl FnOnce(&mut dyn DoubleEndedIterator<Item = Position>) -> T) -> T {
        match &self.index {
            _ if span.is_empty() => read(&mut std::iter::empty()),
            Some(index) => read(&mut locked(&index.entries).positions.range(span.clone()).cloned()),
            None => {
                let records = locked(&self.store.records);
                let positions = records.range(&span.start().0..=&span.end().0).map(|(key, _)| Position::of_record(key));
                read(&mut positions.filter(|position| span.contains(position)))
            }
        }
    }

    pub fn count(&self, span: &Span) -> usize {
        match &self.index {
            _ if *span != Position::EVERYWHERE => self.scan(span, |positions| positions.count()),
            Some(index) => locked(&index.entries).positions.len(),
            None => locked(&self.store.records).len(),
        }
    }

    /// The first position in `span` that lies beyond `last`: <https://w3c.github.io/IndexedDB/#iterate-a-cursor>
    pub fn step(&self, span: &Span, direction: Direction, last: Option<&Position>) -> Option<Position> {
        let rest = match last {
            Some(last) if direction.is_unique() => {
                let (before, after) = Position::around(&last.0).into_inner();
                narrow(span, direction, if direction.is_forward() { after } else { before })
            }
            Some(last) => narrow(span, direction, last.clone()),
            None => span.clone(),
        };
        let is_new = |position: &Position| Some(position) != last;
        let found = self.scan(&rest, |mut positions| match direction.is_forward() {
            true => Iterator::find(&mut positions, is_new),
            false => positions.rev().find(is_new),
        })?;
        match direction {
            Direction::Prevunique => self.step(&Position::around(&found.0), Direction::Next, None),
            _ => Some(found),
        }
    }

    pub fn walk(&self, span: &Span, direction: Direction) -> impl Iterator<Item = Position> {
        let mut last = None;
        std::iter::from_fn(move || Some(last.insert(self.step(span, direction, last.as_ref())?).clone()))
    }

    pub fn value(&self, position: &Position) -> Option<Arc<Serialized>> {
        locked(&self.store.records).get(&position.1).cloned()
    }
}

/// The part of `span` from `start` on, in a direction.
pub fn narrow(span: &Span, direction: Direction, start: Position) -> Span {
    let (low, high) = span.clone().into_inner();
    if direction.is_forward() { start.max(low)..=high } else { low..=start.min(high) }
}
