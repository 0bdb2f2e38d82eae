//! Answers what the JS engine asks of the browser.

use tine_js::{AnyGc, Host, Rejection};

use crate::prelude::*;
use crate::webidl::DOMException;

pub(super) struct WebHost;

impl Host for WebHost {
    fn dom_exception(&self, realm: Realm, name: &str, message: &str) -> Value {
        DOMException::thrown(realm, name, message)
    }

    fn home_realm(&self, native: &AnyGc, asking: Realm) -> Realm {
        let window = native.cast::<Node>().map_or_else(|| native.cast::<Window>(), |node| node.window());
        window.map_or(asking, |window| window.realm(asking.world()))
    }

    fn named_global(&self, _realm: Realm, _name: &str) -> Option<Value> {
        None
    }

    fn track_rejection(&self, promise: Promise, change: Rejection) {
        crate::html::rejections::track(promise, change);
    }

    fn resolve_module(&self, _: Realm, _: &str, _: &str) -> Result<String> {
        Err(Throw::type_error("Modules are not implemented."))
    }

    fn fetch_module(&self, realm: Realm, _: &str) -> Promise {
        Promise::settled(realm, Err::<(), _>(Throw::type_error("Modules are not implemented.")))
    }
}
