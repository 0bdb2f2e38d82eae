use tine_driver::navigation::{ask_to_close, set_referer};
use tine_web::event_loop;
use tine_web::fetch::Network;
use tine_web::html::navigation::{self, Navigation};
use url::Url;

use crate::prelude::*;

commands! {
    "Page.navigate" => navigate,
    "Page.reload" => reload,
    "Page.stopLoading" => stop_loading,
    "Page.getNavigationHistory" => get_navigation_history,
    "Page.navigateToHistoryEntry" => navigate_to_history_entry,
    "Page.setDocumentContent" => set_document_content,
    // Unlike `Target.closeTarget`, this lets the page object.
    "Page.close" => async |session: Rc<Session>, _: NoParams| session.page().map(ask_to_close).map(|()| Done {}),
    // Every page behaves as the one in front.
    "Page.bringToFront" => async |session: Rc<Session>, _: NoParams| session.page().map(|_| Done {}),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Navigate {
    url: String,
    referrer: Option<String>,
    frame_id: Option<String>,
}

async fn navigate(session: Rc<Session>, params: Navigate) -> Result<Json> {
    let frame = session.frame(params.frame_id.as_deref())?;
    let mut navigation = Navigation::new(Url::parse(&params.url).map_err(|_| "Cannot navigate to invalid URL")?);
    if let Some(referrer) = params.referrer.filter(|referrer| !referrer.is_empty()) {
        set_referer(&mut navigation, &referrer).map_err(Error::invalid_params)?;
    }
    frame.page().answer_dialog(None);
    let mut result = json!({ "frameId": format_id(frame.id) });
    if let Some(started) = navigation::navigate(&frame, navigation) {
        result["loaderId"] = format_id(started.loader).into();
        started.committed().await.unwrap_or_else(|error| result["errorText"] = error.to_string().into());
    }
    Ok(result)
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Reload {
    ignore_cache: bool,
}

async fn reload(session: Rc<Session>, params: Reload) -> Result<Done> {
    let page = session.page()?;
    page.answer_dialog(None);
    if params.ignore_cache {
        Network::of(&page.context).cache.clear();
    }
    navigation::reload(&session.frame(None)?, None);
    Ok(Done {})
}

async fn stop_loading(session: Rc<Session>, _: NoParams) -> Result<Done> {
    navigation::stop(&session.frame(None)?);
    Ok(Done {})
}

async fn get_navigation_history(session: Rc<Session>, _: NoParams) -> Result<Json> {
    let history = &session.page()?.history;
    let describe = |(id, url): (u64, Url)| json!({ "id": id, "url": url.as_str(), "userTypedURL": url.as_str(), "title": "", "transitionType": "link" });
    Ok(
        json!({ "currentIndex": history.index(), "entries": history.steps().into_iter().map(describe).collect::<Json>() }),
    )
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HistoryEntry {
    entry_id: u64,
}

async fn navigate_to_history_entry(session: Rc<Session>, params: HistoryEntry) -> Result<Done> {
    let page = session.page()?;
    let index =
        page.history.steps().iter().position(|(id, _)| *id == params.entry_id).ok_or("No entry with passed id")?;
    event_loop::queue_task(move || navigation::traverse_to(&page, index));
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    frame_id: String,
    html: String,
}

async fn set_document_content(session: Rc<Session>, params: Content) -> Result<Done> {
    let window = session.frame(Some(&params.frame_id))?.window();
    window
        .document()
        .rewrite(window.main_realm(), &params.html)
        .map_err(|_| "Only an HTML document's content can be set")?;
    Ok(Done {})
}
