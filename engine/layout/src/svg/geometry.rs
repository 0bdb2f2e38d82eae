//! Where SVG elements are: <https://svgwg.org/svg2-draft/coords.html>

use std::cell::RefCell;
use std::rc::Rc;

use kurbo::{Affine, BezPath, Point, Rect, Shape, Size};
use peniko::Fill;
use rustc_hash::{FxHashMap, FxHashSet};
use style::properties::ComputedValues;
use style::values::computed::PointerEvents;
use style::values::generics::basic_shape::FillRule;
use style::values::generics::svg::SVGPaintKind;
use tine_dom::css::Extra;
use tine_dom::{Dom, NodeId, local_name};

use super::shapes::{Lengths, View, outline, pen};
use super::{MAX_DEPTH, referenced, tag};
use crate::fonts::Fonts;
use crate::scene::{fill_contains, stroke_contains};
use crate::styles::StyleExt;

/// The outlines that have been read since the DOM last changed, each with the viewport that it was read for.
#[derive(Default)]
pub(crate) struct Known {
    version: u64,
    outlines: FxHashMap<NodeId, (Size, Rc<BezPath>)>,
}

/// Answers questions about what is in one outermost `<svg>`, while nothing changes.
pub(crate) struct Survey<'a> {
    pub(super) dom: &'a Dom,
    pub(super) fonts: &'a Fonts,
    pub(super) root: NodeId,
    /// Of the root's content box.
    pub(super) size: Size,
    known: &'a RefCell<Known>,
    /// What `<use>` elements refer to is measured once, which also ends cycles.
    used: RefCell<FxHashMap<NodeId, Option<Rect>>>,
    /// The references that a hit test is inside.
    entered: RefCell<FxHashSet<NodeId>>,
}

fn is_container(tag: &str) -> bool {
    matches!(tag, "a" | "g" | "svg" | "switch")
}

fn is_text(tag: &str) -> bool {
    matches!(tag, "text" | "textPath" | "tspan")
}

fn is_graphic(tag: &str) -> bool {
    let is_shape = matches!(tag, "circle" | "ellipse" | "line" | "path" | "polygon" | "polyline" | "rect");
    is_shape || is_container(tag) || is_text(tag) || matches!(tag, "foreignObject" | "image" | "use")
}

