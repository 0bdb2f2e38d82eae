//! <https://html.spec.whatwg.org/#shared-workers-and-the-sharedworker-interface>

use futures::StreamExt;
use url::Origin;

use super::launch::{self, Launch, Script, WorkerOptions, WorkerType};
use super::scope::{self, Evaluation, ToOwner};
use super::{WorkerGlobalScope, WorkerHandle, WorkerKind};
use crate::browser::{Context, Page};
use crate::dom::events::dispatch;
use crate::event_loop::{self, Owner};
use crate::fetch::{Request, Response};
use crate::html::error_event::ErrorEvent;
use crate::html::event_handlers::event_handlers;
use crate::html::messaging::{MessageEvent, MessagePort, PortEnds};
use crate::html::script::ErrorPlace;
use crate::prelude::*;
use crate::security::trusted_types::Trusted;

#[derive(Native)]
struct SharedWorker {
    base: EventTarget,
    port: Gc<MessagePort>,
    window: Gc<Window>,
}

/// The worker behind all `SharedWorker` objects of one origin, URL and name.
struct Instance {
    origin: Origin,
    url: Url,
    options: WorkerOptions,
    page: Rc<Page>,
    handle: RefCell<Option<Rc<WorkerHandle>>>,
    /// It ends with the last of their documents.
    users: RefCell<Vec<Gc<SharedWorker>>>,
    /// The ports that were connected before the thread started.
    unsent: RefCell<Vec<PortEnds>>,
}

#[derive(Default)]
struct Instances(RefCell<Vec<Rc<Instance>>>);

impl SharedWorker {
    fn fail(this: Gc<Self>) {
        this.window.clone().queue_task(move || _ = Event::fire(&this, "error", EventInit::PLAIN));
    }
}

impl Instance {
    fn start(creator: &Gc<Window>, request: Request, options: WorkerOptions) -> Rc<Instance> {
        let (handle, users, unsent) = Default::default();
        let (origin, url) = (creator.origin.clone(), request.url.clone());
        let page = Page::in_background(&creator.context, creator.emulation());
        let instance = Rc::new(Instance { origin, url, options, page, handle, users, unsent });
        let (running, creator) = (instance.clone(), creator.clone());
        let fetching = GlobalScope::fetch(creator.main_realm(), request);
        event_loop::spawn_for(Some(instance.owner()), async move {
            if running.live(creator, fetching.await).await.is_none() {
                running.users.take().into_iter().for_each(SharedWorker::fail);
            }
            running.end();
        });
        instance
    }

    fn owner(&self) -> Owner {
        Owner(self.page.id.0)
    }

    /// Returns `None` if the script could not be loaded or parsed.
    async fn live(&self, creator: Gc<Window>, response: Result<Response, tine_net::NetError>) -> Option<()> {
        let script = Script::read(response).await.filter(|script| script.can_start(&self.options))?;
        let launch = Launch {
            kind: WorkerKind::Shared,
            url: script.head.url.clone(),
            options: self.options.clone(),
            origin: self.origin.clone(),
            policies: script.policies(&creator),
            context: creator.context.clone(),
            emulation: creator.emulation(),
            page: Some(self.page.clone()),
        };
        let (handle, mut messages) = launch.start(|base| scope::install(SharedWorkerGlobalScope { base }))?;
        self.handle.replace(Some(handle.clone()));
        self.unsent.take().into_iter().for_each(|ends| self.connect(ends));
        let policies = script.policies(&creator);
        drop(creator);
        handle.evaluate(script, policies).await;

        let mut last_error = None;
        while let Some(message) = messages.next().await {
            match message {
                ToOwner::Fetch(request, reply) => {
                    let fetching = launch::fetch_in_background(self.page.clone(), self.origin.clone(), *request);
                    event_loop::spawn_for(Some(self.owner()), launch::relay(fetching, reply));
                }
                ToOwner::Evaluated(Evaluation::Malformed | Evaluation::Unavailable) => return None,
                ToOwner::Evaluated(_) => {
                    handle.note_evaluated();
                    // As in Chromium, its users hear of an exception only if the script itself threw it.
                    last_error.take().inspect(|(message, place): &(String, ErrorPlace)| self.report(message, place));
                }
                ToOwner::Uncaught(message, place) => last_error = Some((message, place)),
                ToOwner::Closed => break,
                _ => {}
            }
        }
        Some(())
    }

    fn report(&self, message: &str, place: &ErrorPlace) {
        let users = self.users.borrow().clone();
        for user in users {
            dispatch(&user, &Gc::new(ErrorEvent::uncaught(format!("Uncaught {message}"), place.clone(), Value::NULL)));
        }
    }

    fn connect(&self, ends: PortEnds) {
        let announce = |realm| {
            let event = MessageEvent::connection(realm, MessagePort::new(realm, ends));
            dispatch(&GlobalScope::of(realm), &Gc::new(event));
        };
        let handle = self.handle.borrow().clone();
        handle.expect("a started worker").run(|| scope::after_script(announce));
    }

    fn add_user(self: Rc<Self>, user: &Gc<SharedWorker>, ends: PortEnds) {
        self.users.borrow_mut().push(user.clone());
        if self.handle.borrow().is_some() {
            self.connect(ends)
        } else {
            self.unsent.borrow_mut().push(ends)
        }
        user.window.on_end(move || {
            self.users.borrow_mut().retain(|user| user.window.is_active());
            if self.users.borrow().is_empty() {
                self.end();
            }
        });
    }

    fn end(&self) {
        instances(&self.page.context).0.borrow_mut().retain(|other| other.page.id != self.page.id);
        self.handle.take().iter().for_each(WorkerHandle::terminate);
        self.page.close();
        event_loop::cancel(self.owner());
    }
}

fn instances(context: &Context) -> Rc<Instances> {
    context.state.get()
}

#[interface]
impl SharedWorker {
    #[constructor]
    fn construct(realm: Realm, url: Value, options: Either<WorkerOptions, String>) -> Result<Gc<SharedWorker>> {
        let url = &Trusted::ScriptUrl.require(realm, url, "SharedWorker constructor")?;
        let options = match options {
            Either::Left(options) => options,
            Either::Right(name) => WorkerOptions::new(name, WorkerType::Classic),
        };
        let (window, request) = (Window::of(realm), options.request_for(realm, url)?);
        let ([own, other], all) = (PortEnds::entangled(), instances(&window.context));
        let is_same = |instance: &&Rc<Instance>| {
            (&instance.origin, &instance.url, &instance.options.name) == (&window.origin, &request.url, &options.name)
        };
        let known = all.0.borrow().iter().find(is_same).cloned();
        let port = MessagePort::new(realm, own);
        let worker = Gc::new(SharedWorker { base: EventTarget::default(), port, window });
        match known {
            Some(instance) if instance.options != options => SharedWorker::fail(worker.clone()),
            Some(instance) => instance.add_user(&worker, other),
            None => {
                let instance = Instance::start(&worker.window, request, options);
                all.0.borrow_mut().push(instance.clone());
                instance.add_user(&worker, other);
            }
        }
        Ok(worker)
    }

    #[get]
    fn port(&self) -> Gc<MessagePort> {
        self.port.clone()
    }
}

extend!(SharedWorker, |members| event_handlers(members, &["error"]));

#[derive(Native)]
#[native(global)]
struct SharedWorkerGlobalScope {
    base: WorkerGlobalScope,
}

extend!(SharedWorkerGlobalScope, |members| {
    event_handlers(members, &["connect"]);
    scope::name_and_close(members);
});
