//! <https://html.spec.whatwg.org/#structuredserializeinternal>

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tine_js::{AnyGc, Kind, SharedContents};

use super::{Record, Serializable, Slot, call_glue, is_detached, refuse};
use crate::prelude::*;
use crate::streams;

/// Deeper data is refused, as it would exhaust the stack.
const MAX_DEPTH: usize = 1500;

pub(super) fn record_buffer(realm: Realm, buffer: Object) -> Result<Record> {
    if is_detached(buffer) {
        return refuse("A detached ArrayBuffer");
    }
    let limit = call_glue(realm, "growthLimit", &[buffer.value()]).or_else(|_| refuse("A SharedArrayBuffer"))?;
    Ok(Record::Buffer(buffer.with_bytes(|bytes| bytes.to_vec()).unwrap_or_default(), limit.as_number()))
}

fn record_shared(realm: Realm, contents: SharedContents) -> Result<Record> {
    match contents.is_mutable() && !GlobalScope::of(realm).policies().is_cross_origin_isolated {
        true => refuse("Without cross-origin isolation, a SharedArrayBuffer"),
        false => Ok(Record::Shared(Arc::new(contents))),
    }
}

pub(super) struct Writer {
    pub(super) realm: Realm,
    pub(super) records: Vec<Record>,
    /// The objects are held, as a getter's result could be freed and its address used again.
    pub(super) seen: FxHashMap<Object, (usize, Held<Object>)>,
}

impl Writer {
    pub(super) fn write(&mut self, value: Value, depth: usize) -> Result<Slot> {
        let object = match value.kind() {
            Kind::Undefined => return Ok(Slot::Undefined),
            Kind::Null => return Ok(Slot::Null),
            Kind::Boolean => return Ok(Slot::Boolean(value.to_boolean())),
            Kind::Number => return value.to_number(self.realm).map(Slot::Number),
            Kind::BigInt => return value.to_text(self.realm).map(Slot::BigInt),
            Kind::String => return value.to_utf16(self.realm).map(Slot::Text),
            Kind::Symbol => return refuse("A symbol"),
            Kind::Object => Object::from_js(self.realm, value)?,
        };
        if let Some((index, _)) = self.seen.get(&object) {
            return Ok(Slot::Object(*index));
        }
        if depth > MAX_DEPTH {
            return Err(Throw::range_error("Maximum call stack size exceeded"));
        }
        let index = self.reserve(object);
        self.records[index] = self.record(object, depth + 1)?;
        Ok(Slot::Object(index))
    }

    pub(super) fn reserve(&mut self, object: Object) -> usize {
        self.seen.insert(object, (self.records.len(), Held::new(object)));
        self.records.push(Record::Buffer(Vec::new(), None));
        self.records.len() - 1
    }

    fn record(&mut self, object: Object, depth: usize) -> Result<Record> {
        let realm = self.realm;
        if let Some(native) = AnyGc::from_value(object.value()) {
            let revive = inventory::iter::<Serializable>().find_map(|serializable| (serializable.capture)(&native));
            return revive.map_or_else(
                || refuse(&format!("{} object", native.interface_name())),
                |revive| Ok(Record::Platform(revive)),
            );
        }
        let has_class = || object.prototype().as_object().is_some_and(|prototype| !prototype.prototype().is_null());
        if object.is_plain() && has_class() && streams::inquire("isStream", object) {
            return refuse("A stream that is not transferred");
        }
        if object.is_plain() || object.is_array() && !object.is_proxy() {
            let array_length = object.is_array().then(|| object.get(realm, "length")).transpose()?;
            return Ok(Record::Plain {
                array_length,
                properties: self.properties(object, object.keys(realm)?, depth)?,
            });
        }
        if object.is_error() {
            return self.record_error(object, depth);
        }
        if object.is_array_buffer() {
            return SharedContents::of(object)
                .map_or_else(|| record_buffer(realm, object), |shared| record_shared(realm, shared));
        }
        let Some(description) = call_glue(realm, "describe", &[object.value()])?.as_object() else {
            if let Some(shared) = SharedContents::of(object) {
                return record_shared(realm, shared);
            }
            return refuse(&if object.is_callable() { object.value().to_text(realm)? } else { "#<Object>".into() });
        };
        let contents =
            (1..description.get(realm, "length")?).map(|index| self.write(description.get_index(realm, index)?, depth));
        let contents = contents.collect::<Result<_>>()?;
        Ok(Record::BuiltIn(description.get_index(realm, 0)?.to_text(realm)?, contents))
    }

    fn record_error(&mut self, error: Object, depth: usize) -> Result<Record> {
        let (realm, mut properties) = (self.realm, Vec::new());
        let name = error.get(realm, "name")?;
        for key in ["message", "stack", "cause"] {
            let Some(found) = call_glue(realm, "ownData", &[error.value(), Value::interned(key)])?.as_object() else {
                continue;
            };
            let value = found.get_index(realm, 0)?;
            let slot = if key == "message" { Slot::Text(value.to_utf16(realm)?) } else { self.write(value, depth)? };
            properties.push((key.into(), slot));
        }
        Ok(Record::Error { name, properties })
    }

    fn properties(&mut self, object: Object, keys: Vec<String>, depth: usize) -> Result<Vec<(String, Slot)>> {
        let mut properties = Vec::with_capacity(keys.len());
        for key in keys {
            let name = Value::string(&key);
            let value = object.get_key(self.realm, name)?;
            // An earlier getter may have deleted it.
            if !value.is_undefined() || object.has_own(self.realm, name)? {
                properties.push((key, self.write(value, depth)?));
            }
        }
        Ok(properties)
    }
}
