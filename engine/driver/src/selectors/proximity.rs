//! <https://playwright.dev/docs/other-locators#css-matching-elements-based-on-layout>

use tine_layout::Rect;

use crate::prelude::*;

const DEFAULT_NEAR_DISTANCE: f64 = 50.0;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Relation {
    LeftOf,
    RightOf,
    Above,
    Below,
    Near,
}

impl Relation {
    pub(super) fn named(name: &str) -> Option<Relation> {
        use Relation::*;
        let names = [("left-of", LeftOf), ("right-of", RightOf), ("above", Above), ("below", Below), ("near", Near)];
        names.into_iter().find(|(own, _)| *own == name).map(|(_, relation)| relation)
    }

    /// The gap between two boxes, plus how far they are out of line.
    fn cost(self, own: Rect, anchor: Rect, max_distance: Option<f64>) -> Option<f64> {
        let gaps = [anchor.x0 - own.x1, own.x0 - anchor.x1, anchor.y0 - own.y1, own.y0 - anchor.y1];
        let overhang = |start: f64, end: f64| start.max(0.0) + end.max(0.0);
        let (gap, skew, limit) = match self {
            Relation::Near => (gaps.iter().map(|gap| gap.max(0.0)).sum(), 0.0, DEFAULT_NEAR_DISTANCE),
            Relation::LeftOf | Relation::RightOf => {
                (gaps[self as usize], overhang(own.y0 - anchor.y0, anchor.y1 - own.y1), f64::INFINITY)
            }
            Relation::Above | Relation::Below => {
                (gaps[self as usize], overhang(own.x0 - anchor.x0, anchor.x1 - own.x1), f64::INFINITY)
            }
        };
        (0.0..=max_distance.unwrap_or(limit)).contains(&gap).then_some(gap + skew)
    }

    /// Towards the nearest anchor. `None` if the element stands in this relation to none.
    pub(super) fn least_cost(
        self,
        page: &Inspector,
        element: NodeId,
        anchors: &[NodeId],
        max_distance: Option<f64>,
    ) -> Option<f64> {
        let (own, others) = (page.bounds(element), anchors.iter().filter(|&&anchor| anchor != element));
        others.filter_map(|&anchor| self.cost(own, page.bounds(anchor), max_distance)).min_by(f64::total_cmp)
    }
}
