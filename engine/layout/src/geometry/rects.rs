//! The rectangles and used values of elements.

use kurbo::{Affine, Insets, Rect, Shape, Size, Vec2};
use tine_dom::{Dom, NodeId};

use super::text::Key;
use super::{Quad, insets};
use crate::Layout;
use crate::boxes::{BoxId, Kind, VIEWPORT};

use crate::styles::StyleExt;

/// The edges of an element's box, before transforms.
#[derive(Clone, Copy, Debug)]
pub struct BoxModel {
    /// Of the border box.
    pub size: Size,
    pub margin: Insets,
    pub border: Insets,
    pub padding: Insets,
    /// From the border box to the viewport.
    pub transform: Affine,
    pub is_inline: bool,
}

/// For text and SVG shapes, which have only bounds.
impl From<Rect> for BoxModel {
    fn from(rect: Rect) -> BoxModel {
        let (transform, [margin, border, padding]) = (Affine::translate(rect.origin().to_vec2()), [Insets::ZERO; 3]);
        BoxModel { size: rect.size(), margin, border, padding, transform, is_inline: true }
    }
}

impl Layout {
    /// The fragments of a box, each in the border box of its host.
    pub(super) fn fragments(&self, id: BoxId) -> Vec<(BoxId, Rect)> {
        let hosts = match &self.tree[id].kind {
            Kind::Contents => return Vec::new(),
            Kind::Span(hosts) => hosts,
            _ => return vec![(id, self.tree[id].border_box())],
        };
        let (index, mut found) = (self.index_of(id), Vec::new());
        for &host in hosts {
            let own = &self.tree[host];
            match (own.lines(), own.parent) {
                (Some(lines), _) => {
                    let mine = index.get(&Key::Span(id, host)).into_iter().flatten();
                    found.extend(mine.map(|&(_, number)| (host, lines.fragments[number].rect)));
                }
                // Around a block, a span is as wide as its container.
                (None, Some(parent)) => {
                    let (across, down) = (self.tree[parent].content_box(), own.border_box() + own.location());
                    found.push((parent, Rect::new(across.x0, down.y0, across.x1, down.y1) - self.tree[parent].scroll));
                }
                (None, None) => {}
            }
        }
        found
    }

    /// Whether a node has a box, which one with `display: contents` has not.
    pub fn has_box(&self, node: NodeId) -> bool {
        self.tree.box_of(node).is_some_and(|id| !matches!(self.tree[id].kind, Kind::Contents))
    }

    /// The border areas of an element's fragments, or the line fragments of a text node.
    pub fn quads(&self, dom: &Dom, node: NodeId) -> Vec<Quad> {
        if dom[node].as_text().is_some() {
            return self.text_quads(dom, node, 0..u32::MAX);
        }
        let Some(id) = self.tree.box_of(node) else { return self.svg_quad(dom, node).into_iter().collect() };
        self.fragments(id).into_iter().map(|(host, rect)| Quad::new(rect, self.placement(host).transform)).collect()
    }

    /// <https://drafts.csswg.org/cssom-view/#element-get-the-bounding-box>
    pub fn bounding_rect(&self, dom: &Dom, node: NodeId) -> Option<Rect> {
        Layout::union(self.quads(dom, node).iter().map(Quad::bounds))
    }

    /// The bounds of the rectangles that have any extent, or else the first one.
    pub fn union(rects: impl Iterator<Item = Rect> + Clone) -> Option<Rect> {
        let with = |is_kept: fn(&Rect) -> bool| rects.clone().filter(is_kept).reduce(|a, b| a.union(b));
        with(|rect| rect.area() != 0.0)
            .or_else(|| with(|rect| rect.size() != Size::ZERO))
            .or_else(|| rects.clone().next())
    }

    /// Where a box lies in the document if nothing is scrolled or transformed.
    fn static_origin(&self, id: BoxId) -> Vec2 {
        std::iter::once(id).chain(self.containers(id)).map(|id| self.offset_in_container(id)).sum()
    }

    /// The border box without scrolling or transforms. It starts where the first fragment does.
    pub fn offset_rect(&self, node: NodeId) -> Option<Rect> {
        let fragments = self.fragments(self.tree.box_of(node)?);
        let rects = fragments.iter().map(|&(host, rect)| rect + self.static_origin(host));
        Some(Rect::from_origin_size(rects.clone().next()?.origin(), Layout::union(rects)?.size()))
    }

    pub fn box_model(&self, node: NodeId) -> Option<BoxModel> {
        let id = self.tree.box_of(node)?;
        let (own, fragments) = (&self.tree[id], self.fragments(id));
        let &(host, _) = fragments.first()?;
        let rect = Layout::union(fragments.iter().filter(|found| found.0 == host).map(|found| found.1))?;
        let basis = Some(self.tree[host].layout.size.width);
        let [margin, border, padding] = match own.is_span() {
            true => [own.style.margins(basis), own.style.borders(), own.style.paddings(basis)],
            false => [own.layout.margin, own.layout.border, own.layout.padding],
        }
        .map(insets);
        let transform = self.placement(host).transform * Affine::translate(rect.origin().to_vec2());
        Some(BoxModel { size: rect.size(), margin, border, padding, transform, is_inline: own.is_span() })
    }

