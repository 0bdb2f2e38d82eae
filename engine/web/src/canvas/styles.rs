//! <https://html.spec.whatwg.org/#fill-and-stroke-styles>

use std::f64::consts::TAU;

use kurbo::{Affine, BezPath, Point, Rect, Shape};
use peniko::{Color, Extend, Gradient, GradientKind, ImageQuality, ImageSampler, InterpolationAlphaSpace};
use style::color::AbsoluteColor;
use style::values::specified;
use style_traits::ToCss;
use tine_layout::scene::{Bitmap, Brush, onto};
use tine_layout::srgb;

use super::context::Context2D;
use super::sources::ImageSource;
use super::{are_finite, index_size_error, numbers};
use crate::geometry::FlatMatrixInit;
use crate::prelude::*;
use crate::webidl::finite;

#[derive(Clone, Trace)]
pub(super) enum Style {
    Color(AbsoluteColor),
    Gradient(Gc<CanvasGradient>),
    Pattern(Gc<CanvasPattern>),
}

pub(super) type GivenStyle = Either<Gc<CanvasGradient>, Either<Gc<CanvasPattern>, String>>;

impl ToJs for Style {
    fn to_js(self, realm: Realm) -> Value {
        match self {
            Style::Color(color) => color_text(color).to_js(realm),
            Style::Gradient(gradient) => gradient.to_js(realm),
            Style::Pattern(pattern) => pattern.to_js(realm),
        }
    }
}

impl Style {
    /// Also returns how far a pattern that does not repeat reaches.
    pub fn brush(&self, quality: ImageQuality) -> (Brush, Option<BezPath>) {
        match self {
            Style::Color(color) => (Brush::Color(srgb(*color)), None),
            Style::Gradient(gradient) => (gradient.brush(), None),
            Style::Pattern(pattern) => {
                const FAR: f64 = 1e6;
                let quality = if quality == ImageQuality::Low { quality } else { ImageQuality::Medium };
                let sampler = ImageSampler::default().with_extend(Extend::Repeat).with_quality(quality);
                let (matrix, [across, down]) = (pattern.matrix.get(), pattern.repeats);
                let extent = pattern.tile.inflate(if across { FAR } else { 0.0 }, if down { FAR } else { 0.0 });
                let space = matrix * onto(pattern.bitmap.size(), pattern.tile);
                (
                    Brush::Image(pattern.bitmap.clone(), sampler, space),
                    (!across || !down).then(|| matrix * extent.to_path(1.0)),
                )
            }
        }
    }
}

/// `currentcolor` is that of the element.
pub(super) fn parse_color(text: &str, element: Option<Gc<Element>>) -> Option<AbsoluteColor> {
    let context = crate::css::syntax::context();
    let color = specified::Color::parse_and_compute(&context, &mut cssparser::Parser::new(text), None).ok()?;
    let current = element.filter(|_| color.as_absolute().is_none()).and_then(|element| style_of(&element));
    Some(color.resolve_to_absolute(&current.map_or(AbsoluteColor::BLACK, |style| style.get_inherited_text().color)))
}

pub(super) fn style_of(element: &Element) -> Option<style::servo_arc::Arc<style::properties::ComputedValues>> {
    element.is_connected().then(|| crate::css::update_style(element.document().id))?;
    dom().resolved_style(element.id, None)
}

/// <https://html.spec.whatwg.org/#serialisation-of-a-color>
pub(super) fn color_text(color: AbsoluteColor) -> String {
    let bytes = srgb(color).to_rgba8();
    match color.is_legacy_syntax() && color.alpha >= 1.0 {
        true => format!("#{:02x}{:02x}{:02x}", bytes.r, bytes.g, bytes.b),
        false => color.to_css_string(),
    }
}

#[derive(Native)]
pub struct CanvasGradient {
    gradient: RefCell<Gradient>,
    space: Affine,
}

impl CanvasGradient {
    fn new(arguments: &[f64], gradient: Gradient, space: Affine) -> Result<CanvasGradient> {
        arguments.iter().try_for_each(|&number| finite(number).map(drop))?;
        let gradient = gradient.with_interpolation_alpha_space(InterpolationAlphaSpace::Unpremultiplied);
        Ok(CanvasGradient { gradient: gradient.into(), space })
    }

