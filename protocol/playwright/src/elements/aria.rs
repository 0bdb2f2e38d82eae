//! <https://playwright.dev/docs/aria-snapshots>

use tine_driver::aria::{Snapshot, SnapshotOptions};

use crate::prelude::*;

methods!(["Frame"] {
    "ariaSnapshot" => async |call: &Call, params: Params| Ok(json!({ "snapshot": take(call, params).await?.to_yaml() })),
    "ariaSnapshotJSON" => async |call: &Call, params: Params| Ok(json!({ "snapshot": take(call, params).await?.0 })),
});

#[derive(Deserialize, Default)]
#[serde(default)]
struct Params {
    mode: String,
    selector: String,
    depth: usize,
    boxes: bool,
    track: Option<String>,
}

async fn take(call: &Call, Params { mode, selector, depth, boxes, track }: Params) -> Result<Snapshot> {
    if track.is_some() {
        return Err(Error::unsupported("the option track of ariaSnapshot"));
    }
    let options =
        SnapshotOptions { is_for_agent: mode == "ai", depth: Some(depth).filter(|&depth| depth > 0), has_boxes: boxes };
    let (frame, progress) = (call.frame()?, call.progress()?);
    if selector.is_empty() {
        return Ok(progress.retry(Watch::Page, || Ok(Snapshot::of_frame(&frame, options))).await?);
    }
    let locator = Locator { is_strict: true, ..call.locator()? };
    let element = if options.is_for_agent {
        locator.one()?.ok_or_else(|| format!("Selector \"{selector}\" does not match any element"))?
    } else {
        locator.announce(progress);
        progress.retry_when_clear(Watch::Page, || locator.resolve(progress)).await?
    };
    Ok(Snapshot::of(element, options))
}
