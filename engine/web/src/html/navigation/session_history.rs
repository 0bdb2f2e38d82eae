//! <https://html.spec.whatwg.org/#session-history-infrastructure>
//!
//! Each step of a page's history records the entry of every frame at that moment.

use std::collections::BTreeMap;

use tine_layout::Vec2;

use super::events::{HashChangeEvent, PopStateEvent};
use super::fragment::{mark_target, scroll_to_fragment};
use super::{HistoryMode, Navigation, api};
use crate::browser::{self, BrowserEvent, Frame, Id, Page};
use crate::cssom_view::{last_scroll_offset, scroll_to};
use crate::dom::events::dispatch;
use crate::fetch::Request;
use crate::html::forms::FormState;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

/// As in Chromium.
const MAX_STEPS: usize = 50;

/// How to load a document again. Entries that share one differ only by `pushState` or a fragment.
struct Source {
    request: Request,
    srcdoc: Option<String>,
    forms: Cell<FormState>,
}

pub(super) struct Entry {
    pub url: Url,
    pub state: Option<Rc<Serialized>>,
    pub api: api::EntryData,
    pub restores_scroll: Cell<bool>,
    /// Where the viewport was when the entry was last left.
    scroll: Cell<Option<Vec2>>,
    source: Rc<Source>,
}

#[derive(Clone, Default)]
struct HistoryStep {
    id: u64,
    entries: BTreeMap<Id, Rc<Entry>>,
}

#[derive(Default)]
pub struct SessionHistory {
    steps: RefCell<Vec<HistoryStep>>,
    index: Cell<usize>,
}

/// The entry that a frame's document shows. During a traversal it lags behind the current step.
#[derive(Default)]
struct Shown(RefCell<Option<Rc<Entry>>>);

pub(super) fn shown_entry(frame: &Frame) -> Rc<Entry> {
    frame.state.get::<Shown>().0.borrow().clone().expect("a frame has an entry from the start")
}

/// The entries from and to which the frame went when it got its document.
#[derive(Default)]
struct Arrival(RefCell<Option<(Rc<Entry>, Rc<Entry>)>>);

pub(super) fn arrival(frame: &Frame) -> Option<(Rc<Entry>, Rc<Entry>)> {
    frame.state.get::<Arrival>().0.borrow().clone()
}

fn save_scroll(frame: &Frame) {
    shown_entry(frame).scroll.set(Some(last_scroll_offset(frame.document().id)));
}

/// Scrolls to where the entry was left, or on a first visit to its fragment.
pub(super) fn scroll_to_entry(frame: &Frame) {
    let (entry, document) = (shown_entry(frame), frame.document());
    let Some(offset) = entry.scroll.get() else { return scroll_to_fragment(&document) };
    mark_target(&document);
    if entry.restores_scroll.get() {
        scroll_to(document.id, offset);
    }
}

/// A document may be too short for its old offset until it has loaded.
pub(super) fn finish_scrolling(frame: &Frame, offset_when_parsed: Vec2) {
    if shown_entry(frame).scroll.get().is_some() && last_scroll_offset(frame.document().id) == offset_when_parsed {
        scroll_to_entry(frame);
    }
}

/// Keeps what a return to the frame's document brings back.
pub(super) fn save_state(frame: &Frame) {
    save_scroll(frame);
    shown_entry(frame).source.forms.set(FormState::of(&frame.document()));
}

pub(super) fn restore_forms(frame: &Frame) {
    let state = shown_entry(frame).source.forms.take();
    if frame.loading.reached_by.get() == HistoryMode::Traverse {
        state.restore(&frame.document());
    }
}

impl Entry {
    fn for_document(url: Url, navigation: &Navigation) -> Entry {
        let mut request = navigation.request.clone();
        if request.url != url {
            // A redirect leads a form's submission to a plain `GET`.
            request = Navigation::new(url.clone()).request;
        }
        Entry {
            url,
            state: None,
            api: api::EntryData::fresh(),
            restores_scroll: Cell::new(true),
            scroll: Cell::default(),
            source: Rc::new(Source { request, srcdoc: navigation.srcdoc.clone(), forms: Cell::default() }),
        }
    }

    fn navigation(&self) -> Navigation {
        let request = Request { url: self.url.clone(), ..self.source.request.clone() };
        Navigation {
            request,
            history: HistoryMode::Traverse,
            srcdoc: self.source.srcdoc.clone(),
            ..Navigation::new(self.url.clone())
        }
    }

    pub fn shares_document(&self, other: &Entry) -> bool {
        Rc::ptr_eq(&self.source, &other.source)
    }
}

