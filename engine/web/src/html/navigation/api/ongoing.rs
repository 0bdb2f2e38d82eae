//! A navigation from its event to its end: <https://html.spec.whatwg.org/#inner-navigate-event-firing-algorithm>
//!
//! Each `allows_` function returns whether the caller is to go on with the navigation.

use url::Position;

use super::entry::{NavigationHistoryEntry, State};
use super::event::{NavigateEvent, NavigateEventInit, NavigationDestination, NavigationPrecommitController};
use super::methods::{Tracker, aborted};
use super::{Navigation, NavigationType};
use crate::browser::Frame;
use crate::dom::events::{AbortSignal, dispatch};
use crate::html::error_event::ErrorEvent;
use crate::html::focus;
use crate::html::navigation::history::can_rewrite;
use crate::html::navigation::session_history::{self, Entry, shown_entry};
use crate::html::navigation::{self, HistoryMode};
use crate::html::script::{self, ErrorPlace};
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

#[derive(Native)]
pub(super) struct NavigationTransition {
    kind: NavigationType,
    from: Gc<NavigationHistoryEntry>,
    to: Gc<NavigationDestination>,
    promises: Gc<Tracker>,
    /// If the focus is still here at the end, nothing has moved it on purpose.
    focused: Option<Gc<Element>>,
}

getters!(NavigationTransition, |transition| {
    navigationType: transition.kind,
    from: &transition.from,
    to: &transition.to,
    committed: transition.promises.committed.get(),
    finished: transition.promises.finished.get(),
});

/// Does the navigation within the document, for an event that was intercepted.
type Commit = Box<dyn FnOnce(&Rc<Frame>, &NavigateEvent)>;

impl Navigation {
    /// The event for a navigation that has nothing special.
    fn propose(&self, kind: NavigationType, url: &Url, state: State, is_same_document: bool) -> NavigateEventInit {
        let current = self.window.document().current_url();
        let differs_in_fragment =
            url[..Position::AfterQuery] == current[..Position::AfterQuery] && url.fragment() != current.fragment();
        NavigateEventInit {
            base: EventInit::CANCELABLE,
            navigation_type: kind,
            destination: Gc::new(NavigationDestination {
                url: url.clone().into(),
                entry: None,
                state: state.into(),
                is_same_document,
            }),
            can_intercept: can_rewrite(&current, url),
            user_initiated: false,
            hash_change: is_same_document && differs_in_fragment,
            signal: Gc::new(AbortSignal::default()),
            form_data: Nullable(None),
            download_request: Nullable(None),
            info: Held::default(),
            source_element: Nullable(None),
        }
    }

    fn fire(
        this: &Gc<Navigation>,
        mut details: NavigateEventInit,
        tracker: Option<Gc<Tracker>>,
        commit: Commit,
    ) -> bool {
        Navigation::abort_all(this);
        details.info = tracker.as_ref().map(|tracker| tracker.info.clone()).unwrap_or_default();
        let event =
            Gc::new(NavigateEvent::new(Event::new("navigate", details.base), details, Some(this.window.clone())));
        event.tracker.replace(tracker);
        this.ongoing.replace(Some(event.clone()));
        if !dispatch(this, &event) {
            Navigation::end(this, &event, Err(aborted()));
        }
        let Some(from) = this.current_entry().filter(|_| this.is_ongoing(&event)) else { return false };
        if !event.interception.is_asked.get() {
            return true;
        }

        let (promises, focused) =
            (Tracker::new(this.window.main_realm(), None), focus::focused(&this.window.document()));
        promises.committed.get().mark_handled();
        let (kind, to) = (event.kind.get(), event.details.destination.clone());
        this.transition.replace(Some(Gc::new(NavigationTransition { kind, from, to, promises, focused })));
        let handlers = event.interception.precommit_handlers.take();
        let (navigation, waiting) = (this.clone(), event.clone());
        let go_on = move |outcome: Result<()>| match navigation.frame().filter(|_| navigation.is_ongoing(&waiting)) {
            Some(frame) if outcome.is_ok() => commit(&frame, &waiting),
            _ => Navigation::end(&navigation, &waiting, outcome),
        };
        match handlers.is_empty() {
            true => go_on(Ok(())),
            false => this.wait_for(handlers, Some(Gc::new(NavigationPrecommitController { event })), go_on),
        }
        false
    }

    fn is_ongoing(&self, event: &Gc<NavigateEvent>) -> bool {
        self.ongoing.borrow().as_ref() == Some(event)
    }

