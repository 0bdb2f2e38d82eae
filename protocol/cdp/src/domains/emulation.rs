//! <https://chromedevtools.github.io/devtools-protocol/tot/Emulation/>

use tine_web::browser::{Emulation, Viewport};
use tine_web::geolocation::Position;

use crate::prelude::*;

commands! {
    "Emulation.setDeviceMetricsOverride" => set_device_metrics,
    "Emulation.clearDeviceMetricsOverride" => async |session, _: NoParams| set_device_metrics(session, DeviceMetrics::default()).await,
    "Page.setFontFamilies" => set_font_families,
    "Emulation.setTimezoneOverride" => set_time_zone,
    "Emulation.setLocaleOverride" => set_locale,
    "Emulation.setGeolocationOverride" => set_position,
    "Emulation.clearGeolocationOverride" => set_position,
    "Emulation.setEmulatedMedia" => set_emulated_media,
    "Emulation.setUserAgentOverride" => set_user_agent,
    "Network.setUserAgentOverride" => set_user_agent,
    "Emulation.setTouchEmulationEnabled" => async |session: Rc<Session>, params: Enabled| change(&session, |emulation| emulation.has_touch = params.enabled),
    "Emulation.setScriptExecutionDisabled" => async |session: Rc<Session>, params: Disabled| change(&session, |emulation| emulation.blocks_scripts = params.value),
    "Page.setBypassCSP" => async |session: Rc<Session>, params: Enabled| change(&session, |emulation| emulation.bypasses_csp = params.enabled),
    // Every page behaves as the focused one.
    "Emulation.setFocusEmulationEnabled" => async |session: Rc<Session>, _: Enabled| session.page().map(|_| Done {}),
}

const MAX_DIMENSION: u32 = 10_000_000;

#[derive(Deserialize)]
pub struct Enabled {
    pub enabled: bool,
}

#[derive(Deserialize)]
struct Disabled {
    value: bool,
}

pub fn change(session: &Session, change: impl FnOnce(&mut Emulation)) -> Result<Done> {
    // A dedicated worker's requests go through its page.
    let of_worker = session.parent.as_ref().filter(|_| session.worker.is_some() && session.target.is_none());
    of_worker.map_or(session, |parent| parent).page()?.emulate(change);
    Ok(Done {})
}

/// A zero leaves the default.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
struct DeviceMetrics {
    width: u32,
    height: u32,
    device_scale_factor: f32,
    mobile: bool,
    screen_width: Option<u32>,
    screen_height: Option<u32>,
}

async fn set_device_metrics(session: Rc<Session>, metrics: DeviceMetrics) -> Result<Done> {
    if metrics.width.max(metrics.height) > MAX_DIMENSION || metrics.device_scale_factor < 0.0 {
        return Err(Error::invalid_params(format!(
            "width and height must be at most {MAX_DIMENSION}, and the scale not negative"
        )));
    }
    change(&session, |emulation| {
        let default = Viewport::default();
        emulation.viewport = Viewport {
            width: if metrics.width > 0 { metrics.width } else { default.width },
            height: if metrics.height > 0 { metrics.height } else { default.height },
            scale: if metrics.device_scale_factor > 0.0 { metrics.device_scale_factor } else { default.scale },
        };
        emulation.screen = metrics.screen_width.zip(metrics.screen_height);
        emulation.is_mobile = metrics.mobile;
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FontFamilies {
    font_families: std::collections::BTreeMap<String, String>,
}

/// Playwright asks for Chromium's default families, which Tine always uses.
async fn set_font_families(_: Rc<Session>, params: FontFamilies) -> Result<Done> {
    const DEFAULTS: [(&str, &str); 6] = [
        ("standard", "Times New Roman"),
        ("fixed", "Monospace"),
        ("serif", "Times New Roman"),
        ("sansSerif", "Arial"),
        ("cursive", "Comic Sans MS"),
        ("fantasy", "Impact"),
    ];
    match params.font_families.iter().find(|(generic, family)| !DEFAULTS.contains(&(generic, family))) {
        Some((generic, family)) => Err(Error::unsupported(&format!("{family} as the {generic} font family"))),
        None => Ok(Done {}),
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Region {
    timezone_id: String,
    locale: String,
}

async fn set_time_zone(session: Rc<Session>, params: Region) -> Result<Done> {
    match Some(params.timezone_id).filter(|name| !name.is_empty()) {
        Some(name) if !tine_js::regional::is_time_zone(&name) => {
            Err(Error::with_code(Error::INVALID_PARAMS, "Invalid timezone id"))
        }
        time_zone => change(&session, |emulation| emulation.time_zone = time_zone),
    }
}

async fn set_locale(session: Rc<Session>, params: Region) -> Result<Done> {
    change(&session, |emulation| emulation.locale = Some(params.locale.replace('_', "-")).filter(|tag| !tag.is_empty()))
}

#[derive(Deserialize)]
struct Coordinates {
    latitude: Option<f64>,
    longitude: Option<f64>,
    accuracy: Option<f64>,
}

async fn set_position(session: Rc<Session>, params: Coordinates) -> Result<Done> {
    let accuracy = params.accuracy.unwrap_or_default();
    let position =
        params.latitude.zip(params.longitude).map(|(latitude, longitude)| Position { latitude, longitude, accuracy });
    change(&session, |emulation| emulation.position = position)
}

#[derive(Deserialize)]
struct MediaFeature {
    name: String,
    #[serde(default)]
    value: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct EmulatedMedia {
    media: String,
    features: Vec<MediaFeature>,
}

async fn set_emulated_media(session: Rc<Session>, params: EmulatedMedia) -> Result<Done> {
    const KNOWN: [&str; 4] = ["prefers-color-scheme", "prefers-reduced-motion", "prefers-contrast", "forced-colors"];
    if let Some(unknown) =
        params.features.iter().find(|feature| !KNOWN.contains(&&*feature.name) && !feature.value.is_empty())
    {
        return Err(Error::unsupported(&format!("emulating the media feature {}", unknown.name)));
    }
    let is =
        |name: &str, value: &str| params.features.iter().any(|feature| feature.name == name && feature.value == value);
    change(&session, |emulation| {
        emulation.is_print = params.media == "print";
        emulation.forces_screen = params.media == "screen";
        emulation.prefers_dark = is("prefers-color-scheme", "dark");
        emulation.prefers_reduced_motion = is("prefers-reduced-motion", "reduce");
        emulation.prefers_contrast = is("prefers-contrast", "more");
        emulation.forces_colors = is("forced-colors", "active");
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct UserAgent {
    user_agent: String,
    accept_language: Option<String>,
    platform: Option<String>,
}

async fn set_user_agent(session: Rc<Session>, params: UserAgent) -> Result<Done> {
    change(&session, |emulation| {
        emulation.user_agent = Some(params.user_agent).filter(|agent| !agent.is_empty());
        (emulation.languages, emulation.platform) = (params.accept_language, params.platform);
    })
}
