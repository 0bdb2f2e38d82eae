use http::HeaderMap;

/// Apps and libraries choose their code paths by this, and Tine means to take Chromium's.
pub const USER_AGENT: &str = concat!(
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/156.0.0.0 Safari/537.36 Tine/",
    env!("CARGO_PKG_VERSION"),
);

/// In CSS pixels.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// Device pixels for each CSS pixel.
    pub scale: f32,
}

impl Default for Viewport {
    fn default() -> Viewport {
        Viewport { width: 1280, height: 720, scale: 1.0 }
    }
}

/// The device and the preferences that a page sees.
#[derive(Clone, Default, Debug)]
pub struct Emulation {
    pub viewport: Viewport,
    /// The viewport's size, unless it is set.
    pub screen: Option<(u32, u32)>,
    pub is_mobile: bool,
    pub has_touch: bool,
    pub is_print: bool,
    /// Even a PDF is styled for the screen.
    pub forces_screen: bool,
    pub prefers_dark: bool,
    pub prefers_reduced_motion: bool,
    pub prefers_contrast: bool,
    pub forces_colors: bool,
    pub user_agent: Option<String>,
    /// As in an `Accept-Language` header.
    pub languages: Option<String>,
    /// For `Intl` and dates, as is `time_zone`. `None` is the system's.
    pub locale: Option<String>,
    pub time_zone: Option<String>,
    /// `None` while the position is unavailable.
    pub position: Option<crate::geolocation::Position>,
    pub extra_headers: HeaderMap,
    pub is_offline: bool,
    pub latency_ms: f64,
    /// In bytes a second, as is `upload_rate`.
    pub download_rate: Option<f64>,
    pub upload_rate: Option<f64>,
    pub bypasses_cache: bool,
    pub bypasses_csp: bool,
    pub bypasses_service_workers: bool,
    pub ignores_certificate_errors: bool,
    pub blocks_scripts: bool,
    pub platform: Option<String>,
}

impl Emulation {
    pub fn user_agent(&self) -> &str {
        self.user_agent.as_deref().unwrap_or(USER_AGENT)
    }

    pub fn languages(&self) -> &str {
        self.languages.as_deref().unwrap_or("en-US")
    }
}
