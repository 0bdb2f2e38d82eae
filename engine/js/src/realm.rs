use std::cell::{OnceCell, RefCell};
use std::ptr::null_mut;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::binding::class::{self, InterfaceObjects};
use crate::error::catching;
use crate::probe::GlobalLayout;
use crate::string::ApiString;
use crate::sys::{self, Bits, Ptr};
use crate::{AnyGc, Gc, Held, Interface, Local, Native, Object, Promise, Rejection, Result, Throw, Value, Vm};

/// A global object with its own built-ins.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Realm(pub(crate) Ptr);

/// Realms of different worlds share natives, but never a wrapper, so neither sees the other's scripts.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct World(pub u32);

impl World {
    pub const MAIN: World = World(0);
}

#[derive(Clone, Debug)]
pub struct StackFrame {
    pub function: String,
    pub url: String,
    /// Counts from 1.
    pub line: u32,
}

const ARRAY_METHODS: [&str; 6] = ["values", "keys", "entries", "forEach", "sort", "toSorted"];

/// Lives as long as its global object, which stands in the heap as its wrapper.
#[derive(Native)]
#[native(hidden)]
pub(crate) struct RealmData {
    pub world: World,
    pub global: AnyGc,
    pub interfaces: RefCell<FxHashMap<usize, InterfaceObjects>>,
    pub error_prototype: Held<Value>,
    pub module_loader: Held<Object>,
    pub modules: OnceCell<Held<Object>>,
    array_methods: Vec<Held<Object>>,
    /// The results of glue scripts and lazy globals, by their address.
    pub glue: RefCell<FxHashMap<usize, Held<Object>>>,
}

impl Realm {
    /// Makes a realm whose global object is `global`. With `proxy`, the `globalThis` of an earlier realm, that object
    /// stands for the new global from now on, as a `WindowProxy` does across a navigation.
    pub fn new<T: Interface>(world: World, global: &Gc<T>, proxy: Option<Object>) -> Realm {
        let realm = Realm::create(world, global, proxy);
        class::install_global(realm, T::CLASS);
        crate::binding::globals::expose(realm);
        realm
    }

    /// Like [`Realm::new`], but the global object has only the members of `T`: no built-ins and no interfaces.
    pub fn bare<T: Interface>(world: World, global: &Gc<T>, proxy: Option<Object>) -> Realm {
        let realm = Realm::create(world, global, proxy);
        realm.remove_built_ins();
        class::install_global(realm, T::CLASS);
        realm
    }

    pub(crate) fn remove_built_ins(self) {
        let names = Vm::current().intrinsic("names").call(self, Value::UNDEFINED, &[self.global().value()]);
        for name in names.and_then(|names| <Vec<String> as crate::FromJs>::from_js(self, names)).unwrap_or_default() {
            let _ = self.global().delete(self, &name);
        }
    }

    fn create<T: Interface>(world: World, global: &Gc<T>, proxy: Option<Object>) -> Realm {
        let vm = Vm::current();
        // SAFETY: a live VM.
        let realm = Realm(unsafe { sys::JSGlobalContextCreateInGroup(vm.raw, null_mut()) });
        realm.reseed();
        realm.install_hooks();
        if let Some(proxy) = proxy {
            realm.adopt_proxy(proxy);
        }

        let proxy = realm.global();
        let built_in =
            |object: Object, name| object.get::<Object>(realm, name).expect("a fresh realm has its built-ins");
        let array_prototype = built_in(built_in(proxy, "Array"), "prototype");
        let data = Gc::new(RealmData {
            world,
            global: global.erase(),
            interfaces: RefCell::default(),
            error_prototype: Held::new(built_in(built_in(proxy, "Error"), "prototype").value()),
            module_loader: Held::new(built_in(proxy, "Loader")),
            modules: OnceCell::new(),
            array_methods: ARRAY_METHODS.map(|name| Held::new(built_in(array_prototype, name))).into(),
            glue: RefCell::default(),
        });
        let _ = proxy.delete(realm, "Loader");
        crate::sorting::install(realm, array_prototype);
        vm.heap.bind(realm.global_object(), world, &data.erase());
        vm.heap.bind(proxy, world, &global.erase());
        // SAFETY: the heap keeps the global object alive from here on.
        unsafe { sys::JSGlobalContextRelease(realm.0) };
        realm
    }

