//! <https://w3c.github.io/web-locks/>

use std::collections::{BTreeMap, HashMap};
use std::pin::pin;
use std::sync::Mutex;

use futures::channel::oneshot;
use futures::future::{Either as Winner, select};
use url::Origin;

use crate::dom::events::AbortSignal;
use crate::event_loop::{FairLock, Ticket, locked};
use crate::html::navigator::NavigatorCommon;
use crate::prelude::*;
use crate::webidl::require;

#[derive(Enumeration, Clone, Copy, Default, PartialEq)]
enum LockMode {
    Shared,
    #[default]
    Exclusive,
}

/// A claim's mode, and the id of the window or worker that made it.
type Label = (LockMode, String);

#[derive(Default)]
struct Locks(Mutex<HashMap<Origin, BTreeMap<String, FairLock<Label>>>>);

#[derive(Dictionary)]
struct LockOptions {
    mode: LockMode,
    if_available: bool,
    steal: bool,
    signal: Option<Gc<AbortSignal>>,
}

#[derive(Native)]
#[native(secure)]
struct Lock {
    name: String,
    mode: LockMode,
}

getters!(Lock, |lock| { name: &lock.name, mode: lock.mode });

#[derive(Native)]
#[native(secure)]
struct LockManager {
    scope: Gc<GlobalScope>,
    client_id: String,
}

/// Runs the callback, and holds the lock until the promise that it returns has settled.
async fn hold(ticket: Option<Ticket<Label>>, lock: Lock, callback: Callback) -> Result<Held> {
    let ((report, settled), realm) = (oneshot::channel(), callback.get().realm());
    let argument = ticket.as_ref().map(|_| lock).to_js(realm);
    Promise::settled(realm, callback.get().call(realm, Value::UNDEFINED, &[argument]))
        .then(move |outcome| drop(report.send(outcome.map(Held::new))));
    let stolen = async {
        match &ticket {
            Some(ticket) => ticket.stolen().await,
            None => std::future::pending().await,
        }
    };
    match select(settled, pin!(stolen)).await {
        Winner::Left((Ok(outcome), _)) => outcome,
        _ => Err(Throw::dom("AbortError", "Lock broken by another request with the 'steal' option.")),
    }
}

impl LockManager {
    fn with_locks<T>(&self, access: impl FnOnce(&mut BTreeMap<String, FairLock<Label>>) -> T) -> Result<T> {
        require(self.scope.is_active(), "InvalidStateError", "The document is not active.")?;
        require(self.scope.origin.is_tuple(), "SecurityError", "Access to the Locks API is denied in this context.")?;
        Ok(access(locked(&self.scope.context.shared.get::<Locks>().0).entry(self.scope.origin.clone()).or_default()))
    }
}

#[interface]
impl LockManager {
    fn request(&self, realm: Realm, call: &Call, name: String, second: Value) -> Result<Promise> {
        let (options, callback) =
            if call.count() > 2 { (second, call.argument(2)) } else { (Value::UNDEFINED, second) };
        let LockOptions { mode, if_available, steal, signal } = FromJs::from_js(realm, options)?;
        let callback = Callback::from_js(realm, callback)?;
        require(!name.starts_with('-'), "NotSupportedError", "Names cannot start with '-'.")?;
        let ways = [if_available, steal, signal.is_some()].into_iter().filter(|&is_given| is_given).count();
        require(ways < 2, "NotSupportedError", "The 'ifAvailable', 'steal' and 'signal' options exclude each other.")?;
        require(!steal || mode == LockMode::Exclusive, "NotSupportedError", "Only exclusive locks can be stolen.")?;
        signal.iter().try_for_each(|signal| signal.throw_if_aborted())?;

        let (queue, label) =
            (self.with_locks(|locks| locks.entry(name.clone()).or_default().clone())?, (mode, self.client_id.clone()));
        let ticket = if steal { queue.steal(label) } else { queue.request(mode == LockMode::Exclusive, label) };
        let ticket = Some(ticket).filter(|ticket| !(if_available && ticket.is_waiting()));
        let (promise, is_waiting) = (Held::new(Promise::new(realm)), Rc::new(Cell::new(true)));
        let (result, waits) = (promise.clone(), is_waiting.clone());
        let running = self.scope.spawn(async move {
            if let Some(ticket) = &ticket {
                ticket.granted().await;
            }
            waits.set(false);
            let outcome = hold(ticket, Lock { name, mode }, callback).await;
            result.get().settle(outcome);
        });
        let returned = promise.get();
        if let Some(signal) = signal {
            signal.on_abort(move |reason| {
                if is_waiting.get() {
                    running.cancel();
                    promise.get().reject(reason);
                }
            });
        }
        Ok(returned)
    }

    fn query(&self, realm: Realm) -> Result<Promise> {
        let queues = self.with_locks(|locks| locks.clone())?;
        let [held, pending] = [0, 1].map(|list| {
            let labels = queues
                .iter()
                .flat_map(|(name, queue)| queue.labels()[list].clone().into_iter().map(move |label| (name, label)));
            Object::array(
                realm,
                labels.map(|(name, (mode, client))| {
                    Object::new(realm)
                        .with(realm, "clientId", client)
                        .with(realm, "mode", mode)
                        .with(realm, "name", name)
                }),
            )
        });
        let snapshot = Held::new(Object::new(realm).with(realm, "held", held).with(realm, "pending", pending));
        Ok(GlobalScope::promise(realm, async { Ok(snapshot) }))
    }
}

getters!(NavigatorCommon, |navigator| {
    locks: navigator.scope.attached("locks", || LockManager {
        scope: navigator.scope.clone(),
        client_id: crate::crypto::uuid_of_serial(navigator.scope.owner.0),
    }),
});

extend!(NavigatorCommon, |members| members.secure("locks"));
