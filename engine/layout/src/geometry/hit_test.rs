//! What lies under a point.

use std::ops::ControlFlow;

use kurbo::{BezPath, Ellipse, Point, Rect, Shape, Vec2};
use style::values::computed::PointerEvents;
use style::values::generics::ClipRectOrAuto;
use style::values::generics::basic_shape::{BasicShape, ClipPath, ShapeRadius};
use style::values::generics::position::GenericPositionOrAuto;
use tine_dom::{Dom, ElementState, NodeId, local_name};

use super::{Rounded, Step};
use crate::Layout;
use crate::boxes::{BoxId, Kind, Shows};
use crate::inline::Shown;
use crate::styles::{StyleExt, resolve};

/// Chromium tests text against the pixel that starts at the point.
fn touches(rect: Rect, point: Point) -> bool {
    rect.intersect(Rect::from_origin_size(point, (1.0, 1.0))).area() > 0.0 && point.is_finite()
}

/// <https://html.spec.whatwg.org/#image-map-processing-model>
fn area_at(dom: &Dom, image: NodeId, point: Point) -> Option<NodeId> {
    let (_, name) = dom[image].attribute(&local_name!("usemap"))?.split_once('#')?;
    let is_named =
        |map: NodeId| [local_name!("name"), local_name!("id")].iter().any(|key| dom[map].attribute(key) == Some(name));
    let map = dom.descendants(dom[image].root).find(|&map| dom[map].is_html(&local_name!("map")) && is_named(map))?;
    dom.descendants(map).filter(|&area| dom[area].is_html(&local_name!("area"))).find(|&area| {
        let text = |name| dom[area].attribute(&name).unwrap_or("");
        let numbers: Vec<f64> =
            text(local_name!("coords")).split([',', ' ', ';']).filter_map(|part| part.parse().ok()).collect();
        match (&*text(local_name!("shape")).to_ascii_lowercase(), &numbers[..]) {
            ("default", _) => true,
            ("circ" | "circle", &[x, y, radius, ..]) => point.distance((x, y).into()) <= radius,
            ("poly" | "polygon", _) => {
                crate::scene::polygon(numbers.as_chunks().0.iter().map(|&[x, y]| Point::new(x, y))).contains(point)
            }
            (_, &[x0, y0, x1, y1, ..]) => Rect::new(x0, y0, x1, y1).abs().contains(point),
            _ => false,
        }
    })
}

impl Layout {
    /// Calls `visit` with the elements and texts at a point, from front to back, until it breaks. One may come more than once.
    pub fn hit_test(&self, dom: &Dom, point: Point, mut visit: impl FnMut(NodeId) -> ControlFlow<()>) {
        let is_modal = |&&element: &&NodeId| {
            dom.get(element).is_some() && dom.element(element).state.contains(ElementState::MODAL)
        };
        let modal = dom.document(self.tree.document).top_layer().iter().rfind(is_modal).copied();
        let local = |id: BoxId| self.placement(id).transform.inverse() * point;
        let order = self.paint_order();
        let mut steps = order.iter().rev();
        while let Some(&step) = steps.next() {
            let (host, target, text) = match step {
                Step::Leave(id) if self.effect_clip(id).is_some_and(|clip| !clip.contains(local(id))) => {
                    steps.find(|&&step| matches!(step, Step::Enter(entered) if entered == id));
                    continue;
                }
                Step::Box(id)
                    if self.covers(id, local(id))
                        || self.marker_area(id).is_some_and(|area| area.contains(local(id)))
                        || self.spills(id) =>
                {
                    (id, id, None)
                }
                Step::Fragment(host, index) => {
                    let Some(lines) = self.tree[host].lines() else { continue };
                    let fragment = &lines.fragments[index as usize];
                    if !touches(fragment.rect, local(host)) {
                        continue;
                    }
                    let text = if let Shown::Text { run, .. } = fragment.shown { lines.runs[run].node } else { None };
                    (host, lines.owner(fragment), text)
                }
                _ => continue,
            };
            let own = &self.tree[target];
            let is_cut = |clip: BoxId| !self.clip_shape(clip).contains(local(clip));
            if self.clips_from(self.placement(host).clip).any(is_cut) || self.is_inert(dom, own.node, modal) {
                continue;
            }
            let inner = match own.shows() {
                Some(Shows::Svg) => self.svg_elements_at(dom, target, local(host)),
                Some(_) => Vec::from_iter(area_at(dom, own.node, local(host) - own.content_box().origin().to_vec2())),
                _ => Vec::new(),
            };
            let is_target = own.style.is_visible()
                && own.style.get_inherited_ui().pointer_events != PointerEvents::None
                && (!self.spills(target) || self.covers(target, local(host)));
            if inner
                .into_iter()
                .chain(is_target.then_some(text.unwrap_or(own.node)))
                .any(|element| visit(element).is_break())
            {
                return;
            }
        }
    }

