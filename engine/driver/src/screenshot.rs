use tine_layout::{Encoding, Rect, Shot};
use tine_web::cssom_view;

use crate::prelude::*;

pub enum Subject {
    Viewport,
    WholePage,
    Element(Locator),
}

/// As a PNG file.
pub async fn capture(progress: &Progress, subject: &Subject) -> Result<Vec<u8>> {
    let page = &progress.page;
    let element = match subject {
        Subject::Element(locator) => Some(crate::actions::scroll_into_view(progress, locator, true).await?),
        _ => None,
    };
    let (view, whole) = cssom_view::page_areas(page).ok_or(Error::Closed)?;
    let area: Rect = match element.and_then(|element| crate::read::bounding_box(element.id)) {
        Some(bounds) => (bounds + view.origin().to_vec2()).inset(-1e-3).expand(),
        None if matches!(subject, Subject::WholePage) => whole,
        None => view,
    };
    let shot = Shot {
        area,
        scale: page.emulation.borrow().viewport.scale.into(),
        backdrop: [255; 4],
        encoding: Encoding::Png,
    };
    Ok(progress.race(cssom_view::screenshot(page, shot)).await??)
}
