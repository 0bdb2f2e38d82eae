//! <https://drafts.csswg.org/css-tables/>. A table's box takes in its captions.

use std::ops::Range;

use app_units::Au;
use style::computed_values::border_collapse::T as BorderCollapse;
use style::computed_values::caption_side::T as CaptionSide;
use style::computed_values::table_layout::T as TableLayout;
use style::values::computed::{AlignmentBaseline, BorderSideWidth, BorderStyle, Size as StyleSize};
use style::values::generics::box_::BaselineShift;
use style::values::specified::box_::DisplayInside;
use taffy::{
    AvailableSpace, CoreStyle, LayoutInput, LayoutOutput, MaybeMath, OofCandidates, OofPositioningArea, Point,
    RequestedAxis, RunMode, Size, SizingMode,
};

use super::PERFORM;
use super::table_columns::{Columns, Demand};
use crate::boxes::{BoxId, BoxTree, Kind};
use crate::styles::{Edges, Style, StyleExt};

struct Cell {
    id: BoxId,
    rows: Range<usize>,
    columns: Range<usize>,
}

#[derive(Default)]
struct Grid {
    captions: Vec<BoxId>,
    /// Column groups and columns.
    tracks: Vec<(BoxId, Range<usize>)>,
    groups: Vec<(BoxId, Range<usize>)>,
    rows: Vec<BoxId>,
    /// In the order of their rows.
    cells: Vec<Cell>,
    column_count: usize,
    spacing: Size<f32>,
}

/// Where each track starts, and lastly where another would.
fn offsets(sizes: &[f32], start: f32, spacing: f32) -> Vec<f32> {
    let ends = sizes.iter().scan(start, |offset, size| {
        *offset += size + spacing;
        Some(*offset)
    });
    std::iter::once(start).chain(ends).collect()
}

fn extent(offsets: &[f32], tracks: &Range<usize>, spacing: f32) -> f32 {
    (offsets[tracks.end] - offsets[tracks.start] - spacing).max(0.0)
}

/// Makes rows add up to at least `total`, in proportion to their heights.
fn stretch(heights: &mut [f32], total: f32) {
    let (sum, count) = (heights.iter().sum::<f32>(), heights.len() as f32);
    if total > sum {
        heights.iter_mut().for_each(|height| *height = if sum > 0.0 { *height * total / sum } else { total / count });
    }
}

impl BoxTree {
    fn table_grid(&self, table: BoxId) -> Grid {
        let mut grid = Grid::default();
        let (mut groups, mut next_track) = (Vec::new(), 0);
        for &child in &self[table].children {
            match self[child].kind {
                Kind::RowGroup => groups.push(child),
                Kind::Column => {
                    let start = next_track;
                    for &column in &self[child].children {
                        let end = next_track + usize::from(self[column].extent[0]);
                        grid.tracks.push((column, std::mem::replace(&mut next_track, end)..end));
                    }
                    next_track += if next_track == start { usize::from(self[child].extent[0]) } else { 0 };
                    grid.tracks.push((child, start..next_track));
                }
                _ => grid.captions.push(child),
            }
        }
        groups.sort_by_key(|&group| match self[group].style.get_box().display.inside() {
            DisplayInside::TableHeaderGroup => 0,
            DisplayInside::TableFooterGroup => 2,
            _ => 1,
        });
        // For each column, the first row that no cell above reaches into.
        let mut free_from: Vec<usize> = Vec::new();
        for group in groups {
            let rows = grid.rows.len()..grid.rows.len() + self[group].children.len();
            for (row, &id) in rows.clone().zip(&self[group].children) {
                let mut column = 0;
                for &id in &self[id].children {
                    column += free_from[column..].iter().take_while(|&&free| free > row).count();
                    let [across, down] = self[id].extent.map(usize::from);
                    let cell = Cell { id, rows: row..rows.end.min(row + down), columns: column..column + across };
                    column = cell.columns.end;
                    free_from.resize(free_from.len().max(column), 0);
                    free_from[cell.columns.clone()].fill(cell.rows.end);
                    grid.cells.push(cell);
                }
                grid.rows.push(id);
            }
            grid.groups.push((group, rows));
        }
        grid.column_count = free_from.len().max(if self.is_fixed_table(table) { next_track } else { 0 });
        grid.tracks
            .iter_mut()
            .for_each(|(_, span)| *span = span.start.min(grid.column_count)..span.end.min(grid.column_count));
        grid
    }

