//! One version of a registration's script, and its thread: <https://w3c.github.io/ServiceWorker/#run-service-worker>

use std::cell::OnceCell;

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::channel::oneshot;
use tine_net::NetError;

use super::errand::{self, Environment};
use super::events::Ending;
use super::mirror::VersionInfo;
use super::registry::{Registration, Registry};
use crate::browser::{Emulation, Page};
use crate::event_loop::{self, Gate, Owner};
use crate::fetch::{Destination, Request, Response};
use crate::prelude::*;
use crate::security::Policies;
use crate::workers::launch::{self, Launch, Script, WorkerOptions, WorkerType};
use crate::workers::scope::{Evaluation, ToOwner};
use crate::workers::{WorkerHandle, WorkerKind};

#[derive(Enumeration, Default, Clone, Copy, PartialEq)]
pub enum State {
    #[default]
    Parsed,
    Installing,
    Installed,
    Activating,
    Activated,
    Redundant,
}

pub struct Version {
    /// Its id is the version's.
    pub page: Rc<Page>,
    pub url: Url,
    pub kind: WorkerType,
    pub registration: Rc<Registration>,
    pub handle: OnceCell<Rc<WorkerHandle>>,
    pub state: Cell<State>,
    pub skips_waiting: Cell<bool>,
    /// Its own script and then its imports, for an update to compare with.
    pub scripts: RefCell<Vec<(Request, Script)>>,
    /// Shut while it activates.
    pub activation: Gate,
    /// Shut while an event lasts.
    events: Gate,
    on_evaluated: RefCell<Option<oneshot::Sender<Evaluation>>>,
}

impl Version {
    pub fn new(registration: &Rc<Registration>, url: Url, kind: WorkerType, emulation: Emulation) -> Rc<Version> {
        let (page, registration) = (Page::in_background(&registration.context, emulation), registration.clone());
        let (handle, state, skips_waiting, scripts, activation, events, on_evaluated) = Default::default();
        Rc::new(Version {
            page,
            url,
            kind,
            registration,
            handle,
            state,
            skips_waiting,
            scripts,
            activation,
            events,
            on_evaluated,
        })
    }

    pub fn info(&self) -> VersionInfo {
        VersionInfo { id: self.page.id, url: self.url.clone(), state: self.state.get() }
    }

    /// <https://w3c.github.io/ServiceWorker/#update-state>
    pub fn set_state(&self, state: State) {
        self.state.set(state);
        let info = self.info();
        self.registration.broadcast(move |mirror| mirror.update_worker(&info));
    }

    fn owner(&self) -> Owner {
        Owner(self.page.id.0)
    }

    /// Starts the thread unless it runs, and waits until clients have set it up.
    pub async fn start(self: &Rc<Self>) -> Option<Rc<WorkerHandle>> {
        if self.handle.get().is_none() {
            let launch = Launch {
                kind: WorkerKind::Service,
                url: self.url.clone(),
                options: WorkerOptions::new(String::new(), self.kind),
                origin: self.url.origin(),
                policies: Policies { own_origin: self.url.origin(), ..Policies::default() },
                context: self.page.context.clone(),
                emulation: self.page.emulation.borrow().clone(),
                page: Some(self.page.clone()),
            };
            let (own, registration) = (self.info(), self.registration.info());
            let (handle, messages) =
                launch.start(move |base| super::global_scope::install(base, &own, &registration))?;
            self.handle.get_or_init(|| handle);
            Registry::of(&self.page.context).versions.borrow_mut().push(self.clone());
            self.spawn(self.clone().serve(messages));
        }
        let handle = self.handle.get()?.clone();
        handle.start_gate.opened().await;
        Some(handle)
    }

    /// Returns whether the script ran without an error.
    pub async fn evaluate(self: &Rc<Self>, script: Script) -> bool {
        let Some(handle) = self.start().await else { return false };
        let (report, evaluation) = oneshot::channel();
        self.on_evaluated.replace(Some(report));
        let policies = Policies::for_response(&script.head, None, &self.page.emulation.borrow());
        handle.evaluate(script, policies).await;
        let evaluation = evaluation.await;
        handle.note_evaluated();
        evaluation == Ok(Evaluation::Completed)
    }

    async fn serve(self: Rc<Self>, mut messages: UnboundedReceiver<ToOwner>) {
        while let Some(message) = messages.next().await {
            match message {
                ToOwner::Fetch(request, reply) => {
                    self.spawn(launch::relay(self.clone().fetch(*request), reply));
                }
                ToOwner::Errand(errand) => errand(Environment::Worker(self.clone())),
                ToOwner::Evaluated(evaluation) => _ = self.on_evaluated.take().map(|report| report.send(evaluation)),
                _ => {}
            }
        }
    }

    /// A script is kept, and none is added once the worker is installed.
    pub async fn fetch(self: Rc<Self>, request: Request) -> Result<Response, NetError> {
        let send = |request| launch::fetch_in_background(self.page.clone(), self.url.origin(), request);
        if request.destination != Destination::Script {
            return send(request).await;
        }
        let kept = self.scripts.borrow().iter().find(|kept| kept.0.url == request.url).map(|kept| kept.1.clone());
        let script = match (kept, self.state.get()) {
            (Some(script), _) => script,
            (None, State::Parsed | State::Installing) => {
                let script = Script::read(send(request.clone()).await).await.ok_or(NetError::FAILED)?;
                self.scripts.borrow_mut().push_mut((request, script)).1.clone()
            }
            _ => return Err(NetError::FAILED),
        };
        Ok(script.into_response())
    }

    /// Lets `fire` dispatch an event on the worker's thread. The result says whether all that extended the event was
    /// fulfilled.
    pub fn dispatch<F>(self: &Rc<Self>, fire: F) -> impl Future<Output = bool> + use<F>
    where
        F: FnOnce(Realm, Ending) + Send + 'static,
    {
        let (hold, (report, outcome)) = (self.events.hold(), oneshot::channel());
        Environment::Worker(self.clone()).post(move |realm| {
            // As an errand, the end comes after whatever the listeners have asked for.
            let own = Held::new(realm);
            fire(realm, Box::new(move |succeeded| errand::send(own.get(), move |_| _ = report.send(succeeded))));
        });
        async move {
            let _hold = hold;
            outcome.await == Ok(true)
        }
    }

    /// Makes it redundant, and stops it once its events have ended.
    pub fn retire(self: &Rc<Self>) {
        self.set_state(State::Redundant);
        let version = self.clone();
        self.spawn(async move {
            version.events.opened().await;
            version.stop();
        });
    }

    pub fn stop(&self) {
        Registry::of(&self.page.context).versions.borrow_mut().retain(|other| other.page.id != self.page.id);
        self.on_evaluated.take();
        self.handle.get().inspect(|handle| handle.terminate());
        self.page.close();
        event_loop::cancel(self.owner());
    }

    /// Runs a future for as long as the worker runs.
    pub fn spawn(&self, future: impl Future<Output = ()> + 'static) {
        event_loop::spawn_for(Some(self.owner()), future);
    }
}
