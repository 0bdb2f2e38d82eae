//! Moving the caret by lines as they are laid out.

use std::ops::Range;

use tine_dom::text::utf16_length;
use tine_layout::Rect;

use super::editor::{Editor, View};
use super::units::{Unit, step};
use crate::cssom_view::with_layout;
use crate::prelude::*;

/// What an offset alone does not say about the caret.
#[derive(Clone, Copy, Default)]
struct Caret {
    offset: usize,
    /// Where a line wraps, the caret is at the end of the earlier line.
    is_upstream: bool,
    /// The column that a run of vertical moves aims for.
    goal: Option<f64>,
}

#[derive(Native, Default)]
#[native(hidden)]
struct LastMove {
    caret: Cell<Caret>,
}

struct Lines<'a> {
    element: NodeId,
    view: &'a View,
}

impl Lines<'_> {
    /// The box of the character at an offset. A space that has collapsed has none.
    fn rect(&self, offset: usize) -> Option<Rect> {
        let text = &self.view.text;
        let character = text[offset..].chars().next()?;
        let (node, start) = match self.view.points(&(offset..offset + character.len_utf8())) {
            Some([start, _]) => (start.node, start.offset),
            None => (self.element, utf16_length(&text[..offset])),
        };
        let part = start..start + character.len_utf16() as u32;
        with_layout(node, |layout, dom| Some(layout.text_quads(dom, node, part).first()?.bounds()))
    }

    fn line_at(&self, offset: usize, is_upstream: bool) -> Range<usize> {
        let text = &self.view.text;
        let [start, end] = [false, true].map(|is_forward| step(text, offset, Unit::ParagraphBoundary, is_forward));
        let before = || text[start..offset].char_indices().rev().map(|(index, _)| start + index);
        let after = || text[offset..end].char_indices().map(|(index, _)| offset + index);
        let first_rect = |offsets: &mut dyn Iterator<Item = usize>| offsets.filter_map(|at| self.rect(at)).next();
        let own = (!is_upstream).then(|| self.rect(offset).filter(|_| offset < end)).flatten();
        let Some(own) = own.or_else(|| first_rect(&mut before())).or_else(|| first_rect(&mut after())) else {
            return start..end;
        };
        let holds_middle_of = |outer: Rect, inner: Rect| (outer.y0..outer.y1).contains(&inner.center().y);
        let is_apart =
            |&at: &usize| self.rect(at).is_some_and(|rect| !holds_middle_of(own, rect) && !holds_middle_of(rect, own));
        let first = before().find(is_apart).map_or(start, |last| {
            // The spaces at which a line wraps belong to the line before.
            let rest = text[last..offset].char_indices().skip(1).map(|(index, _)| last + index);
            rest.into_iter().find(|&at| self.rect(at).is_some()).unwrap_or(offset)
        });
        first..after().find(is_apart).unwrap_or(end)
    }

    /// Each place in a line, with its distance from the left of the viewport.
    fn columns(&self, line: &Range<usize>) -> Vec<(usize, f64)> {
        let mut columns = Vec::new();
        let mut right = None;
        for (index, _) in self.view.text[line.clone()].char_indices() {
            let rect = self.rect(line.start + index);
            columns.extend(rect.map(|rect| rect.x0).or(right).map(|x| (line.start + index, x)));
            right = rect.map(|rect| rect.x1).or(right);
        }
        columns.push((line.end, right.unwrap_or(0.0)));
        columns
    }

    fn step(&self, from: Caret, unit: Unit, is_forward: bool) -> Caret {
        let (text, line) = (&self.view.text, self.line_at(from.offset, from.is_upstream));
        if unit == Unit::LineBoundary {
            return Caret {
                offset: if is_forward { line.end } else { line.start },
                is_upstream: is_forward,
                goal: None,
            };
        }
        let own_column =
            || self.columns(&line).into_iter().find(|column| column.0 >= from.offset).map(|column| column.1);
        let goal = from.goal.or_else(own_column);
        let next = match is_forward {
            true if line.end == text.len() => return Caret { offset: line.end, is_upstream: false, goal },
            false if line.start == 0 => return Caret { offset: 0, is_upstream: false, goal },
            true => self.line_at(line.end + usize::from(text[line.end..].starts_with('\n')), false),
            false => self.line_at(line.start - usize::from(text[..line.start].ends_with('\n')), true),
        };
        let distance = |column: &(usize, f64)| (column.1 - goal.unwrap_or(0.0)).abs();
        let nearest = self.columns(&next).into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let offset = nearest.map_or(next.start, |column| column.0);
        Caret { offset, is_upstream: offset == next.end, goal }
    }
}

impl Editor {
    /// Where the caret gets to from an offset.
    pub(super) fn step(&self, view: &View, offset: usize, unit: Unit, is_forward: bool) -> usize {
        let element = self.element();
        let last = element.attached("last move", LastMove::default);
        let known = Some(last.caret.take()).filter(|caret| caret.offset == offset);
        let unit = match unit {
            Unit::Line | Unit::LineBoundary if self.is_multiline() => unit,
            Unit::Line | Unit::LineBoundary => return step(&view.text, offset, Unit::All, is_forward),
            _ => return step(&view.text, offset, unit, is_forward),
        };
        let from = known.unwrap_or(Caret { offset, ..Caret::default() });
        last.caret.set(Lines { element: element.id, view }.step(from, unit, is_forward));
        last.caret.get().offset
    }
}
