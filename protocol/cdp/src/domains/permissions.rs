//! The permission methods of the Browser domain.

use tine_web::permissions::{Decision, PermissionState, decide};
use url::{Origin, Url};

use super::target::find_context;
use crate::prelude::*;

commands! {
    "Browser.grantPermissions" => grant,
    "Browser.setPermission" => set,
    "Browser.resetPermissions" => async |_, params: Params| params.apply(|decisions, _| decisions.clear()),
}

#[derive(Deserialize)]
struct Descriptor {
    name: String,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    permissions: Vec<String>,
    permission: Option<Descriptor>,
    setting: String,
    origin: Option<String>,
    browser_context_id: Option<String>,
}

impl Params {
    fn apply(&self, change: impl FnOnce(&mut Vec<Decision>, Option<Origin>)) -> Result<Done> {
        let url = self
            .origin
            .as_deref()
            .filter(|origin| *origin != "*")
            .map(Url::parse)
            .transpose()
            .map_err(Error::invalid_params)?;
        decide(&*find_context(self.browser_context_id.as_deref())?, |decisions| {
            change(decisions, url.map(|url| url.origin()))
        });
        Ok(Done {})
    }
}

/// From the protocol's name to the web's.
fn web_names(permission: &str) -> Vec<&str> {
    vec![match permission {
        "audioCapture" => "microphone",
        "videoCapture" => "camera",
        "backgroundSync" => "background-sync",
        "clipboardReadWrite" => "clipboard-read",
        "clipboardSanitizedWrite" => "clipboard-write",
        "durableStorage" => "persistent-storage",
        "localFonts" => "local-fonts",
        "paymentHandler" => "payment-handler",
        "storageAccess" => "storage-access",
        "wakeLockScreen" => "screen-wake-lock",
        "midiSysex" => "midi",
        "sensors" => return vec!["accelerometer", "gyroscope", "magnetometer"],
        same => same,
    }]
}

/// Denies all others.
async fn grant(_: Rc<Session>, params: Params) -> Result<Done> {
    params.apply(|decisions, origin| {
        decisions.push(Decision { origin: origin.clone(), name: None, state: PermissionState::Denied });
        let granted =
            |name: &str| Decision { origin: origin.clone(), name: Some(name.into()), state: PermissionState::Granted };
        decisions.extend(params.permissions.iter().flat_map(|name| web_names(name)).map(granted));
    })
}

async fn set(_: Rc<Session>, params: Params) -> Result<Done> {
    let (descriptor, state) = params
        .permission
        .as_ref()
        .zip(PermissionState::parse(&params.setting))
        .ok_or_else(|| Error::invalid_params("permission and setting are required"))?;
    params.apply(|decisions, origin| decisions.push(Decision { origin, name: Some(descriptor.name.clone()), state }))
}
