//! A connection: <https://w3c.github.io/IndexedDB/#database-interface>

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use tine_js::Utf16;

use super::key_path::KeyPath;
use super::object_store::IDBObjectStore;
use super::request::IDBVersionChangeEvent;
use super::storage::{Database, Schema, Store, VersionChange};
use super::transaction::{Durability, IDBTransaction, Mode};
use crate::dom::events::dispatch;
use crate::event_loop::{Ticket, locked};
use crate::html::DOMStringList;
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;
use crate::webidl::require;

pub const NOT_UPGRADING: &str = "The database is not running a version change transaction.";

pub fn missing_store() -> Throw {
    Throw::dom("NotFoundError", "The specified object store was not found.")
}

#[derive(Native)]
pub struct IDBDatabase {
    base: EventTarget,
    name: Utf16,
    pub realm: Held<Realm>,
    pub database: Arc<Database>,
    pub schema: RefCell<Schema>,
    pub upgrade: RefCell<Option<Gc<IDBTransaction>>>,
    inbox: UnboundedSender<VersionChange>,
    /// Futures own the ticket, so that it ends with the document or worker.
    usage: std::rc::Weak<Ticket>,
}

#[derive(Dictionary)]
struct IDBTransactionOptions {
    durability: Durability,
}

#[derive(Dictionary)]
struct IDBObjectStoreParameters {
    key_path: Nullable<KeyPath>,
    auto_increment: bool,
}

impl IDBDatabase {
    pub fn connect(realm: Realm, name: Utf16, database: &Arc<Database>) -> Gc<IDBDatabase> {
        let ((inbox, mut changes), usage) = (unbounded(), Rc::new(database.usage.request(false, ())));
        let mut connections = locked(&database.connections);
        connections.retain(|inbox| !inbox.is_closed());
        connections.push(inbox.clone());
        let connection = Gc::new(IDBDatabase {
            base: EventTarget::default(),
            name,
            realm: Held::new(realm),
            database: database.clone(),
            schema: RefCell::new(locked(&database.schema).clone()),
            upgrade: RefCell::default(),
            inbox,
            usage: Rc::downgrade(&usage),
        });
        let target = connection.clone();
        GlobalScope::of(realm).spawn(async move {
            while let Some(change) = changes.next().await.filter(|_| !target.is_closing()) {
                dispatch(&target, &IDBVersionChangeEvent::create("versionchange", change.old, change.new));
                let _ = change.receipt.send(!target.is_closing());
            }
            drop(usage);
        });
        connection
    }

    pub fn is_closing(&self) -> bool {
        self.inbox.is_closed()
    }

    fn active_upgrade(&self) -> Result<Gc<IDBTransaction>> {
        let upgrade = self.upgrade.borrow().clone().ok_or_else(|| Throw::dom("InvalidStateError", NOT_UPGRADING))?;
        upgrade.require_active().map(|()| upgrade)
    }

    pub fn require_free_name(&self, name: &Utf16) -> Result<()> {
        let is_free = !self.schema.borrow().stores.contains_key(name);
        require(is_free, "ConstraintError", "An object store with the specified name already exists.")
    }
}

#[interface]
impl IDBDatabase {
    #[get]
    fn name(&self) -> Utf16 {
        self.name.clone()
    }

    #[get]
    fn version(&self) -> u64 {
        self.schema.borrow().version
    }

    #[get]
    pub fn object_store_names(&self) -> DOMStringList {
        DOMStringList(self.schema.borrow().stores.keys().cloned().collect())
    }

    fn transaction(
        this: Gc<Self>,
        names: Either<Vec<Utf16>, Utf16>,
        mode: Option<Mode>,
        options: IDBTransactionOptions,
    ) -> Result<Gc<IDBTransaction>> {
        require(this.upgrade.borrow().is_none(), "InvalidStateError", "A version change transaction is running.")?;
        let usage = this.usage.upgrade().filter(|_| !this.is_closing());
        let usage = usage.ok_or_else(|| Throw::dom("InvalidStateError", "The database connection is closing."))?;
        let scope = match names {
            Either::Left(names) => BTreeSet::from_iter(names),
            Either::Right(name) => BTreeSet::from([name]),
        };
        let are_known = scope.iter().all(|name| this.schema.borrow().stores.contains_key(name));
        require(are_known, "NotFoundError", "One of the specified object stores was not found.")?;
        require(!scope.is_empty(), "InvalidAccessError", "The storeNames parameter was empty.")?;
        match mode.unwrap_or_default() {
            Mode::Versionchange => Err(Throw::type_error("The mode must be 'readonly' or 'readwrite'.")),
            mode => Ok(IDBTransaction::start(&this, usage, scope, mode, options.durability)),
        }
    }

    pub fn close(&self) {
        self.inbox.close_channel();
    }

    fn create_object_store(&self, name: Utf16, options: IDBObjectStoreParameters) -> Result<Gc<IDBObjectStore>> {
        let upgrade = self.active_upgrade()?;
        let IDBObjectStoreParameters { key_path: Nullable(key_path), auto_increment } = options;
        key_path.iter().try_for_each(KeyPath::validate)?;
        self.require_free_name(&name)?;
        let has_room = key_path.as_ref().is_none_or(|path| matches!(path, KeyPath::One(path) if !path.is_empty()));
        let message = "The autoIncrement option was set but the keyPath option was empty or an array.";
        require(has_room || !auto_increment, "InvalidAccessError", message)?;
        let store = Arc::new(Store { key_path, auto_increment, ..Store::default() });
        self.schema.borrow_mut().stores.insert(name.clone(), (store, Default::default()));
        IDBTransaction::object_store(upgrade, name)
    }

    fn delete_object_store(&self, name: Utf16) -> Result<()> {
        self.active_upgrade()?;
        self.schema.borrow_mut().stores.remove(&name).map(drop).ok_or_else(missing_store)
    }
}

extend!(IDBDatabase, |members| event_handlers(members, &["abort", "close", "error", "versionchange"]));