impl SessionHistory {
    pub fn index(&self) -> usize {
        self.index.get()
    }

    /// The index, without the steps that have been added since `moment` was drawn.
    pub(super) fn index_before(&self, moment: Id) -> usize {
        self.steps.borrow()[..=self.index()].iter().rposition(|step| step.id < moment.0).unwrap_or(0)
    }

    /// The id and the page's URL of each step.
    pub fn steps(&self) -> Vec<(u64, Url)> {
        self.steps
            .borrow()
            .iter()
            .filter_map(|step| Some((step.id, step.entries.values().next()?.url.clone())))
            .collect()
    }

    pub fn length(&self) -> usize {
        self.steps.borrow().len()
    }

    /// Gives a new frame its entry, in every step that shows its parent's document.
    pub(crate) fn add_frame(&self, frame: &Frame) {
        let url = frame.document().current_url();
        let entry = Rc::new(Entry::for_document(url.clone(), &Navigation::new(url)));
        frame.state.get::<Shown>().0.replace(Some(entry.clone()));
        let mut steps = self.steps.borrow_mut();
        if steps.is_empty() {
            steps.push(HistoryStep { id: Id::next().0, ..Default::default() });
        }
        let parent = frame.parent().map(|parent| (parent.id, shown_entry(&parent)));
        let shows_parent = |step: &HistoryStep| {
            parent.as_ref().is_none_or(|(id, shown)| {
                step.entries.get(id).is_some_and(|own| Rc::ptr_eq(&own.source, &shown.source))
            })
        };
        for step in steps.iter_mut().filter(|step| shows_parent(step)) {
            step.entries.insert(frame.id, entry.clone());
        }
    }

    pub(super) fn navigation_to_current(&self, frame: &Frame) -> Option<Navigation> {
        Some(self.current(frame)?.navigation())
    }

    /// The frame's entries around the one that it shows, as far as they have its origin.
    pub(super) fn same_origin_run(&self, frame: &Frame) -> Vec<Rc<Entry>> {
        let (shown, origin) = (shown_entry(frame), frame.window().origin.clone());
        let mut entries: Vec<_> =
            self.steps.borrow().iter().filter_map(|step| step.entries.get(&frame.id).cloned()).collect();
        entries.dedup_by_key(|entry| entry.api.id);
        let mut runs = entries.split(|entry| !entry.shares_document(&shown) && entry.url.origin() != origin);
        runs.find(|run| run.iter().any(|entry| Rc::ptr_eq(entry, &shown)))
            .map_or_else(|| vec![shown.clone()], Vec::from)
    }

    /// The step closest to the current one in which the frame shows the entry in `slot`.
    pub(super) fn nearest_step(&self, frame: &Frame, slot: u64) -> Option<usize> {
        let steps = self.steps.borrow();
        let shows =
            |&index: &usize| steps[index].entries.get(&frame.id).is_some_and(|entry| entry.api.slot.get() == slot);
        (0..steps.len()).filter(shows).min_by_key(|index| index.abs_diff(self.index.get()))
    }

    fn current(&self, frame: &Frame) -> Option<Rc<Entry>> {
        self.steps.borrow()[self.index.get()].entries.get(&frame.id).cloned()
    }

    pub(super) fn commit(&self, frame: &Frame, url: Url, navigation: &Navigation) {
        let url = frame.loading.unreachable.borrow().clone().unwrap_or(url);
        let from = shown_entry(frame);
        let returns = matches!(navigation.history, HistoryMode::Reload | HistoryMode::Traverse);
        match self.current(frame).filter(|entry| returns && entry.url == url) {
            Some(entry) => drop(frame.state.get::<Shown>().0.replace(Some(entry))),
            None => self.record(frame, Entry::for_document(url, navigation), navigation.history),
        }
        frame.state.get::<Arrival>().0.replace(Some((from, shown_entry(frame))));
    }

    fn record(&self, frame: &Frame, entry: Entry, mode: HistoryMode) {
        let (entry, replaced) = (Rc::new(entry), self.current(frame));
        frame.state.get::<Shown>().0.replace(Some(entry.clone()));
        let mut steps = self.steps.borrow_mut();
        if mode != HistoryMode::Auto {
            replaced.iter().for_each(|old| entry.api.slot.set(old.api.slot.get()));
            let owned = steps.iter_mut().filter_map(|step| step.entries.get_mut(&frame.id));
            return owned
                .filter(|own| replaced.as_ref().is_some_and(|old| Rc::ptr_eq(old, own)))
                .for_each(|own| *own = entry.clone());
        }
        steps.truncate(self.index.get() + 1);
        let live: Vec<Id> = frame.page().frames().iter().map(|frame| frame.id).collect();
        let mut step = HistoryStep { id: Id::next().0, ..steps[self.index.get()].clone() };
        step.entries.retain(|id, _| live.contains(id));
        step.entries.insert(frame.id, entry);
        steps.push(step);
        if steps.len() > MAX_STEPS {
            steps.remove(0);
        }
        self.index.set(steps.len() - 1);
    }
}

