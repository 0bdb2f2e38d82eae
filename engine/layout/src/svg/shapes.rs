//! What attributes say about sizes and outlines: <https://svgwg.org/svg2-draft/shapes.html>

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use kurbo::{Affine, Arc, BezPath, Cap, Join, Point, Rect, Shape, Size, Stroke, Vec2};
use style::properties::ComputedValues;
use style::values::generics::svg::SVGLength;
use svgtypes::{Align, AspectRatio, Length, LengthListParser, LengthUnit};
use tine_dom::{Dom, LocalName, Node, NodeId, local_name};

use super::tag;
use crate::scene::parse_path;
use crate::scene::{polygon, polyline};
use crate::styles::{StyleExt, resolve};

const PRECISION: f64 = 1e-4;

/// Reads the lengths of one element.
pub struct Lengths<'a> {
    node: &'a Node,
    viewport: Size,
    font_size: f64,
}

impl Lengths<'_> {
    pub fn new(dom: &Dom, node: NodeId, viewport: Size) -> Lengths<'_> {
        Lengths {
            node: &dom[node],
            viewport,
            font_size: dom.style(node).map_or(16.0, |style| style.font_size_px().into()),
        }
    }

    /// In user units. The attribute's name tells what a percentage is of.
    pub fn resolve(&self, attribute: &str, length: Length) -> f64 {
        let basis = match attribute {
            "r" => self.viewport.to_vec2().hypot() / SQRT_2,
            name if name == "height" || name.contains('y') => self.viewport.height,
            _ => self.viewport.width,
        };
        length.number
            * match length.unit {
                LengthUnit::None | LengthUnit::Px => 1.0,
                LengthUnit::Em => self.font_size,
                LengthUnit::Ex => self.font_size / 2.0,
                LengthUnit::In => 96.0,
                LengthUnit::Cm => 96.0 / 2.54,
                LengthUnit::Mm => 9.6 / 2.54,
                LengthUnit::Pt => 4.0 / 3.0,
                LengthUnit::Pc => 16.0,
                LengthUnit::Percent => basis / 100.0,
            }
    }

    pub(super) fn list(&self, attribute: LocalName) -> Vec<f64> {
        let lengths = LengthListParser::from(self.node.attribute(&attribute).unwrap_or("")).map_while(Result::ok);
        lengths.map(|length| self.resolve(&attribute, length)).collect()
    }

    fn get(&self, attribute: LocalName) -> Option<f64> {
        Some(self.resolve(&attribute, self.node.attribute(&attribute)?.trim_ascii().parse().ok()?))
    }

    fn point(&self, x: LocalName, y: LocalName) -> Point {
        Point::new(self.get(x).unwrap_or(0.0), self.get(y).unwrap_or(0.0))
    }

    /// From `x`, `y`, `width` and `height`.
    pub(super) fn area(&self, default: Size) -> Rect {
        let side = |name, default: f64| self.get(name).unwrap_or(default).max(0.0);
        let size = (side(local_name!("width"), default.width), side(local_name!("height"), default.height));
        Rect::from_origin_size(self.point(local_name!("x"), local_name!("y")), size)
    }

    fn radii(&self) -> Vec2 {
        let [across, down] =
            [local_name!("rx"), local_name!("ry")].map(|name| self.get(name).filter(|&own| own >= 0.0));
        Vec2::new(across.or(down).unwrap_or(0.0), down.or(across).unwrap_or(0.0))
    }
}

/// Starts where the standard has it start, at the right or at the top left.
fn rounded(rect: Rect, radii: Vec2, first_quarter: u8) -> BezPath {
    let (mut path, centers) = (BezPath::new(), rect.inflate(-radii.x, -radii.y));
    let corners =
        [(centers.x1, centers.y1), (centers.x0, centers.y1), (centers.x0, centers.y0), (centers.x1, centers.y0)];
    path.move_to(if first_quarter == 0 { (rect.x1, centers.y1) } else { (centers.x0, rect.y0) });
    for quarter in (0..4).map(|step| (first_quarter + step) % 4) {
        let (center, start) = (Point::from(corners[usize::from(quarter)]), f64::from(quarter) * FRAC_PI_2);
        path.line_to(center + Vec2::new(start.cos().round() * radii.x, start.sin().round() * radii.y));
        let space = Affine::translate(center.to_vec2()) * Affine::scale_non_uniform(radii.x, radii.y);
        let arc = Arc::new(Point::ZERO, (1.0, 1.0), start, FRAC_PI_2, 0.0);
        path.extend(arc.append_iter(PRECISION).map(|element| space * element));
    }
    path.close_path();
    path
}

