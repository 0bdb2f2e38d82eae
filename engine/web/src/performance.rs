//! <https://w3c.github.io/hr-time/> and <https://w3c.github.io/user-timing/>

use crate::event_loop::clock;
use crate::prelude::*;

#[derive(Native, Default)]
pub struct Performance {
    base: EventTarget,
    milestones: RefCell<Vec<(&'static str, f64)>>,
}

/// Records that a document's loading has reached a point that Navigation Timing names.
pub(crate) fn note(scope: &GlobalScope, milestone: &'static str) {
    scope.performance().milestones.borrow_mut().push((milestone, scope.now()));
}

#[interface]
impl Performance {
    fn now(&self, realm: Realm) -> f64 {
        GlobalScope::of(realm).now()
    }

    #[get]
    fn time_origin(&self, realm: Realm) -> f64 {
        clock::wall() - clock::real() + GlobalScope::of(realm).time_origin
    }
}

#[interface(on(Window))]
impl GlobalScope {
    #[get]
    fn performance(&self) -> Gc<Performance> {
        self.attached("performance", Performance::default)
    }
}

extend!(Window, |members| members.replaceable("performance"));
