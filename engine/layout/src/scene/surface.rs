//! The pixels of a canvas. Drawing is only recorded, until something reads them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kurbo::{Affine, Rect, Size};
use peniko::{BlendMode, Color};

use super::bitmap::{premultiply, unpremultiply};
use super::{Bitmap, Brush, Item, Scene};

/// A recording that holds on to more bytes is turned into pixels.
const MAX_WEIGHT: usize = 16 << 20;

/// A handle, which a worker may share with the element that shows it.
#[derive(Clone, Default)]
pub struct Surface(Arc<Mutex<Layers>>);

#[derive(Default)]
struct Layers {
    size: Size,
    /// It has black in the place of transparency.
    is_opaque: bool,
    /// `None` while it is blank.
    drawn: Option<Bitmap>,
    recorded: Scene,
}

impl Layers {
    /// `None` if there can be no bitmap of its size.
    fn settle(&mut self) -> Option<&mut Bitmap> {
        let (mut recorded, area) = (std::mem::take(&mut self.recorded), self.size.to_rect());
        let has_changed = self.drawn.is_none() || !recorded.items.is_empty();
        let blends = |item: &Item| matches!(item, Item::Group(group) if group.effects.blend != BlendMode::default());
        match self.drawn.take() {
            Some(drawn) if !has_changed => self.drawn = Some(drawn),
            Some(mut drawn) if !recorded.items.iter().any(blends) => {
                recorded.render_over(&mut drawn);
                self.drawn = Some(drawn);
            }
            drawn => {
                let mut all = Scene::default();
                let black = self.is_opaque.then_some(Brush::Color(Color::BLACK));
                let below = drawn.map(|drawn| Brush::Image(drawn, Default::default(), Affine::IDENTITY)).or(black);
                below.into_iter().for_each(|brush| all.fill(&area, Affine::IDENTITY, brush));
                all.items.append(&mut recorded.items);
                self.drawn = all.render(area);
            }
        }
        let drawn = self.drawn.as_mut()?;
        if self.is_opaque && has_changed {
            drawn.premultiplied_mut().iter_mut().for_each(|pixel| pixel[3] = 255);
        }
        Some(drawn)
    }
}

/// The rows that `area` shares with a bitmap of some size, each as its pixels in the bitmap and in the area.
fn shared_rows(size: Size, area: Rect, part: Rect) -> impl Iterator<Item = [std::ops::Range<usize>; 2]> {
    let shared = part.intersect(area).intersect(size.to_rect());
    let rows = if shared.is_zero_area() { 0..0 } else { shared.y0 as usize..shared.y1 as usize };
    rows.map(move |y| {
        [size.to_rect(), area].map(|within| {
            let start = ((y as f64 - within.y0) * within.width() + shared.x0 - within.x0) as usize;
            start..start + shared.width() as usize
        })
    })
}

impl Surface {
    fn layers(&self) -> MutexGuard<'_, Layers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn size(&self) -> Size {
        self.layers().size
    }

    /// Leaves it blank.
    pub fn resize(&self, size: Size) {
        let mut layers = self.layers();
        *layers = Layers { size, is_opaque: layers.is_opaque, ..Layers::default() };
    }

    pub fn clear(&self) {
        self.resize(self.size());
    }

    pub fn make_opaque(&self) {
        self.layers().is_opaque = true;
        self.clear();
    }

    /// `draw` must not use the surface.
    pub fn record(&self, draw: impl FnOnce(&mut Scene)) {
        let mut layers = self.layers();
        draw(&mut layers.recorded);
        if layers.recorded.weight > MAX_WEIGHT {
            layers.settle();
        }
    }

    /// `None` if it has no area, or too much.
    pub fn snapshot(&self) -> Option<Bitmap> {
        self.layers().settle().cloned()
    }

    /// Copies an area into `rgba`, without premultiplication. What lies outside the surface is left as it is.
    pub fn read(&self, area: Rect, rgba: &mut [u8]) {
        let Some(bitmap) = self.snapshot() else { return };
        for [own, given] in shared_rows(bitmap.size(), area, area) {
            let pairs = rgba.as_chunks_mut().0[given].iter_mut().zip(&bitmap.premultiplied()[own]);
            pairs.for_each(|(target, &pixel)| *target = unpremultiply(pixel));
        }
    }

    /// Replaces `part` with pixels from `rgba`, which lies over `area`.
    pub fn write(&self, area: Rect, part: Rect, rgba: &[u8]) {
        let size = self.size();
        if part.intersect(area).contains_rect(size.to_rect()) {
            self.clear();
        }
        let mut layers = self.layers();
        let least_alpha = if layers.is_opaque { 255 } else { 0 };
        let Some(pixels) = layers.settle().map(Bitmap::premultiplied_mut) else { return };
        for [own, given] in shared_rows(size, area, part) {
            for (target, &[red, green, blue, alpha]) in pixels[own].iter_mut().zip(&rgba.as_chunks().0[given]) {
                *target = premultiply([red, green, blue, alpha.max(least_alpha)]);
            }
        }
    }
}