    fn is_fixed_table(&self, table: BoxId) -> bool {
        let style = &self[table].style;
        style.get_table().table_layout == TableLayout::Fixed && !style.get_position().width.is_auto()
    }

    /// Gives each cell half of the widest border on each of its edges, and returns the table's own halves.
    fn collapse_borders(&mut self, table: BoxId, grid: &Grid) -> Edges {
        let (rows, columns) = (grid.rows.len(), grid.column_count);
        let (mut across, mut down) = (vec![0.0f32; (rows + 1) * columns], vec![0.0f32; (columns + 1) * rows]);
        let horizontal = |row: usize, span: &Range<usize>| row * columns + span.start..row * columns + span.end;
        let vertical = |column: usize, span: &Range<usize>| column * rows + span.start..column * rows + span.end;
        let parts = grid.cells.iter().map(|cell| (cell.id, cell.rows.clone(), cell.columns.clone()));
        let bands =
            grid.rows.iter().enumerate().map(|(row, &id)| (id, row..row + 1)).chain(grid.groups.iter().cloned());
        for (id, rows, columns) in parts.chain(bands.chain([(table, 0..rows)]).map(|(id, rows)| (id, rows, 0..columns)))
        {
            let border = self[id].style.borders();
            let widen = |edge: &mut [f32], width: f32| edge.iter_mut().for_each(|own| *own = own.max(width));
            widen(&mut across[horizontal(rows.start, &columns)], border.top);
            widen(&mut across[horizontal(rows.end, &columns)], border.bottom);
            widen(&mut down[vertical(columns.start, &rows)], border.left);
            widen(&mut down[vertical(columns.end, &rows)], border.right);
        }
        let half = |edge: &[f32]| edge.iter().copied().fold(0.0, f32::max) / 2.0;
        let halves = |rows: &Range<usize>, columns: &Range<usize>| Edges {
            top: half(&across[horizontal(rows.start, columns)]),
            bottom: half(&across[horizontal(rows.end, columns)]),
            left: half(&down[vertical(columns.start, rows)]),
            right: half(&down[vertical(columns.end, rows)]),
        };
        for cell in &grid.cells {
            let (wanted, own) = (halves(&cell.rows, &cell.columns), &mut self[cell.id]);
            if own.used().borders() != wanted {
                let mut style = (*own.style).clone();
                let (border, side) =
                    (style.mutate_border(), |width| (BorderSideWidth(Au::from_f32_px(width)), BorderStyle::Solid));
                (border.border_top_width, border.border_top_style) = side(wanted.top);
                (border.border_right_width, border.border_right_style) = side(wanted.right);
                (border.border_bottom_width, border.border_bottom_style) = side(wanted.bottom);
                (border.border_left_width, border.border_left_style) = side(wanted.left);
                own.adjusted = Some(Style::new(style));
                own.cache.clear();
            }
        }
        halves(&(0..rows), &(0..columns))
    }

    fn demand(&mut self, id: BoxId, measures: bool) -> Demand {
        let style = self[id].used();
        let [size, least, most] = style.size_limits(Size::NONE, (style.borders() + style.paddings(None)).sum_axes());
        let share = match &style.get_position().width {
            StyleSize::LengthPercentage(width) => width.0.to_percentage().map_or(0.0, |share| share.0),
            _ => 0.0,
        };
        let mut measure = |space| {
            if measures { self.measure_width(id, space, SizingMode::ContentSize) } else { size.width.unwrap_or(0.0) }
        };
        let min = measure(AvailableSpace::MinContent).maybe_clamp(least.width, most.width);
        let max =
            size.width.unwrap_or_else(|| measure(AvailableSpace::MaxContent)).maybe_clamp(least.width, most.width);
        Demand { min, max: max.max(min), share, is_fixed: size.width.is_some() }
    }

