use crate::sys::{self, Bits};
use crate::{Object, Realm, Result, Vm};

/// Any JS value, in JavaScriptCore's NaN-boxed encoding. Equality compares identity, not the text of strings.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Value(pub(crate) Bits, std::marker::PhantomData<*const ()>);

const NUMBER_TAG: Bits = 0xfffe << 48;
const DOUBLE_OFFSET: Bits = 1 << 49;
const NOT_CELL_MASK: Bits = NUMBER_TAG | 0x2;

/// The language type of a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    Object,
}

impl Value {
    pub const UNDEFINED: Value = Value::from_bits(0xa);
    pub const NULL: Value = Value::from_bits(0x2);
    pub const FALSE: Value = Value::from_bits(0x6);
    pub const TRUE: Value = Value::from_bits(0x7);

    #[inline]
    pub(crate) const fn from_bits(bits: Bits) -> Value {
        Value(bits, std::marker::PhantomData)
    }

    #[inline]
    pub const fn int(number: i32) -> Value {
        Value::from_bits(NUMBER_TAG | number as u32 as Bits)
    }

    #[inline]
    pub fn number(number: f64) -> Value {
        let integer = number as i32;
        if f64::from(integer).to_bits() == number.to_bits() {
            return Value::int(integer);
        }
        // Other NaNs would read as tagged values.
        let canonical = if number.is_nan() { f64::NAN } else { number };
        Value::from_bits(canonical.to_bits().wrapping_add(DOUBLE_OFFSET))
    }

    #[inline]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    #[inline]
    pub fn is_nullish(self) -> bool {
        self.is_undefined() || self.is_null()
    }

    #[inline]
    pub fn is_string(self) -> bool {
        self.cell_type() == Some(Vm::current().types.string)
    }

    #[inline]
    pub(crate) fn is_cell(self) -> bool {
        self.0 & NOT_CELL_MASK == 0
    }

    #[inline]
    pub(crate) fn cell_type(self) -> Option<u8> {
        // SAFETY: every cell starts with an eight-byte header, whose sixth byte is its type.
        self.is_cell().then(|| unsafe { *(self.0 as *const u8).add(5) })
    }

    pub fn kind(self) -> Kind {
        let types = &Vm::current().types;
        match self.cell_type() {
            Some(cell) if cell == types.string => Kind::String,
            Some(cell) if cell == types.symbol => Kind::Symbol,
            Some(cell) if cell == types.big_int => Kind::BigInt,
            Some(_) => Kind::Object,
            None if self.is_undefined() => Kind::Undefined,
            None if self.is_null() => Kind::Null,
            None if self.as_number().is_some() => Kind::Number,
            None => Kind::Boolean,
        }
    }

    #[inline]
    pub fn as_int(self) -> Option<i32> {
        (self.0 & NUMBER_TAG == NUMBER_TAG).then_some(self.0 as i32)
    }

    #[inline]
    pub fn as_number(self) -> Option<f64> {
        match self.0 & NUMBER_TAG {
            0 => None,
            NUMBER_TAG => Some(f64::from(self.0 as i32)),
            _ => Some(f64::from_bits(self.0.wrapping_sub(DOUBLE_OFFSET))),
        }
    }

    #[inline]
    pub fn as_object(self) -> Option<Object> {
        self.cell_type().filter(|&cell| cell >= Vm::current().types.plain_object - 1).map(|_| Object(self))
    }

    pub fn as_function(self) -> Option<Object> {
        self.as_object().filter(|object| object.is_callable())
    }

    #[inline]
    pub fn to_boolean(self) -> bool {
        match self {
            Value::TRUE => true,
            Value::FALSE | Value::UNDEFINED | Value::NULL => false,
            // SAFETY: a live value and realm.
            _ => unsafe { sys::JSValueToBoolean(Realm::pristine().0, self.0) },
        }
    }

    #[inline]
    pub fn to_number(self, realm: Realm) -> Result<f64> {
        match self.as_number() {
            Some(number) => Ok(number),
            None if self.kind() == Kind::BigInt => Err(crate::Throw::type_error("Cannot convert a BigInt to a number")),
            // SAFETY: a live value and realm.
            None => crate::error::catching(|thrown| unsafe { sys::JSValueToNumber(realm.0, self.0, thrown) }),
        }
    }

    /// The `===` operator.
    pub fn strictly_equals(self, other: Value) -> bool {
        // SAFETY: live values and realm.
        unsafe { sys::JSValueIsStrictEqual(Realm::pristine().0, self.0, other.0) }
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::UNDEFINED
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(flag: bool) -> Value {
        if flag { Value::TRUE } else { Value::FALSE }
    }
}
