//! <https://html.spec.whatwg.org/#safe-passing-of-structured-data>

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use tine_js::{AnyGc, Attributes, Kind, SharedContents, Utf16};

use super::messaging::{MessagePort, PortEnds};
use crate::event_loop::locked;
use crate::prelude::*;
use crate::streams;
use crate::webidl::DOMException;

/// Deeper data is refused, as it would exhaust the stack.
const MAX_DEPTH: usize = 1500;

/// Makes a copy of a platform object, in any realm of any thread.
pub type Revive = Arc<dyn Fn(Realm) -> Value + Send + Sync>;

/// Makes an interface serializable. Register it with `submit!`.
pub struct Serializable {
    pub capture: fn(&AnyGc) -> Option<Revive>,
}

inventory::collect!(Serializable);

/// Makes interfaces serializable whose natives are plain data. Derived interfaces come before their bases.
macro_rules! serializable_by_copy {
    ($($name:ty),*) => {
        tine_js::submit!($crate::html::structured_clone::Serializable {
            capture: |native| {
                $(if let Some(native) = native.cast::<$name>() {
                    let copy = std::sync::Mutex::new(<$name>::clone(&native));
                    return Some(std::sync::Arc::new(move |realm| $crate::event_loop::locked(&copy).clone().to_js(realm)));
                })*
                None
            },
        });
    };
}

pub(crate) use serializable_by_copy;

submit!(Serializable {
    capture: |native| {
        let (name, message) =
            native.cast::<DOMException>().map(|exception| (exception.name.clone(), exception.message.clone()))?;
        Some(Arc::new(move |realm| DOMException::thrown(realm, &name, &message)))
    },
});

/// A value, or with `Object` an index into the list of objects.
#[derive(Clone)]
enum Slot {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    BigInt(String),
    Text(Utf16),
    Object(usize),
}

#[derive(Clone)]
enum Record {
    Plain {
        array_length: Option<u32>,
        properties: Vec<(String, Slot)>,
    },
    Error {
        name: String,
        properties: Vec<(String, Slot)>,
    },
    /// With the size to which it may grow, if it is resizable.
    Buffer(Vec<u8>, Option<f64>),
    /// A built-in, with the items of a map or set, or else the arguments of its constructor.
    BuiltIn(String, Vec<Slot>),
    Platform(Revive),
    Shared(Arc<SharedContents>),
    /// An index into the transferred ports.
    Port(usize),
    /// A transferred stream's interface, and its share of the ports that follow the transferred ones.
    Stream(String, Range<usize>),
}

/// A value apart from any realm or thread.
pub struct Serialized {
    root: Slot,
    records: Vec<Record>,
    ports: Mutex<Vec<PortEnds>>,
    /// How many of the ports were in the transfer list.
    listed_ports: usize,
}

fn call_glue(realm: Realm, name: &'static str, arguments: &[Value]) -> Result<Value> {
    Realm::shared_glue(include_str!("structured_clone.js"))?.call_method(realm, name, arguments)
}

/// For a buffer or a view.
pub fn is_detached(source: Object) -> bool {
    call_glue(source.realm(), "isDetached", &[source.value()]).is_ok_and(Value::to_boolean)
}

pub fn time_of_date(date: Object) -> Result<f64> {
    call_glue(date.realm(), "timeOf", &[date.value()])?.to_number(date.realm())
}

