//! <https://html.spec.whatwg.org/#navigation-api>
//!
//! The rest of navigation tells this module what it is about to do and what it has done. Neither costs anything in a
//! window whose script has not read `navigation`.

mod entry;
mod event;
mod methods;
mod ongoing;

use std::collections::HashMap;

pub(super) use entry::EntryData;
use entry::NavigationHistoryEntry;
use event::{NavigateEvent, NavigationCurrentEntryChangeEvent};
use methods::Tracker;
use ongoing::NavigationTransition;
pub(super) use ongoing::{abort, allows_download, allows_navigation, allows_state_change, allows_traversal};

use super::HistoryMode;
use super::session_history::shown_entry;
use crate::browser::Frame;
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;

/// What the navigate event tells of a navigation, besides its request.
#[derive(Clone, Default)]
pub struct Details {
    /// The link, form or submit button.
    pub source: Option<Gc<Element>>,
    pub form_data: Option<Gc<crate::html::forms::FormData>>,
    /// It adds an entry even for the URL that is shown.
    pub(super) must_push: bool,
}

#[derive(Enumeration, Clone, Copy, PartialEq)]
enum NavigationType {
    Push,
    Replace,
    Reload,
    Traverse,
}

impl From<HistoryMode> for NavigationType {
    fn from(mode: HistoryMode) -> NavigationType {
        match mode {
            HistoryMode::Auto => NavigationType::Push,
            HistoryMode::Replace => NavigationType::Replace,
            HistoryMode::Reload => NavigationType::Reload,
            HistoryMode::Traverse => NavigationType::Traverse,
        }
    }
}

#[derive(Native)]
struct Navigation {
    base: EventTarget,
    window: Gc<Window>,
    entries: RefCell<Vec<Gc<NavigationHistoryEntry>>>,
    current: RefCell<Option<Gc<NavigationHistoryEntry>>>,
    ongoing: RefCell<Option<Gc<NavigateEvent>>>,
    transition: RefCell<Option<Gc<NavigationTransition>>>,
    /// Of the call of `navigate` or `reload` that is running.
    upcoming: RefCell<Option<Gc<Tracker>>>,
    /// By the slot of the entry that each goes to.
    traversals: RefCell<HashMap<u64, Gc<Tracker>>>,
}

impl Navigation {
    /// `None` unless the frame's window has one that shows entries and fires events.
    fn of(frame: &Frame) -> Option<Gc<Navigation>> {
        frame.window().attachment::<Navigation>("navigation").filter(|navigation| navigation.frame().is_some())
    }

    /// `None` if <https://html.spec.whatwg.org/#has-entries-and-events-disabled>
    fn frame(&self) -> Option<Rc<Frame>> {
        self.window.frame().filter(|frame| !frame.loading.is_initial.get() && self.window.origin.is_tuple())
    }

    /// Reads the session history again, and returns the entries that have left it.
    fn refresh(&self) -> Vec<Gc<NavigationHistoryEntry>> {
        let Some(frame) = self.frame() else { return Vec::new() };
        let (shown, mut old) = (shown_entry(&frame), self.entries.take());
        for (index, entry) in frame.page().history.same_origin_run(&frame).into_iter().enumerate() {
            let known = old.iter().position(|known| Rc::ptr_eq(&known.entry, &entry)).map(|place| old.remove(place));
            let own = known.unwrap_or_else(|| NavigationHistoryEntry::new(&self.window, entry));
            own.index.set(index as i32);
            if Rc::ptr_eq(&own.entry, &shown) {
                self.current.replace(Some(own.clone()));
            }
            self.entries.borrow_mut().push(own);
        }
        old.iter().for_each(|gone| gone.index.set(-1));
        old
    }

    fn find(&self, picks: impl Fn(&EntryData) -> bool) -> Option<Gc<NavigationHistoryEntry>> {
        self.entries.borrow().iter().find(|own| picks(&own.entry.api)).cloned()
    }

    fn neighbour(&self, step: i32) -> Option<Gc<NavigationHistoryEntry>> {
        self.entries.borrow().get(usize::try_from(self.current_entry()?.index.get() + step).ok()?).cloned()
    }
}

/// <https://html.spec.whatwg.org/#update-the-navigation-api-entries-for-a-same-document-navigation>
pub(super) fn entry_changed(frame: &Frame, mode: HistoryMode) {
    let Some(this) = Navigation::of(frame) else { return };
    let (from, gone) = (this.current_entry(), this.refresh());
    let event = this.ongoing.borrow().clone().filter(|event| !event.is_committed.replace(true));
    event.iter().for_each(|event| this.note_commit(event));
    from.into_iter().for_each(|from| NavigationCurrentEntryChangeEvent::fire(&this, Some(mode.into()), from));
    gone.iter().for_each(|entry| _ = Event::fire(entry, "dispose", EventInit::PLAIN));
    event.into_iter().for_each(|event| Navigation::run_handlers(&this, event));
}

#[derive(Native)]
struct NavigationActivation {
    entry: Gc<NavigationHistoryEntry>,
    from: Option<Gc<NavigationHistoryEntry>>,
    kind: NavigationType,
}

getters!(NavigationActivation, |arrival| { entry: &arrival.entry, from: arrival.from.as_ref(), navigationType: arrival.kind });

#[interface]
impl Navigation {
    fn entries(&self) -> Vec<Gc<NavigationHistoryEntry>> {
        self.frame().map(|_| self.entries.borrow().clone()).unwrap_or_default()
    }

    #[get]
    fn current_entry(&self) -> Option<Gc<NavigationHistoryEntry>> {
        self.frame().and(self.current.borrow().clone())
    }

    #[get]
    fn transition(&self) -> Option<Gc<NavigationTransition>> {
        self.transition.borrow().clone()
    }

    #[get]
    fn activation(&self) -> Option<Gc<NavigationActivation>> {
        let frame = self.frame()?;
        let (from, entry) = super::session_history::arrival(&frame)?;
        let show = |entry: Rc<super::session_history::Entry>| {
            self.find(|own| own.id == entry.api.id).unwrap_or_else(|| NavigationHistoryEntry::new(&self.window, entry))
        };
        let from = Some(from).filter(|from| from.url.origin() == self.window.origin);
        let kind = frame.loading.reached_by.get().into();
        Some(self.attached("activation", || NavigationActivation { entry: show(entry), from: from.map(show), kind }))
    }

    #[get]
    fn can_go_back(&self) -> bool {
        self.neighbour(-1).is_some()
    }

    #[get]
    fn can_go_forward(&self) -> bool {
        self.neighbour(1).is_some()
    }
}

extend!(Navigation, |members| {
    event_handlers(members, &["navigate", "navigatesuccess", "navigateerror", "currententrychange"]);
});

#[interface]
impl Window {
    #[get]
    fn navigation(this: Gc<Self>) -> Gc<Navigation> {
        this.attached("navigation", || {
            let (base, entries, current, ongoing, transition, upcoming, traversals) = Default::default();
            let navigation =
                Navigation { base, window: this.clone(), entries, current, ongoing, transition, upcoming, traversals };
            navigation.refresh();
            navigation
        })
    }
}

extend!(Window, |members| members.replaceable("navigation"));
