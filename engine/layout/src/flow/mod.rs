//! Sizes and places boxes, each by the algorithm of its kind.

mod cache;
mod columns;
mod replaced;
mod table;
mod table_columns;
mod taffy_tree;
mod vertical;

use style::values::computed::{MaxSize, Size as StyleSize};
use style::values::generics::length::GenericMargin;
use style::values::specified::box_::{Contain, ContainerType};
use taffy::{
    AvailableSpace, Baselines, BlockContext, CoreStyle, LayoutContainingBlock, LayoutInput, LayoutOutput, Line,
    MaybeMath, OofCandidate, OofCandidates, OofPositioningArea, Point, RequestedAxis, RunMode, Size, SizingMode,
};
use tine_dom::QuirksMode;
use tine_dom::css::Extra;

pub use self::cache::Cache;
use crate::boxes::{BoxId, BoxTree, Kind, LayoutBox, VIEWPORT};
use crate::styles::StyleExt;

/// Asks for a box to be laid out at the size that it chooses. Other requests are made by changing this one.
pub const PERFORM: LayoutInput = LayoutInput { run_mode: RunMode::PerformLayout, ..LayoutInput::HIDDEN };

impl BoxTree {
    pub fn lay_out(&mut self, viewport: Size<f32>) {
        self[VIEWPORT].layout.size = viewport;
        let input = LayoutInput { known_dimensions: viewport.map(Some), parent_size: viewport.map(Some), ..PERFORM };
        self[VIEWPORT].hoisted.clear();
        let output = self.compute(VIEWPORT, input, None);
        self[VIEWPORT].overflow.set(None);
        let area = OofPositioningArea { size: viewport, offset: Point::ZERO };
        self.place_out_of_flow(VIEWPORT, output.oof_candidates.as_slice(), area, taffy::ContainingBlockClaims::ALL);
    }

    /// Lays out the candidates that an area of `id` contains, and returns the others.
    pub fn place_out_of_flow(
        &mut self,
        id: BoxId,
        candidates: &[OofCandidate],
        area: OofPositioningArea,
        claims: taffy::ContainingBlockClaims,
    ) -> OofCandidates {
        let direction = self[id].taffy_style(self.mode).direction();
        let result = taffy::compute_oof_layout_for_area(self, id.into(), candidates, area, direction, claims);
        self.add_hoisted_children(id.into(), &result.hoisted);
        result.unclaimed
    }

    /// The width of the border box under a constraint.
    pub fn measure_width(&mut self, id: BoxId, width: AvailableSpace, sizing_mode: SizingMode) -> f32 {
        let available_space = Size { width, height: AvailableSpace::MaxContent };
        let (run_mode, axis) = (RunMode::ComputeSize, RequestedAxis::Horizontal);
        self.compute(id, LayoutInput { run_mode, axis, sizing_mode, available_space, ..PERFORM }, None).size.width
    }

    pub fn compute(&mut self, id: BoxId, input: LayoutInput, floats: Option<&mut BlockContext>) -> LayoutOutput {
        let (outer, own) = (self.mode, self.mode_of(id));
        self.mode = own;
        let output = match outer.is_vertical() == own.is_vertical() {
            true => self.compute_in_own_mode(id, input, floats),
            false => self.compute_across(id, input),
        };
        self.mode = outer;
        output
    }

    fn compute_in_own_mode(
        &mut self,
        id: BoxId,
        mut input: LayoutInput,
        mut floats: Option<&mut BlockContext>,
    ) -> LayoutOutput {
        if Some(id) == self.root {
            (input.vertical_margins_are_collapsible, floats) = (Line::FALSE, None);
        }
        let own = &self[id];
        let is_stretched = self.quirks_mode == QuirksMode::Quirks && [self.root, self.body].contains(&Some(id));
        let is_vertical = self.mode.is_vertical();
        let key = Cache::key(
            input,
            is_stretched || is_vertical || uses_parent_size(own),
            matches!(own.kind, Kind::Flex | Kind::Grid),
        );
        let meets_floats = floats.as_ref().is_some_and(|floats| floats.has_active_floats(0.0));
        if let Some(output) = own.cache.get(&key).filter(|_| !meets_floats) {
            return output;
        }
        let layouts_before = self.layout_count;
        if !is_vertical {
            if is_stretched {
                self.fill_viewport(id, &mut input);
            }
            apply_size_containment(&self[id], &mut input);
            self.apply_content_limits(id, &mut input);
            self.settle_flex_width(id, &mut input);
        }
        let mut output = self.compute_uncached(id, input, floats.as_deref_mut());
        if input.run_mode == RunMode::PerformLayout {
            self.layout_count += 1;
            if let Kind::Block = self[id].kind {
                output.baselines.last = self.last_baseline(id);
            }
            self[id].baselines = output.baselines;
            self[id].overflow.set(None);
            taffy::compute_oof_layout(self, id.into(), &mut output);
            if is_vertical {
                self.turn_content(id, output.size.height);
            }
        }
        if self.layout_count != layouts_before {
            self[id].cache.forget_performed();
        }
        // A cached answer would not put its floats into the formatting context again.
        if !meets_floats && floats.is_none_or(|floats| !floats.floated_content_height_contribution().is_finite()) {
            self[id].cache.store(key, output.clone());
        }
        output
    }

