use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::os::fd::{BorrowedFd, RawFd};
use std::ptr::{null, null_mut};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use crate::heap::Heap;
use crate::probe::{self, CellTypes, StartError};
use crate::sys::{self, Ptr};
use crate::{AnyGc, Held, Object, Promise, Realm, Result, Value};

/// What the engine asks of the browser around it.
pub trait Host {
    fn dom_exception(&self, realm: Realm, name: &str, message: &str) -> Value;

    /// The realm, in the world of `asking`, in which a native's wrapper belongs.
    fn home_realm(&self, native: &AnyGc, asking: Realm) -> Realm;

    /// Whether the VM's global objects have the interface or namespace with this name.
    fn exposes(&self, name: &str) -> bool;

    /// Whether the realm has the interfaces and members that are for secure contexts.
    fn is_secure(&self, _realm: Realm) -> bool {
        true
    }

    /// Whether `named_global` is ever to be asked.
    fn has_named_globals(&self) -> bool;

    /// <https://html.spec.whatwg.org/#named-access-on-the-window-object>
    fn named_global(&self, realm: Realm, name: &str) -> Result<Option<Value>>;

    /// <https://html.spec.whatwg.org/#the-hostpromiserejectiontracker-implementation>
    fn track_rejection(&self, promise: Promise, change: Rejection);

    /// The text of an object that `eval` takes as code.
    fn trusted_code(&self, value: Value) -> Option<String>;

    /// Asked after [`Realm::check_code_with_host`].
    fn may_compile(&self, realm: Realm, source: &str) -> bool;

    /// Turns an import specifier into a URL. `base` is empty for code that has no URL.
    fn resolve_module(&self, realm: Realm, specifier: &str, base: &str) -> Result<String>;

    /// Resolves to `{ url, source }`, where `url` is the one after redirects.
    fn fetch_module(&self, realm: Realm, url: &str, is_json: bool) -> Promise;
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rejection {
    Unhandled,
    HandledLate,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WellKnown {
    Iterator,
    AsyncIterator,
    ToStringTag,
    Unscopables,
}

impl WellKnown {
    pub fn value(self) -> Value {
        Vm::current().symbols.get().expect("the VM has started")[self as usize].get()
    }
}

const MAX_LOCALS: usize = 128;

/// One JavaScript heap and all that hangs on it. A thread has at most one, for as long as it runs.
pub struct Vm {
    pub(crate) raw: Ptr,
    /// A realm that no page can reach, so its built-ins are never patched.
    pub(crate) pristine: Ptr,
    pub(crate) types: CellTypes,
    pub(crate) heap: Heap,
    pub(crate) host: Box<dyn Host>,
    pub(crate) empty_string: Value,
    pub(crate) interned: RefCell<FxHashMap<(usize, usize), Held<Value>>>,
    pub(crate) wake_fd: RawFd,
    /// How many calls from script into Rust are under way.
    pub(crate) call_depth: Cell<u32>,
    pub(crate) main_context: Ptr,
    symbols: OnceCell<[Held<Value>; 4]>,
    intrinsics: RefCell<Vec<(&'static str, Held<Object>)>>,
    locals: [OnceCell<Box<dyn Any>>; MAX_LOCALS],
}

thread_local! {
    pub(crate) static CURRENT: Cell<*const Vm> = const { Cell::new(null()) };
}

impl Vm {
    /// Gives this thread its VM, once the library has passed its self-test.
    pub fn start(host: impl Host + 'static) -> Result<&'static Vm, StartError> {
        assert!(CURRENT.get().is_null(), "this thread already has a VM");
        probe::check_version()?;
        static CONFIGURE: Once = Once::new();
        CONFIGURE.call_once(crate::fork::configure_process);

        // SAFETY: the VM takes the thread's default GLib context as its run loop. Its lock is never given back,
        // which is what keeps microtasks from running anywhere but in `run_microtasks`.
        let (main_context, raw, pristine) = unsafe {
            let main_context = sys::g_main_context_new();
            sys::g_main_context_push_thread_default(main_context);
            let raw = sys::JSContextGroupCreate();
            let pristine = sys::JSGlobalContextCreateInGroup(raw, null_mut());
            sys::JSLock(pristine);
            (main_context, raw, pristine)
        };
        let mut wake = sys::PollFd::default();
        // SAFETY: room for one descriptor, and the first is the context's own wake-up.
        unsafe { sys::g_main_context_query(main_context, i32::MAX, &mut 0, &mut wake, 1) };

        let vm: &'static Vm = Box::leak(Box::new(Vm {
            raw,
            pristine,
            types: CellTypes::probe(pristine)?,
            heap: Heap::default(),
            host: Box::new(host),
            empty_string: probe::evaluate(pristine, "''"),
            interned: RefCell::default(),
            wake_fd: wake.fd,
            call_depth: Cell::new(0),
            main_context,
            symbols: OnceCell::new(),
            intrinsics: RefCell::default(),
            locals: [const { OnceCell::new() }; MAX_LOCALS],
        }));
        CURRENT.set(vm);
        vm.heap.attach(raw);
        vm.symbols.get_or_init(|| {
            ["iterator", "asyncIterator", "toStringTag", "unscopables"]
                .map(|name| Held::new(probe::evaluate(pristine, &format!("Symbol.{name}"))))
        });
        vm.intrinsics.replace(Vec::from(
            [
                ("call", "Function.prototype.call"),
                ("idle", "() => {}"),
                ("keys", "Object.keys"),
                ("hasOwn", "Object.hasOwn"),
                ("freeze", "Object.freeze"),
                ("names", "Object.getOwnPropertyNames"),
            ]
            .map(|(name, source)| (name, Held::new(Object(probe::evaluate(pristine, source))))),
        ));
        probe::self_test()?;
        Ok(vm)
    }

    #[inline]
    pub fn current() -> &'static Vm {
        // SAFETY: a VM is never freed, and is not `Sync`, so the reference stays on its thread.
        unsafe { CURRENT.get().as_ref() }.expect("this thread has no VM")
    }

