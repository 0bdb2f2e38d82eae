//! <https://html.spec.whatwg.org/#the-navigateevent-interface>

use super::entry::{NavigationHistoryEntry, State, restore};
use super::methods::{NavigationHistoryBehavior, NavigationNavigateOptions, Tracker};
use super::{Navigation, NavigationType};
use crate::crypto::uuid_of_serial;
use crate::dom::events::{AbortSignal, dispatch};
use crate::html::forms::FormData;
use crate::html::navigation::fragment::scroll_to_fragment;
use crate::html::navigation::history::can_rewrite;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::webidl::require;

#[derive(Native)]
pub(super) struct NavigationDestination {
    pub url: RefCell<Url>,
    /// Of a traversal.
    pub entry: Option<Gc<NavigationHistoryEntry>>,
    pub state: RefCell<State>,
    pub is_same_document: bool,
}

#[interface]
impl NavigationDestination {
    fn get_state(&self, realm: Realm) -> Result<Value> {
        restore(realm, &self.state)
    }
}

getters!(NavigationDestination, |destination| {
    url: destination.url.borrow().as_str(),
    key: destination.entry.as_ref().map(|own| own.key()).unwrap_or_default(),
    id: destination.entry.as_ref().map(|own| uuid_of_serial(own.entry.api.id)).unwrap_or_default(),
    index: destination.entry.as_ref().map_or(-1, |own| own.index.get()),
    sameDocument: destination.is_same_document,
});

#[derive(Dictionary, Trace)]
pub(super) struct NavigateEventInit {
    pub base: EventInit,
    #[member(default = NavigationType::Push)]
    pub navigation_type: NavigationType,
    #[member(required)]
    pub destination: Gc<NavigationDestination>,
    pub can_intercept: bool,
    pub user_initiated: bool,
    pub hash_change: bool,
    #[member(required)]
    pub signal: Gc<AbortSignal>,
    pub form_data: Nullable<Gc<FormData>>,
    pub download_request: Nullable<String>,
    pub info: Held,
    pub source_element: Nullable<Gc<Element>>,
}

#[derive(Enumeration, Clone, Copy, PartialEq)]
enum Behavior {
    AfterTransition,
    Manual,
}

#[derive(Dictionary)]
struct NavigationInterceptOptions {
    precommit_handler: Option<Callback>,
    handler: Option<Callback>,
    focus_reset: Option<Behavior>,
    scroll: Option<Behavior>,
}

/// What the listeners have asked for.
#[derive(Trace, Default)]
pub(super) struct Interception {
    pub is_asked: Cell<bool>,
    pub precommit_handlers: RefCell<Vec<Callback>>,
    pub handlers: RefCell<Vec<Callback>>,
    pub keeps_focus: Cell<bool>,
    pub keeps_scroll: Cell<bool>,
    has_scrolled: Cell<bool>,
}

#[derive(Native)]
pub(super) struct NavigateEvent {
    base: Event,
    pub details: NavigateEventInit,
    pub kind: Cell<NavigationType>,
    info: RefCell<Option<Held>>,
    pub interception: Interception,
    pub is_committed: Cell<bool>,
    pub tracker: RefCell<Option<Gc<Tracker>>>,
    /// `None` for an event that script made.
    window: Option<Gc<Window>>,
}

impl NavigateEvent {
    pub fn new(base: Event, details: NavigateEventInit, window: Option<Gc<Window>>) -> NavigateEvent {
        let (info, interception, is_committed, tracker) = Default::default();
        NavigateEvent {
            base,
            kind: details.navigation_type.into(),
            details,
            info,
            interception,
            is_committed,
            tracker,
            window,
        }
    }

    /// <https://html.spec.whatwg.org/#navigateevent-perform-shared-checks>
    fn live_window(&self) -> Result<&Gc<Window>> {
        let window = self.window.as_ref().ok_or_else(|| Throw::dom("SecurityError", "The event is not trusted."))?;
        require(window.is_active() && !self.default_prevented(), "InvalidStateError", "The navigation was canceled.")?;
        Ok(window)
    }
}

#[interface]
impl NavigateEvent {
    #[constructor]
    fn construct(kind: &str, init: NavigateEventInit) -> NavigateEvent {
        NavigateEvent::new(Event::untrusted(kind, init.base), init, None)
    }

