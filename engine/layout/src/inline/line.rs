//! Places what is on one line: <https://drafts.csswg.org/css2/#line-height>

use kurbo::{Rect, Vec2};
use style::properties::ComputedValues;
use style::values::computed::{AlignmentBaseline, TextAlign};
use style::values::generics::box_::{BaselineShift, BaselineShiftKeyword};
use style::values::specified::box_::DisplayOutside;
use stylo_taffy::convert::inline_containing_block_claims;
use taffy::{
    AxisStaticEdge, AxisStaticPosition, Baselines, LayoutOutput, OofCandidate, OofCandidates, OofPositioningArea,
    Point, Size,
};
use tine_dom::QuirksMode;
use unicode_bidi::{BidiInfo, Level};

use super::breaking::Slot;
use super::{Fragment, Item, Lines, Piece, Shown};
use crate::boxes::{BoxId, BoxTree, Kind};
use crate::fonts::Metrics;
use crate::styles::{StyleExt, ceil_to_unit, floor_to_unit, resolve};

/// A piece with its width, and for a box its layout.
pub(super) struct Sized {
    pub piece: Piece,
    pub width: f32,
    pub output: Option<Box<LayoutOutput>>,
}

/// What carries over from line to line.
pub(super) struct Flow {
    host: BoxId,
    pub basis: Size<Option<f32>>,
    /// False when only the height is wanted.
    pub is_final: bool,
    pub y: f32,
    pub baselines: Baselines,
    open_spans: Vec<BoxId>,
    fragments: Vec<Fragment>,
    /// Each with the innermost span around it.
    out_of_flow: Vec<(Option<BoxId>, OofCandidate)>,
}

impl Flow {
    pub fn new(host: BoxId, basis: Size<Option<f32>>, is_final: bool) -> Flow {
        let (open_spans, fragments, out_of_flow) = (Vec::new(), Vec::new(), Vec::new());
        Flow { host, basis, is_final, y: 0.0, baselines: Baselines::NONE, open_spans, fragments, out_of_flow }
    }

    pub fn shift_down(&mut self, distance: f32) {
        self.fragments.iter_mut().for_each(|fragment| fragment.translate(Vec2::new(0.0, distance.into())));
        let shifted = self.baselines.first.map(|baseline| baseline + distance);
        self.baselines = Baselines { first: shifted, last: shifted };
    }
}

impl Fragment {
    pub fn translate(&mut self, offset: Vec2) {
        (self.rect, self.baseline) = (self.rect + offset, self.baseline + offset.y);
    }
}

/// Boxes that are aligned with one another. The first group is the line's own, and each other one sticks to an edge.
struct Group {
    above: f32,
    below: f32,
    sticks_to_bottom: bool,
}

/// Where a baseline lies: how far below that of its group.
#[derive(Clone, Copy)]
struct Anchor {
    group: usize,
    drop: f32,
}

/// The container, or a span that is open.
struct Parent {
    id: BoxId,
    anchor: Anchor,
    font: Metrics,
    /// An index into the line's fragments.
    fragment: Option<usize>,
}

/// A line whose fragments lie relative to the baselines of their groups.
struct Line<'a> {
    tree: &'a BoxTree,
    basis: Option<f32>,
    groups: Vec<Group>,
    parents: Vec<Parent>,
    fragments: Vec<(usize, Fragment)>,
    is_empty: bool,
}

/// How far a font's glyphs reach above and below the baseline once the leading is shared out.
fn with_leading(font: Metrics, line_height: f32) -> [f32; 2] {
    let above = font.ascent + ((line_height - font.ascent - font.descent) / 2.0).floor();
    [above, line_height - above]
}

