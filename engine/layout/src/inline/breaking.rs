//! Measures inline content and fills lines with it.

use style::values::computed::{OverflowWrap, Size as StyleSize};
use taffy::{
    AvailableSpace, BlockContext, BlockFormattingContext, BlockItemStyle, Clear, LayoutInput, LayoutOutput, MaybeMath,
    Point, RequestedAxis, RunMode, Size, SizingMode,
};

use super::line::{Flow, Sized};
use super::opportunities::wraps;
use super::{Item, Lines, Piece};
use crate::boxes::{BoxId, BoxTree, Kind};
use crate::flow::PERFORM;
use crate::styles::{StyleExt, ceil_to_unit, resolve};

/// Widths that differ by less are the same.
const TOLERANCE: f32 = 1.0 / 64.0;

/// The free part of a line.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub x: f32,
    pub width: f32,
    segment: Option<usize>,
}

impl BoxTree {
    pub fn compute_lines(&mut self, id: BoxId, input: LayoutInput, floats: Option<&mut BlockContext>) -> LayoutOutput {
        let Kind::Lines(mut lines) = std::mem::replace(&mut self[id].kind, Kind::Block) else {
            return LayoutOutput::HIDDEN;
        };
        let width = input.known_dimensions.width.or(lines.field.and_then(|field| field.width)).unwrap_or_else(|| {
            match input.available_space.width {
                AvailableSpace::Definite(room) => match self.content_width(&lines, AvailableSpace::MaxContent) {
                    widest if widest <= room => widest,
                    _ => room.max(self.content_width(&lines, AvailableSpace::MinContent)),
                },
                constraint => self.content_width(&lines, constraint),
            }
        });
        let output = match floats {
            _ if input.run_mode == RunMode::ComputeSize && input.axis == RequestedAxis::Horizontal => {
                LayoutOutput::from_outer_size(Size { width, height: 0.0 })
            }
            Some(floats) => self.fill_lines(id, &mut lines, width, input, floats),
            None => {
                let mut context = BlockFormattingContext::new();
                let mut floats = context.root_block_context();
                floats.set_width(width);
                self.fill_lines(id, &mut lines, width, input, &mut floats)
            }
        };
        self[id].kind = Kind::Lines(lines);
        output
    }

    /// The width of a piece that is no box.
    fn advance(&self, lines: &Lines, piece: &Piece, basis: Option<f32>) -> f32 {
        match piece.item {
            Item::Text(_) => lines.width_of(&piece.text),
            Item::Open(span) | Item::Close(span) => {
                let style = &self[span].style;
                let edges = style.margins(basis) + style.borders() + style.paddings(basis);
                if (piece.item == Item::Open(span)) != style.is_rtl() { edges.left } else { edges.right }
            }
            _ => 0.0,
        }
    }

    /// How much of a piece's end is spaces that need no room at the end of a line, in bytes.
    pub(super) fn hanging_length(&self, lines: &Lines, piece: &Piece) -> usize {
        let Item::Text(run) = piece.item else { return 0 };
        let (style, text) = (&self[lines.runs[run].owner].style, &lines.text[piece.text.clone()]);
        if lines.is_single_line() || (Lines::keeps_spaces(style) && !wraps(style)) {
            0
        } else {
            text.len() - text.trim_end_matches(' ').len()
        }
    }

    /// The width that hangs after a piece, given what hung before it.
    fn hang(&self, lines: &Lines, piece: &Piece, before: f32) -> f32 {
        match piece.item {
            Item::Text(_) => lines.width_of(&(piece.text.end - self.hanging_length(lines, piece)..piece.text.end)),
            Item::Atomic(_) => 0.0,
            _ => before,
        }
    }

    /// The piece as single characters, if it may be broken anywhere when it must.
    fn characters(&self, lines: &Lines, piece: &Piece, is_measuring: bool) -> Option<Vec<Piece>> {
        let Item::Text(run) = piece.item else { return None };
        let style = &self[lines.runs[run].owner].style;
        let own = style.get_inherited_text();
        let is_allowed = own.overflow_wrap == OverflowWrap::Anywhere
            || (own.overflow_wrap == OverflowWrap::BreakWord && !is_measuring);
        let characters = lines.text[piece.text.clone()].char_indices().map(|(offset, character)| {
            let text = piece.text.start + offset..piece.text.start + offset + character.len_utf8();
            Piece { may_break_before: character != ' ' && lines.width_of(&text) > 0.0, text, ..*piece }
        });
        (is_allowed && wraps(style) && !lines.is_single_line()).then(|| characters.collect())
    }

