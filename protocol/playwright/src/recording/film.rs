//! The pictures in a trace. Each costs far more than an action does, so the film strip has few.

use tine_layout::{Encoding, Shot};
use tine_web::cssom_view;
use tine_web::dom::tree::dom;
use tine_web::event_loop::clock;

use super::trace::Chunk;
use crate::prelude::*;

const SIDE: f64 = 800.0;
const QUALITY: u8 = 70;
const INTERVAL_MS: f64 = 200.0;

/// A page's last picture in the film strip.
pub struct Still {
    dom_version: u64,
    /// On the wall clock.
    finished_at: f64,
}

/// Takes the viewport's picture at once, unless the page has to fetch an image for it first.
pub(super) fn photograph(page: &Rc<Page>, scale: f64, encoding: Encoding, keep: impl FnOnce(Bytes) + 'static) {
    let (page, Some((area, _))) = (page.clone(), cssom_view::page_areas(page)) else { return };
    let shot = Shot { area, scale, backdrop: [255; 4], covers: Vec::new(), encoding };
    let work = async move {
        if let Ok(file) = cssom_view::screenshot(&page, shot).await {
            keep(file.into());
        }
    };
    event_loop::spawn(work).poll();
}

/// Adds a picture if the page has changed since its last, and that is some time ago or this one `is_needed`.
pub(super) fn advance(chunk: &Rc<Chunk>, page: &Rc<Page>, is_needed: bool) {
    let (guid, dom_version, time) = (PageState::of(page).guid(), dom().version(), clock::wall());
    let is_enough =
        |last: &Still| last.dom_version == dom_version || !is_needed && time - last.finished_at < INTERVAL_MS;
    if !chunk.options.has_film || !guid.exists() || chunk.stills.borrow().get(&guid).is_some_and(is_enough) {
        return;
    }
    let (kept, id, browser::Viewport { width, height, .. }) =
        (chunk.clone(), guid.guid.clone(), page.emulation.borrow().viewport);
    photograph(
        page,
        (SIDE / f64::from(width.max(height))).min(1.0),
        Encoding::Jpeg { quality: QUALITY },
        move |file| {
            let name = kept.archive.borrow_mut().add_resource(file, "image/jpeg");
            kept.add(json!({ "type": "screencast-frame", "pageId": id, "sha1": name, "width": width, "height": height, "timestamp": time }));
        },
    );
    chunk.stills.borrow_mut().insert(guid, Still { dom_version, finished_at: clock::wall() });
}
