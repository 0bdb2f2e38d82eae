//! <https://wicg.github.io/scheduling-apis/#sec-controlling-tasks>

use crate::dom::events::{AbortController, AbortSignal, dispatch};
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;
use crate::webidl::require;

/// The most urgent comes first.
#[derive(Enumeration, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskPriority {
    UserBlocking,
    #[default]
    UserVisible,
    Background,
}

#[derive(Native)]
pub struct TaskSignal {
    base: AbortSignal,
    priority: Cell<TaskPriority>,
    is_changing: Cell<bool>,
}

#[interface]
impl TaskSignal {
    #[get]
    pub fn priority(&self) -> TaskPriority {
        self.priority.get()
    }
}

extend!(TaskSignal, |members| event_handlers(members, &["prioritychange"]));

#[derive(Native)]
struct TaskController {
    base: AbortController,
}

#[derive(Dictionary)]
struct TaskControllerInit {
    priority: TaskPriority,
}

#[interface]
impl TaskController {
    #[constructor]
    fn construct(init: TaskControllerInit) -> TaskController {
        let signal =
            TaskSignal { base: AbortSignal::default(), priority: init.priority.into(), is_changing: false.into() };
        TaskController { base: AbortController { signal: Gc::new(signal).upcast() } }
    }

    #[method("setPriority")]
    fn change_priority(&self, realm: Realm, priority: TaskPriority) -> Result<()> {
        let signal = self.signal.upcast::<TaskSignal>();
        require(!signal.is_changing.replace(true), "NotAllowedError", "A priority change is already in progress.")?;
        let previous = signal.priority.replace(priority);
        if previous != priority {
            GlobalScope::of(realm).scheduler().rank_again();
            dispatch(
                &signal,
                &Gc::new(TaskPriorityChangeEvent { base: Event::new("prioritychange", EventInit::PLAIN), previous }),
            );
        }
        signal.is_changing.set(false);
        Ok(())
    }
}

#[derive(Dictionary)]
struct TaskPriorityChangeEventInit {
    base: EventInit,
    #[member(required)]
    previous_priority: TaskPriority,
}

#[derive(Native)]
struct TaskPriorityChangeEvent {
    base: Event,
    previous: TaskPriority,
}

#[interface]
impl TaskPriorityChangeEvent {
    #[constructor]
    fn construct(kind: &str, init: TaskPriorityChangeEventInit) -> TaskPriorityChangeEvent {
        TaskPriorityChangeEvent { base: Event::untrusted(kind, init.base), previous: init.previous_priority }
    }
}

getters!(TaskPriorityChangeEvent, |event| { previousPriority: event.previous });
