//! <https://webidl.spec.whatwg.org/#idl-ByteString>

use tine_js::Utf16;

use crate::prelude::*;

/// A string whose characters are bytes.
pub struct ByteString(pub Vec<u8>);

impl ByteString {
    pub fn from_units(units: impl Iterator<Item = u16>) -> Result<ByteString> {
        let bytes: Option<Vec<u8>> = units.map(|unit| unit.try_into().ok()).collect();
        bytes.map(ByteString).ok_or_else(|| Throw::type_error("String contains non ISO-8859-1 code point."))
    }
}

impl FromJs for ByteString {
    fn from_js(realm: Realm, value: Value) -> Result<ByteString> {
        ByteString::from_units(value.to_utf16(realm)?.0.into_iter())
    }
}

impl ToJs for ByteString {
    fn to_js(self, realm: Realm) -> Value {
        Utf16(self.0.into_iter().map(u16::from).collect()).to_js(realm)
    }
}
