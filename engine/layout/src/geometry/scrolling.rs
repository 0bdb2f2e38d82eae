//! <https://drafts.csswg.org/css-overflow/#scrollable>

use kurbo::{Affine, Insets, Rect, Size, Vec2};
use style::values::computed::{Contain, Overflow};
use tine_dom::{Dom, NodeId};

use super::insets;
use crate::Layout;
use crate::boxes::{BoxId, Kind, VIEWPORT};
use crate::styles::StyleExt;

/// A scroll container, or for the document the viewport.
#[derive(Clone, Copy, Debug)]
pub struct Scroller {
    pub node: NodeId,
    pub offset: Vec2,
    /// The offsets that it can take.
    pub range: Rect,
    /// Its padding box, from the corner of its border box.
    pub port: Rect,
    /// Where it brings things into view: its port, less `scroll-padding`.
    pub snapport: Rect,
    /// From its border box to the viewport.
    pub transform: Affine,
    /// Whether a user can scroll it, across and down.
    pub is_for_user: [bool; 2],
}

impl Layout {
    /// How far a box and what it contains reach, from the corner of its border box.
    fn overflow(&self, id: BoxId) -> Rect {
        let own = &self.tree[id];
        if let Some(known) = own.overflow.get() {
            return known;
        }
        let (mut reach, is_scroller) = (own.padding_box(), self.is_scroll_container(id));
        let in_flow = own.children.iter().filter(|&&child| !self.tree[child].style.is_out_of_flow());
        for &child in in_flow.chain(own.hoisted.iter().filter(|&&child| !self.is_fixed_to_viewport(child))) {
            let inner = &self.tree[child];
            let area = match inner.overflow_clip() {
                _ if inner.used().clips() == [true; 2] || inner.style.get_box().contain.contains(Contain::LAYOUT) => {
                    inner.border_box()
                }
                Some(clip) => inner.border_box().union(self.overflow(child).intersect(clip)),
                None => inner.border_box().union(self.overflow(child)),
            };
            if area.area() != 0.0 || (is_scroller && area.size() != Size::ZERO) {
                reach = reach.union(inner.own_transform().transform_rect_bbox(area) + inner.location());
            }
            // A scroller keeps its padding, and the margins of its content, at the far end.
            if is_scroller && !inner.style.is_out_of_flow() {
                let content =
                    if inner.lines().is_some() { area } else { inner.border_box() + insets(inner.layout.margin) };
                let offset = inner.style.relative_offset(own.layout.content_box_size().map(Some));
                let Insets { x0, x1, y1, .. } = insets(own.layout.padding);
                reach = reach.union(
                    content + inner.location() - Vec2::new(offset.x.into(), offset.y.into())
                        + Insets::new(x0, 0.0, x1, y1),
                );
            }
        }
        let fragments = own.lines().into_iter().flat_map(|lines| &lines.fragments);
        for rect in fragments.map(|fragment| fragment.rect).filter(|rect| rect.area() != 0.0) {
            reach = reach.union(rect);
        }
        own.overflow.set(Some(reach));
        reach
    }

    /// The overflow that scrolling can reach, which is none before the edges that content starts at.
    pub(super) fn scrolling_area(&self, id: BoxId) -> Rect {
        use style::computed_values::flex_direction::T as FlexDirection;
        let (own, reach, port) = (&self.tree[id], self.overflow(id), self.tree[id].padding_box());
        let direction = matches!(own.kind, Kind::Flex).then(|| own.style.get_position().flex_direction);
        let styled = if id == VIEWPORT { self.tree.body.or(self.tree.root).unwrap_or(id) } else { id };
        let mode = self.tree[styled].style.writing_mode;
        let is_inline_reversed = self.tree[styled].style.is_rtl() != (direction == Some(FlexDirection::RowReverse));
        let is_block_reversed = mode.is_vertical_rl() != (direction == Some(FlexDirection::ColumnReverse));
        let (goes_left, goes_up) = if mode.is_vertical() {
            (is_block_reversed, is_inline_reversed)
        } else {
            (is_inline_reversed, is_block_reversed)
        };
        let (x0, x1) = if goes_left { (reach.x0, port.x1) } else { (port.x0, reach.x1) };
        let (y0, y1) = if goes_up { (reach.y0, port.y1) } else { (port.y0, reach.y1) };
        Rect { x0, y0, x1, y1 }
    }

