use smallvec::SmallVec;

use crate::error::catching;
use crate::string::EngineString;
use crate::sys::{self, Bits, PropertyDescriptor, StringImpl};
use crate::vm::WellKnown;
use crate::{FromJs, Realm, Result, Throw, ToJs, Value, Vm};

/// A JS object, function or array.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Object(pub(crate) Value);

/// The name of a property to define.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    Name(&'a str),
    Symbol(WellKnown),
    Unique(UniqueName<'a>),
}

/// A name that the engine has looked up already.
#[derive(Clone, Copy)]
pub struct UniqueName<'a>(pub(crate) &'a EngineString);

impl<'a> From<&'a str> for Key<'a> {
    fn from(name: &'a str) -> Key<'a> {
        Key::Name(name)
    }
}

impl From<WellKnown> for Key<'_> {
    fn from(symbol: WellKnown) -> Self {
        Key::Symbol(symbol)
    }
}

/// What a property is not. Combine with `|`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Attributes(u32);

impl Attributes {
    pub const NONE: Attributes = Attributes(0);
    pub const READ_ONLY: Attributes = Attributes(2);
    pub const HIDDEN: Attributes = Attributes(4);
    pub const PERMANENT: Attributes = Attributes(8);
}

impl std::ops::BitOr for Attributes {
    type Output = Attributes;

    fn bitor(self, other: Attributes) -> Attributes {
        Attributes(self.0 | other.0)
    }
}

impl From<Object> for Value {
    #[inline]
    fn from(object: Object) -> Value {
        object.0
    }
}

impl Object {
    #[inline]
    pub(crate) fn from_bits(bits: Bits) -> Object {
        Object(Value::from_bits(bits))
    }

    #[inline]
    pub(crate) fn bits(self) -> Bits {
        self.0.0
    }

    #[inline]
    pub fn value(self) -> Value {
        self.0
    }

    pub fn new(realm: Realm) -> Object {
        // SAFETY: a live realm.
        Object::from_bits(unsafe { sys::JSObjectMake(realm.0, std::ptr::null_mut(), std::ptr::null_mut()) })
    }

    pub fn with_prototype(realm: Realm, prototype: Value) -> Object {
        let object = Object::new(realm);
        object.set_prototype(prototype);
        object
    }

    pub fn array<T: ToJs>(realm: Realm, items: impl IntoIterator<Item = T>) -> Object {
        // A batch stays on the stack, where the collector sees it.
        let mut items = items.into_iter().map(|item| item.to_js(realm));
        let batch: SmallVec<[Value; 64]> = items.by_ref().take(64).collect();
        // SAFETY: live values and realm.
        let array =
            unsafe { sys::JSObjectMakeArray(realm.0, batch.len(), batch.as_ptr().cast(), std::ptr::null_mut()) };
        if batch.len() == batch.inline_size() {
            for (index, item) in (batch.len() as u32..).zip(items) {
                // SAFETY: live values and realm.
                unsafe { sys::JSObjectSetPropertyAtIndex(realm.0, array, index, item.0, std::ptr::null_mut()) };
            }
        }
        Object::from_bits(array)
    }

    pub fn date(realm: Realm, epoch_ms: f64) -> Object {
        // SAFETY: a number and a live realm.
        Object::from_bits(unsafe {
            sys::JSObjectMakeDate(realm.0, 1, &Value::number(epoch_ms).0, std::ptr::null_mut())
        })
    }

    /// The realm that the object was made in.
    pub fn realm(self) -> Realm {
        // SAFETY: a live object.
        Realm(unsafe { sys::JSObjectGetGlobalContext(self.bits()) })
    }

    pub fn is_callable(self) -> bool {
        // SAFETY: a live object and realm.
        unsafe { sys::JSObjectIsFunction(Realm::pristine().0, self.bits()) }
    }

    pub fn is_constructor(self) -> bool {
        // SAFETY: a live object and realm.
        unsafe { sys::JSObjectIsConstructor(Realm::pristine().0, self.bits()) }
    }

    pub fn is_array(self) -> bool {
        // SAFETY: a live object and realm.
        unsafe { sys::JSValueIsArray(Realm::pristine().0, self.bits()) }
    }

    /// Whether it is an ordinary object with no internal state: a literal, or an instance of a script's own class.
    pub fn is_plain(self) -> bool {
        self.0.cell_type() == Some(Vm::current().types.plain_object) && crate::AnyGc::from_value(self.0).is_none()
    }

