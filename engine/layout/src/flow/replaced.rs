//! <https://drafts.csswg.org/css2/#inline-replaced-width>

use style::properties::ComputedValues;
use taffy::{CoreStyle, LayoutInput, LayoutOutput, MaybeMath, Size, SizingMode};

use crate::boxes::{Replaced, Shows};
use crate::styles::StyleExt;

const DEFAULT_SIZE: Size<f32> = Size { width: 300.0, height: 150.0 };

pub(super) fn compute(style: &ComputedValues, replaced: &Replaced, input: LayoutInput) -> LayoutOutput {
    let frame = (style.borders() + style.paddings(input.parent_size.width)).sum_axes();
    let [mut preferred, mut least, mut most] =
        style.size_limits(input.parent_size, frame).map(|size| size.maybe_sub(frame));
    if input.sizing_mode == SizingMode::ContentSize {
        // Only the axis being measured ignores its style: the other one still speaks through the ratio.
        for limit in [&mut preferred, &mut least, &mut most] {
            match input.axis {
                taffy::RequestedAxis::Horizontal => limit.width = None,
                taffy::RequestedAxis::Vertical => limit.height = None,
                taffy::RequestedAxis::Both => {}
            }
        }
    }
    let known = input.known_dimensions.maybe_sub(frame).maybe_max(Size::ZERO);
    let (natural, given) = (replaced.natural, known.or(preferred.maybe_clamp(least, most)));
    let ratio = match style.plain().aspect_ratio() {
        Some(ratio) if !style.get_position().aspect_ratio.auto => Some(ratio),
        hinted => natural.ratio.or(hinted),
    };
    let height_for = |width: f32| ratio.map(|ratio| width / ratio).or(natural.height).unwrap_or(DEFAULT_SIZE.height);
    let width_for = |height: f32| ratio.map(|ratio| height * ratio).or(natural.width).unwrap_or(DEFAULT_SIZE.width);
    let clamp_width = |width: f32| width.maybe_clamp(least.width, most.width);
    let clamp_height = |height: f32| height.maybe_clamp(least.height, most.height);
    let (width, height) = match (given.width, given.height) {
        (Some(width), Some(height)) => (width, height),
        (Some(width), None) => (width, clamp_height(height_for(width))),
        (None, Some(height)) => (clamp_width(width_for(height)), height),
        (None, None) => {
            // With nothing but a ratio, a picture fills the width.
            let room = input.available_space.width.into_option();
            let stretched = ratio.map(|_| room.map_or(0.0, |width| width - frame.width));
            let width = natural.width.or(natural.height.map(width_for)).or(stretched).unwrap_or(DEFAULT_SIZE.width);
            let width = clamp_width(width.max(0.0));
            let height = clamp_height(height_for(width));
            (
                if ratio.is_some() && height != height_for(width) { clamp_width(width_for(height)) } else { width },
                height,
            )
        }
    };
    let mut output = LayoutOutput::from_outer_size(Size { width, height } + frame);
    if let Shows::Widget(_) = replaced.shows {
        output.baselines.first = Some(output.size.height);
    }
    output
}
