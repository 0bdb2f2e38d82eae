//! Remote objects: descriptions of values, and handles to them.

use serde_json::value::RawValue;
use tine_js::{AnyGc, FromJs, Kind, Object};
use tine_web::dom::Node;

use super::contexts::{self, ExecutionContext, find_context};
use crate::prelude::*;

commands! {
    "Runtime.releaseObject" => release_object,
    "Runtime.releaseObjectGroup" => release_object_group,
    "Runtime.getProperties" => get_properties,
}

pub struct Handle {
    pub value: Held,
    pub(super) context: u64,
    pub(super) group: Option<String>,
}

#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct RemoteObject {
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    subtype: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    class_name: Option<String>,
    /// Raw, since a JS string may hold what a Rust string cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unserializable_value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    object_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preview: Option<Json>,
}

pub(super) fn inspect<T: FromJs>(realm: Realm, method: &'static str, arguments: &[Value]) -> Result<T> {
    let result =
        Realm::shared_glue(include_str!("inspect.js")).and_then(|glue| glue.call_method(realm, method, arguments));
    result
        .and_then(|value| T::from_js(realm, value))
        .map_err(|thrown| Error::new(thrown.to_value(realm).to_text(realm).unwrap_or_default()))
}

fn split_id(object_id: &str) -> Result<(Rc<ExecutionContext>, u64)> {
    let numbers = object_id.split_once('.').and_then(|(context, serial)| context.parse().ok().zip(serial.parse().ok()));
    let (context, serial) = numbers.ok_or("Invalid remote object id")?;
    Ok((find_context(context)?, serial))
}

pub fn find_object(object_id: &str) -> Result<Rc<Handle>> {
    let (context, serial) = split_id(object_id)?;
    context.handles.borrow().get(&serial).cloned().ok_or_else(|| "Could not find object with given id".into())
}

/// What script cannot tell about an object without running the page's code.
fn known_kind(object: Object) -> &'static str {
    match AnyGc::from_value(object.value()) {
        Some(native) if native.is::<Node>() => "node",
        Some(native) if native.interface_name() == "DOMException" => "error",
        Some(_) => "other",
        None if object.is_proxy() => "proxy",
        None if object.is_plain() => "other",
        None => object.value().as_promise().map_or("", |_| "promise"),
    }
}

fn type_of(value: Value) -> &'static str {
    match value.kind() {
        Kind::Undefined => "undefined",
        Kind::Boolean => "boolean",
        Kind::Number => "number",
        Kind::String => "string",
        Kind::Symbol => "symbol",
        Kind::BigInt => "bigint",
        Kind::Object if value.as_function().is_some() => "function",
        Kind::Object | Kind::Null => "object",
    }
}

