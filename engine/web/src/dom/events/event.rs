//! <https://dom.spec.whatwg.org/#interface-event>

use crate::event_loop::clock;
use crate::prelude::*;

#[derive(Dictionary, Clone, Copy, Default)]
pub struct EventInit {
    pub bubbles: bool,
    pub cancelable: bool,
    pub composed: bool,
}

impl EventInit {
    pub const PLAIN: EventInit = EventInit { bubbles: false, cancelable: false, composed: false };
    pub const BUBBLES: EventInit = EventInit { bubbles: true, ..EventInit::PLAIN };
    pub const CANCELABLE: EventInit = EventInit { cancelable: true, ..EventInit::PLAIN };
    /// Bubbles, can be cancelled and leaves shadow trees, as most input events do.
    pub const ALL: EventInit = EventInit { bubbles: true, cancelable: true, composed: true };
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(super) struct Flags: u8 {
        const STOPPED = 1;
        const STOPPED_IMMEDIATELY = 1 << 1;
        const CANCELED = 1 << 2;
        const IN_PASSIVE_LISTENER = 1 << 3;
        const UNINITIALIZED = 1 << 4;
        const DISPATCHING = 1 << 5;
        const UNTRUSTED = 1 << 6;
        const LISTENER_THREW = 1 << 7;
    }
}

/// An event is trusted until script constructs, initialises or dispatches it.
#[derive(Native)]
pub struct Event {
    pub kind: RefCell<Rc<str>>,
    pub init: Cell<EventInit>,
    /// Of the interfaces that have one. Dispatch retargets it.
    pub related_target: RefCell<Option<Gc<EventTarget>>>,
    pub(super) target: RefCell<Option<Gc<EventTarget>>>,
    pub(super) current_target: RefCell<Option<Gc<EventTarget>>>,
    pub(super) path: RefCell<Vec<Gc<EventTarget>>>,
    pub(super) phase: Cell<u16>,
    flags: Cell<Flags>,
    created_at: f64,
}

impl Event {
    /// An event of the engine's own.
    pub fn new(kind: &str, init: EventInit) -> Event {
        Event {
            kind: RefCell::new(kind.into()),
            init: Cell::new(init),
            related_target: RefCell::default(),
            target: RefCell::default(),
            current_target: RefCell::default(),
            path: RefCell::default(),
            phase: Cell::new(Event::NONE),
            flags: Cell::default(),
            created_at: clock::real(),
        }
    }

    /// The base of an event that script constructs.
    pub fn untrusted(kind: &str, init: EventInit) -> Event {
        let event = Event::new(kind, init);
        event.distrust();
        event
    }

    pub fn distrust(&self) {
        self.set(Flags::UNTRUSTED, true);
    }

    /// For `document.createEvent`, whose events cannot be dispatched before they are initialised.
    pub fn uninitialize(&self) {
        self.set(Flags::UNINITIALIZED, true);
    }

    /// <https://dom.spec.whatwg.org/#concept-event-initialize>. Returns false, and does nothing, during dispatch.
    pub fn initialize(&self, kind: &str, bubbles: Option<bool>, cancelable: Option<bool>) -> bool {
        if self.has(Flags::DISPATCHING) {
            return false;
        }
        self.flags.set(Flags::UNTRUSTED);
        self.kind.replace(kind.into());
        self.target.take();
        self.init.set(EventInit {
            bubbles: bubbles == Some(true),
            cancelable: cancelable == Some(true),
            ..self.init.get()
        });
        true
    }

    pub fn listener_threw(&self) -> bool {
        self.has(Flags::LISTENER_THREW)
    }

    pub fn is_kind(&self, kind: &str) -> bool {
        **self.kind.borrow() == *kind
    }

    pub(super) fn has(&self, flags: Flags) -> bool {
        self.flags.get().intersects(flags)
    }

    pub(super) fn set(&self, flags: Flags, on: bool) {
        self.flags.set(if on { self.flags.get() | flags } else { self.flags.get() - flags });
    }
}

#[interface]
impl Event {
    pub const NONE: u16 = 0;
    pub const CAPTURING_PHASE: u16 = 1;
    pub const AT_TARGET: u16 = 2;
    pub const BUBBLING_PHASE: u16 = 3;

