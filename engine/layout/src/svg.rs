//! Inline SVG. To layout an `<svg>` is a replaced box: its content goes to usvg as markup, and only when asked for.

use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use kurbo::{Affine, BezPath, ParamCurveNearest, Point, Rect, Shape, Size};
use rustc_hash::FxHashMap;
use style::properties::{ComputedValues, LonghandId, PropertyDeclarationId};
use style::values::computed::{Length, PointerEvents};
use style::values::generics::svg::SVGPaintKind;
use tine_dom::{Dom, Node, NodeId, local_name, ns};
use usvg::tiny_skia_path::PathSegment;

use crate::boxes::{BoxId, LayoutBox, NaturalSize, Shows};
use crate::paint::color;
use crate::styles::StyleExt;
use crate::{Layout, Quad};

const MAX_DEPTH: usize = 100;

const INHERITED: [LonghandId; 14] = [
    LonghandId::Color,
    LonghandId::FillOpacity,
    LonghandId::FillRule,
    LonghandId::FontFamily,
    LonghandId::FontSize,
    LonghandId::FontStyle,
    LonghandId::FontWeight,
    LonghandId::StrokeDasharray,
    LonghandId::StrokeDashoffset,
    LonghandId::StrokeLinecap,
    LonghandId::StrokeLinejoin,
    LonghandId::StrokeOpacity,
    LonghandId::StrokeWidth,
    LonghandId::Visibility,
];

pub(crate) fn parse(markup: &str) -> Option<usvg::Tree> {
    static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_system_fonts();
        fonts.set_sans_serif_family("Liberation Sans");
        fonts.set_serif_family("Liberation Serif");
        fonts.set_monospace_family("Liberation Mono");
        Arc::new(fonts)
    });
    let mut options = usvg::Options::default();
    // By default usvg reads the file that an `<image>` names.
    options.image_href_resolver.resolve_string = Box::new(|_, _| None);
    if markup.contains("<text") {
        options.fontdb = FONTS.clone();
    }
    usvg::Tree::from_str(markup, &options).ok()
}

pub(crate) struct Drawing {
    size: Size,
    pub tree: usvg::Tree,
    elements: FxHashMap<String, NodeId>,
    places: FxHashMap<NodeId, Place>,
}

#[derive(Clone, Copy)]
struct Place {
    /// In the content box of the outermost `<svg>`.
    bounds: Rect,
    local_bounds: Rect,
    /// From the element's own space to that content box.
    transform: Affine,
}

fn affine(usvg::Transform { sx, ky, kx, sy, tx, ty }: usvg::Transform) -> Affine {
    Affine::new([sx, ky, kx, sy, tx, ty].map(f64::from))
}

#[derive(Default)]
pub struct InlineSvg(RefCell<Option<Rc<Drawing>>>);

impl InlineSvg {
    pub fn natural_size(root: &Node) -> NaturalSize {
        let length = |name| root.attribute(&name)?.trim().trim_end_matches("px").parse::<f32>().ok();
        let view_box = root
            .attribute(&local_name!("viewBox"))
            .unwrap_or("")
            .split([' ', ','])
            .filter_map(|part| part.parse().ok());
        let (width, height) = (length(local_name!("width")), length(local_name!("height")));
        let ratio = match (width.zip(height), &view_box.collect::<Vec<f32>>()[..]) {
            (Some((width, height)), _) | (None, &[_, _, width, height]) => NaturalSize::with_ratio(width, height).ratio,
            _ => None,
        };
        NaturalSize { width, height, ratio }
    }

    pub(crate) fn drawing(&self, dom: &Dom, own: &LayoutBox) -> Option<Rc<Drawing>> {
        let size = own.content_box().size();
        if let Some(known) = self.0.borrow().as_ref().filter(|known| known.size == size) {
            return Some(known.clone());
        }
        let mut writer = Writer {
            dom,
            root: own.node,
            size,
            markup: String::new(),
            elements: FxHashMap::default(),
            references: Vec::new(),
        };
        writer.write(own.node, None, true, 0);
        let mut drawing =
            Drawing { size, tree: parse(&writer.markup)?, elements: writer.elements, places: FxHashMap::default() };
        let rect = |rect: usvg::Rect| {
            Rect::new(rect.left().into(), rect.top().into(), rect.right().into(), rect.bottom().into())
        };
        // A view box puts the content into one more group.
        let content = match drawing.tree.root().children() {
            [usvg::Node::Group(inner)] if inner.id().is_empty() => inner,
            _ => drawing.tree.root(),
        };
        let (local_bounds, transform) = (rect(content.bounding_box()), affine(content.abs_transform()));
        drawing.places.insert(own.node, Place { bounds: size.to_rect(), local_bounds, transform });
        let mut pending: Vec<&usvg::Node> = drawing.tree.root().children().iter().collect();
        while let Some(node) = pending.pop() {
            let [bounds, local_bounds] = [node.abs_bounding_box(), node.bounding_box()].map(rect);
            let place = Place { bounds, local_bounds, transform: affine(node.abs_transform()) };
            drawing.places.extend(drawing.elements.get(node.id()).map(|&element| (element, place)));
            if let usvg::Node::Group(group) = node {
                pending.extend(group.children());
            }
        }
        Some(self.0.borrow_mut().insert(Rc::new(drawing)).clone())
    }

