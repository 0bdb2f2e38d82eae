//! The documents that service workers serve: <https://w3c.github.io/ServiceWorker/#dfn-service-worker-client>

use super::registry::{Registration, Registry};
use super::{container, lifecycle};
use crate::browser::{self, BrowserEvent, Context, Frame, Id, Milestone};
use crate::event_loop;
use crate::prelude::*;

pub struct ClientRecord {
    /// Of the navigation that makes the document.
    loader: Id,
    pub id: String,
    /// Its active worker is the document's controller.
    pub registration: RefCell<Option<Rc<Registration>>>,
}

/// A frame's records: for its document, and for the one that it is loading.
#[derive(Default)]
struct Records(RefCell<Vec<Rc<ClientRecord>>>);

impl ClientRecord {
    pub fn reserve(frame: &Frame, loader: Id, registration: Option<Rc<Registration>>) -> Rc<ClientRecord> {
        let record =
            Rc::new(ClientRecord { loader, id: crate::crypto::random_uuid(), registration: registration.into() });
        let (records, current) = (frame.state.get::<Records>(), frame.loading.loader.get());
        records.0.borrow_mut().retain(|other| other.loader != loader && (other.loader == current || loader == current));
        records.0.borrow_mut().push(record.clone());
        record
    }

    /// That of the frame's document. A document that no server sent has its creator's controller.
    pub fn of(frame: &Frame) -> Rc<ClientRecord> {
        let loader = frame.loading.loader.get();
        let known = frame.state.get::<Records>().0.borrow().iter().find(|record| record.loader == loader).cloned();
        known.unwrap_or_else(|| {
            let is_local = matches!(frame.document().current_url().scheme(), "about" | "blob");
            let creator = frame.parent().filter(|parent| is_local && parent.window().origin == frame.window().origin);
            ClientRecord::reserve(frame, loader, creator.and_then(|parent| ClientRecord::of(&parent).registration()))
        })
    }

    pub fn registration(&self) -> Option<Rc<Registration>> {
        self.registration.borrow().clone()
    }

    pub fn uses(&self, registration: &Registration) -> bool {
        self.registration().is_some_and(|own| own.id == registration.id)
    }
}

pub fn windows(context: &Context) -> Vec<Gc<Window>> {
    let pages = browser::pages().into_iter().filter(|page| page.context.id == context.id);
    pages.flat_map(|page| page.frames()).map(|frame| frame.window()).collect()
}

pub fn users_of(registration: &Registration) -> Vec<Gc<Window>> {
    let mut all = windows(&registration.context);
    all.retain(|window| window.frame().is_some_and(|frame| ClientRecord::of(&frame).uses(registration)));
    all
}

/// From now on, tells registrations and containers when documents come and go.
pub fn watch_documents() {
    static WATCH: Local<()> = Local::new(|| browser::subscribe(follow));
    WATCH.get();
}

fn follow(event: BrowserEvent) {
    match event {
        BrowserEvent::DocumentUnloaded(frame) => {
            let registry = Registry::of(&frame.window().context);
            event_loop::queue_task(move || {
                registry.registrations.clone().into_inner().iter().for_each(lifecycle::reconsider)
            });
        }
        BrowserEvent::Reached { frame, milestone: Milestone::DomContentLoaded } => {
            container::release_messages(&frame.window())
        }
        _ => {}
    }
}
