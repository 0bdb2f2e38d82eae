//! <https://html.spec.whatwg.org/#structureddeserialize>

use tine_js::Attributes;

use super::{Record, Slot, call_glue};
use crate::html::messaging::MessagePort;
use crate::prelude::*;
use crate::streams;

pub(super) struct Reader<'a> {
    pub realm: Realm,
    pub records: &'a [Record],
    pub objects: Vec<Option<Held>>,
    pub ports: &'a [Gc<MessagePort>],
}

impl Reader<'_> {
    pub fn read(&mut self, slot: &Slot) -> Result<Value> {
        Ok(match slot {
            Slot::Undefined => Value::UNDEFINED,
            Slot::Null => Value::NULL,
            Slot::Boolean(flag) => (*flag).into(),
            Slot::Number(number) => Value::number(*number),
            Slot::BigInt(digits) => call_glue(self.realm, "toBigInt", &[Value::string(digits)])?,
            Slot::Text(text) => Value::string_from_utf16(&text.0),
            Slot::Object(index) => match &self.objects[*index] {
                Some(object) => object.get(),
                None => self.revive(*index)?,
            },
        })
    }

    fn construct(&mut self, name: &str, arguments: &[Slot]) -> Result<Value> {
        let arguments =
            arguments.iter().map(|slot| self.read(slot)).collect::<Result<smallvec::SmallVec<[Value; 3]>>>()?;
        if name == "Date" {
            // Fake clocks replace the constructor.
            return Ok(Object::date(self.realm, arguments[0].to_number(self.realm)?).value());
        }
        let constructor = Object::from_js(self.realm, self.realm.global().get_key(self.realm, Value::string(name))?)?;
        constructor.construct(self.realm, &arguments).map(Value::from)
    }

    fn revive(&mut self, index: usize) -> Result<Value> {
        const ERRORS: [&str; 6] = ["EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"];
        let (realm, record) = (self.realm, &self.records[index]);
        let value = match record {
            Record::Plain { array_length: None, .. } => Object::new(realm).value(),
            Record::Plain { array_length: Some(_), .. } => Object::array::<Value>(realm, []).value(),
            Record::Error { name, .. } => {
                self.construct(if ERRORS.contains(&name.as_str()) { name } else { "Error" }, &[])?
            }
            Record::Buffer(bytes, None) => Object::array_buffer(realm, bytes)?.value(),
            Record::Buffer(bytes, Some(limit)) => {
                let options = Object::new(realm).with(realm, "maxByteLength", *limit);
                let buffer = realm
                    .global()
                    .get::<Object>(realm, "ArrayBuffer")?
                    .construct(realm, &[bytes.len().to_js(realm), options.value()])?;
                buffer.with_bytes(|target| target.iter_mut().zip(bytes).for_each(|(target, byte)| *target = *byte));
                buffer.value()
            }
            Record::Stream(kind, ports) => {
                let ports = Object::array(realm, self.ports.get(ports.clone()).unwrap_or_default());
                streams::call(realm, "receiveStream", &[Value::string(kind), ports.value()])?
            }
            Record::BuiltIn(name, _) if name == "Map" || name == "Set" => self.construct(name, &[])?,
            Record::BuiltIn(name, arguments) => self.construct(name, arguments)?,
            Record::Platform(revive) => revive(realm),
            Record::Shared(contents) => contents.to_object(realm)?.value(),
            Record::Port(port) => self.ports.get(*port).to_js(realm),
        };
        self.objects[index] = Some(Held::new(value));
        self.fill(value, record)?;
        Ok(value)
    }

    fn fill(&mut self, value: Value, record: &Record) -> Result<()> {
        let realm = self.realm;
        let (properties, attributes) = match record {
            Record::Plain { properties, .. } => (properties, Attributes::NONE),
            Record::Error { properties, .. } => (properties, Attributes::HIDDEN),
            Record::BuiltIn(name, entries) if name == "Map" => {
                return entries.chunks(2).try_for_each(|entry| {
                    call_glue(realm, "setEntry", &[value, self.read(&entry[0])?, self.read(&entry[1])?]).map(drop)
                });
            }
            Record::BuiltIn(name, items) if name == "Set" => {
                return items
                    .iter()
                    .try_for_each(|item| call_glue(realm, "addItem", &[value, self.read(item)?]).map(drop));
            }
            _ => return Ok(()),
        };
        let object = Object::from_js(realm, value)?;
        for (key, slot) in properties {
            object.define(key.as_str(), self.read(slot)?, attributes);
        }
        match record {
            Record::Plain { array_length: Some(length), .. } => object.set(realm, "length", *length),
            _ => Ok(()),
        }
    }
}