    fn compute_uncached(&mut self, id: BoxId, input: LayoutInput, floats: Option<&mut BlockContext>) -> LayoutOutput {
        let own = &self[id];
        if input.available_space.width == AvailableSpace::MinContent
            && input.known_dimensions.width.is_none()
            && is_compressible(own)
        {
            let frame = (own.style.borders() + own.style.paddings(None)).horizontal_axis_sum();
            if input.axis == RequestedAxis::Horizontal {
                return LayoutOutput::from_outer_size(Size { width: frame, height: 0.0 });
            }
        }
        match &own.kind {
            Kind::Flex => taffy::compute_flexbox_layout(self, id.into(), input),
            Kind::Grid => taffy::compute_grid_layout(self, id.into(), input),
            Kind::Table => self.compute_table(id, input),
            Kind::Lines(_) => self.compute_lines(id, input, floats),
            Kind::Replaced(replaced) => {
                let output = replaced::compute(own.used(), replaced, input);
                if input.run_mode == RunMode::PerformLayout {
                    self.place_foreign_objects(id, output.size, input.parent_size.width);
                }
                output
            }
            _ => self
                .compute_columns(id, input)
                .unwrap_or_else(|| taffy::compute_block_layout(self, id.into(), input, floats)),
        }
    }

    fn last_baseline(&self, block: BoxId) -> Option<f32> {
        let children = self[block].children.iter().rev().map(|&child| &self[child]);
        children.filter(|child| !child.style.is_out_of_flow() && !child.style.is_float()).find_map(|child| {
            let Baselines { first, last } = child.baselines;
            let own = match child.kind {
                Kind::Table | Kind::Replaced(_) => None,
                Kind::Block if child.style.scrolls() => Some(child.layout.size.height + child.layout.margin.bottom),
                Kind::Flex | Kind::Grid => first,
                _ => last,
            };
            own.map(|baseline| child.layout.location.y + baseline)
        })
    }

    /// Taffy sizes the items of a flex container that fits its content before it knows what their percentages are of.
    fn settle_flex_width(&mut self, id: BoxId, input: &mut LayoutInput) {
        let is_open = input.known_dimensions.width.is_none() && input.axis != RequestedAxis::Horizontal;
        let is_relative = |&item: &BoxId| {
            let position = self[item].style.get_position();
            has_percentage(&position.width) || has_max_percentage(&position.max_width)
        };
        if is_open && matches!(self[id].kind, Kind::Flex) && self[id].children.iter().any(is_relative) {
            let measure = LayoutInput { run_mode: RunMode::ComputeSize, axis: RequestedAxis::Horizontal, ..*input };
            input.known_dimensions.width = Some(self.compute(id, measure, None).size.width);
            input.known_dimensions_are_definite.width = true;
        }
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

fn has_percentage(size: &StyleSize) -> bool {
    match size {
        StyleSize::LengthPercentage(length) => length.0.has_percentage(),
        other => !other.is_auto(),
    }
}

fn has_max_percentage(size: &MaxSize) -> bool {
    matches!(size, MaxSize::LengthPercentage(length) if length.0.has_percentage())
}

fn uses_parent_size(own: &LayoutBox) -> bool {
    let (position, padding, margin) = (own.style.get_position(), own.style.get_padding(), own.style.get_margin());
    let paddings = [&padding.padding_top, &padding.padding_right, &padding.padding_bottom, &padding.padding_left];
    own.lines().is_some_and(|_| !own.children.is_empty())
        || [&position.width, &position.height, &position.min_width, &position.min_height]
            .into_iter()
            .any(has_percentage)
        || [&position.max_width, &position.max_height].into_iter().any(has_max_percentage)
        || paddings.into_iter().any(|padding| padding.0.has_percentage())
        || [&margin.margin_top, &margin.margin_bottom]
            .into_iter()
            .any(|margin| matches!(margin, GenericMargin::LengthPercentage(length) if length.has_percentage()))
}

/// <https://drafts.csswg.org/css-sizing/#min-content-zero>
fn is_compressible(own: &LayoutBox) -> bool {
    let position = own.style.get_position();
    let is_relative = matches!(&position.width, StyleSize::LengthPercentage(width) if width.0.has_percentage());
    match own.kind {
        Kind::Replaced(_) => is_relative || has_max_percentage(&position.max_width),
        _ => is_relative && own.is_snug && !own.flags.contains(stylo_taffy::StyleFlags::IS_BUTTON),
    }
}
