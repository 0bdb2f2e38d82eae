//! Reading paths, and finding whether a point is on one.

use kurbo::{BezPath, ParamCurveNearest, PathEl, Point, Shape, Stroke};
use peniko::Fill;

use super::TOLERANCE;

/// A line that would have more dashes is solid.
const MAX_DASHES: f64 = 1e6;

/// Its edges count as inside.
pub fn fill_contains(path: &BezPath, rule: Fill, point: Point) -> bool {
    if !path.is_finite() || !path.control_box().inflate(1.0, 1.0).contains(point) {
        return false;
    }
    let mut closed = BezPath::new();
    for element in path {
        if matches!(element, PathEl::MoveTo(_)) && !closed.elements().is_empty() {
            closed.close_path();
        }
        closed.push(element);
    }
    closed.extend(path.elements().first().map(|_| PathEl::ClosePath));
    let winding = closed.winding(point);
    (if rule == Fill::EvenOdd { winding % 2 } else { winding }) != 0
        || closed.segments().any(|segment| segment.nearest(point, 1e-6).distance_sq < 1e-10)
}

pub fn stroke_contains(path: &BezPath, pen: &Stroke, point: Point) -> bool {
    let reach = pen.width * pen.miter_limit.max(2.0) / 2.0;
    path.is_finite()
        && path.control_box().inflate(reach, reach).contains(point)
        && fill_contains(
            &kurbo::stroke(path, &bounded(pen, path), &Default::default(), TOLERANCE),
            Fill::NonZero,
            point,
        )
}

/// The pen, without its dashes if there would be no end to them.
pub(super) fn bounded(pen: &Stroke, path: &BezPath) -> Stroke {
    let period: f64 = pen.dash_pattern.iter().sum();
    let is_dashed = period > 0.0 && path.perimeter(1.0) / period < MAX_DASHES;
    if is_dashed { pen.clone() } else { Stroke { dash_pattern: Default::default(), ..pen.clone() } }
}

/// Reads SVG path data, up to its first error.
pub fn parse_path(data: &str) -> BezPath {
    use svgtypes::SimplePathSegment::*;
    let segments = svgtypes::SimplifyingPathParser::from(data).map_while(Result::ok).map(|segment| match segment {
        MoveTo { x, y } => PathEl::MoveTo((x, y).into()),
        LineTo { x, y } => PathEl::LineTo((x, y).into()),
        Quadratic { x1, y1, x, y } => PathEl::QuadTo((x1, y1).into(), (x, y).into()),
        CurveTo { x1, y1, x2, y2, x, y } => PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into()),
        ClosePath => PathEl::ClosePath,
    });
    segments.collect()
}

pub fn polygon(corners: impl IntoIterator<Item = Point>) -> BezPath {
    let mut path = polyline(corners);
    if !path.elements().is_empty() {
        path.close_path();
    }
    path
}

pub fn polyline(corners: impl IntoIterator<Item = Point>) -> BezPath {
    let element = |(index, corner)| if index == 0 { PathEl::MoveTo(corner) } else { PathEl::LineTo(corner) };
    corners.into_iter().enumerate().map(element).collect()
}
