//! How a worker comes to control documents.

use super::errand::Reply;
use super::events::ExtendableEvent;
use super::registry::{Registration, Slot};
use super::version::{State, Version};
use super::{clients, container, jobs};
use crate::prelude::*;

fn announce(version: &Rc<Version>, kind: &'static str) -> impl Future<Output = bool> + use<> {
    version.dispatch(move |realm, ending| ExtendableEvent::run(realm, &Gc::new(ExtendableEvent::new(kind)), ending))
}

/// <https://w3c.github.io/ServiceWorker/#installation-algorithm>
pub async fn install(version: &Rc<Version>, reply: Reply) {
    let (registration, id) = (&version.registration, version.registration.id);
    version.set_state(State::Installing);
    registration.set(Slot::Installing, Some(version.clone()));
    jobs::resolve_with(reply, registration);
    registration.broadcast(move |mirror| mirror.announce_update(id));
    let is_installed = announce(version, "install").await;
    if registration.set(Slot::Installing, None).is_none() {
        return;
    }
    if is_installed {
        registration.set(Slot::Waiting, Some(version.clone())).inspect(|old| old.retire());
        version.set_state(State::Installed);
        reconsider(registration);
    } else {
        version.retire();
        if registration.newest().is_none() {
            registration.clear();
        }
    }
}

/// Does what had to wait for the registration's documents to go: <https://w3c.github.io/ServiceWorker/#try-activate>
pub fn reconsider(registration: &Rc<Registration>) {
    let is_in_use = || !clients::users_of(registration).is_empty();
    if registration.is_unregistered.get() && !is_in_use() {
        return registration.clear();
    }
    let may_take_over = |waiting: &Rc<Version>| {
        let is_replaceable =
            |active: Rc<Version>| active.activation.is_open() && (waiting.skips_waiting.get() || !is_in_use());
        registration.get(Slot::Active).is_none_or(is_replaceable)
    };
    registration.get(Slot::Waiting).filter(may_take_over).inspect(activate);
}

/// <https://w3c.github.io/ServiceWorker/#activation-algorithm>
fn activate(version: &Rc<Version>) {
    let (registration, hold) = (version.registration.clone(), version.activation.hold());
    registration.set(Slot::Active, Some(version.clone())).inspect(|old| old.retire());
    registration.set(Slot::Waiting, None);
    version.set_state(State::Activating);
    clients::windows(&registration.context).iter().for_each(container::check_readiness);
    clients::users_of(&registration).iter().for_each(container::follow_controller);
    let (event, activating) = (announce(version, "activate"), version.clone());
    version.spawn(async move {
        event.await;
        drop(hold);
        if activating.state.get() == State::Activating {
            activating.set_state(State::Activated);
            reconsider(&registration);
        }
    });
}

/// The active worker, once its `activate` event has ended.
pub async fn activated(registration: &Registration) -> Option<Rc<Version>> {
    let active = registration.get(Slot::Active)?;
    active.activation.opened().await;
    Some(active)
}
