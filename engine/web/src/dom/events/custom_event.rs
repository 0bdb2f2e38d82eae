//! <https://dom.spec.whatwg.org/#interface-customevent>

use super::LegacyEvent;
use crate::prelude::*;

#[derive(Dictionary)]
struct CustomEventInit {
    base: EventInit,
    detail: Option<Held>,
}

#[derive(Native)]
pub struct CustomEvent {
    base: Event,
    detail: RefCell<Option<Held>>,
}

submit!(LegacyEvent {
    names: &["CustomEvent"],
    create: || Gc::new(CustomEvent { base: Event::untrusted("", EventInit::PLAIN), detail: RefCell::default() })
        .upcast(),
});

#[interface]
impl CustomEvent {
    #[constructor]
    fn construct(kind: &str, init: CustomEventInit) -> CustomEvent {
        CustomEvent { base: Event::untrusted(kind, init.base), detail: RefCell::new(init.detail) }
    }

    #[get]
    fn detail(&self) -> Option<Value> {
        self.detail.borrow().as_ref().map(Held::get)
    }

    fn init_custom_event(&self, kind: &str, bubbles: Option<bool>, cancelable: Option<bool>, detail: Option<Held>) {
        if self.initialize(kind, bubbles, cancelable) {
            self.detail.replace(detail);
        }
    }
}
