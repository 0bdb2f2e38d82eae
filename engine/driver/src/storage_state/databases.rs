//! IndexedDB in a storage state.

use tine_js::{FromJs, Realm, Value};
use tine_web::browser::Context;
use tine_web::indexed_db::saving;
use url::Origin;

use crate::prelude::*;
use crate::script::describe;
use crate::values::{self, Dialect};

fn convert(realm: Realm, direction: &'static str, databases: Value) -> tine_js::Result<Value> {
    let encode = realm.function("", 1, |call| {
        values::serialize(call.realm(), call.argument(0), Dialect::Storage).map(|text| Value::string(&text))
    });
    let decode = realm
        .function("", 1, |call| values::revive(call.realm(), call.argument(0), Value::UNDEFINED, Value::UNDEFINED));
    let arguments = [databases, encode.value(), decode.value()];
    Realm::shared_glue(include_str!("databases.js"))?.call_method(realm, direction, &arguments)
}

pub fn save(context: &Context, origin: &Origin) -> Result<Vec<Json>> {
    let realm = Realm::pristine();
    let text = saving::save(realm, context, origin).and_then(|databases| convert(realm, "write", databases));
    let text = text.map_err(|thrown| describe(realm, &thrown))?.as_string().unwrap_or_default();
    serde_json::from_str(&text).map_err(|error| format!("Unable to serialize IndexedDB: {error}").into())
}

pub fn restore(context: &Context, origin: Origin, databases: &[Json]) -> Result<()> {
    let realm = Realm::pristine();
    convert(realm, "read", Value::string(&json!(databases).to_string()))
        .and_then(|databases| saving::restore(realm, context, origin, FromJs::from_js(realm, databases)?))
        .map_err(|thrown| format!("Unable to restore IndexedDB: {}", describe(realm, &thrown)).into())
}
