//! The places of characters.

use std::ops::Range;
use std::rc::Rc;

use kurbo::{Point, Rect};
use peniko::Color;
use style::values::generics::color::ColorOrAuto;
use tine_dom::{Boundary, Dom, NodeId};

use super::Quad;
use crate::Layout;
use crate::boxes::{BoxId, Kind, Part};
use crate::inline::{Fragment, Lines, Shown};

/// About what the usual fonts have.
const LINE_FOR_FONT_SIZE: f64 = 1.15;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// A span in one of its hosts.
    Span(BoxId, BoxId),
    Text(NodeId),
}

/// Finds fragments by what they show, each as its host and its number there.
pub(super) type FragmentIndex = rustc_hash::FxHashMap<Key, smallvec::SmallVec<[(BoxId, usize); 1]>>;

impl Layout {
    /// Of the `Lines` directly inside a box, or around a span.
    pub(super) fn index_of(&self, id: BoxId) -> Rc<FragmentIndex> {
        let own = &self.tree[id];
        let container = own.parent.filter(|_| matches!(own.kind, Kind::Span(_) | Kind::Contents)).unwrap_or(id);
        let build = || {
            let (mut index, mut pending) = (FragmentIndex::default(), vec![container]);
            while let Some(host) = pending.pop() {
                let Some(lines) = self.tree[host].lines() else {
                    pending.extend(
                        self.tree[host].children.iter().filter(|&&child| self.tree[child].part == Part::Anonymous),
                    );
                    continue;
                };
                for (number, fragment) in lines.fragments.iter().enumerate() {
                    let key = match fragment.shown {
                        Shown::Span { id, .. } => Some(Key::Span(id, host)),
                        Shown::Text { run, .. } => {
                            let owner = &self.tree[lines.runs[run].owner];
                            let control = (lines.field.is_some() && owner.part == Part::Element).then_some(owner.node);
                            lines.runs[run].node.or(control).map(Key::Text)
                        }
                        Shown::Box(_) => None,
                    };
                    key.into_iter().for_each(|key| index.entry(key).or_default().push((host, number)));
                }
            }
            Rc::new(index)
        };
        self.derived.borrow_mut().fragments.entry(container).or_insert_with(build).clone()
    }

    /// The areas of a part of a text node, or of a `<textarea>`'s value. The part is given in UTF-16 units.
    pub fn text_quads(&self, dom: &Dom, node: NodeId, part: Range<u32>) -> Vec<Quad> {
        let source = dom[node].as_text();
        let parent = if source.is_some() { dom.flat_parent(node) } else { Some(node) };
        let Some(index) = parent.and_then(|parent| Some(self.index_of(self.tree.box_of(parent)?))) else {
            return Vec::from_iter(self.svg_quad(dom, node).filter(|_| source.is_some() && !part.is_empty()));
        };
        let (found, mut aligned) = (index.get(&Key::Text(node)).into_iter().flatten(), (usize::MAX, Vec::new()));
        let quads = found.filter_map(|&(host, number)| {
            let (lines, fragment) = self.tree[host].lines().map(|lines| (lines, &lines.fragments[number]))?;
            let Shown::Text { run, text, .. } = &fragment.shown else { return None };
            if aligned.0 != *run {
                aligned = (*run, lines.align_with_source(&lines.runs[*run], source.unwrap_or(&lines.text)));
            }
            let pairs = &aligned.1;
            let [start, end] = [part.start, part.end]
                .map(|units| pairs[pairs.partition_point(|pair| pair.0 < units).min(pairs.len() - 1)].1);
            let (from, to, rect) = (start.max(text.start), end.min(text.end), fragment.rect);
            (from < to || (from == to && start == end)).then_some(())?;
            let [from, to] = [from, to].map(|offset| caret_at(lines, fragment, offset));
            let rect =
                if lines.is_vertical { Rect { y0: from, y1: to, ..rect } } else { Rect { x0: from, x1: to, ..rect } };
            Some(Quad::new(rect.abs(), self.placement(host).transform))
        });
        quads.collect()
    }

    /// The area and the colour of a caret, at a place such as [`Layout::text_position`] gives.
    pub fn caret(&self, dom: &Dom, Boundary { node, offset }: Boundary) -> Option<(Rect, Color)> {
        let element = if dom[node].is_element() { node } else { dom.flat_parent(node)? };
        let style = &self.tree[self.tree.box_of(element)?].style;
        let without_text = || {
            let model = self.box_model(element)?;
            let content = model.size.to_rect() - model.border - model.padding;
            let line = LINE_FOR_FONT_SIZE * f64::from(style.get_font().font_size.computed_size().px());
            Some(Quad::new(content.with_size((0.0, line.min(content.height()))), model.transform))
        };
        let line = self.text_quads(dom, node, offset..offset).pop().or_else(without_text)?.bounds();
        let color = match &style.get_inherited_ui().caret_color.0 {
            ColorOrAuto::Color(own) => crate::styles::color(style, own),
            ColorOrAuto::Auto => crate::srgb(style.get_inherited_text().color),
        };
        Some((line.with_size((line.width().max(1.0), line.height().max(1.0))), color))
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
        let distance = |pair: &(u32, usize)| (caret_at(lines, fragment, pair.1) - x).abs();
        Some((
            run.node.unwrap_or(self.tree[run.owner].node),
            pairs.min_by(|a, b| distance(a).total_cmp(&distance(b)))?.0,
        ))
    }
}

/// Where along its line a fragment has an offset of the text.
fn caret_at(lines: &Lines, fragment: &Fragment, offset: usize) -> f64 {
    let Rect { x0, y0, x1, y1 } = fragment.rect;
    let (start, end) = if lines.is_vertical { (y0, y1) } else { (x0, x1) };
    let Shown::Text { text, is_rtl, .. } = &fragment.shown else { return start };
    let advance = if offset == text.end { end - start } else { lines.width_of(&(text.start..offset)).into() };
    if *is_rtl { end - advance } else { start + advance }
}
