//! Keeps what is in view still when something above it changes size: <https://drafts.csswg.org/css-scroll-anchoring/>

use kurbo::{Rect, Vec2};
use style::computed_values::position::T as Position;
use tine_dom::NodeId;
use tine_dom::css::Extra;

use crate::Layout;
use crate::boxes::{BoxId, Part, VIEWPORT};
use crate::styles::{Style, StyleExt};

pub(crate) struct Anchor {
    scroller: NodeId,
    node: NodeId,
    /// In the scroller's content.
    top: f64,
    offset: Vec2,
    /// Of the boxes from the anchor up to the scroller.
    styles: Vec<Style>,
}

/// <https://drafts.csswg.org/css-scroll-anchoring/#suppression-triggers>
fn is_moved_on_purpose(old: &Style, new: &Style) -> bool {
    let place = |style: &Style| {
        let own = style.get_position();
        let sizes = [&own.width, &own.height, &own.min_width, &own.min_height].map(Clone::clone);
        let limits = [&own.max_width, &own.max_height].map(Clone::clone);
        (sizes, limits, [&own.top, &own.bottom].map(Clone::clone), style.position(), style.get_box().transform.clone())
    };
    !Style::ptr_eq(old, new)
        && (place(old) != place(new) || old.get_margin() != new.get_margin() || old.get_padding() != new.get_padding())
}

impl Layout {
    /// The first box inside `id` that is wholly in view, or else the deepest that is partly. `view` is in `id`'s space.
    fn anchor_in(&self, id: BoxId, view: Rect) -> Option<BoxId> {
        self.tree[id].children.iter().find_map(|&child| {
            let own = &self.tree[child];
            let rect = own.own_transform().transform_rect_bbox(own.border_box()) + own.location();
            let is_excluded = || {
                matches!(own.style.position(), Position::Fixed | Position::Sticky)
                    || own.placed_in() != Some(id)
                    || Extra::OverflowAnchor.of(&own.style) == "none"
            };
            if rect.intersect(view).is_zero_area() || is_excluded() {
                return None;
            }
            let element = Some(child).filter(|_| own.part == Part::Element);
            let is_deepest = element.is_some() && (view.contains_rect(rect) || self.is_scroll_container(child));
            if is_deepest { element } else { self.anchor_in(child, view - rect.origin().to_vec2()).or(element) }
        })
    }

    /// `None` unless the scroller is among the box's containers.
    fn anchor_at(&self, scroller: BoxId, id: BoxId) -> Option<Anchor> {
        self.containers(id).find(|&container| container == scroller)?;
        let chain = || std::iter::once(id).chain(self.containers(id)).take_while(|&inner| inner != scroller);
        let moved = |inner: BoxId| self.tree[inner].location().y + self.tree[inner].own_transform().translation().y;
        Some(Anchor {
            scroller: self.tree[scroller].node,
            node: self.tree[id].node,
            top: chain().map(moved).sum(),
            offset: self.tree[scroller].scroll,
            styles: chain().chain([scroller]).map(|inner| self.tree[inner].style.clone()).collect(),
        })
    }

    /// Call this before the boxes change.
    pub(crate) fn anchors(&self) -> Vec<Anchor> {
        let anchor = |&id: &BoxId| {
            let (own, styled) = (&self.tree[id], self.tree.root.filter(|_| id == VIEWPORT).unwrap_or(id));
            (own.scroll.y > 0.0 && Extra::OverflowAnchor.of(&self.tree[styled].style) != "none").then_some(())?;
            self.anchor_at(id, self.anchor_in(id, self.snapport(id) + own.scroll)?)
        };
        self.tree.scrolled.iter().filter_map(anchor).collect()
    }

    pub(crate) fn follow_anchors(&mut self, anchors: Vec<Anchor>) {
        for old in anchors {
            let boxes = self.tree.box_of(old.scroller).zip(self.tree.box_of(old.node));
            let Some(new) = boxes.and_then(|(scroller, id)| self.anchor_at(scroller, id)) else { continue };
            let mut pairs = old.styles.iter().zip(&new.styles);
            if new.top != old.top && !pairs.any(|(old, new)| is_moved_on_purpose(old, new)) {
                self.scroll_to(old.scroller, old.offset + Vec2::new(0.0, new.top - old.top), false);
            }
        }
    }
}
