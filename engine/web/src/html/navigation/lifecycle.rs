//! The end of a document's loading, and its unloading.

use super::events::{BeforeUnloadEvent, PageTransitionEvent};
use super::session_history;
use crate::browser::{self, BrowserEvent, DialogKind, Frame, Id, Milestone};
use crate::dom::ReadyState;
use crate::dom::events::dispatch_for_document;
use crate::event_loop::{self, GateHold, Spawned};
use crate::performance;
use crate::prelude::*;

/// Where a frame stands in loading documents.
pub struct Loading {
    /// Names the current document's load, and its request.
    pub loader: Cell<Id>,
    pub milestone: Cell<Milestone>,
    /// Whether the frame still shows the `about:blank` that it was made with.
    pub is_initial: Cell<bool>,
    /// The URL that could not be loaded, while an error page shows in its place.
    pub unreachable: RefCell<Option<Url>>,
    pub status: Cell<u16>,
    /// Zero if the load began at another origin.
    pub redirect_count: Cell<u32>,
    /// Whether that `about:blank` only stands in for a document that is on its way, and no script has reached for it.
    pub is_placeholder: Cell<bool>,
    pub(super) is_clients_navigation: Cell<bool>,
    pub reached_by: Cell<super::HistoryMode>,
    pub referrer: RefCell<Option<Url>>,
    pub last_modified: RefCell<Option<String>>,
    pub(super) navigation: Cell<Option<Spawned>>,
    pub(super) parent_hold: RefCell<Option<GateHold>>,
    pub(super) is_unloading: Cell<bool>,
    /// From after `pagehide` until the document is gone.
    pub(crate) is_hidden: Cell<bool>,
}

impl Default for Loading {
    fn default() -> Loading {
        Loading {
            loader: Cell::new(Id::next()),
            milestone: Cell::new(Milestone::Load),
            is_initial: Cell::new(true),
            unreachable: RefCell::default(),
            status: Cell::new(200),
            redirect_count: Cell::new(0),
            is_placeholder: Cell::new(false),
            is_clients_navigation: Cell::new(false),
            reached_by: Cell::new(super::HistoryMode::Auto),
            referrer: RefCell::default(),
            last_modified: RefCell::default(),
            navigation: Cell::default(),
            parent_hold: RefCell::default(),
            is_unloading: Cell::new(false),
            is_hidden: Cell::new(false),
        }
    }
}

impl Loading {
    /// Whether a navigation is under way that has not replaced the document yet.
    pub fn is_navigating(&self) -> bool {
        self.navigation.get().is_some()
    }

    pub(crate) fn is_unloading(&self) -> bool {
        self.is_unloading.get()
    }

    pub(crate) fn cancel_navigation(&self) -> bool {
        self.navigation.take().map(Spawned::cancel).is_some()
    }

    /// Stops delaying the load event of the parent's document.
    pub(crate) fn release_parent(&self) {
        self.parent_hold.take();
    }
}

impl Document {
    pub(crate) fn advance_to(&self, state: ReadyState) {
        if self.ready_state.replace(state) != state {
            Event::fire(&node(self.id), "readystatechange", EventInit::PLAIN);
        }
    }
}

/// <https://html.spec.whatwg.org/#the-end>, from after the deferred scripts.
pub(crate) async fn finish_loading(window: Gc<Window>) {
    let document = window.document();
    let reach = |milestone| window.frame().into_iter().for_each(|frame| frame.reach(milestone));
    performance::note(&window, "domContentLoadedEventStart");
    Event::fire(&document, "DOMContentLoaded", EventInit::BUBBLES);
    performance::note(&window, "domContentLoadedEventEnd");
    window.frame().inspect(|frame| session_history::scroll_to_entry(frame));
    let offset_when_parsed = crate::cssom_view::last_scroll_offset(document.id);
    reach(Milestone::DomContentLoaded);
    loop {
        event_loop::next_task().await;
        // Styles may name images and fonts to wait for, and are what the transitions that `load` causes start from.
        crate::css::update_style(document.id);
        crate::font_loading::FontFaceSet::of(&window).find_wanted();
        if document.load_gate.is_open() {
            break;
        }
        document.load_gate.opened().await;
    }
    window.frame().inspect(|frame| session_history::finish_scrolling(frame, offset_when_parsed));
    performance::note(&window, "domComplete");
    document.advance_to(ReadyState::Complete);
    performance::note(&window, "loadEventStart");
    dispatch_for_document(&window, &Gc::new(Event::new("load", EventInit::PLAIN)));
    performance::note(&window, "loadEventEnd");
    window.frame().inspect(|frame| session_history::restore_forms(frame));
    PageTransitionEvent::fire(&window, "pageshow");
    let Some(frame) = window.frame() else { return };
    super::refresh::start(&window);
    frame.reach(Milestone::Load);
    if let Some(owner) = frame.owner().filter(|_| !frame.loading.is_navigating()) {
        let _hold = frame.loading.parent_hold.take();
        Event::fire(&owner, "load", EventInit::PLAIN);
    }
}

/// Fires `beforeunload` in a frame and those below it, and asks the client if a page wants to stay.
pub fn may_unload(frame: &Rc<Frame>) -> bool {
    frame.inclusive_descendants().iter().filter(|frame| frame.window().has_listener("beforeunload")).all(|frame| {
        let event = Gc::new(BeforeUnloadEvent {
            base: Event::new("beforeunload", EventInit::CANCELABLE),
            return_value: RefCell::default(),
        });
        let was_unloading = frame.loading.is_unloading.replace(true);
        let wants_to_stay = !dispatch_for_document(&frame.window(), &event) || !event.return_value.borrow().is_empty();
        frame.loading.is_unloading.set(was_unloading);
        // Only a page that the user has touched may hold them up.
        let may_ask = frame.window().is_active() && frame.window().has_been_activated();
        !(wants_to_stay && may_ask)
            || frame.show_dialog(DialogKind::BeforeUnload, String::new(), String::new()).is_some()
    })
}

/// <https://html.spec.whatwg.org/#unload-a-document>, with the frames below it.
pub(crate) fn unload(frame: &Rc<Frame>) {
    let window = frame.window();
    if !frame.loading.is_unloading.replace(true) {
        PageTransitionEvent::fire(&window, "pagehide");
        frame.loading.is_hidden.set(true);
        Event::fire(&window.document(), "visibilitychange", EventInit::BUBBLES);
        dispatch_for_document(&window, &Gc::new(Event::new("unload", EventInit::PLAIN)));
    }
    frame.children().iter().for_each(|child| frame.detach_child(child));
    crate::html::parser::abort(&window.document());
    if window.is_active() {
        window.deactivate();
        browser::emit(BrowserEvent::DocumentUnloaded(frame));
    }
    frame.loading.is_unloading.set(false);
    frame.loading.is_hidden.set(false);
}