impl Line<'_> {
    fn parent(&self) -> &Parent {
        &self.parents[self.parents.len() - 1]
    }

    fn include(&mut self, anchor: Anchor, [above, below]: [f32; 2]) {
        let group = &mut self.groups[anchor.group];
        (group.above, group.below) = (group.above.max(above - anchor.drop), group.below.max(below + anchor.drop));
    }

    fn include_strut(&mut self) {
        let Parent { id, anchor, font, .. } = *self.parent();
        self.include(anchor, with_leading(font, self.tree[id].style.used_line_height(font)));
    }

    fn align(&mut self, style: &ComputedValues, [above, below]: [f32; 2], line_height: f32) -> Anchor {
        let Parent { id, anchor, font, .. } = *self.parent();
        let size = self.tree[id].style.font_size_px();
        let aligned = match style.get_box().alignment_baseline {
            AlignmentBaseline::Middle => floor_to_unit((above - below - font.x_height) / 2.0),
            AlignmentBaseline::TextTop => above - font.ascent,
            AlignmentBaseline::TextBottom => font.descent - below,
            _ => 0.0,
        };
        let shifted = match &style.get_box().baseline_shift {
            BaselineShift::Length(raise) => -resolve(raise, line_height.into()) as f32,
            BaselineShift::Keyword(BaselineShiftKeyword::Sub) => size / 5.0 + 1.0,
            BaselineShift::Keyword(BaselineShiftKeyword::Super) => -(size / 3.0 + 1.0),
            BaselineShift::Keyword(edge) => {
                self.groups.push(Group { above, below, sticks_to_bottom: *edge == BaselineShiftKeyword::Bottom });
                return Anchor { group: self.groups.len() - 1, drop: 0.0 };
            }
        };
        Anchor { drop: anchor.drop + aligned + floor_to_unit(shifted), ..anchor }
    }

    fn push(&mut self, shown: Shown, anchor: Anchor, [left, right]: [f32; 2], [above, below]: [f32; 2]) {
        let rect = Rect::new(left.into(), (anchor.drop - above).into(), right.into(), (anchor.drop + below).into());
        let span = self.parent().fragment.map(|_| self.parent().id);
        self.fragments.push((anchor.group, Fragment { shown, rect, baseline: anchor.drop.into(), span }));
    }

    /// Makes the open spans reach around something.
    fn widen_spans(&mut self, [left, right]: [f32; 2]) {
        for index in self.parents.iter().filter_map(|parent| parent.fragment) {
            let rect = &mut self.fragments[index].1.rect;
            (rect.x0, rect.x1) = (rect.x0.min(left.into()), rect.x1.max(right.into()));
        }
    }

    fn open(&mut self, id: BoxId) {
        let style = &self.tree[id].style;
        let font = self.tree.fonts.list(style.get_font()).metrics();
        let line_height = style.used_line_height(font);
        let anchor = self.align(style, with_leading(font, line_height), line_height);
        let frame = style.borders() + style.paddings(self.basis);
        let reach = [font.ascent + frame.top, font.descent + frame.bottom];
        self.push(Shown::Span { id, edges: [false; 2] }, anchor, [f32::MAX, f32::MIN], reach);
        self.parents.push(Parent { id, anchor, font, fragment: Some(self.fragments.len() - 1) });
        // In quirks mode only text makes a span count towards the line's height.
        if self.tree.quirks_mode == QuirksMode::NoQuirks || frame.horizontal_axis_sum() > 0.0 {
            self.include_strut();
        }
    }

    /// Adds the start or the end of the innermost span.
    fn add_edge(&mut self, across: [f32; 2], is_start: bool) {
        let Parent { id, fragment: Some(index), .. } = *self.parent() else { return };
        let (style, fragment) = (&self.tree[id].style, &mut self.fragments[index].1);
        let (is_left, margin) = (is_start != style.is_rtl(), style.margins(self.basis));
        if let Shown::Span { edges, .. } = &mut fragment.shown {
            edges[usize::from(!is_left)] = true;
        }
        let edge = if is_left { across[0] + margin.left } else { across[1] - margin.right };
        (fragment.rect.x0, fragment.rect.x1) = (fragment.rect.x0.min(edge.into()), fragment.rect.x1.max(edge.into()));
        let own = self.parents.pop();
        self.widen_spans(across);
        self.parents.extend(own.filter(|_| is_start));
        self.is_empty &= across[0] == across[1];
    }

    fn add_text(&mut self, lines: &Lines, run: usize, piece: &Piece, across: [f32; 2]) {
        let (anchor, is_rtl) = (self.parent().anchor, piece.level % 2 == 1);
        self.is_empty = false;
        self.widen_spans(across);
        if let Some((_, Fragment { shown: Shown::Text { run: last, text, is_rtl: was_rtl }, rect, .. })) =
            self.fragments.last_mut()
            && (*last, *was_rtl) == (run, is_rtl)
            && (rect.width() as f32 - lines.width_of(text)).abs() < 0.1
        {
            text.end = piece.text.end;
            (rect.x0, rect.x1) = (rect.x0.min(across[0].into()), rect.x1.max(across[1].into()));
        } else {
            let font = self.tree.fonts.list(self.tree[lines.runs[run].owner].style.get_font()).metrics();
            self.include_strut();
            self.push(
                Shown::Text { run, text: piece.text.clone(), is_rtl },
                anchor,
                across,
                [font.ascent, font.descent],
            );
        }
        // Without a given line height, a fallback font makes room for itself.
        if lines.glyphs.len() > 1 && self.tree[lines.runs[run].owner].style.fixed_line_height().is_none() {
            for (font, _) in lines.glyphs_in(&piece.text) {
                let font = font.metrics;
                self.include(anchor, with_leading(font, font.ascent + font.descent + font.line_gap));
            }
        }
    }

    fn add_atomic(&mut self, id: BoxId, output: &LayoutOutput, across: [f32; 2]) {
        let own = &self.tree[id];
        let (margin, height) = (own.style.margins(self.basis), output.size.height);
        let baseline = match own.kind {
            Kind::Block if own.flags.is_empty() && own.style.scrolls() => None,
            Kind::Block if own.flags.is_empty() => output.baselines.last,
            Kind::Block => output
                .baselines
                .last
                .or(Some(height - own.style.borders().bottom - own.style.paddings(self.basis).bottom)),
            _ => output.baselines.first,
        };
        let above = baseline.unwrap_or(height + margin.bottom);
        let reach = [margin.top + above, height + margin.bottom - above];
        let anchor = self.align(&own.style, reach, own.style.used_line_height(self.parent().font));
        self.include(anchor, reach);
        self.push(Shown::Box(id), anchor, [across[0] + margin.left, across[1] - margin.right], [above, height - above]);
        self.widen_spans(across);
        self.is_empty = false;
    }

    /// Returns the line's height, and where the baseline of each group lies in it.
    fn settle(&self) -> (f32, Vec<f32>) {
        let [mut above, mut below] =
            if self.groups[0].above.is_finite() { [self.groups[0].above, self.groups[0].below] } else { [0.0; 2] };
        for group in &self.groups[1..] {
            let excess = (group.above + group.below - above - below).max(0.0);
            *if group.sticks_to_bottom { &mut above } else { &mut below } += excess;
        }
        let others = self.groups[1..]
            .iter()
            .map(|group| if group.sticks_to_bottom { above + below - group.below } else { group.above });
        (if self.is_empty { 0.0 } else { above + below }, std::iter::once(above).chain(others).collect())
    }
}

