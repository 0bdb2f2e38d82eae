//! <https://chromedevtools.github.io/devtools-protocol/tot/Browser/>, and the small domains about the whole engine.

use tine_web::event_loop;

use super::target::find_page;
use crate::prelude::*;

commands! {
    "Browser.getVersion" => get_version,
    "Browser.close" => close,
    "Browser.getWindowForTarget" => get_window_for_target,
    "Browser.getWindowBounds" => async |_, params: WindowParams| Ok(json!({ "bounds": bounds_of(&*params.page()?) })),
    "Browser.setWindowBounds" => set_window_bounds,
    "Performance.getMetrics" => get_metrics,
    // Puppeteer subscribes to these for every page. Tine raises none of their events.
    "Performance.enable" => async |_, _: NoParams| Ok(Done {}),
    "Audits.enable" => async |_, _: NoParams| Ok(Done {}),
    "HeapProfiler.collectGarbage" => collect_garbage,
}

async fn get_version(_: Rc<Session>, _: NoParams) -> Result<Json> {
    Ok(json!({
        "protocolVersion": crate::PROTOCOL_VERSION,
        "product": crate::PRODUCT,
        "revision": concat!("Tine/", env!("CARGO_PKG_VERSION")),
        "userAgent": browser::USER_AGENT,
        "jsVersion": "JavaScriptCore",
    }))
}

/// The browser is this connection's own, so closing it touches no other.
async fn close(_: Rc<Session>, _: NoParams) -> Result<Done> {
    browser::pages().iter().for_each(Page::close);
    Ok(Done {})
}

/// Each page has a window of its own, with no frame around it.
#[derive(Default)]
struct WindowSize(Cell<Option<(u32, u32)>>);

fn bounds_of(page: &Page) -> Json {
    let viewport = page.emulation.borrow().viewport;
    let (width, height) = page.state.get::<WindowSize>().0.get().unwrap_or((viewport.width, viewport.height));
    json!({ "left": 0, "top": 0, "width": width, "height": height, "windowState": "normal" })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetParams {
    target_id: Option<String>,
}

async fn get_window_for_target(session: Rc<Session>, params: TargetParams) -> Result<Json> {
    let page = params.target_id.map_or_else(|| session.page(), |id| find_page(&id))?;
    Ok(json!({ "windowId": page.id.0, "bounds": bounds_of(&page) }))
}

#[derive(Deserialize, Default)]
struct Bounds {
    width: Option<u32>,
    height: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WindowParams {
    window_id: u64,
    #[serde(default)]
    bounds: Bounds,
}

impl WindowParams {
    fn page(&self) -> Result<Rc<Page>> {
        find_page(&format_id(Id(self.window_id))).map_err(|_| "Browser window not found".into())
    }
}

async fn set_window_bounds(_: Rc<Session>, params: WindowParams) -> Result<Done> {
    params.page()?.state.get::<WindowSize>().0.set(params.bounds.width.zip(params.bounds.height));
    Ok(Done {})
}

async fn get_metrics(session: Rc<Session>, _: NoParams) -> Result<Json> {
    let metrics = [
        ("Timestamp", event_loop::clock::real() / 1000.0),
        ("Frames", session.page()?.frames().len() as f64),
        ("Nodes", tine_web::dom::tree::dom().node_count() as f64),
    ];
    Ok(json!({ "metrics": metrics.map(|(name, value)| json!({ "name": name, "value": value })) }))
}

async fn collect_garbage(_: Rc<Session>, _: NoParams) -> Result<Done> {
    event_loop::next_task().await;
    tine_web::dom::tree::collect_garbage();
    Ok(Done {})
}
