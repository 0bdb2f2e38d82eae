//! <https://html.spec.whatwg.org/#the-toggleevent-interface>

use crate::dom::events::{dispatch, event_constructor};
use crate::prelude::*;

#[derive(Dictionary, Default)]
struct ToggleEventInit {
    base: EventInit,
    old_state: String,
    new_state: String,
    source: Nullable<Gc<Element>>,
}

#[derive(Native)]
pub struct ToggleEvent {
    base: Event,
    old_state: String,
    new_state: String,
    source: Option<Gc<Element>>,
}

impl ToggleEvent {
    fn new(kind: &str, ToggleEventInit { base, old_state, new_state, source }: ToggleEventInit) -> ToggleEvent {
        ToggleEvent { base: Event::new(kind, base), old_state, new_state, source: source.0 }
    }
}

event_constructor!(ToggleEvent, ToggleEventInit);
getters!(ToggleEvent, |event| { oldState: &event.old_state, newState: &event.new_state, source: event.source.clone() });

fn fire(element: &Gc<Node>, kind: &str, base: EventInit, states: [bool; 2], source: Option<Gc<Element>>) -> bool {
    let [old_state, new_state] = states.map(|is_open| if is_open { "open" } else { "closed" }.into());
    dispatch(
        element,
        &Gc::new(ToggleEvent::new(kind, ToggleEventInit { base, old_state, new_state, source: Nullable(source) })),
    )
}

/// Returns whether the element may go on. Only opening can be cancelled.
pub fn fire_before(element: NodeId, opens: bool, source: Option<Gc<Element>>) -> bool {
    fire(&node(element), "beforetoggle", EventInit { cancelable: opens, ..EventInit::PLAIN }, [!opens, opens], source)
}

/// <https://html.spec.whatwg.org/#toggle-task-tracker>
#[derive(Native, Default)]
#[native(hidden)]
struct Tracker {
    was_open: Cell<Option<bool>>,
    latest: Cell<u32>,
}

/// Changes that come before the event is fired share it.
pub fn queue(element: NodeId, is_open: bool, source: Option<Gc<Element>>) {
    let element = node(element);
    let tracker = element.attached("toggle", Tracker::default);
    tracker.was_open.update(|was_open| was_open.or(Some(!is_open)));
    tracker.latest.update(|latest| latest + 1);
    let serial = tracker.latest.get();
    crate::event_loop::queue_task(move || {
        if tracker.latest.get() == serial {
            fire(&element, "toggle", EventInit::PLAIN, [tracker.was_open.take() == Some(true), is_open], source);
        }
    });
}
