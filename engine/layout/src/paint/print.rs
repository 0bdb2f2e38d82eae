//! Draws a document on pages.

use std::ops::{Range, RangeInclusive};

use kurbo::{Affine, Insets, Point, Rect, Size};
use peniko::Fill;
use tine_dom::{Dom, NodeId, local_name};

use super::{Painter, Resources};
use crate::Layout;
use crate::geometry::{Slice, Step};
use crate::inline::Shown;
use crate::scene::pdf::{Heading, Pdf};
use crate::scene::{Clip, Effects, Scene};

/// The scene's units for each CSS pixel of paper, which is how sharp the parts are that become pixels.
const DETAIL: f64 = 2.0;
const POINTS_PER_PIXEL: f64 = 0.75;
/// How far a box is taken to draw outside itself.
const SPILL: f64 = 20.0;

/// Lengths are in CSS pixels. The viewport is scaled to fill what the margins leave of the paper.
#[derive(Clone)]
pub struct PrintJob {
    pub paper: Size,
    pub margins: Insets,
    /// Counted from 1. None stands for all.
    pub ranges: Vec<RangeInclusive<usize>>,
    pub title: String,
    pub is_tagged: bool,
    pub has_outline: bool,
}

/// 1 for `<h1>`, and so on.
pub(super) fn heading_level(dom: &Dom, node: NodeId) -> Option<u16> {
    dom[node].html_tag()?.strip_prefix('h')?.parse().ok().filter(|level| (1..=6).contains(level))
}

/// Deals the steps out to some lists, each of which also gets the stacking contexts around its share.
fn deal(steps: &[Step], count: usize, lists_of: impl Fn(Step) -> Range<usize>) -> Vec<Vec<Step>> {
    let (mut lists, mut depths) = (vec![Vec::new(); count], vec![0; count]);
    // Each with the lists that have entered it.
    let mut open: Vec<(Step, Vec<usize>)> = Vec::new();
    for &step in steps {
        match step {
            Step::Enter(_) => open.push((step, Vec::new())),
            Step::Leave(_) => open.pop().into_iter().flat_map(|context| context.1).for_each(|index| {
                lists[index].push(step);
                depths[index] -= 1;
            }),
            _ => lists_of(step).for_each(|index| {
                for (enter, entered) in &mut open[depths[index]..] {
                    lists[index].push(*enter);
                    entered.push(index);
                }
                depths[index] = open.len();
                lists[index].push(step);
            }),
        }
    }
    lists
}

impl Layout {
    fn is_fixed_step(&self, step: Step) -> bool {
        self.subject(step).is_some_and(|(host, ..)| self.placement(host).is_fixed)
    }

    /// The slices that show a step. A text is in one at most.
    fn slices_with(&self, step: Step, slices: &[Slice]) -> Range<usize> {
        let Some((host, _, rect)) = self.subject(step).filter(|_| !self.is_fixed_step(step)) else { return 0..0 };
        if let (Step::Fragment(_, index), Some(lines)) = (step, self.tree[host].lines())
            && let fragment @ crate::inline::Fragment { shown: Shown::Text { .. }, .. } =
                &lines.fragments[index as usize]
        {
            let y = self.line_band(host, lines, fragment).y0.max(0.0) + 1.0;
            return slices.partition_point(|slice| slice.end <= y)..slices.partition_point(|slice| slice.top <= y);
        }
        let Rect { y0, y1, .. } = self.placement(host).transform.transform_rect_bbox(rect);
        slices.partition_point(|slice| slice.bottom + SPILL <= y0)
            ..slices.partition_point(|slice| slice.top < y1 + SPILL)
    }

    fn link_at(&self, dom: &Dom, step: Step) -> Option<(Rect, String)> {
        let (host, owner, rect) = self.subject(step)?;
        let node = Some(&dom[self.tree[owner].node]).filter(|node| node.is_html(&local_name!("a")))?;
        let url = dom.document(node.id).base_url.0.join(node.attribute(&local_name!("href"))?).ok()?;
        Some((self.placement(host).transform.transform_rect_bbox(rect), url.into()))
    }