impl Lines {
    /// The glyphs of a part of the text, by font.
    pub fn glyphs_in(
        &self,
        text: &std::ops::Range<usize>,
    ) -> impl Iterator<Item = (&crate::fonts::Font, &[crate::fonts::Glyph])> {
        let before = |glyphs: &[crate::fonts::Glyph], offset| glyphs.partition_point(|glyph| glyph.cluster < offset);
        let first =
            self.glyphs.partition_point(|(_, glyphs)| glyphs.last().is_some_and(|last| last.cluster < text.start));
        let found = self.glyphs[first..]
            .iter()
            .take_while(|(_, glyphs)| glyphs.first().is_some_and(|first| first.cluster < text.end));
        found.map(move |(font, glyphs)| (&**font, &glyphs[before(glyphs, text.start)..before(glyphs, text.end)]))
    }
}

impl BoxTree {
    /// Drops the spaces at the end of a line, and returns the left and right edge of each piece.
    fn spread(&self, lines: &Lines, pieces: &mut [Sized], slot: Slot, indent: f32, is_last: bool) -> Vec<[f32; 2]> {
        let mut hang = 0.0;
        if let Some(last) = pieces.iter_mut().rfind(|sized| matches!(sized.piece.item, Item::Text(_) | Item::Atomic(_)))
            && let Item::Text(run) = last.piece.item
        {
            let spaces = last.piece.text.end - self.hanging_length(lines, &last.piece)..last.piece.text.end;
            match Lines::keeps_spaces(&self[lines.runs[run].owner].style) {
                true => hang = if is_last { 0.0 } else { lines.width_of(&spaces) },
                false => (last.piece.text.end, last.width) = (spaces.start, last.width - lines.width_of(&spaces)),
            }
        }
        let style = &self[lines.container].style;
        let (is_rtl, align) = (style.is_rtl(), style.get_inherited_text().text_align);
        let mut free = slot.width - indent - ceil_to_unit(pieces.iter().map(|sized| sized.width).sum::<f32>() - hang);
        let is_gap = |sized: &Sized| lines.text[sized.piece.text.clone()].ends_with(' ');
        let gaps = pieces.iter().filter(|sized| is_gap(sized)).count();
        if align == TextAlign::Justify && !is_last && free > 0.0 && gaps > 0 {
            pieces.iter_mut().filter(|sized| is_gap(sized)).for_each(|sized| sized.width += free / gaps as f32);
            free = 0.0;
        }
        let share = match align {
            _ if free < 0.0 => f32::from(is_rtl),
            TextAlign::Left | TextAlign::MozLeft => 0.0,
            TextAlign::Center | TextAlign::MozCenter => 0.5,
            TextAlign::Right | TextAlign::MozRight => 1.0,
            TextAlign::End => f32::from(!is_rtl),
            TextAlign::Start | TextAlign::Justify => f32::from(is_rtl),
        };
        let mut x = slot.x + floor_to_unit(free * share) + if is_rtl { -hang } else { indent };
        let levels: Vec<Level> = pieces.iter().map(|sized| Level::from(sized.piece.level)).collect();
        let mut edges = vec![[0.0; 2]; pieces.len()];
        for index in BidiInfo::reorder_visual(&levels) {
            edges[index] = [ceil_to_unit(x), ceil_to_unit(x + pieces[index].width)];
            x += pieces[index].width;
        }
        edges
    }