    /// The used `left`, `top`, `right` and `bottom` of a relatively or absolutely positioned element.
    pub fn used_insets(&self, node: NodeId) -> Option<Insets> {
        let id = self.tree.box_of(node).filter(|_| self.has_box(node))?;
        let (own, container) = (&self.tree[id], &self.tree[self.tree[id].placed_in()?]);
        if own.style.is_out_of_flow() {
            return Some(container.padding_box() - (own.border_box() + own.location() + insets(own.layout.margin)));
        }
        let offset = own.style.relative_offset(container.layout.content_box_size().map(Some));
        let (x, y) = (f64::from(offset.x), f64::from(offset.y));
        (own.style.position() == super::Position::Relative).then(|| Insets::new(x, y, 0.0 - x, 0.0 - y))
    }

    /// The insets that an element's style gives, with their percentages resolved. `auto` is NaN.
    pub fn given_insets(&self, node: NodeId) -> Option<Insets> {
        let id = self.tree.box_of(node).filter(|_| self.has_box(node))?;
        let (own, container) = (&self.tree[id], &self.tree[self.tree[id].placed_in()?]);
        let basis = match own.style.position() {
            super::Position::Sticky => {
                self.tree[self.containers(id).find(|&id| self.is_scroll_container(id))?].content_box()
            }
            _ if own.style.is_out_of_flow() => container.padding_box(),
            _ => container.content_box(),
        };
        let given =
            own.style.insets(taffy::Size { width: Some(basis.width() as f32), height: Some(basis.height() as f32) });
        Some(insets(given.map(|inset| inset.unwrap_or(f32::NAN))))
    }

    /// The sizes of a grid container's columns and rows.
    pub fn grid_tracks(&self, node: NodeId) -> Option<[Vec<f32>; 2]> {
        let own = &self.tree[self.tree.box_of(node)?];
        let (Kind::Grid, taffy::DetailedLayoutInfo::Grid(grid)) = (&own.kind, &own.grid) else { return None };
        Some(
            [&grid.columns, &grid.rows]
                .map(|tracks| tracks.positions.iter().map(|track| track.end - track.start).collect()),
        )
    }

    /// What is left of `rect`, which belongs to `node`, after the clips between it and `root`. `None` if nothing is,
    /// or if `root` is not among its containing blocks. The clips of scrollers first go through `widen`.
    pub fn clip_up_to(
        &self,
        dom: &Dom,
        node: NodeId,
        root: NodeId,
        mut rect: Rect,
        widen: impl Fn(Rect) -> Rect,
    ) -> Option<Rect> {
        let id = dom.flat_ancestors(node).find_map(|node| self.tree.box_of(node))?;
        let (root, &(host, _)) = (self.tree.box_of(root)?, self.fragments(id).first()?);
        let chain = std::iter::once(host)
            .chain(self.containers(host))
            .filter(|&container| container != id || self.tree[id].node != node);
        for container in chain {
            if container == root {
                return Some(rect);
            }
            let overflow = self.tree[container].overflow_clip();
            let overflow = overflow.map(|clip| if self.is_scroll_container(container) { widen(clip) } else { clip });
            for clip in overflow.into_iter().chain(self.effect_clip(container).map(|path| path.bounding_box())) {
                let clip = self.placement(container).transform.transform_rect_bbox(clip);
                rect = rect.overlaps(clip).then(|| rect.intersect(clip))?;
            }
        }
        (root == VIEWPORT).then_some(rect)
    }

    /// Whether `ancestor`, an element or the document, is among a node's containing blocks.
    pub fn is_contained_by(&self, dom: &Dom, node: NodeId, ancestor: NodeId) -> bool {
        let id = dom.flat_ancestors(node).find_map(|node| self.tree.box_of(node));
        let host = id.and_then(|id| Some(self.fragments(id).first()?.0)).zip(self.tree.box_of(ancestor));
        host.is_some_and(|(host, ancestor)| {
            host == ancestor || self.containers(host).any(|container| container == ancestor)
        })
    }

    /// The padding box of an element that clips, or else its border box.
    pub fn visible_area(&self, dom: &Dom, node: NodeId) -> Option<Rect> {
        match self.tree.box_of(node).filter(|&id| id == VIEWPORT || self.tree[id].overflow_clip().is_some()) {
            Some(id) => Some(self.placement(id).transform.transform_rect_bbox(self.tree[id].padding_box())),
            None => self.bounding_rect(dom, node),
        }
    }
}
