//! <https://drafts.csswg.org/css-scroll-snap/>

use kurbo::{Insets, Rect, Size, Vec2};
use style::properties::ComputedValues;
use tine_dom::NodeId;
use tine_dom::css::Extra::{self, *};

use crate::Layout;
use crate::boxes::{BoxId, VIEWPORT};
use crate::styles::length_of;

/// How near a snap position must be for `proximity`, as a share of the port.
const PROXIMITY: f64 = 1.0 / 3.0;

fn sides(style: &ComputedValues, [left, top, right, bottom]: [Extra; 4], basis: Size) -> Insets {
    let side = |property: Extra, basis| length_of(&property.of(style), basis).unwrap_or(0.0);
    Insets::new(side(left, basis.width), side(top, basis.height), side(right, basis.width), side(bottom, basis.height))
}

fn margins(style: &ComputedValues) -> Insets {
    sides(style, [ScrollMarginLeft, ScrollMarginTop, ScrollMarginRight, ScrollMarginBottom], Size::ZERO)
}

impl Layout {
    pub fn scroll_margins(&self, node: NodeId) -> Insets {
        self.tree.box_of(node).map_or(Insets::ZERO, |id| margins(&self.tree[id].style))
    }

    /// The viewport takes the root element's.
    fn snap_style(&self, id: BoxId) -> &ComputedValues {
        &self.tree[self.tree.root.filter(|_| id == VIEWPORT).unwrap_or(id)].style
    }

    /// The padding box, less `scroll-padding`.
    pub(super) fn snapport(&self, id: BoxId) -> Rect {
        let (port, names) = (
            self.tree[id].padding_box(),
            [ScrollPaddingLeft, ScrollPaddingTop, ScrollPaddingRight, ScrollPaddingBottom],
        );
        port - sides(self.snap_style(id), names, port.size())
    }

    /// For each axis, the ranges of offsets at which a scroller rests.
    fn snap_positions(&self, id: BoxId) -> [Vec<[f64; 2]>; 2] {
        let (port, mut positions) = (self.snapport(id), [Vec::new(), Vec::new()]);
        let (inward, mut pending) = (self.placement(id).transform.inverse(), self.tree[id].children.clone());
        while let Some(inner) = pending.pop() {
            let own = &self.tree[inner];
            pending.extend(own.children.iter().filter(|_| !self.is_scroll_container(inner)));
            let value = ScrollSnapAlign.of(&own.style);
            let (block, inline) = value.split_once(' ').unwrap_or((&value, &value));
            let area = (inward * self.placement(inner).transform).transform_rect_bbox(own.border_box());
            let to = port - (area + margins(&own.style) + self.tree[id].scroll);
            for (axis, align, start, end) in [(0, inline, to.x0, -to.x1), (1, block, to.y0, -to.y1)] {
                let aligned = match align {
                    "start" => start,
                    "center" => (start + end) / 2.0,
                    "end" => end,
                    _ => continue,
                };
                // An area that is larger than the port can rest wherever it covers it.
                positions[axis].push(if start < end { [start, end] } else { [aligned; 2] });
            }
        }
        positions
    }

    /// Where a scroll to an offset within `range` ends. One that `is_directed` does not fall back to where it began.
    pub(super) fn snapped(&self, id: BoxId, offset: Vec2, range: Rect, is_directed: bool) -> Vec2 {
        let kind = ScrollSnapType.of(self.snap_style(id));
        if kind == "none" {
            return offset;
        }
        let (axes, strictness) = kind.split_once(' ').unwrap_or((&kind, "proximity"));
        let (positions, port, now) = (self.snap_positions(id), self.snapport(id), self.tree[id].scroll);
        let snap = |axis: usize, now: f64, wanted: f64, [least, most]: [f64; 2], length: f64| {
            let applies = axes == "both" || [["x", "inline"], ["y", "block"]][axis].contains(&axes);
            let stops = positions[axis].iter().map(|&[start, end]| wanted.max(start).min(end).min(most).max(least));
            let stops = stops
                .filter(|stop| applies && (strictness == "mandatory" || (stop - wanted).abs() <= length * PROXIMITY));
            let rank = |stop: &f64| {
                (
                    is_directed && (stop - now) * (wanted - now).signum() < 1.0 && wanted != now,
                    (stop - wanted).abs() as u64,
                )
            };
            stops.min_by_key(rank).unwrap_or(wanted)
        };
        Vec2::new(
            snap(0, now.x, offset.x, [range.x0, range.x1], port.width()),
            snap(1, now.y, offset.y, [range.y0, range.y1], port.height()),
        )
    }
}
