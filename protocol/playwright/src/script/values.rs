//! Values on their way between a client and a realm. They stay JSON text, since they may hold lone surrogates.

use serde_json::value::RawValue;
use tine_driver::values::{self, Dialect};
use tine_js::Object;

use super::{Handle, bindings, thrown_in};
use crate::prelude::*;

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
    values::revive(realm, parsed, handles.value(), binding.value()).map_err(thrown_in(realm))
}

pub fn serialize(realm: Realm, value: Value) -> Result<String> {
    values::serialize(realm, value, Dialect::Protocol).map_err(thrown_in(realm))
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
