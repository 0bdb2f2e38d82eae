//! <https://chromedevtools.github.io/devtools-protocol/tot/Page/#method-printToPDF>

use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use tine_layout::{Insets, PrintJob, Size};
use tine_web::print::{PrintOptions, Templates};

use crate::prelude::*;

commands! {
    "Page.printToPDF" => print_to_pdf,
}

const INCH: f64 = 96.0;

#[derive(Deserialize, Default, PartialEq)]
enum TransferMode {
    #[default]
    ReturnAsBase64,
    ReturnAsStream,
}

/// Lengths are in inches. An option that is not here is refused by its name.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
struct Print {
    landscape: bool,
    display_header_footer: bool,
    print_background: bool,
    scale: Option<f64>,
    paper_width: Option<f64>,
    paper_height: Option<f64>,
    margin_top: Option<f64>,
    margin_bottom: Option<f64>,
    margin_left: Option<f64>,
    margin_right: Option<f64>,
    page_ranges: String,
    header_template: String,
    footer_template: String,
    #[serde(rename = "preferCSSPageSize")]
    prefer_css_page_size: bool,
    transfer_mode: TransferMode,
    #[serde(rename = "generateTaggedPDF")]
    generate_tagged_pdf: bool,
    generate_document_outline: bool,
}

/// Reads a list such as `1-5, 8, 11-`.
fn parse_ranges(text: &str) -> Result<Vec<RangeInclusive<usize>>> {
    let number = |text: &str, default| if text.trim().is_empty() { Ok(default) } else { text.trim().parse() };
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (number(first, 1), number(last, usize::MAX)) {
            (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
            (Ok(_), Ok(_)) => Err("Page range is invalid (start > end)".into()),
            _ => Err("Page range syntax error".into()),
        }
    };
    text.split(',').filter(|part| !part.trim().is_empty()).map(range).collect()
}

fn within(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64> {
    let refusal = || Error::new(format!("{name} is outside of [{} - {}] range", range.start(), range.end()));
    range.contains(&value).then_some(value).ok_or_else(refusal)
}

/// The time as the page's locale and time zone show it.
fn date(page: &Page) -> String {
    let realm = page.main_frame.window().realm(tine_js::World::MAIN);
    let options = tine_js::Object::new(realm).with(realm, "dateStyle", "short").with(realm, "timeStyle", "short");
    let now = tine_js::Object::date(realm, tine_web::event_loop::clock::wall());
    let text = now.call_method(realm, "toLocaleString", &[Value::UNDEFINED, options.value()]);
    text.and_then(|text| text.to_text(realm)).unwrap_or_default()
}

async fn print_to_pdf(session: Rc<Session>, params: Print) -> Result<Json> {
    let page = session.page()?;
    let side =
        |name, given: Option<f64>, default| Ok::<_, Error>(within(name, given.unwrap_or(default), 0.01..=1e4)? * INCH);
    let margin =
        |name, given: Option<f64>| Ok::<_, Error>(within(name, given.unwrap_or(1.0 / 2.54), 0.0..=1e4)? * INCH);
    let (width, height) =
        (side("paperWidth", params.paper_width, 8.5)?, side("paperHeight", params.paper_height, 11.0)?);
    let job = PrintJob {
        paper: if params.landscape { Size::new(height, width) } else { Size::new(width, height) },
        margins: Insets::new(
            margin("marginLeft", params.margin_left)?,
            margin("marginTop", params.margin_top)?,
            margin("marginRight", params.margin_right)?,
            margin("marginBottom", params.margin_bottom)?,
        ),
        ranges: parse_ranges(&params.page_ranges)?,
        title: String::new(),
        is_tagged: params.generate_tagged_pdf,
        has_outline: params.generate_document_outline,
    };
    let templates = || Templates { header: params.header_template, footer: params.footer_template, date: date(&page) };
    let options = PrintOptions {
        job,
        scale: within("scale", params.scale.unwrap_or(1.0), 0.1..=2.0)?,
        has_backgrounds: params.print_background,
        prefers_css_size: params.prefer_css_page_size,
        templates: params.display_header_footer.then(templates),
    };
    let file = tine_web::print::print(&page, options).await.map_err(Error::new)?;
    Ok(match params.transfer_mode {
        TransferMode::ReturnAsStream => json!({ "data": "", "stream": super::io::open(&session, file) }),
        TransferMode::ReturnAsBase64 => json!({ "data": BASE64_STANDARD.encode(file) }),
    })
}
