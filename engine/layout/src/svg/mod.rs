//! Inline SVG. To layout an `<svg>` is a replaced box, whose only children are its `<foreignObject>`s.
//!
//! Script asks where shapes are between its edits, so that is worked out from the DOM, for just the elements asked
//! about. Only a picture takes the whole subtree through usvg.

mod foreign;
mod geometry;
mod markup;
mod shapes;
mod text;

use kurbo::{Affine, Point, Rect};
use tine_dom::{Dom, Node, NodeId, local_name, ns};

pub(crate) use self::foreign::ForeignPlace;
pub(crate) use self::geometry::{Known, Survey};
pub(crate) use self::markup::parse;
pub use self::shapes::{Lengths, outline};
pub use self::text::Character;
use crate::boxes::{BoxId, NaturalSize, Shows};
use crate::{Layout, Quad};

/// Of nested elements and `<use>` references.
const MAX_DEPTH: usize = 100;

fn tag(node: &Node) -> Option<&str> {
    node.as_element().filter(|element| element.name.ns == ns!(svg)).map(|element| &*element.name.local)
}

/// The element that an `href` names.
fn referenced(dom: &Dom, element: NodeId) -> Option<NodeId> {
    let (own, name) = (dom.element(element), local_name!("href"));
    let url = own.attribute(&name).or_else(|| own.attribute_ns(&ns!(xlink), &name))?;
    dom.element_by_id(dom[element].root, url.trim_ascii().strip_prefix('#')?)
}

pub(crate) fn natural_size(root: &Node) -> NaturalSize {
    let length = |name| crate::absolute_length(root.attribute(&name)?.trim_ascii()).map(|length| length as f32);
    let (width, height) = (length(local_name!("width")), length(local_name!("height")));
    let view = shapes::View::of(root).area.map(|area| (area.width() as f32, area.height() as f32));
    let ratio = width.zip(height).or(view).and_then(|(width, height)| NaturalSize::with_ratio(width, height).ratio);
    NaturalSize { width, height, ratio }
}

impl Layout {
    /// Of the outermost `<svg>` around an SVG element, or around the text in one.
    fn survey_around<'a>(&'a self, dom: &'a Dom, node: NodeId) -> Option<(BoxId, Survey<'a>)> {
        let is_svg = |id: BoxId| matches!(self.tree[id].shows(), Some(Shows::Svg));
        let mut ancestors = dom.flat_ancestors(node).skip_while(|&node| !dom[node].is_element());
        let id = ancestors.find_map(|node| match tag(&dom[node]) {
            Some(_) => self.tree.box_of(node).filter(|&id| is_svg(id)).map(Some),
            None => Some(None),
        })??;
        let (root, size) = (self.tree[id].node, self.tree[id].content_box().size());
        Some((id, Survey::new(dom, &self.tree.fonts, &self.svg, root, size)))
    }

    fn content_to_viewport(&self, id: BoxId) -> Affine {
        self.placement(id).transform * Affine::translate(self.tree[id].content_box().origin().to_vec2())
    }

    pub(crate) fn svg_quad(&self, dom: &Dom, node: NodeId) -> Option<Quad> {
        let (id, survey) = self.survey_around(dom, node)?;
        let node = if dom[node].is_element() { node } else { dom[node].parent? };
        let bounds = survey.is_rendered(node).then(|| survey.bounds(node).unwrap_or_default())?;
        Some(Quad::new(bounds, self.content_to_viewport(id) * survey.transform_up_to(node, survey.root)))
    }

    /// <https://svgwg.org/svg2-draft/coords.html#BoundingBoxes>
    pub fn svg_bounding_box(&self, dom: &Dom, node: NodeId) -> Option<Rect> {
        self.survey_around(dom, node)?.1.bounds(node)
    }

    /// From an SVG element's own space to its nearest `<svg>`, and to the viewport.
    pub fn svg_transforms(&self, dom: &Dom, node: NodeId) -> Option<[Affine; 2]> {
        let (id, survey) = self.survey_around(dom, node)?;
        let nearest = dom.ancestors(node).find(|&ancestor| tag(&dom[ancestor]) == Some("svg"));
        Some([
            survey.transform_up_to(node, nearest.filter(|_| node != survey.root).unwrap_or(node)),
            self.content_to_viewport(id) * survey.transform_up_to(node, survey.root),
        ])
    }

    /// What the lengths of an SVG element are relative to.
    pub fn svg_lengths<'a>(&self, dom: &'a Dom, node: NodeId) -> Option<Lengths<'a>> {
        let viewport = self.survey_around(dom, node)?.1.viewport_around(node);
        Some(Lengths::new(dom, node, viewport))
    }

    /// The characters in a `<text>` or in a part of one.
    pub fn svg_characters(&self, dom: &Dom, node: NodeId) -> Option<Vec<Character>> {
        Some(self.survey_around(dom, node)?.1.characters(node))
    }

    pub fn svg_stroke_contains(&self, dom: &Dom, node: NodeId, point: Point) -> Option<bool> {
        let (survey, style) = (self.survey_around(dom, node)?.1, dom.style(node)?);
        Some(crate::scene::stroke_contains(&*survey.outline(node)?, &shapes::pen(&style), point))
    }

    /// The shapes at a point of an `<svg>`'s border box, from front to back.
    pub(crate) fn svg_elements_at(&self, dom: &Dom, id: BoxId, point: Point) -> Vec<NodeId> {
        let (own, mut found) = (&self.tree[id], Vec::new());
        if let Some((_, survey)) = self.survey_around(dom, own.node) {
            survey.hit(own.node, point - own.content_box().origin().to_vec2(), 0, &mut found);
        }
        found
    }

    pub(crate) fn svg_picture(&self, dom: &Dom, id: BoxId) -> Option<usvg::Tree> {
        parse(&markup::write(&self.survey_around(dom, self.tree[id].node)?.1))
    }
}
