//! <https://playwright.dev/docs/api/class-frame>: a frame as the client mirrors it.

mod content;
mod idle;
mod navigation;

use std::cell::OnceCell;
use tine_driver::read::frame_name;

use tine_web::browser::Milestone;

pub use self::idle::count_request;
use crate::network::Hop;
use crate::prelude::*;

#[derive(Deserialize, Serialize, Clone, Copy, PartialEq, Eq, Default)]
#[serde(rename_all = "lowercase")]
pub enum LoadState {
    Commit,
    DomContentLoaded,
    #[default]
    Load,
    NetworkIdle,
}

impl From<Milestone> for LoadState {
    fn from(milestone: Milestone) -> LoadState {
        match milestone {
            Milestone::Committed => LoadState::Commit,
            Milestone::DomContentLoaded => LoadState::DomContentLoaded,
            Milestone::Load => LoadState::Load,
        }
    }
}

#[derive(Default)]
pub struct FrameState {
    guid: OnceCell<Guid>,
    load_states: RefCell<Vec<LoadState>>,
    idleness: idle::Idleness,
    /// Counts those that have ended, well or not.
    navigations: Cell<u64>,
    /// Of the latest navigation to another document.
    pub latest_request: RefCell<Option<Rc<Hop>>>,
    /// Of the current document.
    document_request: RefCell<Option<Rc<Hop>>>,
    /// Whether the latest navigation has turned into a download.
    pub has_begun_download: Cell<bool>,
}

impl FrameState {
    pub fn of(frame: &Frame) -> Rc<FrameState> {
        frame.state.get()
    }

    pub fn forget_requests(&self) {
        drop((self.latest_request.take(), self.document_request.take()));
    }

    pub fn known_guid(&self) -> Option<Guid> {
        self.guid.get().cloned()
    }

    fn emit(&self, event: &str, params: Json) {
        self.guid.get().inspect(|guid| guid.emit(event, params));
    }

    fn has(&self, state: LoadState) -> bool {
        self.load_states.borrow().contains(&state)
    }

    fn set(&self, state: LoadState, is_reached: bool) {
        if self.has(state) != is_reached {
            self.load_states.borrow_mut().retain(|other| *other != state);
            self.load_states.borrow_mut().extend(is_reached.then_some(state));
            self.emit("loadstate", json!({ if is_reached { "add" } else { "remove" }: state }));
            Watch::Page.note();
        }
    }
}

fn url_of(frame: &Frame) -> String {
    if frame.loading.is_placeholder.get() { String::new() } else { frame.document().current_url().into() }
}

/// Tells the client of the frame, unless it knows it. A main frame may come before its page.
pub fn guid(frame: &Rc<Frame>) -> Guid {
    let state = FrameState::of(frame);
    if let Some(known) = state.guid.get() {
        return known.clone();
    }
    let page = frame.page();
    let page_guid = frame.owner().map(|_| crate::page::guid(&page));
    let initializer = json!({
        "url": url_of(frame),
        "name": frame_name(frame),
        "parentFrame": frame.parent().map(|parent| guid(&parent)),
        "loadStates": *state.load_states.borrow(),
    });
    let parent = page_guid.clone().unwrap_or_else(|| ContextState::of(&page.context).guid());
    let own = state.guid.get_or_init(|| parent.create("Frame", frame.clone(), initializer)).clone();
    page_guid.inspect(|page| page.emit("frameAttached", json!({ "frame": own })));
    own
}

/// Takes in how far a frame has come, when it is first seen.
pub fn catch_up(frame: &Rc<Frame>) {
    let milestones = [Milestone::Committed, Milestone::DomContentLoaded, Milestone::Load].into_iter();
    let reached = milestones.filter(|&milestone| milestone <= frame.loading.milestone.get());
    reached.for_each(|milestone| FrameState::of(frame).set(milestone.into(), true));
    idle::restart(frame);
    frame.owner().map(|_| guid(frame));
}

fn begin_document(frame: &Rc<Frame>) {
    let state = FrameState::of(frame);
    let old = state.load_states.borrow().clone();
    old.into_iter().for_each(|old| state.set(old, false));
    idle::restart(frame);
    state.set(LoadState::Commit, true);
}

fn report_navigation(frame: &Frame, mut params: Json) {
    let state = FrameState::of(frame);
    state.navigations.update(|count| count + 1);
    params["name"] = frame_name(frame).into();
    if params["url"].is_null() {
        params["url"] = url_of(frame).into();
    }
    state.emit("navigated", params);
}

pub fn report_failed_navigation(frame: &Frame, request: &Rc<Hop>, error: String) {
    report_navigation(
        frame,
        json!({ "url": request.url, "newDocument": { "request": request.guid() }, "error": error }),
    );
}

pub fn follow(frame: &Rc<Frame>, event: BrowserEvent) {
    let state = FrameState::of(frame);
    match event {
        BrowserEvent::FrameAttached(_) => {
            begin_document(frame);
            guid(frame);
        }
        BrowserEvent::FrameDetached(_) => {
            let page = frame.page();
            state.guid.get().inspect(|own| crate::page::guid(&page).emit("frameDetached", json!({ "frame": own })));
            idle::update(&page);
        }
        BrowserEvent::DocumentOpened(_) => begin_document(frame),
        BrowserEvent::UrlChanged(_) => report_navigation(frame, json!({})),
        BrowserEvent::Reached { milestone: Milestone::Committed, .. } => {
            let request =
                state.latest_request.borrow().clone().filter(|request| request.id == frame.loading.loader.get());
            state.document_request.replace(request.clone());
            begin_document(frame);
            report_navigation(frame, json!({ "newDocument": { "request": request.map(|request| request.guid()) } }));
        }
        BrowserEvent::Reached { milestone, .. } => state.set(milestone.into(), true),
        BrowserEvent::NavigationDropped(_) => state.navigations.update(|count| count + 1),
        _ => {}
    }
}
