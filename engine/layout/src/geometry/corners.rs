//! <https://drafts.csswg.org/css-backgrounds/#corners>

use kurbo::{BezPath, Insets, Point, Rect, Shape, Vec2};
use style::properties::ComputedValues;

use crate::styles::resolve;

/// How far from the corner the control points of a quarter ellipse lie, as a share of its radii.
const CONTROL: f64 = 1.0 - 0.552_284_75;

/// A rectangle with the radii of its corners, clockwise from the top left.
#[derive(Clone, Copy, Default)]
pub struct Rounded {
    pub rect: Rect,
    pub radii: [Vec2; 4],
}

impl Rounded {
    /// Radii that would overlap are all reduced alike.
    pub fn new(rect: Rect, radii: [Vec2; 4]) -> Rounded {
        let ([first, second, third, fourth], size) = (radii, rect.abs().size());
        let limits = [
            size.width / (first.x + second.x),
            size.height / (second.y + third.y),
            size.width / (third.x + fourth.x),
            size.height / (fourth.y + first.y),
        ];
        let scale = limits.into_iter().fold(1.0, f64::min);
        Rounded { rect, radii: radii.map(|radius| if radius.x * radius.y > 0.0 { radius * scale } else { Vec2::ZERO }) }
    }

    pub(crate) fn of(style: &ComputedValues, rect: Rect) -> Rounded {
        let own = style.get_border();
        let corners = [
            &own.border_top_left_radius,
            &own.border_top_right_radius,
            &own.border_bottom_right_radius,
            &own.border_bottom_left_radius,
        ];
        let radius = |length, basis| resolve(length, basis).min(1e9);
        Rounded::new(
            rect,
            corners.map(|own| Vec2::new(radius(&own.0.width.0, rect.width()), radius(&own.0.height.0, rect.height()))),
        )
    }

    /// The edge that lies some way inside, or for negative insets outside. Sharp corners stay sharp.
    pub(crate) fn inset(self, by: Insets) -> Rounded {
        let steps = [(by.x0, by.y0), (by.x1, by.y0), (by.x1, by.y1), (by.x0, by.y1)];
        let shrink = |radius: f64, step: f64| if radius > 0.0 { (radius - step).max(0.0) } else { 0.0 };
        let radius = |index: usize| {
            Vec2::new(shrink(self.radii[index].x, steps[index].0), shrink(self.radii[index].y, steps[index].1))
        };
        let rect = self.rect - by;
        Rounded::new(Rect { x1: rect.x1.max(rect.x0), y1: rect.y1.max(rect.y0), ..rect }, std::array::from_fn(radius))
    }

    pub fn path(&self) -> BezPath {
        let Rect { x0, y0, x1, y1 } = self.rect;
        if self.radii == [Vec2::ZERO; 4] {
            return self.rect.to_path(1.0);
        }
        let (across, down, mut path) = ((x1 - x0).signum(), (y1 - y0).signum(), BezPath::new());
        let corners =
            [(x0, y0, across, down), (x1, y0, -across, down), (x1, y1, -across, -down), (x0, y1, across, -down)];
        path.move_to((x0 + self.radii[0].x * across, y0));
        for index in [1, 2, 3, 0] {
            let ((x, y, across, down), radius) = (corners[index], self.radii[index]);
            let (corner, level, upright) =
                (Point::new(x, y), Vec2::new(radius.x * across, 0.0), Vec2::new(0.0, radius.y * down));
            let (before, after) = if index % 2 == 1 { (level, upright) } else { (upright, level) };
            path.line_to(corner + before);
            path.curve_to(corner + before * CONTROL, corner + after * CONTROL, corner + after);
        }
        path.close_path();
        path
    }
}