fn show_url(frame: &Rc<Frame>, url: &Url) {
    let document = frame.document();
    write(|dom| dom.document_mut(document.id).url = url.clone());
    super::refresh_base_url(&document);
    browser::emit(BrowserEvent::UrlChanged(frame));
}

/// <https://html.spec.whatwg.org/#url-and-history-update-steps>
pub(super) fn update_entry(frame: &Rc<Frame>, url: Url, state: Option<Rc<Serialized>>, mode: HistoryMode) {
    save_scroll(frame);
    let shown = shown_entry(frame);
    let mode = if frame.loading.is_initial.get() && frame.owner().is_some() { HistoryMode::Replace } else { mode };
    let entry = Entry {
        url: url.clone(),
        state,
        api: api::EntryData::fresh(),
        restores_scroll: shown.restores_scroll.clone(),
        scroll: Cell::default(),
        source: shown.source.clone(),
    };
    frame.page().history.record(frame, entry, mode);
    show_url(frame, &url);
    api::entry_changed(frame, mode);
}

/// <https://html.spec.whatwg.org/#navigate-fragid>
pub(super) fn navigate_to_fragment(frame: &Rc<Frame>, url: Url, mode: HistoryMode) {
    let old_url = frame.document().current_url();
    update_entry(frame, url, None, mode);
    announce_entry(frame, old_url);
}

fn announce_entry(frame: &Rc<Frame>, old_url: Url) {
    let (window, new_url) = (frame.window(), frame.document().current_url());
    if window.has_listener("popstate") {
        let state = Held::new(super::history::History::of(&window).state(window.main_realm()).unwrap_or(Value::NULL));
        dispatch(&window, &Gc::new(PopStateEvent { base: Event::new("popstate", EventInit::PLAIN), state }));
    }
    if window.is_active() {
        scroll_to_entry(frame);
    }
    if old_url.fragment() != new_url.fragment() {
        window.clone().queue_task(move || {
            let base = Event::new("hashchange", EventInit::PLAIN);
            dispatch(&window, &Gc::new(HashChangeEvent { base, old_url: old_url.into(), new_url: new_url.into() }));
        });
    }
}

/// <https://html.spec.whatwg.org/#apply-the-history-step>. Does nothing if there is no such step.
pub fn traverse_to(page: &Page, index: usize) {
    let main = &page.main_frame;
    let target = page.history.steps.borrow().get(index).and_then(|step| step.entries.get(&main.id).cloned());
    let target = target.filter(|target| !Rc::ptr_eq(target, &shown_entry(main)));
    if target.is_none_or(|target| api::allows_traversal(main, &target, move |main| apply_step(&main.page(), index))) {
        apply_step(page, index);
    }
}

/// Goes to another entry of the frame's document.
fn show_entry(frame: &Rc<Frame>, entry: Rc<Entry>) {
    save_scroll(frame);
    let old_url = shown_entry(frame).url.clone();
    frame.state.get::<Shown>().0.replace(Some(entry.clone()));
    show_url(frame, &entry.url);
    api::entry_changed(frame, HistoryMode::Traverse);
    announce_entry(frame, old_url);
}

fn apply_step(page: &Page, index: usize) {
    let Some(step) = page.history.steps.borrow().get(index).cloned() else { return };
    page.history.index.set(index);
    let allows_traversal = |frame: &Frame, target: &Rc<Entry>| {
        let resumed = target.clone();
        api::allows_traversal(frame, target, move |frame| show_entry(frame, resumed))
    };
    let mut pending = vec![page.main_frame.clone()];
    while let Some(frame) = pending.pop() {
        let shown = shown_entry(&frame);
        match step.entries.get(&frame.id).filter(|target| !Rc::ptr_eq(target, &shown)) {
            Some(target) if frame.owner().is_some() && !allows_traversal(&frame, target) => {}
            Some(target) if !target.shares_document(&shown) => {
                super::navigate(&frame, target.navigation());
                continue;
            }
            Some(target) => show_entry(&frame, target.clone()),
            None => {}
        }
        pending.extend(frame.children());
    }
}
