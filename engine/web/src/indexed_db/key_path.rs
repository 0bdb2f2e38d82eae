//! <https://w3c.github.io/IndexedDB/#key-path-construct>

use tine_js::Attributes;

use super::key::Key;
use crate::file_api::{Blob, File};
use crate::prelude::*;
use crate::webidl::require;

#[derive(Clone)]
pub enum KeyPath {
    One(String),
    Many(Vec<String>),
}

impl FromJs for KeyPath {
    fn from_js(realm: Realm, value: Value) -> Result<KeyPath> {
        Ok(match Either::from_js(realm, value)? {
            Either::Left(paths) => KeyPath::Many(paths),
            Either::Right(path) => KeyPath::One(path),
        })
    }
}

impl ToJs for &KeyPath {
    fn to_js(self, realm: Realm) -> Value {
        match self {
            KeyPath::One(path) => path.to_js(realm),
            KeyPath::Many(paths) => Object::array(realm, paths).value(),
        }
    }
}

pub fn own_property(object: Object, name: Value) -> Result<Option<Value>> {
    let realm = object.realm();
    object.has_own(realm, name)?.then(|| object.get_key(realm, name)).transpose()
}

fn is_identifier(name: &str) -> bool {
    use icu_properties::CodePointSetData;
    use icu_properties::props::{IdContinue, IdStart};
    name.starts_with(|c| "$_".contains(c) || CodePointSetData::new::<IdStart>().contains(c))
        && name.chars().all(|c| "$\u{200c}\u{200d}".contains(c) || CodePointSetData::new::<IdContinue>().contains(c))
}

/// One step of <https://w3c.github.io/IndexedDB/#evaluate-a-key-path-on-a-value>
fn member(realm: Realm, value: Value, name: &str) -> Result<Option<Value>> {
    if value.is_string() && name == "length" {
        return Ok(Some(value.to_utf16(realm)?.0.len().to_js(realm)));
    }
    let Some(object) = value.as_object() else { return Ok(None) };
    let attribute = Gc::<Blob>::from_value(value).and_then(|blob| match name {
        "size" => Some(blob.data.bytes.len().to_js(realm)),
        "type" => Some(Value::string(&blob.data.kind)),
        "name" => Some(Value::string(&blob.cast::<File>()?.name)),
        "lastModified" => Some(Value::number(blob.cast::<File>()?.last_modified)),
        _ => None,
    });
    Ok(attribute.or(own_property(object, Value::string(name))?).filter(|member| !member.is_undefined()))
}

fn follow(realm: Realm, value: Value, path: &str) -> Result<Option<Value>> {
    let mut names = path.split('.').filter(|name| !name.is_empty());
    names.try_fold(Some(value), |value, name| value.map_or(Ok(None), |value| member(realm, value, name)))
}

impl KeyPath {
    pub fn validate(&self) -> Result<()> {
        let is_valid = |path: &String| path.is_empty() || path.split('.').all(is_identifier);
        let is_valid = match self {
            KeyPath::One(path) => is_valid(path),
            KeyPath::Many(paths) => !paths.is_empty() && paths.iter().all(is_valid),
        };
        require(is_valid, "SyntaxError", "The keyPath argument contains an invalid key path.")
    }

    /// What the path leads to in a clone, which need not be a key.
    pub fn evaluate(&self, realm: Realm, clone: Value) -> Result<Option<Value>> {
        match self {
            KeyPath::One(path) => follow(realm, clone, path),
            KeyPath::Many(paths) => {
                let parts = paths.iter().map(|path| Ok(follow(realm, clone, path)?.map(Held::new)));
                Ok(parts.collect::<Result<Option<Vec<_>>>>()?.map(|parts| parts.to_js(realm)))
            }
        }
    }

    /// The object in a clone that takes a generated key, and the key's name there. Missing objects are made on the
    /// way: <https://w3c.github.io/IndexedDB/#inject-a-key-into-a-value-using-a-key-path>
    pub fn make_room(&self, realm: Realm, clone: Value) -> Result<(Object, &str)> {
        let refusal = || Throw::dom("DataError", "A generated key could not be inserted into the value.");
        let KeyPath::One(path) = self else { return Err(refusal()) };
        let mut names = path.split('.');
        let (mut holder, last) = clone.as_object().zip(names.next_back()).ok_or_else(refusal)?;
        for name in names {
            let inner = own_property(holder, Value::string(name))?.unwrap_or_else(|| Object::new(realm).value());
            holder.define(name, inner, Attributes::NONE);
            holder = inner.as_object().ok_or_else(refusal)?;
        }
        Ok((holder, last))
    }

    /// The keys under which an index lists a clone.
    pub fn index_keys(&self, realm: Realm, clone: Value, is_multi_entry: bool) -> Result<Vec<Key>> {
        let Some(value) = self.evaluate(realm, clone)? else { return Ok(Vec::new()) };
        match value.as_object().filter(|object| is_multi_entry && object.is_array()) {
            Some(array) => Key::convert_items(realm, array),
            None => Ok(Key::convert(realm, value)?.into_iter().collect()),
        }
    }
}