    pub fn is_error(self) -> bool {
        self.0.cell_type() == Some(Vm::current().types.error)
    }

    pub fn is_date(self) -> bool {
        self.0.cell_type() == Some(Vm::current().types.date)
    }

    pub fn is_proxy(self) -> bool {
        self.0.cell_type() == Some(Vm::current().types.proxy)
    }

    pub fn prototype(self) -> Value {
        // SAFETY: a live object and realm.
        Value::from_bits(unsafe { sys::JSObjectGetPrototype(self.realm().0, self.bits()) })
    }

    /// Sets the prototype without the checks of `[[SetPrototypeOf]]`. The caller must not close a cycle.
    pub fn set_prototype(self, prototype: Value) {
        assert!(prototype.is_null() || prototype.as_object().is_some());
        // SAFETY: a live object, and a prototype of a valid type.
        unsafe { sys::set_prototype(self.bits(), Vm::current().raw, prototype.0) }
    }

    pub fn get<T: FromJs>(self, realm: Realm, name: &'static str) -> Result<T> {
        T::from_js(realm, self.get_key(realm, Value::interned(name))?)
    }

    pub fn get_key(self, realm: Realm, key: Value) -> Result<Value> {
        // SAFETY: live values and realm.
        catching(|thrown| unsafe { sys::JSObjectGetPropertyForKey(realm.0, self.bits(), key.0, thrown) })
            .map(Value::from_bits)
    }

    pub fn get_index(self, realm: Realm, index: u32) -> Result<Value> {
        // SAFETY: a live object and realm.
        catching(|thrown| unsafe { sys::JSObjectGetPropertyAtIndex(realm.0, self.bits(), index, thrown) })
            .map(Value::from_bits)
    }

    /// Assigns, as script would, so setters run.
    pub fn set(self, realm: Realm, name: &str, value: impl ToJs) -> Result<()> {
        self.set_key(realm, Value::string(name), value.to_js(realm))
    }

    pub fn set_key(self, realm: Realm, key: Value, value: Value) -> Result<()> {
        // SAFETY: live values and realm.
        catching(|thrown| unsafe { sys::JSObjectSetPropertyForKey(realm.0, self.bits(), key.0, value.0, 0, thrown) })
    }

    pub fn has(self, realm: Realm, name: &str) -> Result<bool> {
        // SAFETY: live values and realm.
        catching(|thrown| unsafe {
            sys::JSObjectHasPropertyForKey(realm.0, self.bits(), Value::string(name).0, thrown)
        })
    }

    pub fn has_own(self, realm: Realm, key: Value) -> Result<bool> {
        Vm::current().intrinsic("hasOwn").call(realm, self.0, &[self.0, key]).map(Value::to_boolean)
    }

    pub fn delete(self, realm: Realm, name: &str) -> Result<bool> {
        let key = Value::string(name);
        // SAFETY: live values and realm.
        catching(|thrown| unsafe { sys::JSObjectDeletePropertyForKey(realm.0, self.bits(), key.0, thrown) })
    }

    /// `Object.keys`.
    pub fn keys(self, realm: Realm) -> Result<Vec<String>> {
        Vec::from_js(realm, Vm::current().intrinsic("keys").call(realm, Value::UNDEFINED, &[self.0])?)
    }

    /// Adds an ordinary own property, and returns the object.
    pub fn with(self, realm: Realm, name: &str, value: impl ToJs) -> Object {
        self.define(name, value.to_js(realm), Attributes::NONE);
        self
    }

