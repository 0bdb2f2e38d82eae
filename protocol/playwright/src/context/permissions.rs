//! <https://playwright.dev/docs/api/class-browsercontext#browser-context-grant-permissions>

use tine_web::permissions::{Decision, PermissionState, decide};
use url::Origin;

use crate::prelude::*;

methods!(["BrowserContext"] {
    "grantPermissions" => async |call: &Call, Grant { permissions, origin }: Grant| {
        let url = origin.filter(|origin| origin != "*").map(|origin| Url::parse(&origin)).transpose();
        grant(&*call.subject()?, &permissions, url.map_err(|_| "Invalid URL")?.map(|url| url.origin()))
    },
    "clearPermissions" => async |call: &Call, _: NoParams| Ok(decide(&*call.subject()?, Vec::clear)),
});

#[rustfmt::skip]
const NAMES: [&str; 17] = [
    "accelerometer", "ambient-light-sensor", "background-sync", "camera", "clipboard-read", "clipboard-write", "geolocation",
    "gyroscope", "local-fonts", "local-network-access", "magnetometer", "microphone", "midi", "midi-sysex", "notifications",
    "payment-handler", "storage-access",
];

#[derive(Deserialize)]
struct Grant {
    permissions: Vec<String>,
    origin: Option<String>,
}

/// Denies those that have never been granted.
pub(super) fn grant(context: &Context, names: &[String], origin: Option<Origin>) -> Result<()> {
    if let Some(unknown) = names.iter().find(|name| !NAMES.contains(&name.as_str()) && *name != "screen-wake-lock") {
        return Err(format!("Unknown permission: {unknown}").into());
    }
    decide(context, |decisions| {
        decisions.insert(0, Decision { origin: origin.clone(), name: None, state: PermissionState::Denied });
        decisions.extend(names.iter().map(|name| Decision {
            origin: origin.clone(),
            name: Some(name.clone()),
            state: PermissionState::Granted,
        }));
    });
    Ok(())
}