    fn content_width(&mut self, lines: &Lines, constraint: AvailableSpace) -> f32 {
        let is_narrowest = constraint == AvailableSpace::MinContent;
        let mut line = resolve(&self[lines.container].style.get_inherited_text().text_indent.length, 0.0) as f32;
        let (mut widest, mut hang) = (0.0f32, 0.0);
        for whole in &lines.pieces {
            let characters = is_narrowest.then(|| self.characters(lines, whole, true)).flatten();
            for piece in characters.as_deref().unwrap_or(std::slice::from_ref(whole)) {
                if matches!(piece.item, Item::Break(_)) || (is_narrowest && piece.may_break_before) {
                    (widest, line, hang) = (widest.max(line - hang), 0.0, 0.0);
                }
                let width = match piece.item {
                    Item::Atomic(id) | Item::Float(id) => {
                        let constraint = self.keyword_constraint(id).unwrap_or(constraint);
                        self.measure_width(id, constraint, SizingMode::InherentSize)
                            + self[id].style.margins(None).horizontal_axis_sum()
                    }
                    _ => self.advance(lines, piece, None),
                };
                match piece.item {
                    Item::Float(_) if is_narrowest => widest = widest.max(width),
                    _ => line += width,
                }
                let is_kept =
                    matches!(piece.item, Item::Text(run) if Lines::keeps_spaces(&self[lines.runs[run].owner].style));
                hang = if is_kept && !is_narrowest { 0.0 } else { self.hang(lines, piece, hang) };
            }
        }
        ceil_to_unit(widest.max(line - hang))
    }

    fn keyword_constraint(&self, id: BoxId) -> Option<AvailableSpace> {
        match self[id].style.get_position().width {
            StyleSize::MinContent => Some(AvailableSpace::MinContent),
            StyleSize::MaxContent => Some(AvailableSpace::MaxContent),
            _ => None,
        }
    }

    fn size_piece(&mut self, lines: &Lines, piece: &Piece, parent_size: Size<Option<f32>>) -> Sized {
        let (Item::Atomic(id) | Item::Float(id)) = piece.item else {
            return Sized { piece: piece.clone(), width: self.advance(lines, piece, parent_size.width), output: None };
        };
        let margins = self[id].style.margins(parent_size.width).horizontal_axis_sum();
        let room = (parent_size.width.unwrap_or(0.0) - margins).max(0.0);
        let width = self.keyword_constraint(id).unwrap_or(AvailableSpace::Definite(room));
        let stretches =
            matches!(self[id].style.get_position().width, StyleSize::Stretch | StyleSize::WebkitFillAvailable);
        let known_dimensions = Size { width: stretches.then_some(room), height: None };
        let available_space = Size { width, height: AvailableSpace::MaxContent };
        let output = self.compute(id, LayoutInput { known_dimensions, parent_size, available_space, ..PERFORM }, None);
        Sized { piece: piece.clone(), width: output.size.width + margins, output: Some(Box::new(output)) }
    }

    fn fill_lines(
        &mut self,
        id: BoxId,
        lines: &mut Lines,
        width: f32,
        input: LayoutInput,
        floats: &mut BlockContext,
    ) -> LayoutOutput {
        let parent_size = Size { width: Some(width), height: input.parent_size.height };
        let mut rest: Vec<Sized> =
            lines.pieces.iter().map(|piece| self.size_piece(lines, piece, parent_size)).collect();
        rest.reverse();
        let mut flow = Flow::new(id, parent_size, input.run_mode == RunMode::PerformLayout);
        let mut indent =
            resolve(&self[lines.container].style.get_inherited_text().text_indent.length, width.into()) as f32;
        indent += if lines.field.is_some_and(|field| field.has_arrow) { 4.0 } else { 0.0 };
        let (line_limit, mut bottoms, mut clamped) = (self[lines.container].style.line_clamp(), Vec::new(), None);
        loop {
            let (line, slot, waiting) = self.take_line(lines, &mut rest, indent, &mut flow, floats);
            let ending =
                line.iter().find_map(|sized| if let Item::Break(id) = sized.piece.item { Some(id) } else { None });
            let is_forced = ending.is_some();
            self.place_line(lines, line, slot, std::mem::take(&mut indent), is_forced || rest.is_empty(), &mut flow);
            waiting.into_iter().for_each(|mut float| self.place_float(&mut float, &mut flow, floats));
            let clear =
                ending.filter(|&id| self[id].is_span()).map_or(Clear::None, |id| self[id].style.plain().clear());
            flow.y = flow.y.maybe_max(floats.cleared_threshold(clear));
            bottoms.push(flow.y);
            clamped = clamped.or((Some(bottoms.len() as i32) == line_limit).then_some(flow.y));
            if rest.is_empty() {
                break;
            }
        }
        let contained = if floats.is_bfc_root() { floats.floated_content_height_contribution() } else { 0.0 };
        let height = lines.field.and_then(|field| field.height).or(clamped).unwrap_or(flow.y.max(contained));
        if lines.is_single_line() {
            flow.shift_down(((height - flow.y) / 2.0).floor());
        }
        let mut output = LayoutOutput::from_outer_size(input.known_dimensions.unwrap_or(Size { width, height }));
        output.margins_can_collapse_through = flow.baselines.first.is_none() && !floats.is_bfc_root();
        output.baselines = flow.baselines;
        if flow.is_final {
            lines.bottoms = bottoms;
            self.finish_lines(lines, flow, &mut output);
        }
        output
    }

