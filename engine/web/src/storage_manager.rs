//! <https://storage.spec.whatwg.org/#api>

use crate::html::navigator::NavigatorCommon;
use crate::permissions::{PermissionState, state_of};
use crate::prelude::*;

/// The room that Chromium reports, whatever the disk has.
const SPARE_BYTES: usize = 10 << 30;

#[derive(Native)]
#[native(secure)]
struct StorageManager;

#[interface]
impl StorageManager {
    fn estimate(&self, realm: Realm) -> Result<Promise> {
        let usage = crate::indexed_db::usage(realm).map_err(|_| Throw::type_error("This origin has no storage."))?;
        let details = Object::new(realm);
        if usage > 0 {
            details.with(realm, "indexedDB", usage);
        }
        let estimate = Object::new(realm).with(realm, "quota", usage + SPARE_BYTES).with(realm, "usage", usage);
        let estimate = Held::new(estimate.with(realm, "usageDetails", details));
        Ok(GlobalScope::promise(realm, async { Ok(estimate) }))
    }

    /// Nothing is ever evicted, so this tells only of the permission.
    fn persisted(&self, realm: Realm) -> Promise {
        let is_granted = state_of(&GlobalScope::of(realm), "persistent-storage") == PermissionState::Granted;
        GlobalScope::promise(realm, async move { Ok(is_granted) })
    }

    fn persist(&self, realm: Realm) -> Promise {
        self.persisted(realm)
    }
}

getters!(NavigatorCommon, |navigator| { storage: navigator.scope.attached("storage", || StorageManager) });
extend!(NavigatorCommon, |members| members.secure("storage"));
