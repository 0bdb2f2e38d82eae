//! What a client asks for in its handshake.

use crate::Version;
use crate::prelude::*;

/// Gives a context's fork the context's number.
pub const CONTEXT_HEADER: &str = "x-tine-context";

/// Only Playwright's `connect()` sends it.
pub const BROWSER_HEADER: &str = "x-playwright-browser";

pub const EXPOSURE_HEADER: &str = "x-playwright-proxy";

/// The daemon adds this to the handshake if it learns no boots.
pub const NO_ADOPTION_HEADER: &str = "x-tine-no-adoption";

pub struct Admitted {
    pub version: Version,
    /// The rules of `exposeNetwork`.
    pub exposed: Option<String>,
    pub(super) profile: Option<String>,
    pub(super) adopts: bool,
    /// In other languages, the test and its socket are in different processes.
    pub(super) is_node: bool,
    /// Of the launch options, for each context that has none of its own.
    proxy: Option<Json>,
}

/// Fails with the refusal for the client.
pub fn admit(request: &http::Request<()>) -> Result<Admitted, String> {
    let header = |name: &str| request.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let query = |name: &str| {
        let mut pairs = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value)
    };
    let version = Version::from_user_agent(&header("user-agent").unwrap_or_default())?;
    if let Some(browser) = query("browser").or(header(BROWSER_HEADER)).filter(|browser| browser != "chromium") {
        return Err(format!(
            "This client asks for {browser}, and Tine stands in only for chromium. Run that project without Tine, \
             and choose the others with `--project`, as in `playwright test --project chromium`."
        ));
    }
    let exposed = header(EXPOSURE_HEADER).or(query("proxy")).filter(|rules| !rules.is_empty()).map(Into::into);
    let launch_options = header("x-playwright-launch-options").or(query("launch-options"));
    let proxy = launch_options.and_then(|text| serde_json::from_str::<Json>(&text).ok()?.get("proxy").cloned());
    let profile = query("profile").map(String::from);
    let is_node = header("user-agent").is_some_and(|agent| agent.contains(" node/"));
    Ok(Admitted {
        is_node,
        version,
        exposed,
        adopts: profile.is_none() && header(NO_ADOPTION_HEADER).is_none(),
        profile,
        proxy,
    })
}

impl Admitted {
    /// Adds to a `newContext` message what the launch options say.
    pub(super) fn complete_options(&self, message: &str) -> String {
        let complete = |proxy: &Json| {
            let mut message: Json = serde_json::from_str(message).ok()?;
            message.get_mut("params")?.as_object_mut()?.entry("proxy").or_insert(proxy.clone());
            Some(message.to_string())
        };
        self.proxy.as_ref().and_then(complete).unwrap_or_else(|| message.into())
    }
}
