//! <https://html.spec.whatwg.org/#dedicated-workers-and-the-worker-interface>

use std::collections::BTreeMap;

use futures::StreamExt;

use super::launch::{self, Launch, Script, WorkerOptions};
use super::nested::Nested;
use super::scope::{self, Evaluation, ToOwner};
use super::{WorkerGlobalScope, WorkerHandle, WorkerKind};
use crate::dom::events::dispatch;
use crate::event_loop::{self, Spawned, Timer};
use crate::fetch::Request;
use crate::html::error_event::ErrorEvent;
use crate::html::event_handlers::event_handlers;
use crate::html::messaging::{MessageEvent, TransferArgument};
use crate::html::rendering::FRAME_INTERVAL_MS;
use crate::html::script;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::security::trusted_types::Trusted;

#[derive(Native)]
struct Worker {
    base: EventTarget,
    realm: Held<Realm>,
    handle: RefCell<Option<Rc<WorkerHandle>>>,
    /// What was posted before the thread started.
    unsent: RefCell<Vec<Serialized>>,
    life: Cell<Option<Spawned>>,
}

fn send(worker: &WorkerHandle, message: Serialized) {
    let deliver = move |realm| MessageEvent::deliver(&GlobalScope::of(realm), realm, &message, String::new(), None);
    worker.run(|| scope::after_script(deliver));
}

impl Worker {
    /// Returns `None` if the script could not be loaded.
    async fn live(this: &Gc<Worker>, request: Request, options: WorkerOptions) -> Option<()> {
        let owner = GlobalScope::of(this.realm.get());
        let script = Script::read(GlobalScope::fetch(this.realm.get(), request).await)
            .await
            .filter(|script| script.can_start(&options))?;
        let launch = Launch {
            kind: WorkerKind::Dedicated,
            url: script.head.url.clone(),
            options,
            origin: owner.origin.clone(),
            policies: script.policies(&owner),
            context: owner.context.clone(),
            emulation: owner.emulation(),
            page: owner.cast::<Window>().and_then(|window| window.page()),
        };
        let (handle, mut messages) = launch.start(|base| {
            let (frames, last_frame) = Default::default();
            scope::install(DedicatedWorkerGlobalScope { base, frames, last_frame });
        })?;
        this.handle.replace(Some(handle.clone()));
        this.unsent.take().into_iter().for_each(|message| send(&handle, message));
        let evaluated = match owner.cast::<WorkerGlobalScope>() {
            Some(owner) => Some(Nested::introduce(&owner, &handle).await),
            None => None,
        };
        let policies = script.policies(&owner);
        handle.evaluate(script, policies).await;

        while let Some(message) = messages.next().await {
            match message {
                ToOwner::Message(message) => {
                    MessageEvent::deliver(this, this.realm.get(), &message, String::new(), None)
                }
                ToOwner::Fetch(request, reply) => {
                    owner.spawn(launch::relay(GlobalScope::fetch(this.realm.get(), *request), reply));
                }
                ToOwner::Uncaught(message, place) => {
                    let event = ErrorEvent::uncaught(format!("Uncaught {message}"), place.clone(), Value::NULL);
                    if dispatch(this, &Gc::new(event)) {
                        script::report_from_worker(this.realm.get(), message, place);
                    }
                }
                ToOwner::Evaluated(Evaluation::Unavailable) => return None,
                ToOwner::Evaluated(_) => {
                    handle.note_evaluated();
                    evaluated.iter().for_each(|report| _ = report.unbounded_send(()));
                }
                ToOwner::Nested(nested) => nested.pass_up(&owner),
                ToOwner::Closed | ToOwner::Errand(_) => break,
            }
            event_loop::next_task().await;
        }
        Some(())
    }
}

#[interface]
impl Worker {
    #[constructor]
    fn construct(realm: Realm, url: Value, options: WorkerOptions) -> Result<Gc<Worker>> {
        let url = &Trusted::ScriptUrl.require(realm, url, "Worker constructor")?;
        let (scope, request) = (GlobalScope::of(realm), options.request_for(realm, url)?);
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
            Some(handle) => send(handle, message),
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

#[derive(Native)]
#[native(global)]
struct DedicatedWorkerGlobalScope {
    base: WorkerGlobalScope,
    frames: RefCell<BTreeMap<u32, Timer>>,
    last_frame: Cell<u32>,
}

#[interface]
impl DedicatedWorkerGlobalScope {
    fn post_message(&self, realm: Realm, message: Value, transfer: TransferArgument) -> Result<()> {
        self.tell_owner(ToOwner::Message(Serialized::with_transfer(realm, message, &transfer.0)?));
        Ok(())
    }

    /// A worker renders nothing, so its frames are the ticks of a clock.
    fn request_animation_frame(this: Gc<Self>, callback: Callback) -> u32 {
        this.last_frame.update(|handle| handle + 1);
        let (handle, scope, now) = (this.last_frame.get(), this.clone(), this.now());
        let timer = this.set_timer(FRAME_INTERVAL_MS - now % FRAME_INTERVAL_MS, move || {
            scope.frames.borrow_mut().remove(&handle);
            script::call(&callback, (), |_| [Value::number(scope.now())]);
        });
        this.frames.borrow_mut().insert(handle, timer);
        handle
    }

    fn cancel_animation_frame(&self, handle: u32) {
        self.frames.borrow_mut().remove(&handle).into_iter().for_each(|timer| timer.cancel());
    }
}

extend!(DedicatedWorkerGlobalScope, |members| {
    event_handlers(members, &["message", "messageerror"]);
    scope::name_and_close(members);
});