    fn intercept(&self, options: NavigationInterceptOptions) -> Result<()> {
        self.live_window()?;
        require(self.details.can_intercept, "SecurityError", "This navigation cannot be intercepted.")?;
        require(self.current_target().is_some(), "InvalidStateError", "The event is not being dispatched.")?;
        let can_defer = options.precommit_handler.is_none() || self.details.base.cancelable;
        require(can_defer, "InvalidStateError", "A precommitHandler needs a cancelable event.")?;
        let asked = &self.interception;
        asked.is_asked.set(true);
        asked.precommit_handlers.borrow_mut().extend(options.precommit_handler);
        asked.handlers.borrow_mut().extend(options.handler);
        for (behavior, keeps) in [(options.focus_reset, &asked.keeps_focus), (options.scroll, &asked.keeps_scroll)] {
            behavior.into_iter().for_each(|behavior| keeps.set(behavior == Behavior::Manual));
        }
        Ok(())
    }

    pub fn scroll(&self) -> Result<()> {
        let document = self.live_window()?.document();
        let may_scroll = self.interception.is_asked.get()
            && self.is_committed.get()
            && !self.interception.has_scrolled.replace(true);
        require(
            may_scroll,
            "InvalidStateError",
            "scroll() may be called once, after an intercepted navigation commits.",
        )?;
        match self.kind.get() {
            NavigationType::Reload => {}
            NavigationType::Traverse => document
                .frame()
                .iter()
                .for_each(|frame| crate::html::navigation::session_history::scroll_to_entry(frame)),
            _ if document.current_url().fragment().is_some() => scroll_to_fragment(&document),
            _ => crate::cssom_view::scroll_to_top(document.id),
        }
        Ok(())
    }
}

getters!(NavigateEvent, |event| {
    navigationType: event.kind.get(),
    destination: &event.details.destination,
    canIntercept: event.details.can_intercept,
    userInitiated: event.details.user_initiated,
    hashChange: event.details.hash_change,
    signal: &event.details.signal,
    formData: event.details.form_data.clone(),
    downloadRequest: event.details.download_request.clone(),
    info: event.info.borrow().as_ref().unwrap_or(&event.details.info).get(),
    hasUAVisualTransition: false,
    sourceElement: event.details.source_element.clone(),
});

#[derive(Native)]
pub(super) struct NavigationPrecommitController {
    pub event: Gc<NavigateEvent>,
}

impl NavigationPrecommitController {
    fn waiting_window(&self) -> Result<&Gc<Window>> {
        require(!self.event.is_committed.get(), "InvalidStateError", "The navigation has already committed.")?;
        self.event.live_window()
    }
}

#[interface]
impl NavigationPrecommitController {
    fn redirect(&self, realm: Realm, url: &str, options: NavigationNavigateOptions) -> Result<()> {
        let (event, document) = (&self.event, self.waiting_window()?.document());
        let is_new = matches!(event.kind.get(), NavigationType::Push | NavigationType::Replace);
        require(is_new, "InvalidStateError", "Only a push or a replace can be redirected.")?;
        let url =
            document.parse_url(url).ok_or_else(|| Throw::dom("SyntaxError", format!("'{url}' is not a valid URL.")))?;
        require(can_rewrite(&document.current_url(), &url), "SecurityError", "The document cannot have this URL.")?;
        if let Some(state) = options.base.state {
            event.details.destination.state.replace(Some(Rc::new(Serialized::for_storage(realm, state.get())?)));
        }
        match options.history {
            NavigationHistoryBehavior::Auto => {}
            NavigationHistoryBehavior::Push => event.kind.set(NavigationType::Push),
            NavigationHistoryBehavior::Replace => event.kind.set(NavigationType::Replace),
        }
        event.details.destination.url.replace(url);
        options.base.base.info.into_iter().for_each(|info| drop(event.info.replace(Some(info))));
        Ok(())
    }

    fn add_handler(&self, handler: Callback) -> Result<()> {
        self.waiting_window().map(|_| self.event.interception.handlers.borrow_mut().push(handler))
    }
}

#[derive(Dictionary)]
struct NavigationCurrentEntryChangeEventInit {
    base: EventInit,
    navigation_type: Nullable<NavigationType>,
    #[member(required)]
    from: Gc<NavigationHistoryEntry>,
}

#[derive(Native)]
pub(super) struct NavigationCurrentEntryChangeEvent {
    base: Event,
    kind: Option<NavigationType>,
    from: Gc<NavigationHistoryEntry>,
}

impl NavigationCurrentEntryChangeEvent {
    pub fn fire(target: &Gc<Navigation>, kind: Option<NavigationType>, from: Gc<NavigationHistoryEntry>) {
        dispatch(target, &Gc::new(Self { base: Event::new("currententrychange", EventInit::PLAIN), kind, from }));
    }
}

#[interface]
impl NavigationCurrentEntryChangeEvent {
    #[constructor]
    fn construct(kind: &str, init: NavigationCurrentEntryChangeEventInit) -> Self {
        Self { base: Event::untrusted(kind, init.base), kind: init.navigation_type.0, from: init.from }
    }
}

getters!(NavigationCurrentEntryChangeEvent, |event| { navigationType: event.kind, from: &event.from });
