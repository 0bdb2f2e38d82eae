//! Workers. A worker's values live on its own thread, so its handles are served there, as by a connection of its own.

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use tine_web::workers::{WorkerHandle, WorkerKind};

use crate::page::console::Message;
use crate::prelude::*;
use crate::wire::{self, Incoming};
use crate::{connection, objects};

// A worker's console messages are always sent.
methods!(["Worker"] { "updateSubscription" => async |_: &Call, _: NoParams| Ok(()) });

struct Worker {
    handle: Rc<WorkerHandle>,
    guid: Guid,
    unanswered: RefCell<FxHashSet<CallId>>,
}

/// By their addresses.
static WORKERS: Local<RefCell<FxHashMap<String, Rc<Worker>>>> = Local::new(RefCell::default);

fn address_of(worker: &WorkerHandle) -> String {
    format!("{}.w{}", objects::address(), worker.id.0)
}

pub fn follow(event: BrowserEvent) {
    match event {
        BrowserEvent::WorkerStarted(worker) => announce(worker),
        BrowserEvent::WorkerEnded(worker) => {
            let Some(worker) = WORKERS.get().borrow_mut().remove(&address_of(worker)) else { return };
            worker.guid.emit("close", ());
            worker.guid.dispose();
            worker
                .unanswered
                .take()
                .into_iter()
                .for_each(|id| connection::send(wire::reply(id, Err(Error::closed()), Vec::new())));
        }
        _ => {}
    }
}

pub fn announce(handle: &Rc<WorkerHandle>) {
    let Some(page) = handle.page.as_ref().filter(|page| ContextState::serves(&page.context)) else { return };
    let (context, address) = (ContextState::of(&page.context), address_of(handle));
    if WORKERS.get().borrow().contains_key(&address) {
        return;
    }
    if handle.kind != WorkerKind::Dedicated {
        context.equip(page);
    }
    let (parent, event) = match handle.kind {
        WorkerKind::Dedicated => (crate::page::guid(page), "worker"),
        WorkerKind::Service => (context.guid(), "serviceWorker"),
        WorkerKind::Shared => return,
    };
    let guid = parent.create_at(&address, "Worker", Rc::new(()), json!({ "url": handle.url }));
    parent.emit(event, json!({ "worker": guid }));
    if handle.kind == WorkerKind::Service {
        PageState::of(page).service_worker.replace(Some(guid.clone()));
    }
    let worker = Rc::new(Worker { handle: handle.clone(), guid: guid.clone(), unanswered: RefCell::default() });
    WORKERS.get().borrow_mut().insert(address.clone(), worker.clone());

    let ((sender, mut messages), version) = (unbounded(), connection::version());
    let (context, page) = (context.guid(), Some(parent).filter(|_| handle.kind == WorkerKind::Dedicated));
    handle.run(move || {
        connection::start_in_worker(version, sender);
        objects::start(address, guid.clone(), "Worker");
        browser::subscribe(move |event| {
            if let Some(mut params) = Message::of(event).map(|message| message.to_json()) {
                (params["page"], params["worker"]) = (json!(page), json!(guid));
                connection::send(wire::event(&context.guid, "console", params));
            }
        });
    });
    event_loop::spawn(async move {
        while let Some(message) = messages.next().await.filter(|_| worker.guid.exists()) {
            wire::id_of_reply(&message).map(|id| worker.unanswered.borrow_mut().remove(&id));
            connection::send(message);
        }
    });
}

/// Passes a message on if it is for a worker's own thread, and returns whether it was.
pub fn relay(message: &Incoming, text: &str) -> bool {
    let worker = objects::address_of(&message.guid).and_then(|address| WORKERS.get().borrow().get(address).cloned());
    let Some((worker, text)) = worker.map(|worker| (worker, text.to_owned())) else { return false };
    worker.unanswered.borrow_mut().extend(message.id.clone());
    event_loop::spawn(async move {
        until(|| (worker.handle.is_evaluated.get() || !worker.guid.exists()).then_some(())).await;
        worker.handle.run(move || connection::receive(&text));
    });
    true
}
