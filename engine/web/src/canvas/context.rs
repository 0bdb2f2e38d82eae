//! <https://html.spec.whatwg.org/#2dcontext>

use kurbo::{Affine, BezPath, Cap, Join, Point, Rect, Shape, Stroke, Vec2};
use peniko::{BlendMode, Color, Compose, Fill};
use style::color::AbsoluteColor;
use tine_js::AnyGc;
use tine_layout::scene::{Brush, Clip, Effects, Figure, Filter, Ink, Mark, Scene, fill_contains, stroke_contains};
use tine_layout::srgb;

use super::attributes::ImageSmoothingQuality;
use super::path::{CanvasPath, Path2D};
use super::styles::Style;
use super::text::TextState;
use super::{Canvas, are_finite, numbers, numeric_methods};
use crate::geometry::{DOMMatrix, FlatMatrixInit};
use crate::prelude::*;

/// As in Chromium, further calls of `save()` do nothing.
const MAX_SAVED: usize = 16_384;

/// <https://html.spec.whatwg.org/#drawing-state>
#[derive(Clone, Trace)]
pub(super) struct State {
    pub fill: Style,
    pub stroke: Style,
    pub pen: Stroke,
    pub alpha: f64,
    pub operation: (Rc<str>, BlendMode),
    pub filter: (Rc<str>, Rc<[Filter]>),
    pub shadow_color: AbsoluteColor,
    pub shadow_offset: Vec2,
    pub shadow_blur: f64,
    pub smooths: bool,
    pub smoothing: ImageSmoothingQuality,
    pub text: TextState,
    clips: Vec<Clip>,
}

impl Default for State {
    fn default() -> State {
        State {
            fill: Style::Color(AbsoluteColor::BLACK),
            stroke: Style::Color(AbsoluteColor::BLACK),
            pen: Stroke::new(1.0).with_caps(Cap::Butt).with_join(Join::Miter).with_miter_limit(10.0),
            alpha: 1.0,
            operation: ("source-over".into(), BlendMode::default()),
            filter: ("none".into(), Rc::default()),
            shadow_color: AbsoluteColor::TRANSPARENT_BLACK,
            shadow_offset: Vec2::ZERO,
            shadow_blur: 0.0,
            smooths: true,
            smoothing: ImageSmoothingQuality::Low,
            text: TextState::default(),
            clips: Vec::new(),
        }
    }
}

impl State {
    /// <https://html.spec.whatwg.org/#drawing-model>
    fn effects(&self) -> Effects {
        let (offset, color, mut filters) = (self.shadow_offset, srgb(self.shadow_color), self.filter.1.to_vec());
        if color.components[3] > 0.0 && (self.shadow_blur > 0.0 || offset != Vec2::ZERO) {
            filters.push(Filter::Shadow { offset, deviation: self.shadow_blur / 2.0, color });
        }
        let (clips, opacity, blend) = (self.clips.clone(), self.alpha as f32, self.operation.1);
        Effects { clips, opacity, blend, filters, ..Effects::default() }
    }
}

#[derive(Dictionary)]
pub(super) struct CanvasRenderingContext2DSettings {
    #[member(default = true)]
    alpha: bool,
    desynchronized: bool,
    will_read_frequently: bool,
}

#[derive(Native)]
#[native(transparent)]
pub struct Context2D {
    base: CanvasPath,
    pub(super) owner: AnyGc,
    pub(super) target: Canvas,
    pub(super) state: RefCell<State>,
    saved: RefCell<Vec<State>>,
    saved_matrices: RefCell<Vec<Affine>>,
    settings: CanvasRenderingContext2DSettings,
}

#[derive(Native)]
pub struct CanvasRenderingContext2D {
    pub(super) base: Context2D,
}

#[derive(Native)]
pub struct OffscreenCanvasRenderingContext2D {
    pub(super) base: Context2D,
}

#[derive(Enumeration, Clone, Copy)]
enum CanvasFillRule {
    Nonzero,
    Evenodd,
}