    /// Calls the handlers, and later `done`: when all their promises are fulfilled, or one is rejected.
    fn wait_for(
        &self,
        handlers: Vec<Callback>,
        controller: Option<Gc<NavigationPrecommitController>>,
        done: impl FnOnce(Result<()>) + 'static,
    ) {
        let (realm, left) = (self.window.main_realm(), Rc::new(Cell::new(handlers.len().max(1))));
        let done = Rc::new(Cell::new(Some(done)));
        let follow = |outcome: Result<Value>| {
            let (left, done) = (left.clone(), done.clone());
            Promise::settled(realm, outcome).then(move |outcome| {
                left.update(|left| left - 1);
                if outcome.is_err() || left.get() == 0 {
                    done.take().into_iter().for_each(|done| done(outcome.clone().map(drop)));
                }
            });
        };
        script::run(realm, || {
            let argument = controller.map(|controller| controller.to_js(realm));
            handlers
                .iter()
                .for_each(|handler| follow(handler.get().call(realm, Value::UNDEFINED, argument.as_slice())));
            handlers.is_empty().then(|| follow(Ok(Value::UNDEFINED)));
            Ok(Value::UNDEFINED)
        });
    }

    /// Those who wait for the ongoing navigation.
    fn trackers(&self, event: &NavigateEvent) -> Vec<Gc<Tracker>> {
        let of_transition = self.transition.borrow().as_ref().map(|transition| transition.promises.clone());
        event.tracker.borrow().iter().cloned().chain(of_transition).collect()
    }

    pub(super) fn note_commit(&self, event: &NavigateEvent) {
        let Some(current) = self.current_entry() else { return };
        current.entry.api.state.replace(event.details.destination.state.borrow().clone());
        event.tracker.borrow().iter().for_each(|tracker| tracker.committed.get().resolve(&current));
        self.transition().iter().for_each(|transition| transition.promises.committed.get().resolve(()));
    }

    pub(super) fn run_handlers(this: &Gc<Navigation>, event: Gc<NavigateEvent>) {
        let navigation = this.clone();
        this.wait_for(event.interception.handlers.take(), None, move |outcome| {
            if let Some(transition) = navigation.transition().filter(|_| navigation.is_ongoing(&event)) {
                navigation.settle_view(&event, &transition, outcome.is_ok());
            }
            Navigation::end(&navigation, &event, outcome);
        });
    }

    /// Moves the focus and the scroll position as a new document would have them.
    fn settle_view(&self, event: &NavigateEvent, transition: &NavigationTransition, has_succeeded: bool) {
        let document = self.window.document();
        if !event.interception.keeps_focus.get() && focus::focused(&document) == transition.focused {
            let has_autofocus = |&id: &NodeId| dom()[id].attribute(&local_name!("autofocus")).is_some();
            let delegate = dom().descendant_elements(document.id).find(has_autofocus);
            delegate.map_or_else(|| focus::blur(&document), focus::focus);
        }
        if has_succeeded && !event.interception.keeps_scroll.get() {
            // It refuses if a handler has scrolled already.
            let _ = event.scroll();
        }
    }

    /// Does nothing for an event that has been ended before.
    fn end(this: &Gc<Navigation>, event: &Gc<NavigateEvent>, outcome: Result<()>) {
        if this.ongoing.borrow_mut().take_if(|ongoing| ongoing == event).is_none() || !this.window.is_active() {
            return;
        }
        let (realm, trackers, transition) = (this.window.main_realm(), this.trackers(event), this.transition());
        match outcome.map_err(|error| Held::new(error.to_value(realm))) {
            Ok(()) => {
                event.tracker.borrow().iter().for_each(|tracker| tracker.finished.get().resolve(this.current_entry()));
                Event::fire(this, "navigatesuccess", EventInit::PLAIN);
                transition.iter().for_each(|transition| transition.promises.finished.get().resolve(()));
            }
            Err(error) => {
                if event.current_target().is_some() {
                    event.prevent_default();
                }
                AbortSignal::signal(&event.details.signal, error.get());
                trackers.iter().for_each(|tracker| tracker.reject(&Throw::Value(error.clone())));
                let message = format!("Uncaught {}", error.get().to_text(realm).unwrap_or_default());
                let report = ErrorEvent::uncaught(message, ErrorPlace::of(realm, error.get()), error.get());
                report.kind.replace("navigateerror".into());
                report.init.set(EventInit::PLAIN);
                dispatch(this, &Gc::new(report));
            }
        }
        this.transition.borrow_mut().take_if(|own| Some(&*own) == transition.as_ref());
    }