    fn scroll_range(&self, id: BoxId) -> Rect {
        let (area, port) = (self.scrolling_area(id), self.tree[id].padding_box());
        Rect::new(area.x0 - port.x0, area.y0 - port.y0, area.x1 - port.x1, area.y1 - port.y1).round()
    }

    /// <https://drafts.csswg.org/cssom-view/#scrolling-area>, of any element with a box or of the document.
    pub fn scroll_size(&self, node: NodeId) -> Option<Size> {
        let id = self.tree.box_of(node).filter(|&id| !matches!(self.tree[id].kind, Kind::Span(_) | Kind::Contents))?;
        Some(self.scrolling_area(id).size())
    }

    fn is_scrollable(&self, id: BoxId) -> bool {
        let is_field = self.tree[id].children.first().and_then(|&child| self.tree[child].lines()?.field).is_some();
        is_field || self.is_scroll_container(id)
    }

    fn describe(&self, id: BoxId) -> Scroller {
        let own = &self.tree[id];
        let style = self.tree[if id == VIEWPORT { self.tree.viewport_overflow_source().unwrap_or(id) } else { id }]
            .style
            .get_box();
        Scroller {
            node: own.node,
            offset: own.scroll,
            range: self.scroll_range(id),
            port: own.padding_box(),
            snapport: self.snapport(id),
            transform: self.placement(id).transform,
            is_for_user: [style.overflow_x, style.overflow_y]
                .map(|axis| !matches!(axis, Overflow::Hidden | Overflow::Clip)),
        }
    }

    pub fn scroller(&self, node: NodeId) -> Option<Scroller> {
        self.tree.box_of(node).filter(|&id| self.is_scrollable(id)).map(|id| self.describe(id))
    }

    /// The scrollers that move a node, innermost first.
    pub fn scrollers_around(&self, dom: &Dom, node: NodeId) -> Vec<NodeId> {
        let boxed = dom.flat_ancestors(node).find(|&node| self.has_box(node));
        let Some(id) = boxed.and_then(|node| self.tree.box_of(node)) else { return Vec::new() };
        let chain: Vec<BoxId> = std::iter::once(id).chain(self.containers(id)).collect();
        let is_fixed = chain.iter().any(|&id| self.is_fixed_to_viewport(id));
        let moves =
            |&id: &BoxId| self.tree[id].node != node && self.is_scroll_container(id) && !(is_fixed && id == VIEWPORT);
        chain.into_iter().filter(moves).map(|id| self.tree[id].node).collect()
    }

    pub fn scroll_offset(&self, node: NodeId) -> Vec2 {
        self.tree.box_of(node).map_or(Vec2::ZERO, |id| self.tree[id].scroll)
    }

    /// Scrolls as near to `offset` as there is room and snapping allows. Returns whether anything moved. A scroll by
    /// some distance `is_directed`.
    pub fn scroll_to(&mut self, node: NodeId, offset: Vec2, is_directed: bool) -> bool {
        let Some(id) = self.tree.box_of(node) else { return false };
        let range = if self.is_scrollable(id) { self.scroll_range(id) } else { Rect::ZERO };
        let offset = Vec2::new(offset.x.min(range.x1).max(range.x0), offset.y.min(range.y1).max(range.y0));
        let offset = self.snapped(id, offset, range, is_directed).round() + Vec2::ZERO;
        if std::mem::replace(&mut self.tree[id].scroll, offset) == offset {
            return false;
        }
        if !self.tree.scrolled.contains(&id) {
            self.tree.scrolled.push(id);
        }
        if !self.scroll_events.contains(&node) {
            self.scroll_events.push(node);
        }
        self.derived.get_mut().placements.clear();
        true
    }

    /// The nodes that have scrolled since the last call. They may have been freed meanwhile.
    pub fn take_scrolled(&mut self) -> Vec<NodeId> {
        std::mem::take(&mut self.scroll_events)
    }

    pub fn has_scrolled(&self) -> bool {
        !self.scroll_events.is_empty()
    }

    pub(crate) fn clamp_scroll_offsets(&mut self) {
        for id in self.tree.scrolled.clone() {
            self.scroll_to(self.tree[id].node, self.tree[id].scroll, false);
        }
    }
}
