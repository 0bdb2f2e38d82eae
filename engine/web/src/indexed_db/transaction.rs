//! <https://w3c.github.io/IndexedDB/#transaction-construct>

use std::collections::{BTreeSet, VecDeque};
use std::pin::pin;
use std::sync::Arc;

use futures::channel::oneshot;
use futures::future::{join_all, select};
use tine_js::{AnyGc, Utf16};

use super::database::IDBDatabase;
use super::object_store::IDBObjectStore;
use super::request::IDBRequest;
use super::storage::Schema;
use super::writing::Journal;
use crate::dom::events::dispatch;
use crate::event_loop::{Ticket, locked, next_task};
use crate::html::DOMStringList;
use crate::html::event_handlers::event_handlers;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::webidl::require;

#[derive(Enumeration, Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Readonly,
    Readwrite,
    Versionchange,
}

#[derive(Enumeration, Clone, Copy, Default)]
pub enum Durability {
    #[default]
    Default,
    Strict,
    Relaxed,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Active,
    Inactive,
    Committing,
    Finished,
}

type Operation = Box<dyn FnOnce(Realm, &mut Journal) -> Result<Value>>;

struct Job {
    /// Without one, a failure aborts the transaction.
    request: Option<Gc<IDBRequest>>,
    operation: Operation,
}

#[derive(Native)]
pub struct IDBTransaction {
    base: EventTarget,
    pub connection: Gc<IDBDatabase>,
    pub mode: Mode,
    durability: Durability,
    /// Of an upgrade: empty, as it covers all stores.
    scope: BTreeSet<Utf16>,
    /// Of an upgrade: what an abort goes back to.
    old_schema: Option<Schema>,
    state: Cell<State>,
    error: RefCell<Option<Held>>,
    jobs: RefCell<VecDeque<Job>>,
    handles: RefCell<Vec<Gc<IDBObjectStore>>>,
    /// Dropped by an abort, which ends the wait for other transactions.
    patience: Cell<Option<oneshot::Sender<()>>>,
}

/// Those that script has made since the last microtask checkpoint.
static NEW: Local<RefCell<Vec<Gc<IDBTransaction>>>> = Local::new(RefCell::default);

/// <https://w3c.github.io/IndexedDB/#cleanup-indexed-database-transactions>
pub fn deactivate_new_transactions() {
    NEW.get().take().iter().for_each(|transaction| transaction.deactivate());
}

impl IDBTransaction {
    fn new(connection: &Gc<IDBDatabase>, mode: Mode, state: State) -> IDBTransaction {
        IDBTransaction {
            base: EventTarget::default(),
            connection: connection.clone(),
            mode,
            durability: Durability::Default,
            scope: BTreeSet::new(),
            old_schema: None,
            state: Cell::new(state),
            error: RefCell::default(),
            jobs: RefCell::default(),
            handles: RefCell::default(),
            patience: Cell::default(),
        }
    }

    /// `usage` keeps the connection from counting as closed.
    pub fn start(
        connection: &Gc<IDBDatabase>,
        usage: Rc<Ticket>,
        scope: BTreeSet<Utf16>,
        mode: Mode,
        durability: Durability,
    ) -> Gc<IDBTransaction> {
        // Two threads must not join the queues of several stores in different orders.
        let one_at_a_time = locked(&connection.database.schema);
        let schema = connection.schema.borrow();
        let tickets = scope.iter().map(|name| schema.stores[name].0.access.request(mode != Mode::Readonly, ()));
        let journal = Journal::new(tickets.collect());
        drop(one_at_a_time);

        let this =
            Gc::new(IDBTransaction { scope, durability, ..IDBTransaction::new(connection, mode, State::Active) });
        let (patience, aborted) = oneshot::channel();
        this.patience.set(Some(patience));
        let running = NEW.get().borrow_mut().push_mut(this.clone()).clone();
        let running = Running { transaction: running, journal };
        GlobalScope::of(connection.realm.get()).spawn(async move {
            select(pin!(join_all(running.journal.tickets.iter().map(Ticket::granted))), aborted).await;
            running.run().await;
            drop(usage);
        });
        this
    }

