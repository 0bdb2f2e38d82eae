//! Values on their way between a client and a realm. They stay JSON text, since they may hold lone surrogates.

use serde_json::value::RawValue;
use tine_js::{AnyGc, FromJs, Object};
use tine_web::dom::{Document, Node};

use super::{Handle, bindings, thrown_in};
use crate::prelude::*;

pub fn glue<T: FromJs>(realm: Realm, function: &'static str, arguments: &[Value]) -> Result<T> {
    let result =
        Realm::shared_glue(include_str!("values.js")).and_then(|glue| glue.call_method(realm, function, arguments));
    result.and_then(|value| T::from_js(realm, value)).map_err(thrown_in(realm))
}

#[derive(Deserialize)]
pub struct Argument {
    pub value: Box<RawValue>,
    handles: Vec<Guid>,
}

impl Argument {
    pub fn revive(&self, realm: Realm) -> Result<Value> {
        let handles = self.handles.iter().map(|guid| guid.find::<Handle>()?.value_in(realm).map(Held::new));
        let handles = Object::array(realm, handles.collect::<Result<Vec<Held>>>()?);
        revive(realm, realm.parse_json(self.value.get()).map_err(thrown_in(realm))?, handles)
    }
}

pub fn revive(realm: Realm, parsed: Value, handles: Object) -> Result<Value> {
    let binding =
        realm.function("", 1, |call| Ok(bindings::function(call.realm(), &call.convert::<String>(0)?).value()));
    glue::<Held>(realm, "revive", &[parsed, realm.global().value(), handles.value(), binding.value()])
        .map(|value| value.get())
}

fn classify(object: Object) -> &'static str {
    match AnyGc::from_value(object.value()) {
        Some(native) if native.is::<Document>() => "Document",
        Some(native) if native.is::<Node>() => "Node",
        Some(native) => match native.interface_name() {
            "Window" | "CrossOriginWindow" => "Window",
            "URL" => "URL",
            "DOMException" => "Error",
            _ => "plain",
        },
        None if object.is_error() => "Error",
        None if object.is_date() => "Date",
        None if object.is_plain() => "plain",
        None => "",
    }
}

pub fn serialize(realm: Realm, value: Value) -> Result<String> {
    static CLASSIFY: Local<Held<Object>> = Local::new(|| {
        Held::new(
            Realm::pristine()
                .function("", 1, |call| Ok(Value::interned(call.argument(0).as_object().map_or("", classify)))),
        )
    });
    glue(realm, "serialize", &[value, CLASSIFY.get().get().value()])
}

pub fn reply(realm: Realm, value: Value) -> Result<Reply> {
    Ok(Reply(format!("{{\"value\":{}}}", serialize(realm, value)?)))
}

/// What the driver has found, in the protocol's form.
pub fn from_json(value: &Json) -> Json {
    match value {
        Json::Null => json!({ "v": "null" }),
        Json::Bool(truth) => json!({ "b": truth }),
        Json::Number(number) => json!({ "n": number }),
        Json::String(text) => json!({ "s": text }),
        Json::Array(items) => json!({ "a": items.iter().map(from_json).collect::<Json>(), "id": 1 }),
        Json::Object(fields) => {
            json!({ "o": fields.iter().map(|(key, value)| json!({ "k": key, "v": from_json(value) })).collect::<Json>(), "id": 1 })
        }
    }
}