    /// A listener may start another navigation, which is then aborted too.
    fn abort_all(this: &Gc<Navigation>) {
        for event in std::iter::from_fn(|| this.ongoing.borrow().clone()) {
            Navigation::end(this, &event, Err(aborted()));
        }
    }
}

/// <https://html.spec.whatwg.org/#inform-the-navigation-api-about-aborting-navigation>
pub fn abort(frame: &Frame) {
    Navigation::of(frame).iter().for_each(Navigation::abort_all);
}

fn commit_with_state(state: State) -> Commit {
    Box::new(|frame, event| {
        let url = event.details.destination.url.borrow().clone();
        let mode = if event.kind.get() == NavigationType::Push { HistoryMode::Auto } else { HistoryMode::Replace };
        match event.kind.get() {
            NavigationType::Reload => super::entry_changed(frame, HistoryMode::Reload),
            _ if event.details.hash_change => session_history::navigate_to_fragment(frame, url, mode),
            _ => session_history::update_entry(frame, url, state, mode),
        }
    })
}

/// For a push, a replace or a reload. Those of the client and of other origins fire no event, unless they stay within
/// the document.
pub fn allows_navigation(frame: &Frame, request: &navigation::Navigation, is_same_document: bool) -> bool {
    let Some(this) = Navigation::of(frame).filter(|_| request.history != HistoryMode::Traverse) else { return true };
    if !is_same_document && request.initiator.as_ref().is_none_or(|source| source.origin != this.window.origin) {
        Navigation::abort_all(&this);
        return true;
    }
    let (tracker, details) = (this.upcoming.take(), &request.details);
    let keeps_state = is_same_document || request.history == HistoryMode::Reload;
    let given = tracker.as_ref().and_then(|tracker| tracker.state.borrow().clone());
    let state = given.or_else(|| shown_entry(frame).api.state.borrow().clone().filter(|_| keeps_state));
    let event = NavigateEventInit {
        user_initiated: request.initiator.is_none()
            || details.source.is_some() && this.window.user_activation().is_active(),
        form_data: Nullable(details.form_data.clone()),
        source_element: Nullable(details.source.clone()),
        ..this.propose(request.history.into(), &request.request.url, state.clone(), is_same_document)
    };
    let goes_on = Navigation::fire(&this, event, tracker, commit_with_state(None));
    if goes_on && request.history == HistoryMode::Reload {
        shown_entry(frame).api.state.replace(state);
    }
    goes_on
}

/// For `pushState` and `replaceState`.
pub fn allows_state_change(frame: &Frame, url: &Url, state: &Rc<Serialized>, mode: HistoryMode) -> bool {
    let Some(this) = Navigation::of(frame) else { return true };
    let event = NavigateEventInit { hash_change: false, ..this.propose(mode.into(), url, None, true) };
    Navigation::fire(&this, event, None, commit_with_state(Some(state.clone())))
}

pub fn allows_download(frame: &Frame, url: &Url, name: &str) -> bool {
    let Some(this) = Navigation::of(frame) else { return true };
    let event = NavigateEventInit {
        download_request: Nullable(Some(name.into())),
        ..this.propose(NavigationType::Push, url, None, false)
    };
    Navigation::fire(&this, event, None, commit_with_state(None))
}

/// `resume` goes on with a traversal that was intercepted.
pub fn allows_traversal(frame: &Frame, target: &Entry, resume: impl FnOnce(&Rc<Frame>) + 'static) -> bool {
    let Some(this) = Navigation::of(frame) else { return true };
    let Some(entry) = this.find(|own| own.id == target.api.id) else { return true };
    let (is_same_document, state) = (shown_entry(frame).shares_document(target), target.api.state.clone());
    let tracker = this.traversals.borrow_mut().remove(&target.api.slot.get());
    let plain = this.propose(NavigationType::Traverse, &target.url, None, is_same_document);
    let event = NavigateEventInit {
        base: EventInit { cancelable: is_same_document && frame.owner().is_none(), ..EventInit::PLAIN },
        destination: Gc::new(NavigationDestination {
            url: target.url.clone().into(),
            entry: Some(entry),
            state,
            is_same_document,
        }),
        can_intercept: is_same_document,
        ..plain
    };
    Navigation::fire(&this, event, tracker, Box::new(|frame, _| resume(frame)))
}
