//! A call as a trace shows it: its log, its outcome, and the page before, during and after it.

use tine_dom::NodeId;
use tine_driver::Report;
use tine_driver::aria::{Snapshot, SnapshotOptions};
use tine_layout::Encoding;
use tine_web::event_loop::clock;

use super::dom_snapshot::{self, Moment};
use super::film;
use super::trace::Chunk;
use crate::prelude::*;
use crate::wire::{Incoming, without_nulls};

/// For one call, which may try again each time that the page changes.
const MAX_LOG_LINES: u32 = 1000;
const MAX_TEXT_BYTES: usize = 20_000;

pub struct Action {
    chunk: Rc<Chunk>,
    id: String,
    /// Its page is looked up each time, since a `goto` may adopt another.
    page: Option<Guid>,
    target: Cell<Option<NodeId>>,
    has_aimed: Cell<bool>,
    logged_lines: Cell<u32>,
}

/// Parameters or a result, without files and other long texts.
fn abridge(value: Json) -> Json {
    match value {
        Json::String(text) if text.len() > MAX_TEXT_BYTES => format!("<{} characters>", text.chars().count()).into(),
        Json::Array(items) => items.into_iter().map(abridge).collect(),
        Json::Object(fields) => match fields.get("guid").and_then(|guid| guid.as_str()?.split_once('@')) {
            Some((kind, _)) => format!("<{kind}>").into(),
            None => fields.into_iter().map(|(key, value)| (key, abridge(value))).collect(),
        },
        other => other,
    }
}

fn parse(text: &str) -> Json {
    serde_json::from_str(text).map_or(json!({}), abridge)
}

/// By the client's name for each, the calls that stand for its waits for an event.
static WAITS: Local<RefCell<FxHashMap<String, String>>> = Local::new(RefCell::default);

impl Action {
    /// Records the beginning of a call. Gives what records the rest, if that is the server's work.
    pub fn begin(message: &Incoming) -> Option<Rc<Action>> {
        let chunk = Chunk::current()?;
        let id = match message.id.as_ref()? {
            CallId::Number(number) => format!("call@{number}"),
            CallId::Name(name) => name.clone(),
        };
        let (mut params, metadata) = (parse(message.params()), message.metadata.as_ref()?);
        let wait = crate::version::wait_report(&message.method, &params).cloned();
        if let Some(wait) = wait.as_ref().filter(|wait| wait["phase"] != "before") {
            follow_wait(&chunk, wait);
            return None;
        }
        let is_group = message.method == "tracingGroup";
        if !is_group && (metadata.internal || message.guid.starts_with("Tracing")) {
            return None;
        }
        metadata.timeout.filter(|&limit| limit > 0.0).inspect(|limit| params["timeout"] = json!(limit));
        let page = page_of(&Guid::new(&*message.guid)).map(|page| PageState::of(&page).guid());
        let place = Some(&params["location"]).filter(|place| is_group && place.is_object());
        chunk.add(without_nulls(json!({
            "type": "before",
            "callId": id,
            "stepId": metadata.step_id,
            "parentId": chunk.groups.borrow().last(),
            "startTime": clock::wall(),
            "title": if is_group { params["name"].as_str() } else { metadata.title.as_deref() },
            "class": message.guid.split('@').next(),
            "method": message.method,
            "params": params,
            "stack": place.map(|place| [json!({ "file": place["file"], "line": place["line"].as_u64().unwrap_or(0), "column": 0 })]),
            "pageId": page.as_ref().map(|page| &page.guid),
            "beforeSnapshot": (page.is_some() && wait.is_none() && chunk.options.has_dom).then(|| format!("before@{id}")),
        })));
        if let Some(wait) = wait {
            WAITS.get().borrow_mut().insert(wait["waitId"].to_string(), id);
            return None;
        }
        if is_group {
            chunk.groups.borrow_mut().push(id);
            return None;
        }
        let (target, has_aimed, logged_lines) = Default::default();
        Some(Rc::new(Action { chunk, id, page, target, has_aimed, logged_lines }))
    }

