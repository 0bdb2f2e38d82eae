//! <https://playwright.dev/docs/api/class-page#page-pdf>

use crate::prelude::*;

methods!(["Page"] { "pdf" => pdf });

/// Width and height in inches.
#[rustfmt::skip]
const PAPERS: [(&str, f64, f64); 11] = [
    ("letter", 8.5, 11.0), ("legal", 8.5, 14.0), ("tabloid", 11.0, 17.0), ("ledger", 17.0, 11.0), ("a0", 33.1, 46.8),
    ("a1", 23.4, 33.1), ("a2", 16.54, 23.4), ("a3", 11.7, 16.54), ("a4", 8.27, 11.7), ("a5", 5.83, 8.27), ("a6", 4.13, 5.83),
];

const PIXELS_PER_UNIT: [(&str, f64); 5] = [("px", 1.0), ("in", 96.0), ("cm", 37.8), ("mm", 3.78), ("", 1.0)];

/// Those that CDP has under the same name.
const PLAIN_OPTIONS: [&str; 8] = [
    "scale",
    "displayHeaderFooter",
    "headerTemplate",
    "footerTemplate",
    "printBackground",
    "landscape",
    "pageRanges",
    "preferCSSPageSize",
];

fn inches(length: &Json, default: f64) -> Result<f64> {
    let Some(text) = length.as_str().map(str::to_lowercase) else { return Ok(default) };
    let read = |(unit, pixels): (&str, f64)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * pixels / 96.0);
    PIXELS_PER_UNIT.into_iter().find_map(read).ok_or_else(|| format!("Failed to parse parameter value: {text}").into())
}

async fn pdf(call: &Call, options: Json) -> Result<Json> {
    let (width, height) = match options["format"].as_str() {
        Some(format) => {
            let paper = PAPERS.into_iter().find(|paper| paper.0.eq_ignore_ascii_case(format));
            paper.map(|(_, width, height)| (width, height)).ok_or_else(|| format!("Unknown paper format: {format}"))?
        }
        None => (inches(&options["width"], 8.5)?, inches(&options["height"], 11.0)?),
    };
    let margin = |side: &str| inches(&options["margin"][side], 0.0);
    let mut params = json!({
        "paperWidth": width, "paperHeight": height,
        "marginTop": margin("top")?, "marginRight": margin("right")?, "marginBottom": margin("bottom")?, "marginLeft": margin("left")?,
        "generateTaggedPDF": options["tagged"] == true, "generateDocumentOutline": options["outline"] == true,
    });
    PLAIN_OPTIONS
        .into_iter()
        .filter(|name| !options[name].is_null())
        .for_each(|name| params[name] = options[name].clone());
    Ok(json!({ "pdf": crate::cdp::command_for(&*call.page()?, "Page.printToPDF", params).await?["data"] }))
}
