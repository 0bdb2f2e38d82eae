//! Calls from script into Rust.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::class;
use crate::string::EngineString;
use crate::sys::{self, Bits, HostFunction, Ptr};
use crate::{AnyGc, FromJs, Gc, Interface, Native, Object, Promise, Realm, Result, Throw, Value, Vm};

pub(crate) const ILLEGAL_INVOCATION: &str = "Illegal invocation";

// The slots of a call frame.
const CALLEE: usize = 3;
const COUNT_WITH_THIS: usize = 4;
const THIS: usize = 5;

/// The arguments of one call from script.
pub struct Call {
    realm: Realm,
    frame: *const Bits,
}

impl Call {
    #[inline]
    fn slot(&self, index: usize) -> Bits {
        // SAFETY: callers stay within the frame, which outlives this `Call`.
        unsafe { self.frame.add(index).read() }
    }

    /// The realm of the function that was called.
    #[inline]
    pub fn realm(&self) -> Realm {
        self.realm
    }

    /// The realm of the script that made the call.
    pub fn caller(&self) -> Realm {
        // SAFETY: the frame is on this VM's stack.
        let context = unsafe { sys::calling_context(Vm::current().raw, self.frame) };
        Some(Realm(context)).filter(|realm| !context.is_null() && realm.try_data().is_some()).unwrap_or(self.realm)
    }

    pub fn callee(&self) -> Object {
        Object::from_bits(self.slot(CALLEE))
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.slot(COUNT_WITH_THIS) as u32 as usize - 1
    }

    #[inline]
    pub fn arguments(&self) -> &[Value] {
        // SAFETY: the arguments follow the receiver.
        unsafe { std::slice::from_raw_parts(self.frame.add(THIS + 1).cast(), self.count()) }
    }

    #[inline]
    pub fn argument(&self, index: usize) -> Value {
        self.arguments().get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    #[inline]
    pub fn convert<T: FromJs>(&self, index: usize) -> Result<T> {
        T::from_arguments(self, index)
    }

    #[inline]
    pub fn require(&self, count: usize) -> Result<()> {
        if self.count() >= count { Ok(()) } else { Err(self.too_few(count)) }
    }

    #[cold]
    fn too_few(&self, count: usize) -> Throw {
        let plural = if count == 1 { "" } else { "s" };
        Throw::type_error(format!("{count} argument{plural} required, but only {} present.", self.count()))
    }

    /// The receiver, or in a constructor `new.target`.
    pub fn this_value(&self) -> Value {
        let this = Value::from_bits(self.slot(THIS));
        // For a bare name the engine passes the scope in which it found the function.
        match this.cell_type().and_then(|cell| cell.checked_sub(Vm::current().types.global)) {
            Some(0) => Realm(this.0 as Ptr).global().value(),
            Some(1..=4) => Value::UNDEFINED,
            _ => this,
        }
    }

    /// The receiver's native, after the brand check.
    #[inline]
    pub fn this<T: Native>(&self) -> Result<Gc<T>> {
        match Gc::from_value(Value::from_bits(self.slot(THIS))) {
            Some(this) => Ok(this),
            None => self.global_receiver().and_then(|global| global.cast()).ok_or_else(illegal_invocation),
        }
    }

    fn global_receiver(&self) -> Option<AnyGc> {
        let this = Value::from_bits(self.slot(THIS));
        let realm = match this.cell_type() {
            Some(cell) if cell == Vm::current().types.global => Realm(this.0 as Ptr),
            _ if self.this_value().is_nullish() => self.realm,
            _ => return None,
        };
        Some(realm.try_data()?.global.clone())
    }
}

#[cold]
fn illegal_invocation() -> Throw {
    Throw::type_error(ILLEGAL_INVOCATION)
}

/// The number of arguments up to the last one that is not optional.
pub const fn required_count(mut optional: &[bool]) -> usize {
    while let [rest @ .., true] = optional {
        optional = rest;
    }
    optional.len()
}

/// The body of a member, as `#[interface]` writes it.
pub trait HostFn {
    /// Goes before the messages of its exceptions.
    const CONTEXT: &'static str;
    const LENGTH: usize;
    /// A function that returns a promise rejects it instead of throwing.
    const REJECTS: bool;
    fn call(call: &Call) -> Result<Value>;
}

#[derive(Clone, Copy)]
pub struct RawFn {
    pub(crate) entry: HostFunction,
    pub(crate) length: usize,
}

impl RawFn {
    pub const fn of<F: HostFn>() -> RawFn {
        extern "C" fn entry<F: HostFn>(context: Ptr, frame: *const Bits) -> Bits {
            dispatch(context, frame, F::call, F::CONTEXT, F::REJECTS)
        }
        RawFn { entry: entry::<F>, length: F::LENGTH }
    }
}

/// Runs Rust code that script has called.
#[inline]
pub(crate) fn from_script<T>(run: impl FnOnce() -> T) -> std::thread::Result<T> {
    let depth = &Vm::current().call_depth;
    depth.set(depth.get() + 1);
    let outcome = catch_unwind(AssertUnwindSafe(run));
    depth.set(depth.get() - 1);
    outcome
}

/// Runs a member. A panic becomes an exception, so that a fault in one API fails one test and says where.
fn dispatch(context: Ptr, frame: *const Bits, body: fn(&Call) -> Result<Value>, prefix: &str, rejects: bool) -> Bits {
    let call = Call { realm: Realm(context), frame };
    let thrown = match from_script(|| body(&call)) {
        Ok(Ok(value)) => return value.0,
        Ok(Err(thrown)) => thrown.in_context(prefix),
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Throw::Error(format!("{prefix}Internal error in Tine: {}", message.unwrap_or("unknown")))
        }
    };
    if rejects {
        return Value::from(Promise::settled(call.realm, Err::<(), _>(thrown))).0;
    }
    // SAFETY: a live realm and value. The caller checks for the exception before it reads the result.
    unsafe { sys::throw(Vm::current().raw, context, thrown.to_value(call.realm).0) };
    0
}

