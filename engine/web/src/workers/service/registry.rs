//! <https://w3c.github.io/ServiceWorker/#service-worker-registration-concept>

use std::collections::HashMap;

use futures::channel::oneshot;

use super::errand::Environment;
use super::mirror::{Mirror, RegistrationInfo};
use super::version::Version;
use crate::browser::{Context, Id};
use crate::prelude::*;

#[derive(Enumeration, Default, Clone, Copy, PartialEq)]
pub enum UpdateViaCache {
    #[default]
    Imports,
    All,
    None,
}

/// The places that a registration has for workers, newest first.
#[derive(Clone, Copy)]
pub enum Slot {
    Installing,
    Waiting,
    Active,
}

pub struct Registration {
    pub id: Id,
    pub context: Rc<Context>,
    pub scope: Url,
    pub update_via_cache: Cell<UpdateViaCache>,
    /// It then serves the documents that use it, and no others.
    pub is_unregistered: Cell<bool>,
    slots: RefCell<[Option<Rc<Version>>; 3]>,
}

#[derive(Default)]
pub struct Registry {
    pub registrations: RefCell<Vec<Rc<Registration>>>,
    /// Those whose threads run.
    pub versions: RefCell<Vec<Rc<Version>>>,
    /// For each scope, closes when its last job has ended.
    pub last_jobs: RefCell<HashMap<Url, oneshot::Receiver<()>>>,
}

impl Registry {
    pub fn of(context: &Context) -> Rc<Registry> {
        context.state.get()
    }

    /// Those that have not been unregistered.
    pub fn current(&self) -> Vec<Rc<Registration>> {
        self.registrations.borrow().iter().filter(|registration| !registration.is_unregistered.get()).cloned().collect()
    }

    pub fn with_scope(&self, scope: &Url) -> Option<Rc<Registration>> {
        self.current().into_iter().find(|registration| registration.scope == *scope)
    }

    /// <https://w3c.github.io/ServiceWorker/#scope-match-algorithm>
    pub fn covering(&self, url: &Url) -> Option<Rc<Registration>> {
        let covering =
            self.current().into_iter().filter(|registration| url.as_str().starts_with(registration.scope.as_str()));
        covering.max_by_key(|registration| registration.scope.as_str().len())
    }

    pub fn version(&self, id: Id) -> Option<Rc<Version>> {
        self.versions.borrow().iter().find(|version| version.page.id == id).cloned()
    }
}

impl Registration {
    pub fn create(context: Rc<Context>, scope: Url) -> Rc<Registration> {
        let (registry, (update_via_cache, is_unregistered, slots)) = (Registry::of(&context), Default::default());
        let registration = Registration { id: Id::next(), context, scope, update_via_cache, is_unregistered, slots };
        registry.registrations.borrow_mut().push_mut(Rc::new(registration)).clone()
    }

    pub fn get(&self, slot: Slot) -> Option<Rc<Version>> {
        self.slots.borrow()[slot as usize].clone()
    }

    pub fn newest(&self) -> Option<Rc<Version>> {
        self.slots.borrow().iter().flatten().next().cloned()
    }

    /// <https://w3c.github.io/ServiceWorker/#update-registration-state>. Returns the worker that was there.
    pub fn set(&self, slot: Slot, version: Option<Rc<Version>>) -> Option<Rc<Version>> {
        let old = std::mem::replace(&mut self.slots.borrow_mut()[slot as usize], version);
        let info = self.info();
        self.broadcast(move |mirror| mirror.update_registration(&info));
        old
    }

    pub fn info(&self) -> RegistrationInfo {
        let slots = self.slots.borrow().each_ref().map(|version| version.as_ref().map(|version| version.info()));
        RegistrationInfo {
            id: self.id,
            scope: self.scope.clone(),
            update_via_cache: self.update_via_cache.get(),
            slots,
        }
    }

    /// Updates every mirror of the origin.
    pub fn broadcast(&self, update: impl Fn(&Mirror) + Clone + Send + 'static) {
        let windows = super::clients::windows(&self.context).into_iter().filter(|window| Mirror::exists_in(window));
        let workers = Registry::of(&self.context).versions.borrow().clone();
        for environment in windows.map(Environment::Window).chain(workers.into_iter().map(Environment::Worker)) {
            if environment.origin() == self.scope.origin() {
                let update = update.clone();
                environment.post(move |realm| update(&Mirror::of(realm)));
            }
        }
    }

    /// <https://w3c.github.io/ServiceWorker/#clear-registration>
    pub fn clear(&self) {
        self.is_unregistered.set(true);
        Registry::of(&self.context).registrations.borrow_mut().retain(|other| other.id != self.id);
        for slot in [Slot::Installing, Slot::Waiting, Slot::Active] {
            self.set(slot, None).inspect(|version| version.retire());
        }
    }
}

pub fn close_context(context: &Context) {
    let registry = Registry::of(context);
    registry.registrations.take().iter().for_each(|registration| registration.clear());
    registry.versions.take().iter().for_each(|version| version.stop());
}
