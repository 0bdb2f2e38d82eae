//! <https://drafts.csswg.org/css-break/>. A document is laid out as one long page, and cut where that hurts least.

use kurbo::Rect;
use tine_dom::css::Extra;

use crate::Layout;
use crate::boxes::{BoxId, Kind, VIEWPORT};
use crate::inline::{Fragment, Lines, Shown};
use crate::styles::StyleExt;

const MAX_PAGES: usize = 10_000;
/// Heights that differ by less are the same.
const SLACK: f64 = 0.5;

/// A horizontal strip of the document.
#[derive(Clone, Copy)]
pub(crate) struct Slice {
    pub top: f64,
    /// Where the next page begins. The lines that start above it belong to this one.
    pub end: f64,
    /// Where those lines end.
    pub bottom: f64,
    /// The index of the table header that is repeated above it.
    pub header: Option<usize>,
}

#[derive(Clone, Copy)]
struct Band {
    top: f64,
    bottom: f64,
    may_break: bool,
}

#[derive(Default)]
struct Survey {
    content: Vec<Band>,
    forced: Vec<f64>,
    /// Each with the bottom of its table.
    headers: Vec<(Slice, f64)>,
}

impl Layout {
    /// The part of a text's area that no other line shares.
    pub(crate) fn line_band(&self, host: BoxId, lines: &Lines, fragment: &Fragment) -> Rect {
        let line_height = self.tree[lines.owner(fragment)].style.fixed_line_height().map_or(f64::MAX, f64::from);
        let band = fragment.rect.inflate(0.0, (line_height - fragment.rect.height()).min(0.0) / 2.0);
        self.placement(host).transform.transform_rect_bbox(band)
    }

    fn survey(&self, id: BoxId, page_height: f64, found: &mut Survey) {
        let (own, placement) = (&self.tree[id], self.placement(id));
        if placement.is_fixed {
            return;
        }
        let Rect { y0: top, y1: bottom, .. } = placement.transform.transform_rect_bbox(own.border_box());
        let forces =
            |property: Extra| matches!(&*property.of(&own.style), "page" | "left" | "right" | "recto" | "verso");
        if !own.style.is_out_of_flow() {
            found.forced.extend(forces(Extra::BreakBefore).then_some(top - f64::from(own.layout.margin.top)));
            found.forced.extend(forces(Extra::BreakAfter).then_some(bottom + f64::from(own.layout.margin.bottom)));
        }
        let is_small = bottom - top < page_height / 4.0;
        let is_whole = match own.kind {
            Kind::Replaced(_) => true,
            Kind::Row if is_small => true,
            _ => matches!(&*Extra::BreakInside.of(&own.style), "avoid" | "avoid-page"),
        };
        if bottom > top && (is_whole || (own.children.is_empty() && own.lines().is_none())) {
            found.content.push(Band { top, bottom, may_break: !is_whole });
        }
        if own.style.get_box().display == style::values::computed::Display::TableHeaderGroup && is_small {
            let table = own.parent.unwrap_or(id);
            let until = self.placement(table).transform.transform_rect_bbox(self.tree[table].padding_box()).y1;
            found.headers.push((Slice { top, end: bottom, bottom, header: None }, until));
        }
        if let Some(lines) = own.lines() {
            let texts = lines.fragments.iter().filter(|fragment| matches!(fragment.shown, Shown::Text { .. }));
            let bands = texts.map(|text| self.line_band(id, lines, text));
            let mut bands: Vec<Band> =
                bands.map(|band| Band { top: band.y0, bottom: band.y1, may_break: false }).collect();
            found.content.extend(&bands);
            // Neither the first nor the last line is left alone on a page.
            bands.dedup_by(|next, line| next.top < line.bottom - SLACK);
            let pairs = bands.first_chunk().into_iter().chain(bands.last_chunk());
            found.content.extend(pairs.map(|[first, second]| Band { bottom: second.bottom, ..*first }));
        }
        own.children.iter().for_each(|&child| self.survey(child, page_height, found));
    }

    /// The pages, and the table headers that they may repeat. `None` if there would be too many.
    pub(crate) fn paginate(&self) -> Option<[Vec<Slice>; 2]> {
        let (height, total, mut found) = (self.viewport.height, self.scrolling_area(VIEWPORT).y1, Survey::default());
        self.survey(VIEWPORT, height, &mut found);
        let Survey { mut content, mut forced, mut headers } = found;
        content.sort_by(|a, b| a.top.total_cmp(&b.top));
        forced.sort_by(f64::total_cmp);
        headers.sort_by(|a, b| a.0.top.total_cmp(&b.0.top));
        let from = |y: f64| &content[content.partition_point(|band| band.top < y - SLACK)..];
        let (mut pages, mut top) = (Vec::new(), 0.0);
        while pages.len() < MAX_PAGES {
            let header = headers.partition_point(|(header, _)| header.bottom <= top + SLACK).checked_sub(1);
            let header = header.filter(|&index| top < headers[index].1 - height / 100.0);
            let limit = top + height - header.map_or(0.0, |index| headers[index].0.bottom - headers[index].0.top);
            let begun = || from(top).iter().take_while(|band| band.top < limit);
            let is_cut = |band: &&Band| {
                !band.may_break
                    && band.top > top + SLACK
                    && band.bottom > limit + SLACK
                    && band.bottom - band.top <= height
            };
            let natural = begun().find(is_cut).map_or(limit, |band| band.top);
            // A forced break makes no page that is empty.
            let first = begun().next().map_or(top, |band| band.top).max(top);
            let next_forced = forced.get(forced.partition_point(|&y| y <= first + SLACK)).copied();
            let next_forced = next_forced.filter(|&y| y <= natural + SLACK && !from(y).is_empty());
            let end = next_forced.unwrap_or(natural);
            let kept = begun().take_while(|band| band.top < end - SLACK).filter(|band| band.bottom <= limit + SLACK);
            pages.push(Slice { top, end, bottom: kept.fold(end, |bottom, band| bottom.max(band.bottom)), header });
            if end >= total - SLACK {
                return Some([pages, headers.into_iter().map(|header| header.0).collect()]);
            }
            top = end;
        }
        None
    }
}