    #[inline]
    pub fn pristine() -> Realm {
        Realm(Vm::current().pristine)
    }

    pub(crate) fn all() -> Vec<Realm> {
        Vm::current().heap.realms.borrow().clone()
    }

    /// `None` for the pristine realm.
    #[inline]
    pub(crate) fn try_data(self) -> Option<Gc<RealmData>> {
        Vm::current().heap.native(self.global_object().value())
    }

    #[inline]
    pub(crate) fn data(self) -> Gc<RealmData> {
        self.try_data().expect("a realm of the host's")
    }

    pub(crate) fn global_object(self) -> Object {
        Object::from_bits(self.0 as Bits)
    }

    /// `globalThis`.
    pub fn global(self) -> Object {
        // SAFETY: a live realm.
        Object::from_bits(unsafe { sys::JSContextGetGlobalObject(self.0) })
    }

    /// The native behind the global object, if it is a `T`.
    pub fn global_native<T: Native>(self) -> Option<Gc<T>> {
        self.try_data()?.global.cast()
    }

    pub fn world(self) -> World {
        self.data().world
    }

    /// One of `Array.prototype`'s methods, as it was before any script ran.
    pub(crate) fn array_method(self, name: &str) -> Object {
        let index = ARRAY_METHODS.iter().position(|known| *known == name).expect("a captured method");
        self.try_data().map_or(self.global(), |data| data.array_methods[index].get())
    }

    /// Runs a classic script that starts at `line` of `url`. The caller decides when microtasks run.
    pub fn evaluate(self, source: &str, url: &str, line: u32) -> Result<Value> {
        let (source, url) = (ApiString::new(source), ApiString::new(url));
        // SAFETY: live strings and realm.
        catching(|thrown| unsafe { sys::JSEvaluateScript(self.0, source.0, 0, url.0, line as i32, thrown) })
            .map(Value::from_bits)
    }

    /// Whether the source parses as a classic script.
    pub fn is_script(self, source: &str) -> bool {
        let source = ApiString::new(source);
        // SAFETY: a live string and realm. The URL and the exception may be null.
        unsafe { sys::JSCheckScriptSyntax(self.0, source.0, null_mut(), 1, null_mut()) }
    }

    /// The `Function` constructor, with a name and a place for stack traces.
    pub fn compile_function(self, name: &str, parameters: &[&str], body: &str, url: &str) -> Result<Object> {
        let [name, body, url] = [name, body, url].map(ApiString::new);
        let parameters: Vec<ApiString> = parameters.iter().map(|parameter| ApiString::new(parameter)).collect();
        let raw: Vec<Ptr> = parameters.iter().map(|parameter| parameter.0).collect();
        // SAFETY: live strings and realm.
        catching(|thrown| unsafe {
            sys::JSObjectMakeFunction(self.0, name.0, raw.len() as u32, raw.as_ptr(), body.0, url.0, 1, thrown)
        })
        .map(Object::from_bits)
    }

    /// Evaluates a script of ours once in this realm, and returns the object that it ends with.
    pub fn glue(self, source: &'static str) -> Result<Object> {
        static PRISTINE_GLUE: Local<RefCell<FxHashMap<usize, Held<Object>>>> = Local::new(RefCell::default);
        let data = self.try_data();
        let cache = data.as_ref().map_or(PRISTINE_GLUE.get(), |data| &data.glue);
        let key = source.as_ptr() as usize;
        if let Some(exports) = cache.borrow().get(&key) {
            return Ok(exports.get());
        }
        crate::precompile::note_script(crate::precompile::Grammar::Classic, "", source);
        let exports = crate::FromJs::from_js(self, self.evaluate(source, "", 1)?)?;
        cache.borrow_mut().insert(key, Held::new(exports));
        Ok(exports)
    }

    /// Whether [`Realm::glue`] has evaluated this script.
    pub fn has_glue(self, source: &'static str) -> bool {
        self.try_data().is_some_and(|data| data.glue.borrow().contains_key(&(source.as_ptr() as usize)))
    }

    /// Like [`Realm::glue`], but once for the VM, in a realm whose built-ins no page can patch. It suits code whose
    /// own objects never reach a page.
    pub fn shared_glue(source: &'static str) -> Result<Object> {
        Realm::pristine().glue(source)
    }

