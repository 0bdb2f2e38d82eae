//! Answers what the JS engine asks of the browser.

use tine_js::{AnyGc, Host, Rejection};

use crate::prelude::*;
use crate::security::trusted_types::{self, Trusted};
use crate::webidl::DOMException;

pub(super) struct WebHost {
    pub worker: Option<crate::workers::WorkerKind>,
}

impl Host for WebHost {
    fn dom_exception(&self, realm: Realm, name: &str, message: &str) -> Value {
        DOMException::thrown(realm, name, message)
    }

    fn home_realm(&self, native: &AnyGc, asking: Realm) -> Realm {
        let window = native.cast::<Node>().map_or_else(|| native.cast::<Window>(), |node| node.window());
        window.map_or(asking, |window| window.realm(asking.world()))
    }

    fn exposes(&self, name: &str) -> bool {
        crate::workers::exposes(self.worker, name)
    }

    fn is_secure(&self, realm: Realm) -> bool {
        realm.global_native::<GlobalScope>().is_some_and(|scope| scope.is_secure_context())
    }

    fn has_named_globals(&self) -> bool {
        self.worker.is_none()
    }

    fn named_global(&self, realm: Realm, name: &str) -> Result<Option<Value>> {
        crate::html::window_proxy::named_property(realm, name)
    }

    fn track_rejection(&self, promise: Promise, change: Rejection) {
        crate::html::rejections::track(promise, change);
    }

    fn trusted_code(&self, value: Value) -> Option<String> {
        Trusted::Script.text_of(value)
    }

    fn may_compile(&self, realm: Realm, source: &str) -> bool {
        trusted_types::may_compile(realm, source)
    }

    fn resolve_module(&self, realm: Realm, specifier: &str, base: &str) -> Result<String> {
        crate::html::scripting::resolve_module(realm, specifier, base).map(Into::into)
    }

    fn fetch_module(&self, realm: Realm, url: &str, is_json: bool) -> Promise {
        crate::html::scripting::fetch_module(realm, url, is_json)
    }
}