fn fill_rule(call: &Call, index: usize) -> Result<Fill> {
    Ok(if let Some(CanvasFillRule::Evenodd) = call.convert(index)? { Fill::EvenOdd } else { Fill::NonZero })
}

impl Context2D {
    pub(super) fn new(owner: AnyGc, target: Canvas, settings: CanvasRenderingContext2DSettings) -> Context2D {
        if !settings.alpha {
            target.surface.make_opaque();
        }
        let (base, state, saved, saved_matrices) = Default::default();
        Context2D { base, owner, target, state, saved, saved_matrices, settings }
    }

    /// The `<canvas>`, unless it is offscreen.
    pub(super) fn element(&self) -> Option<Gc<Element>> {
        self.owner.cast()
    }

    /// Records something with the current clips, alpha, filters, shadow and compositing.
    pub(super) fn composite(&self, draw: impl FnOnce(&mut Scene)) {
        let effects = self.state.borrow().effects();
        self.target.surface.record(|scene| scene.group(effects, draw));
    }

    /// Fills or strokes a figure. `space` leads from it to the current coordinates.
    pub(super) fn paint(&self, figures: impl IntoIterator<Item = Figure>, rule: Option<Fill>, space: Affine) {
        let (state, transform) = (self.state.borrow(), self.matrix.get() * space);
        let (style, ink) = match rule {
            Some(rule) => (&state.fill, Ink::Fill(rule)),
            None => (&state.stroke, Ink::Stroke(Box::new(state.pen.clone()))),
        };
        let ((mut brush, extent), mut effects) = (style.brush(state.quality()), state.effects());
        effects.clips.extend(extent.map(|extent| Clip::new(&extent, self.matrix.get(), Fill::NonZero)));
        match &mut brush {
            Brush::Color(color) => *color = color.multiply_alpha(std::mem::replace(&mut effects.opacity, 1.0)),
            Brush::Gradient(_, own) | Brush::Image(_, _, own) => *own = space.inverse() * *own,
        }
        let mark = |figure| Mark { figure, ink: ink.clone(), brush: brush.clone(), transform };
        let draw = |scene: &mut Scene| figures.into_iter().for_each(|figure| scene.add(mark(figure)));
        self.target.surface.record(|scene| scene.group(effects, draw));
    }

    /// The path that a method is given, or else the current one, in the current coordinates. Also returns the index
    /// of the next argument.
    fn path_in(&self, call: &Call) -> (BezPath, usize) {
        match Gc::<Path2D>::from_value(call.argument(0)) {
            Some(given) => (given.path.borrow().clone(), 1),
            None => (self.matrix.get().inverse() * &*self.path.borrow(), 0),
        }
    }

    /// Whether painting a rectangle replaces every pixel, so that all earlier drawing can be forgotten.
    fn covers_all(&self, rect: Rect) -> bool {
        let (matrix, all) = (self.matrix.get(), self.target.surface.size().to_rect());
        self.state.borrow().clips.is_empty()
            && matrix.determinant().is_normal()
            && rect.abs().inflate(1e-6, 1e-6).contains_rect(matrix.inverse().transform_rect_bbox(all))
    }

    fn fill_rect(&self, rect: Rect) {
        let state = self.state.borrow();
        let is_opaque = matches!(state.fill, Style::Color(color) if color.alpha >= 1.0);
        if is_opaque && self.covers_all(rect) && state.effects().is_none() {
            self.target.surface.clear();
        }
        self.paint([Figure::Path(rect.to_path(1.0))], Some(Fill::NonZero), Affine::IDENTITY);
    }

    fn clear_rect(&self, rect: Rect) {
        if self.covers_all(rect) {
            return self.target.surface.clear();
        }
        let clips = self.state.borrow().clips.clone();
        let effects = Effects { clips, blend: Compose::DestOut.into(), ..Effects::default() };
        let erase = |scene: &mut Scene| scene.fill(&rect, self.matrix.get(), Brush::Color(Color::BLACK));
        self.target.surface.record(|scene| scene.group(effects, erase));
    }

    fn multiply(&self, inner: Affine) {
        self.matrix.update(|matrix| matrix * inner);
    }

