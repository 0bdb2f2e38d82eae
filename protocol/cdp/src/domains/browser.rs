//! <https://chromedevtools.github.io/devtools-protocol/tot/Browser/>

use super::target::find_page;
use crate::prelude::*;

commands! {
    "Browser.getVersion" => get_version,
    "Browser.close" => close,
    "Browser.getWindowForTarget" => get_window_for_target,
    "Browser.getWindowBounds" => async |_, params: WindowParams| Ok(json!({ "bounds": bounds_of(&*params.page()?) })),
    "Browser.setWindowBounds" => set_window_bounds,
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

fn size_of(page: &Page) -> (u32, u32) {
    let viewport = page.emulation.borrow().viewport;
    page.state.get::<WindowSize>().0.get().unwrap_or((viewport.width, viewport.height))
}

fn bounds_of(page: &Page) -> Json {
    let (width, height) = size_of(page);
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
#[serde(rename_all = "camelCase")]
struct Bounds {
    window_state: Option<String>,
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
    if let Some(state) = params.bounds.window_state.as_ref().filter(|state| *state != "normal") {
        return Err(Error::unsupported(&format!("the window state {state}")));
    }
    let page = params.page()?;
    let (width, height) = size_of(&page);
    let size = (params.bounds.width.unwrap_or(width), params.bounds.height.unwrap_or(height));
    page.state.get::<WindowSize>().0.set(Some(size));
    Ok(Done {})
}
