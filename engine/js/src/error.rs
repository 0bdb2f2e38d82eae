use crate::string::EngineString;
use crate::sys::{self, Bits};
use crate::{Held, Realm, Value, Vm};

pub type Result<T, E = Throw> = std::result::Result<T, E>;

/// A JS exception. All but `Value` become objects only when they reach script, in that script's realm.
#[derive(Clone, Debug)]
pub enum Throw {
    Value(Held<Value>),
    Error(String),
    Type(String),
    Range(String),
    Syntax(String),
    /// A `DOMException`'s name and message.
    Dom(&'static str, String),
}

impl Throw {
    pub fn value(value: Value) -> Throw {
        Throw::Value(Held::new(value))
    }

    pub fn type_error(message: impl Into<String>) -> Throw {
        Throw::Type(message.into())
    }

    pub fn range_error(message: impl Into<String>) -> Throw {
        Throw::Range(message.into())
    }

    pub fn dom(name: &'static str, message: impl Into<String>) -> Throw {
        Throw::Dom(name, message.into())
    }

    pub fn to_value(&self, realm: Realm) -> Value {
        let (create, message): (unsafe extern "C" fn(_, _) -> _, _) = match self {
            Throw::Value(value) => return value.get(),
            Throw::Dom(name, message) => return Vm::current().host.dom_exception(realm, name, message),
            Throw::Error(message) => (sys::create_error, message),
            Throw::Type(message) => (sys::create_type_error, message),
            Throw::Range(message) => (sys::create_range_error, message),
            Throw::Syntax(message) => (sys::create_syntax_error, message),
        };
        let message = EngineString::new(message);
        // SAFETY: a live realm and string.
        Value::from_bits(unsafe { create(realm.0, &raw const message.0) })
    }

    /// Puts "Failed to execute …" before a message of ours.
    pub(crate) fn in_context(mut self, context: &str) -> Throw {
        if let Throw::Type(message) | Throw::Range(message) | Throw::Dom(_, message) = &mut self
            && message != crate::binding::call::ILLEGAL_INVOCATION
        {
            message.insert_str(0, context);
        }
        self
    }
}

/// Calls a function of the C API that reports an exception through its last parameter.
#[inline]
pub(crate) fn catching<T>(call: impl FnOnce(*mut Bits) -> T) -> Result<T> {
    let mut thrown = 0;
    let result = call(&mut thrown);
    if thrown == 0 { Ok(result) } else { Err(Throw::value(Value::from_bits(thrown))) }
}
