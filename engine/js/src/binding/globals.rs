//! The global properties of interfaces. They look like plain values, but each is made when it is first read.

use std::ptr::null_mut;

use rustc_hash::FxHashMap;

use super::call::from_script;
use super::class::{self, Class, Declared, Placement};
use crate::string::EngineString;
use crate::sys::{self, Bits, Ptr, StringImpl};
use crate::{FromJs, Held, Local, Object, Realm, Result, Value, Vm, probe};

/// A global object that is not an interface written in Rust. Submit it with [`submit!`](crate::submit).
pub struct LazyGlobal {
    pub name: &'static str,
    pub create: fn(Realm) -> Result<Value>,
}

inventory::collect!(LazyGlobal);

#[derive(Clone, Copy)]
enum Entry {
    Class(&'static Class),
    Other(&'static LazyGlobal),
}

struct Globals {
    names: Vec<EngineString>,
    entries: FxHashMap<*mut StringImpl, Entry>,
    /// The engine's cell for a property with a native getter. One serves all, as the getter is told the name.
    hooks: Option<Held>,
}

static GLOBALS: Local<Globals> = Local::new(|| {
    let classes = inventory::iter::<Declared>().map(|declared| declared.0);
    let classes = classes.filter(|class| !class.is_hidden && class.placement != Placement::Transparent);
    let others = inventory::iter::<LazyGlobal>().map(|global| (global.name, Entry::Other(global)));
    let all = classes.map(|class| (class.name, Entry::Class(class))).chain(others);
    let exposed: std::collections::BTreeMap<_, _> = all.filter(|(name, _)| Vm::current().host.exposes(name)).collect();
    let names: Vec<EngineString> = exposed.keys().map(|name| EngineString::atom(name)).collect();
    Globals {
        entries: names.iter().map(|name| name.0).zip(exposed.into_values()).collect(),
        names,
        hooks: create_hooks(),
    }
});

/// Nothing exported makes such a cell, so one is taken from `RegExp` in a realm that is then thrown away.
fn create_hooks() -> Option<Held> {
    // `RegExp` has about twice as many properties once it has been made to store them.
    const SEARCHED_PROPERTIES: usize = 12;
    let vm = Vm::current();
    // SAFETY: an object's second word points just past its properties and a header word. The cell that is found is
    // a getter and a setter after its own header, and no script can reach its old owner.
    unsafe {
        let context = sys::JSGlobalContextCreateInGroup(vm.raw, null_mut());
        let owner = probe::evaluate(context, "delete RegExp.input, RegExp");
        let storage = (owner.0 as *const *const Bits).add(1).read();
        let stored = (0..SEARCHED_PROPERTIES).map(|index| Value::from_bits(storage.sub(2 + index).read()));
        let cell = stored.filter(|value| value.0 != 0).find(|value| value.cell_type() == Some(vm.types.symbol + 2));
        let held = cell.map(Held::new);
        sys::JSGlobalContextRelease(context);
        (cell?.0 as *mut [usize; 2]).byte_add(8).write([read_global as *const () as usize, 0]);
        held
    }
}

pub(crate) fn can_be_lazy() -> bool {
    GLOBALS.get().hooks.is_some()
}

extern "C" fn read_global(context: Ptr, _this: Bits, name: *mut StringImpl) -> Bits {
    let realm = Realm(context);
    let value = from_script(|| match GLOBALS.get().entries[&name] {
        Entry::Class(class) => Ok(class::interface(realm, class).0),
        Entry::Other(global) => {
            let (data, key) = (realm.data(), std::ptr::from_ref(global).addr());
            let known = data.glue.borrow().get(&key).map(Held::get);
            let object = known.map_or_else(|| Object::from_js(realm, (global.create)(realm)?), Ok)?;
            data.glue.borrow_mut().entry(key).or_insert_with(|| Held::new(object));
            Ok::<_, crate::Throw>(object)
        }
    });
    value.ok().and_then(Result::ok).map_or(Value::UNDEFINED, Value::from).0
}

impl Realm {
    /// Builds every interface now, which a template does for its forks.
    pub fn build_interfaces(self) {
        for entry in GLOBALS.get().entries.values() {
            if let Entry::Class(class) = entry {
                class::interface(self, class);
            }
        }
    }
}

pub(crate) fn expose(realm: Realm) {
    const NOT_ENUMERABLE: u32 = 4;
    let Globals { names, entries, hooks } = GLOBALS.get();
    let is_secure = Vm::current().host.is_secure(realm);
    let is_shown =
        |name: &&EngineString| is_secure || !matches!(entries[&name.0], Entry::Class(class) if class.is_secure);
    // The engine has a `console` of its own, which prints nothing.
    let _ = realm.global().delete(realm, "console");
    for (name, hooks) in names.iter().filter(is_shown).zip(hooks.iter().cycle()) {
        // SAFETY: a live global object that has no property of this unique name, and a cell of the right type.
        unsafe {
            sys::define_custom_value(
                realm.global_object().bits(),
                Vm::current().raw,
                name.0,
                hooks.get().0,
                NOT_ENUMERABLE,
            )
        };
    }
}
