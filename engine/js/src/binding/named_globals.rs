//! <https://webidl.spec.whatwg.org/#named-properties-object>
//!
//! The engine allows no `Proxy` in a global object's prototype chain, so this one object uses the slower C API.

use std::ptr::null_mut;
use std::sync::OnceLock;

use crate::sys::{self, Bits, Ptr};
use crate::{Attributes, Object, Realm, Value, Vm, WellKnown};

const NO_AUTOMATIC_PROTOTYPE: u32 = 2;

pub(super) fn create(realm: Realm, prototype: Object) -> Object {
    static CLASS: OnceLock<usize> = OnceLock::new();
    let class = *CLASS.get_or_init(|| {
        let definition = sys::ClassDefinition {
            attributes: NO_AUTOMATIC_PROTOTYPE,
            get_property: Some(get_property),
            ..Default::default()
        };
        // SAFETY: the definition is copied.
        unsafe { sys::JSClassCreate(&definition) as usize }
    });
    // SAFETY: a live realm, and a class that is never released.
    let object = Object::from_bits(unsafe { sys::JSObjectMake(realm.0, class as Ptr, null_mut()) });
    object.set_prototype(prototype.value());
    let tag = Value::interned("WindowProperties");
    object.define(WellKnown::ToStringTag, tag, Attributes::READ_ONLY | Attributes::HIDDEN);
    object
}

unsafe extern "C" fn get_property(context: Ptr, object: Bits, name: Ptr, thrown: *mut Bits) -> Bits {
    // SAFETY: the C API lets go of the VM's lock around a callback, and our own calls need it. `name` is borrowed.
    unsafe {
        sys::JSLock(context);
        let object = Object::from_bits(object);
        let name = Value::from_bits(sys::JSValueMakeString(context, name)).as_string().unwrap_or_default();
        let found =
            super::call::from_script(|| Vm::current().host.named_global(object.realm(), &name)).unwrap_or(Ok(None));
        let found = found.inspect_err(|error| thrown.write(error.to_value(object.realm()).0));
        sys::JSUnlock(context);
        found.ok().flatten().map_or(0, |value| value.0)
    }
}
