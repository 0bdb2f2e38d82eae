//! <https://webidl.spec.whatwg.org/#js-type-mapping>

use std::borrow::Cow;

use super::class;
use crate::heap::held::Holdable;
use crate::{
    AnyGc, Call, Gc, Held, Interface, Kind, Object, Promise, Realm, Result, Throw, Trace, Tracer, Utf16, Value,
};

/// A type that an argument or a dictionary member converts to.
///
/// | Web IDL | Rust |
/// |---|---|
/// | `optional T` | `Option<T>` |
/// | `T?` | [`Nullable<T>`] |
/// | `T...` | [`Rest<T>`] |
/// | `(A or B)` | [`Either<A, B>`] |
/// | `sequence<T>` | `Vec<T>` |
/// | `DOMString` | `&str`, `String`, [`Utf16`], or with `[LegacyNullToEmptyString]` [`NullAsEmpty`] |
/// | `unrestricted double`, `double` | `f64`, `f32` (both reject nothing: check `is_finite` where it matters) |
/// | an interface | [`Gc<T>`] |
/// | a callback function | [`Callback`] |
/// | `any`, `object` | [`Value`], [`Object`], or to keep them [`Held`] |
/// | a dictionary, an enumeration | `#[derive(Dictionary)]`, `#[derive(Enumeration)]` |
pub trait FromJs: Sized {
    /// Whether the argument may be left out.
    const OPTIONAL: bool = false;

    fn from_js(realm: Realm, value: Value) -> Result<Self>;

    /// Whether a union picks this type for the value.
    fn matches(_value: Value) -> bool {
        true
    }

    #[doc(hidden)]
    #[inline]
    fn from_arguments(call: &Call, index: usize) -> Result<Self> {
        Self::from_js(call.realm(), call.argument(index))
    }
}

/// A type that a member can return. `None` becomes `null`, and a native that is not yet in a [`Gc`] gets one.
pub trait ToJs {
    fn to_js(self, realm: Realm) -> Value;
}

/// `T?`: `null` and `undefined` are `None`.
#[derive(Clone, Debug)]
pub struct Nullable<T>(pub Option<T>);

/// A result whose `None` is `undefined`.
pub struct OrUndefined<T>(pub Option<T>);

/// A string for which `null` is empty.
pub struct NullAsEmpty(pub String);

/// The remaining arguments.
pub struct Rest<T>(pub Vec<T>);

/// A union. The value becomes an `A` if it has that type, and otherwise converts to `B`.
#[derive(Clone, Debug)]
pub enum Either<A, B> {
    Left(A),
    Right(B),
}

/// A function to call later.
#[derive(Clone, PartialEq, Trace)]
pub struct Callback(pub Held<Object>);

impl Callback {
    pub fn get(&self) -> Object {
        self.0.get()
    }
}

impl<T> Default for Nullable<T> {
    fn default() -> Self {
        Nullable(None)
    }
}

impl<T: Trace> Trace for Nullable<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl<A: Trace, B: Trace> Trace for Either<A, B> {
    fn trace(&self, tracer: &mut Tracer) {
        match self {
            Either::Left(left) => left.trace(tracer),
            Either::Right(right) => right.trace(tracer),
        }
    }
}

#[cold]
fn not_of_type(name: &str) -> Throw {
    Throw::type_error(format!("The provided value is not of type '{name}'."))
}

/// Implements [`FromJs`] as `Type: |realm, value| conversion, what a union asks of the value;`.
macro_rules! from_js {
    ($($type:ty: |$realm:pat_param, $value:ident| $convert:expr, $matches:expr;)*) => {$(
        impl FromJs for $type {
            #[inline]
            fn from_js($realm: Realm, $value: Value) -> Result<Self> {
                $convert
            }

            fn matches($value: Value) -> bool {
                $matches
            }
        }
    )*};
}

from_js! {
    Value: |_, value| Ok(value), !value.is_undefined();
    bool: |_, value| Ok(value.to_boolean()), value.kind() == Kind::Boolean;
    f64: |realm, value| value.to_number(realm), value.as_number().is_some();
    f32: |realm, value| Ok(value.to_number(realm)? as f32), value.as_number().is_some();
    String: |realm, value| value.to_text(realm), value.is_string();
    Utf16: |realm, value| value.to_utf16(realm), value.is_string();
    NullAsEmpty: |realm, value| {
        Ok(NullAsEmpty(if value.is_null() { String::new() } else { value.to_text(realm)? }))
    }, value.is_string();
    Object: |_, value| value.as_object().ok_or_else(|| not_of_type("object")), value.as_object().is_some();
    Promise: |realm, value| Ok(Promise::settled(realm, Ok(value))), value.as_promise().is_some();
    Callback: |_, value| {
        Ok(Callback(Held::new(value.as_function().ok_or_else(|| not_of_type("Function"))?)))
    }, value.as_function().is_some();
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        from_js! {
            $integer: |realm, value| match value.as_int() {
                Some(integer) => Ok(integer as $integer),
                None => Ok(wrap_to_64_bits(value.to_number(realm)?) as $integer),
            }, value.as_number().is_some();
        }

        impl ToJs for $integer {
            #[inline]
            fn to_js(self, _: Realm) -> Value {
                Value::number(self as f64)
            }
        }
    )*};
}

integers!(i8, u8, i16, u16, i32, u32, i64, u64, usize);

/// <https://webidl.spec.whatwg.org/#abstract-opdef-converttoint>
fn wrap_to_64_bits(number: f64) -> i128 {
    if number.is_finite() { (number % 2f64.powi(64)) as i128 } else { 0 }
}

impl<T: Holdable + FromJs> FromJs for Held<T> {
    fn from_js(realm: Realm, value: Value) -> Result<Self> {
        T::from_js(realm, value).map(Held::new)
    }

