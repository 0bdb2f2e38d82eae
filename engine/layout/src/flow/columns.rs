//! <https://drafts.csswg.org/css-multicol/>. Columns break only between the container's children.

use style::values::generics::column::ColumnCount;
use style::values::generics::length::{LengthPercentageOrAuto, LengthPercentageOrNormal};
use taffy::{LayoutInput, LayoutOutput, Line, MaybeMath, Size, SizingMode};

use super::PERFORM;
use crate::boxes::{BoxId, BoxTree};
use crate::styles::{StyleExt, resolve};

impl BoxTree {
    /// `None` unless the box, at this width, has several columns and several children to put in them.
    pub(super) fn compute_columns(&mut self, id: BoxId, input: LayoutInput) -> Option<LayoutOutput> {
        let style = Some(&self[id].style).filter(|style| style.is_multicol() && self[id].children.len() > 1)?.clone();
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

        let balanced = (output.size.height - frame.vertical_axis_sum()) / count;
        let (mut column, mut top, mut height) = (0.0, frame.top, 0.0f32);
        for child in self[id].children.clone() {
            if self[child].style.is_out_of_flow() {
                continue;
            }
            let layout = &mut self[child].layout;
            if layout.location.y + layout.size.height / 2.0 - top > balanced && height > 0.0 && column + 1.0 < count {
                (column, top) = (column + 1.0, layout.location.y);
            }
            layout.location.x += pitch * if style.is_rtl() { count - 1.0 - column } else { column };
            layout.location.y -= top - frame.top;
            height = height.max(layout.location.y + layout.size.height);
        }
        let [preferred, least, most] = style.size_limits(input.parent_size, frame.sum_axes());
        let height = preferred.height.unwrap_or((height + frame.bottom).max(balanced + frame.vertical_axis_sum()));
        output.size = Size {
            width,
            height: input.known_dimensions.height.unwrap_or(height.maybe_clamp(least.height, most.height)),
        };
        output.oof_positioning_area.iter_mut().for_each(|area| area.size = output.size - style.borders().sum_axes());
        Some(output)
    }
}
