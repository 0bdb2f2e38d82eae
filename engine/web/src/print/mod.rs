//! Printing to PDF: <https://html.spec.whatwg.org/#printing> and <https://drafts.csswg.org/css-page/>

mod margins;

use tine_dom::css::Extra;
use tine_layout::{Insets, Layout, PrintJob, Size};

pub use self::margins::Templates;
use crate::browser::{Page, Viewport};
use crate::cssom_view::{fetch_backgrounds, replace_layout, with_layout, with_resources};
use crate::prelude::*;

/// How much a document that is wider than the page may be reduced.
const MAX_SHRINKING: f64 = 1.5;
const MILLIMETRE: f64 = 96.0 / 25.4;

/// In millimetres.
#[rustfmt::skip]
const PAPERS: [(&str, f64, f64); 8] = [
    ("a3", 297.0, 420.0), ("a4", 210.0, 297.0), ("a5", 148.0, 210.0), ("b4", 250.0, 353.0), ("b5", 176.0, 250.0),
    ("letter", 215.9, 279.4), ("legal", 215.9, 355.6), ("ledger", 279.4, 431.8),
];

pub struct PrintOptions {
    pub job: PrintJob,
    pub scale: f64,
    pub has_backgrounds: bool,
    pub prefers_css_size: bool,
    pub templates: Option<Templates>,
}

/// <https://drafts.csswg.org/css-page/#page-size-prop>
fn page_size(value: &str, default: Size) -> Size {
    let value = value.to_ascii_lowercase();
    let lengths: Vec<f64> = value.split_ascii_whitespace().filter_map(tine_layout::absolute_length).collect();
    let named = PAPERS.iter().find(|paper| value.split_ascii_whitespace().any(|word| word == paper.0));
    let size = match lengths[..] {
        [width, height] => Size::new(width, height),
        [side] => Size::new(side, side),
        _ => named.map_or(default, |paper| Size::new(paper.1, paper.2) * MILLIMETRE),
    };
    match () {
        _ if value.contains("landscape") => Size::new(size.max_side(), size.min_side()),
        _ if value.contains("portrait") => Size::new(size.min_side(), size.max_side()),
        _ => size,
    }
}

/// The job, with what the document's `@page` rules say.
fn styled_job(document: NodeId, options: &PrintOptions) -> PrintJob {
    crate::css::update_style(document);
    let (dom, mut job) = (dom(), options.job.clone());
    job.title = Document::of(document).title();
    let Some(style) = dom.document_element(document).and_then(|root| dom.style(root)) else { return job };
    if options.prefers_css_size {
        job.paper = page_size(&Extra::PageSize.of(&style), job.paper);
    }
    let margin = |side: Extra, basis, given| tine_layout::length_of(&side.of(&style), basis).unwrap_or(given);
    let (Size { width, height }, given) = (job.paper, job.margins);
    job.margins = Insets::new(
        margin(Extra::PageMarginLeft, width, given.x0),
        margin(Extra::PageMarginTop, height, given.y0),
        margin(Extra::PageMarginRight, width, given.x1),
        margin(Extra::PageMarginBottom, height, given.y1),
    );
    job
}

/// Runs `work`, which must run no script, while the page is styled and laid out for paper.
fn on_paper<T>(page: &Page, options: &PrintOptions, work: impl FnOnce(&PrintJob) -> T) -> Result<T, String> {
    let (document, before) = (page.main_frame.document().id, page.emulation.borrow().clone());
    let on_screen = replace_layout(document, Layout::new(document));
    let fit = |job: &PrintJob, scale: f64| {
        let size = (job.paper.to_rect() - job.margins).size() / scale;
        let (width, height) = (size.width.round() as u32, size.height.round() as u32);
        page.emulation.borrow_mut().viewport = Viewport { width, height, ..before.viewport };
        (size.min_side() >= 1.0).then_some(f64::from(width))
    };
    page.emulation.borrow_mut().is_print = !before.forces_screen;
    let job = styled_job(document, options);
    let outcome = fit(&job, options.scale).map(|width| {
        let needed = with_layout(document, |layout, _| layout.scroll_size(document)).map_or(width, |size| size.width);
        fit(&job, options.scale / (needed / width).clamp(1.0, MAX_SHRINKING));
        work(&job)
    });
    page.emulation.replace(before);
    on_screen.map(|layout| replace_layout(document, layout));
    outcome.ok_or_else(|| "invalid print parameters: content area is empty".into())
}

fn fire(page: &Page, kind: &'static str) {
    page.frames().iter().for_each(|frame| _ = Event::fire(&frame.window(), kind, EventInit::PLAIN));
}

/// Returns the PDF, or why there is none.
pub async fn print(page: &Page, options: PrintOptions) -> Result<Vec<u8>, String> {
    fire(page, "beforeprint");
    let outcome = async {
        crate::html::elements::lazy_loading::load_all(&page.main_frame.window()).await;
        on_paper(page, &options, |_| fetch_backgrounds(page))?.await;
        let url = dom().document(page.main_frame.document().id).url.to_string();
        on_paper(page, &options, |job| {
            with_resources(page, |layout, mut resources| {
                resources.omits_backgrounds = !options.has_backgrounds;
                layout.print(&dom(), &resources, job, |number, count, scene, space| {
                    options.templates.iter().for_each(|own| own.draw(job, &url, [number, count], scene, space))
                })
            })
        })?
    };
    let outcome = outcome.await;
    fire(page, "afterprint");
    outcome
}
