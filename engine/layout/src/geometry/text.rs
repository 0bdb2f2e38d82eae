//! The places of characters.

use std::ops::Range;

use kurbo::{Point, Rect};
use tine_dom::{Dom, NodeId};

use super::Quad;
use crate::Layout;
use crate::boxes::{BoxId, Kind, Part};
use crate::inline::{Fragment, Lines, Shown};

impl Layout {
    /// The `Lines` that hold the text directly inside a box.
    fn lines_in(&self, id: BoxId) -> Vec<(BoxId, &Lines)> {
        let own = &self.tree[id];
        match &own.kind {
            Kind::Lines(lines) => vec![(id, lines)],
            Kind::Span(_) | Kind::Contents => own.parent.map(|parent| self.lines_in(parent)).unwrap_or_default(),
            _ => {
                let anonymous = own.children.iter().filter(|&&child| self.tree[child].part == Part::Anonymous);
                anonymous.flat_map(|&child| self.lines_in(child)).collect()
            }
        }
    }

    /// The areas of a part of a text node, or of a `<textarea>`'s value. The part is given in UTF-16 units.
    pub fn text_quads(&self, dom: &Dom, node: NodeId, part: Range<u32>) -> Vec<Quad> {
        let text = dom[node].as_text();
        let parent =
            if text.is_some() { dom.flat_parent(node) } else { Some(node) }.and_then(|parent| self.tree.box_of(parent));
        let is_own = |lines: &Lines, run: usize| match text {
            Some(_) => lines.runs[run].node == Some(node),
            None => lines.field.is_some() && self.tree[lines.runs[run].owner].part == Part::Element,
        };
        let mut hosts = parent.into_iter().flat_map(|parent| self.lines_in(parent));
        let found =
            hosts.find_map(|(host, lines)| Some((host, lines, (0..lines.runs.len()).find(|&run| is_own(lines, run))?)));
        let Some((host, lines, own)) = found else { return Vec::new() };
        let source = text.unwrap_or(&lines.text);
        let pairs = lines.align_with_source(&lines.runs[own], source);
        let [start, end] = [part.start, part.end]
            .map(|units| pairs[pairs.partition_point(|pair| pair.0 < units).min(pairs.len() - 1)].1);
        let rects = lines.fragments.iter().filter_map(|fragment| match &fragment.shown {
            Shown::Text { run, text, .. } if *run == own => {
                let (from, to) = (start.max(text.start), end.min(text.end));
                let x = |offset| caret_x(lines, fragment, offset);
                (from < to || (from == to && start == end))
                    .then(|| Rect { x0: x(from), x1: x(to), ..fragment.rect }.abs())
            }
            _ => None,
        });
        rects.map(|rect| Quad::new(rect, self.placement(host).transform)).collect()
    }

    /// The place between two characters inside `element` that is nearest to a point: a text node and an offset in it,
    /// or for a text control the control and an offset in its value.
    pub fn text_position(&self, dom: &Dom, element: NodeId, point: Point) -> Option<(NodeId, u32)> {
        let mut pending = vec![self.tree.box_of(element)?];
        let mut nearest: Option<((f64, f64), &Lines, &Fragment, f64)> = None;
        while let Some(id) = pending.pop() {
            let own = &self.tree[id];
            pending.extend(&own.children);
            pending.extend(own.parent.filter(|_| own.is_span()));
            let Some(lines) = own.lines() else { continue };
            let local = self.placement(id).transform.inverse() * point;
            for fragment in &lines.fragments {
                let Shown::Text { run, .. } = fragment.shown else { continue };
                let is_value = lines.field.is_some() && self.tree[lines.runs[run].owner].part == Part::Element;
                let Rect { x0, y0, x1, y1 } = fragment.rect;
                let distance = ((y0 - local.y).max(local.y - y1).max(0.0), (x0 - local.x).max(local.x - x1).max(0.0));
                if (is_value || lines.runs[run].node.is_some()) && nearest.is_none_or(|nearest| distance < nearest.0) {
                    nearest = Some((distance, lines, fragment, local.x));
                }
            }
        }
        let (_, lines, fragment, x) = nearest?;
        let Shown::Text { run, text, .. } = &fragment.shown else { return None };
        let run = &lines.runs[*run];
        let source = run.node.and_then(|node| dom[node].as_text()).unwrap_or(&lines.text);
        let pairs =
            lines.align_with_source(run, source).into_iter().filter(|pair| (text.start..=text.end).contains(&pair.1));
        let distance = |pair: &(u32, usize)| (caret_x(lines, fragment, pair.1) - x).abs();
        Some((
            run.node.unwrap_or(self.tree[run.owner].node),
            pairs.min_by(|a, b| distance(a).total_cmp(&distance(b)))?.0,
        ))
    }
}

fn caret_x(lines: &Lines, fragment: &Fragment, offset: usize) -> f64 {
    let Shown::Text { text, is_rtl, .. } = &fragment.shown else { return fragment.rect.x0 };
    let advance = if offset == text.end { fragment.rect.width() } else { lines.width_of(&(text.start..offset)).into() };
    if *is_rtl { fragment.rect.x1 - advance } else { fragment.rect.x0 + advance }
}
