//! <https://chromedevtools.github.io/devtools-protocol/tot/Performance/>, and the other domains for diagnosis.

use tine_web::dom::tree::{self, dom};
use tine_web::event_loop::{self, clock};

use crate::prelude::*;

commands! {
    "Performance.enable" => async |session: Rc<Session>, _: NoParams| enable(&session, true),
    "Performance.disable" => async |session: Rc<Session>, _: NoParams| enable(&session, false),
    "Performance.getMetrics" => get_metrics,
    // Puppeteer sends this for every page. Tine looks for no issues, so it has none to report.
    "Audits.enable" => async |_, _: NoParams| Ok(Done {}),
    "HeapProfiler.collectGarbage" => collect_garbage,
}

#[derive(Default)]
struct IsEnabled(Cell<bool>);

fn enable(session: &Session, is_enabled: bool) -> Result<Done> {
    session.state.get::<IsEnabled>().0.set(is_enabled);
    Ok(Done {})
}

/// Leaves out what Tine does not measure. As in Chromium, there are none until the domain is enabled.
async fn get_metrics(session: Rc<Session>, _: NoParams) -> Result<Json> {
    let metrics = [
        ("Timestamp", clock::real() / 1000.0),
        ("Documents", dom().document_count() as f64),
        ("Frames", session.page()?.frames().len() as f64),
        ("Nodes", dom().node_count() as f64),
    ];
    let shown = metrics.into_iter().filter(|_| session.state.get::<IsEnabled>().0.get());
    Ok(json!({ "metrics": shown.map(|(name, value)| json!({ "name": name, "value": value })).collect::<Json>() }))
}

async fn collect_garbage(_: Rc<Session>, _: NoParams) -> Result<Done> {
    event_loop::next_task().await;
    tree::collect_garbage();
    Ok(Done {})
}
