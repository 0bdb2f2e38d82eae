//! <https://html.spec.whatwg.org/#nav-traversal-event-interfaces>

use crate::prelude::*;

#[derive(Dictionary)]
struct PopStateEventInit {
    base: EventInit,
    #[member(default = Held::new(Value::NULL))]
    state: Held,
}

#[derive(Native)]
pub struct PopStateEvent {
    pub(super) base: Event,
    pub(super) state: Held,
}

#[interface]
impl PopStateEvent {
    #[constructor]
    fn construct(kind: &str, init: PopStateEventInit) -> PopStateEvent {
        PopStateEvent { base: Event::untrusted(kind, init.base), state: init.state }
    }

    #[get]
    fn state(&self) -> Value {
        self.state.get()
    }
}

#[derive(Dictionary)]
struct HashChangeEventInit {
    base: EventInit,
    #[member(name = "oldURL")]
    old_url: String,
    #[member(name = "newURL")]
    new_url: String,
}

#[derive(Native)]
pub struct HashChangeEvent {
    pub(super) base: Event,
    pub(super) old_url: String,
    pub(super) new_url: String,
}

#[interface]
impl HashChangeEvent {
    #[constructor]
    fn construct(kind: &str, init: HashChangeEventInit) -> HashChangeEvent {
        HashChangeEvent { base: Event::untrusted(kind, init.base), old_url: init.old_url, new_url: init.new_url }
    }

    #[get("oldURL")]
    fn old_url(&self) -> &str {
        &self.old_url
    }

    #[get("newURL")]
    fn new_url(&self) -> &str {
        &self.new_url
    }
}

#[derive(Dictionary)]
struct PageTransitionEventInit {
    base: EventInit,
    persisted: bool,
}

#[derive(Native)]
pub struct PageTransitionEvent {
    base: Event,
    persisted: bool,
}

impl PageTransitionEvent {
    pub(super) fn fire(window: &Gc<Window>, kind: &str) {
        let base = Event::new(kind, EventInit { composed: false, ..EventInit::ALL });
        crate::dom::events::dispatch_for_document(window, &Gc::new(PageTransitionEvent { base, persisted: false }));
    }
}

#[interface]
impl PageTransitionEvent {
    #[constructor]
    fn construct(kind: &str, init: PageTransitionEventInit) -> PageTransitionEvent {
        PageTransitionEvent { base: Event::untrusted(kind, init.base), persisted: init.persisted }
    }

    #[get]
    fn persisted(&self) -> bool {
        self.persisted
    }
}

#[derive(Native)]
pub struct BeforeUnloadEvent {
    pub(super) base: Event,
    pub(super) return_value: RefCell<String>,
}

#[interface]
impl BeforeUnloadEvent {
    #[get]
    fn return_value(&self) -> String {
        self.return_value.borrow().clone()
    }

    #[set]
    fn set_return_value(&self, value: String) {
        self.return_value.replace(value);
    }
}

crate::dom::events::legacy_event!(HashChangeEvent);

submit!(crate::dom::events::LegacyEvent {
    names: &["BeforeUnloadEvent"],
    create: || Gc::new(BeforeUnloadEvent {
        base: Event::untrusted("", EventInit::PLAIN),
        return_value: RefCell::default()
    })
    .upcast(),
});