    fn matches(value: Value) -> bool {
        T::matches(value)
    }
}

impl<T: Interface> FromJs for Gc<T> {
    #[inline]
    fn from_js(_: Realm, value: Value) -> Result<Self> {
        Gc::from_value(value).ok_or_else(|| not_of_type(T::CLASS.name))
    }

    fn matches(value: Value) -> bool {
        Gc::<T>::from_value(value).is_some()
    }
}

impl<T: FromJs> FromJs for Option<T> {
    const OPTIONAL: bool = true;

    #[inline]
    fn from_js(realm: Realm, value: Value) -> Result<Self> {
        if value.is_undefined() { Ok(None) } else { T::from_js(realm, value).map(Some) }
    }
}

impl<T: FromJs> FromJs for Nullable<T> {
    #[inline]
    fn from_js(realm: Realm, value: Value) -> Result<Self> {
        Ok(Nullable(if value.is_nullish() { None } else { Some(T::from_js(realm, value)?) }))
    }

    fn matches(value: Value) -> bool {
        value.is_nullish() || T::matches(value)
    }
}

impl<T: FromJs> FromJs for Rest<T> {
    const OPTIONAL: bool = true;

    fn from_js(realm: Realm, value: Value) -> Result<Self> {
        Vec::from_js(realm, value).map(Rest)
    }

    fn from_arguments(call: &Call, index: usize) -> Result<Self> {
        call.arguments()
            .iter()
            .skip(index)
            .map(|&value| T::from_js(call.realm(), value))
            .collect::<Result<_>>()
            .map(Rest)
    }
}

impl<T: FromJs> FromJs for Vec<T> {
    fn from_js(realm: Realm, value: Value) -> Result<Self> {
        let mut items = Vec::new();
        let sequence = value.as_object().ok_or_else(|| not_of_type("sequence"))?;
        sequence.for_each(realm, |item| T::from_js(realm, item).map(|item| items.push(item)))?;
        Ok(items)
    }

    fn matches(value: Value) -> bool {
        value.as_object().is_some_and(|object| object.is_iterable(object.realm()).unwrap_or(true))
    }
}

impl<A: FromJs, B: FromJs> FromJs for Either<A, B> {
    const OPTIONAL: bool = A::OPTIONAL || B::OPTIONAL;

    fn from_js(realm: Realm, value: Value) -> Result<Self> {
        if A::matches(value) {
            A::from_js(realm, value).map(Either::Left)
        } else {
            B::from_js(realm, value).map(Either::Right)
        }
    }

    fn matches(value: Value) -> bool {
        A::matches(value) || B::matches(value)
    }
}

/// Implements [`ToJs`] as `Type: |value, realm| conversion;`.
macro_rules! to_js {
    ($([$($generics:tt)*] $type:ty: |$value:pat_param, $realm:pat_param| $convert:expr;)*) => {$(
        impl<$($generics)*> ToJs for $type {
            #[inline]
            fn to_js(self, $realm: Realm) -> Value {
                let $value = self;
                $convert
            }
        }
    )*};
}

to_js! {
    [] (): |(), _| Value::UNDEFINED;
    [] Value: |value, _| value;
    [] Object: |object, _| object.value();
    [] Promise: |promise, _| promise.into();
    [] bool: |flag, _| flag.into();
    [] f64: |number, _| Value::number(number);
    [] f32: |number, _| Value::number(number.into());
    [] &str: |text, _| Value::string(text);
    [] String: |text, _| Value::string(&text);
    [] &String: |text, _| Value::string(text);
    [] Cow<'_, str>: |text, _| Value::string(&text);
    [] Utf16: |text, _| Value::string_from_utf16(&text.0);
    [] Callback: |callback, _| callback.get().value();
    [] &AnyGc: |native, realm| class::wrap(native, realm, None).value();
    [] AnyGc: |native, realm| (&native).to_js(realm);
    [T] &Gc<T>: |native, realm| native.as_any().to_js(realm);
    [T] Gc<T>: |native, realm| native.as_any().to_js(realm);
    [T: Interface] T: |native, realm| Gc::new(native).to_js(realm);
    [T: Holdable + ToJs] Held<T>: |held, realm| held.get().to_js(realm);
    [T: ToJs] Option<T>: |option, realm| option.map_or(Value::NULL, |value| value.to_js(realm));
    [T: ToJs] Nullable<T>: |nullable, realm| nullable.0.to_js(realm);
    [T: ToJs] OrUndefined<T>: |option, realm| option.0.map_or(Value::UNDEFINED, |value| value.to_js(realm));
    [T: ToJs] Vec<T>: |items, realm| Object::array(realm, items).value();
    [A: ToJs, B: ToJs] Either<A, B>: |either, realm| match either {
        Either::Left(left) => left.to_js(realm),
        Either::Right(right) => right.to_js(realm),
    };
}

/// The object that a dictionary is read from, or `None` for an empty one.
pub fn dictionary_source(value: Value, name: &str) -> Result<Option<Object>> {
    if value.is_nullish() { Ok(None) } else { value.as_object().map(Some).ok_or_else(|| not_of_type(name)) }
}

pub fn dictionary_member<T: FromJs>(realm: Realm, source: Option<Object>, name: &'static str) -> Result<Option<T>> {
    source.map_or(Ok(None), |source| source.get(realm, name))
}

pub fn required_member<T>(member: Option<T>, name: &str) -> Result<T> {
    member.ok_or_else(|| {
        Throw::type_error(format!("Failed to read the '{name}' property: Required member is undefined."))
    })
}

pub fn invalid_enum_value(text: &str, name: &str) -> Throw {
    Throw::type_error(format!("The provided value '{text}' is not a valid enum value of type {name}."))
}
