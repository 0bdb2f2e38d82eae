//! What windows and workers share: <https://html.spec.whatwg.org/#environment-settings-object>

use std::sync::Arc;

use futures::future::LocalBoxFuture;
use tine_js::World;
use tine_net::NetError;
use url::Origin;

use crate::browser::{self, Context};
use crate::event_loop::{self, Owner, Spawned, Timer, clock};
use crate::fetch::{Request, Response};
use crate::prelude::*;
use crate::security::Policies;
use crate::workers::WorkerGlobalScope;

/// Its members are those of `WindowOrWorkerGlobalScope`.
#[derive(Native)]
#[native(transparent)]
pub struct GlobalScope {
    base: EventTarget,
    pub origin: Origin,
    pub(crate) policies: RefCell<Arc<Policies>>,
    pub context: Rc<Context>,
    /// On the real clock.
    pub time_origin: f64,
    pub(crate) realms: RefCell<Vec<(World, Held<Realm>)>>,
    pub(crate) owner: Owner,
    is_active: Cell<bool>,
    endings: RefCell<Vec<Box<dyn FnOnce()>>>,
}

impl GlobalScope {
    pub fn new(origin: Origin, policies: Policies, context: Rc<Context>, time_origin: f64) -> GlobalScope {
        GlobalScope {
            base: EventTarget::default(),
            origin,
            policies: RefCell::new(Arc::new(policies)),
            context,
            time_origin,
            realms: RefCell::default(),
            owner: Owner(browser::Id::next().0),
            is_active: Cell::new(true),
            endings: RefCell::default(),
        }
    }

    pub fn of(realm: Realm) -> Gc<GlobalScope> {
        realm.global_native().expect("every realm has a global scope")
    }

    /// The realm of a world, if script has run or been given an object there.
    pub fn existing_realm(&self, world: World) -> Option<Realm> {
        self.realms.borrow().iter().find(|entry| entry.0 == world).map(|entry| entry.1.get())
    }

    /// <https://html.spec.whatwg.org/#api-base-url>
    pub fn parse_url(realm: Realm, text: &str) -> Option<Url> {
        Url::options().base_url(Some(&GlobalScope::base_url(realm))).parse(text).ok()
    }

    pub fn base_url(realm: Realm) -> Url {
        realm
            .global_native::<Window>()
            .map_or_else(|| WorkerGlobalScope::of(realm).url.clone(), |window| window.document().base_url())
    }

    /// Sends a request on behalf of the realm's document or worker, from when the future is first polled.
    pub fn fetch(realm: Realm, request: Request) -> LocalBoxFuture<'static, Result<Response, NetError>> {
        let request = request.under(&GlobalScope::of(realm));
        match realm.global_native::<Window>() {
            Some(window) => Box::pin(async move { window.fetch_resource(request).await }),
            None => Box::pin(WorkerGlobalScope::fetch_through_owner(WorkerGlobalScope::of(realm), request)),
        }
    }

    /// Its page's, of which a worker has a copy.
    pub fn emulation(&self) -> browser::Emulation {
        let realm = self.realms.borrow().first().map(|entry| entry.1.get());
        let of_page = realm.and_then(|realm| Some(realm.global_native::<Window>()?.page()?.emulation.borrow().clone()));
        of_page
            .or_else(|| Some(realm?.global_native::<WorkerGlobalScope>()?.emulation.borrow().clone()))
            .unwrap_or_default()
    }

    pub fn realms(&self) -> Vec<Held<Realm>> {
        self.realms.borrow().iter().map(|entry| entry.1.clone()).collect()
    }

    /// False once its document has been unloaded. Work that is queued for it then is dropped.
    pub fn is_active(&self) -> bool {
        self.is_active.get()
    }

    pub(crate) fn deactivate(&self) {
        self.is_active.set(false);
        event_loop::cancel(self.owner);
        self.endings.take().into_iter().for_each(|ending| ending());
    }

    /// Runs `ending`, which must not run script, when the scope ceases to be active.
    pub fn on_end(&self, ending: impl FnOnce() + 'static) {
        if self.is_active() { self.endings.borrow_mut().push(Box::new(ending)) } else { ending() }
    }

    pub fn queue_task(&self, task: impl FnOnce() + 'static) {
        if self.is_active() {
            event_loop::queue_task_for(Some(self.owner), task);
        }
    }

    pub fn set_timer(&self, delay_ms: f64, task: impl FnOnce() + 'static) -> Timer {
        let timer = event_loop::set_timer_for(Some(self.owner), delay_ms, task);
        if !self.is_active() {
            timer.cancel();
        }
        timer
    }

    /// Runs a future from the next task on. Across an `.await`, JS values must be `Held` and nodes must be natives.
    pub fn spawn(&self, future: impl Future<Output = ()> + 'static) -> Spawned {
        let spawned = event_loop::spawn_for(Some(self.owner), future);
        if !self.is_active() {
            spawned.cancel();
        }
        spawned
    }

    /// A promise for the result of a future that runs as with [`spawn`](Self::spawn).
    pub fn promise<T: ToJs>(realm: Realm, future: impl Future<Output = Result<T>> + 'static) -> Promise {
        let promise = Promise::new(realm);
        let held = Held::new(promise);
        GlobalScope::of(realm).spawn(async move {
            let outcome = future.await;
            held.get().settle(outcome);
        });
        promise
    }

    /// A time on the real clock as `performance.now()` would give it, to a tenth of a millisecond.
    pub fn relative_time(&self, time: f64) -> f64 {
        ((time - self.time_origin).max(0.0) * 10.0).floor() / 10.0
    }

    pub fn now(&self) -> f64 {
        self.relative_time(clock::real())
    }
}
