//! <https://drafts.csswg.org/cssom-view/>

use crate::prelude::*;

/// In CSS pixels.
pub fn viewport_size(window: &Window) -> (f32, f32) {
    let Some(frame) = window.frame() else { return (0.0, 0.0) };
    if frame.owner().is_some() {
        return (300.0, 150.0);
    }
    let viewport = frame.page().emulation.borrow().viewport;
    (viewport.width as f32, viewport.height as f32)
}
