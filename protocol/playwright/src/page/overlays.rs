//! <https://playwright.dev/docs/api/class-page#page-add-locator-handler>

use tine_driver::overlays::{self, Handler};

use crate::prelude::*;

methods!(["Page"] {
    "registerLocatorHandler" => register,
    "unregisterLocatorHandler" => async |call: &Call, params: Params| Ok(overlays::remove(&*call.page()?, Id(params.uid))),
    "resolveLocatorHandlerNoReply" => resolve,
});

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    uid: u64,
    remove: bool,
    no_wait_after: bool,
}

async fn register(call: &Call, params: Params) -> Result<Json> {
    let (id, page, overlay) = (Id::next(), call.guid.clone(), Locator { is_strict: true, ..call.locator()? });
    let start = Box::new(move || page.emit("locatorHandlerTriggered", json!({ "uid": id.0 })));
    overlays::add(
        &*call.page()?,
        Handler { id, overlay, waits_until_hidden: !params.no_wait_after, start, is_running: Cell::new(false) },
    );
    Ok(json!({ "uid": id.0 }))
}

async fn resolve(call: &Call, params: Params) -> Result<()> {
    let page = call.page()?;
    overlays::finish(&page, Id(params.uid));
    if params.remove {
        overlays::remove(&page, Id(params.uid));
    }
    Ok(())
}
