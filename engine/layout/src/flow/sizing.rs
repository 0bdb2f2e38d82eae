//! The rules of <https://drafts.csswg.org/css-sizing/> that Taffy lacks. Each settles a size before Taffy is asked.

use style::values::computed::{MaxSize, Size as StyleSize};
use style::values::specified::box_::{Contain, ContainerType};
use taffy::{AvailableSpace, BoxSizing, CoreStyle, LayoutInput, MaybeMath, RequestedAxis, RunMode, Size, SizingMode};
use tine_dom::css::Extra;

use super::{has_max_percentage, has_percentage};
use crate::boxes::{BoxId, BoxTree, Kind, LayoutBox, VIEWPORT};
use crate::styles::StyleExt;

impl BoxTree {
    pub(super) fn settle_size(&mut self, id: BoxId, input: &mut LayoutInput, fills_viewport: bool) {
        if fills_viewport {
            self.fill_viewport(id, input);
        }
        apply_size_containment(&self[id], input);
        self.apply_content_limits(id, input);
        self.fit_content(id, input);
        self.apply_ratio(id, input);
    }

    fn width_under(&mut self, id: BoxId, input: LayoutInput, width: AvailableSpace) -> f32 {
        let (run_mode, axis, available_space) =
            (RunMode::ComputeSize, RequestedAxis::Horizontal, Size { width, ..input.available_space });
        self.compute(id, LayoutInput { run_mode, axis, available_space, ..input }, None).size.width
    }

    /// Taffy lets a flex or grid container outgrow its room, and sizes its items before it knows what their percentages are of.
    fn fit_content(&mut self, id: BoxId, input: &mut LayoutInput) {
        if input.known_dimensions.width.is_some() || !matches!(self[id].kind, Kind::Flex | Kind::Grid) {
            return;
        }
        let is_relative = |&item: &BoxId| {
            let position = self[item].style.get_position();
            has_percentage(&position.width) || has_max_percentage(&position.max_width)
        };
        let width = match input.available_space.width {
            AvailableSpace::Definite(room) => match self.width_under(id, *input, AvailableSpace::MaxContent) {
                widest if widest <= room => widest,
                _ => room.max(self.width_under(id, *input, AvailableSpace::MinContent)),
            },
            constraint if input.axis != RequestedAxis::Horizontal && self[id].children.iter().any(is_relative) => {
                self.width_under(id, *input, constraint)
            }
            _ => return,
        };
        (input.known_dimensions.width, input.known_dimensions_are_definite.width) = (Some(width), true);
    }

    /// Takes an automatic height from the width: <https://drafts.csswg.org/css-sizing-4/#aspect-ratio-automatic>
    fn apply_ratio(&mut self, id: BoxId, input: &mut LayoutInput) {
        let (own, style) = (&self[id], self[id].used());
        let is_open = input.known_dimensions.height.is_none() && input.axis != RequestedAxis::Horizontal;
        let Some(ratio) =
            style.plain().aspect_ratio().filter(|_| is_open && !matches!(own.kind, Kind::Replaced(_) | Kind::Table))
        else {
            return;
        };
        let frame = (style.borders() + style.paddings(input.parent_size.width)).sum_axes();
        let [preferred, least, most] = style.size_limits(input.parent_size, frame);
        if preferred.height.is_some() {
            return;
        }
        let outside = if style.plain().box_sizing() == BoxSizing::ContentBox { frame } else { Size::ZERO };
        let grows = style.get_position().min_height.is_auto() && !style.scrolls();
        let width =
            input.known_dimensions.width.unwrap_or_else(|| self.width_under(id, *input, input.available_space.width));
        input.known_dimensions.width = Some(width);
        let measure = LayoutInput { run_mode: RunMode::ComputeSize, sizing_mode: SizingMode::ContentSize, ..*input };
        let content = if grows { self.compute_uncached(id, measure, None).size.height } else { frame.height };
        let height =
            ((width - outside.width) / ratio + outside.height).max(content).maybe_clamp(least.height, most.height);
        (input.known_dimensions.height, input.known_dimensions_are_definite.height) = (Some(height), true);
    }

    /// `min-width` and `max-width` given as keywords, which Taffy does not know.
    fn apply_content_limits(&mut self, id: BoxId, input: &mut LayoutInput) {
        let position = self[id].style.get_position();
        let least = match position.min_width {
            StyleSize::MinContent => Some(AvailableSpace::MinContent),
            StyleSize::MaxContent => Some(AvailableSpace::MaxContent),
            StyleSize::FitContent => Some(input.parent_size.width.map_or(AvailableSpace::MinContent, Into::into)),
            _ => None,
        };
        let most = match position.max_width {
            MaxSize::MinContent => Some(AvailableSpace::MinContent),
            MaxSize::MaxContent | MaxSize::FitContent => Some(AvailableSpace::MaxContent),
            _ => None,
        };
        if (least.is_some() || most.is_some()) && input.sizing_mode == SizingMode::InherentSize {
            let [least, most] =
                [least, most].map(|limit| Some(self.measure_width(id, limit?, SizingMode::ContentSize)));
            let measure = LayoutInput { run_mode: RunMode::ComputeSize, axis: RequestedAxis::Horizontal, ..*input };
            let width =
                input.known_dimensions.width.unwrap_or_else(|| self.compute_uncached(id, measure, None).size.width);
            input.known_dimensions.width = Some(width.maybe_clamp(least, most));
        }
    }

    /// <https://quirks.spec.whatwg.org/#the-html-element-fills-the-viewport-quirk>, and the same of the body.
    fn fill_viewport(&mut self, id: BoxId, input: &mut LayoutInput) {
        let style = self[id].used();
        if input.known_dimensions.height.is_some() || !style.get_position().height.is_auto() || style.is_out_of_flow() {
            return;
        }
        let own = style.margins(input.parent_size.width);
        let output = self.compute_uncached(id, LayoutInput { run_mode: RunMode::ComputeSize, ..*input }, None);
        let margins = output.top_margin.collapse_with_margin(own.top).resolve()
            + output.bottom_margin.collapse_with_margin(own.bottom).resolve();
        let least = input.parent_size.height.unwrap_or(self[VIEWPORT].layout.size.height) - margins;
        if output.size.height < least {
            input.known_dimensions.height = Some(least);
        }
    }
}

/// <https://drafts.csswg.org/css-contain/#containment-size>
fn apply_size_containment(own: &LayoutBox, input: &mut LayoutInput) {
    let (contain, container) = (own.style.get_box().contain, own.style.get_box().container_type);
    let is_down =
        contain.contains(Contain::BLOCK_SIZE) || container.contains(ContainerType::SIZE) || own.style.hides_content();
    if is_down || contain.contains(Contain::INLINE_SIZE) || container.contains(ContainerType::INLINE_SIZE) {
        let frame = (own.style.borders() + own.style.paddings(input.parent_size.width)).sum_axes();
        let [preferred, least, most] = own.style.size_limits(input.parent_size, frame);
        let given = |property: Extra| {
            crate::length_of(property.of(&own.style).trim_start_matches("auto "), 0.0).unwrap_or(0.0) as f32
        };
        let content = Size { width: given(Extra::ContainIntrinsicWidth), height: given(Extra::ContainIntrinsicHeight) };
        let empty = preferred.unwrap_or(frame + content).maybe_clamp(least, most);
        let has_height = is_down && own.style.plain().aspect_ratio().is_none();
        input.known_dimensions =
            input.known_dimensions.or(Size { width: Some(empty.width), height: has_height.then_some(empty.height) });
    }
}
