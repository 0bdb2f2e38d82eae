//! The options of a context, and the methods that change them later.

use tine_web::browser::{Emulation, Viewport};
use tine_web::fetch::{Login, Network};
use tine_web::geolocation::Position;

use super::selector_engines::SelectorEngine;
use super::storage::SavedState;
use super::{all_pages, current};
use crate::prelude::*;
use crate::version::OneOrList;
use crate::wire::Size;

methods!(["BrowserContext"] {
    "setOffline" => async |_: &Call, params: Options| {
        current().options.borrow_mut().offline = params.offline;
        all_pages().iter().for_each(|page| page.emulate(|emulation| emulation.is_offline = params.offline));
        Ok(())
    },
    "setGeolocation" => async |_: &Call, params: Options| {
        params.check()?;
        current().options.borrow_mut().geolocation = params.geolocation;
        all_pages().iter().for_each(|page| page.emulate(|emulation| emulation.position = params.position()));
        Ok(())
    },
    "setHTTPCredentials" => async |_: &Call, params: Options| {
        current().options.borrow_mut().http_credentials = params.http_credentials;
        Ok(())
    },
    // Clients put the name into their selectors, so there is nothing to keep.
    "setTestIdAttributeName" => async |_: &Call, _: NoParams| Ok(()),
});

const MAX_VIEWPORT_SIDE: u32 = 10_000_000;

#[derive(Deserialize, Clone, Copy)]
pub struct Geolocation {
    longitude: f64,
    latitude: f64,
    accuracy: Option<f64>,
}

#[derive(Deserialize, Clone)]
pub struct Credentials {
    pub username: String,
    pub password: String,
    pub origin: Option<String>,
    /// `always` for the client's own requests to have them unasked.
    pub send: Option<String>,
}

#[derive(Deserialize, Clone)]
pub struct ProxyOptions {
    server: String,
    #[serde(default)]
    bypass: String,
    username: Option<String>,
    password: Option<String>,
}

/// What is left out stays as it is.
#[derive(Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase")]
pub struct MediaOptions {
    media: Option<String>,
    color_scheme: Option<String>,
    reduced_motion: Option<String>,
    forced_colors: Option<String>,
    contrast: Option<String>,
}

impl MediaOptions {
    pub fn apply(&self, emulation: &mut Emulation) {
        let settings = [
            (&self.media, "print", &mut emulation.is_print),
            (&self.media, "screen", &mut emulation.forces_screen),
            (&self.color_scheme, "dark", &mut emulation.prefers_dark),
            (&self.reduced_motion, "reduce", &mut emulation.prefers_reduced_motion),
            (&self.forced_colors, "active", &mut emulation.forces_colors),
            (&self.contrast, "more", &mut emulation.prefers_contrast),
        ];
        for (given, word, setting) in settings {
            *setting = given.as_ref().map_or(*setting, |given| given == word);
        }
    }
}

#[derive(Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    pub no_default_viewport: bool,
    viewport: Option<Size>,
    screen: Option<Size>,
    device_scale_factor: Option<f32>,
    is_mobile: bool,
    has_touch: bool,
    #[serde(flatten)]
    media: MediaOptions,
    #[serde(rename = "ignoreHTTPSErrors")]
    pub ignore_https_errors: bool,
    java_script_enabled: Option<bool>,
    #[serde(rename = "bypassCSP")]
    bypass_csp: bool,
    pub user_agent: Option<String>,
    pub locale: Option<String>,
    timezone_id: Option<String>,
    geolocation: Option<Geolocation>,
    pub offline: bool,
    http_credentials: Option<OneOrList<Credentials>>,
    #[serde(rename = "baseURL")]
    pub base_url: Option<String>,
    pub strict_selectors: bool,
    #[serde(rename = "extraHTTPHeaders")]
    pub(super) extra_headers: Vec<NameValue>,
    pub(super) permissions: Option<Vec<String>>,
    pub(super) accept_downloads: Option<String>,
    pub(super) service_workers: Option<String>,
    pub(super) storage_state: Option<SavedState>,
    pub(super) selector_engines: Vec<SelectorEngine>,
    proxy: Option<ProxyOptions>,

    record_video: Option<Json>,
    client_certificates: Vec<Json>,
    pierce_frames: bool,
}