    /// The shapes at a point of the border box, from front to back.
    pub fn elements_at(&self, dom: &Dom, own: &LayoutBox, point: Point) -> Vec<NodeId> {
        let point = point - own.content_box().origin().to_vec2();
        self.drawing(dom, own)
            .map(|drawing| drawing.elements_at(dom, drawing.tree.root(), None, point))
            .unwrap_or_default()
    }
}

impl Drawing {
    fn elements_at(&self, dom: &Dom, group: &usvg::Group, around: Option<NodeId>, point: Point) -> Vec<NodeId> {
        let hits = group.children().iter().rev().flat_map(|node| {
            let element = self.elements.get(node.id()).copied().or(around);
            match node {
                usvg::Node::Group(group) => self.elements_at(dom, group, element, point),
                _ => element.filter(|&element| self.is_hit(dom, node, element, point)).into_iter().collect(),
            }
        });
        hits.collect()
    }

    fn is_hit(&self, dom: &Dom, node: &usvg::Node, element: NodeId, point: Point) -> bool {
        let style = dom.style(element).filter(|style| style.is_visible());
        let events = style.map_or(PointerEvents::None, |style| style.get_inherited_ui().pointer_events);
        let path = match node {
            _ if events == PointerEvents::None => return false,
            usvg::Node::Path(path) => path,
            _ => return self.places.get(&element).is_some_and(|place| place.bounds.contains(point)),
        };
        let (point, outline) = (affine(path.abs_transform()).inverse() * point, outline(path));
        let is_on_stroke = path.stroke().is_some_and(|stroke| {
            let reach = f64::from(stroke.width().get()) / 2.0;
            outline.segments().any(|segment| segment.nearest(point, 0.1).distance_sq <= reach * reach)
        });
        let closed: BezPath = outline.iter().chain([kurbo::PathEl::ClosePath]).collect();
        is_on_stroke || ((path.fill().is_some() || events != PointerEvents::Auto) && closed.contains(point))
    }
}

fn outline(path: &usvg::Path) -> BezPath {
    let point = |point: usvg::tiny_skia_path::Point| Point::new(point.x.into(), point.y.into());
    let segments = path.data().segments().map(|segment| match segment {
        PathSegment::MoveTo(to) => kurbo::PathEl::MoveTo(point(to)),
        PathSegment::LineTo(to) => kurbo::PathEl::LineTo(point(to)),
        PathSegment::QuadTo(control, to) => kurbo::PathEl::QuadTo(point(control), point(to)),
        PathSegment::CubicTo(first, second, to) => kurbo::PathEl::CurveTo(point(first), point(second), point(to)),
        PathSegment::Close => kurbo::PathEl::ClosePath,
    });
    segments.collect()
}

impl Layout {
    /// The box of the outermost `<svg>` around a node, and where the node is. A part of a `<text>` counts as all of it.
    fn svg_place(&self, dom: &Dom, node: NodeId) -> Option<(BoxId, Place)> {
        let is_text_part = |node: NodeId| {
            dom[node].as_element().is_none_or(|element| matches!(&*element.name.local, "tspan" | "textPath"))
        };
        let node = dom.flat_ancestors(node).find(|&node| !is_text_part(node))?;
        dom[node].as_element().filter(|element| element.name.ns == ns!(svg))?;
        let id = dom.flat_ancestors(node).find_map(|ancestor| self.tree.box_of(ancestor))?;
        let Shows::Svg(svg) = self.tree[id].shows()? else { return None };
        Some((id, *svg.drawing(dom, &self.tree[id])?.places.get(&node)?))
    }

    pub(crate) fn svg_quad(&self, dom: &Dom, node: NodeId) -> Option<Quad> {
        let (id, Place { bounds, .. }) = self.svg_place(dom, node)?;
        Some(Quad::new(bounds + self.tree[id].content_box().origin().to_vec2(), self.placement(id).transform))
    }

    /// <https://svgwg.org/svg2-draft/coords.html#BoundingBoxes>
    pub fn svg_bounding_box(&self, dom: &Dom, node: NodeId) -> Option<Rect> {
        Some(self.svg_place(dom, node)?.1.local_bounds)
    }

    /// From an SVG element's own space to its outermost `<svg>`, and from there to the viewport.
    pub fn svg_transforms(&self, dom: &Dom, node: NodeId) -> Option<[Affine; 2]> {
        let (id, place) = self.svg_place(dom, node)?;
        Some([
            place.transform,
            self.placement(id).transform * Affine::translate(self.tree[id].content_box().origin().to_vec2()),
        ])
    }
}