    /// <https://w3c.github.io/IndexedDB/#upgrade-a-database>. Returns whether it was committed.
    pub async fn upgrade(connection: &Gc<IDBDatabase>, request: &Gc<IDBRequest>, version: u64) -> bool {
        let old_schema = connection.schema.borrow().clone();
        let event = super::request::IDBVersionChangeEvent::create("upgradeneeded", old_schema.version, Some(version));
        let blank = IDBTransaction::new(connection, Mode::Versionchange, State::Inactive);
        let this = Gc::new(IDBTransaction { old_schema: Some(old_schema), ..blank });
        connection.schema.borrow_mut().version = version;
        connection.upgrade.replace(Some(this.clone()));
        request.transaction.replace(Some(this.clone()));
        request.settle(Ok(connection.to_js(request.realm.get())));
        this.fire(request, &event);
        next_task().await;
        let is_committed = Running { transaction: this, journal: Journal::new(Vec::new()) }.run().await;
        request.transaction.take();
        is_committed
    }

    /// <https://w3c.github.io/IndexedDB/#fire-a-success-event> and <https://w3c.github.io/IndexedDB/#fire-an-error-event>
    fn fire(&self, request: &Gc<IDBRequest>, event: &Gc<Event>) {
        let is_too_late = self.state.get() == State::Committing;
        if !is_too_late {
            self.state.set(State::Active);
        }
        let is_handled = !dispatch(request, event) && !is_too_late;
        if event.listener_threw() && self.state.get() == State::Active {
            self.abort_with(Some(Throw::dom("AbortError", "Uncaught exception in event handler.")));
        } else if let Some(error) = request.error().ok().flatten().filter(|_| !is_handled) {
            self.abort_with(Some(Throw::Value(error)));
        }
        self.deactivate();
    }

    fn deactivate(&self) {
        if self.state.get() == State::Active {
            self.state.set(if self.jobs.borrow().is_empty() { State::Committing } else { State::Inactive });
        }
    }

    /// <https://w3c.github.io/IndexedDB/#abort-a-transaction>. The future does the part that script cannot see at once.
    fn abort_with(&self, error: Option<Throw>) {
        if self.state.replace(State::Finished) == State::Finished {
            return;
        }
        self.error.replace(error.map(|error| Held::new(error.to_value(self.connection.realm.get()))));
        self.patience.take();
        if let Some(old_schema) = &self.old_schema {
            self.connection.schema.replace(old_schema.clone());
            self.handles.borrow().iter().for_each(|handle| handle.take_names_from(old_schema));
        }
    }

    pub fn is_finished(&self) -> bool {
        self.state.get() == State::Finished
    }

    pub fn require_unfinished(&self) -> Result<()> {
        require(!self.is_finished(), "InvalidStateError", "The transaction has finished.")
    }

    pub fn require_active(&self) -> Result<()> {
        let message =
            if self.is_finished() { "The transaction has finished." } else { "The transaction is not active." };
        require(self.state.get() == State::Active, "TransactionInactiveError", message)
    }

    pub fn require_writable(&self) -> Result<()> {
        self.require_active()?;
        require(self.mode != Mode::Readonly, "ReadOnlyError", "The transaction is read-only.")
    }

    pub fn require_upgrade(&self) -> Result<()> {
        require(self.mode == Mode::Versionchange, "InvalidStateError", super::database::NOT_UPGRADING)
    }

    /// <https://w3c.github.io/IndexedDB/#clone>. Getters find the transaction inactive.
    pub fn serialize(&self, realm: Realm, value: Value) -> Result<Serialized> {
        self.state.set(State::Inactive);
        let serialized = Serialized::for_storage(realm, value);
        if self.state.get() == State::Inactive {
            self.state.set(State::Active);
        }
        serialized.and_then(|serialized| self.require_active().map(|()| serialized))
    }

    /// <https://w3c.github.io/IndexedDB/#asynchronously-execute-a-request>
    pub fn request<T: ToJs>(
        this: &Gc<IDBTransaction>,
        realm: Realm,
        source: AnyGc,
        operation: impl FnOnce(Realm, &mut Journal) -> Result<T> + 'static,
    ) -> Gc<IDBRequest> {
        let request = Gc::new(IDBRequest::new(realm, Some(source), Some(this.clone())));
        this.enqueue(Some(request.clone()), operation);
        request
    }

    pub fn enqueue<T: ToJs>(
        &self,
        request: Option<Gc<IDBRequest>>,
        operation: impl FnOnce(Realm, &mut Journal) -> Result<T> + 'static,
    ) {
        let operation: Operation = Box::new(|realm, journal| Ok(operation(realm, journal)?.to_js(realm)));
        self.jobs.borrow_mut().push_back(Job { request, operation });
    }
}

