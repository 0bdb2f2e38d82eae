//! Files for the client, such as downloads. They stay in memory, so a client never reaches the daemon's disk.

use tine_web::html::navigation::{DownloadSink, DownloadState};

use crate::prelude::*;

methods!(["Artifact"] {
    "saveAsStream" => stream,
    "stream" => stream,
    "failure" => async |call: &Call, _: NoParams| Ok(json!({ "error": finished(call).await?.err() })),
    "cancel" => async |call: &Call, _: NoParams| call.subject::<Artifact>().map(|artifact| (artifact.cancel)()),
    "delete" => async |call: &Call, _: NoParams| finished(call).await.map(|_| call.guid.dispose()),
});
methods!(["Stream"] {
    "read" => read,
    "close" => async |call: &Call, _: NoParams| Ok(call.guid.dispose()),
});

submit!(Listener(follow_downloads));

const DEFAULT_READ_BYTES: usize = 1 << 20;
const REFUSAL: &str = "Pass { acceptDownloads: true } when you are creating your browser context.";

pub struct Artifact {
    /// The file, or why there is none, once that is known.
    pub outcome: RefCell<Option<Result<Bytes, String>>>,
    pub cancel: Box<dyn Fn()>,
}

impl Artifact {
    pub fn announce(self: Rc<Artifact>, parent: &Guid, name: &str) -> Guid {
        parent.create("Artifact", self, json!({ "absolutePath": name }))
    }
}

async fn finished(call: &Call) -> Result<Result<Bytes, String>> {
    let artifact = call.subject::<Artifact>()?;
    until(|| artifact.outcome.borrow().clone().map(Ok).or_else(|| (!call.guid.exists()).then(|| Err(Error::closed()))))
        .await
}

struct Stream(RefCell<Bytes>);

async fn stream(call: &Call, _: NoParams) -> Result<Json> {
    let file = finished(call).await??;
    Ok(json!({ "stream": call.guid.create("Stream", Rc::new(Stream(file.into())), json!({})) }))
}

#[derive(Deserialize)]
struct Read {
    size: Option<usize>,
}

async fn read(call: &Call, Read { size }: Read) -> Result<Json> {
    let stream = call.subject::<Stream>()?;
    let mut rest = stream.0.borrow_mut();
    let length = size.unwrap_or(DEFAULT_READ_BYTES).min(rest.len());
    Ok(json!({ "binary": Binary(rest.split_to(length)) }))
}

#[derive(Default)]
struct RunningDownloads(RefCell<FxHashMap<String, Rc<Artifact>>>);

fn follow_downloads(page: &Rc<Page>, event: BrowserEvent) {
    let BrowserEvent::Download { download, .. } = event else { return };
    let (running, sink) = (page.context.state.get::<RunningDownloads>(), page.context.state.get::<DownloadSink>());
    let outcome = match download.state {
        DownloadState::Started => {
            let id = download.guid.clone();
            let artifact =
                Rc::new(Artifact { outcome: RefCell::default(), cancel: Box::new(move || sink.cancel(&id)) });
            running.0.borrow_mut().insert(download.guid.clone(), artifact.clone());
            page.frame(download.frame).inspect(|frame| FrameState::of(frame).has_begun_download.set(true));
            let artifact = artifact.announce(&ContextState::of(&page.context).guid(), &download.guid);
            // A popup that only starts a download is never shown to the client.
            let opener = page
                .opener
                .upgrade()
                .filter(|opener| opener.window().is_active() && !PageState::of(page).is_announced());
            let params =
                json!({ "url": download.url, "suggestedFilename": download.suggested_name, "artifact": artifact });
            return crate::page::guid(&opener.map_or(page.clone(), |opener| opener.page())).emit("download", params);
        }
        DownloadState::Completed => Ok(download.chunks.concat().into()),
        DownloadState::Canceled => Err(if sink.keeps_in_memory.get() { "canceled" } else { REFUSAL }.into()),
    };
    running.0.borrow_mut().remove(&download.guid).map(|artifact| artifact.outcome.replace(Some(outcome)));
}