    pub(super) fn place_line(
        &mut self,
        lines: &Lines,
        mut pieces: Vec<Sized>,
        slot: Slot,
        indent: f32,
        is_last: bool,
        flow: &mut Flow,
    ) {
        let edges = self.spread(lines, &mut pieces, slot, indent, is_last);
        let font = self.fonts.list(self[lines.container].style.get_font()).metrics();
        let mut line = Line {
            tree: self,
            basis: flow.basis.width,
            groups: vec![Group { above: f32::NEG_INFINITY, below: f32::NEG_INFINITY, sticks_to_bottom: false }],
            parents: vec![Parent { id: lines.container, anchor: Anchor { group: 0, drop: 0.0 }, font, fragment: None }],
            fragments: Vec::new(),
            is_empty: !lines.has_strut,
        };
        if self.quirks_mode == QuirksMode::NoQuirks || lines.has_strut {
            line.include_strut();
        }
        if lines.is_single_line() {
            line.include(line.parent().anchor, [font.ascent, font.descent]);
        }
        flow.open_spans.iter().for_each(|&span| line.open(span));
        let mut follows_content = Vec::new();
        for (Sized { piece, output, .. }, across) in pieces.iter().zip(edges) {
            match (piece.item, output) {
                (Item::Text(run), _) if !piece.text.is_empty() => line.add_text(lines, run, piece, across),
                (Item::Atomic(id), Some(output)) => line.add_atomic(id, output, across),
                (Item::Resume(span), _) => line.open(span),
                (Item::Open(span), _) => {
                    line.open(span);
                    line.add_edge(across, true);
                }
                (Item::Close(_), _) => line.add_edge(across, false),
                (Item::Break(_), _) if std::mem::take(&mut line.is_empty) => line.include_strut(),
                (Item::Float(id) | Item::OutOfFlow(id), _) => {
                    follows_content.extend((!line.is_empty).then_some(id));
                    line.push(Shown::Box(id), line.parent().anchor, across, [0.0; 2]);
                }
                _ => {}
            }
        }
        flow.open_spans = line.parents[1..].iter().map(|parent| parent.id).collect();
        let ((height, baselines), is_empty, top) = (line.settle(), line.is_empty, flow.y);
        let mut outputs = pieces.into_iter().filter_map(|sized| sized.output);
        for (group, mut fragment) in line.fragments.into_iter().filter(|_| flow.is_final).collect::<Vec<_>>() {
            fragment.translate(Vec2::new(0.0, (top + baselines[group]).into()));
            if fragment.rect.x0 > fragment.rect.x1 && fragment.rect.x0 >= f32::MAX.into() {
                (fragment.rect.x0, fragment.rect.x1) = (slot.x.into(), slot.x.into());
            }
            if is_empty {
                (fragment.rect.y0, fragment.rect.y1) = (top.into(), top.into());
            }
            let own = if let Shown::Span { id, .. } = fragment.shown { Some(id) } else { fragment.span };
            for offset in self.spans_from(own).map(|span| self[span].style.relative_offset(flow.basis)) {
                fragment.translate(Vec2::new(offset.x.into(), offset.y.into()));
            }
            let corner = Point { x: fragment.rect.x0 as f32, y: fragment.rect.y0 as f32 };
            match fragment.shown {
                Shown::Box(id) if self[id].style.is_out_of_flow() => {
                    let (own, is_rtl) = (self[id].style.get_box(), self[lines.container].style.is_rtl());
                    let (x, y) = match own.original_display.outside() {
                        DisplayOutside::Inline => (corner.x, top),
                        _ => (
                            if is_rtl { slot.x + slot.width } else { 0.0 },
                            if follows_content.contains(&id) { top + height } else { top },
                        ),
                    };
                    let x = AxisStaticPosition::from_edge(
                        x,
                        if is_rtl { AxisStaticEdge::End } else { AxisStaticEdge::Start },
                    );
                    let static_position = Point { x, y: AxisStaticPosition::from_edge(y, AxisStaticEdge::Start) };
                    let position = stylo_taffy::convert::position(own.position);
                    flow.out_of_flow
                        .push((fragment.span, OofCandidate { node: id.into(), order: 0, position, static_position }));
                }
                Shown::Box(id) if !self[id].style.is_float() => {
                    outputs.next().into_iter().for_each(|mut output| self.place_child(id, corner, &mut output, flow))
                }
                _ => {}
            }
            flow.fragments.push(fragment);
        }
        if !is_empty {
            let baseline = Some(top + baselines[0]);
            flow.baselines = Baselines { first: flow.baselines.first.or(baseline), last: baseline };
        }
        flow.y += height;
    }