    fn point_in(&self, call: &Call, first: usize) -> Result<Point> {
        numbers(call, first).map(|[x, y]| self.matrix.get().inverse() * Point::new(x, y))
    }
}

numeric_methods!(Context2D, |this| {
    scale(x, y) { this.multiply(Affine::scale_non_uniform(x, y)) }
    rotate(angle) { this.multiply(Affine::rotate(angle)) }
    translate(x, y) { this.multiply(Affine::translate((x, y))) }
    transform(a, b, c, d, e, f) { this.multiply(Affine::new([a, b, c, d, e, f])) }
    clearRect(x, y, width, height) { this.clear_rect(Rect::new(x, y, x + width, y + height)) }
    fillRect(x, y, width, height) { this.fill_rect(Rect::new(x, y, x + width, y + height)) }
    strokeRect(x, y, width, height) {
        this.paint([Figure::Path(Rect::new(x, y, x + width, y + height).to_path(1.0))], None, Affine::IDENTITY)
    }
});

#[interface]
impl Context2D {
    #[get]
    fn canvas(&self) -> AnyGc {
        self.owner.clone()
    }

    fn get_context_attributes(&self, realm: Realm) -> Object {
        Object::new(realm)
            .with(realm, "alpha", self.settings.alpha)
            .with(realm, "colorSpace", "srgb")
            .with(realm, "desynchronized", self.settings.desynchronized)
            .with(realm, "willReadFrequently", self.settings.will_read_frequently)
    }

    fn is_context_lost(&self) -> bool {
        !tine_layout::scene::Bitmap::fits(self.target.surface.size()) && !self.target.surface.size().is_zero_area()
    }

    fn save(&self) {
        if self.saved.borrow().len() < MAX_SAVED {
            self.saved.borrow_mut().push(self.state.borrow().clone());
            self.saved_matrices.borrow_mut().push(self.matrix.get());
        }
    }

    fn restore(&self) {
        if let Some((state, matrix)) = self.saved.borrow_mut().pop().zip(self.saved_matrices.borrow_mut().pop()) {
            self.state.replace(state);
            self.matrix.set(matrix);
        }
    }

    pub(super) fn reset(&self) {
        self.target.surface.clear();
        drop((self.state.take(), self.saved.take(), self.saved_matrices.take(), self.path.take(), self.matrix.take()));
    }

    fn get_transform(&self) -> DOMMatrix {
        self.matrix.get().into()
    }

    fn set_transform(&self, call: &Call) -> Result<()> {
        let entries =
            if call.count() > 1 { numbers(call, 0)? } else { call.convert::<FlatMatrixInit>(0)?.0.as_coeffs() };
        if are_finite(&entries) {
            self.matrix.set(Affine::new(entries));
        }
        Ok(())
    }

    fn reset_transform(&self) {
        self.matrix.take();
    }

    fn begin_path(&self) {
        self.path.borrow_mut().truncate(0);
    }

    fn fill(&self, call: &Call) -> Result<()> {
        let (path, next) = self.path_in(call);
        self.paint([Figure::Path(path)], Some(fill_rule(call, next)?), Affine::IDENTITY);
        Ok(())
    }

    fn stroke(&self, call: &Call, _path: Option<Gc<Path2D>>) {
        self.paint([Figure::Path(self.path_in(call).0)], None, Affine::IDENTITY);
    }

    fn clip(&self, call: &Call) -> Result<()> {
        let (path, next) = self.path_in(call);
        let clip = Clip::new(&path, self.matrix.get(), fill_rule(call, next)?);
        clip.add_to(&mut self.state.borrow_mut().clips);
        Ok(())
    }

    fn is_point_in_path(&self, call: &Call) -> Result<bool> {
        let (path, next) = self.path_in(call);
        let point = self.point_in(call, next)?;
        Ok(fill_contains(&path, fill_rule(call, next + 2)?, point))
    }

    fn is_point_in_stroke(&self, call: &Call) -> Result<bool> {
        let (path, next) = self.path_in(call);
        let point = self.point_in(call, next)?;
        Ok(stroke_contains(&path, &self.state.borrow().pen, point))
    }
}
