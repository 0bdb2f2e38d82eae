//! A realm in which scripts are compiled, but cannot run.

use std::cell::OnceCell;

use crate::{Held, Local, Object, Realm, Result, Value, Vm, sys};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Grammar {
    Classic,
    Module,
}

struct Workbench {
    realm: Realm,
    /// What `module_loader.js` returns.
    modules: Held<Object>,
}

static WORKBENCH: Local<OnceCell<Workbench>> = Local::new(OnceCell::new);

impl Workbench {
    /// The engine refuses a script whose global object inherits from a proxy, but only once it has compiled it. One
    /// that is just JSON with a name or a call around it goes another way, and finds no built-in to call.
    fn new() -> Result<Workbench> {
        // SAFETY: a live VM. The realm is never released.
        let realm = Realm(unsafe { sys::JSGlobalContextCreateInGroup(Vm::current().raw, std::ptr::null_mut()) });
        let modules = Held::new(realm.connect_loader(realm.global().get(realm, "Loader")?)?);
        let proxy = realm.evaluate("new Proxy({ __proto__: null }, {})", "", 1)?;
        realm.forbid_eval(Some("nothing runs here"));
        realm.remove_built_ins();
        realm.global_object().set_prototype(proxy);
        Ok(Workbench { realm, modules })
    }
}

fn get() -> Option<&'static Workbench> {
    let cell = WORKBENCH.get();
    cell.get().or_else(|| Workbench::new().ok().map(|workbench| cell.get_or_init(|| workbench)))
}

/// Puts a script in the code cache, unless it has a mistake.
pub(super) fn compile(grammar: Grammar, url: &str, source: &str) {
    let Some(&Workbench { realm, ref modules }) = get() else { return };
    let _refusal = match grammar {
        Grammar::Classic => realm.evaluate(source, url, 1),
        Grammar::Module => modules.get().call_method(realm, "compile", &[Value::string(source), Value::string(url)]),
    };
    Vm::current().run_microtasks();
}

/// Returns whether a script is refused there, and a module is not run.
pub(super) fn probe() -> bool {
    compile(Grammar::Classic, "", "if (1) this.hasRun = true");
    compile(Grammar::Module, "", "import 'other'; ({}).constructor.hasRun = true");
    get().is_some_and(|&Workbench { realm, .. }| {
        let holders = Object::new(realm).get::<Object>(realm, "constructor").into_iter().chain([realm.global()]);
        holders.filter(|holder| matches!(holder.get::<Value>(realm, "hasRun"), Ok(Value::UNDEFINED))).count() == 2
    })
}
