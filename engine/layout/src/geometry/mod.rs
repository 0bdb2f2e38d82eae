//! Where boxes are on the screen: <https://drafts.csswg.org/cssom-view/>

mod anchoring;
mod corners;
mod hit_test;
mod occlusion;
mod order;
mod pagination;
mod rects;
mod scrolling;
mod snapping;
mod text;

use std::rc::Rc;

use kurbo::{Affine, Insets, Point, Rect, Vec2};
use rustc_hash::FxHashMap;
use style::computed_values::position::T as Position;

pub use self::corners::Rounded;
pub(crate) use self::order::Step;
pub(crate) use self::pagination::Slice;
pub use self::rects::BoxModel;
pub use self::scrolling::Scroller;
use crate::Layout;
use crate::boxes::{BoxId, Kind, LayoutBox, VIEWPORT};
use crate::styles::{Edges, StyleExt};

/// The corners of a rectangle after a transform, clockwise from what was its top left.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Quad(pub [Point; 4]);

impl Quad {
    pub fn new(rect: Rect, transform: Affine) -> Quad {
        let Rect { x0, y0, x1, y1 } = rect;
        Quad([(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|corner| transform * Point::from(corner)))
    }

    pub fn bounds(&self) -> Rect {
        self.0.iter().fold(Rect::from_points(self.0[0], self.0[0]), |bounds, &corner| bounds.union_pt(corner))
    }
}

/// What follows from the layout and the scroll offsets, worked out on demand.
#[derive(Default)]
pub(crate) struct Derived {
    placements: FxHashMap<BoxId, Placement>,
    order: Option<Rc<[Step]>>,
    /// By container.
    fragments: FxHashMap<BoxId, Rc<text::FragmentIndex>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Placement {
    /// From the border box to the viewport.
    pub transform: Affine,
    /// The nearest box whose `overflow` cuts this one off.
    pub clip: Option<BoxId>,
    /// Whether it stays where it is when the viewport scrolls.
    pub is_fixed: bool,
}

pub(crate) fn insets(edges: Edges) -> Insets {
    Insets::new(edges.left.into(), edges.top.into(), edges.right.into(), edges.bottom.into())
}

impl LayoutBox {
    pub fn border_box(&self) -> Rect {
        Rect::new(0.0, 0.0, self.layout.size.width.into(), self.layout.size.height.into())
    }

    pub fn padding_box(&self) -> Rect {
        self.border_box() - insets(self.layout.border)
    }

    pub fn content_box(&self) -> Rect {
        self.padding_box() - insets(self.layout.padding)
    }

    pub fn location(&self) -> Vec2 {
        Vec2::new(self.layout.location.x.into(), self.layout.location.y.into())
    }

    pub fn own_transform(&self) -> Affine {
        let placed = self.foreign.as_ref().map(|place| place.transform);
        placed.or_else(|| self.style.transform(self.border_box().size())).unwrap_or(Affine::IDENTITY)
    }

    /// What its `overflow` lets through.
    pub fn overflow_clip(&self) -> Option<Rect> {
        const FAR: f64 = 1e7;
        let ([across, down], rect) = (self.used().clips(), self.padding_box());
        let can_clip = !matches!(self.kind, Kind::Row | Kind::RowGroup | Kind::Span(_) | Kind::Contents);
        (can_clip && (across || down))
            .then(|| rect.inflate(if across { 0.0 } else { FAR }, if down { 0.0 } else { FAR }))
    }
}

impl Layout {
    pub(crate) fn placement(&self, id: BoxId) -> Placement {
        if let Some(&known) = self.derived.borrow().placements.get(&id) {
            return known;
        }
        let own = &self.tree[id];
        let Some(container) = own.placed_in() else {
            return Placement { transform: Affine::IDENTITY, clip: None, is_fixed: false };
        };
        let outer = self.placement(container);
        let scroll = if self.is_fixed_to_viewport(id) { Vec2::ZERO } else { self.tree[container].scroll };
        let placement = Placement {
            transform: outer.transform * Affine::translate(self.offset_in_container(id) - scroll) * own.own_transform(),
            clip: self.tree[container].overflow_clip().map(|_| container).or(outer.clip),
            is_fixed: outer.is_fixed || self.is_fixed_to_viewport(id),
        };
        self.derived.borrow_mut().placements.insert(id, placement);
        placement
    }

    pub(crate) fn clips_from(&self, clip: Option<BoxId>) -> impl Iterator<Item = BoxId> {
        std::iter::successors(clip, |&clip| self.placement(clip).clip)
    }

    /// The chain of containing blocks above a box.
    fn containers(&self, id: BoxId) -> impl Iterator<Item = BoxId> {
        std::iter::successors(self.tree[id].placed_in(), |&id| self.tree[id].placed_in())
    }

    fn is_fixed_to_viewport(&self, id: BoxId) -> bool {
        self.tree[id].style.position() == Position::Fixed && self.tree[id].placed_in() == Some(VIEWPORT)
    }

    fn is_scroll_container(&self, id: BoxId) -> bool {
        id == VIEWPORT || (self.tree[id].used().scrolls() && self.tree[id].overflow_clip().is_some())
    }

    fn offset_in_container(&self, id: BoxId) -> Vec2 {
        let own = &self.tree[id];
        own.location() + if own.style.position() == Position::Sticky { self.sticky_offset(id) } else { Vec2::ZERO }
    }

    /// <https://drafts.csswg.org/css-position/#stickypos-insets>
    fn sticky_offset(&self, id: BoxId) -> Vec2 {
        let own = &self.tree[id];
        let is_block = |&id: &BoxId| !matches!(self.tree[id].kind, Kind::Lines(_) | Kind::Row | Kind::RowGroup);
        let scroller = self.containers(id).find(|&id| self.is_scroll_container(id));
        let Some((scroller, block)) = scroller.zip(self.containers(id).find(is_block)) else { return Vec2::ZERO };
        // All is measured in the scroller's unscrolled border box.
        let origin = |id: BoxId| -> Vec2 {
            let chain = std::iter::once(id).chain(self.containers(id));
            chain.take_while(|&id| id != scroller).map(|id| self.offset_in_container(id)).sum()
        };
        let rect = own.border_box() + own.location() + own.placed_in().map_or(Vec2::ZERO, origin);
        let view = self.tree[scroller].content_box() + self.tree[scroller].scroll;
        let room = match block == scroller {
            true => self.scrolling_area(block) - insets(self.tree[block].layout.padding),
            false => self.tree[block].content_box() + origin(block),
        } - insets(own.style.margins(None));
        let inset =
            own.style.insets(taffy::Size { width: Some(view.width() as f32), height: Some(view.height() as f32) });
        let push = |inset: Option<f32>, past_view: f64, slack: f64| {
            inset.map_or(0.0, |inset| (past_view + f64::from(inset)).min(slack).max(0.0))
        };
        Vec2::new(
            push(inset.left, view.x0 - rect.x0, room.x1 - rect.x1)
                - push(inset.right, rect.x1 - view.x1, rect.x0 - room.x0),
            push(inset.top, view.y0 - rect.y0, room.y1 - rect.y1)
                - push(inset.bottom, rect.y1 - view.y1, rect.y0 - room.y0),
        )
    }
}
