//! Waits until an element is ready for an action, and tells the log why it is not.

use tine_web::event_loop::Watch;

use crate::prelude::*;
use crate::states::State;

pub(super) struct Action<'a> {
    pub progress: &'a Progress,
    pub locator: &'a Locator,
    name: String,
    states: &'a [State],
    is_forced: bool,
    /// The element of the last attempt.
    found: Cell<Option<NodeId>>,
}

impl<'a> Action<'a> {
    /// One that is forced does not wait for its `states`.
    pub fn new(
        progress: &'a Progress,
        locator: &'a Locator,
        name: &str,
        states: &'a [State],
        is_forced: bool,
    ) -> Action<'a> {
        locator.announce(progress);
        let states = if is_forced { &[] } else { states };
        Action { progress, locator, name: name.into(), states, is_forced, found: Cell::new(None) }
    }

    pub fn on_trial(self) -> Action<'a> {
        Action { name: self.name + " action (trial run)", ..self }
    }

    fn title(&self) -> String {
        if self.name.ends_with(')') { self.name.clone() } else { format!("{} action", self.name) }
    }

    pub fn wanted(&self) -> String {
        let names: Vec<&str> = self.states.iter().map(|state| state.name()).collect();
        match &names[..] {
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            _ => names.concat(),
        }
    }

    pub fn note_failure(&self, reason: &str) {
        self.progress.log(format!("  {reason}"));
        self.progress.log(format!("retrying {}", self.title()));
        self.progress.note_failed_attempt();
    }

    pub fn has_states(&self, element: NodeId) -> Result<bool> {
        for state in self.states {
            if !state.read(element)?.0 {
                self.note_failure(&format!("element is not {}", state.name()));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Waits until there is an element in the states, for which `accept` gives something.
    pub async fn wait<T>(&self, mut accept: impl FnMut(NodeId) -> Result<Option<T>>) -> Result<T> {
        let progress = self.progress;
        let attempt = || {
            let Some(element) = self.locator.resolve_again(progress, self.found.get())? else { return Ok(None) };
            if self.found.replace(Some(element)).is_none() && !self.name.is_empty() {
                progress.log(format!("attempting {}", self.title()));
            }
            if !self.states.is_empty() {
                progress.log(format!("  waiting for element to be {}", self.wanted()));
            }
            if self.has_states(element)? { accept(element) } else { Ok(None) }
        };
        if self.is_forced {
            progress.retry(Watch::Page, attempt).await
        } else {
            progress.retry_when_clear(Watch::Page, attempt).await
        }
    }

    pub async fn element(&self) -> Result<Gc<Node>> {
        self.wait(|element| Ok(Some(node(element)))).await
    }
}

/// For an action that needs only that the element is in a document.
pub(super) async fn attached(progress: &Progress, locator: &Locator) -> Result<Gc<Node>> {
    Action::new(progress, locator, "", &[], false).element().await
}