/// What a constructor may return.
pub trait Constructed {
    fn finish(self, call: &Call) -> Result<Value>;
}

impl<T: Interface> Constructed for T {
    fn finish(self, call: &Call) -> Result<Value> {
        Gc::new(self).finish(call)
    }
}

impl<T: Native> Constructed for Gc<T> {
    fn finish(self, call: &Call) -> Result<Value> {
        let realm = call.realm();
        let prototype = match call.this_value().as_object().filter(|&target| target != call.callee()) {
            Some(subclass) => subclass.get::<Value>(realm, "prototype")?.as_object(),
            None => None,
        };
        Ok(class::wrap(self.as_any(), realm, prototype).value())
    }
}

impl Constructed for Object {
    fn finish(self, _: &Call) -> Result<Value> {
        Ok(self.value())
    }
}

impl<T: Constructed> Constructed for Result<T> {
    fn finish(self, call: &Call) -> Result<Value> {
        self?.finish(call)
    }
}

type Body = dyn Fn(&Call) -> Result<Value>;

#[derive(Native)]
#[native(hidden)]
struct Closure {
    body: Box<Body>,
}

/// What a function that runs [`CallClosure`] must lead to.
pub(super) fn closure_native(body: Box<Body>) -> AnyGc {
    Gc::new(Closure { body }).erase()
}

pub(crate) struct CallClosure;

impl HostFn for CallClosure {
    const CONTEXT: &'static str = "";
    const LENGTH: usize = 0;
    const REJECTS: bool = false;

    fn call(call: &Call) -> Result<Value> {
        (Gc::<Closure>::from_value(call.callee().value()).expect("a closure's function").body)(call)
    }
}

impl Realm {
    /// A JS function that runs `body`. What `body` captures stays alive as long as the function does.
    pub fn function(self, name: &str, length: usize, body: impl Fn(&Call) -> Result<Value> + 'static) -> Object {
        self.closure(name, length, Box::new(body), None)
    }

    /// A function that passes for `undefined`, as `document.all` does, and has the properties of `native`.
    pub fn undetectable<F: HostFn>(self, native: &AnyGc) -> Object {
        let (name, entry) = (EngineString::atom("all"), RawFn::of::<F>().entry);
        // SAFETY: a live realm and name, and a function with the host calling convention.
        let function =
            Object::from_bits(unsafe { sys::create_undetectable(Vm::current().raw, self.0, 0, &name.0, entry) });
        ["length", "name"].into_iter().for_each(|own| drop(function.delete(self, own)));
        function.set_prototype(class::wrap(native, self, None).value());
        Vm::current().heap.alias(function, native);
        function
    }

    pub(crate) fn closure(self, name: &str, length: usize, body: Box<Body>, construct: Option<RawFn>) -> Object {
        let function =
            self.named_function(&EngineString::atom(name), RawFn { length, ..RawFn::of::<CallClosure>() }, construct);
        Vm::current().heap.alias(function, &closure_native(body));
        function
    }

    pub(crate) fn named_function(self, name: &EngineString, call: RawFn, construct: Option<RawFn>) -> Object {
        let construct = construct.map_or(sys::not_a_constructor as HostFunction, |construct| construct.entry);
        let (vm, length) = (Vm::current().raw, call.length as u32);
        // SAFETY: a live realm and name, and functions with the host calling convention.
        Object::from_bits(unsafe {
            sys::create_function(vm, self.0, length, &name.0, call.entry, 0, 0, construct, std::ptr::null_mut())
        })
    }
}