    /// Defines an own data property. An object that refuses it is left as it is.
    pub fn define<'a>(self, key: impl Into<Key<'a>>, value: Value, attributes: Attributes) {
        let mut descriptor = PropertyDescriptor::default();
        // SAFETY: the descriptor is at least as large as the engine's.
        unsafe { sys::describe_value(&mut descriptor, value.0, attributes.0) };
        self.define_described(key.into(), &descriptor);
    }

    pub fn define_accessor<'a>(
        self,
        key: impl Into<Key<'a>>,
        getter: Object,
        setter: Option<Object>,
        attributes: Attributes,
    ) {
        let mut descriptor = PropertyDescriptor::default();
        // SAFETY: the descriptor is at least as large as the engine's.
        unsafe {
            sys::describe_getter(&mut descriptor, getter.bits());
            sys::describe_setter(&mut descriptor, setter.map_or(Value::UNDEFINED, Value::from).0);
            sys::describe_enumerable(&mut descriptor, attributes.0 & Attributes::HIDDEN.0 == 0);
            sys::describe_configurable(&mut descriptor, attributes.0 & Attributes::PERMANENT.0 == 0);
        }
        self.define_described(key.into(), &descriptor);
    }

    fn define_described(self, key: Key, descriptor: &PropertyDescriptor) {
        let realm = self.realm();
        // Proxies have no properties of their own: the global one stands for its target, and others are left alone.
        let object = match self.0.cell_type() {
            Some(cell) if cell == Vm::current().types.global_proxy => realm.0 as Bits,
            _ if self.is_proxy() => return,
            _ => self.bits(),
        };
        // SAFETY: a live ordinary object, a unique name and a filled descriptor. Nothing is thrown.
        let define = |name| unsafe { sys::define_property(object, realm.0, name, descriptor, false) };
        match key {
            Key::Name(name) => define(EngineString::atom(name).0),
            Key::Unique(UniqueName(name)) => define(name.0),
            // SAFETY: a symbol cell's second word is its unique name.
            Key::Symbol(symbol) => define(unsafe { *(symbol.value().0 as *const *mut StringImpl).add(1) }),
        };
    }

    /// `Object.freeze`.
    pub fn frozen(self) -> Object {
        let _ = Vm::current().intrinsic("freeze").call(self.realm(), Value::UNDEFINED, &[self.0]);
        self
    }

    /// Calls the function. The caller decides when microtasks run.
    pub fn call(self, realm: Realm, this: Value, arguments: &[Value]) -> Result<Value> {
        let Some(this) = this.as_object() else {
            // The C API would put the global object in the place of any other receiver.
            let arguments: SmallVec<[Value; 8]> = std::iter::once(this).chain(arguments.iter().copied()).collect();
            return Vm::current().intrinsic("call").call(realm, self.0, &arguments);
        };
        let (count, arguments) = (arguments.len(), arguments.as_ptr().cast());
        // SAFETY: live values and realm.
        match catching(|thrown| unsafe {
            sys::JSObjectCallAsFunction(realm.0, self.bits(), this.bits(), count, arguments, thrown)
        })? {
            0 => Err(Throw::type_error("The value is not a function.")),
            result => Ok(Value::from_bits(result)),
        }
    }

    pub fn call_method(self, realm: Realm, name: &'static str, arguments: &[Value]) -> Result<Value> {
        let method = self.get::<Value>(realm, name)?.as_function();
        method.ok_or_else(|| Throw::type_error(format!("{name} is not a function")))?.call(realm, self.0, arguments)
    }

    pub fn construct(self, realm: Realm, arguments: &[Value]) -> Result<Object> {
        let (count, arguments) = (arguments.len(), arguments.as_ptr().cast());
        // SAFETY: live values and realm.
        match catching(|thrown| unsafe {
            sys::JSObjectCallAsConstructor(realm.0, self.bits(), count, arguments, thrown)
        })? {
            0 => Err(Throw::type_error("The value is not a constructor.")),
            result => Ok(Object::from_bits(result)),
        }
    }

    pub fn is_iterable(self, realm: Realm) -> Result<bool> {
        Ok(!self.get_key(realm, WellKnown::Iterator.value())?.is_nullish())
    }

    /// Visits what `for … of` would.
    pub fn for_each(self, realm: Realm, mut visit: impl FnMut(Value) -> Result<()>) -> Result<()> {
        let not_iterable = || Throw::type_error("The object must have a callable @@iterator property.");
        let method = self.get_key(realm, WellKnown::Iterator.value())?.as_function().ok_or_else(not_iterable)?;
        if self.is_array() && method == method.realm().array_method("values") {
            let mut index = 0;
            while index < self.get::<u32>(realm, "length")? {
                visit(self.get_index(realm, index)?)?;
                index += 1;
            }
            return Ok(());
        }
        let iterator = Object::from_js(realm, method.call(realm, self.0, &[])?)?;
        let next: Object = iterator.get(realm, "next")?;
        loop {
            let step = Object::from_js(realm, next.call(realm, iterator.0, &[])?)?;
            if step.get(realm, "done")? {
                return Ok(());
            }
            visit(step.get(realm, "value")?)?;
        }
    }
}
