//! <https://w3c.github.io/ServiceWorker/#serviceworkerglobalscope-interface>

use super::client_objects::{Clients, ask_as_worker};
use super::lifecycle;
use super::mirror::{Mirror, RegistrationInfo, ServiceWorker, ServiceWorkerRegistration, VersionInfo};
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;
use crate::workers::{WorkerGlobalScope, scope};

#[derive(Native)]
#[native(global)]
struct ServiceWorkerGlobalScope {
    base: WorkerGlobalScope,
    own: Gc<ServiceWorker>,
    registration: Gc<ServiceWorkerRegistration>,
    clients: Gc<Clients>,
}

pub fn install(base: WorkerGlobalScope, own: &VersionInfo, registration: &RegistrationInfo) {
    let mirror = Mirror::attached_to(&base);
    let (own, registration) = (mirror.worker(own), mirror.registration(registration));
    scope::install(ServiceWorkerGlobalScope { base, own, registration, clients: Gc::new(Clients) });
}

#[interface]
impl ServiceWorkerGlobalScope {
    fn skip_waiting(&self, realm: Realm) -> Promise {
        ask_as_worker(realm, |version, reply| {
            version.skips_waiting.set(true);
            lifecycle::reconsider(&version.registration);
            reply.settle(|_| Ok(()));
        })
    }
}

getters!(ServiceWorkerGlobalScope, |scope| {
    serviceWorker: &scope.own,
    registration: &scope.registration,
    clients: &scope.clients,
});

extend!(ServiceWorkerGlobalScope, |members| {
    event_handlers(members, &["install", "activate", "fetch", "message", "messageerror"]);
});
