//! Running a client's code in a page or a worker.

pub mod bindings;
pub mod describe;
mod evaluate;
mod handles;
pub mod values;
mod waiting;

use tine_js::Throw;
use tine_web::html::{GlobalScope, Window};
use tine_web::workers::WorkerGlobalScope;

pub use self::evaluate::{Script, settle};
pub use self::handles::Handle;
use crate::prelude::*;

impl Call {
    /// Where the subject's scripts run. As in Chromium, a client's code counts as a user's gesture.
    pub fn realm(&self) -> Result<Realm> {
        let realm = match (self.subject::<Handle>(), WorkerGlobalScope::current_realm()) {
            (Ok(handle), _) => handle.get()?.0,
            (_, Some(realm)) => realm,
            _ => Some(self.frame()?.window())
                .filter(|window| window.is_active())
                .ok_or(tine_driver::Error::DETACHED)?
                .main_realm(),
        };
        realm.global_native::<Window>().inspect(|window| window.activate());
        browser::regional::enter(&GlobalScope::of(realm));
        Watch::Script.note();
        Ok(realm)
    }

    /// The parameters as an object of the page's.
    pub fn params_in(&self, realm: Realm) -> Result<Value> {
        realm.parse_json(&self.params).map_err(thrown_in(realm))
    }
}

/// Turns an exception into the client's error.
pub fn thrown_in(realm: Realm) -> impl Fn(Throw) -> Error {
    move |thrown| describe::exception(realm, thrown.to_value(realm)).into()
}

/// Calls one of the helpers that act as the page's own script would.
pub fn in_page(realm: Realm, helper: &'static str, arguments: &[Value]) -> Result<Value> {
    realm
        .glue(include_str!("in_page.js"))
        .and_then(|glue| glue.call_method(realm, helper, arguments))
        .map_err(thrown_in(realm))
}
