//! The download methods and events of the Browser domain.

use tine_web::html::navigation::{DownloadSink, DownloadState};

use super::target::find_context;
use crate::connection::sessions;
use crate::prelude::*;

commands! {
    "Browser.setDownloadBehavior" => set_behavior,
    "Browser.cancelDownload" => cancel,
}

#[derive(Default)]
struct WantsEvents(Cell<bool>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Behavior {
    behavior: String,
    browser_context_id: Option<String>,
    download_path: Option<std::path::PathBuf>,
    #[serde(default)]
    events_enabled: bool,
}

async fn set_behavior(session: Rc<Session>, params: Behavior) -> Result<Done> {
    let sink = find_context(params.browser_context_id.as_deref())?.state.get::<DownloadSink>();
    sink.folder.replace(match params.behavior.as_str() {
        "allow" | "allowAndName" => {
            Some(params.download_path.ok_or_else(|| Error::invalid_params("downloadPath not provided"))?)
        }
        "deny" | "default" => None,
        other => return Err(Error::invalid_params(format!("there is no behavior {other}"))),
    });
    sink.names_by_guid.set(params.behavior == "allowAndName");
    session.state.get::<WantsEvents>().0.set(params.events_enabled);
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cancel {
    guid: String,
    browser_context_id: Option<String>,
}

async fn cancel(_: Rc<Session>, params: Cancel) -> Result<Done> {
    find_context(params.browser_context_id.as_deref())?.state.get::<DownloadSink>().cancel(&params.guid);
    Ok(Done {})
}

pub fn follow(event: BrowserEvent) {
    let BrowserEvent::Download { download, .. } = event else { return };
    let progress = |state| json!({ "guid": download.guid, "totalBytes": download.received, "receivedBytes": download.received, "state": state });
    let (method, params) = match download.state {
        DownloadState::Started => {
            let (frame, url) = (format_id(download.frame), download.url.as_str());
            (
                "Browser.downloadWillBegin",
                json!({ "frameId": frame, "guid": download.guid, "url": url, "suggestedFilename": download.suggested_name }),
            )
        }
        DownloadState::Completed => ("Browser.downloadProgress", progress("completed")),
        DownloadState::Canceled => ("Browser.downloadProgress", progress("canceled")),
    };
    sessions()
        .iter()
        .filter(|session| session.state.get::<WantsEvents>().0.get())
        .for_each(|session| session.emit(method, &params));
}
