//! The `ServiceWorker` and `ServiceWorkerRegistration` objects of one window or worker, which change only in tasks.

use std::collections::HashMap;

use super::client_objects::ClientInfo;
use super::errand::{self, Environment};
use super::events::{ExtendableMessageEvent, Sender};
use super::jobs;
use super::registry::{Slot, UpdateViaCache};
use super::version::State;
use crate::browser::Id;
use crate::html::event_handlers::event_handlers;
use crate::html::messaging::TransferArgument;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

#[derive(Clone)]
pub struct VersionInfo {
    pub id: Id,
    pub url: Url,
    pub state: State,
}

#[derive(Clone)]
pub struct RegistrationInfo {
    pub id: Id,
    pub scope: Url,
    pub update_via_cache: UpdateViaCache,
    pub slots: [Option<VersionInfo>; 3],
}

#[derive(Native)]
#[native(secure)]
pub struct ServiceWorker {
    base: EventTarget,
    id: Id,
    url: Url,
    state: Cell<State>,
}

#[derive(Native)]
#[native(secure)]
pub struct ServiceWorkerRegistration {
    base: EventTarget,
    id: Id,
    scope: Url,
    update_via_cache: Cell<UpdateViaCache>,
    slots: RefCell<Vec<Option<Gc<ServiceWorker>>>>,
}

#[derive(Native, Default)]
#[native(hidden)]
pub struct Mirror {
    workers: RefCell<Vec<Gc<ServiceWorker>>>,
    registrations: RefCell<Vec<Gc<ServiceWorkerRegistration>>>,
    /// Those that wait for the end of an errand, by ticket.
    promises: RefCell<HashMap<u64, Held<Promise>>>,
}

const KEY: &str = "service workers";

impl Mirror {
    pub fn of(realm: Realm) -> Gc<Mirror> {
        Mirror::attached_to(&GlobalScope::of(realm))
    }

    pub fn attached_to(scope: &GlobalScope) -> Gc<Mirror> {
        scope.attached(KEY, Mirror::default)
    }

    pub fn exists_in(window: &Window) -> bool {
        window.attachment::<Mirror>(KEY).is_some()
    }

    pub fn keep(&self, promise: Promise) -> u64 {
        let Id(ticket) = Id::next();
        self.promises.borrow_mut().insert(ticket, Held::new(promise));
        ticket
    }

    pub fn redeem(&self, ticket: u64) -> Option<Promise> {
        self.promises.borrow_mut().remove(&ticket).map(|promise| promise.get())
    }

    fn known_worker(&self, id: Id) -> Option<Gc<ServiceWorker>> {
        self.workers.borrow().iter().find(|worker| worker.id == id).cloned()
    }

    fn known_registration(&self, id: Id) -> Option<Gc<ServiceWorkerRegistration>> {
        self.registrations.borrow().iter().find(|registration| registration.id == id).cloned()
    }

    pub fn worker(&self, VersionInfo { id, url, state }: &VersionInfo) -> Gc<ServiceWorker> {
        self.known_worker(*id).unwrap_or_else(|| {
            let worker =
                ServiceWorker { base: EventTarget::default(), id: *id, url: url.clone(), state: Cell::new(*state) };
            self.workers.borrow_mut().push_mut(Gc::new(worker)).clone()
        })
    }

    pub fn registration(&self, info: &RegistrationInfo) -> Gc<ServiceWorkerRegistration> {
        let registration = self.known_registration(info.id).unwrap_or_else(|| {
            let (base, update_via_cache, slots) = Default::default();
            let blank =
                ServiceWorkerRegistration { base, id: info.id, scope: info.scope.clone(), update_via_cache, slots };
            self.registrations.borrow_mut().push_mut(Gc::new(blank)).clone()
        });
        registration.update_via_cache.set(info.update_via_cache);
        registration
            .slots
            .replace(info.slots.iter().map(|slot| slot.as_ref().map(|version| self.worker(version))).collect());
        registration
    }

    pub fn update_registration(&self, info: &RegistrationInfo) {
        self.known_registration(info.id).map(|_| self.registration(info));
    }

    pub fn update_worker(&self, info: &VersionInfo) {
        let changed = self.known_worker(info.id).filter(|worker| worker.state.replace(info.state) != info.state);
        changed.map(|worker| Event::fire(&worker, "statechange", EventInit::PLAIN));
    }

    pub fn announce_update(&self, registration: Id) {
        self.known_registration(registration).map(|known| Event::fire(&known, "updatefound", EventInit::PLAIN));
    }
}

#[interface]
impl ServiceWorker {
    fn post_message(&self, realm: Realm, message: Value, transfer: TransferArgument) -> Result<()> {
        let (message, id) = (Serialized::with_transfer(realm, message, &transfer.0)?, self.id);
        errand::send(realm, move |from| {
            let receiver = from.registry().version(id).filter(|version| version.state.get() != State::Redundant);
            let sender = match &from {
                Environment::Window(window) => window.frame().map(|frame| Sender::Client(ClientInfo::of(&frame))),
                Environment::Worker(version) => Some(Sender::Worker(version.info())),
            };
            if let Some((receiver, sender)) = receiver.zip(sender) {
                let event = receiver
                    .dispatch(move |realm, ending| ExtendableMessageEvent::deliver(realm, &message, sender, ending));
                receiver.spawn(async { _ = event.await });
            }
        });
        Ok(())
    }
}

getters!(ServiceWorker, |worker| { scriptURL: worker.url.as_str(), state: worker.state.get() });
extend!(ServiceWorker, |members| event_handlers(members, &["statechange", "error"]));

impl ServiceWorkerRegistration {
    fn get(&self, slot: Slot) -> Option<Gc<ServiceWorker>> {
        self.slots.borrow()[slot as usize].clone()
    }
}

#[interface]
impl ServiceWorkerRegistration {
    fn update(&self, realm: Realm) -> Promise {
        let scope = self.scope.clone();
        errand::ask(realm, |asker, reply| match &asker {
            // It would wait for its own installation.
            Environment::Worker(version) if version.state.get() == State::Installing => {
                reply.refuse(errand::Refusal("InvalidStateError", "The worker is still installing.".into()));
            }
            _ => jobs::update(asker, scope, reply),
        })
    }

    fn unregister(&self, realm: Realm) -> Promise {
        let scope = self.scope.clone();
        errand::ask(realm, |asker, reply| jobs::unregister(asker, scope, reply))
    }
}

getters!(ServiceWorkerRegistration, |registration| {
    scope: registration.scope.as_str(),
    updateViaCache: registration.update_via_cache.get(),
    installing: registration.get(Slot::Installing),
    waiting: registration.get(Slot::Waiting),
    active: registration.get(Slot::Active),
});
extend!(ServiceWorkerRegistration, |members| event_handlers(members, &["updatefound"]));
