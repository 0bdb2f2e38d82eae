//! <https://html.spec.whatwg.org/#safe-passing-of-structured-data>

mod reader;
mod writer;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use tine_js::{AnyGc, SharedContents, Utf16};

use self::reader::Reader;
use self::writer::{Writer, record_buffer};
use super::messaging::{MessagePort, PortEnds};
use crate::event_loop::locked;
use crate::prelude::*;
use crate::streams;
use crate::webidl::DOMException;

/// Makes a copy of a platform object, in any realm of any thread.
pub type Revive = Arc<dyn Fn(Realm) -> Value + Send + Sync>;

/// Makes an interface serializable. Register it with `submit!`.
pub struct Serializable {
    pub capture: fn(&AnyGc) -> Option<Revive>,
}

inventory::collect!(Serializable);

/// Makes an interface transferable. Register it with `submit!`.
pub struct Transferable {
    pub accepts: fn(&AnyGc) -> bool,
    /// Detaches the object.
    pub take: fn(&AnyGc) -> Result<Revive>,
}

inventory::collect!(Transferable);

fn transferable(object: Object) -> Option<(&'static Transferable, AnyGc)> {
    let native = AnyGc::from_value(object.value())?;
    Some((inventory::iter::<Transferable>().find(|kind| (kind.accepts)(&native))?, native))
}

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
    static SOURCE: &str = include_str!("built_ins.js");
    Realm::shared_glue(SOURCE)?.call_method(realm, name, arguments)
}

/// For a buffer or a view.
pub fn is_detached(source: Object) -> bool {
    call_glue(source.realm(), "isDetached", &[source.value()]).is_ok_and(Value::to_boolean)
}

pub fn time_of_date(date: Object) -> Result<f64> {
    call_glue(date.realm(), "timeOf", &[date.value()])?.to_number(date.realm())
}

fn refuse<T>(what: &str) -> Result<T> {
    Err(Throw::dom("DataCloneError", format!("{what} could not be cloned.")))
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
            let is_transferable = is_port
                || object.is_array_buffer()
                || transferable(object).is_some()
                || streams::inquire("isStream", object);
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
            } else if let Some((kind, native)) = transferable(object) {
                Record::Platform((kind.take)(&native)?)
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
