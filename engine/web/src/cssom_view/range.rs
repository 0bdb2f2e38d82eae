//! <https://drafts.csswg.org/cssom-view/#extensions-to-the-range-interface>

use tine_layout::{Layout, Quad, Rect};

use super::with_layout;
use crate::dom::Range;
use crate::geometry::{DOMRect, DOMRectList};
use crate::prelude::*;

impl Range {
    fn rects(&self) -> Vec<Rect> {
        let [start, end] = self.points();
        let quads = with_layout(start.node, |layout, dom| {
            let part = |node: NodeId| {
                let from = if node == start.node { start.offset } else { 0 };
                layout.text_quads(dom, node, from..if node == end.node { end.offset } else { u32::MAX })
            };
            let is_whole = |node: NodeId| !dom.contains(node, start.node) && !dom.contains(node, end.node);
            let inside = dom.nodes_between([start, end]).filter(|&node| is_whole(node));
            let is_outermost = |node: NodeId| dom[node].parent.is_some_and(|parent| !is_whole(parent));
            let mut quads = part(start.node);
            for node in inside.filter(|&node| dom[node].as_text().is_some() || is_outermost(node)) {
                quads.extend(layout.quads(dom, node));
            }
            quads.extend(if end.node == start.node { Vec::new() } else { part(end.node) });
            Some(quads)
        });
        quads.iter().flatten().map(Quad::bounds).collect()
    }
}

#[interface]
impl Range {
    fn get_client_rects(&self) -> DOMRectList {
        DOMRectList::new(self.rects().into_iter())
    }

    fn get_bounding_client_rect(&self) -> DOMRect {
        Layout::union(self.rects().into_iter()).unwrap_or_default().into()
    }
}
