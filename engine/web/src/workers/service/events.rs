//! <https://w3c.github.io/ServiceWorker/#extendableevent-interface>

use super::client_objects::ClientInfo;
use super::mirror::{Mirror, VersionInfo};
use crate::dom::events::dispatch;
use crate::html::messaging::{MessageEvent, MessagePort};
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

/// Is told, when an event has ended, whether all that extended it was fulfilled.
pub type Ending = Box<dyn FnOnce(bool)>;

#[derive(Native)]
pub struct ExtendableEvent {
    base: Event,
    /// Its dispatch counts as one.
    extensions: Cell<u32>,
    has_failed: Cell<bool>,
    ending: RefCell<Option<Ending>>,
}

impl ExtendableEvent {
    pub fn new(kind: &str) -> ExtendableEvent {
        ExtendableEvent::on(Event::new(kind, EventInit::PLAIN))
    }

    pub fn on(base: Event) -> ExtendableEvent {
        ExtendableEvent { base, extensions: Cell::new(0), has_failed: Cell::new(false), ending: RefCell::default() }
    }

    /// Dispatches an extendable event at the worker's global object.
    pub fn run<E: Native>(realm: Realm, event: &Gc<E>, ending: Ending) {
        let extendable = event.upcast::<ExtendableEvent>();
        extendable.ending.replace(Some(ending));
        extendable.extend();
        dispatch(&GlobalScope::of(realm), event);
        extendable.release();
    }

    pub fn extend(&self) {
        self.extensions.update(|count| count + 1);
    }

    pub fn release(&self) {
        self.extensions.update(|count| count - 1);
        if self.extensions.get() == 0 {
            self.ending.take().into_iter().for_each(|ending| ending(!self.has_failed.get()));
        }
    }
}

#[interface]
impl ExtendableEvent {
    #[constructor]
    fn construct(kind: &str, init: EventInit) -> ExtendableEvent {
        ExtendableEvent::on(Event::untrusted(kind, init))
    }

    fn wait_until(this: Gc<Self>, realm: Realm, promise: Value) -> Result<()> {
        if this.extensions.get() == 0 {
            return Err(Throw::dom("InvalidStateError", "The event has already finished."));
        }
        this.extend();
        let held = Held::new(realm);
        Promise::settled(realm, Ok(promise)).then(move |outcome| {
            this.has_failed.update(|has_failed| has_failed || outcome.is_err());
            // The promise's other reactions may extend the event further.
            held.get().queue_microtask(move || this.release());
        });
        Ok(())
    }
}

pub enum Sender {
    Client(ClientInfo),
    Worker(VersionInfo),
}

#[derive(Dictionary)]
struct ExtendableMessageEventInit {
    base: EventInit,
    #[member(default = Held::new(Value::NULL))]
    data: Held,
    last_event_id: String,
    origin: String,
    ports: Vec<Gc<MessagePort>>,
    source: Nullable<Held<Object>>,
}

#[derive(Native)]
pub struct ExtendableMessageEvent {
    base: ExtendableEvent,
    data: Held,
    last_event_id: String,
    origin: String,
    ports: Held<Object>,
    source: Option<Held<Object>>,
}

impl ExtendableMessageEvent {
    fn on(realm: Realm, event: Event, init: ExtendableMessageEventInit) -> ExtendableMessageEvent {
        let ExtendableMessageEventInit { data, last_event_id, origin, ports, source: Nullable(source), .. } = init;
        let ports = Held::new(Object::array(realm, ports).frozen());
        ExtendableMessageEvent { base: ExtendableEvent::on(event), data, last_event_id, origin, ports, source }
    }

    pub fn deliver(realm: Realm, message: &Serialized, sender: Sender, ending: Ending) {
        let (kind, data, ports) = MessageEvent::restore(realm, message);
        let source = match sender {
            Sender::Client(info) => info.into_object().to_js(realm),
            Sender::Worker(info) => Mirror::of(realm).worker(&info).to_js(realm),
        };
        let init = ExtendableMessageEventInit {
            base: EventInit::PLAIN,
            data,
            last_event_id: String::new(),
            origin: GlobalScope::of(realm).origin.ascii_serialization(),
            ports,
            source: Nullable(source.as_object().map(Held::new)),
        };
        let event = ExtendableMessageEvent::on(realm, Event::new(kind, init.base), init);
        ExtendableEvent::run(realm, &Gc::new(event), ending);
    }
}

#[interface]
impl ExtendableMessageEvent {
    #[constructor]
    fn construct(realm: Realm, kind: &str, init: ExtendableMessageEventInit) -> ExtendableMessageEvent {
        ExtendableMessageEvent::on(realm, Event::untrusted(kind, init.base), init)
    }
}

getters!(ExtendableMessageEvent, |event| {
    data: event.data.get(),
    lastEventId: &event.last_event_id,
    origin: &event.origin,
    ports: event.ports.get(),
    source: event.source.as_ref().map(Held::get),
});
