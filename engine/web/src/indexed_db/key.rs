//! <https://w3c.github.io/IndexedDB/#key-construct>

use std::cmp::Ordering;
use std::sync::Arc;

use super::key_path::own_property;
use crate::html::structured_clone::{is_detached, time_of_date};
use crate::prelude::*;

/// Deeper arrays are no keys, as they would exhaust the stack.
const MAX_DEPTH: usize = 1000;

/// A number that is not NaN.
#[derive(Clone, Copy, PartialEq)]
pub struct Number(pub f64);

impl Eq for Number {}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        // Adding zero makes -0 equal to 0.
        (self.0 + 0.0).total_cmp(&(other.0 + 0.0))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The variants are in the order of keys. `Lowest` and `Highest` are no keys of records: they stand for open ends.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Lowest,
    Number(Number),
    Date(Number),
    Text(Arc<[u16]>),
    Binary(Arc<[u8]>),
    Array(Arc<[Key]>),
    Highest,
}

impl Key {
    /// Throws a `DataError` for a value that is no key.
    pub fn required(realm: Realm, value: Value) -> Result<Key> {
        Key::convert(realm, value)?.ok_or_else(|| Throw::dom("DataError", "The parameter is not a valid key."))
    }

    /// <https://w3c.github.io/IndexedDB/#convert-a-value-to-a-key>
    pub fn convert(realm: Realm, value: Value) -> Result<Option<Key>> {
        convert_within(realm, value, &mut Vec::new())
    }

    /// The valid keys among an array's items: <https://w3c.github.io/IndexedDB/#convert-a-value-to-a-multientry-key>
    pub fn convert_items(realm: Realm, array: Object) -> Result<Vec<Key>> {
        let mut keys = Vec::new();
        for index in 0..array.get(realm, "length")? {
            keys.extend(convert_within(realm, array.get_index(realm, index)?, &mut vec![Held::new(array)])?);
        }
        Ok(keys)
    }

    /// Whether objects of this kind can be keys.
    pub fn has_key_type(object: Object) -> bool {
        object.is_date() || object.is_array() || tine_js::BufferSource::matches(object.value())
    }
}

fn convert_within(realm: Realm, value: Value, outer: &mut Vec<Held<Object>>) -> Result<Option<Key>> {
    let valid = |number: f64| (!number.is_nan()).then_some(Number(number));
    if value.is_string() {
        return Ok(Some(Key::Text(value.to_utf16(realm)?.0.into())));
    }
    let Some(object) = value.as_object() else { return Ok(value.as_number().and_then(valid).map(Key::Number)) };
    if object.is_date() {
        return Ok(valid(time_of_date(object)?).map(Key::Date));
    }
    if let Some(bytes) = object.with_bytes(|bytes| Arc::<[u8]>::from(&*bytes)) {
        return Ok((!bytes.is_empty() || !is_detached(object)).then_some(Key::Binary(bytes)));
    }
    let is_cycle = outer.iter().any(|array| array.get() == object);
    if !object.is_array() || object.is_proxy() || is_cycle || outer.len() >= MAX_DEPTH {
        return Ok(None);
    }
    outer.push(Held::new(object));
    let mut items = Vec::new();
    for index in 0..object.get::<u32>(realm, "length")? {
        let Some(item) = own_property(object, index.to_js(realm))? else { return Ok(None) };
        let Some(key) = convert_within(realm, item, outer)? else { return Ok(None) };
        items.push(key);
    }
    outer.pop();
    Ok(Some(Key::Array(items.into())))
}

impl ToJs for &Key {
    fn to_js(self, realm: Realm) -> Value {
        match self {
            Key::Lowest | Key::Highest => Value::UNDEFINED,
            Key::Number(number) => Value::number(number.0),
            Key::Date(time) => Object::date(realm, time.0).value(),
            Key::Text(text) => Value::string_from_utf16(text),
            Key::Binary(bytes) => Object::array_buffer(realm, bytes).map_or(Value::UNDEFINED, Value::from),
            Key::Array(items) => Object::array(realm, items.iter()).value(),
        }
    }
}
