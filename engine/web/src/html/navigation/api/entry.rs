//! <https://html.spec.whatwg.org/#the-navigationhistoryentry-interface>

use crate::browser::Id;
use crate::crypto::uuid_of_serial;
use crate::html::event_handlers::event_handlers;
use crate::html::navigation::session_history::{Entry, shown_entry};
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

pub(super) type State = Option<Rc<Serialized>>;

/// What this API adds to an entry of the session history.
pub struct EntryData {
    pub id: u64,
    /// Its place in the history, which an entry that replaces it takes over.
    pub slot: Cell<u64>,
    pub state: RefCell<State>,
}

impl EntryData {
    pub fn fresh() -> EntryData {
        EntryData { id: Id::next().0, slot: Id::next().0.into(), state: RefCell::default() }
    }
}

pub(super) fn restore(realm: Realm, state: &RefCell<State>) -> Result<Value> {
    let state = state.borrow().clone();
    state.map_or(Ok(Value::UNDEFINED), |state| state.restore(realm))
}

#[derive(Native)]
pub(super) struct NavigationHistoryEntry {
    base: EventTarget,
    window: Gc<Window>,
    pub entry: Rc<Entry>,
    pub index: Cell<i32>,
}

impl NavigationHistoryEntry {
    pub fn new(window: &Gc<Window>, entry: Rc<Entry>) -> Gc<NavigationHistoryEntry> {
        Gc::new(NavigationHistoryEntry {
            base: EventTarget::default(),
            window: window.clone(),
            entry,
            index: Cell::new(-1),
        })
    }

    pub fn key(&self) -> String {
        uuid_of_serial(self.entry.api.slot.get())
    }
}

#[interface]
impl NavigationHistoryEntry {
    fn get_state(&self, realm: Realm) -> Result<Value> {
        restore(realm, &self.entry.api.state)
    }
}

getters!(NavigationHistoryEntry, |own| {
    url: own.entry.url.as_str(),
    key: own.key(),
    id: uuid_of_serial(own.entry.api.id),
    index: own.index.get(),
    sameDocument: own.window.frame().is_some_and(|frame| shown_entry(&frame).shares_document(&own.entry)),
});

extend!(NavigationHistoryEntry, |members| event_handlers(members, &["dispose"]));