    pub(super) fn place_child(&mut self, id: BoxId, location: Point<f32>, output: &mut LayoutOutput, flow: &mut Flow) {
        if flow.is_final {
            let mut inner = OofCandidates::new();
            self.place(id, location, output, flow.basis.width, &mut inner);
            flow.out_of_flow.extend(inner.iter().map(|candidate| (self[id].span, *candidate)));
        }
    }

    /// Keeps the fragments, and places the out-of-flow boxes whose containing block is a span.
    pub(super) fn finish_lines(&mut self, lines: &mut Lines, flow: Flow, output: &mut LayoutOutput) {
        lines.fragments = flow.fragments;
        self[flow.host].hoisted.clear();
        for (span, candidate) in flow.out_of_flow {
            let claims = self.spans_from(span).map(|span| (span, inline_containing_block_claims(&self[span].style)));
            let Some((span, claims)) = claims.into_iter().find(|(_, claims)| claims.absolute) else {
                output.oof_candidates.push(candidate);
                continue;
            };
            let own = lines
                .fragments
                .iter()
                .filter(|fragment| matches!(fragment.shown, Shown::Span { id, .. } if id == span));
            let (rect, border) = (
                own.map(|fragment| fragment.rect).reduce(|a, b| a.union(b)).unwrap_or_default(),
                self[span].style.borders(),
            );
            let area = OofPositioningArea {
                size: Size { width: rect.width() as f32, height: rect.height() as f32 } - border.sum_axes(),
                offset: Point { x: rect.x0 as f32 + border.left, y: rect.y0 as f32 + border.top },
            };
            output.oof_candidates.append(&mut self.place_out_of_flow(flow.host, &[candidate], area, claims));
        }
    }
}