/// Writes a subtree as markup in which the cascade has already been applied.
struct Writer<'a> {
    dom: &'a Dom,
    root: NodeId,
    size: Size,
    markup: String,
    elements: FxHashMap<String, NodeId>,
    /// The elements outside the subtree that it refers to.
    references: Vec<NodeId>,
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace(char::is_control, " ")
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Writer<'_> {
    /// What is only referred to takes its style from where it is used, so it is not `styled`.
    fn write(&mut self, id: NodeId, parent: Option<&ComputedValues>, is_styled: bool, depth: usize) {
        let dom = self.dom;
        self.markup.extend(dom[id].as_text().map(escape));
        let Some(element) = dom[id].as_element().filter(|element| element.name.ns == ns!(svg) && depth < MAX_DEPTH)
        else {
            return;
        };
        let (tag, is_root) = (&*element.name.local, id == self.root);
        let is_styled = is_styled && !matches!(tag, "defs" | "symbol");
        let style = dom.style(id).filter(|_| is_styled);
        if !is_name(tag)
            || matches!(tag, "style" | "script")
            || style.as_ref().is_some_and(|style| style.get_box().display.is_none())
        {
            return;
        }
        let mut attributes: FxHashMap<&str, String> = FxHashMap::default();
        for attribute in element.attributes.iter().filter(|attribute| is_name(&attribute.name.local)) {
            let target = attribute.value.trim_start_matches("url(").trim_end_matches(')').strip_prefix('#');
            let target = target.and_then(|target| dom.element_by_id(dom[id].root, target));
            self.references
                .extend(target.filter(|target| !dom.contains(self.root, *target) && !self.references.contains(target)));
            attributes.insert(&attribute.name.local, attribute.value.clone());
        }
        attributes.remove("xmlns");
        if let Some(style) = &style {
            let name = attributes.entry("id").or_insert_with(|| format!("node-{}", id.index()));
            self.elements.insert(name.clone(), id);
            self.apply_style(style, parent, is_root, &mut attributes);
        }
        let _ = write!(self.markup, "<{tag}");
        attributes.iter().for_each(|(name, value)| _ = write!(self.markup, " {name}=\"{}\"", escape(value)));
        self.markup.push('>');
        dom.children(id).for_each(|child| self.write(child, style.as_deref(), is_styled, depth + 1));
        let mut written = 0;
        while let Some(&reference) = self.references.get(written).filter(|_| is_root) {
            self.markup.push_str("<defs>");
            self.write(reference, None, false, 1);
            self.markup.push_str("</defs>");
            written += 1;
        }
        let _ = write!(self.markup, "</{tag}>");
    }

    fn apply_style(
        &self,
        style: &ComputedValues,
        parent: Option<&ComputedValues>,
        is_root: bool,
        attributes: &mut FxHashMap<&str, String>,
    ) {
        let mut css = attributes.remove("style").filter(|_| !is_root).unwrap_or_default();
        for property in INHERITED {
            let value_in =
                |style: &ComputedValues| style.computed_value_to_string(PropertyDeclarationId::Longhand(property));
            let value = value_in(style);
            if attributes.contains_key(property.name()) || parent.is_none_or(|parent| value_in(parent) != value) {
                let _ = write!(
                    css,
                    ";{}:{value}{}",
                    property.name(),
                    if property == LonghandId::FontFamily { ",serif" } else { "" }
                );
            }
        }
        for (property, paint) in
            [("fill", &style.get_inherited_svg().fill), ("stroke", &style.get_inherited_svg().stroke)]
        {
            match &paint.kind {
                SVGPaintKind::None => _ = write!(css, ";{property}:none"),
                SVGPaintKind::Color(own) => _ = write!(css, ";{property}:{:x}", color(style, own).to_rgba8()),
                _ => {}
            }
        }
        if is_root {
            attributes.retain(|name, _| !matches!(*name, "transform" | "opacity" | "x" | "y"));
            attributes.insert("xmlns", "http://www.w3.org/2000/svg".into());
            attributes.extend([("width", self.size.width.to_string()), ("height", self.size.height.to_string())]);
        } else {
            let _ = write!(css, ";opacity:{}", style.get_effects().opacity);
            let view = euclid::Rect::from_size(euclid::size2(
                Length::new(self.size.width as f32),
                Length::new(self.size.height as f32),
            ));
            let transform = Some(&style.get_box().transform).filter(|transform| !transform.0.is_empty());
            if let Some((m, _)) = transform.and_then(|transform| transform.to_transform_3d_matrix(Some(&view)).ok()) {
                let _ = write!(css, ";transform:matrix({} {} {} {} {} {})", m.m11, m.m12, m.m21, m.m22, m.m41, m.m42);
            }
        }
        attributes.insert("style", css.trim_start_matches(';').replace(";;", ";"));
    }
}
