//! A list of things to draw. Pages, canvases and SVG all make one, and it becomes pixels or a page of a PDF.

mod bitmap;
mod filters;
pub(crate) mod pdf;
mod raster;
mod shapes;
mod surface;
mod vector;

use std::cell::OnceCell;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Shape, Stroke, Vec2};
use peniko::{BlendMode, Color, Fill, Gradient, ImageSampler};

pub use self::bitmap::{Bitmap, Encoding};
pub use self::filters::Filter;
pub use self::shapes::{fill_contains, parse_path, polygon, polyline, stroke_contains};
pub use self::surface::Surface;
use crate::fonts::GlyphRun;

/// How far a curve may lie from the shape that it stands for.
pub const TOLERANCE: f64 = 0.05;

/// The transforms lead from the brush's own space to that of the figure.
#[derive(Clone)]
pub enum Brush {
    Color(Color),
    Gradient(Box<Gradient>, Affine),
    Image(Bitmap, ImageSampler, Affine),
}

#[derive(Clone)]
pub enum Ink {
    Fill(Fill),
    Stroke(Box<Stroke>),
}

pub enum Figure {
    Path(BezPath),
    Text(GlyphRun),
    /// A rounded rectangle with a Gaussian blur, or all that is outside it. It takes a plain colour.
    Blurred {
        rect: Rect,
        radius: f64,
        deviation: f64,
        is_inverted: bool,
    },
}

pub struct Mark {
    pub figure: Figure,
    pub ink: Ink,
    pub brush: Brush,
    pub transform: Affine,
}

/// An area of the scene.
#[derive(Clone)]
pub struct Clip(Arc<(BezPath, Fill)>);

impl Clip {
    pub fn new(shape: &impl Shape, transform: Affine, rule: Fill) -> Clip {
        let path = Some(transform * shape.to_path(TOLERANCE)).filter(BezPath::is_finite);
        Clip(Arc::new((path.unwrap_or_default(), rule)))
    }

    /// Narrows a list of clips. A loop that clips to one shape again and again does not make it grow.
    pub fn add_to(self, clips: &mut Vec<Clip>) {
        if !clips.iter().any(|known| known.0 == self.0) {
            clips.push(self);
        }
    }
}

/// What is done to a group as a whole. Lengths are those of the scene.
#[derive(Clone)]
pub struct Effects {
    pub clips: Vec<Clip>,
    pub opacity: f32,
    pub blend: BlendMode,
    pub filters: Vec<Filter>,
    /// Applied to what lies behind the clips.
    pub backdrop: Vec<Filter>,
    /// Keeps the blend modes inside from reaching what lies behind.
    pub isolates: bool,
    pub tag: Option<Tag>,
}

/// The paragraph that some text is in, for readers of a PDF.
#[derive(Clone, Copy)]
pub struct Tag {
    pub block: u64,
    /// Its level, if it is a heading.
    pub heading: Option<u16>,
}

impl Default for Effects {
    fn default() -> Effects {
        let (clips, filters, backdrop) = Default::default();
        Effects { clips, opacity: 1.0, blend: BlendMode::default(), filters, backdrop, isolates: false, tag: None }
    }
}

impl Effects {
    pub fn clip(clip: Clip) -> Effects {
        Effects { clips: vec![clip], ..Effects::default() }
    }

    /// Of a last child, which cuts its isolated parent down to its own alpha.
    pub fn mask() -> Effects {
        Effects { blend: peniko::Compose::DestIn.into(), ..Effects::default() }
    }

    fn needs_layer(&self) -> bool {
        self.isolates || self.opacity < 1.0 || self.blend != BlendMode::default()
    }

    pub fn is_none(&self) -> bool {
        !self.needs_layer()
            && self.clips.is_empty()
            && self.filters.is_empty()
            && self.backdrop.is_empty()
            && self.tag.is_none()
    }
}

struct Group {
    effects: Effects,
    items: Vec<Item>,
    /// The filtered backdrop, and its area.
    behind: OnceCell<Option<(Bitmap, Rect)>>,
}

enum Item {
    Mark(Mark),
    Group(Box<Group>),
}

#[derive(Default)]
pub struct Scene {
    items: Vec<Item>,
    /// The groups that have begun, each with the items before it.
    open: Vec<(Effects, Vec<Item>)>,
    /// Roughly the bytes that it holds on to. A pixel counts as one, as most bitmaps are also held elsewhere.
    weight: usize,
    bitmaps: rustc_hash::FxHashSet<usize>,
}

