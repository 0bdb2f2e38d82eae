//! An animation's `ready` and `finished` promises.

use super::animation::Animation;
use crate::prelude::*;

/// A promise for the animation, which is made in each world that asks for it.
#[derive(Trace, Default)]
pub struct Signal {
    pub is_given: Cell<bool>,
    promises: RefCell<Vec<Held<Promise>>>,
}

impl Signal {
    pub fn given() -> Signal {
        Signal { is_given: true.into(), ..Signal::default() }
    }

    pub fn promise(&self, realm: Realm, animation: &Gc<Animation>) -> Promise {
        let found = self.promises.borrow().iter().map(Held::get).find(|own| own.realm().world() == realm.world());
        found.unwrap_or_else(|| {
            let promise =
                if self.is_given.get() { Promise::settled(realm, Ok(animation)) } else { Promise::new(realm) };
            self.promises.borrow_mut().push(Held::new(promise));
            promise
        })
    }

    /// Returns whether it had not been given before.
    pub fn give(&self, animation: &Gc<Animation>) -> bool {
        let (is_first, promises) = (!self.is_given.replace(true), self.promises.borrow().clone());
        promises.iter().filter(|_| is_first).for_each(|promise| promise.get().resolve(animation));
        is_first
    }

    pub fn renew(&self) {
        if self.is_given.take() {
            self.promises.take();
        }
    }

    pub fn abort(&self) {
        let was_given = self.is_given.take();
        for promise in self.promises.take().iter().filter(|_| !was_given) {
            promise.get().mark_handled();
            promise.get().reject(&Throw::dom("AbortError", "The user aborted a request."));
        }
    }
}