/// What a transaction's future owns.
struct Running {
    transaction: Gc<IDBTransaction>,
    journal: Journal,
}

impl Running {
    /// Runs a request in each task, until none is left or it is aborted. Returns whether it was committed.
    async fn run(mut self) -> bool {
        let this = self.transaction.clone();
        while let Some((outcome, request)) = self.run_job() {
            match (outcome, request) {
                (outcome, Some(request)) => this.fire(&request, &request.settle(outcome)),
                (Ok(_), None) => continue,
                (Err(error), None) => this.abort_with(Some(error)),
            }
            // The page may be gone before the next task, and a listener has heard of the last success.
            if this.state.get() == State::Committing && this.jobs.borrow().is_empty() {
                self.commit();
            }
            next_task().await;
        }

        let is_committed = this.state.replace(State::Finished) != State::Finished;
        if is_committed {
            self.commit();
        }
        drop(self);
        for request in this.jobs.take().into_iter().filter_map(|job| job.request) {
            let error = Throw::dom("AbortError", "The transaction was aborted, so the request cannot be fulfilled.");
            IDBRequest::finish(&request, Err(error));
        }
        this.connection.upgrade.borrow_mut().take_if(|upgrade| *upgrade == this);
        let (kind, init) = if is_committed { ("complete", EventInit::PLAIN) } else { ("abort", EventInit::BUBBLES) };
        Event::fire(&this, kind, init);
        is_committed
    }

    fn run_job(&mut self) -> Option<(Result<Value>, Option<Gc<IDBRequest>>)> {
        let this = Some(&self.transaction).filter(|this| !this.is_finished())?;
        let Job { request, operation } = this.jobs.borrow_mut().pop_front()?;
        let realm = request.as_ref().map_or(&this.connection.realm, |request| &request.realm).get();
        Some((self.journal.attempt(|journal| operation(realm, journal)), request))
    }

    fn commit(&mut self) {
        self.journal.commit();
        let connection = &self.transaction.connection;
        if self.transaction.old_schema.is_some() {
            *locked(&connection.database.schema) = connection.schema.borrow().clone();
        }
    }
}

/// After `commit()`, the requests are carried out even if the document ends first. Pages save this way as they unload.
impl Drop for Running {
    fn drop(&mut self) {
        let may_finish =
            self.transaction.state.get() == State::Committing && !self.journal.tickets.iter().any(Ticket::is_waiting);
        if may_finish && std::iter::from_fn(|| self.run_job()).all(|(outcome, _)| outcome.is_ok()) {
            self.commit();
        }
    }
}

#[interface]
impl IDBTransaction {
    #[get]
    fn object_store_names(&self) -> DOMStringList {
        match self.mode {
            Mode::Versionchange => self.connection.object_store_names(),
            _ => DOMStringList(self.scope.iter().cloned().collect()),
        }
    }

    pub fn object_store(this: Gc<Self>, name: Utf16) -> Result<Gc<IDBObjectStore>> {
        this.require_unfinished()?;
        let schema = this.connection.schema.borrow();
        let entry = schema.stores.get(&name).filter(|_| this.mode == Mode::Versionchange || this.scope.contains(&name));
        let (store, _) = entry.ok_or_else(super::database::missing_store)?;
        let known = this.handles.borrow().iter().find(|handle| Arc::ptr_eq(&handle.source.store, store)).cloned();
        let create = || Gc::new(IDBObjectStore::new(this.clone(), store.clone(), name));
        Ok(known.unwrap_or_else(|| this.handles.borrow_mut().push_mut(create()).clone()))
    }

    fn commit(&self) -> Result<()> {
        require(self.state.get() == State::Active, "InvalidStateError", "The transaction is not active.")?;
        self.state.set(State::Committing);
        Ok(())
    }

    fn abort(&self) -> Result<()> {
        let is_open = matches!(self.state.get(), State::Active | State::Inactive);
        require(is_open, "InvalidStateError", "The transaction has finished.")?;
        self.abort_with(None);
        Ok(())
    }
}

getters!(IDBTransaction, |transaction| {
    mode: transaction.mode,
    durability: transaction.durability,
    db: &transaction.connection,
    error: transaction.error.borrow().clone(),
});

extend!(IDBTransaction, |members| event_handlers(members, &["abort", "complete", "error"]));