    pub(crate) fn intrinsic(&self, name: &str) -> Object {
        self.intrinsics.borrow().iter().find(|entry| entry.0 == name).expect("a captured built-in").1.get()
    }

    pub fn is_running_script(&self) -> bool {
        self.call_depth.get() > 0
    }

    /// Runs microtasks until none is left, unless script is on the stack.
    pub fn run_microtasks(&self) {
        if !self.is_running_script() {
            // SAFETY: this thread holds the VM's lock.
            unsafe { sys::drain_microtasks(self.raw) }
        }
    }

    /// Readable when `run_deferred_work` has something to do.
    pub fn wake_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: the GLib context that owns the descriptor is never freed.
        unsafe { BorrowedFd::borrow_raw(self.wake_fd) }
    }

    /// Finishes what the engine does on its own: WebAssembly compilations and `FinalizationRegistry` callbacks.
    pub fn run_deferred_work(&self) {
        // SAFETY: the context belongs to this thread.
        while unsafe { sys::g_main_context_iteration(self.main_context, 0) } != 0 {}
    }
}

/// A value of which each VM has its own, made on first use. Engine state lives in these and not in thread-locals or
/// statics, so that it goes wherever its VM does.
pub struct Local<T> {
    slot: AtomicUsize,
    create: fn() -> T,
}

impl<T: 'static> Local<T> {
    pub const fn new(create: fn() -> T) -> Local<T> {
        Local { slot: AtomicUsize::new(0), create }
    }

    #[inline]
    pub fn get(&self) -> &'static T {
        let slot = match self.slot.load(Ordering::Relaxed) {
            0 => self.assign_slot(),
            slot => slot,
        };
        let value: &'static dyn Any = &**Vm::current().locals[slot].get_or_init(|| Box::new((self.create)()));
        // SAFETY: only this `Local` fills its slot, and with a `T`.
        unsafe { &*std::ptr::from_ref(value).cast() }
    }

    #[cold]
    fn assign_slot(&self) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        let fresh = NEXT.fetch_add(1, Ordering::Relaxed);
        self.slot.compare_exchange(0, fresh, Ordering::Relaxed, Ordering::Relaxed).map_or_else(|taken| taken, |_| fresh)
    }
}
