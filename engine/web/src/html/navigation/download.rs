//! <https://html.spec.whatwg.org/#downloading-resources>

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use http::header;
use percent_encoding::percent_decode_str;

use crate::browser::{self, BrowserEvent, Frame, Id};
use crate::event_loop::{self, Spawned};
use crate::fetch::{Destination, Request, Response};
use crate::prelude::*;
use crate::security::sandbox::{self, Ability};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DownloadState {
    Started,
    Completed,
    Canceled,
}

pub struct Download {
    pub guid: String,
    pub frame: Id,
    pub url: Url,
    /// Has no folder in it.
    pub suggested_name: String,
    pub received: usize,
    /// The file, if it is kept in memory.
    pub chunks: Vec<bytes::Bytes>,
    pub state: DownloadState,
}

/// Kept in a context's state.
#[derive(Default)]
pub struct DownloadSink {
    /// Without one of these two, downloads are cancelled.
    pub folder: RefCell<Option<PathBuf>>,
    pub keeps_in_memory: Cell<bool>,
    /// Whether a file gets its download's GUID, and not the suggested name.
    pub names_by_guid: Cell<bool>,
    running: RefCell<Vec<(String, Spawned)>>,
}

impl DownloadSink {
    pub fn cancel(&self, guid: &str) {
        let found = self.running.borrow().iter().find(|(own, _)| own == guid).map(|(_, work)| *work);
        found.into_iter().for_each(Spawned::cancel);
    }
}

/// <https://www.rfc-editor.org/rfc/rfc6266#section-4.3>
fn name_from_header(response: &Response) -> Option<String> {
    let header = String::from_utf8_lossy(response.head.headers.get(header::CONTENT_DISPOSITION)?.as_bytes());
    // Its parameters have the syntax of a MIME type's.
    let parameters: data_url::mime::Mime = format!("x/x;{}", header.split_once(';')?.1).parse().ok()?;
    let extended = parameters.get_parameter("filename*").and_then(|value| value.splitn(3, '\'').nth(2));
    Some(percent_decode_str(extended.or(parameters.get_parameter("filename"))?).decode_utf8_lossy().into())
}

fn suggest_name(response: &Response, wanted: Option<String>) -> String {
    let from_url = response
        .head
        .url
        .path_segments()
        .and_then(Iterator::last)
        .map(|name| percent_decode_str(name).decode_utf8_lossy().into());
    let names = [name_from_header(response), wanted, from_url].into_iter().flatten();
    let mut names = names.map(|name| {
        name.replace(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c), "_").trim_matches(['.', ' ']).to_owned()
    });
    names.find(|name| !name.is_empty()).unwrap_or_else(|| "download".into())
}

fn create_file(path: &std::path::Path) -> Option<File> {
    crate::security::files::check().ok()?;
    std::fs::create_dir_all(path.parent()?).ok()?;
    File::create(path).ok()
}

/// Tells of the download's end, however that comes.
struct Reporter(Rc<browser::Page>, Download);

impl Reporter {
    fn report(&self) {
        browser::emit(BrowserEvent::Download { page: &self.0, download: &self.1 });
    }

    async fn receive(&mut self, mut response: Response, path: Option<PathBuf>) -> Option<()> {
        response.head.status.is_success().then_some(())?;
        let mut file = match path {
            Some(path) => Some(create_file(&path)?),
            None => None,
        };
        while let Some(chunk) = response.chunk().await.ok()? {
            self.1.received += chunk.len();
            match &mut file {
                Some(file) => file.write_all(&chunk).ok()?,
                None => self.1.chunks.push(chunk),
            }
        }
        self.1.state = DownloadState::Completed;
        Some(())
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        if self.1.state == DownloadState::Started {
            self.1.state = DownloadState::Canceled;
        }
        self.0.context.state.get::<DownloadSink>().running.borrow_mut().retain(|(guid, _)| *guid != self.1.guid);
        self.report();
    }
}

pub(super) fn save(frame: &Frame, response: Response, wanted_name: Option<String>) {
    if !sandbox::allows(&frame.window(), Ability::Downloads) {
        return;
    }
    let (page, guid, suggested_name) =
        (frame.page(), crate::crypto::random_uuid(), suggest_name(&response, wanted_name));
    let sink = page.context.state.get::<DownloadSink>();
    let path = sink
        .folder
        .borrow()
        .as_ref()
        .map(|folder| folder.join(if sink.names_by_guid.get() { &guid } else { &suggested_name }));
    let download = Download {
        guid: guid.clone(),
        frame: frame.id,
        url: response.head.url.clone(),
        suggested_name,
        received: 0,
        chunks: Vec::new(),
        state: DownloadState::Started,
    };
    let mut reporter = Reporter(page, download);
    reporter.report();
    if path.is_some() || sink.keeps_in_memory.get() {
        let work = event_loop::spawn(async move { _ = reporter.receive(response, path).await });
        sink.running.borrow_mut().push((guid, work));
    }
}

/// Follows a link that has a `download` attribute. Returns false for one to another origin, which navigates.
pub fn download_link(window: &Gc<Window>, url: Url, name: String) -> bool {
    let Some(frame) =
        window.frame().filter(|_| matches!(url.scheme(), "data" | "blob") || url.origin() == window.origin)
    else {
        return false;
    };
    if !super::api::allows_download(&frame, &url, &name) {
        return true;
    }
    let request = Request::new(url, Destination::Other).from_window(window);
    window.spawn(async move {
        if let Ok(response) = crate::fetch::fetch(&frame, Id::next(), request).await {
            save(&frame, response, Some(name));
        }
    });
    true
}
