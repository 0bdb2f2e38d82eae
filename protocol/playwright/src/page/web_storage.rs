//! `page.localStorage` and `page.sessionStorage`.

use crate::prelude::*;
use crate::script::in_page;

methods!(["Page"] {
    "webStorageItems" => async |call: &Call, _: NoParams| Ok(json!({ "items": perform(call, "items")? })),
    "webStorageGetItem" => async |call: &Call, _: NoParams| Ok(json!({ "value": perform(call, "getItem")? })),
    "webStorageSetItem" => async |call: &Call, _: NoParams| perform(call, "setItem").map(drop),
    "webStorageRemoveItem" => async |call: &Call, _: NoParams| perform(call, "removeItem").map(drop),
    "webStorageClear" => async |call: &Call, _: NoParams| perform(call, "clear").map(drop),
});

fn perform(call: &Call, operation: &str) -> Result<Json> {
    let realm = call.realm()?;
    let result = in_page(realm, "useStorage", &[Value::string(operation), call.params_in(realm)?])?;
    Ok(result.to_json(realm).ok().flatten().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
}
