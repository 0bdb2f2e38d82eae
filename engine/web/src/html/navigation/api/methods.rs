//! <https://html.spec.whatwg.org/#navigation-api-initiating-navigations>

use super::Navigation;
use super::entry::{NavigationHistoryEntry, State};
use super::event::NavigationCurrentEntryChangeEvent;
use crate::browser::{Frame, Milestone};
use crate::crypto::uuid_of_serial;
use crate::html::navigation::{self, HistoryMode};
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::webidl::require;

#[derive(Enumeration, Default, PartialEq)]
pub(super) enum NavigationHistoryBehavior {
    #[default]
    Auto,
    Push,
    Replace,
}

#[derive(Dictionary)]
pub(super) struct NavigationOptions {
    pub info: Option<Held>,
}

#[derive(Dictionary)]
pub(super) struct NavigationReloadOptions {
    pub base: NavigationOptions,
    pub state: Option<Held>,
}

#[derive(Dictionary)]
pub(super) struct NavigationNavigateOptions {
    pub base: NavigationReloadOptions,
    pub history: NavigationHistoryBehavior,
}

#[derive(Dictionary)]
struct NavigationUpdateCurrentEntryOptions {
    #[member(required)]
    state: Held,
}

/// The promises that a method has returned: <https://html.spec.whatwg.org/#navigation-api-method-tracker>
#[derive(Native)]
#[native(hidden)]
pub(super) struct Tracker {
    pub committed: Held<Promise>,
    pub finished: Held<Promise>,
    pub info: Held,
    pub state: RefCell<State>,
}

impl Tracker {
    pub fn new(realm: Realm, info: Option<Held>) -> Gc<Tracker> {
        let [committed, finished] = [(); 2].map(|()| Held::new(Promise::new(realm)));
        finished.get().mark_handled();
        Gc::new(Tracker { committed, finished, info: info.unwrap_or_default(), state: RefCell::default() })
    }

    pub fn reject(&self, error: &Throw) {
        let error = Throw::value(error.to_value(self.committed.get().realm()));
        [&self.committed, &self.finished].into_iter().for_each(|promise| promise.get().reject(&error));
    }

    /// The method's result, once it has started a navigation or failed to.
    fn result(&self, realm: Realm, start: Result<()>) -> Object {
        start.unwrap_or_else(|error| self.reject(&error));
        Object::new(realm).with(realm, "committed", self.committed.get()).with(realm, "finished", self.finished.get())
    }
}

pub(super) fn aborted() -> Throw {
    Throw::dom("AbortError", "Navigation was aborted")
}

impl Navigation {
    fn active_frame(&self) -> Result<Rc<Frame>> {
        let frame = self.window.frame().filter(|frame| !frame.loading.is_unloading.get());
        frame.ok_or_else(|| Throw::dom("InvalidStateError", "The document is not fully active, or is unloading."))
    }

    /// The navigate event takes the tracker. If none is fired, nothing will settle its promises.
    fn start(
        &self,
        realm: Realm,
        tracker: &Gc<Tracker>,
        state: Option<Held>,
        go: impl FnOnce(&Rc<Frame>),
    ) -> Result<()> {
        if let Some(state) = state {
            tracker.state.replace(Some(Rc::new(Serialized::for_storage(realm, state.get())?)));
        }
        let frame = self.active_frame()?;
        self.upcoming.replace(self.frame().map(|_| tracker.clone()));
        go(&frame);
        self.upcoming.take().map_or(Ok(()), |_| Err(aborted()))
    }

    /// <https://html.spec.whatwg.org/#performing-a-navigation-api-traversal>
    fn traverse(
        this: Gc<Self>,
        realm: Realm,
        target: Option<Gc<NavigationHistoryEntry>>,
        options: NavigationOptions,
    ) -> Object {
        let tracker = Tracker::new(realm, options.info);
        let missing = || Throw::dom("InvalidStateError", "There is no such entry.");
        let (frame, target) = match this.active_frame().and_then(|frame| Ok((frame, target.ok_or_else(missing)?))) {
            Ok(found) => found,
            Err(error) => return tracker.result(realm, Err(error)),
        };
        if this.current_entry().as_ref() == Some(&target) {
            [&tracker.committed, &tracker.finished].into_iter().for_each(|promise| promise.get().resolve(&target));
            return tracker.result(realm, Ok(()));
        }
        let slot = target.entry.api.slot.get();
        let tracked = this.traversals.borrow_mut().entry(slot).or_insert(tracker.clone()).clone();
        if tracked == tracker {
            this.window.clone().queue_task(move || {
                let page = frame.page();
                page.history
                    .nearest_step(&frame, slot)
                    .into_iter()
                    .for_each(|step| navigation::traverse_to(&page, step));
                let unclaimed = this.traversals.borrow_mut().remove(&slot);
                unclaimed.iter().for_each(|tracker| tracker.reject(&aborted()));
            });
        }
        tracked.result(realm, Ok(()))
    }
}

#[interface]
impl Navigation {
    fn navigate(&self, realm: Realm, url: &str, options: NavigationNavigateOptions) -> Object {
        let NavigationNavigateOptions { base: NavigationReloadOptions { base, state }, history } = options;
        let tracker = Tracker::new(realm, base.info);
        let start = || {
            let url = self
                .window
                .document()
                .parse_url(url)
                .ok_or_else(|| Throw::dom("SyntaxError", format!("Invalid URL '{url}'.")))?;
            require(url.scheme() != "javascript", "NotSupportedError", "A javascript: URL cannot be navigated to.")?;
            self.start(realm, &tracker, state.or(Some(Held::default())), |frame| {
                let is_early = frame.loading.milestone.get() < Milestone::Load && !self.window.has_been_activated();
                let replaces = history == NavigationHistoryBehavior::Replace
                    || history == NavigationHistoryBehavior::Auto && is_early;
                let mut request = navigation::Navigation::from_window(url, &self.window);
                request.details.must_push = history == NavigationHistoryBehavior::Push;

                navigation::navigate(
                    frame,
                    request.with_history(if replaces { HistoryMode::Replace } else { HistoryMode::Auto }),
                );
            })
        };
        tracker.result(realm, start())
    }

    fn reload(&self, realm: Realm, options: NavigationReloadOptions) -> Object {
        let tracker = Tracker::new(realm, options.base.info);
        let start = self
            .start(realm, &tracker, options.state, |frame| drop(navigation::reload(frame, Some(self.window.clone()))));
        tracker.result(realm, start)
    }

    fn traverse_to(this: Gc<Self>, realm: Realm, key: &str, options: NavigationOptions) -> Object {
        Navigation::traverse(this.clone(), realm, this.find(|own| uuid_of_serial(own.slot.get()) == key), options)
    }

    fn back(this: Gc<Self>, realm: Realm, options: NavigationOptions) -> Object {
        Navigation::traverse(this.clone(), realm, this.neighbour(-1), options)
    }

    fn forward(this: Gc<Self>, realm: Realm, options: NavigationOptions) -> Object {
        Navigation::traverse(this.clone(), realm, this.neighbour(1), options)
    }

    fn update_current_entry(this: Gc<Self>, realm: Realm, options: NavigationUpdateCurrentEntryOptions) -> Result<()> {
        let current =
            this.current_entry().ok_or_else(|| Throw::dom("InvalidStateError", "There is no current entry."))?;
        current.entry.api.state.replace(Some(Rc::new(Serialized::for_storage(realm, options.state.get())?)));
        NavigationCurrentEntryChangeEvent::fire(&this, None, current);
        Ok(())
    }
}