impl Scene {
    pub fn add(&mut self, mark: Mark) {
        let (is_finite, parts) = match &mark.figure {
            Figure::Path(path) => (path.is_finite(), path.elements().len()),
            Figure::Text(run) => (true, run.glyphs.len()),
            Figure::Blurred { rect, .. } => (rect.is_finite(), 0),
        };
        if is_finite && mark.transform.is_finite() && mark.transform.determinant().is_normal() {
            let pixels = match &mark.brush {
                Brush::Image(bitmap, ..) if self.bitmaps.insert(bitmap.address()) => bitmap.premultiplied().len(),
                _ => 0,
            };
            self.weight += size_of::<Group>() + size_of::<Item>() + parts * size_of::<kurbo::PathEl>() + pixels;
            self.items.push(Item::Mark(mark));
        }
    }

    pub fn fill(&mut self, shape: &impl Shape, transform: Affine, brush: Brush) {
        let figure = Figure::Path(shape.to_path(TOLERANCE));
        self.add(Mark { figure, ink: Ink::Fill(Fill::EvenOdd), brush, transform });
    }

    /// Begins a group, which lasts until the matching [`pop`](Self::pop).
    pub fn push(&mut self, effects: Effects) {
        self.weight += effects.clips.len() * size_of::<Clip>();
        self.open.push((effects, std::mem::take(&mut self.items)));
    }

    pub fn pop(&mut self) {
        let Some((effects, before)) = self.open.pop() else { return };
        let items = std::mem::replace(&mut self.items, before);
        match effects.is_none() {
            true => self.items.extend(items),
            false => self.items.push(Item::Group(Box::new(Group { effects, items, behind: OnceCell::new() }))),
        }
    }

    pub fn group(&mut self, effects: Effects, draw: impl FnOnce(&mut Scene)) {
        self.push(effects);
        draw(self);
        self.pop();
    }
}

impl Mark {
    /// No smaller than what it covers.
    fn bounds(&self) -> Rect {
        let figure = match &self.figure {
            Figure::Path(path) => path.control_box(),
            Figure::Text(run) => run.reach(),
            Figure::Blurred { rect, deviation, .. } => rect.inflate(deviation * 3.0, deviation * 3.0),
        };
        let pen = if let Ink::Stroke(pen) = &self.ink { pen.width * pen.miter_limit.max(2.0) / 2.0 } else { 0.0 };
        self.transform.transform_rect_bbox(figure.inflate(pen, pen))
    }
}

impl Item {
    fn bounds(&self) -> Rect {
        match self {
            Item::Mark(mark) => mark.bounds(),
            Item::Group(group) => group.bounds(),
        }
    }
}

impl Group {
    fn bounds(&self) -> Rect {
        let content = self.items.iter().map(Item::bounds).reduce(|a, b| a.union(b)).unwrap_or_default();
        self.clipped(self.effects.filters.iter().fold(content, |bounds, filter| filter.spread(bounds)))
    }

    fn clipped(&self, area: Rect) -> Rect {
        self.effects.clips.iter().fold(area, |area, clip| area.intersect(clip.0.0.control_box()))
    }
}

/// What takes a picture of some size onto a rectangle.
pub fn onto(size: kurbo::Size, rect: Rect) -> Affine {
    Affine::translate(Vec2::new(rect.x0, rect.y0))
        * Affine::scale_non_uniform(rect.width() / size.width, rect.height() / size.height)
}

/// How much a transform enlarges lengths, on average.
pub fn scale_of(transform: Affine) -> f64 {
    transform.determinant().abs().sqrt()
}

/// The mode with a name that CSS and canvases share.
pub fn mix_named(name: &str) -> Option<peniko::Mix> {
    use peniko::Mix::*;
    #[rustfmt::skip]
    const MODES: [(&str, peniko::Mix); 15] = [
        ("multiply", Multiply), ("screen", Screen), ("overlay", Overlay), ("darken", Darken), ("lighten", Lighten),
        ("color-dodge", ColorDodge), ("color-burn", ColorBurn), ("hard-light", HardLight), ("soft-light", SoftLight),
        ("difference", Difference), ("exclusion", Exclusion), ("hue", Hue), ("saturation", Saturation),
        ("color", Color), ("luminosity", Luminosity),
    ];
    MODES.into_iter().find(|mode| mode.0 == name).map(|mode| mode.1)
}
