//! Screenshots, drawn by vello_cpu.

mod background;
mod border;
mod content;
mod gradient;
mod text;

use std::rc::Rc;

use anyrender::{ImageRenderer, PaintScene};
use anyrender_vello_cpu::{VelloCpuImageRenderer, VelloCpuScenePainter};
use image::codecs::{jpeg::JpegEncoder, png};
use image::{ExtendedColorType, ImageEncoder};
use kurbo::{Affine, BezPath, Insets, Point, Rect, RoundedRectRadii, Shape};
use peniko::{BlendMode, Color, Fill};
use rustc_hash::FxHashMap;
use style::color::ColorSpace;
use style::properties::ComputedValues;
use tine_dom::{Dom, NodeId};
use url::Url;

use crate::boxes::{BoxId, VIEWPORT};
use crate::geometry::Step;
use crate::styles::StyleExt;
use crate::{Layout, Picture};

/// The longest side that the renderer takes, in device pixels.
const MAX_SIDE: f64 = 32_768.0;
const MAX_PIXELS: f64 = 268_435_456.0;

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Png,
    Jpeg { quality: u8 },
}

#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// In the document, not in the viewport.
    pub area: Rect,
    /// Device pixels for each CSS pixel.
    pub scale: f64,
    /// Red, green, blue and alpha of what lies behind the page.
    pub backdrop: [u8; 4],
    pub encoding: Encoding,
}

/// What a picture of a document takes in from outside it.
#[derive(Default)]
pub struct Resources<'a> {
    /// By document.
    pub frames: FxHashMap<NodeId, &'a Layout>,
    pub images: FxHashMap<Url, Rc<Picture>>,
}

struct Painter<'a> {
    scene: &'a mut VelloCpuScenePainter,
    dom: &'a Dom,
    layout: &'a Layout,
    resources: &'a Resources<'a>,
    /// From the viewport to the picture.
    base: Affine,
    /// From what is being drawn to the picture.
    transform: Affine,
    /// The whole picture.
    canvas: Rect,
    /// The boxes whose clips are in force, outermost first.
    clips: Vec<BoxId>,
}

impl Layout {
    /// Returns the encoded picture, or why there is none.
    pub fn screenshot(&self, dom: &Dom, resources: &Resources, shot: Shot) -> Result<Vec<u8>, String> {
        let size = (shot.area.size() * shot.scale).round();
        if !(size.min_side() >= 1.0 && size.max_side() <= MAX_SIDE && size.area() <= MAX_PIXELS) {
            return Err(format!("Cannot take a screenshot of {} by {} pixels", size.width, size.height));
        }
        let (width, height, canvas) = (size.width as u32, size.height as u32, size.to_rect());
        let base =
            Affine::scale(shot.scale) * Affine::translate(self.tree[VIEWPORT].scroll - shot.area.origin().to_vec2());
        let mut pixels = Vec::new();
        let draw = |scene: &mut VelloCpuScenePainter| {
            let mut painter = Painter {
                scene,
                dom,
                layout: self,
                resources,
                base,
                transform: Affine::IDENTITY,
                canvas,
                clips: Vec::new(),
            };
            let [red, green, blue, alpha] = shot.backdrop;
            painter.fill(&canvas, Color::from_rgba8(red, green, blue, alpha));
            painter.draw_document();
        };
        VelloCpuImageRenderer::new(width, height).render_to_vec(draw, &mut pixels);
        let mut file = Vec::new();
        match shot.encoding {
            Encoding::Png => {
                for pixel in pixels.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
                    let alpha = u32::from(pixel[3]);
                    pixel[..3]
                        .iter_mut()
                        .for_each(|channel| *channel = (u32::from(*channel) * 255 / alpha).min(255) as u8);
                }
                let encoder =
                    png::PngEncoder::new_with_quality(&mut file, png::CompressionType::Fast, png::FilterType::Up);
                encoder.write_image(&pixels, width, height, ExtendedColorType::Rgba8)
            }
            Encoding::Jpeg { quality } => {
                let opaque: Vec<u8> =
                    pixels.as_chunks::<4>().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
                JpegEncoder::new_with_quality(&mut file, quality.clamp(1, 100)).write_image(
                    &opaque,
                    width,
                    height,
                    ExtendedColorType::Rgb8,
                )
            }
        }
        .map_err(|error| error.to_string())?;
        Ok(file)
    }
}

