//! Objects with indexed or named properties: <https://webidl.spec.whatwg.org/#js-legacy-platform-objects>
//!
//! Their wrapper is a `Proxy`, whose traps are in `glue/exotic.js`.

use crate::{AnyGc, Call, Held, Local, Object, Realm, Result, Throw, ToJs, Value};

/// The indexed and named properties of a native that is marked `#[native(exotic)]`. Implement the parts it has.
pub trait Exotic {
    /// Which kinds of property the interface has, as a combination of the constants in [`exotic`](crate::exotic).
    fn kinds(&self) -> u8;

    fn index_count(&self) -> u32 {
        0
    }

    fn get_index(&self, _realm: Realm, _index: u32) -> Option<Value> {
        None
    }

    /// Returns whether the interface has an indexed setter.
    fn set_index(&self, _realm: Realm, _index: u32, _value: Value) -> Result<bool> {
        Ok(false)
    }

    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    fn get_named(&self, _realm: Realm, _name: &str) -> Option<Value> {
        None
    }

    /// For `FIXED` names, whose values may be costly to read.
    fn has_named(&self, _name: &str) -> bool {
        false
    }

    /// Called only for `WRITABLE` names, as is `delete_named`.
    fn set_named(&self, _realm: Realm, _name: &str, _value: Value) -> Result<()> {
        Ok(())
    }

    fn delete_named(&self, _name: &str) {}
}

/// The kinds of property that an [`Exotic`] can have.
pub mod kinds {
    pub const NAMED: u8 = 1;
    /// Named properties show in `Object.keys`.
    pub const ENUMERABLE: u8 = 2;
    /// Named properties can be set and deleted.
    pub const WRITABLE: u8 = 4;
    /// `[LegacyOverrideBuiltIns]`: a named property hides one of the prototype's.
    pub const OVERRIDING: u8 = 8;
    pub const INDEXED: u8 = 16;
    /// The names are always the same. Any other is an ordinary property, and none can be deleted.
    pub const FIXED: u8 = 32;
}

/// A function for the traps, whose first argument is the proxy's target.
fn operation(body: fn(&dyn Exotic, Realm, &Call) -> Result<Value>) -> Object {
    Realm::pristine().function("", 0, move |call| {
        let target = call.convert::<Object>(0)?;
        let native = AnyGc::from_value(target.value()).expect("a proxy's target");
        let realm = target.realm();
        body(native.native().exotic().expect("an exotic native"), realm, call)
            .map_err(|thrown| Throw::value(thrown.to_value(realm)))
    })
}

static CREATE_PROXY: Local<Held<Object>> = Local::new(|| {
    let realm = Realm::pristine();
    let operations = [
        operation(|exotic, realm, _| Ok(exotic.index_count().to_js(realm))),
        operation(|exotic, realm, call| Ok(exotic.get_index(realm, call.convert(1)?).unwrap_or_default())),
        operation(|exotic, realm, call| Ok(exotic.set_index(realm, call.convert(1)?, call.argument(2))?.into())),
        operation(|exotic, _, call| Ok(exotic.names().to_js(call.realm()))),
        operation(|exotic, realm, call| Ok(exotic.get_named(realm, &call.convert::<String>(1)?).unwrap_or_default())),
        operation(|exotic, realm, call| {
            exotic.set_named(realm, &call.convert::<String>(1)?, call.argument(2)).map(|()| Value::TRUE)
        }),
        operation(|exotic, _, call| {
            exotic.delete_named(&call.convert::<String>(1)?);
            Ok(Value::TRUE)
        }),
        operation(|exotic, _, call| Ok(exotic.has_named(&call.convert::<String>(1)?).into())),
    ];
    let create = Realm::shared_glue(include_str!("../glue/exotic.js"))
        .and_then(|connect| connect.call(realm, Value::UNDEFINED, &operations.map(Value::from)));
    Held::new(create.ok().and_then(Value::as_object).expect("the glue returns a function"))
});

pub(super) fn create_proxy(realm: Realm, target: Object, behaviour: &dyn Exotic) -> Object {
    let flags = behaviour.kinds();
    let proxy = CREATE_PROXY.get().get().call(realm, target.value(), &[target.value(), Value::int(flags.into())]);
    // Only an exhausted stack can fail this, and the bare target still has every method.
    proxy.ok().and_then(Value::as_object).unwrap_or(target)
}
