//! <https://dom.spec.whatwg.org/#interface-eventtarget>

use tine_js::{AnyGc, Interface};

use super::AbortSignal;
use super::event::Flags;
use crate::html::event_handlers::Handler;
use crate::prelude::*;

#[derive(Trace, Clone)]
pub(crate) enum ListenerBody {
    /// A function, or an object with a `handleEvent` method.
    Callback(Held<Object>),
    /// The value of an `on…` attribute.
    Handler(Handler),
}

#[derive(Trace, Clone)]
pub(crate) struct Listener {
    pub serial: u64,
    pub kind: Rc<str>,
    pub body: ListenerBody,
    pub capture: bool,
    pub passive: bool,
    pub once: bool,
}

#[derive(Native, Default)]
pub struct EventTarget {
    pub(crate) listeners: RefCell<Vec<Listener>>,
    attachments: RefCell<Vec<(&'static str, AnyGc)>>,
}

#[derive(Dictionary)]
pub(crate) struct EventListenerOptions {
    capture: bool,
}

#[derive(Dictionary, Default)]
pub(crate) struct AddEventListenerOptions {
    capture: bool,
    once: bool,
    passive: Option<bool>,
    signal: Option<Gc<AbortSignal>>,
}

impl EventTarget {
    /// The native kept on this object under `key`, made on first use. It serves `[SameObject]` attributes, and with a
    /// hidden native any state that another standard adds to a node or window.
    pub fn attached<T: Interface>(&self, key: &'static str, create: impl FnOnce() -> T) -> Gc<T> {
        self.attachment(key).unwrap_or_else(|| {
            let attachment = Gc::new(create());
            self.attachments.borrow_mut().push((key, attachment.erase()));
            attachment
        })
    }

    /// What [`attached`](Self::attached) made, if it has been called.
    pub fn attachment<T: Interface>(&self, key: &'static str) -> Option<Gc<T>> {
        self.attachments.borrow().iter().filter(|entry| entry.0 == key).find_map(|entry| entry.1.cast())
    }

    pub fn has_listener(&self, kind: &str) -> bool {
        self.listeners.borrow().iter().any(|listener| *listener.kind == *kind)
    }

    pub(crate) fn push_listener(
        &self,
        kind: &str,
        body: ListenerBody,
        capture: bool,
        passive: bool,
        once: bool,
    ) -> u64 {
        static SERIAL: Local<Cell<u64>> = Local::new(Cell::default);
        let serial = SERIAL.get().replace(SERIAL.get().get() + 1);
        self.listeners.borrow_mut().push(Listener { serial, kind: kind.into(), body, capture, passive, once });
        serial
    }

    pub(crate) fn remove_listener(&self, serial: u64) {
        self.listeners.borrow_mut().retain(|listener| listener.serial != serial);
    }

    fn find_listener(&self, kind: &str, callback: Object, capture: bool) -> Option<u64> {
        let is_same = |listener: &&Listener| {
            matches!(&listener.body, ListenerBody::Callback(own) if own.get() == callback)
                && (&*listener.kind, listener.capture) == (kind, capture)
        };
        self.listeners.borrow().iter().find(is_same).map(|listener| listener.serial)
    }
}

/// <https://dom.spec.whatwg.org/#default-passive-value>
fn is_passive_by_default(target: &Gc<EventTarget>, kind: &str) -> bool {
    matches!(kind, "touchstart" | "touchmove" | "wheel" | "mousewheel")
        && target.cast::<Node>().map_or(target.is::<Window>(), |node| {
            let dom = dom();
            let document = dom[node.id].owner;
            [Some(document), dom.document_element(document), dom.body(document)].contains(&Some(node.id))
        })
}

#[interface]
impl EventTarget {
    #[constructor]
    fn construct() -> EventTarget {
        EventTarget::default()
    }

    pub(crate) fn add_event_listener(
        this: Gc<Self>,
        kind: &str,
        callback: Nullable<Object>,
        options: Either<AddEventListenerOptions, bool>,
    ) {
        let AddEventListenerOptions { capture, once, passive, signal } = match options {
            Either::Left(options) => options,
            Either::Right(capture) => AddEventListenerOptions { capture, ..Default::default() },
        };
        let Some(callback) = callback.0.filter(|&callback| this.find_listener(kind, callback, capture).is_none())
        else {
            return;
        };
        if signal.as_ref().is_some_and(|signal| signal.aborted()) {
            return;
        }
        let passive = passive.unwrap_or_else(|| is_passive_by_default(&this, kind));
        let serial = this.push_listener(kind, ListenerBody::Callback(Held::new(callback)), capture, passive, once);
        if let Some(signal) = signal {
            let target = this.downgrade();
            signal.on_abort(move |_| target.upgrade().into_iter().for_each(|target| target.remove_listener(serial)));
        }
    }

    pub(crate) fn remove_event_listener(
        &self,
        kind: &str,
        callback: Nullable<Object>,
        options: Either<EventListenerOptions, bool>,
    ) {
        let (Either::Left(EventListenerOptions { capture }) | Either::Right(capture)) = options;
        if let Some(serial) = callback.0.and_then(|callback| self.find_listener(kind, callback, capture)) {
            self.remove_listener(serial);
        }
    }

    fn dispatch_event(this: Gc<Self>, event: Gc<Event>) -> Result<bool> {
        if event.has(Flags::DISPATCHING) {
            return Err(Throw::dom("InvalidStateError", "The event is already being dispatched."));
        }
        if event.has(Flags::UNINITIALIZED) {
            return Err(Throw::dom("InvalidStateError", "The event provided is uninitialized."));
        }
        event.set(Flags::UNTRUSTED, true);
        Ok(super::dispatch(&this, &event))
    }
}
