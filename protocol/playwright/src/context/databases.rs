//! IndexedDB in a storage state.

use tine_js::{FromJs, Object};
use tine_web::indexed_db::saving;

use crate::prelude::*;
use crate::script::{thrown_in, values};

fn convert(direction: &'static str, databases: Value) -> Result<Value> {
    let realm = Realm::pristine();
    let failed = |error: Error| tine_js::Throw::Error(error.message);
    let encode = realm.function("", 1, move |call| {
        values::serialize(call.realm(), call.argument(0)).map(|text| Value::string(&text)).map_err(failed)
    });
    let decode = realm.function("", 1, move |call| {
        values::revive(call.realm(), call.argument(0), Object::new(call.realm())).map_err(failed)
    });
    let glue = Realm::shared_glue(include_str!("databases.js"));
    glue.and_then(|glue| glue.call_method(realm, direction, &[databases, encode.value(), decode.value()]))
        .map_err(thrown_in(realm))
}

/// Each origin that has databases, with those in the protocol's form.
pub(super) fn save(context: &Context) -> Result<Vec<(String, Vec<Json>)>> {
    let realm = Realm::pristine();
    let save_origin = |origin: url::Origin| {
        let text = convert("write", saving::save(realm, context, &origin).map_err(thrown_in(realm))?)?.as_string();
        let databases = serde_json::from_str(&text.unwrap_or_default())
            .map_err(|error| format!("Unable to serialize IndexedDB: {error}"))?;
        Ok((origin.ascii_serialization(), databases))
    };
    saving::origins(context).into_iter().map(save_origin).collect()
}

pub(super) fn restore(context: &Context, origin: &str, databases: &[Json]) -> Result<()> {
    let realm = Realm::pristine();
    let origin = Url::parse(origin)
        .map_err(|error| format!("The storage state's origin {origin} is invalid: {error}"))?
        .origin();
    let databases = convert("read", Value::string(&json!(databases).to_string()))?;
    let restored =
        FromJs::from_js(realm, databases).and_then(|databases| saving::restore(realm, context, origin, databases));
    restored.map_err(|thrown| format!("Unable to restore IndexedDB: {}", thrown_in(realm)(thrown).message).into())
}
