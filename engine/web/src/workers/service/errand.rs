//! How script reaches the registry from any thread, and how the registry answers. Both directions keep their order.

use url::Origin;

use super::mirror::Mirror;
use super::registry::Registry;
use super::version::Version;
use crate::browser::{Context, Emulation};
use crate::prelude::*;
use crate::workers::WorkerGlobalScope;
use crate::workers::scope::{ToOwner, own_realm};

pub type Errand = Box<dyn FnOnce(Environment) + Send>;

/// A place where script runs, as the browser's thread knows it.
#[derive(Clone)]
pub enum Environment {
    Window(Gc<Window>),
    Worker(Rc<Version>),
}

impl Environment {
    /// Runs `job` there, in a task.
    pub fn post(&self, job: impl FnOnce(Realm) + Send + 'static) {
        match self {
            Environment::Window(window) => {
                let target = window.clone();
                window.queue_task(move || job(target.main_realm()));
            }
            Environment::Worker(version) => _ = version.handle.get().map(|handle| handle.run(|| job(own_realm()))),
        }
    }

    pub fn context(&self) -> Rc<Context> {
        match self {
            Environment::Window(window) => window.context.clone(),
            Environment::Worker(version) => version.page.context.clone(),
        }
    }

    pub fn registry(&self) -> Rc<Registry> {
        Registry::of(&self.context())
    }

    pub fn origin(&self) -> Origin {
        match self {
            Environment::Window(window) => window.origin.clone(),
            Environment::Worker(version) => version.url.origin(),
        }
    }

    pub fn emulation(&self) -> Emulation {
        match self {
            Environment::Window(window) => window.emulation(),
            Environment::Worker(version) => version.page.emulation.borrow().clone(),
        }
    }
}

/// Runs `errand` on the browser's thread.
pub fn send(realm: Realm, errand: impl FnOnce(Environment) + Send + 'static) {
    match realm.global_native::<Window>() {
        Some(window) => errand(Environment::Window(window)),
        None => WorkerGlobalScope::of(realm).tell_owner(ToOwner::Errand(Box::new(errand))),
    }
}

/// [`send`]s an errand that settles a promise.
pub fn ask(realm: Realm, errand: impl FnOnce(Environment, Reply) + Send + 'static) -> Promise {
    let promise = Promise::new(realm);
    let ticket = Mirror::of(realm).keep(promise);
    send(realm, move |environment| errand(environment.clone(), Reply(Some((environment, ticket)))));
    promise
}

/// Why a promise is rejected: the name of the error, and its message.
pub struct Refusal(pub &'static str, pub String);

/// The promise of whoever asked. The default has none.
#[derive(Default)]
pub struct Reply(Option<(Environment, u64)>);

impl Reply {
    pub fn settle<T: ToJs>(self, outcome: impl FnOnce(&Mirror) -> Result<T> + Send + 'static) {
        let Some((environment, ticket)) = self.0 else { return };
        environment.post(move |realm| {
            let mirror = Mirror::of(realm);
            mirror.redeem(ticket).inspect(|promise| promise.settle(outcome(&mirror)));
        });
    }

    pub fn refuse(self, Refusal(name, message): Refusal) {
        self.settle(move |_| {
            Err::<(), _>(if name == "TypeError" { Throw::Type(message) } else { Throw::Dom(name, message) })
        });
    }
}
