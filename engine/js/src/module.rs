//! ES modules, on JavaScriptCore's own loader. The host resolves specifiers and fetches source text.

use std::ptr::null_mut;

use crate::precompile::{self, Grammar};
use crate::string::{ApiString, EngineString};
use crate::sys::{self, Bits, Ptr, StringImpl};
use crate::{Call, FromJs, Held, Object, Promise, Realm, Result, Throw, Value, Vm};

impl Realm {
    /// Fetches and parses the module at `url` and all that it imports. Resolves to a key for `evaluate_module`.
    pub fn load_module(self, url: &str) -> Promise {
        Promise::settled(self, self.call_loader("load", &[Value::string(url)]))
    }

    /// Like [`Realm::load_module`], for a module whose text is at hand.
    pub fn load_inline_module(self, source: &str, base_url: &str) -> Promise {
        Promise::settled(self, self.call_loader("loadInline", &[Value::string(source), Value::string(base_url)]))
    }

    /// Links and runs a loaded module. Returns a promise if it has a top-level `await`.
    pub fn evaluate_module(self, key: &str) -> Result<Value> {
        self.call_loader("evaluate", &[Value::string(key)])
    }

    fn call_loader(self, method: &'static str, arguments: &[Value]) -> Result<Value> {
        let data = self.data();
        if data.modules.get().is_none() {
            let _ = data.modules.set(Held::new(self.connect_loader(data.module_loader.get())?));
        }
        data.modules.get().expect("set above").get().call_method(self, method, arguments)
    }

    pub(crate) fn connect_loader(self, loader: Object) -> Result<Object> {
        let host = Object::new(self)
            .with(self, "resolve", self.function("resolve", 2, resolve))
            .with(self, "fetch", self.function("fetch", 2, fetch))
            .with(self, "provide", self.function("provide", 2, provide));
        let connect = Realm::shared_glue(include_str!("glue/module_loader.js"))?;
        Object::from_js(self, connect.call(self, Value::UNDEFINED, &[loader.value(), host.value()])?)
    }
}

fn resolve(call: &Call) -> Result<Value> {
    let (specifier, base): (String, String) = (call.convert(0)?, call.convert(1)?);
    Ok(Value::string(&Vm::current().host.resolve_module(call.realm(), &specifier, &base)?))
}

fn fetch(call: &Call) -> Result<Value> {
    Ok(Vm::current().host.fetch_module(call.realm(), &call.convert::<String>(0)?, call.convert(1)?).into())
}

/// Hands `(url, source)` to the loader's `provideFetch`, as the only exported way to wrap text as module source.
fn provide(call: &Call) -> Result<Value> {
    let vm = Vm::current().raw;
    let (url, text): (String, String) = (call.convert(0)?, call.convert(1)?);
    precompile::note_script(Grammar::Module, &url, &text);
    let (url, placeholder, mut text) = (ApiString::new(&url), ApiString::new(";"), EngineString::new(&text));
    // SAFETY: the C API makes a source provider only for a valid classic script, so it gets an empty one, whose text
    // is then swapped. The text is the field after the VM, the provider's last. `loadModule` takes its own reference
    // to the provider, and ours is released.
    unsafe {
        let provider = sys::JSScriptCreateFromString(vm, url.0, 1, placeholder.0, null_mut(), null_mut());
        let fields = provider.cast::<Ptr>();
        let vm_field = (0..64).find(|&index| fields.add(index).read() == vm).expect("a script points at its VM");
        let end = (*text.0).length as i32;
        std::ptr::swap(fields.add(vm_field + 1).cast(), &mut text.0);
        let source = sys::SourceCode { provider, start: 0, end, line: 0, column: 0 };
        sys::load_module(call.realm().0, &source, Value::UNDEFINED.0);
        sys::JSScriptRelease(provider);
    }
    Ok(Value::UNDEFINED)
}

fn asks_for_json(realm: Realm, import_options: Value) -> Result<bool> {
    let member = |value: Value, name| value.as_object().map_or(Ok(Value::UNDEFINED), |object| object.get(realm, name));
    match member(member(import_options, "with")?, "type")?.as_string() {
        Some(kind) if kind != "json" => {
            Err(Throw::type_error(format!("Modules of type \"{kind}\" are not supported.")))
        }
        kind => Ok(kind.is_some()),
    }
}

/// `import()`.
///
/// # Safety
/// `origin` must point at a `SourceOrigin`, which starts with its URL's text.
pub(crate) unsafe extern "C" fn import_module(
    context: Ptr,
    _loader: Ptr,
    specifier: Bits,
    options: Bits,
    origin: *const *const StringImpl,
) -> Bits {
    let realm = Realm(context);
    // SAFETY: promised by the caller.
    let base = unsafe { origin.read().as_ref() }.map(StringImpl::to_text).unwrap_or_default();
    let imported = asks_for_json(realm, Value::from_bits(options)).and_then(|is_json| {
        realm.call_loader("import", &[Value::from_bits(specifier), Value::string(&base), is_json.into()])
    });
    Value::from(Promise::settled(realm, imported)).0
}

/// `import.meta`.
pub(crate) extern "C" fn import_meta(context: Ptr, _loader: Ptr, key: Bits, _record: Ptr, _fetcher: Bits) -> Bits {
    let realm = Realm(context);
    let url = realm.call_loader("urlOf", &[Value::from_bits(key)]).ok().and_then(Value::as_string).unwrap_or_default();
    let meta = Object::with_prototype(realm, Value::NULL).with(realm, "url", &url);
    let resolve = realm.function("resolve", 1, move |call| {
        Ok(Value::string(&Vm::current().host.resolve_module(call.realm(), &call.convert::<String>(0)?, &url)?))
    });
    meta.with(realm, "resolve", resolve).bits()
}
