//! The owner's side: <https://html.spec.whatwg.org/#dedicated-workers-and-the-worker-interface>

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use futures::channel::oneshot;
use futures::future::select;
use tine_net::{Body, NetError};
use url::Origin;

use super::scope::{self, Inheritance, RelayedResponse, ToOwner};
use super::{WorkerGlobalScope, WorkerHandle};
use crate::browser::{self, BrowserEvent};
use crate::dom::events::dispatch;
use crate::event_loop::{self, Spawned};
use crate::fetch::{Credentials, Destination, Mode, Request};
use crate::html::error_event::ErrorEvent;
use crate::html::event_handlers::event_handlers;
use crate::html::messaging::{MessageEvent, TransferArgument};
use crate::html::script;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::security::trusted_types::Trusted;

#[derive(Enumeration, Default, PartialEq)]
enum WorkerType {
    #[default]
    Classic,
    Module,
}

#[derive(Dictionary)]
struct WorkerOptions {
    r#type: WorkerType,
    name: String,
}

#[derive(Native)]
struct Worker {
    base: EventTarget,
    realm: Held<Realm>,
    handle: RefCell<Option<Rc<WorkerHandle>>>,
    /// What was posted before the thread started.
    unsent: RefCell<Vec<Serialized>>,
    life: Cell<Option<Spawned>>,
}

impl Worker {
    /// <https://html.spec.whatwg.org/#run-a-worker>. Returns `None` if the script could not be loaded.
    async fn live(this: &Gc<Worker>, request: Request, options: WorkerOptions) -> Option<()> {
        let (owner_scope, is_module) = (GlobalScope::of(this.realm.get()), options.r#type == WorkerType::Module);
        let blob = request.blob.clone();
        let (head, text) = scope::fetch_classic_script(this.realm.clone(), request).await?;
        let (url, text, outer_policies) = (head.url.clone(), Some(text).filter(|_| !is_module), owner_scope.policies());
        let mut policies =
            crate::security::Policies::for_response(&head, Some(&outer_policies), &owner_scope.emulation());
        policies.is_cross_origin_isolated = outer_policies.is_cross_origin_isolated;
        let page = owner_scope.cast::<Window>().and_then(|window| window.page());
        let outer = owner_scope.cast::<WorkerGlobalScope>().map(|outer| outer.emulation.clone());
        let (owner, mut from_worker) = unbounded();
        let inheritance = Inheritance {
            url: url.clone(),
            name: options.name,
            is_module,
            policies,
            origin: if url.scheme() == "data" { Origin::new_opaque() } else { owner_scope.origin.clone() },
            shared: owner_scope.context.shared.clone(),
            emulation: page.as_ref().map(|page| page.emulation.borrow().clone()).or(outer).unwrap_or_default(),
            owner,
        };
        let handle = WorkerHandle::start(url, page.as_ref().map(|page| page.id), || scope::create(inheritance)).ok()?;
        this.handle.replace(Some(handle.clone()));
        this.unsent.take().into_iter().for_each(|message| handle.run(|| scope::receive(message)));
        browser::emit(BrowserEvent::WorkerStarted { page: page.as_ref(), worker: &handle });
        handle.start_gate.opened().await;
        handle.run(|| scope::run_script(text));

        while let Some(message) = from_worker.next().await {
            match message {
                ToOwner::Message(message) => {
                    MessageEvent::deliver(this, this.realm.get(), &message, String::new(), None)
                }
                ToOwner::Fetch(mut request, reply) => {
                    // The page may have revoked the worker's own blob URL by now.
                    request.blob = request.blob.or(blob.clone().filter(|_| request.url == handle.url));
                    owner_scope.spawn(relay_fetch(this.realm.clone(), *request, reply));
                }
                ToOwner::Uncaught(message, place) => {
                    if dispatch(
                        this,
                        &Gc::new(ErrorEvent::uncaught(format!("Uncaught {message}"), place.clone(), Value::NULL)),
                    ) {
                        script::report_from_worker(this.realm.get(), message, place);
                    }
                }
                ToOwner::ScriptUnavailable => return None,
                ToOwner::Closed => break,
            }
            event_loop::next_task().await;
        }
        Some(())
    }
}

async fn relay_fetch(
    realm: Held<Realm>,
    request: Request,
    mut reply: oneshot::Sender<Result<RelayedResponse, NetError>>,
) {
    let futures::future::Either::Left((outcome, _)) =
        select(GlobalScope::fetch(realm.get(), request), reply.cancellation()).await
    else {
        return;
    };
    let mut response = match outcome {
        Ok(response) => response,
        Err(error) => return drop(reply.send(Err(error))),
    };
    let (chunks, body) = Body::channel();
    let _ = reply.send(Ok((response.head.clone(), response.kind, response.was_redirected, body)));
    loop {
        let chunk = response.chunk().await;
        let is_last = !matches!(chunk, Ok(Some(_)));
        if chunks.send(chunk).await.is_err() || is_last {
            return;
        }
    }
}

#[interface]
impl Worker {
    #[constructor]
    fn construct(realm: Realm, url: Value, options: WorkerOptions) -> Result<Gc<Worker>> {
        let url = &Trusted::ScriptUrl.require(realm, url, "Worker constructor")?;
        let scope = GlobalScope::of(realm);
        let url = GlobalScope::parse_url(realm, url)
            .ok_or_else(|| Throw::dom("SyntaxError", format!("'{url}' is not a valid URL.")))?;
        if !matches!(url.scheme(), "data" | "blob") && url.origin() != scope.origin {
            let origin = scope.origin.ascii_serialization();
            return Err(Throw::dom(
                "SecurityError",
                format!("Script at '{url}' cannot be accessed from origin '{origin}'."),
            ));
        }
        let mut request = Request::new(url, Destination::Script).with_blob_from(&scope.context);
        request.requester = crate::fetch::Requester::NewWorker;
        if request.url.scheme() != "blob" {
            (request.mode, request.credentials) = (Mode::SameOrigin, Credentials::SameOrigin);
        }
        let (handle, unsent, life) = Default::default();
        let worker = Gc::new(Worker { base: EventTarget::default(), realm: Held::new(realm), handle, unsent, life });
        let (running, ended) = (worker.clone(), worker.downgrade());
        worker.life.set(Some(scope.spawn(async move {
            if Worker::live(&running, request, options).await.is_none() {
                Event::fire(&running, "error", EventInit::PLAIN);
            }
            running.terminate();
        })));
        scope.on_end(move || ended.upgrade().into_iter().for_each(|worker| worker.terminate()));
        Ok(worker)
    }

    fn post_message(&self, realm: Realm, message: Value, transfer: TransferArgument) -> Result<()> {
        let message = Serialized::with_transfer(realm, message, &transfer.0)?;
        match &*self.handle.borrow() {
            Some(handle) => handle.run(|| scope::receive(message)),
            None => self.unsent.borrow_mut().push(message),
        }
        Ok(())
    }

    fn terminate(&self) {
        self.life.take().into_iter().for_each(Spawned::cancel);
        self.handle.borrow().iter().for_each(WorkerHandle::terminate);
    }
}

extend!(Worker, |members| event_handlers(members, &["message", "messageerror", "error"]));
