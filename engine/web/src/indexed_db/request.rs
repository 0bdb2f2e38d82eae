//! <https://w3c.github.io/IndexedDB/#request-api> and <https://w3c.github.io/IndexedDB/#events>

use tine_js::AnyGc;

use super::transaction::IDBTransaction;
use crate::dom::events::dispatch;
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;

#[derive(Trace, Clone)]
struct Outcome {
    result: Held,
    error: Option<Held>,
}

#[derive(Native)]
pub struct IDBRequest {
    base: EventTarget,
    pub realm: Held<Realm>,
    source: Option<AnyGc>,
    pub transaction: RefCell<Option<Gc<IDBTransaction>>>,
    outcome: RefCell<Option<Outcome>>,
}

#[derive(Native)]
pub struct IDBOpenDBRequest {
    base: IDBRequest,
}

impl IDBOpenDBRequest {
    pub fn create(realm: Realm) -> Gc<IDBRequest> {
        Gc::new(IDBOpenDBRequest { base: IDBRequest::new(realm, None, None) }).upcast()
    }
}

impl IDBRequest {
    pub fn new(realm: Realm, source: Option<AnyGc>, transaction: Option<Gc<IDBTransaction>>) -> IDBRequest {
        // A method of another realm may have been borrowed.
        let realm =
            source.as_ref().and_then(|source| source.existing_wrapper(realm.world())).map_or(realm, Object::realm);
        let (realm, transaction) = (Held::new(realm), RefCell::new(transaction));
        IDBRequest { base: EventTarget::default(), realm, source, transaction, outcome: RefCell::default() }
    }

    /// Makes it pending again.
    pub fn reset(&self) {
        self.outcome.take();
    }

    /// Records how it ended, and returns the event that tells of it.
    pub fn settle(&self, outcome: Result<Value>) -> Gc<Event> {
        let error = outcome.as_ref().err().map(|error| Held::new(error.to_value(self.realm.get())));
        let event = match error {
            Some(_) => Event::new("error", EventInit { cancelable: true, ..EventInit::BUBBLES }),
            None => Event::new("success", EventInit::PLAIN),
        };
        self.outcome.replace(Some(Outcome { result: Held::new(outcome.unwrap_or_default()), error }));
        Gc::new(event)
    }

    pub fn finish(this: &Gc<IDBRequest>, outcome: Result<Value>) {
        dispatch(this, &this.settle(outcome));
    }

    fn outcome(&self) -> Result<Outcome> {
        self.outcome.borrow().clone().ok_or_else(|| Throw::dom("InvalidStateError", "The request has not finished."))
    }
}

#[interface]
impl IDBRequest {
    #[get]
    fn result(&self) -> Result<Held> {
        Ok(self.outcome()?.result)
    }

    #[get]
    pub fn error(&self) -> Result<Option<Held>> {
        Ok(self.outcome()?.error)
    }

    #[get]
    fn source(&self) -> Option<AnyGc> {
        self.source.clone()
    }

    #[get]
    pub fn transaction(&self) -> Option<Gc<IDBTransaction>> {
        self.transaction.borrow().clone()
    }

    #[get]
    fn ready_state(&self) -> &str {
        if self.outcome.borrow().is_some() { "done" } else { "pending" }
    }
}

extend!(IDBRequest, |members| event_handlers(members, &["success", "error"]));
extend!(IDBOpenDBRequest, |members| event_handlers(members, &["blocked", "upgradeneeded"]));

#[derive(Dictionary)]
struct IDBVersionChangeEventInit {
    base: EventInit,
    old_version: u64,
    new_version: Nullable<u64>,
}

#[derive(Native)]
pub struct IDBVersionChangeEvent {
    base: Event,
    old: u64,
    new: Option<u64>,
}

impl IDBVersionChangeEvent {
    pub fn create(kind: &str, old: u64, new: Option<u64>) -> Gc<Event> {
        Gc::new(IDBVersionChangeEvent { base: Event::new(kind, EventInit::PLAIN), old, new }).upcast()
    }
}

#[interface]
impl IDBVersionChangeEvent {
    #[constructor]
    fn construct(kind: &str, init: IDBVersionChangeEventInit) -> IDBVersionChangeEvent {
        IDBVersionChangeEvent {
            base: Event::untrusted(kind, init.base),
            old: init.old_version,
            new: init.new_version.0,
        }
    }
}

getters!(IDBVersionChangeEvent, |event| { oldVersion: event.old, newVersion: event.new });
