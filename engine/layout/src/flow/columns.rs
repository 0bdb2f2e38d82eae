//! <https://drafts.csswg.org/css-multicol/>. The content is laid out as one column, which is then cut up.

use style::values::generics::column::ColumnCount;
use style::values::generics::length::{LengthPercentageOrAuto, LengthPercentageOrNormal};
use taffy::{LayoutInput, LayoutOutput, Line, MaybeMath, Point, Size, SizingMode};
use tine_dom::css::Extra;

use super::PERFORM;
use crate::boxes::{BoxId, BoxTree, Kind};
use crate::styles::{StyleExt, resolve};

impl BoxTree {
    /// `None` unless the box, at this width, has several columns.
    pub(super) fn compute_columns(&mut self, id: BoxId, input: LayoutInput) -> Option<LayoutOutput> {
        let style = Some(&self[id].style).filter(|style| style.is_multicol())?.clone();
        let (frame, width) = (style.borders() + style.paddings(input.parent_size.width), input.known_dimensions.width?);
        let room = width - frame.horizontal_axis_sum();
        let gap = match &style.get_position().column_gap {
            LengthPercentageOrNormal::LengthPercentage(gap) => resolve(&gap.0, room.into()) as f32,
            LengthPercentageOrNormal::Normal => style.font_size_px(),
        };
        let given =
            if let ColumnCount::Integer(count) = style.get_column().column_count { count.0 as f32 } else { f32::MAX };
        let count = match style.get_column().column_width {
            LengthPercentageOrAuto::LengthPercentage(least) => {
                ((room + gap) / (least.0.px().max(1.0) + gap)).floor().min(given)
            }
            LengthPercentageOrAuto::Auto => given,
        };
        let pitch = (count > 1.0).then(|| (room + gap) / count)?;
        let known_dimensions = Size { width: Some((pitch - gap).max(0.0) + frame.horizontal_axis_sum()), height: None };
        let (sizing_mode, parent_size) = (SizingMode::ContentSize, input.parent_size);
        let single = LayoutInput {
            known_dimensions,
            sizing_mode,
            parent_size,
            vertical_margins_are_collapsible: Line::FALSE,
            ..PERFORM
        };
        let mut output = taffy::compute_block_layout(self, id.into(), single, None);
        self.layout_count += 1;

        let [preferred, least, most] = style.size_limits(input.parent_size, frame.sum_axes());
        let given = input.known_dimensions.height.or(preferred.height);
        let mut units = Vec::new();
        self.gather_units(id, 0.0, &mut units);
        let limit = given.or(most.height).map_or(f32::MAX, |height| height - frame.vertical_axis_sum());
        let (tops, height) = balance(&units, [frame.top, output.size.height - frame.bottom], count, limit);
        let (first, pitch) = if style.is_rtl() { (pitch * (count - 1.0), -pitch) } else { (0.0, pitch) };
        self.spread_over(id, &Columns { tops, first, pitch, height }, 0.0, Point::ZERO);
        let height = given.unwrap_or((height + frame.vertical_axis_sum()).maybe_clamp(least.height, most.height));
        output.size = Size { width, height };
        output.oof_positioning_area.iter_mut().for_each(|area| area.size = output.size - style.borders().sum_axes());
        Some(output)
    }

    fn is_divisible(&self, id: BoxId) -> bool {
        let own = &self[id];
        let is_plain_block =
            matches!(own.kind, Kind::Block) && !own.is_snug && !own.children.is_empty() && !own.style.scrolls();
        (own.lines().is_some() || is_plain_block)
            && !own.style.is_float()
            && Extra::BreakInside.of(&own.style) == "auto"
    }

    /// The tops and bottoms of the lines and boxes that stay whole. `top` is that of the box in the single column.
    fn gather_units(&self, id: BoxId, top: f32, units: &mut Vec<[f32; 2]>) {
        if let Some(lines) = self[id].lines() {
            let tops = std::iter::once(&0.0).chain(&lines.bottoms);
            return units.extend(tops.zip(&lines.bottoms).map(|(start, end)| [top + start, top + end]));
        }
        for &child in self[id].children.iter().filter(|&&child| !self[child].style.is_out_of_flow()) {
            let (start, height) = (top + self[child].layout.location.y, self[child].layout.size.height);
            let (first, is_divisible) = (units.len(), self.is_divisible(child));
            if is_divisible {
                self.gather_units(child, start, units);
            }
            // A box's padding and borders go with its first and last line.
            match &mut units[first..] {
                [] => units.push([start, start + height]),
                inner => (inner[0][0], inner[inner.len() - 1][1]) = (start, start + height),
            }
        }
    }

    /// Moves what is in a box to its columns. The box itself has moved by `moved`, and was at `top`.
    fn spread_over(&mut self, id: BoxId, columns: &Columns, top: f32, moved: Point<f32>) {
        let relative = |shift: Point<f32>| Point { x: shift.x - moved.x, y: shift.y - moved.y };
        if let Kind::Lines(lines) = &mut self[id].kind {
            for fragment in &mut lines.fragments {
                let shift = relative(columns.shift(columns.index_at(top + fragment.rect.center().y as f32)));
                fragment.translate(kurbo::Vec2::new(shift.x.into(), shift.y.into()));
            }
        }
        for child in self[id].children.clone() {
            let (layout, start) = (self[child].layout, top + self[child].layout.location.y);
            let [first, last] = [start + SLACK, start + layout.size.height - SLACK].map(|y| columns.index_at(y));
            let mut shift = columns.shift(first);
            if self[child].style.is_out_of_flow() {
                continue;
            } else if first < last && self[id].lines().is_none() && self.is_divisible(child) {
                // A box that is divided becomes one around all of its parts.
                shift = Point { x: shift.x.min(columns.shift(last).x), y: columns.tops[0] - start };
                let width = layout.size.width + columns.pitch.abs() * (last - first) as f32;
                self[child].layout.size = Size { width, height: columns.height };
                self[child].cache.forget_performed();
                self[child].overflow.set(None);
                self.spread_over(child, columns, start, shift);
            }
            self[child].layout.location = layout.location + relative(shift);
        }
    }
}

/// Heights that differ by less are the same.
const SLACK: f32 = 0.01;

struct Columns {
    /// Where each starts in the single column.
    tops: Vec<f32>,
    /// How far the first lies to the right, and each from the one before.
    first: f32,
    pitch: f32,
    height: f32,
}

impl Columns {
    fn index_at(&self, y: f32) -> usize {
        self.tops.partition_point(|&top| top <= y).saturating_sub(1)
    }

    fn shift(&self, index: usize) -> Point<f32> {
        Point { x: self.first + self.pitch * index as f32, y: self.tops[0] - self.tops[index] }
    }
}

/// The tops of the shortest columns that hold the units, and their height. Past `limit`, there are more than `count`.
fn balance(units: &[[f32; 2]], [start, end]: [f32; 2], count: f32, limit: f32) -> (Vec<f32>, f32) {
    let mut height = units.iter().map(|unit| unit[1] - unit[0]).fold((end - start) / count, f32::max).min(limit);
    loop {
        let (mut tops, mut top, mut shortage) = (vec![start], start, f32::MAX);
        for unit in units {
            if unit[1] - top > height + SLACK && unit[0] > top {
                shortage = shortage.min(unit[1] - top - height);
                top = *tops.push_mut(unit[0]);
            }
        }
        if tops.len() as f32 <= count || height >= limit {
            return (tops, height);
        }
        height = (height + shortage.max(height / 1000.0)).min(limit);
    }
}