impl<'a> Survey<'a> {
    pub(crate) fn new(
        dom: &'a Dom,
        fonts: &'a Fonts,
        known: &'a RefCell<Known>,
        root: NodeId,
        size: Size,
    ) -> Survey<'a> {
        if known.borrow().version != dom.version() {
            known.replace(Known { version: dom.version(), outlines: FxHashMap::default() });
        }
        Survey { dom, fonts, root, size, known, used: RefCell::default(), entered: RefCell::default() }
    }

    fn tag(&self, node: NodeId) -> &str {
        tag(&self.dom[node]).unwrap_or("")
    }

    fn is_displayed(&self, node: NodeId) -> bool {
        is_graphic(self.tag(node)) && self.dom.style(node).is_none_or(|style| !style.get_box().display.is_none())
    }

    pub(super) fn is_rendered(&self, node: NodeId) -> bool {
        let mut chain = self.dom.flat_ancestors(node).take_while(|&node| node != self.root);
        self.dom.style(node).is_some() && chain.all(|node| self.is_displayed(node))
    }

    /// Of a `<switch>`, only the first is drawn.
    fn drawn_children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let count = if self.tag(node) == "switch" { 1 } else { usize::MAX };
        self.dom.children(node).filter(|&child| self.is_displayed(child)).take(count)
    }

    /// What percentages in an element's attributes are of.
    pub(super) fn viewport_around(&self, node: NodeId) -> Size {
        let ancestors = self.dom.ancestors(node).take_while(|&ancestor| node != self.root && ancestor != self.root);
        let nested: Vec<NodeId> = ancestors.filter(|&ancestor| self.tag(ancestor) == "svg").collect();
        let inside = |svg: NodeId, size: Size| View::of(&self.dom[svg]).area.map_or(size, |area| area.size());
        let outermost = if node == self.root { self.size } else { inside(self.root, self.size) };
        nested.iter().rfold(outermost, |outer, &svg| inside(svg, Lengths::new(self.dom, svg, outer).area(outer).size()))
    }

    pub(super) fn lengths(&self, node: NodeId) -> Lengths<'a> {
        Lengths::new(self.dom, node, self.viewport_around(node))
    }

    pub(super) fn outline(&self, node: NodeId) -> Option<Rc<BezPath>> {
        let viewport = self.viewport_around(node);
        if let Some((_, path)) = self.known.borrow().outlines.get(&node).filter(|known| known.0 == viewport) {
            return Some(path.clone());
        }
        let path = Rc::new(outline(&Lengths::new(self.dom, node, viewport))?);
        self.known.borrow_mut().outlines.insert(node, (viewport, path.clone()));
        Some(path)
    }

    /// The `transform` property, or else the attribute.
    pub(super) fn given_transform(&self, node: NodeId, depth: usize) -> Affine {
        let Some(style) = self.dom.style(node).filter(|style| style.get_box().has_transform_or_perspective()) else {
            let list = self.dom[node].attribute(&local_name!("transform")).and_then(|text| text.parse().ok());
            let svgtypes::Transform { a, b, c, d, e, f } = list.unwrap_or_default();
            return Affine::new([a, b, c, d, e, f]);
        };
        let frame = match &*Extra::TransformBox.of(&style) {
            "view-box" => self.viewport_around(node).to_rect(),
            _ => self.measure(node, depth + 1).unwrap_or_default(),
        };
        let corner = Affine::translate(frame.origin().to_vec2());
        corner * style.transform(frame.size()).unwrap_or_default() * corner.inverse()
    }

    /// From an element's own space to its parent's.
    fn transform(&self, node: NodeId, depth: usize) -> Affine {
        let view = || View::of(&self.dom[node]);
        match self.tag(node) {
            _ if node == self.root => view().onto(self.size.to_rect()),
            "svg" => {
                self.given_transform(node, depth) * view().onto(self.lengths(node).area(self.viewport_around(node)))
            }
            "textPath" | "tspan" => Affine::IDENTITY,
            _ => self.given_transform(node, depth),
        }
    }

    /// From an element's own space to the one that an inclusive ancestor lies in.
    pub(super) fn transform_up_to(&self, node: NodeId, ancestor: NodeId) -> Affine {
        let inner = self.dom.flat_ancestors(node).take_while(|&node| node != ancestor).chain([ancestor]);
        inner.fold(Affine::IDENTITY, |inner, node| self.transform(node, 0) * inner)
    }

    /// What a `<use>` shows, and the way from there to its own space.
    fn target(&self, node: NodeId, depth: usize) -> Option<(NodeId, Affine)> {
        let (target, area) = (referenced(self.dom, node)?, self.lengths(node).area(self.viewport_around(node)));
        let space = match self.tag(target) {
            "svg" | "symbol" => View::of(&self.dom[target]).onto(area),
            _ => Affine::translate(area.origin().to_vec2()) * self.transform(target, depth),
        };
        Some((target, space))
    }

    /// In its own space. `None` if it has no geometry.
    pub(super) fn bounds(&self, node: NodeId) -> Option<Rect> {
        self.measure(node, 0).filter(|_| self.is_displayed(node) || self.tag(node) == "symbol")
    }

    fn measure(&self, node: NodeId, depth: usize) -> Option<Rect> {
        let union = |a: Rect, b: Rect| a.union(b);
        match self.tag(node) {
            _ if depth > MAX_DEPTH => None,
            "foreignObject" | "image" => Some(self.lengths(node).area(Size::ZERO)),
            "use" => {
                let (target, space) = self.target(node, depth)?;
                if !self.used.borrow().contains_key(&target) {
                    self.used.borrow_mut().insert(target, None);
                    let bounds = self.measure(target, depth + 1);
                    self.used.borrow_mut().insert(target, bounds);
                }
                Some(space.transform_rect_bbox(self.used.borrow()[&target]?))
            }
            tag if is_text(tag) => self.characters(node).iter().map(|character| character.cell).reduce(union),
            tag if is_container(tag) || tag == "symbol" => {
                let place = |child| {
                    let is_flat = matches!(self.tag(child), "circle" | "ellipse" | "foreignObject" | "image" | "rect");
                    let bounds = self.measure(child, depth + 1).filter(|own| !is_flat || !own.is_zero_area())?;
                    Some(self.transform(child, depth).transform_rect_bbox(bounds))
                };
                self.drawn_children(node).filter_map(place).reduce(union)
            }
            _ => self.outline(node).filter(|path| !path.elements().is_empty()).map(|path| match path.is_empty() {
                true => path.control_box(),
                false => path.bounding_box(),
            }),
        }
    }

    /// Adds the elements at a point of the space that `node` lies in, from front to back.
    pub(super) fn hit(&self, node: NodeId, point: Point, depth: usize, found: &mut Vec<NodeId>) {
        let is_cut = node != self.root && self.tag(node) == "svg" && {
            let port = self.lengths(node).area(self.viewport_around(node));
            self.dom.style(node).is_some_and(|style| style.clips()[0]) && !port.contains(point)
        };
        if !is_cut {
            self.hit_inside(node, self.transform(node, depth).inverse() * point, None, depth, found);
        }
    }

    /// `user` is the `<use>` that shows the element, whose style then counts.
    fn hit_inside(&self, node: NodeId, point: Point, user: Option<NodeId>, depth: usize, found: &mut Vec<NodeId>) {
        let styled = user.unwrap_or(node);
        let reacts = |node: NodeId| self.dom.style(node).is_some_and(|style| targets(&style, [true; 2])[0]);
        match self.tag(node) {
            _ if depth > MAX_DEPTH || !point.is_finite() => {}
            "image" => found
                .extend(self.measure(node, depth).filter(|own| own.contains(point) && reacts(styled)).map(|_| styled)),
            "text" => {
                let character = self.characters(node).into_iter().rfind(|character| character.cell.contains(point));
                found.extend(character.map(|character| user.unwrap_or(character.owner)).filter(|&owner| reacts(owner)));
            }
            "use" => {
                let Some((target, space)) = self.target(node, depth) else { return };
                // Within one outermost `<use>` each target is entered once, since references can multiply.
                if user.is_none() {
                    self.entered.borrow_mut().clear();
                }
                if self.entered.borrow_mut().insert(target) {
                    self.hit_inside(target, space.inverse() * point, Some(styled), depth + 1, found);
                }
            }
            tag if is_container(tag) || tag == "symbol" => {
                for child in self.drawn_children(node).collect::<Vec<_>>().into_iter().rev() {
                    match user {
                        None => self.hit(child, point, depth + 1, found),
                        _ => self.hit_inside(
                            child,
                            self.transform(child, depth).inverse() * point,
                            user,
                            depth + 1,
                            found,
                        ),
                    }
                }
            }
            _ => found.extend(self.outline(node).filter(|path| self.is_on(path, styled, point)).map(|_| styled)),
        }
    }

    fn is_on(&self, path: &BezPath, node: NodeId, point: Point) -> bool {
        let Some(style) = self.dom.style(node) else { return false };
        let own = style.get_inherited_svg();
        let [fill, stroke] =
            targets(&style, [&own.fill, &own.stroke].map(|paint| !matches!(paint.kind, SVGPaintKind::None)));
        let rule = if own.fill_rule == FillRule::Evenodd { Fill::EvenOdd } else { Fill::NonZero };
        (fill && self.tag(node) != "line" && fill_contains(path, rule, point))
            || (stroke && stroke_contains(path, &pen(&style), point))
    }
}

/// Whether the pointer hits the fill and the stroke, given which are painted. Stylo knows only some values of
/// `pointer-events`, so `all` and its like come as `auto` with a mark.
fn targets(style: &ComputedValues, painted: [bool; 2]) -> [bool; 2] {
    let value = Extra::SvgPointerEvents.of(style).to_ascii_lowercase();
    let is_able = style.get_inherited_ui().pointer_events != PointerEvents::None
        && (style.is_visible() || !(value == "auto" || value.starts_with("visible")));
    match value.trim_start_matches("visible") {
        _ if !is_able => [false; 2],
        "" | "all" | "bounding-box" => [true; 2],
        "fill" => [true, false],
        "stroke" => [false, true],
        _ => painted,
    }
}
