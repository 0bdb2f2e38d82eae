//! <https://chromedevtools.github.io/devtools-protocol/tot/Page/#method-captureScreenshot>

use base64::prelude::{BASE64_STANDARD, Engine};
use tine_layout::{Encoding, Shot};

use super::geometry::{Area, page_areas};
use crate::prelude::*;

commands! {
    "Page.captureScreenshot" => capture_screenshot,
    "Emulation.setDefaultBackgroundColorOverride" => set_backdrop,
}

/// What lies behind a page, if not white.
#[derive(Default)]
struct Backdrop(Cell<Option<[u8; 4]>>);

#[derive(Deserialize)]
struct Color {
    r: u8,
    g: u8,
    b: u8,
    a: Option<f32>,
}

#[derive(Deserialize)]
struct SetBackdrop {
    color: Option<Color>,
}

async fn set_backdrop(session: Rc<Session>, params: SetBackdrop) -> Result<Done> {
    let color = params.color.map(|Color { r, g, b, a }| [r, g, b, (a.unwrap_or(1.0) * 255.0).round() as u8]);
    session.page()?.state.get::<Backdrop>().0.set(color);
    Ok(Done {})
}

#[derive(Deserialize)]
struct Clip {
    #[serde(flatten)]
    area: Area,
    scale: f64,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Capture {
    format: Option<String>,
    quality: Option<u8>,
    clip: Option<Clip>,
    capture_beyond_viewport: bool,
}

async fn capture_screenshot(session: Rc<Session>, params: Capture) -> Result<Json> {
    let page = session.page()?;
    let encoding = match params.format.as_deref() {
        None | Some("png") => Encoding::Png,
        Some("jpeg") => Encoding::Jpeg { quality: params.quality.unwrap_or(80) },
        Some("webp") => Encoding::WebP,
        Some(other) => return Err(Error::unsupported(&format!("The screenshot format '{other}'"))),
    };
    let (view, whole) = page_areas(&page)?;
    let unclipped = if params.capture_beyond_viewport { whole } else { view };
    let (area, zoom) = params.clip.map_or((unclipped, 1.0), |clip| (clip.area.into(), clip.scale));
    let scale = zoom * f64::from(page.emulation.borrow().viewport.scale);
    let backdrop = page.state.get::<Backdrop>().0.get().unwrap_or([255; 4]);
    let shot = Shot { area, scale, backdrop, covers: Vec::new(), encoding };
    let file = tine_web::cssom_view::screenshot(&page, shot).await.map_err(Error::new)?;
    Ok(json!({ "data": BASE64_STANDARD.encode(file) }))
}