    fn table_columns(&mut self, table: BoxId, grid: &Grid) -> Columns {
        let is_fixed = self.is_fixed_table(table);
        let (mut demands, mut is_given) = (Vec::new(), vec![false; grid.column_count]);
        for (id, span) in &grid.tracks {
            let demand = self.demand(*id, false);
            for column in span.clone().filter(|_| demand.is_fixed || demand.share > 0.0) {
                if !std::mem::replace(&mut is_given[column], true) {
                    demands
                        .push((column..column + 1, Demand { min: if is_fixed { demand.min } else { 0.0 }, ..demand }));
                }
            }
        }
        for cell in
            grid.cells.iter().filter(|cell| !is_fixed || (cell.rows.start == 0 && !is_given[cell.columns.start]))
        {
            demands.push((cell.columns.clone(), self.demand(cell.id, !is_fixed)));
        }
        Columns::new(grid.column_count, demands, grid.spacing.width)
    }

    pub(super) fn compute_table(&mut self, table: BoxId, input: LayoutInput) -> LayoutOutput {
        let (mut grid, style) = (self.table_grid(table), self[table].style.clone());
        let inherited = self[self.styled(table)].style.get_inherited_table();
        let frame = if inherited.border_collapse == BorderCollapse::Collapse {
            self.collapse_borders(table, &grid)
        } else {
            let spacing = &inherited.border_spacing;
            if grid.column_count > 0 {
                grid.spacing = Size { width: spacing.horizontal().to_f32_px(), height: spacing.vertical().to_f32_px() };
            }
            style.borders() + style.paddings(input.parent_size.width)
        };
        let columns = self.table_columns(table, &grid);
        let [size, least, most] = match input.sizing_mode {
            SizingMode::InherentSize => style.size_limits(input.parent_size, frame.sum_axes()),
            SizingMode::ContentSize => [Size::NONE; 3],
        };
        let extra = frame.horizontal_axis_sum() + grid.spacing.width * (grid.column_count + 1) as f32;
        let captions = grid
            .captions
            .iter()
            .map(|&id| self.measure_width(id, AvailableSpace::MinContent, SizingMode::InherentSize));
        let narrowest = captions.fold(columns.min_width() + extra, f32::max);
        let fitted = match input.available_space.width {
            AvailableSpace::MinContent => narrowest,
            AvailableSpace::MaxContent => columns.max_width() + extra,
            AvailableSpace::Definite(room) => room.min(columns.width_for_shares() + extra),
        };
        let width =
            input.known_dimensions.width.unwrap_or(size.width.unwrap_or(fitted).maybe_clamp(least.width, most.width));
        let width = width.max(narrowest);
        if input.axis == RequestedAxis::Horizontal && input.run_mode == RunMode::ComputeSize {
            return LayoutOutput::from_outer_size(Size { width, height: 0.0 });
        }

        let xs = offsets(&columns.distribute(width - extra), frame.left + grid.spacing.width, grid.spacing.width);
        let mut output = LayoutOutput::from_outer_size(Size { width, height: 0.0 });
        self.place_captions(&grid, CaptionSide::Top, &mut output);
        let [mut heights, baselines] = self.row_heights(&grid, &xs);
        let height = input.known_dimensions.height.maybe_sub(output.size.height).or(size.height);
        let height = height.unwrap_or(0.0).maybe_clamp(least.height, most.height);
        let gaps = frame.vertical_axis_sum() + grid.spacing.height * (heights.len() + 1) as f32;
        // Spare height goes to the bodies, if there are any.
        let is_body = |id: BoxId| self[id].style.get_box().display.inside() == DisplayInside::TableRowGroup;
        let mut bodies =
            grid.groups.iter().filter(|(id, rows)| is_body(*id) && !rows.is_empty()).map(|(_, rows)| rows.clone());
        let growing = bodies
            .next()
            .map_or(0..heights.len(), |first| first.start..bodies.next_back().map_or(first.end, |last| last.end));
        let others = heights.iter().sum::<f32>() - heights[growing.clone()].iter().sum::<f32>();
        stretch(&mut heights[growing], height - gaps - others);
        let ys = offsets(&heights, output.size.height + frame.top + grid.spacing.height, grid.spacing.height);
        output.size.height = (ys[heights.len()] + frame.bottom).max(output.size.height + height);
        self.place_captions(&grid, CaptionSide::Bottom, &mut output);
        if input.run_mode == RunMode::PerformLayout {
            self.place_rows(&grid, [&xs, &ys, &baselines], &mut output);
            let border = style.borders();
            let (size, offset) = (output.size - border.sum_axes(), Point { x: border.left, y: border.top });
            output.oof_positioning_area = Some(OofPositioningArea { size, offset });
        }
        output
    }

