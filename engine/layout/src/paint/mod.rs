//! Draws boxes into a scene, for a screenshot or a PDF.

mod background;
mod border;
mod content;
mod effects;
mod gradient;
mod print;
mod text;

use std::rc::Rc;

use kurbo::{Affine, BezPath, Rect, Shape};
use peniko::{Color, Fill};
use rustc_hash::FxHashMap;
use style::properties::ComputedValues;
use tine_dom::{Dom, NodeId};
use url::Url;

pub use self::print::PrintJob;
use crate::boxes::{BoxId, VIEWPORT};
use crate::geometry::Step;
use crate::scene::{Bitmap, Brush, Clip, Effects, Encoding, Figure, Ink, Mark, Scene, TOLERANCE, polygon, polyline};
use crate::styles::{StyleExt, color};
use crate::{Layout, Picture};

#[derive(Clone, Debug)]
pub struct Shot {
    /// In the document, not in the viewport.
    pub area: Rect,
    /// Device pixels for each CSS pixel.
    pub scale: f64,
    /// Red, green, blue and alpha of what lies behind the page.
    pub backdrop: [u8; 4],
    /// Areas of the document that are painted over.
    pub covers: Vec<(Rect, Color)>,
    pub encoding: Encoding,
}

/// What a picture of a document takes in from outside it.
#[derive(Default)]
pub struct Resources<'a> {
    /// By document.
    pub frames: FxHashMap<NodeId, &'a Layout>,
    pub images: FxHashMap<Url, Rc<Picture>>,
    /// As when printing, unless a box asks for exact colours.
    pub omits_backgrounds: bool,
}

struct Painter<'a> {
    scene: &'a mut Scene,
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
    /// Whether text is marked with the block that it is in, for a tagged PDF.
    tags_text: bool,
    /// Whether text is drawn in black, to cut a background to its shape.
    is_masking: bool,
}

impl Layout {
    /// Returns the encoded picture, or why there is none.
    pub fn screenshot(&self, dom: &Dom, resources: &Resources, shot: Shot) -> Result<Vec<u8>, String> {
        let size = (shot.area.size() * shot.scale).round();
        let (mut scene, canvas) = (Scene::default(), size.to_rect());
        let refusal = || format!("Cannot take a screenshot of {} by {} pixels", size.width, size.height);
        if !Bitmap::fits(size) {
            return Err(refusal());
        }
        let base =
            Affine::scale(shot.scale) * Affine::translate(self.tree[VIEWPORT].scroll - shot.area.origin().to_vec2());
        let [red, green, blue, alpha] = shot.backdrop;
        scene.fill(&canvas, Affine::IDENTITY, Brush::Color(Color::from_rgba8(red, green, blue, alpha)));
        Painter::new(&mut scene, dom, self, resources, base, canvas).draw_document();
        for (area, color) in shot.covers {
            let pixels = (area - shot.area.origin().to_vec2()).scale_from_origin(shot.scale).round();
            scene.fill(&pixels.intersect(canvas), Affine::IDENTITY, Brush::Color(color));
        }
        scene.render(canvas).ok_or_else(refusal)?.encode(shot.encoding)
    }
}

impl<'a> Painter<'a> {
    fn new(
        scene: &'a mut Scene,
        dom: &'a Dom,
        layout: &'a Layout,
        resources: &'a Resources<'a>,
        base: Affine,
        canvas: Rect,
    ) -> Painter<'a> {
        Painter {
            scene,
            dom,
            layout,
            resources,
            base,
            transform: base,
            canvas,
            clips: Vec::new(),
            tags_text: false,
            is_masking: false,
        }
    }

    /// From a box to the picture.
    fn space_of(&self, id: BoxId) -> Affine {
        self.base * self.layout.placement(id).transform
    }

    fn draw_document(&mut self) {
        self.draw_canvas();
        self.draw_steps(&self.layout.paint_order());
    }

    fn draw_steps(&mut self, steps: &[Step]) {
        let (layout, blending) = (self.layout, self.layout.contexts_with_blending(steps));
        // Where the outlines of each stacking context begin. They go on top of it.
        let (mut outlined, mut starts) = (Vec::new(), Vec::new());
        for &step in steps {
            match step {
                Step::Enter(id) => {
                    starts.push((outlined.len(), self.begin_effects(id, blending.contains(&id))));
                }
                Step::Leave(id) => {
                    let (start, has_effects) = starts.pop().unwrap_or_default();
                    for step in outlined.split_off(start) {
                        self.draw_outline(step);
                    }
                    if has_effects {
                        self.end_effects(id);
                    }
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
        let (host, owner, rect) = self.layout.subject(step)?;
        let placement = self.layout.placement(host);
        self.transform = self.space_of(host);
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

    fn overflow_clip(&self, id: BoxId) -> Clip {
        Clip::new(&self.layout.clip_shape(id), self.space_of(id), Fill::NonZero)
    }

    fn clip_to(&mut self, innermost: Option<BoxId>) {
        if self.clips.last().copied() == innermost {
            return;
        }
        let mut wanted: Vec<BoxId> = self.layout.clips_from(innermost).collect();
        wanted.reverse();
        let kept = self.clips.iter().zip(&wanted).take_while(|(old, new)| old == new).count();
        (kept..self.clips.len()).for_each(|_| self.scene.pop());
        for &clip in &wanted[kept..] {
            self.scene.push(Effects::clip(self.overflow_clip(clip)));
        }
        self.clips = wanted;
    }

    fn add(&mut self, figure: Figure, ink: Ink, brush: Brush) {
        if !matches!(brush, Brush::Color(color) if color.components[3] == 0.0) {
            self.scene.add(Mark { figure, ink, brush, transform: self.transform });
        }
    }

    fn fill(&mut self, shape: &impl Shape, color: Color) {
        if color.components[3] > 0.0 {
            self.scene.fill(shape, self.transform, Brush::Color(color));
        }
    }

    fn stroke(&mut self, shape: &impl Shape, pen: &kurbo::Stroke, color: Color) {
        self.add(Figure::Path(shape.to_path(TOLERANCE)), Ink::Stroke(Box::new(pen.clone())), Brush::Color(color));
    }

    fn grouped(&mut self, effects: Effects, draw: impl FnOnce(&mut Self)) {
        self.scene.push(effects);
        draw(self);
        self.scene.pop();
    }

    fn clipped(&mut self, shape: &impl Shape, draw: impl FnOnce(&mut Self)) {
        self.grouped(Effects::clip(Clip::new(shape, self.transform, Fill::EvenOdd)), draw);
    }
}

/// `None` for a keyword such as `auto`.
fn extra_color(style: &ComputedValues, property: tine_dom::css::Extra) -> Option<Color> {
    Some(peniko::color::parse_color(&property.of(style)).ok()?.to_alpha_color())
}

fn text_color(style: &ComputedValues) -> Color {
    color(style, &style::values::computed::Color::currentcolor())
}

/// What lies inside one shape and outside the other.
fn ring(outer: &impl Shape, inner: &impl Shape) -> BezPath {
    outer.path_elements(0.1).chain(inner.path_elements(0.1)).collect()
}
