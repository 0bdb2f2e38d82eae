//! <https://playwright.dev/docs/api/class-tracing>

use std::fmt::Write;

use tine_web::event_loop::clock;

use super::archive::Archive;
use super::dom_snapshot::History;
use super::film::{self, Still};
use super::transfer::Traffic;
use crate::page::console::Message;
use crate::prelude::*;
use crate::version::TraceOptions;

methods!(["Tracing"] {
    "tracingStart" => start,
    "tracingStartChunk" => start_chunk,
    "tracingStopChunk" => stop_chunk,
    "tracingStop" => async |_: &Call, _: NoParams| match Chunk::current() {
        Some(_) => Err("Must stop trace file before stopping tracing".into()),
        None => Ok(drop(SESSION.get().take())),
    },
    "tracingGroupEnd" => async |_: &Call, _: NoParams| Ok(Chunk::current().iter().for_each(|chunk| _ = chunk.end_group())),
    // Its beginning has been recorded as an action's is.
    "tracingGroup" => async |_: &Call, _: NoParams| Ok(()),
});

submit!(Listener(follow));

/// The oldest that a supported client writes. The viewers of later ones read it too.
const FORMAT_VERSION: u32 = 8;

struct Session {
    options: TraceOptions,
    /// Of all its chunks, since a snapshot needs what was loaded before its own began.
    traffic: Vec<Traffic>,
    chunk: Option<Rc<Chunk>>,
}

static SESSION: Local<RefCell<Option<Session>>> = Local::new(RefCell::default);

/// What becomes one file.
pub struct Chunk {
    pub options: TraceOptions,
    events: RefCell<String>,
    pub archive: RefCell<Archive>,
    /// The calls that have begun the open groups.
    pub groups: RefCell<Vec<String>>,
    /// By frame.
    pub histories: RefCell<FxHashMap<Guid, History>>,
    /// By page.
    pub stills: RefCell<FxHashMap<Guid, Still>>,
}

impl Chunk {
    pub fn current() -> Option<Rc<Chunk>> {
        SESSION.get().borrow().as_ref()?.chunk.clone()
    }

    pub fn add(&self, event: Json) {
        let _ = writeln!(self.events.borrow_mut(), "{event}");
    }

    /// Returns whether there was one.
    fn end_group(&self) -> bool {
        let group = self.groups.borrow_mut().pop();
        group.inspect(|id| self.add(json!({ "type": "after", "callId": id, "endTime": clock::wall() }))).is_some()
    }
}

pub(super) fn note(traffic: &Traffic) {
    if let Some(session) = SESSION.get().borrow_mut().as_mut().filter(|session| session.options.has_dom) {
        session.traffic.push(traffic.clone());
    }
}

/// The addresses of the style sheets that the trace has.
pub(super) fn recorded_sheets() -> Vec<String> {
    let session = SESSION.get().borrow();
    let hops = session.iter().flat_map(|session| &session.traffic).filter_map(Traffic::hop);
    hops.filter(|hop| hop.resource_type == "stylesheet").map(|hop| hop.url.to_string()).collect()
}

async fn start(_: &Call, options: TraceOptions) -> Result<()> {
    if options.coverage {
        return Err(Error::unsupported("the tracing option coverage"));
    }
    match &mut *SESSION.get().borrow_mut() {
        Some(_) => Err("Tracing has been already started".into()),
        session => Ok(*session = Some(Session { options, traffic: Vec::new(), chunk: None })),
    }
}

#[derive(Deserialize)]
struct Naming {
    name: Option<String>,
    title: Option<String>,
}

async fn start_chunk(_: &Call, Naming { name, title }: Naming) -> Result<Json> {
    let mut session = SESSION.get().borrow_mut();
    let session = session.as_mut().ok_or("Must start tracing before starting a new chunk")?;
    let (events, groups, histories, stills) = Default::default();
    let archive = RefCell::new(Archive { resource_folder: "resources/", ..Archive::default() });
    let chunk =
        session.chunk.insert(Rc::new(Chunk { options: session.options, events, archive, groups, histories, stills }));
    // The wall clock serves as the monotonic one, which is then the same in all forks.
    let now = clock::wall();
    chunk.add(crate::wire::without_nulls(json!({
        "version": FORMAT_VERSION,
        "type": "context-options",
        "origin": "library",
        "browserName": "chromium",
        "channel": "Tine",
        "platform": std::env::consts::OS,
        "sdkLanguage": "javascript",
        "contextId": crate::context::current().guid().guid,
        "options": crate::context::current().options.borrow().summary(),
        "title": title,
        "wallTime": now,
        "monotonicTime": now,
    })));
    Ok(json!({ "traceName": name.unwrap_or_else(|| format!("trace-{}", Id::next().0)) }))
}

#[derive(Deserialize)]
struct Stop {
    mode: String,
}

async fn stop_chunk(call: &Call, Stop { mode }: Stop) -> Result<Json> {
    let ended =
        SESSION.get().borrow_mut().as_mut().and_then(|session| Some((session.chunk.take()?, session.traffic.clone())));
    if mode == "discard" {
        return Ok(json!({}));
    }
    let (chunk, traffic) = ended.ok_or("Must start tracing before stopping")?;
    while chunk.end_group() {}
    crate::context::all_pages().iter().for_each(|page| film::advance(&chunk, page, true));
    let (mut archive, mut network) = (chunk.archive.take(), String::new());
    for traffic in traffic {
        // No snapshot runs a script.
        let is_script = traffic.hop().is_some_and(|hop| hop.resource_type == "script");
        let entry = traffic.to_entry(&mut |place, body| {
            if !is_script {
                place["_sha1"] = archive.add_resource(body, place["mimeType"].as_str().unwrap_or_default()).into();
            }
        });
        let _ = writeln!(network, "{}", json!({ "type": "resource-snapshot", "snapshot": entry }));
    }
    archive
        .files
        .extend([("trace.trace".into(), chunk.events.take().into()), ("trace.network".into(), network.into())]);
    archive.deliver(call)
}

fn follow(page: &Rc<Page>, event: BrowserEvent) {
    let (BrowserEvent::Uncaught { realm, error, .. }, Some(chunk)) = (event, Chunk::current()) else { return };
    let (page, time) = (PageState::of(page).guid().guid, clock::wall());
    let params = json!({ "error": crate::script::describe::uncaught(realm, error) });
    chunk.add(json!({ "type": "event", "class": "BrowserContext", "method": "pageError", "params": params, "pageId": page, "time": time }));
}

pub fn note_console(page: &Page, message: &Message) {
    let Some(chunk) = Chunk::current() else { return };
    let (page, time) = (PageState::of(page).guid().guid, clock::wall());
    let (kind, text, location) = (&message.kind, message.text(), &message.location);
    chunk.add(json!({ "type": "console", "messageType": kind, "text": text, "location": location, "pageId": page, "time": time }));
}