impl RemoteObject {
    /// Without a handle.
    fn new(realm: Realm, value: Value) -> RemoteObject {
        let mut remote = RemoteObject { r#type: type_of(value), ..Default::default() };
        let text = || value.to_text(realm).unwrap_or_default();
        match (value.kind(), value.as_number()) {
            (Kind::Undefined, _) => {}
            (Kind::BigInt, _) => remote.unserializable_value = Some(text() + "n"),
            (_, Some(number)) if number == 0.0 && number.is_sign_negative() => {
                remote.unserializable_value = Some("-0".into())
            }
            (_, Some(number)) if !number.is_finite() => remote.unserializable_value = Some(text()),
            (Kind::Object | Kind::Symbol, _) => {
                let kind = Value::interned(value.as_object().map_or("", known_kind));
                let mut parts =
                    inspect::<Vec<Option<String>>>(realm, "describe", &[value, kind]).unwrap_or_default().into_iter();
                [remote.subtype, remote.class_name, remote.description] =
                    std::array::from_fn(|_| parts.next().flatten());
            }
            (kind, number) => {
                remote.value = value.to_json(realm).ok().flatten().and_then(|json| RawValue::from_string(json).ok());
                remote.subtype = (kind == Kind::Null).then(|| "null".into());
                remote.description = number.map(|_| text());
            }
        }
        remote.description = remote.description.or(remote.unserializable_value.clone());
        remote
    }

    pub(super) fn by_value(realm: Realm, value: Value) -> Result<RemoteObject> {
        if !matches!(value.kind(), Kind::Object | Kind::Symbol) {
            return Ok(RemoteObject::new(realm, value));
        }
        let json = RawValue::from_string(inspect(realm, "toJson", &[value])?)
            .map_err(|error| Error::new(error.to_string()))?;
        Ok(RemoteObject { r#type: type_of(value), value: Some(json), ..Default::default() })
    }

    /// Adds the first few properties, from which clients make a console message's text.
    pub(super) fn with_preview(mut self, realm: Realm, value: Value) -> RemoteObject {
        if self.r#type != "object" || value.is_null() || matches!(self.subtype.as_deref(), Some("node" | "proxy")) {
            return self;
        }
        let preview_of = |pair: &Vec<Held>| {
            let (name, item) = (pair[0].get().as_string(), pair[1].get());
            let remote = RemoteObject::new(realm, item);
            let text = if remote.r#type == "function" {
                Some(String::new())
            } else {
                remote.description.or_else(|| item.to_text(realm).ok())
            };
            let mut property = json!({ "name": name, "type": remote.r#type, "value": text });
            remote.subtype.into_iter().for_each(|subtype| property["subtype"] = subtype.into());
            property
        };
        let properties: Json = inspect::<Vec<Vec<Held>>>(realm, "previewed", &[value])
            .unwrap_or_default()
            .iter()
            .map(preview_of)
            .collect();
        let mut preview =
            json!({ "type": "object", "description": self.description, "overflow": false, "properties": properties });
        self.subtype.iter().for_each(|subtype| preview["subtype"] = subtype.as_str().into());
        self.preview = Some(preview);
        self
    }
}

/// A remote object without a handle. `with_preview` adds its first few properties.
pub fn describe_value(realm: Realm, value: Value, with_preview: bool) -> Json {
    let remote = RemoteObject::new(realm, value);
    serde_json::to_value(if with_preview { remote.with_preview(realm, value) } else { remote }).unwrap_or_default()
}

impl ExecutionContext {
    /// Describes a value, and keeps it for the client unless it is a primitive.
    pub fn describe(&self, value: Value, group: Option<&str>) -> RemoteObject {
        let mut remote = RemoteObject::new(self.realm.get(), value);
        if matches!(value.kind(), Kind::Object | Kind::Symbol) {
            let (serial, handle) =
                (Id::next().0, Handle { value: Held::new(value), context: self.id, group: group.map(Into::into) });
            self.handles.borrow_mut().insert(serial, Rc::new(handle));
            remote.object_id = Some(format!("{}.{serial}", self.id));
        }
        remote
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ObjectParams {
    object_id: String,
    #[serde(default)]
    own_properties: bool,
}

async fn release_object(_: Rc<Session>, params: ObjectParams) -> Result<Done> {
    let (context, serial) = split_id(&params.object_id)?;
    context.handles.borrow_mut().remove(&serial);
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GroupParams {
    object_group: String,
}

async fn release_object_group(_: Rc<Session>, params: GroupParams) -> Result<Done> {
    for context in contexts::all() {
        context.handles.borrow_mut().retain(|_, handle| handle.group.as_ref() != Some(&params.object_group));
    }
    Ok(Done {})
}

#[derive(tine_js::Dictionary)]
struct FoundProperty {
    name: String,
    value: Held,
    get: Held,
    set: Held,
    is_data: bool,
    is_own: bool,
    writable: bool,
    configurable: bool,
    enumerable: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Property {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<RemoteObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    get: Option<RemoteObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<RemoteObject>,
    writable: bool,
    configurable: bool,
    enumerable: bool,
    is_own: bool,
}

#[derive(Serialize)]
struct Properties {
    result: Vec<Property>,
}

async fn get_properties(_: Rc<Session>, params: ObjectParams) -> Result<Properties> {
    let handle = find_object(&params.object_id)?;
    let context = find_context(handle.context)?;
    let found: Vec<FoundProperty> =
        inspect(context.realm.get(), "properties", &[handle.value.get(), params.own_properties.into()])?;
    let describe =
        |value: Held, is_present: bool| is_present.then(|| context.describe(value.get(), handle.group.as_deref()));
    let to_property = |FoundProperty { name, value, get, set, is_data, is_own, writable, configurable, enumerable }| {
        let (value, get, set) = (describe(value, is_data), describe(get, !is_data), describe(set, !is_data));
        Property { name, value, get, set, writable, configurable, enumerable, is_own }
    };
    Ok(Properties { result: found.into_iter().map(to_property).collect() })
}