impl Painter<'_> {
    fn draw_document(&mut self) {
        let layout = self.layout;
        self.draw_canvas();
        // Where the outlines of each stacking context begin. They go on top of it.
        let (mut outlined, mut starts) = (Vec::new(), Vec::new());
        for &step in layout.paint_order().iter() {
            match step {
                Step::Enter(id) => {
                    starts.push(outlined.len());
                    self.apply_effects(id, true);
                }
                Step::Leave(id) => {
                    for step in outlined.split_off(starts.pop().unwrap_or(0)) {
                        self.draw_outline(step);
                    }
                    self.apply_effects(id, false);
                }
                Step::Box(id) | Step::Fragment(id, _) => {
                    let Some((owner, rect)) = self.prepare(step) else { continue };
                    outlined.extend(border::has_outline(&layout.tree[owner].style).then_some(step));
                    match step {
                        Step::Fragment(_, index) => self.draw_fragment(id, index as usize),
                        _ => self.draw_box(id, rect),
                    }
                }
            }
        }
        self.clip_to(None);
    }

    /// Sets the transform and the clips for a step. Returns whose style it has and its area, unless it cannot be seen.
    fn prepare(&mut self, step: Step) -> Option<(BoxId, Rect)> {
        /// How far shadows and glyphs are taken to reach outside their boxes.
        const SPILL: f64 = 200.0;
        let tree = &self.layout.tree;
        let (host, owner, rect) = match step {
            Step::Box(id) => (id, id, tree[id].border_box()),
            Step::Fragment(host, index) => {
                let lines = tree[host].lines()?;
                let fragment = &lines.fragments[index as usize];
                (host, lines.owner(fragment), fragment.rect)
            }
            _ => return None,
        };
        let placement = self.layout.placement(host);
        self.transform = self.base * placement.transform;
        let is_near = self.transform.transform_rect_bbox(rect.inflate(SPILL, SPILL)).overlaps(self.canvas);
        (is_near && tree[owner].style.is_visible() && self.transform.determinant().is_normal()).then(|| {
            self.clip_to(placement.clip);
            (owner, self.snap(rect))
        })
    }

    /// Moves the edges of a rectangle to the nearest device pixels.
    fn snap(&self, rect: Rect) -> Rect {
        let [_, skew_y, skew_x, ..] = self.transform.as_coeffs();
        if skew_x != 0.0 || skew_y != 0.0 {
            return rect;
        }
        self.transform.inverse().transform_rect_bbox(self.transform.transform_rect_bbox(rect).round())
    }

    fn clip_to(&mut self, innermost: Option<BoxId>) {
        if self.clips.last().copied() == innermost {
            return;
        }
        let mut wanted: Vec<BoxId> = self.layout.clips_from(innermost).collect();
        wanted.reverse();
        let kept = self.clips.iter().zip(&wanted).take_while(|(old, new)| old == new).count();
        (kept..self.clips.len()).for_each(|_| self.scene.pop_layer());
        for &clip in &wanted[kept..] {
            self.scene.push_clip_layer(
                Fill::NonZero,
                self.base * self.layout.placement(clip).transform,
                &self.layout.clip_shape(clip),
            );
        }
        self.clips = wanted;
    }

    fn apply_effects(&mut self, id: BoxId, is_entering: bool) {
        let (opacity, clip) = (self.layout.tree[id].style.get_effects().opacity, self.layout.effect_clip(id));
        let has_mask = self.layout.tree[id].style.has_mask() && !self.layout.tree[id].is_span();
        if opacity >= 1.0 && clip.is_none() && !has_mask {
            return;
        }
        self.clip_to(None);
        if !is_entering {
            if has_mask {
                self.apply_mask(id);
            }
            return self.scene.pop_layer();
        }
        let clip = clip
            .map_or_else(|| self.canvas.to_path(0.1), |clip| self.base * self.layout.placement(id).transform * clip);
        self.scene.push_layer(Fill::NonZero, BlendMode::default(), opacity, Affine::IDENTITY, &clip, None, None);
    }

    fn fill(&mut self, shape: &impl Shape, color: Color) {
        if color.components[3] > 0.0 {
            self.scene.fill(Fill::EvenOdd, self.transform, color, None, shape);
        }
    }

    fn stroke(&mut self, shape: &impl Shape, pen: &kurbo::Stroke, color: Color) {
        self.scene.stroke(pen, self.transform, color, None, shape);
    }

    fn clipped(&mut self, shape: &impl Shape, draw: impl FnOnce(&mut Self)) {
        self.scene.push_clip_layer(Fill::EvenOdd, self.transform, shape);
        draw(self);
        self.scene.pop_layer();
    }
}

pub(crate) fn color(style: &ComputedValues, color: &style::values::computed::Color) -> Color {
    let srgb = color.resolve_to_absolute(&style.get_inherited_text().color).to_color_space(ColorSpace::Srgb);
    Color::new(srgb.raw_components().map(|component| if component.is_nan() { 0.0 } else { component.clamp(0.0, 1.0) }))
}

fn text_color(style: &ComputedValues) -> Color {
    color(style, &style::values::computed::Color::currentcolor())
}

/// The radii of the edge that lies `inset` inside one with `radii`.
pub(crate) fn inner_radii(radii: RoundedRectRadii, inset: Insets) -> RoundedRectRadii {
    let shrink = |radius: f64, a: f64, b: f64| if radius > 0.0 { (radius - a.max(b)).max(0.0) } else { 0.0 };
    RoundedRectRadii::new(
        shrink(radii.top_left, inset.x0, inset.y0),
        shrink(radii.top_right, inset.x1, inset.y0),
        shrink(radii.bottom_right, inset.x1, inset.y1),
        shrink(radii.bottom_left, inset.x0, inset.y1),
    )
}

pub(crate) fn polygon(corners: impl IntoIterator<Item = Point>) -> BezPath {
    let mut path = polyline(corners);
    if !path.elements().is_empty() {
        path.close_path();
    }
    path
}

fn polyline(corners: impl IntoIterator<Item = Point>) -> BezPath {
    let element =
        |(index, corner)| if index == 0 { kurbo::PathEl::MoveTo(corner) } else { kurbo::PathEl::LineTo(corner) };
    corners.into_iter().enumerate().map(element).collect()
}

/// What lies inside one shape and outside the other.
fn ring(outer: &impl Shape, inner: &impl Shape) -> BezPath {
    outer.path_elements(0.1).chain(inner.path_elements(0.1)).collect()
}