    /// Just before the call runs.
    pub fn watch(self: &Rc<Action>, call: &Call) {
        self.capture("before", "before");
        let action = self.clone();
        if let Ok(progress) = call.progress() {
            progress.recorder.get_or_init(|| Box::new(move |report| action.hear(report)));
        }
    }

    fn log(&self, line: &str) {
        if self.logged_lines.replace(self.logged_lines.get().saturating_add(1)) < MAX_LOG_LINES {
            self.chunk.add(json!({ "type": "log", "callId": self.id, "time": clock::wall(), "message": line }));
        }
    }

    fn hear(&self, report: Report) {
        match report {
            Report::Line(line) => self.log(line),
            Report::Target(element) => self.target.set(Some(element)),
            Report::Aim(point) => {
                let snapshot = self.snapshot_name("input");
                let point = json!({ "x": point.x, "y": point.y });
                self.chunk.add(without_nulls(
                    json!({ "type": "input", "callId": self.id, "point": point, "inputSnapshot": snapshot }),
                ));
                if !self.has_aimed.replace(true) {
                    self.capture("input", "action");
                }
            }
        }
    }

    pub fn end(&self, call: &Call, outcome: &Result<Reply>) {
        call.notes.borrow().iter().for_each(|line| self.log(line));
        self.chunk.add(without_nulls(json!({
            "type": "after",
            "callId": self.id,
            "endTime": clock::wall(),
            "result": outcome.as_ref().ok().map(|reply| parse(&reply.0)),
            "error": outcome.as_ref().err().map(|error| error.to_json()["error"].take()),
            "afterSnapshot": self.page().and(self.snapshot_name("after")),
        })));
        self.capture("after", "after");
        self.page().inspect(|page| film::advance(&self.chunk, page, outcome.is_err()));
    }

    fn page(&self) -> Option<Rc<Page>> {
        self.page.as_ref()?.find::<Page>().ok().filter(|page| !page.is_closed())
    }

    fn snapshot_name(&self, prefix: &str) -> Option<String> {
        self.chunk.options.has_dom.then(|| format!("{prefix}@{}", self.id))
    }

    /// Comes after the event that names the snapshot, as viewers expect.
    fn capture(&self, prefix: &str, phase: &'static str) {
        let Some(page) = self.page() else { return };
        let (chunk, id) = (self.chunk.clone(), self.id.clone());
        let attach = move |kind: &str, content: Bytes, media_type: &str| {
            let file = format!("resources/{}", chunk.archive.borrow_mut().add_resource(content, media_type));
            chunk.add(json!({ "type": kind, "callId": id, "phase": phase, "file": file }));
        };
        let with_boxes = SnapshotOptions { has_boxes: true, ..SnapshotOptions::default() };
        if let Some(tree) =
            self.chunk.options.has_aria.then(|| Snapshot::of_frame(&page.main_frame, with_boxes)).flatten()
        {
            attach("aria-snapshot", Json::from(tree.0).to_string().into(), "application/json");
        }
        if self.chunk.options.has_screenshots {
            film::photograph(&page, 1.0, Encoding::Png, move |file| attach("screenshot", file, "image/png"));
        }
        let Some(name) = self.snapshot_name(prefix) else { return };
        dom_snapshot::record(&self.chunk, &page, &Moment { call: &self.id, name: &name, target: self.target.get() });
    }
}

fn page_of(guid: &Guid) -> Option<Rc<Page>> {
    let frame = guid.find::<Frame>().ok().or_else(|| guid.find::<crate::script::Handle>().ok()?.frame.clone());
    guid.find().ok().or(frame.map(|frame| frame.page()))
}

fn follow_wait(chunk: &Chunk, report: &Json) {
    let (mut waits, name, time) = (WAITS.get().borrow_mut(), report["waitId"].to_string(), clock::wall());
    let Some(id) = waits.get(&name) else { return };
    if report["phase"] == "log" {
        return chunk.add(json!({ "type": "log", "callId": id, "time": time, "message": report["message"] }));
    }
    let error = report["error"].as_str().map(|message| json!({ "name": "Error", "message": message }));
    chunk.add(without_nulls(json!({ "type": "after", "callId": id, "endTime": time, "error": error })));
    waits.remove(&name);
}