    /// Takes the pieces of the next line from the end of `rest`. Also returns the floats that must go below it.
    fn take_line(
        &mut self,
        lines: &Lines,
        rest: &mut Vec<Sized>,
        indent: f32,
        flow: &mut Flow,
        floats: &mut BlockContext,
    ) -> (Vec<Sized>, Slot, Vec<Sized>) {
        let mut slot = find_slot(floats, flow, None);
        let (mut line, mut waiting, mut used, mut has_content) = (Vec::new(), Vec::new(), indent, false);
        let is_float = |sized: &Sized| matches!(sized.piece.item, Item::Float(_));
        while let Some(first) = rest.last() {
            if let Some(mut float) = is_float(first).then(|| rest.pop()).flatten() {
                line.push(Sized { piece: float.piece.clone(), width: 0.0, output: None });
                if waiting.is_empty() && (!has_content || used + float.width <= slot.width + TOLERANCE) {
                    self.place_float(&mut float, flow, floats);
                    slot = find_slot(floats, flow, None);
                } else {
                    waiting.push(float);
                }
                continue;
            }
            let (mut start, mut width, mut hang, mut is_forced) = (rest.len(), 0.0, 0.0, false);
            for (index, next) in rest.iter().enumerate().rev() {
                let ends = next.piece.may_break_before
                    || is_float(next)
                    || (is_forced && !matches!(next.piece.item, Item::Close(_)));
                if ends && start < rest.len() {
                    break;
                }
                (start, width, hang) = (index, width + next.width, self.hang(lines, &next.piece, hang));
                is_forced |= matches!(next.piece.item, Item::Break(_));
            }
            if used + width - hang > slot.width + TOLERANCE && width > hang {
                if has_content && rest[rest.len() - 1].piece.may_break_before {
                    break;
                }
                if !has_content && slot.segment.is_some() && wraps(&self[lines.container].style) {
                    slot = find_slot(floats, flow, slot.segment);
                    continue;
                }
                if self.split_word(lines, rest, start) {
                    continue;
                }
            }
            has_content |= rest[start..].iter().any(|sized| !sized.piece.text.is_empty());
            line.extend(rest.drain(start..).rev());
            used += width;
            if is_forced {
                break;
            }
        }
        (line, slot, waiting)
    }

    /// Cuts the word at `rest[start..]` into characters. Returns whether that made it any shorter.
    fn split_word(&self, lines: &Lines, rest: &mut Vec<Sized>, start: usize) -> bool {
        let length = rest.len();
        for sized in rest.split_off(start) {
            match self.characters(lines, &sized.piece, false) {
                Some(characters) => rest.extend(characters.into_iter().rev().map(|piece| Sized {
                    width: lines.width_of(&piece.text),
                    piece,
                    output: None,
                })),
                None => rest.push(sized),
            }
        }
        rest.len() > length
    }

    fn place_float(&mut self, float: &mut Sized, flow: &mut Flow, floats: &mut BlockContext) {
        let (Item::Float(id), Some(output)) = (float.piece.item, &mut float.output) else { return };
        let (style, margin) = (self[id].style.plain(), self[id].style.margins(flow.basis.width));
        let Some(side) = style.float().float_direction() else { return };
        let size = (output.size + margin.sum_axes()).maybe_max(Size::ZERO.map(Some));
        let corner = floats.place_floated_box(size, flow.y, side, style.clear(), false);
        self.place_child(id, corner + Point { x: margin.left, y: margin.top }, output, flow);
    }
}

/// The room between the floats at the flow's height, or with `after` further down, where the flow then moves.
fn find_slot(floats: &BlockContext, flow: &mut Flow, after: Option<usize>) -> Slot {
    let slot = floats.find_content_slot(flow.y, Clear::None, after);
    if slot.segment_id.is_some() {
        flow.y = slot.y;
        return Slot { x: slot.x, width: slot.width, segment: slot.segment_id };
    }
    flow.y = flow.y.maybe_max(after.and_then(|_| floats.cleared_threshold(Clear::Both)));
    Slot { x: 0.0, width: flow.basis.width.unwrap_or(0.0), segment: None }
}