/// `None` for an element that is no shape.
pub fn outline(lengths: &Lengths) -> Option<BezPath> {
    let text = |name| lengths.node.attribute(&name).unwrap_or("");
    let points = || svgtypes::PointsParser::from(text(local_name!("points"))).map(Point::from);
    let oval = |radii: Vec2| {
        let center = lengths.point(local_name!("cx"), local_name!("cy"));
        rounded(Rect::from_center_size(center, radii.to_size() * 2.0), radii, 0)
    };
    let path = match tag(lengths.node)? {
        "path" => parse_path(text(local_name!("d"))),
        "circle" => oval(Vec2::splat(lengths.get(local_name!("r")).unwrap_or(0.0).max(0.0))),
        "ellipse" => oval(lengths.radii()),
        "line" => polyline([
            lengths.point(local_name!("x1"), local_name!("y1")),
            lengths.point(local_name!("x2"), local_name!("y2")),
        ]),
        "polyline" => polyline(points()),
        "polygon" => polygon(points()),
        "rect" => match (lengths.area(Size::ZERO), lengths.radii()) {
            (area, radii) if radii.x * radii.y == 0.0 => area.to_path(PRECISION),
            (area, Vec2 { x, y }) => rounded(area, Vec2::new(x.min(area.width() / 2.0), y.min(area.height() / 2.0)), 3),
        },
        _ => return None,
    };
    Some(if path.is_finite() { path } else { BezPath::new() })
}

/// Without dashes.
pub(super) fn pen(style: &ComputedValues) -> Stroke {
    use style::computed_values::{stroke_linecap::T as LineCap, stroke_linejoin::T as LineJoin};
    let own = style.get_inherited_svg();
    let width = if let SVGLength::LengthPercentage(width) = &own.stroke_width { resolve(&width.0, 100.0) } else { 1.0 };
    let cap = match own.stroke_linecap {
        LineCap::Butt => Cap::Butt,
        LineCap::Round => Cap::Round,
        LineCap::Square => Cap::Square,
    };
    let join = match own.stroke_linejoin {
        LineJoin::Miter => Join::Miter,
        LineJoin::Round => Join::Round,
        LineJoin::Bevel => Join::Bevel,
    };
    Stroke::new(width).with_caps(cap).with_join(join).with_miter_limit(own.stroke_miterlimit.0.into())
}

/// An element's `viewBox` and `preserveAspectRatio`.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub area: Option<Rect>,
    fit: AspectRatio,
}

impl View {
    pub fn of(node: &Node) -> View {
        let area = node.attribute(&local_name!("viewBox")).and_then(|text| text.parse::<svgtypes::ViewBox>().ok());
        let fit = node.attribute(&local_name!("preserveAspectRatio")).and_then(|text| text.parse().ok());
        View {
            area: area.map(|own| Rect::from_origin_size((own.x, own.y), (own.w, own.h))),
            fit: fit.unwrap_or_default(),
        }
    }

    /// <https://svgwg.org/svg2-draft/coords.html#ComputingAViewportsTransform>
    pub fn onto(self, port: Rect) -> Affine {
        let Some(area) = self.area else { return Affine::translate(port.origin().to_vec2()) };
        let (across, down) = (port.width() / area.width(), port.height() / area.height());
        let size = area.size() * if self.fit.slice { across.max(down) } else { across.min(down) };
        let (free, place) = (port.size() - size, self.fit.align as u8);
        let target = match self.fit.align {
            Align::None => port,
            _ => {
                let [x, y] = [(place - 1) % 3, (place - 1) / 3].map(|step| f64::from(step) / 2.0);
                Rect::from_origin_size(port.origin() + (free.width * x, free.height * y), size)
            }
        };
        crate::scene::onto(area.size(), target) * Affine::translate(-area.origin().to_vec2())
    }
}
