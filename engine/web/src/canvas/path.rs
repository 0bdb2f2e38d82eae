//! <https://html.spec.whatwg.org/#building-paths>

use std::f64::consts::{PI, TAU};

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Vec2};

use super::{are_finite, index_size_error, numbers, numeric_methods};
use crate::geometry::FlatMatrixInit;
use crate::prelude::*;

#[derive(Native, Default)]
#[native(transparent)]
pub struct CanvasPath {
    pub(super) path: RefCell<BezPath>,
    /// Applies to points as they are added.
    pub(super) matrix: Cell<Affine>,
}

impl CanvasPath {
    fn push(&self, element: PathEl) {
        let (mut path, element) = (self.path.borrow_mut(), self.matrix.get() * element);
        match (path.elements().last(), element) {
            (Some(PathEl::MoveTo(_)), PathEl::MoveTo(_)) => drop(path.pop()),
            (None | Some(PathEl::MoveTo(_)), PathEl::ClosePath) => return,
            (None, PathEl::LineTo(first)) => return path.move_to(first),
            (None, PathEl::QuadTo(first, _) | PathEl::CurveTo(first, ..)) => path.move_to(first),
            _ => {}
        }
        path.push(element);
        if let (PathEl::ClosePath, Some(start)) = (element, path.current_position()) {
            path.move_to(start);
        }
    }

    /// Joins the path to an arc of the circle of radius 1, as `space` shows it.
    fn add_arc(&self, space: Affine, start: f64, sweep: f64) {
        self.push(PathEl::LineTo(space * Vec2::from_angle(start).to_point()));
        let arc = kurbo::Arc::new(Point::ZERO, (1.0, 1.0), start, sweep, 0.0);
        arc.append_iter(1e-4).filter(|_| sweep != 0.0).for_each(|element| self.push(space * element));
    }

    fn add_ellipse(&self, all: [f64; 7], is_counterclockwise: bool) -> Result<()> {
        let [x, y, across, down, rotation, start, end] = all;
        if !are_finite(&all) {
            return Ok(());
        } else if across < 0.0 || down < 0.0 {
            return index_size_error(&format!("The radius provided ({}) is negative.", across.min(down)));
        }
        let direction = if is_counterclockwise { -1.0 } else { 1.0 };
        let sweep = match (end - start) * direction {
            forward @ 0.0.. => forward.min(TAU),
            backward => TAU + backward % TAU,
        };
        let space = Affine::translate((x, y)) * Affine::rotate(rotation) * Affine::scale_non_uniform(across, down);
        self.add_arc(space, start % TAU, sweep * direction);
        Ok(())
    }

    fn add_arc_to(&self, corner: Point, next: Point, radius: f64) {
        let last = self.path.borrow().current_position().map_or(corner, |last| self.matrix.get().inverse() * last);
        let (back, ahead) = ((last - corner).normalize(), (next - corner).normalize());
        let turn = back.cross(ahead);
        if !turn.is_finite() || turn.abs() < 1e-9 || radius == 0.0 || (last - corner).hypot() < 1e-9 {
            return self.push(PathEl::LineTo(corner));
        }
        let angle = back.dot(ahead).clamp(-1.0, 1.0).acos();
        let center = corner + (back + ahead).normalize() * radius / (angle / 2.0).sin();
        let start = corner + back * radius / (angle / 2.0).tan();
        let space = Affine::translate(center.to_vec2()) * Affine::scale(radius);
        self.add_arc(space, (start - center).angle(), (angle - PI) * turn.signum());
    }

    /// The radii go clockwise from the corner that the rectangle starts at.
    fn add_round_rect(&self, rect: Rect, radii: [Vec2; 4]) {
        tine_layout::Rounded::new(rect, radii).path().iter().for_each(|element| self.push(element));
        self.push(PathEl::MoveTo(rect.origin()));
    }
}

numeric_methods!(CanvasPath, |this| {
    moveTo(x, y) { this.push(PathEl::MoveTo((x, y).into())) }
    lineTo(x, y) { this.push(PathEl::LineTo((x, y).into())) }
    quadraticCurveTo(x1, y1, x, y) { this.push(PathEl::QuadTo((x1, y1).into(), (x, y).into())) }
    bezierCurveTo(x1, y1, x2, y2, x, y) { this.push(PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into())) }
    rect(x, y, width, height) {
        kurbo::Shape::path_elements(&Rect::new(x, y, x + width, y + height), 1.0).for_each(|element| this.push(element))
    }
    arcTo(x1, y1, x2, y2, radius) {
        if radius < 0.0 {
            return index_size_error(&format!("The radius provided ({radius}) is negative."));
        }
        this.add_arc_to((x1, y1).into(), (x2, y2).into(), radius)
    }
});

#[derive(Dictionary)]
struct CornerRadii {
    x: f64,
    y: f64,
}

fn corner_radii(realm: Realm, given: Value) -> Result<Vec2> {
    match given.as_object().is_some() || given.is_nullish() {
        true => CornerRadii::from_js(realm, given).map(|radii| Vec2::new(radii.x, radii.y)),
        false => f64::from_js(realm, given).map(Vec2::splat),
    }
}

#[interface]
impl CanvasPath {
    fn close_path(&self) {
        self.push(PathEl::ClosePath);
    }

    fn arc(&self, call: &Call) -> Result<()> {
        let [x, y, radius, start, end] = numbers(call, 0)?;
        self.add_ellipse([x, y, radius, radius, 0.0, start, end], call.convert(5)?)
    }

    fn ellipse(&self, call: &Call) -> Result<()> {
        self.add_ellipse(numbers(call, 0)?, call.convert(7)?)
    }

    fn round_rect(&self, realm: Realm, call: &Call) -> Result<()> {
        let all @ [x, y, width, height] = numbers(call, 0)?;
        let radii: Vec<Vec2> = match call.convert::<Either<Vec<Held>, Held>>(4)? {
            Either::Left(list) => list.iter().map(|one| corner_radii(realm, one.get())).collect::<Result<_>>()?,
            Either::Right(one) => vec![corner_radii(realm, one.get())?],
        };
        let radii = match radii[..] {
            [all] => [all; 4],
            [first, second] => [first, second, first, second],
            [first, second, third] => [first, second, third, second],
            [first, second, third, fourth] => [first, second, third, fourth],
            _ => return Err(Throw::range_error("Between one and four radii are necessary.")),
        };
        if are_finite(&all) && radii.iter().all(|radius| radius.is_finite()) {
            if radii.iter().any(|radius| radius.x < 0.0 || radius.y < 0.0) {
                return Err(Throw::range_error("A radius is negative."));
            }
            self.add_round_rect(Rect::new(x, y, x + width, y + height), radii);
        }
        Ok(())
    }
}

#[derive(Native, Default)]
pub struct Path2D {
    base: CanvasPath,
}

#[interface]
impl Path2D {
    #[constructor]
    fn construct(source: Option<Either<Gc<Path2D>, String>>) -> Self {
        let made = Path2D::default();
        match source {
            Some(Either::Left(other)) => made.path.borrow_mut().clone_from(&other.path.borrow()),
            Some(Either::Right(text)) => tine_layout::scene::parse_path(&text).iter().for_each(|part| made.push(part)),
            None => {}
        }
        made
    }

    fn add_path(&self, other: Gc<Path2D>, transform: FlatMatrixInit) {
        let added = transform.0 * &*other.path.borrow();
        added.iter().filter(|_| transform.0.is_finite()).for_each(|element| self.push(element));
    }
}