    fn place_captions(&mut self, grid: &Grid, side: CaptionSide, table: &mut LayoutOutput) {
        for &id in &grid.captions {
            if self[id].style.get_inherited_table().caption_side == side {
                let parent_size = Size { width: Some(table.size.width), height: None };
                let margin = self[id].style.margins(parent_size.width);
                let known_dimensions = parent_size.maybe_sub(margin.sum_axes());
                let mut output = self.compute(id, LayoutInput { known_dimensions, parent_size, ..PERFORM }, None);
                let location = Point { x: margin.left, y: table.size.height + margin.top };
                self.place(id, location, &mut output, parent_size.width, &mut table.oof_candidates);
                table.size.height = location.y + output.size.height + margin.bottom;
            }
        }
    }

    /// Also returns how far each row's baseline lies below its top.
    fn row_heights(&mut self, grid: &Grid, xs: &[f32]) -> [Vec<f32>; 2] {
        let parent_size = Size { width: Some(extent(xs, &(0..grid.column_count), grid.spacing.width)), height: None };
        let given = |tree: &BoxTree, id: BoxId| {
            let style = tree[id].used();
            let frame = (style.borders() + style.paddings(parent_size.width)).sum_axes();
            style.size_limits(Size::NONE, frame)[0].height.unwrap_or(0.0)
        };
        let mut heights: Vec<f32> = grid.rows.iter().map(|&row| given(self, row)).collect();
        let (mut baselines, mut contents) = (vec![0.0f32; heights.len()], Vec::new());
        for cell in &grid.cells {
            let known_dimensions = Size { width: Some(extent(xs, &cell.columns, grid.spacing.width)), height: None };
            // Only a full layout finds the baseline.
            let is_aligned = self.is_baseline_cell(cell.id) && grid.column_count > 1;
            let run_mode = if is_aligned { RunMode::PerformLayout } else { RunMode::ComputeSize };
            let input = LayoutInput {
                run_mode,
                sizing_mode: SizingMode::ContentSize,
                known_dimensions,
                parent_size,
                ..PERFORM
            };
            let content = self.compute(cell.id, input, None);
            let baseline = content.baselines.first.filter(|_| is_aligned);
            baselines[cell.rows.start] = baselines[cell.rows.start].maybe_max(baseline);
            contents.push((cell, content.size.height, baseline));
        }
        contents.sort_by_key(|(cell, ..)| cell.rows.len() > 1);
        for (cell, height, baseline) in contents {
            let height = height + baseline.map_or(0.0, |own| baselines[cell.rows.start] - own);
            let gaps = grid.spacing.height * (cell.rows.len() - 1) as f32;
            stretch(&mut heights[cell.rows.clone()], height.max(given(self, cell.id)) - gaps);
        }
        [heights, baselines]
    }

    fn is_baseline_cell(&self, cell: BoxId) -> bool {
        let own = self[cell].style.get_box();
        own.alignment_baseline == AlignmentBaseline::Baseline && matches!(own.baseline_shift, BaselineShift::Length(_))
    }

    /// Moves a cell's content down, so that its first baseline is the row's.
    fn lower_content(&mut self, cell: BoxId, output: &mut LayoutOutput, baseline: f32) {
        let drop = output.baselines.first.filter(|_| self.is_baseline_cell(cell)).map_or(0.0, |own| baseline - own);
        if drop > 0.0 {
            for child in self[cell].children.clone() {
                self[child].layout.location.y += if self[child].style.is_out_of_flow() { 0.0 } else { drop };
            }
            output.baselines.first = Some(baseline);
            self[cell].cache.forget_performed();
        }
    }