    /// `JSON.parse`.
    pub fn parse_json(self, json: &str) -> Result<Value> {
        // SAFETY: a live string and realm.
        match unsafe { sys::JSValueMakeFromJSONString(self.0, ApiString::new(json).0) } {
            0 => {
                let start: String = json.chars().take(20).collect();
                Err(Throw::Syntax(format!("Unexpected token in {start:?}, which is not valid JSON")))
            }
            value => Ok(Value::from_bits(value)),
        }
    }

    pub fn queue_microtask(self, job: impl FnOnce() + 'static) {
        let job = std::cell::Cell::new(Some(job));
        let function = self.function("", 0, move |_| {
            job.take().into_iter().for_each(|job| job());
            Ok(Value::UNDEFINED)
        });
        let none = Value::UNDEFINED.0;
        // SAFETY: a live function and realm.
        unsafe { sys::queue_microtask(self.0, function.bits(), none, none, none, none) }
    }

    /// The innermost frames of the running script, without those of built-in functions.
    pub fn stack(self, depth: u32) -> Vec<StackFrame> {
        // SAFETY: a live realm.
        let text = ApiString(unsafe { sys::JSContextCreateBacktrace(self.0, depth + 1) }).to_value().as_string();
        let parse = |line: &str| {
            let (function, place) = line.split_once(' ')?.1.split_once("() at ")?;
            let (url, line) = place.rsplit_once(':')?;
            Some(StackFrame { function: function.into(), url: url.into(), line: line.parse().ok()? })
        };
        text.unwrap_or_default().lines().filter_map(parse).collect()
    }

    pub(crate) fn word(self, index: usize) -> *mut Bits {
        self.0.cast::<Bits>().wrapping_add(index)
    }

    /// The engine's own seeds come from a generator that forks would share.
    pub(crate) fn reseed(self) {
        for index in GlobalLayout::get().random_state {
            let seed = getrandom::u64().expect("the system has random numbers") | 1;
            // SAFETY: the word is half of `Math.random`'s state, which may be anything but zero.
            unsafe { self.word(index).write(seed) };
        }
    }

    fn adopt_proxy(self, proxy: Object) {
        assert_eq!(proxy.value().cell_type(), Some(Vm::current().types.global_proxy));
        // SAFETY: a global proxy, and the field that holds one. The heap marks the proxy, so no barrier is missed.
        unsafe {
            sys::set_proxy_target(proxy.bits(), Vm::current().raw, self.0);
            self.word(GlobalLayout::get().global_this).write(proxy.bits());
        }
        self.global_object().define("globalThis", proxy.value(), crate::Attributes::HIDDEN);
    }

    /// Swaps the global object's table of host hooks for a copy with ours in it.
    fn install_hooks(self) {
        const IMPORT_MODULE: usize = 5;
        const IMPORT_META: usize = 8;
        const TRACK_REJECTION: usize = 10;
        const CODE_FOR_EVAL: usize = 19;
        const CAN_COMPILE: usize = 20;
        static TABLE: OnceLock<[usize; 22]> = OnceLock::new();

        let field = self.word(GlobalLayout::get().method_table);
        let table = TABLE.get_or_init(|| {
            // SAFETY: the field points at the default table, which has this many entries.
            let mut table = unsafe { (field.read() as *const [usize; 22]).read() };
            table[IMPORT_MODULE] = crate::module::import_module as *const () as usize;
            table[IMPORT_META] = crate::module::import_meta as *const () as usize;
            table[TRACK_REJECTION] = track_rejection as *const () as usize;
            table[CODE_FOR_EVAL] = crate::code_policy::code_for_eval as *const () as usize;
            table[CAN_COMPILE] = crate::code_policy::can_compile as *const () as usize;
            table
        });
        // SAFETY: the copy is static, and its entries have the signatures of those that they replace.
        unsafe { field.write(table.as_ptr() as Bits) };
    }
}

extern "C" fn track_rejection(_context: Ptr, promise: Bits, operation: u32) {
    let change = if operation == 0 { Rejection::Unhandled } else { Rejection::HandledLate };
    Vm::current().host.track_rejection(Promise(Object::from_bits(promise)), change);
}