fn record_buffer(realm: Realm, buffer: Object) -> Result<Record> {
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

fn refuse<T>(what: &str) -> Result<T> {
    Err(Throw::dom("DataCloneError", format!("{what} could not be cloned.")))
}

struct Writer {
    realm: Realm,
    records: Vec<Record>,
    /// The objects are held, as a getter's result could be freed and its address used again.
    seen: FxHashMap<Object, (usize, Held<Object>)>,
}

impl Writer {
    fn write(&mut self, value: Value, depth: usize) -> Result<Slot> {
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

    fn reserve(&mut self, object: Object) -> usize {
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

struct Reader<'a> {
    realm: Realm,
    records: &'a [Record],
    objects: Vec<Option<Held>>,
    ports: &'a [Gc<MessagePort>],
}

impl Reader<'_> {
    fn read(&mut self, slot: &Slot) -> Result<Value> {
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

/// Pipes a stream through new channels, one for each of its sides, and returns their far ends.
fn send_stream(stream: Object, kind: &str) -> Result<Vec<PortEnds>> {
    let (realm, sides) = (stream.realm(), if kind == "TransformStream" { 2 } else { 1 });
    let channels = (0..sides).map(|_| PortEnds::entangled()).map(|[near, far]| (MessagePort::new(realm, near), far));
    let (near, far): (Vec<_>, _) = channels.unzip();
    streams::call::<Value>(realm, "sendStream", &[stream.value(), near.to_js(realm)]).map(|_| far)
}

impl Serialized {
    pub fn new(realm: Realm, value: Value) -> Result<Serialized> {
        Serialized::with_transfer(realm, value, &[])
    }

    /// <https://html.spec.whatwg.org/#structuredserializeforstorage>
    pub fn for_storage(realm: Realm, value: Value) -> Result<Serialized> {
        let serialized = Serialized::new(realm, value)?;
        let is_shared = serialized.records.iter().any(|record| matches!(record, Record::Shared(_)));
        if is_shared { refuse("For storage, a shared buffer or a WebAssembly module") } else { Ok(serialized) }
    }

    /// <https://html.spec.whatwg.org/#structuredserializewithtransfer>
    pub fn with_transfer(realm: Realm, value: Value, transfer: &[Held<Object>]) -> Result<Serialized> {
        let mut writer = Writer { realm, records: Vec::new(), seen: FxHashMap::default() };
        let untransferable = |index| {
            Throw::dom("DataCloneError", format!("Value at index {index} is a duplicate or cannot be transferred."))
        };
        for (index, object) in transfer.iter().map(Held::get).enumerate() {
            let is_port = Gc::<MessagePort>::matches(object.value());
            let is_transferable = is_port || object.is_array_buffer() || streams::inquire("isStream", object);
            if writer.seen.contains_key(&object) || !is_transferable {
                return Err(untransferable(index));
            }
            writer.reserve(object);
        }
        let root = writer.write(value, 0)?;

        let listed_ports = transfer.iter().filter(|object| Gc::<MessagePort>::matches(object.get().value())).count();
        let (mut ports, mut stream_ports) = (Vec::new(), Vec::new());
        for (index, object) in transfer.iter().map(Held::get).enumerate() {
            writer.records[index] = if let Some(port) = Gc::<MessagePort>::from_value(object.value()) {
                ports.push(port.is_transferable().then(|| port.take_ends()).ok_or_else(|| untransferable(index))?);
                Record::Port(ports.len() - 1)
            } else if object.is_array_buffer() {
                let record = record_buffer(realm, object)?;
                call_glue(realm, "detach", &[object.value()])?;
                record
            } else {
                let kind =
                    streams::inquire::<Option<String>>("transferKind", object).ok_or_else(|| untransferable(index))?;
                let start = listed_ports + stream_ports.len();
                stream_ports.extend(send_stream(object, &kind)?);
                Record::Stream(kind, start..listed_ports + stream_ports.len())
            };
        }
        ports.extend(stream_ports);
        Ok(Serialized { root, records: writer.records, ports: Mutex::new(ports), listed_ports })
    }

    /// Roughly, in bytes. Platform objects count as empty.
    pub fn size(&self) -> usize {
        let of_slot = |slot: &Slot| size_of::<f64>() + if let Slot::Text(text) = slot { text.0.len() } else { 0 };
        let of_record = |record: &Record| match record {
            Record::Plain { properties, .. } | Record::Error { properties, .. } => {
                properties.iter().map(|(name, slot)| name.len() + of_slot(slot)).sum()
            }
            Record::Buffer(bytes, _) => bytes.len(),
            Record::BuiltIn(_, slots) => slots.iter().map(of_slot).sum(),
            Record::Platform(_) | Record::Shared(_) | Record::Port(_) | Record::Stream(..) => 0,
        };
        of_slot(&self.root) + self.records.iter().map(of_record).sum::<usize>()
    }

    pub fn restore(&self, realm: Realm) -> Result<Value> {
        self.restore_with_ports(realm).map(|(value, _)| value)
    }

    /// The transferred ports go to the first caller.
    pub fn restore_with_ports(&self, realm: Realm) -> Result<(Value, Vec<Gc<MessagePort>>)> {
        let ends = std::mem::take(&mut *locked(&self.ports));
        let mut ports: Vec<_> = ends.into_iter().map(|ends| MessagePort::new(realm, ends)).collect();
        let value = Reader { realm, records: &self.records, objects: vec![None; self.records.len()], ports: &ports }
            .read(&self.root)?;
        ports.truncate(self.listed_ports);
        Ok((value, ports))
    }
}

#[derive(Dictionary)]
pub struct StructuredSerializeOptions {
    pub transfer: Vec<Held<Object>>,
}

#[interface]
impl GlobalScope {
    fn structured_clone(&self, realm: Realm, value: Value, options: StructuredSerializeOptions) -> Result<Value> {
        Serialized::with_transfer(realm, value, &options.transfer)?
            .restore(self.existing_realm(realm.world()).unwrap_or(realm))
    }
}
