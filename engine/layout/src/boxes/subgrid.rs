//! <https://drafts.csswg.org/css-grid-2/#subgrids>. Taffy has none, so a subgrid gets a copy of its parent's columns.
//! That is exact unless the columns take their size from their content.

use style::properties::ComputedValues;
use style::values::computed::{GridLine, GridTemplateComponent};
use style::values::generics::grid::{RepeatCount, TrackList, TrackListValue, TrackSize};
use tine_dom::{Dom, NodeId};

use super::{BoxId, BoxTree};
use crate::styles::Style;

pub(super) fn is_subgrid(style: &ComputedValues) -> bool {
    matches!(style.get_position().grid_template_columns, GridTemplateComponent::Subgrid(_))
}

type Tracks = Vec<TrackSize<style::values::computed::LengthPercentage>>;

/// The explicit columns of a grid. `None` if their number depends on its width.
fn columns(template: &GridTemplateComponent) -> Option<Tracks> {
    let GridTemplateComponent::TrackList(list) = template else { return None };
    let sizes = |value: &TrackListValue<_, i32>| match value {
        TrackListValue::TrackSize(size) => Some(vec![size.clone()]),
        TrackListValue::TrackRepeat(repeat) => match repeat.count {
            RepeatCount::Number(count) => Some((0..count).flat_map(|_| repeat.track_sizes.iter().cloned()).collect()),
            _ => None,
        },
    };
    list.values.iter().map(sizes).collect::<Option<Vec<Tracks>>>().map(|parts| parts.concat())
}

/// The columns that an item covers. One that is placed automatically is taken to start in the first.
fn covered(mut all: Tracks, start: &GridLine, end: &GridLine) -> Tracks {
    let count = all.len() as i32;
    let line = |line: &GridLine| match line.line_num {
        _ if line.is_span => None,
        0 => None,
        number => Some(if number < 0 { count + 1 + number } else { number - 1 }),
    };
    let span = [start, end].into_iter().find(|line| line.is_span).map_or(1, |line| line.line_num.max(1));
    let first = line(start).or(line(end).map(|end| end - span)).unwrap_or(0).clamp(0, count);
    all.drain(first as usize..line(end).unwrap_or(first + span).clamp(first, count) as usize).collect()
}

/// The style of a subgrid, with the columns and the gap that it takes from the grids around it.
fn with_columns(dom: &Dom, node: NodeId, style: &ComputedValues) -> Option<ComputedValues> {
    let mut ancestors = dom.flat_ancestors(node).skip(1).filter_map(|parent| Some((parent, dom.style(parent)?)));
    let (parent, outer) = ancestors.find(|(_, style)| !style.get_box().display.is_contents())?;
    let outer = if is_subgrid(&outer) { with_columns(dom, parent, &outer)? } else { (*outer).clone() };
    let (mut style, outer) = (style.clone(), outer.get_position());
    let own = style.mutate_position();
    own.grid_template_columns =
        columns(&outer.grid_template_columns).map_or(outer.grid_template_columns.clone(), |all| {
            let values: Vec<_> = covered(all, &own.grid_column_start, &own.grid_column_end)
                .into_iter()
                .map(TrackListValue::TrackSize)
                .collect();
            let line_names = vec![Default::default(); values.len() + 1].into();
            GridTemplateComponent::TrackList(Box::new(TrackList {
                auto_repeat_index: usize::MAX,
                values: values.into(),
                line_names,
            }))
        });
    if matches!(own.column_gap, style::values::generics::length::LengthPercentageOrNormal::Normal) {
        own.column_gap = outer.column_gap.clone();
    }
    Some(style)
}

impl BoxTree {
    pub(super) fn inherit_columns(&mut self, dom: &Dom, id: BoxId) {
        if is_subgrid(&self[id].style) {
            self[id].adjusted = with_columns(dom, self[id].node, &self[id].style).map(Style::new);
        }
    }
}