    fn place_rows(&mut self, grid: &Grid, [xs, ys, baselines]: [&[f32]; 3], table: &mut LayoutOutput) {
        let size_of = |rows: &Range<usize>, columns: &Range<usize>| Size {
            width: extent(xs, columns, grid.spacing.width),
            height: extent(ys, rows, grid.spacing.height),
        };
        let (every_column, mut cells) = (0..grid.column_count, grid.cells.iter().peekable());
        for (group, rows) in &grid.groups {
            let mut in_group = OofCandidates::new();
            for row in rows.clone() {
                let (mut in_row, row_size) = (OofCandidates::new(), size_of(&(row..row + 1), &every_column));
                while let Some(cell) = cells.next_if(|cell| cell.rows.start == row) {
                    let size = size_of(&cell.rows, &cell.columns);
                    // Percentages in a cell resolve only against a height that the author has given.
                    let height = self
                        .inclusive_ancestors(cell.id)
                        .take(4)
                        .any(|id| !self[id].style.get_position().height.is_auto());
                    let known_dimensions_are_definite = Size { width: true, height };
                    let parent_size = Size { width: Some(row_size.width), height: None };
                    let input = LayoutInput {
                        known_dimensions: size.map(Some),
                        known_dimensions_are_definite,
                        parent_size,
                        ..PERFORM
                    };
                    let mut output = self.compute(cell.id, input, None);
                    self.lower_content(cell.id, &mut output, baselines[row]);
                    let x = xs[cell.columns.start] - xs[0];
                    let x = if self[self.styled(*group)].style.is_rtl() { row_size.width - x - size.width } else { x };
                    table.baselines.first =
                        table.baselines.first.or(output.baselines.first.map(|baseline| ys[row] + baseline));
                    self.place(cell.id, Point { x, y: 0.0 }, &mut output, parent_size.width, &mut in_row);
                }
                self.place_band(
                    grid.rows[row],
                    Point { x: 0.0, y: ys[row] - ys[rows.start] },
                    row_size,
                    in_row,
                    &mut in_group,
                );
            }
            let location = Point { x: xs[0], y: ys[rows.start] };
            self.place_band(*group, location, size_of(rows, &every_column), in_group, &mut table.oof_candidates);
        }
        for (id, columns) in grid.tracks.iter().rev() {
            let group = self[*id].parent.filter(|&parent| matches!(self[parent].kind, Kind::Column));
            let origin = group.map_or(Point::ZERO, |group| self[group].layout.location);
            self[*id].layout.location = Point { x: xs[columns.start] - origin.x, y: ys[0] - origin.y };
            self[*id].layout.size = size_of(&(0..grid.rows.len()), columns);
        }
    }

    /// Places a row or a row group, which may be a containing block.
    fn place_band(
        &mut self,
        id: BoxId,
        location: Point<f32>,
        size: Size<f32>,
        inner: OofCandidates,
        outer: &mut OofCandidates,
    ) {
        self[id].layout = taffy::Layout { location, size, ..taffy::Layout::new() };
        self[id].hoisted.clear();
        self[id].overflow.set(None);
        if !inner.is_empty() {
            let claims = self[id].taffy_style(self.mode).is_containing_block();
            let mut rest =
                self.place_out_of_flow(id, inner.as_slice(), OofPositioningArea { size, offset: Point::ZERO }, claims);
            rest.translate(location);
            outer.append(&mut rest);
        }
    }

    /// Records where a box that has been laid out lies, and passes on the out-of-flow boxes that it has not placed.
    pub fn place(
        &mut self,
        id: BoxId,
        location: Point<f32>,
        output: &mut LayoutOutput,
        basis: Option<f32>,
        outer: &mut OofCandidates,
    ) {
        let style = self[id].used();
        let location = location + style.relative_offset(Size { width: basis, height: None });
        let [border, padding, margin] = [style.borders(), style.paddings(basis), style.margins(basis)]
            .map(|edges| stylo_taffy::WritingModeExt::logical_rect(self.mode, edges));
        self[id].layout =
            taffy::Layout { location, size: output.size, border, padding, margin, ..taffy::Layout::new() };
        output.oof_candidates.translate(location);
        outer.append(&mut output.oof_candidates);
    }
}
