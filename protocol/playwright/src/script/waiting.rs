//! <https://playwright.dev/docs/api/class-frame#frame-wait-for-function>

use tine_web::html::rendering::FRAME_INTERVAL_MS;

use super::{Handle, Script, settle};
use crate::prelude::*;

methods!(["Frame"] { "waitForFunction" => wait_for_function });

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wait {
    polling_interval: Option<f64>,
    selector: Option<String>,
}

/// The function may look at the time, or count its own calls, so it is polled as the client has asked.
async fn wait_for_function(call: &Call, wait: Wait) -> Result<Json> {
    if let Some(interval) = wait.polling_interval.filter(|&interval| interval <= 0.0) {
        return Err(format!("Cannot poll with non-positive interval: {interval}").into());
    }
    let (progress, script) = (call.progress()?, call.params::<Script>()?);
    let locator = wait.selector.map(|_| call.locator()).transpose()?;
    locator.iter().for_each(|locator| locator.announce(progress));
    let mut kept: Option<(Held<Realm>, Held)> = None;
    loop {
        let element = locator
            .as_ref()
            .map(|locator| locator.one())
            .transpose()?
            .map(|found| found.map(tine_web::dom::tree::node));
        if element != Some(None) {
            let (own, element) = (call.realm()?, element.flatten());
            let realm = Held::new(
                element.as_ref().and_then(|element| element.window()).map_or(own, |window| window.main_realm()),
            );
            let argument = match kept.take().filter(|(old, _)| *old == realm) {
                Some((_, argument)) => argument,
                None => Held::new(script.argument(realm.get())?),
            };
            let value = script.run(realm.get(), element.map(|element| element.to_js(realm.get())), argument.get())?;
            if value.get().to_boolean() {
                match progress.race(settle(&realm, value)).await? {
                    Ok(value) if locator.is_none() => {
                        return Ok(json!({ "handle": Handle::create(realm.get(), value.get()) }));
                    }
                    Ok(value) if value.get().to_boolean() => return Ok(json!({})),
                    Err(error) if error.message != tine_driver::Error::NAVIGATED => return Err(error),
                    _ => {}
                }
            }
            kept = Some((realm, argument));
        }
        progress.sleep(wait.polling_interval.unwrap_or(FRAME_INTERVAL_MS)).await?;
    }
}
