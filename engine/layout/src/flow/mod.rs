//! Sizes and places boxes, each by the algorithm of its kind.

mod cache;
mod columns;
mod replaced;
mod sizing;
mod table;
mod table_columns;
mod taffy_tree;
mod vertical;

use style::values::computed::{MaxSize, Size as StyleSize};
use style::values::generics::length::GenericMargin;
use taffy::{
    AvailableSpace, Baselines, BlockContext, CoreStyle, LayoutContainingBlock, LayoutInput, LayoutOutput, Line,
    OofCandidate, OofCandidates, OofPositioningArea, Point, RequestedAxis, RunMode, Size, SizingMode,
};
use tine_dom::QuirksMode;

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
        // A picture with nothing but a ratio is as wide as its flex container, before it flexes.
        if matches!(&own.kind, Kind::Replaced(replaced) if replaced.natural.width.is_none())
            && input.available_space.width == AvailableSpace::MaxContent
            && let Some(room) = own.parent.and_then(|parent| self[parent].item_room)
        {
            input.available_space.width = AvailableSpace::Definite(room);
        }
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
            self.settle_size(id, &mut input, is_stretched);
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
            Kind::Flex => {
                let frame = own.style.borders() + own.style.paddings(input.parent_size.width);
                self[id].item_room = input.known_dimensions.width.map(|width| width - frame.horizontal_axis_sum());
                taffy::compute_flexbox_layout(self, id.into(), input)
            }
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
