//! <https://drafts.csswg.org/css-images/#gradients>. Colours are mixed in sRGB, and hints are ignored.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2, TAU};

use kurbo::{Affine, Point, Rect, Vec2};
use peniko::{Color, Extend};
use style::properties::ComputedValues;
use style::values::computed::image::{EndingShape, Gradient, LineDirection};
use style::values::computed::{self, AngleOrPercentage, LengthPercentage};
use style::values::generics::image::{Circle, Ellipse, GradientFlags, GradientItem, ShapeExtent};
use style::values::specified::position::{HorizontalPositionKeyword, VerticalPositionKeyword};

use super::{Painter, color};
use crate::scene::Brush;
use crate::styles::resolve;

/// <https://drafts.csswg.org/css-images/#color-stop-fixup>
fn stops<T>(
    style: &ComputedValues,
    items: &[GradientItem<computed::Color, T>],
    place: impl Fn(&T) -> f64,
) -> Vec<(f64, Color)> {
    let given: Vec<(Option<f64>, Color)> = items
        .iter()
        .filter_map(|item| match item {
            GradientItem::SimpleColorStop(own) => Some((None, color(style, own))),
            GradientItem::ComplexColorStop { color: own, position } => Some((Some(place(position)), color(style, own))),
            GradientItem::InterpolationHint(_) => None,
        })
        .collect();
    let mut stops: Vec<(f64, Color)> = Vec::new();
    for (index, &(position, tint)) in given.iter().enumerate() {
        let position = match stops.last() {
            None => position.unwrap_or(0.0),
            Some(&(last, _)) => {
                let next = given[index..].iter().enumerate().find_map(|(distance, stop)| Some((distance, stop.0?)));
                let (distance, next) = next.unwrap_or((given.len() - index - 1, 1.0));
                last + (next - last).max(0.0) / (distance + 1) as f64
            }
        };
        stops.push((position, tint));
    }
    stops
}

fn radii(shape: &EndingShape, center: Point, tile: Rect) -> Vec2 {
    let (extent, is_circle) = match shape {
        EndingShape::Circle(Circle::Radius(radius)) => return Vec2::splat(radius.0.px().into()),
        EndingShape::Ellipse(Ellipse::Radii(x, y)) => {
            return Vec2::new(resolve(&x.0, tile.width()), resolve(&y.0, tile.height()));
        }
        EndingShape::Circle(Circle::Extent(extent)) => (extent, true),
        EndingShape::Ellipse(Ellipse::Extent(extent)) => (extent, false),
    };
    let is_closest = matches!(extent, ShapeExtent::ClosestSide | ShapeExtent::ClosestCorner | ShapeExtent::Contain);
    let pick = |a: f64, b: f64| if is_closest { a.abs().min(b.abs()) } else { a.abs().max(b.abs()) };
    let sides = Vec2::new(pick(center.x - tile.x0, tile.x1 - center.x), pick(center.y - tile.y0, tile.y1 - center.y));
    match (matches!(extent, ShapeExtent::ClosestSide | ShapeExtent::FarthestSide | ShapeExtent::Contain), is_circle) {
        (true, true) => Vec2::splat(pick(sides.x, sides.y)),
        (true, false) => sides,
        (false, true) => Vec2::splat(sides.hypot()),
        (false, false) => sides * SQRT_2,
    }
}

impl Painter<'_> {
    pub(super) fn draw_gradient(&mut self, style: &ComputedValues, gradient: &Gradient, tile: Rect) {
        let at = |position: &computed::Position| {
            tile.origin() + (resolve(&position.horizontal, tile.width()), resolve(&position.vertical, tile.height()))
        };
        let along = |length: f64| move |position: &LengthPercentage| resolve(position, length) / length;
        // Each gradient is drawn in a space where it runs from 0 to 1.
        let (mut stops, space, flags) = match gradient {
            Gradient::Linear { direction, items, flags, .. } => {
                let across = |side: &HorizontalPositionKeyword| {
                    if *side == HorizontalPositionKeyword::Left { -1.0 } else { 1.0 }
                };
                let down =
                    |side: &VerticalPositionKeyword| if *side == VerticalPositionKeyword::Top { -1.0 } else { 1.0 };
                let heading = match direction {
                    LineDirection::Angle(angle) => Vec2::from_angle(angle.radians64() - FRAC_PI_2),
                    LineDirection::Horizontal(side) => Vec2::new(across(side), 0.0),
                    LineDirection::Vertical(side) => Vec2::new(0.0, down(side)),
                    LineDirection::Corner(x, y) => {
                        Vec2::new(across(x) * tile.height(), down(y) * tile.width()).normalize()
                    }
                };
                let length = (tile.width() * heading.x).abs() + (tile.height() * heading.y).abs();
                let start = tile.center() - heading * length / 2.0;
                (
                    stops(style, items, along(length)),
                    Affine::translate(start.to_vec2()) * Affine::rotate(heading.angle()) * Affine::scale(length),
                    flags,
                )
            }
            Gradient::Radial { shape, position, items, flags, .. } => {
                let radii = radii(shape, at(position), tile);
                let (x, y) = (radii.x.max(0.01), radii.y.max(0.01));
                (
                    stops(style, items, along(x)),
                    Affine::translate(at(position).to_vec2()) * Affine::scale_non_uniform(x, y),
                    flags,
                )
            }
            Gradient::Conic { angle, position, items, flags, .. } => {
                let turns = |position: &AngleOrPercentage| match position {
                    AngleOrPercentage::Angle(angle) => angle.radians64() / TAU,
                    AngleOrPercentage::Percentage(share) => share.0.into(),
                };
                (
                    stops(style, items, turns),
                    Affine::translate(at(position).to_vec2()) * Affine::rotate(angle.radians64() - PI / 2.0),
                    flags,
                )
            }
        };
        let (Some(&(mut from, first)), Some(&(mut to, last))) = (stops.first(), stops.last()) else { return };
        if !flags.contains(GradientFlags::REPEATING) {
            // Room at both ends keeps the outer colours where stops coincide.
            (from, to) = (from.min(0.0), to.max(1.0) + 0.01);
            stops.insert(0, (from, first));
            stops.push((to, last));
        }
        let to = to.max(from + 1e-4);
        let brush = match gradient {
            Gradient::Linear { .. } => peniko::Gradient::new_linear((from, 0.0), (to, 0.0)),
            Gradient::Radial { .. } => {
                peniko::Gradient::new_two_point_radial(Point::ZERO, from.max(0.0) as f32, Point::ZERO, to as f32)
            }
            Gradient::Conic { .. } => peniko::Gradient::new_sweep(Point::ZERO, (from * TAU) as f32, (to * TAU) as f32),
        };
        let stops: Vec<(f32, Color)> =
            stops.iter().map(|&(place, tint)| (((place - from) / (to - from)) as f32, tint)).collect();
        let brush = brush.with_stops(&*stops).with_extend(if flags.contains(GradientFlags::REPEATING) {
            Extend::Repeat
        } else {
            Extend::Pad
        });
        self.scene.fill(&tile, self.transform, Brush::Gradient(Box::new(brush), space));
    }
}
