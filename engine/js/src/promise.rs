use std::cell::Cell;
use std::ptr::null_mut;
use std::rc::Rc;

use crate::sys;
use crate::{Object, Realm, Result, Throw, ToJs, Value, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Promise(pub(crate) Object);

#[derive(Clone, Copy, Debug)]
pub enum PromiseState {
    Pending,
    Fulfilled(Value),
    Rejected(Value),
}

impl From<Promise> for Value {
    fn from(promise: Promise) -> Value {
        promise.0.0
    }
}

impl Value {
    pub fn as_promise(self) -> Option<Promise> {
        (self.cell_type() == Some(Vm::current().types.promise)).then_some(Promise(Object(self)))
    }
}

impl Promise {
    pub fn new(realm: Realm) -> Promise {
        // SAFETY: a live realm; the resolving functions are optional.
        Promise(Object::from_bits(unsafe {
            sys::JSObjectMakeDeferredPromise(realm.0, null_mut(), null_mut(), null_mut())
        }))
    }

    /// A promise that follows `outcome`. A promise is returned as it is.
    pub fn settled(realm: Realm, outcome: Result<impl ToJs>) -> Promise {
        let outcome = outcome.map(|value| value.to_js(realm));
        if let Some(promise) = outcome.as_ref().ok().and_then(|value| value.as_promise()) {
            return promise;
        }
        let promise = Promise::new(realm);
        promise.settle(outcome);
        promise
    }

    pub fn realm(self) -> Realm {
        self.0.realm()
    }

    /// Does nothing if the promise was resolved before.
    pub fn resolve(self, value: impl ToJs) {
        let realm = self.realm();
        // SAFETY: a live promise and value. A throwing `then` getter rejects the promise.
        unsafe { sys::promise_resolve(self.0.bits(), realm.0, value.to_js(realm).0) }
    }

    pub fn reject(self, reason: &Throw) {
        let realm = self.realm();
        // SAFETY: a live promise and value.
        unsafe { sys::promise_reject(self.0.bits(), realm.0, reason.to_value(realm).0) }
    }

    pub fn settle(self, outcome: Result<impl ToJs>) {
        match outcome {
            Ok(value) => self.resolve(value),
            Err(reason) => self.reject(&reason),
        }
    }

    /// Runs `react` in a microtask once the promise settles.
    pub fn then(self, react: impl FnOnce(Result<Value>) + 'static) {
        let realm = self.realm();
        let react = Rc::new(Cell::new(Some(react)));
        let reaction = |outcome: fn(Value) -> Result<Value>| {
            let react = react.clone();
            realm.function("", 1, move |call| {
                if let Some(react) = react.take() {
                    react(outcome(call.argument(0)));
                }
                Ok(Value::UNDEFINED)
            })
        };
        let (fulfilled, rejected) = (reaction(Ok), reaction(|reason| Err(Throw::value(reason))));
        // SAFETY: a live promise and two functions; the capability is optional.
        unsafe { sys::promise_then(self.0.bits(), realm.0, fulfilled.bits(), rejected.bits(), Value::UNDEFINED.0) }
    }

    pub fn state(self) -> PromiseState {
        let vm = Vm::current().raw;
        // SAFETY: a live promise, whose result is read only once it has one.
        unsafe {
            match sys::promise_status(self.0.bits(), vm) {
                0 => PromiseState::Pending,
                1 => PromiseState::Fulfilled(Value::from_bits(sys::promise_result(self.0.bits(), vm))),
                _ => PromiseState::Rejected(Value::from_bits(sys::promise_result(self.0.bits(), vm))),
            }
        }
    }

    pub fn is_handled(self) -> bool {
        // SAFETY: a live promise.
        unsafe { sys::promise_is_handled(self.0.bits(), Vm::current().raw) }
    }

    /// Keeps a rejection from being reported as unhandled.
    pub fn mark_handled(self) {
        // SAFETY: a live promise.
        unsafe { sys::promise_mark_handled(self.0.bits(), self.realm().0) }
    }
}