    fn brush(&self) -> Brush {
        let mut gradient = self.gradient.borrow().clone();
        let is_degenerate = match gradient.kind {
            GradientKind::Linear(line) => line.start == line.end,
            GradientKind::Radial(cone) => (cone.start_center, cone.start_radius) == (cone.end_center, cone.end_radius),
            GradientKind::Sweep(_) => false,
        };
        let Some((&first, &last)) = gradient.stops.first().zip(gradient.stops.last()).filter(|_| !is_degenerate) else {
            return Brush::Color(Color::TRANSPARENT);
        };
        gradient.stops.insert(0, peniko::ColorStop { offset: 0.0, ..first });
        gradient.stops.push(peniko::ColorStop { offset: 1.0, ..last });
        Brush::Gradient(Box::new(gradient), self.space)
    }
}

#[interface]
impl CanvasGradient {
    fn add_color_stop(&self, offset: f64, color: &str) -> Result<()> {
        if !(0.0..=1.0).contains(&finite(offset)?) {
            return index_size_error(&format!("The provided value ({offset}) is outside the range (0.0, 1.0)."));
        }
        let invalid =
            || Throw::dom("SyntaxError", format!("The value provided ('{color}') could not be parsed as a color."));
        let (color, stops) =
            (srgb(parse_color(color, None).ok_or_else(invalid)?), &mut self.gradient.borrow_mut().stops);
        let index = stops.partition_point(|stop| stop.offset <= offset as f32);
        stops.insert(index, (offset as f32, color).into());
        Ok(())
    }
}

#[derive(Native)]
pub struct CanvasPattern {
    bitmap: Bitmap,
    tile: Rect,
    /// Across and down.
    repeats: [bool; 2],
    matrix: Cell<Affine>,
    is_cross_origin: bool,
}

#[interface]
impl CanvasPattern {
    fn set_transform(&self, transform: FlatMatrixInit) {
        if are_finite(&transform.0.as_coeffs()) {
            self.matrix.set(transform.0);
        }
    }
}

impl Context2D {
    pub(super) fn accept(&self, given: GivenStyle) -> Option<Style> {
        match given {
            Either::Left(gradient) => Some(Style::Gradient(gradient)),
            Either::Right(Either::Left(pattern)) => {
                self.target.is_tainted.update(|is_tainted| is_tainted || pattern.is_cross_origin);
                Some(Style::Pattern(pattern))
            }
            Either::Right(Either::Right(text)) => parse_color(&text, self.element()).map(Style::Color),
        }
    }
}

#[interface]
impl Context2D {
    fn create_linear_gradient(&self, x0: f64, y0: f64, x1: f64, y1: f64) -> Result<CanvasGradient> {
        CanvasGradient::new(&[x0, y0, x1, y1], Gradient::new_linear((x0, y0), (x1, y1)), Affine::IDENTITY)
    }

    fn create_radial_gradient(&self, call: &Call) -> Result<CanvasGradient> {
        let all @ [x0, y0, r0, x1, y1, r1] = numbers(call, 0)?;
        let shape = Gradient::new_two_point_radial((x0, y0), r0 as f32, (x1, y1), r1 as f32);
        let gradient = CanvasGradient::new(&all, shape, Affine::IDENTITY)?;
        if r0 < 0.0 || r1 < 0.0 { index_size_error("A radius is less than 0.") } else { Ok(gradient) }
    }

    fn create_conic_gradient(&self, angle: f64, x: f64, y: f64) -> Result<CanvasGradient> {
        let space = Affine::translate((x, y)) * Affine::rotate(angle);
        CanvasGradient::new(&[angle, x, y], Gradient::new_sweep(Point::ZERO, 0.0, TAU as f32), space)
    }

    fn create_pattern(&self, image: ImageSource, repetition: NullAsEmpty) -> Result<Option<CanvasPattern>> {
        let Some(picture) = image.picture()? else { return Ok(None) };
        let repeats = match &*repetition.0 {
            "" | "repeat" => [true, true],
            "repeat-x" => [true, false],
            "repeat-y" => [false, true],
            "no-repeat" => [false, false],
            other => return Err(Throw::dom("SyntaxError", format!("The repetition '{other}' is not valid."))),
        };
        let (tile, matrix, is_cross_origin) = (picture.size().to_rect(), Cell::default(), picture.is_cross_origin);
        Ok(picture.bitmap().map(|bitmap| CanvasPattern { bitmap, tile, repeats, matrix, is_cross_origin }))
    }
}