    /// Of a list item's outside marker, with the gap after it.
    fn marker_area(&self, id: BoxId) -> Option<Rect> {
        let own = &self.tree[id];
        let (marker, baseline) = (own.marker.as_ref()?, f64::from(own.baselines.first?));
        let font = self.tree.fonts.list(own.style.get_font()).primary.clone()?;
        let width = f64::from(font.width_of(marker).max(own.style.font_size_px() * 1.125));
        let left = if own.style.is_rtl() { own.border_box().x1 } else { -width };
        let is_outside =
            own.style.get_list().list_style_position == style::computed_values::list_style_position::T::Outside;
        is_outside.then(|| {
            Rect::new(
                left,
                baseline - f64::from(font.metrics.ascent),
                left + width,
                baseline + f64::from(font.metrics.descent),
            )
        })
    }

    /// Whether it is an `<svg>` whose shapes may lie outside it.
    fn spills(&self, id: BoxId) -> bool {
        matches!(self.tree[id].shows(), Some(Shows::Svg)) && self.tree[id].overflow_clip().is_none()
    }

    fn covers(&self, id: BoxId, point: Point) -> bool {
        let (own, rect) = (&self.tree[id], self.tree[id].border_box());
        !matches!(own.kind, Kind::Row | Kind::RowGroup | Kind::Column) && rect.contains(point) && {
            let shape = Rounded::of(&own.style, rect);
            shape.radii == [Vec2::ZERO; 4] || shape.path().contains(point)
        }
    }

    /// <https://html.spec.whatwg.org/#inert-subtrees>
    fn is_inert(&self, dom: &Dom, node: NodeId, modal: Option<NodeId>) -> bool {
        for ancestor in dom.flat_ancestors(node) {
            if self.tree.box_of(ancestor).is_some_and(|id| self.tree[id].is_inert) {
                return true;
            } else if Some(ancestor) == modal {
                return false;
            }
        }
        modal.is_some()
    }

    /// What a box's `overflow` lets through, with its rounded corners.
    pub(crate) fn clip_shape(&self, id: BoxId) -> BezPath {
        let own = &self.tree[id];
        let rect = own.overflow_clip().unwrap_or(own.padding_box());
        Rounded { rect, ..Rounded::of(&own.style, own.border_box()).inset(super::insets(own.layout.border)) }.path()
    }

    /// What a box's `clip` or `clip-path` lets through. `shape()` and references are not applied.
    pub(crate) fn effect_clip(&self, id: BoxId) -> Option<BezPath> {
        let own = Some(&self.tree[id]).filter(|own| !own.is_span())?;
        let kurbo::Size { width, height } = own.border_box().size();
        if let ClipRectOrAuto::Rect(clip) = &own.style.get_effects().clip
            && own.style.is_out_of_flow()
        {
            let edge = |edge: &style::values::computed::LengthOrAuto, auto: f64| {
                edge.non_auto().map_or(auto, |edge| edge.px().into())
            };
            let (left, top) = (edge(&clip.left, 0.0), edge(&clip.top, 0.0));
            return Some(
                Rect::new(left, top, edge(&clip.right, width).max(left), edge(&clip.bottom, height).max(top))
                    .to_path(0.1),
            );
        }
        let ClipPath::Shape(shape, _) = &own.style.get_svg().clip_path else { return None };
        let center = |position: &GenericPositionOrAuto<style::values::computed::Position>| match position {
            GenericPositionOrAuto::Position(at) => {
                Point::new(resolve(&at.horizontal, width), resolve(&at.vertical, height))
            }
            GenericPositionOrAuto::Auto => Point::new(width / 2.0, height / 2.0),
        };
        let radius =
            |radius: &style::values::computed::basic_shape::ShapeRadius, basis: f64, sides: &[f64]| match radius {
                ShapeRadius::Length(length) => resolve(&length.0, basis),
                ShapeRadius::ClosestSide => sides.iter().copied().fold(f64::MAX, f64::min),
                _ => sides.iter().copied().fold(0.0, f64::max),
            };
        Some(match &**shape {
            BasicShape::Rect(inset) => {
                let (left, top) = (resolve(&inset.rect.3, width), resolve(&inset.rect.0, height));
                let (right, bottom) = (width - resolve(&inset.rect.1, width), height - resolve(&inset.rect.2, height));
                Rect::new(left, top, right.max(left), bottom.max(top))
                    .to_rounded_rect(resolve(&inset.round.top_left.0.width.0, width))
                    .to_path(0.1)
            }
            BasicShape::Circle(circle) => {
                let at = center(&circle.position);
                let radius = radius(
                    &circle.radius,
                    width.hypot(height) / 2f64.sqrt(),
                    &[at.x, at.y, width - at.x, height - at.y],
                );
                kurbo::Circle::new(at, radius).to_path(0.1)
            }
            BasicShape::Ellipse(ellipse) => {
                let at = center(&ellipse.position);
                let across = radius(&ellipse.semiaxis_x, width, &[at.x, width - at.x]);
                Ellipse::new(at, Vec2::new(across, radius(&ellipse.semiaxis_y, height, &[at.y, height - at.y])), 0.0)
                    .to_path(0.1)
            }
            BasicShape::Polygon(polygon) => crate::scene::polygon(
                polygon
                    .coordinates
                    .iter()
                    .map(|corner| Point::new(resolve(&corner.0, width), resolve(&corner.1, height))),
            ),
            BasicShape::PathOrShape(shape) => {
                let text = style_traits::ToCss::to_css_string(shape);
                crate::scene::parse_path(text.strip_prefix("path(")?.split('"').nth(1)?)
            }
        })
    }
}
