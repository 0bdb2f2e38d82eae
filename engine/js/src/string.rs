//! Strings, read and made without the C API's copies and locks.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::error::catching;
use crate::sys::{self, Ptr, StringImpl};
use crate::{Realm, Result, Value, Vm};

/// A string that keeps lone surrogates. A `String` argument has them replaced by U+FFFD.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Utf16(pub Vec<u16>);

const IS_LATIN1: u32 = 4;

/// An owned `WTF::String`.
#[repr(transparent)]
pub(crate) struct EngineString(pub *mut StringImpl);

impl EngineString {
    pub fn new(text: &str) -> EngineString {
        Self::build(text, sys::string_from_latin1, sys::string_from_utf16)
    }

    /// The unique string that property names are compared by.
    pub fn atom(text: &str) -> EngineString {
        Self::build(text, sys::atom_from_latin1, sys::atom_from_utf16)
    }

    fn build(
        text: &str,
        from_latin1: unsafe extern "C" fn(*mut *mut StringImpl, *const u8, usize),
        from_utf16: unsafe extern "C" fn(*mut *mut StringImpl, *const u16, usize),
    ) -> EngineString {
        let mut string = null_mut();
        if text.is_ascii() {
            // SAFETY: the characters are copied.
            unsafe { from_latin1(&mut string, text.as_ptr(), text.len()) };
        } else {
            let mut units = vec![0; text.len()];
            let length = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
            // SAFETY: the units are copied.
            unsafe { from_utf16(&mut string, units.as_ptr(), length) };
        }
        EngineString(string)
    }

    fn into_value(self) -> Value {
        // SAFETY: the cell takes a reference of its own.
        Value::from_bits(unsafe { sys::string_cell(Vm::current().raw, self.0) })
    }
}

impl Drop for EngineString {
    fn drop(&mut self) {
        // SAFETY: we own one reference, and destroy the string only if it was the last.
        unsafe {
            if AtomicU32::from_ptr(&raw mut (*self.0).references).fetch_sub(2, Ordering::Relaxed) == 2 {
                sys::string_destroy(self.0);
            }
        }
    }
}

/// An owned `JSStringRef`, for the parts of the C API that want one.
pub(crate) struct ApiString(pub Ptr);

impl ApiString {
    pub fn new(text: &str) -> ApiString {
        // Going through a cell keeps ASCII at one byte a character, which parses faster.
        // SAFETY: a live string and realm, so nothing is thrown.
        ApiString(unsafe { sys::JSValueToStringCopy(Realm::pristine().0, Value::string(text).0, null_mut()) })
    }

    pub fn to_value(&self) -> Value {
        // SAFETY: a live string and realm.
        Value::from_bits(unsafe { sys::JSValueMakeString(Realm::pristine().0, self.0) })
    }
}

impl Drop for ApiString {
    fn drop(&mut self) {
        // SAFETY: we own one reference.
        unsafe { sys::JSStringRelease(self.0) }
    }
}

enum Characters<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl StringImpl {
    fn characters(&self) -> Characters<'_> {
        let length = self.length as usize;
        // SAFETY: `data` points at `length` characters of the width that the flag names.
        unsafe {
            match (length, self.flags & IS_LATIN1) {
                (0, _) => Characters::Latin1(&[]),
                (_, 0) => Characters::Utf16(std::slice::from_raw_parts(self.data.cast(), length)),
                _ => Characters::Latin1(std::slice::from_raw_parts(self.data.cast(), length)),
            }
        }
    }

    pub(crate) fn to_text(&self) -> String {
        match self.characters() {
            Characters::Latin1(bytes) => encoding_rs::mem::decode_latin1(bytes).into_owned(),
            Characters::Utf16(units) => String::from_utf16_lossy(units),
        }
    }
}

impl Value {
    pub fn string(text: &str) -> Value {
        match text {
            // The JIT knows the empty string by its address.
            "" => Vm::current().empty_string,
            _ => EngineString::new(text).into_value(),
        }
    }

    pub fn string_from_utf16(units: &[u16]) -> Value {
        if units.is_empty() {
            return Value::string("");
        }
        let mut string = null_mut();
        // SAFETY: the units are copied.
        unsafe { sys::string_from_utf16(&mut string, units.as_ptr(), units.len()) };
        EngineString(string).into_value()
    }

    /// The one string cell for a name in the program, which makes repeated look-ups of it cheap.
    pub fn interned(name: &'static str) -> Value {
        let names = &Vm::current().interned;
        let key = (name.as_ptr() as usize, name.len());
        if let Some(held) = names.borrow().get(&key) {
            return held.get();
        }
        let value = Value::string(name);
        names.borrow_mut().insert(key, crate::Held::new(value));
        value
    }

    /// The text of a string, and `None` for any other value.
    pub fn as_string(self) -> Option<String> {
        self.is_string().then(|| self.read_string(StringImpl::to_text))
    }

    /// <https://tc39.es/ecma262/#sec-tostring>
    pub fn to_text(self, realm: Realm) -> Result<String> {
        match self.as_int() {
            Some(integer) => Ok(integer.to_string()),
            None => Ok(self.to_string_value(realm)?.read_string(StringImpl::to_text)),
        }
    }

    pub fn to_utf16(self, realm: Realm) -> Result<Utf16> {
        Ok(Utf16(self.to_string_value(realm)?.read_string(|string| match string.characters() {
            Characters::Latin1(bytes) => bytes.iter().copied().map(u16::from).collect(),
            Characters::Utf16(units) => units.to_vec(),
        })))
    }

    /// `JSON.stringify`. `None` stands for `undefined`.
    pub fn to_json(self, realm: Realm) -> Result<Option<String>> {
        // SAFETY: a live value and realm.
        let json = catching(|thrown| unsafe { sys::JSValueCreateJSONString(realm.0, self.0, 0, thrown) })?;
        Ok((!json.is_null()).then(|| ApiString(json).to_value().read_string(StringImpl::to_text)))
    }

    fn to_string_value(self, realm: Realm) -> Result<Value> {
        if self.is_string() {
            return Ok(self);
        }
        // SAFETY: a live value and realm.
        let copy = catching(|thrown| unsafe { sys::JSValueToStringCopy(realm.0, self.0, thrown) })?;
        Ok(ApiString(copy).to_value())
    }

    /// Must be called on a string, and `read` must not run script.
    pub(crate) fn read_string<T>(self, read: impl FnOnce(&StringImpl) -> T) -> T {
        const IS_ROPE: usize = 1;
        let fiber = (self.0 as *const usize).wrapping_add(1);
        // SAFETY: a string cell's second word points at its characters, once a rope is resolved.
        let result = unsafe {
            if *fiber & IS_ROPE != 0 {
                sys::resolve_rope(self.0, std::ptr::null_mut());
                assert!(*fiber & IS_ROPE == 0, "a string is too long to be flattened");
            }
            read(&*(*fiber as *const StringImpl))
        };
        std::hint::black_box(self);
        result
    }
}
