//! The parameters that Tine cannot honour. A command that uses one fails with its name.

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use crate::prelude::*;

/// A value that asks for nothing, in JSON.
const EMPTY: [&str; 6] = ["null", "false", "0", "0.0", "\"\"", "[]"];

/// Each name, with a further value that Tine does honour, if there is one.
fn refused_by(method: &str) -> &'static [(&'static str, &'static str)] {
    match method {
        "Browser.setPermission" => &[("embeddedOrigin", "")],
        "DOM.getNodeForLocation" => &[("ignorePointerEventsNone", "")],
        "Emulation.setDeviceMetricsOverride" => &[("viewport", ""), ("displayFeature", ""), ("devicePosture", "")],
        "Emulation.setGeolocationOverride" => {
            &[("altitude", ""), ("altitudeAccuracy", ""), ("heading", ""), ("speed", "")]
        }
        "Emulation.setTouchEmulationEnabled" => &[("maxTouchPoints", "1")],
        "Fetch.continueRequest" => &[("interceptResponse", "")],
        "Fetch.fulfillRequest" => &[("binaryResponseHeaders", "")],
        "Input.dispatchMouseEvent" => {
            &[("pointerType", "\"mouse\""), ("tiltX", ""), ("tiltY", ""), ("twist", ""), ("tangentialPressure", "")]
        }
        "Network.emulateNetworkConditions" => {
            &[("packetLoss", ""), ("packetQueueLength", ""), ("packetReordering", "")]
        }
        "Page.enable" => &[("enableFileChooserOpenedEvent", "")],
        "Page.navigate" => &[("referrerPolicy", "\"unsafeUrl\"")],
        "Page.reload" => &[("scriptToEvaluateOnLoad", "")],
        "Page.setInterceptFileChooserDialog" => &[("cancel", "")],
        "Performance.enable" => &[("timeDomain", "\"timeTicks\"")],
        "Runtime.callFunctionOn" | "Runtime.evaluate" => {
            &[("throwOnSideEffect", ""), ("timeout", ""), ("replMode", ""), ("serializationOptions", "")]
        }
        "Runtime.getProperties" => &[("accessorPropertiesOnly", ""), ("nonIndexedPropertiesOnly", "")],
        "Target.createBrowserContext" => &[("originsWithUniversalNetworkAccess", "")],
        "Target.createTarget" => &[("forTab", ""), ("hidden", "")],
        _ => &[],
    }
}

pub fn check(method: &str, params: &str) -> Result<()> {
    let refused = refused_by(method);
    if refused.is_empty() {
        return Ok(());
    }
    let given: FxHashMap<&str, &RawValue> = serde_json::from_str(params).unwrap_or_default();
    let is_used = |(name, honoured): &&(&str, &str)| {
        given.get(name).is_some_and(|value| value.get() != *honoured && !EMPTY.contains(&value.get()))
    };
    refused.iter().find(is_used).map_or(Ok(()), |(name, _)| Err(Error::unsupported(&format!("{name} in {method}"))))
}