pub fn check_viewport(size: Size) -> Result<()> {
    let is_allowed = size.width.max(size.height) <= MAX_VIEWPORT_SIDE;
    is_allowed
        .then_some(())
        .ok_or_else(|| format!("A viewport's width and height can be at most {MAX_VIEWPORT_SIDE}").into())
}

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        let refused = [
            ("recordVideo", self.record_video.is_some()),
            ("clientCertificates", !self.client_certificates.is_empty()),
            ("pierceFrames", self.pierce_frames),
        ];
        if let Some((name, _)) = refused.iter().find(|option| option.1) {
            return Err(Error::unsupported(format!("the context option {name}")));
        }
        for (name, is_given) in
            [("deviceScaleFactor", self.device_scale_factor.is_some()), ("isMobile", self.is_mobile)]
        {
            if self.no_default_viewport && is_given {
                return Err(format!("\"{name}\" option is not supported with null \"viewport\"").into());
            }
        }
        if let Some(name) = self.timezone_id.as_ref().filter(|name| !tine_js::regional::is_time_zone(name)) {
            return Err(format!("Invalid timezone ID: {name}").into());
        }
        self.viewport.into_iter().try_for_each(check_viewport)?;
        let Some(place) = self.position() else { return Ok(()) };
        let limits = [
            ("longitude", place.longitude, -180.0..=180.0),
            ("latitude", place.latitude, -90.0..=90.0),
            ("accuracy", place.accuracy, 0.0..=f64::INFINITY),
        ];
        match limits.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, _, range)) => Err(format!(
                "geolocation.{name}: precondition {} <= {} <= {} failed.",
                range.start(),
                name.to_uppercase(),
                range.end()
            )
            .into()),
            None => Ok(()),
        }
    }

    fn position(&self) -> Option<Position> {
        self.geolocation.map(|Geolocation { longitude, latitude, accuracy }| Position {
            latitude,
            longitude,
            accuracy: accuracy.unwrap_or(0.0),
        })
    }

    /// What the options leave open stays as a profile has set it.
    pub fn apply(&self, emulation: &mut Emulation) {
        let Viewport { width, height, scale } = emulation.viewport;
        let Size { width, height } = self.viewport.unwrap_or(Size { width, height });
        emulation.viewport =
            Viewport { width, height, scale: self.device_scale_factor.filter(|&scale| scale > 0.0).unwrap_or(scale) };
        emulation.screen = self.screen.map(|screen| (screen.width, screen.height));
        (emulation.is_mobile, emulation.has_touch) = (self.is_mobile, self.has_touch);
        self.media.apply(emulation);
        emulation.ignores_certificate_errors = self.ignore_https_errors;
        emulation.blocks_scripts = self.java_script_enabled == Some(false);
        emulation.bypasses_csp = self.bypass_csp;
        emulation.user_agent = self.user_agent.clone().or(emulation.user_agent.take());
        emulation.languages = self.locale.clone().or(emulation.languages.take());
        emulation.locale = self.locale.clone().or(emulation.locale.take());
        emulation.time_zone = self.timezone_id.clone().or(emulation.time_zone.take());
        (emulation.position, emulation.is_offline) = (self.position(), self.offline);
    }

    pub(super) fn set_proxy(&self, context: &Context) -> Result<()> {
        let proxy =
            self.proxy.as_ref().map(|proxy| tine_net::Proxy::parse(&proxy.server, &proxy.bypass)).transpose()?;
        proxy.map(|proxy| Network::of(context).proxy.set(proxy.into()));
        Ok(())
    }

    pub fn proxy_login(&self) -> Option<Login> {
        let proxy = self.proxy.clone()?;
        Some(Login { username: proxy.username?, password: proxy.password.unwrap_or_default() })
    }

    pub fn credentials_for(&self, url: &Url) -> Option<Credentials> {
        let origin = url.origin().ascii_serialization();
        let applies = |given: &Credentials| given.origin.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(&origin));
        self.http_credentials.clone()?.into_list().into_iter().find(applies)
    }

    pub fn resolve_for_goto(&self, address: &str) -> Option<Url> {
        let lacks_scheme = address.starts_with("localhost") || address.starts_with("127.0.0.1");
        if lacks_scheme { self.resolve(&format!("http://{address}")) } else { self.resolve(address) }
    }

    /// What the trace viewer shows of them.
    pub fn summary(&self) -> Json {
        json!({
            "viewport": self.viewport,
            "deviceScaleFactor": self.device_scale_factor,
            "isMobile": self.is_mobile,
            "userAgent": self.user_agent,
            "baseURL": self.base_url,
        })
    }

    /// Against `baseURL`.
    pub fn resolve(&self, address: &str) -> Option<Url> {
        let base = self.base_url.as_ref().and_then(|base| Url::parse(base).ok());
        Url::options().base_url(base.as_ref()).parse(address).ok()
    }
}
