//! Registering, updating and unregistering. The jobs of one scope run in turn:
//! <https://w3c.github.io/ServiceWorker/#schedule-job>

use futures::channel::oneshot;
use http::HeaderValue;

use super::errand::{Environment, Refusal, Reply};
use super::lifecycle;
use super::registry::{Registration, UpdateViaCache};
use super::version::Version;
use crate::event_loop::{self, GateHold};
use crate::fetch::{CacheMode, Credentials, Destination, Mode, OpenRequests, Redirect, Request, Requester};
use crate::prelude::*;
use crate::workers::launch::{self, Script, WorkerType};

pub struct Job {
    pub scope: Url,
    pub script_url: Url,
    pub kind: WorkerType,
    pub update_via_cache: UpdateViaCache,
}

fn schedule(asker: &Environment, scope: &Url, job: impl Future<Output = ()> + 'static) {
    let (is_running, ended) = oneshot::channel::<()>();
    let earlier = asker.registry().last_jobs.borrow_mut().insert(scope.clone(), ended);
    // A page that waits for its worker has not settled, so no template freezes half way through an installation.
    let hold: Option<GateHold> = match asker {
        Environment::Window(window) => window.page().map(|page| page.state.get::<OpenRequests>().all.hold()),
        Environment::Worker(_) => None,
    };
    let (registry, scope) = (asker.registry(), scope.clone());
    event_loop::spawn(async move {
        futures::future::OptionFuture::from(earlier).await;
        job.await;
        drop(is_running);
        if let Some(registration) = registry.with_scope(&scope) {
            lifecycle::activated(&registration).await;
        }
        drop(hold);
    });
}

/// <https://w3c.github.io/ServiceWorker/#register-algorithm>
pub fn register(asker: Environment, job: Job, reply: Reply) {
    schedule(&asker.clone(), &job.scope.clone(), async move {
        let known = asker.registry().with_scope(&job.scope);
        let registration = known.unwrap_or_else(|| Registration::create(asker.context(), job.scope.clone()));
        let is_same = |newest: Rc<Version>| (&newest.url, newest.kind) == (&job.script_url, job.kind);
        if registration.update_via_cache.replace(job.update_via_cache) == job.update_via_cache
            && registration.newest().is_some_and(is_same)
        {
            return resolve_with(reply, &registration);
        }
        renew(Version::new(&registration, job.script_url, job.kind, asker.emulation()), reply).await;
    });
}

pub fn update(asker: Environment, scope: Url, reply: Reply) {
    schedule(&asker.clone(), &scope.clone(), async move {
        match asker.registry().with_scope(&scope).and_then(|registration| registration.newest()) {
            Some(old) => {
                renew(Version::new(&old.registration, old.url.clone(), old.kind, asker.emulation()), reply).await
            }
            None => {
                reply.refuse(Refusal("TypeError", format!("No ServiceWorker is registered for scope ('{scope}').")))
            }
        }
    });
}

/// <https://w3c.github.io/ServiceWorker/#unregister-algorithm>
pub fn unregister(asker: Environment, scope: Url, reply: Reply) {
    schedule(&asker.clone(), &scope.clone(), async move {
        let registration = asker.registry().with_scope(&scope);
        let was_registered = registration.is_some();
        reply.settle(move |_| Ok(was_registered));
        if let Some(registration) = registration {
            registration.is_unregistered.set(true);
            lifecycle::reconsider(&registration);
        }
    });
}

pub fn resolve_with(reply: Reply, registration: &Registration) {
    let info = registration.info();
    reply.settle(move |mirror| Ok(mirror.registration(&info)));
}

/// <https://w3c.github.io/ServiceWorker/#update-algorithm>
async fn renew(version: Rc<Version>, reply: Reply) {
    let registration = &version.registration;
    match prepare(&version).await {
        Ok(true) => return lifecycle::install(&version, reply).await,
        Ok(false) => resolve_with(reply, registration),
        Err(Refusal(name, reason)) => {
            let (scope, url) = (&registration.scope, &version.url);
            let message =
                format!("Failed to register a ServiceWorker for scope ('{scope}') with script ('{url}'): {reason}");
            reply.refuse(Refusal(name, message));
        }
    }
    version.stop();
    if registration.newest().is_none() {
        registration.clear();
    }
}

/// Fetches the script, and runs it if it is new. Returns whether it is.
async fn prepare(version: &Rc<Version>) -> Result<bool, Refusal> {
    let newest =
        version.registration.newest().filter(|newest| (&newest.url, newest.kind) == (&version.url, version.kind));
    if newest.is_none() {
        // Clients attach to it now, and so can intercept the request for its script.
        version.start().await;
    }
    let mut request = Request::new(version.url.clone(), Destination::Script);
    (request.mode, request.credentials, request.redirect) =
        (Mode::SameOrigin, Credentials::SameOrigin, Redirect::Error);
    request.requester = Requester::NewWorker;
    request.browser_headers.insert("service-worker", HeaderValue::from_static("script"));
    if version.registration.update_via_cache.get() != UpdateViaCache::All {
        request.cache = CacheMode::NoCache;
    }
    let script = fetch(version, request.clone()).await;
    let script = script.ok_or_else(|| Refusal("TypeError", "The script could not be fetched.".into()))?;
    check(&script, &version.registration.scope).map_err(|reason| Refusal("SecurityError", reason))?;
    if let Some(newest) = newest
        && !differs(&newest, version, &script).await
    {
        return Ok(false);
    }
    version.scripts.borrow_mut().push((request, script.clone()));
    let has_run = version.evaluate(script).await;
    has_run.then_some(true).ok_or_else(|| Refusal("TypeError", "ServiceWorker script evaluation failed".into()))
}

async fn fetch(version: &Version, request: Request) -> Option<Script> {
    Script::read(launch::fetch_in_background(version.page.clone(), version.url.origin(), request).await).await
}

fn check(script: &Script, scope: &Url) -> Result<(), String> {
    if !script.is_javascript() {
        return Err(format!("The script has an unsupported MIME type ('{}').", script.head.essence()));
    }
    let allowed = script.head.headers.get("service-worker-allowed").and_then(|path| path.to_str().ok());
    let widest = script.head.url.join(allowed.unwrap_or("./")).ok().filter(|widest| widest.origin() == scope.origin());
    match widest {
        Some(widest) if scope.path().starts_with(widest.path()) => Ok(()),
        _ => Err(format!("The path of the provided scope ('{}') is not under the max scope allowed.", scope.path())),
    }
}

/// Whether the script or one of its imports has changed since `old` fetched them.
async fn differs(old: &Version, new: &Version, script: &Script) -> bool {
    let mut known = old.scripts.borrow().clone().into_iter();
    if known.next().is_none_or(|(_, own)| own.bytes != script.bytes) {
        return true;
    }
    for (mut request, import) in known {
        if new.registration.update_via_cache.get() == UpdateViaCache::None {
            request.cache = CacheMode::NoCache;
        }
        if fetch(new, request).await.is_some_and(|fresh| fresh.bytes != import.bytes) {
            return true;
        }
    }
    false
}
