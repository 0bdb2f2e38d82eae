//! JavaScriptCore sorts by a comparator that returns a boolean, such as `a > b`. By the standard, and in Chromium, that
//! leaves the array as it is, so a page that does it is broken.

use crate::binding::call::{HostFn, RawFn};
use crate::string::EngineString;
use crate::{Attributes, Call, Object, Realm, Result, Value};

struct Sort<const COPIES: bool>;

impl<const COPIES: bool> Sort<COPIES> {
    const NAME: &str = if COPIES { "toSorted" } else { "sort" };

    fn install(realm: Realm, array_prototype: Object) {
        let function = realm.named_function(&EngineString::atom(Self::NAME), RawFn::of::<Self>(), None);
        array_prototype.define(Self::NAME, function.value(), Attributes::HIDDEN);
    }
}

impl<const COPIES: bool> HostFn for Sort<COPIES> {
    const CONTEXT: &str = "";
    const LENGTH: usize = 1;
    const REJECTS: bool = false;

    fn call(call: &Call) -> Result<Value> {
        let (realm, mut comparator) = (call.realm(), call.argument(0));
        if comparator.as_object().is_some_and(Object::is_callable) {
            let wrap = Realm::shared_glue(include_str!("glue/comparator.js"))?;
            comparator = wrap.call(realm, wrap.value(), &[comparator])?;
        }
        realm.array_method(Self::NAME).call(realm, call.this_value(), &[comparator])
    }
}

pub(crate) fn install(realm: Realm, array_prototype: Object) {
    Sort::<false>::install(realm, array_prototype);
    Sort::<true>::install(realm, array_prototype);
}
