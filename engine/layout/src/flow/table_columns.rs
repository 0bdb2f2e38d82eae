//! The widths of a table's columns: <https://drafts.csswg.org/css-tables/#width-distribution>

use std::ops::Range;

/// What a column or a cell asks for.
#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    pub min: f32,
    pub max: f32,
    /// A share of the table's width, from 0 to 1.
    pub share: f32,
    /// Whether a length was given for it.
    pub is_fixed: bool,
}

impl Demand {
    fn is_auto(&self) -> bool {
        !self.is_fixed && self.share == 0.0
    }

    fn absorb(&mut self, other: Demand) {
        self.max = match (self.is_fixed, other.is_fixed) {
            (true, false) => self.max,
            (false, true) => other.max,
            _ => self.max.max(other.max),
        };
        self.min = self.min.max(other.min);
        self.max = self.max.max(self.min);
        self.share = self.share.max(other.share);
        self.is_fixed |= other.is_fixed;
    }
}

pub(super) struct Columns(Vec<Demand>);

impl Columns {
    pub fn new(count: usize, mut demands: Vec<(Range<usize>, Demand)>, spacing: f32) -> Columns {
        let mut columns = vec![Demand::default(); count];
        demands.sort_by_key(|(span, _)| span.len());
        for (span, demand) in demands {
            if let [column] = &mut columns[span.clone()] {
                column.absorb(demand);
                continue;
            }
            let (gaps, spanned) = (spacing * (span.len() - 1) as f32, Columns(columns[span.clone()].to_vec()));
            let (least, most) = (spanned.distribute(demand.min - gaps), spanned.distribute(demand.max - gaps));
            let unshared = spanned.0.iter().filter(|column| column.share == 0.0).count() as f32;
            let surplus = (demand.share - spanned.sum(|column| column.share)).max(0.0);
            for (index, column) in columns[span].iter_mut().enumerate() {
                column.min = column.min.max(least[index]);
                column.max = column.max.max(most[index]).max(column.min);
                column.share += if column.share == 0.0 { surplus / unshared } else { 0.0 };
            }
        }
        let mut left = 1.0;
        for column in &mut columns {
            column.share = column.share.min(left);
            left -= column.share;
        }
        Columns(columns)
    }

    fn sum(&self, part: impl Fn(&Demand) -> f32) -> f32 {
        self.0.iter().map(part).sum()
    }

    pub fn min_width(&self) -> f32 {
        self.sum(|column| column.min)
    }

    pub fn max_width(&self) -> f32 {
        self.sum(|column| column.max)
    }

    /// The width at which every column has both its content and its share.
    pub fn width_for_shares(&self) -> f32 {
        let rest = self.sum(|column| if column.share == 0.0 { column.max } else { 0.0 });
        let for_rest = rest / (1.0 - self.sum(|column| column.share)).max(1e-4);
        let shared = self.0.iter().filter(|column| column.share > 0.0);
        shared.map(|column| column.max / column.share).fold(for_rest.max(self.max_width()), f32::max)
    }

    pub fn distribute(&self, width: f32) -> Vec<f32> {
        let guess = |stage: u8| -> Vec<f32> {
            let width_of = |column: &Demand| match stage {
                1.. if column.share > 0.0 => column.min.max(column.share * width),
                2.. if column.is_fixed => column.max,
                3.. => column.max,
                _ => column.min,
            };
            self.0.iter().map(width_of).collect()
        };
        let mut widths = guess(0);
        for stage in 1..=3 {
            let wider = guess(stage);
            let (low, high) = (widths.iter().sum::<f32>(), wider.iter().sum::<f32>());
            if width <= high {
                let progress = if high > low { ((width - low) / (high - low)).max(0.0) } else { 0.0 };
                return widths.iter().zip(wider).map(|(low, high)| low + (high - low) * progress).collect();
            }
            widths = wider;
        }
        let weights: [fn(&Demand) -> f32; 5] = [
            |column| if column.is_auto() { column.max } else { 0.0 },
            |column| if column.is_auto() { 1.0 } else { 0.0 },
            |column| if column.share == 0.0 { column.max } else { 0.0 },
            |column| column.share,
            |_| 1.0,
        ];
        if let Some(weight) = weights.into_iter().find(|&weight| self.sum(weight) > 0.0) {
            let unit = (width - widths.iter().sum::<f32>()) / self.sum(weight);
            widths.iter_mut().zip(&self.0).for_each(|(width, column)| *width += unit * weight(column));
        }
        widths
    }
}