    #[constructor]
    fn construct(kind: &str, init: EventInit) -> Event {
        Event::untrusted(kind, init)
    }

    #[get]
    fn r#type(&self) -> Value {
        Value::string(&self.kind.borrow())
    }

    #[get]
    pub fn target(&self) -> Option<Gc<EventTarget>> {
        self.target.borrow().clone()
    }

    #[get]
    fn src_element(&self) -> Option<Gc<EventTarget>> {
        self.target()
    }

    #[get]
    pub fn current_target(&self) -> Option<Gc<EventTarget>> {
        self.current_target.borrow().clone()
    }

    /// The path, without the nodes that a closed shadow root hides from the current target.
    fn composed_path(&self) -> Vec<Gc<EventTarget>> {
        let dom = dom();
        let viewer = self.current_target().and_then(|target| target.cast::<Node>());
        let is_open_to_viewer = |root: NodeId| {
            !dom.shadow(root).options.closed
                || viewer.as_ref().is_some_and(|viewer| dom.shadow_including_ancestors(viewer.id).any(|id| id == root))
        };
        let is_visible = |target: &&Gc<EventTarget>| {
            let innermost = target.cast::<Node>().and_then(|node| dom.containing_shadow(node.id));
            std::iter::successors(innermost, |&root| dom.containing_shadow(dom.shadow(root).host))
                .all(is_open_to_viewer)
        };
        self.path.borrow().iter().filter(is_visible).cloned().collect()
    }

    #[get]
    fn event_phase(&self) -> u16 {
        self.phase.get()
    }

    fn stop_propagation(&self) {
        self.set(Flags::STOPPED, true);
    }

    pub fn stop_immediate_propagation(&self) {
        self.set(Flags::STOPPED | Flags::STOPPED_IMMEDIATELY, true);
    }

    #[get]
    fn cancel_bubble(&self) -> bool {
        self.has(Flags::STOPPED)
    }

    #[set]
    fn set_cancel_bubble(&self, stop: bool) {
        self.set(Flags::STOPPED, stop || self.cancel_bubble());
    }

    #[get]
    fn bubbles(&self) -> bool {
        self.init.get().bubbles
    }

    #[get]
    fn cancelable(&self) -> bool {
        self.init.get().cancelable
    }

    #[get]
    fn composed(&self) -> bool {
        self.init.get().composed
    }

    pub fn prevent_default(&self) {
        if self.cancelable() && !self.has(Flags::IN_PASSIVE_LISTENER) {
            self.set(Flags::CANCELED, true);
        }
    }

    #[get]
    pub fn default_prevented(&self) -> bool {
        self.has(Flags::CANCELED)
    }

    #[get]
    fn return_value(&self) -> bool {
        !self.default_prevented()
    }

    #[set]
    fn set_return_value(&self, go_on: bool) {
        if !go_on {
            self.prevent_default();
        }
    }

    #[get]
    pub fn is_trusted(&self) -> bool {
        !self.has(Flags::UNTRUSTED)
    }

    #[get]
    fn time_stamp(&self, call: &Call) -> f64 {
        GlobalScope::of(call.this_value().as_object().map_or(call.realm(), Object::realm))
            .relative_time(self.created_at)
    }

    fn init_event(&self, kind: &str, bubbles: Option<bool>, cancelable: Option<bool>) {
        self.initialize(kind, bubbles, cancelable);
    }
}

extend!(Event, |members| members.unforgeable("isTrusted"));

/// Gives an event that has `new(kind, init)` its constructor, and `blank` for `document.createEvent`.
macro_rules! event_constructor {
    ($name:ident, $init:ty) => {
        #[tine_js::interface]
        impl $name {
            #[constructor]
            fn construct(kind: String, init: $init) -> $name {
                let event = $name::new(&kind, init);
                event.distrust();
                event
            }
        }

        impl $name {
            #[allow(dead_code, reason = "`createEvent` knows only the older events")]
            pub fn blank() -> $name {
                $name::construct(String::new(), Default::default())
            }
        }
    };
}

pub(crate) use event_constructor;
