//! <https://html.spec.whatwg.org/#the-history-interface>

use std::rc::Weak;

use url::Position;

use super::HistoryMode;
use super::session_history::{Entry, shown_entry, traverse_to, update_entry};
use crate::browser::Frame;
use crate::browser::Id;
use crate::event_loop;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

#[derive(Native)]
pub struct History {
    window: Gc<Window>,
    /// The state as script has seen it, and the entry that it came from.
    state: RefCell<Option<Held>>,
    state_entry: RefCell<Weak<Entry>>,
}

/// <https://html.spec.whatwg.org/#can-have-its-url-rewritten>
pub(super) fn can_rewrite(current: &Url, target: &Url) -> bool {
    let fixed = match current.scheme() {
        "http" | "https" => Position::BeforePath,
        "file" => Position::AfterPath,
        _ => Position::AfterQuery,
    };
    current[..fixed] == target[..fixed]
}

impl History {
    pub(super) fn of(window: &Gc<Window>) -> Gc<History> {
        window.attached("history", || History {
            window: window.clone(),
            state: RefCell::default(),
            state_entry: RefCell::default(),
        })
    }

    fn frame(&self) -> Result<Rc<Frame>> {
        let message = "May not use a History object associated with a Document that is not fully active";
        self.window.frame().ok_or_else(|| Throw::dom("SecurityError", message))
    }

    fn change_state(&self, realm: Realm, state: Value, url: Option<Nullable<String>>, mode: HistoryMode) -> Result<()> {
        let (frame, document) = (self.frame()?, self.window.document());
        let state = Rc::new(Serialized::for_storage(realm, state)?);
        let current = document.current_url();
        let url = match url.and_then(|url| url.0).filter(|url| !url.is_empty()) {
            None => current,
            Some(text) => document.parse_url(&text).filter(|url| can_rewrite(&current, url)).ok_or_else(|| {
                let message = format!(
                    "A history state object with URL '{text}' cannot be created in a document with URL '{current}'."
                );
                Throw::dom("SecurityError", message)
            })?,
        };
        if super::api::allows_state_change(&frame, &url, &state, mode) {
            update_entry(&frame, url, Some(state), mode);
        }
        Ok(())
    }
}

#[interface]
impl History {
    #[get]
    fn length(&self) -> Result<usize> {
        Ok(self.frame()?.page().history.length())
    }

    #[get]
    fn scroll_restoration(&self) -> Result<&'static str> {
        Ok(if shown_entry(&*self.frame()?).restores_scroll.get() { "auto" } else { "manual" })
    }

    #[set]
    fn set_scroll_restoration(&self, mode: &str) -> Result<()> {
        if matches!(mode, "auto" | "manual") {
            shown_entry(&*self.frame()?).restores_scroll.set(mode == "auto");
        }
        Ok(())
    }

    #[get]
    pub(super) fn state(&self, realm: Realm) -> Result<Value> {
        let entry = shown_entry(&*self.frame()?);
        let restore = || entry.state.as_ref().map_or(Ok(Value::NULL), |state| state.restore(realm));
        if realm.world() != tine_js::World::MAIN {
            return restore();
        }
        if !self.state_entry.replace(Rc::downgrade(&entry)).ptr_eq(&Rc::downgrade(&entry)) {
            self.state.replace(Some(Held::new(restore()?)));
        }
        Ok(self.state.borrow().as_ref().map_or(Value::NULL, Held::get))
    }

    fn go(&self, delta: Option<i32>) -> Result<()> {
        let frame = self.frame()?;
        let (page, delta) = (frame.page(), delta.unwrap_or(0) as isize);
        if delta == 0 {
            super::reload(&frame, Some(self.window.clone()));
            return Ok(());
        }
        // Chromium counts from the step that was current at the call, and lets a click's later navigation win.
        let (called_at, was_navigating) = (Id::next(), frame.loading.is_navigating());
        event_loop::queue_task(move || {
            let is_overtaken =
                !was_navigating && frame.loading.is_navigating() && frame.window().user_activation().is_active();
            let index = page.history.index_before(called_at).checked_add_signed(delta);
            if let Some(index) = index.filter(|_| !page.is_closed() && !is_overtaken) {
                traverse_to(&page, index);
            }
        });
        Ok(())
    }

    fn back(&self) -> Result<()> {
        self.go(Some(-1))
    }

    fn forward(&self) -> Result<()> {
        self.go(Some(1))
    }

    fn push_state(&self, realm: Realm, state: Value, _title: &str, url: Option<Nullable<String>>) -> Result<()> {
        self.change_state(realm, state, url, HistoryMode::Auto)
    }

    fn replace_state(&self, realm: Realm, state: Value, _title: &str, url: Option<Nullable<String>>) -> Result<()> {
        self.change_state(realm, state, url, HistoryMode::Replace)
    }
}

#[interface]
impl Window {
    #[get]
    fn history(this: Gc<Self>) -> Gc<History> {
        History::of(&this)
    }
}
