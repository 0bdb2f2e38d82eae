//! <https://drafts.csswg.org/cssom-view/#scrolling>. A smooth scroll ends at once.

use tine_layout::{Affine, Rect, Scroller, Vec2};

use super::{VIEW, View, content_to_viewport, with_layout};
use crate::html::rendering::{RenderingStep, Stage, request_frame};
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, PartialEq, Eq)]
pub enum ScrollLogicalPosition {
    Start,
    Center,
    End,
    Nearest,
}

/// How a target is brought into view along one axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alignment {
    Always(ScrollLogicalPosition),
    /// Centres what is wholly out of view, and moves what is partly in it as little as possible.
    IfNeeded,
    /// Centres what is not wholly in view.
    CenterIfNeeded,
}

/// The offset of an element, or for a document that of its viewport.
pub(super) fn scroll_offset(node: NodeId) -> Vec2 {
    // What has never been scrolled needs no layout.
    let is_scrolled = last_scroll_offset(node) != Vec2::ZERO;
    is_scrolled.then(|| with_layout(node, |layout, _| Some(layout.scroll_offset(node)))).flatten().unwrap_or_default()
}

/// Like [`scroll_offset`], as of the last layout.
pub(crate) fn last_scroll_offset(node: NodeId) -> Vec2 {
    let view = Document::of(node).attachment::<View>(VIEW);
    view.map_or(Vec2::ZERO, |view| view.layout.borrow().scroll_offset(node))
}

/// Returns whether anything moved.
pub(crate) fn scroll_to(node: NodeId, offset: Vec2) -> bool {
    move_to(node, offset, false)
}

pub(super) fn scroll_by(node: NodeId, distance: Vec2) -> bool {
    move_to(node, scroll_offset(node) + distance, true)
}

fn move_to(node: NodeId, offset: Vec2, is_directed: bool) -> bool {
    if offset == Vec2::ZERO && scroll_offset(node) == offset {
        return false;
    }
    let has_moved = View::of(node).is_some_and(|view| view.layout.borrow_mut().scroll_to(node, offset, is_directed));
    if has_moved {
        request_frame();
    }
    has_moved
}

pub fn scroll_to_top(document: NodeId) {
    scroll_to(document, Vec2::ZERO);
}

fn scroller(node: NodeId) -> Option<Scroller> {
    with_layout(node, |layout, _| layout.scroller(node))
}

fn scrollers_around(node: NodeId) -> Vec<NodeId> {
    with_layout(node, |layout, dom| Some(layout.scrollers_around(dom, node))).unwrap_or_default()
}

fn frame_owner(node: NodeId) -> Option<NodeId> {
    Some(Document::of(node).frame()?.owner()?.id)
}

/// Scrolls the nearest box around a node that a user could move that way.
pub fn scroll_by_wheel(node: NodeId, x: f32, y: f32) {
    let moves = |scroller: Scroller| {
        let [across, down] = scroller.is_for_user.map(|is_free| f64::from(u8::from(is_free)));
        scroll_by(scroller.node, Vec2::new(f64::from(x) * across, f64::from(y) * down))
    };
    let mut candidates = std::iter::successors(Some(node), |&node| frame_owner(node))
        .flat_map(|node| std::iter::once(node).chain(scrollers_around(node)).chain([Document::of(node).id]));
    candidates.any(|candidate| scroller(candidate).is_some_and(moves));
}

/// How far to scroll so that `target` lies in `view` as asked.
fn distance(alignment: Alignment, target: [f64; 2], view: [f64; 2]) -> f64 {
    let (to_start, to_end) = (target[0] - view[0], target[1] - view[1]);
    let is_in_view = (to_start >= 0.0 && to_end <= 0.0) || (to_start <= 0.0 && to_end >= 0.0);
    let is_out_of_view = target[1] <= view[0] || target[0] >= view[1];
    match alignment {
        Alignment::Always(ScrollLogicalPosition::Start) => to_start,
        Alignment::Always(ScrollLogicalPosition::End) => to_end,
        Alignment::Always(ScrollLogicalPosition::Center) => (to_start + to_end) / 2.0,
        _ if is_in_view => 0.0,
        Alignment::CenterIfNeeded => (to_start + to_end) / 2.0,
        Alignment::IfNeeded if is_out_of_view => (to_start + to_end) / 2.0,
        _ if to_start.abs() < to_end.abs() => to_start,
        _ => to_end,
    }
}

/// <https://drafts.csswg.org/cssom-view/#scroll-a-target-into-view>, for a rectangle of the node's viewport.
pub(super) fn scroll_into_view(node: NodeId, mut rect: Rect, [across, down]: [Alignment; 2]) {
    for scroller in scrollers_around(node).into_iter().filter_map(scroller) {
        let (local, port) = (scroller.transform.inverse().transform_rect_bbox(rect), scroller.port);
        let view = scroller.snapport;
        let shift = Vec2::new(
            distance(across, [local.x0, local.x1], [view.x0, view.x1]),
            distance(down, [local.y0, local.y1], [view.y0, view.y1]),
        );
        if shift.is_finite() {
            scroll_to(scroller.node, scroller.offset + shift);
            let moved = local - (scroll_offset(scroller.node) - scroller.offset);
            rect = scroller.transform.transform_rect_bbox(if moved.overlaps(port) {
                moved.intersect(port)
            } else {
                moved
            });
        }
    }
    if let Some(owner) = frame_owner(node) {
        scroll_into_view(
            owner,
            content_to_viewport(owner).unwrap_or(Affine::IDENTITY).transform_rect_bbox(rect),
            [across, down],
        );
    }
}

pub(super) fn align(node: NodeId, alignments: [Alignment; 2]) {
    let area = with_layout(node, |layout, dom| Some(layout.bounding_rect(dom, node)? + layout.scroll_margins(node)));
    area.into_iter().for_each(|area| scroll_into_view(node, area, alignments));
}

/// As focusing does.
pub fn scroll_into_view_if_needed(node: NodeId) {
    align(node, [Alignment::IfNeeded; 2]);
}

/// As following a link to it does.
pub fn scroll_to_anchor(element: NodeId) {
    align(element, [ScrollLogicalPosition::Nearest, ScrollLogicalPosition::Start].map(Alignment::Always));
}

pub fn align_both(element: NodeId, position: ScrollLogicalPosition) {
    align(element, [Alignment::Always(position); 2]);
}

/// Centres a node, or a part measured from its corner, unless all of that can be seen. Returns whether it has a box.
pub fn reveal(node: NodeId, part: Option<Rect>) -> bool {
    let Some((boxed, bounds)) = super::first_box(node) else { return false };
    let area = part.map_or(bounds, |part| part + bounds.origin().to_vec2());
    scroll_into_view(boxed, area, [Alignment::CenterIfNeeded; 2]);
    true
}

submit!(RenderingStep { stage: Stage::Scroll, run: fire_scroll_events });

/// <https://drafts.csswg.org/cssom-view/#scrolling-events>
fn fire_scroll_events(window: &Gc<Window>) {
    let Some(view) = window.document().attachment::<View>(VIEW) else { return };
    let scrolled = view.layout.borrow_mut().take_scrolled();
    let targets: Vec<Gc<Node>> = scrolled.into_iter().filter(|&id| dom().get(id).is_some()).map(node).collect();
    for kind in ["scroll", "scrollend"] {
        for target in &targets {
            Event::fire(target, kind, if target.is::<Document>() { EventInit::BUBBLES } else { EventInit::PLAIN });
        }
    }
}