    /// Returns a PDF, or why there is none. `decorate` gets each page's number, their count, and the way from the
    /// paper to the scene.
    pub fn print(
        &self,
        dom: &Dom,
        resources: &Resources,
        job: &PrintJob,
        mut decorate: impl FnMut(usize, usize, &mut Scene, Affine),
    ) -> Result<Vec<u8>, String> {
        let [pages, headers] = self.paginate().ok_or("The document has too many pages")?;
        let is_wanted =
            |index: &usize| job.ranges.is_empty() || job.ranges.iter().any(|own| own.contains(&(index + 1)));
        let wanted: Vec<usize> = (0..pages.len()).filter(is_wanted).collect();
        if wanted.is_empty() {
            return Err("Page range exceeds page count".into());
        }
        let order = self.paint_order();
        let [page_steps, header_steps] =
            [&pages, &headers].map(|slices| deal(&order, slices.len(), |step| self.slices_with(step, slices)));
        let fixed_steps = deal(&order, 1, |step| 0..usize::from(self.is_fixed_step(step))).concat();
        let (sheet, content) = ((job.paper * DETAIL).to_rect(), job.paper.to_rect() - job.margins);
        let view = Affine::scale(DETAIL) * crate::scene::onto(self.viewport, content);
        let whole = Slice { top: 0.0, end: self.viewport.height, bottom: self.viewport.height, header: None };
        let mut pdf = Pdf::new(&job.title, job.is_tagged);
        for &index in &wanted {
            let (page, mut scene, mut links) = (pages[index], Scene::default(), Vec::new());
            let header = page.header.map(|header| (headers[header], &header_steps[header], 0.0));
            let below = header.map_or(0.0, |(slice, ..)| slice.bottom - slice.top);
            let all = view.transform_rect_bbox(self.viewport.to_rect());
            scene.group(Effects::clip(Clip::new(&all, Affine::IDENTITY, Fill::NonZero)), |scene| {
                Painter::new(scene, dom, self, resources, view * Affine::translate((0.0, -page.top)), all).draw_canvas()
            });
            for (slice, steps, y) in
                header.into_iter().chain([(page, &page_steps[index], below), (whole, &fixed_steps, 0.0)])
            {
                let base = view * Affine::translate((0.0, y - slice.top));
                let area = base.transform_rect_bbox(Rect::new(0.0, slice.top, self.viewport.width, slice.bottom));
                scene.group(Effects::clip(Clip::new(&area, Affine::IDENTITY, Fill::NonZero)), |scene| {
                    Painter { tags_text: job.is_tagged, ..Painter::new(scene, dom, self, resources, base, area) }
                        .draw_steps(steps)
                });
                let own = steps.iter().filter_map(|&step| self.link_at(dom, step));
                links.extend(own.map(|(rect, url)| (base.transform_rect_bbox(rect).intersect(area), url)));
            }
            links.retain(|link| !link.0.is_zero_area());
            links.dedup();
            decorate(index + 1, pages.len(), &mut scene, Affine::scale(DETAIL));
            pdf.add_page(job.paper * POINTS_PER_PIXEL, &scene, sheet, links);
        }
        let heading = |node: NodeId| {
            let (level, y) = (heading_level(dom, node)?, self.bounding_rect(dom, node)?.y0);
            let index = pages.partition_point(|page| page.end <= y + 1.0);
            let (page, text) = (wanted.binary_search(&index).ok()?, dom.descendant_text(node));
            let at = Affine::scale(POINTS_PER_PIXEL / DETAIL) * view * Point::new(0.0, y - pages[index].top);
            Some(Heading { level, text: text.split_whitespace().collect::<Vec<_>>().join(" "), page, at })
        };
        pdf.finish(dom.descendants(self.tree.document).take_while(|_| job.has_outline).filter_map(heading).collect())
    }

    /// Draws the viewport into a scene.
    pub fn draw(&self, dom: &Dom, scene: &mut Scene, base: Affine) {
        let (resources, area) = (Resources::default(), base.transform_rect_bbox(self.viewport.to_rect()));
        Painter::new(scene, dom, self, &resources, base, area).draw_steps(&self.paint_order());
    }
}
