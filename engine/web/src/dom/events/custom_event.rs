//! <https://dom.spec.whatwg.org/#interface-customevent>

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

super::legacy_event!(CustomEvent);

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
