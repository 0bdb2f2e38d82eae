//! <https://playwright.dev/docs/mock#recording-a-har-file>

use tine_driver::{Pattern, UrlPattern};

use super::archive::{Archive, deliver};
use super::transfer::{Traffic, iso_date};
use crate::prelude::*;

methods!(["Tracing", "BrowserContext"] { "harStart" => start, "harExport" => export });

const FILE_NAME: &str = "har.har";

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Options {
    content: Option<String>,
    mode: String,
    zip: bool,
    url_glob: Option<String>,
    url_regex_source: Option<String>,
    url_regex_flags: String,
}

impl Options {
    fn filter(&self) -> Result<Option<UrlPattern>> {
        let resolve = |glob: &String| {
            let is_relative = !glob.starts_with('*') && !glob.contains("://");
            let resolved = crate::context::current().options.borrow().resolve(glob).filter(|_| is_relative);
            UrlPattern::glob(&resolved.map_or(glob.clone(), |url| url.as_str().replace("%7B", "{").replace("%7D", "}")))
        };
        let regex =
            self.url_regex_source.as_ref().map(|source| Pattern::regex(source, &self.url_regex_flags).map(Into::into));
        Ok(regex.or(self.url_glob.as_ref().map(resolve)).transpose()?)
    }
}

struct Recorder {
    options: Options,
    page: Option<Guid>,
    filter: Option<UrlPattern>,
    traffic: Vec<Traffic>,
}

static RECORDERS: Local<RefCell<FxHashMap<String, Recorder>>> = Local::new(RefCell::default);

pub(super) fn note(traffic: &Traffic) {
    for recorder in RECORDERS.get().borrow_mut().values_mut() {
        let is_of = |page: &Guid| traffic.hop().is_some_and(|hop| PageState::of(&hop.page).guid() == *page);
        if recorder.page.as_ref().is_none_or(is_of)
            && recorder.filter.as_ref().is_none_or(|urls| urls.matches(traffic.url()))
        {
            recorder.traffic.push(traffic.clone());
        }
    }
}

#[derive(Deserialize)]
struct Start {
    page: Option<Guid>,
    options: Options,
}

async fn start(_: &Call, Start { page, options }: Start) -> Result<Json> {
    let (id, filter) = (Id::next().0.to_string(), options.filter()?);
    RECORDERS.get().borrow_mut().insert(id.clone(), Recorder { options, page, filter, traffic: Vec::new() });
    Ok(json!({ "harId": id }))
}

impl Recorder {
    fn pages(&self) -> Json {
        let mut seen = FxHashSet::default();
        let firsts = self
            .traffic
            .iter()
            .filter_map(Traffic::hop)
            .filter(|hop| PageState::of(&hop.page).is_announced() && seen.insert(hop.page.id));
        let describe = |hop: &Rc<crate::network::Hop>| {
            let (id, title) = (PageState::of(&hop.page).guid().guid, hop.page.main_frame.document().title());
            json!({ "startedDateTime": iso_date(hop.started_at), "id": id, "title": title, "pageTimings": {} })
        };
        firsts.map(describe).collect()
    }

    fn to_archive(&self) -> Archive {
        let (mut archive, is_minimal) = (Archive::default(), self.options.mode == "minimal");
        let mut keep = |place: &mut Json, body: Bytes| match (self.options.content.as_deref(), str::from_utf8(&body)) {
            (Some("omit"), _) => {}
            (Some("attach"), _) => {
                place["_file"] = archive.add_resource(body, place["mimeType"].as_str().unwrap_or_default()).into()
            }
            (_, Ok(text)) => place["text"] = text.into(),
            (_, Err(_)) => (place["text"], place["encoding"]) = (json!(Binary(body)), "base64".into()),
        };
        let mut entries: Vec<Json> = self.traffic.iter().map(|traffic| traffic.to_entry(&mut keep)).collect();
        let details = if is_minimal {
            &["_monotonicTime", "_frameref", "pageref", "serverIPAddress", "_serverPort"][..]
        } else {
            &[]
        };
        entries
            .iter_mut()
            .filter_map(Json::as_object_mut)
            .for_each(|entry| entry.retain(|key, _| !details.contains(&&**key)));
        let tine = json!({ "name": "Tine", "version": env!("CARGO_PKG_VERSION") });
        let pages = (!is_minimal).then(|| self.pages());
        let log = json!({ "log": { "version": "1.2", "creator": tine, "browser": tine, "pages": pages, "entries": entries } });
        archive.files.insert(FILE_NAME.into(), format!("{:#}", crate::wire::without_nulls(log)).into());
        archive
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Export {
    har_id: Option<String>,
}

async fn export(call: &Call, Export { har_id }: Export) -> Result<Json> {
    let recorder = RECORDERS.get().borrow_mut().remove(&har_id.unwrap_or_default());
    let recorder = recorder.ok_or("HAR recording has not been started")?;
    let (archive, Options { zip, content, .. }) = (recorder.to_archive(), &recorder.options);
    if crate::connection::version().always_unzips_har() || *zip || content.as_deref() == Some("attach") {
        return archive.deliver(call);
    }
    Ok(deliver(call, archive.files[FILE_NAME].clone(), FILE_NAME))
}
