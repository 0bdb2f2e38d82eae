//! <https://dom.spec.whatwg.org/#dispatching-events>

use smallvec::SmallVec;
use tine_dom::Dom;

use super::event::Flags;
use super::{Listener, ListenerBody};
use crate::html::forms::states::swallows_clicks;
use crate::html::script;
use crate::prelude::*;
use crate::ui_events::MouseEvent;

/// What a click does to the elements that `applies` picks. Register it with `submit!`.
pub struct Activation {
    pub applies: fn(&Dom, NodeId) -> bool,
    pub run: fn(NodeId, &Gc<Event>, ActivationPhase),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ActivationPhase {
    /// Before the listeners. One of the other two follows.
    Before,
    Canceled,
    Activate,
}

inventory::collect!(Activation);

/// One entry of an event's path.
struct Stop {
    current: Gc<EventTarget>,
    /// The target as it is seen from here.
    target: Gc<EventTarget>,
    related: Option<Gc<EventTarget>>,
    is_at_target: bool,
    is_in_shadow: bool,
}

/// Dispatches an event, and returns whether it was not cancelled.
pub fn dispatch<T: Native, E: Native>(target: &Gc<T>, event: &Gc<E>) -> bool {
    dispatch_along(&event.upcast(), build_path(target.upcast(), &event.upcast()))
}

/// Dispatches at a window with its document as the target, as `load` and a few others are.
pub fn dispatch_for_document<E: Native>(window: &Gc<Window>, event: &Gc<E>) -> bool {
    let stop = Stop {
        current: window.upcast(),
        target: window.document().upcast(),
        related: None,
        is_at_target: true,
        is_in_shadow: false,
    };
    dispatch_along(&event.upcast(), vec![stop])
}

impl Event {
    /// Fires a plain trusted event, and returns whether it was not cancelled.
    pub fn fire<T: Native>(target: &Gc<T>, kind: &str, init: EventInit) -> bool {
        dispatch(target, &Gc::new(Event::new(kind, init)))
    }
}

fn build_path(target: Gc<EventTarget>, event: &Event) -> Vec<Stop> {
    let related = event.related_target.borrow().clone();
    let dom = dom();
    let related_from = |viewer| match related.as_ref().and_then(|related| related.cast::<Node>()) {
        Some(related) => Some(node(dom.retarget(related.id, viewer)).upcast::<EventTarget>()),
        None => related.clone(),
    };
    let Some(origin) = target.cast::<Node>().map(|node| node.id) else {
        let stop = |current| Stop {
            is_at_target: current == target,
            is_in_shadow: false,
            current,
            target: target.clone(),
            related: related_from(None),
        };
        return std::iter::successors(Some(target.clone()), crate::indexed_db::event_parent).map(stop).collect();
    };
    let parent_of = |&id: &NodeId| match dom[id].as_shadow_root() {
        Some(shadow) => (event.init.get().composed || id != dom[origin].root).then_some(shadow.host),
        None => dom[id].assigned_slot.or(dom[id].parent),
    };

    let mut path: Vec<Stop> = Vec::new();
    let mut seen_target = origin;
    let stops_at_disabled =
        event.is_trusted() && ["click", "dblclick", "mousedown", "mouseup"].iter().any(|kind| event.is_kind(kind));
    for id in std::iter::successors(Some(origin), parent_of)
        .take_while(|&id| !(stops_at_disabled && swallows_clicks(&dom, id)))
    {
        let has_left_tree = dom[id].shadow_root() == Some(dom[seen_target].root);
        seen_target = if has_left_tree { id } else { seen_target };
        let (current, seen_related) = (node(id).upcast(), related_from(Some(id)));
        if id == seen_target && seen_related.as_ref() == Some(&current) && (has_left_tree || seen_related != related) {
            break;
        }
        path.push(Stop {
            current,
            target: node(seen_target).upcast(),
            related: seen_related,
            is_at_target: id == seen_target,
            is_in_shadow: dom.containing_shadow(id).is_some(),
        });
    }
    let window = path.last().and_then(|last| last.current.cast::<Document>()?.default_window());
    if let Some(window) = window.filter(|_| !event.is_kind("load")) {
        let target = node(seen_target).upcast();
        path.push(Stop {
            current: window.upcast(),
            target,
            related: related_from(None),
            is_at_target: false,
            is_in_shadow: false,
        });
    }
    path
}

fn find_activation(event: &Gc<Event>, path: &[Stop]) -> Option<(NodeId, &'static Activation)> {
    if !(event.is_kind("click") && event.is::<MouseEvent>()) {
        return None;
    }
    let dom = dom();
    let mut nodes = path
        .iter()
        .filter(|stop| stop.is_at_target || event.init.get().bubbles)
        .filter_map(|stop| stop.current.cast::<Node>());
    nodes.find_map(|node| {
        Some((node.id, inventory::iter::<Activation>().find(|behaviour| (behaviour.applies)(&dom, node.id))?))
    })
}

fn dispatch_along(event: &Gc<Event>, path: Vec<Stop>) -> bool {
    let is_in_shadow =
        |target: &Gc<EventTarget>| target.cast::<Node>().is_some_and(|node| dom().containing_shadow(node.id).is_some());
    let last =
        path.last().filter(|last| !is_in_shadow(&last.target) && !last.related.as_ref().is_some_and(is_in_shadow));
    let (final_target, final_related) =
        (last.map(|last| last.target.clone()), last.and_then(|last| last.related.clone()));
    let activation = find_activation(event, &path);
    let activate =
        |phase| activation.into_iter().for_each(|(element, behaviour)| (behaviour.run)(element, event, phase));

    event.set(Flags::DISPATCHING, true);
    event.path.replace(path.iter().map(|stop| stop.current.clone()).collect());
    activate(ActivationPhase::Before);
    for stop in path.iter().rev() {
        invoke(event, stop, Event::CAPTURING_PHASE);
    }
    for stop in path.iter().filter(|stop| stop.is_at_target || event.init.get().bubbles) {
        invoke(event, stop, Event::BUBBLING_PHASE);
    }

    event.phase.set(Event::NONE);
    event.current_target.take();
    event.path.take();
    event.set(Flags::DISPATCHING | Flags::STOPPED | Flags::STOPPED_IMMEDIATELY, false);
    event.target.replace(final_target);
    event.related_target.replace(final_related);
    activate(if event.default_prevented() { ActivationPhase::Canceled } else { ActivationPhase::Activate });
    !event.default_prevented()
}

/// <https://dom.spec.whatwg.org/#concept-event-listener-invoke>
fn invoke(event: &Gc<Event>, stop: &Stop, phase: u16) {
    let kind = event.kind.borrow().clone();
    let legacy = match &*kind {
        "animationend" => Some("webkitAnimationEnd"),
        "animationiteration" => Some("webkitAnimationIteration"),
        "animationstart" => Some("webkitAnimationStart"),
        "transitionend" => Some("webkitTransitionEnd"),
        "wheel" => Some("mousewheel"),
        _ => None,
    };
    if let Some(legacy) = legacy.filter(|_| event.is_trusted() && !stop.current.has_listener(&kind)) {
        event.kind.replace(legacy.into());
        invoke(event, stop, phase);
        event.kind.replace(kind);
        return;
    }
    let applies = |listener: &&Listener| listener.capture == (phase == Event::CAPTURING_PHASE) && listener.kind == kind;
    let serials: SmallVec<[u64; 4]> =
        stop.current.listeners.borrow().iter().filter(applies).map(|listener| listener.serial).collect();
    if serials.is_empty() || event.has(Flags::STOPPED) {
        return;
    }
    event.phase.set(if stop.is_at_target { Event::AT_TARGET } else { phase });
    event.target.replace(Some(stop.target.clone()));
    event.related_target.replace(stop.related.clone());
    event.current_target.replace(Some(stop.current.clone()));
    for serial in serials.into_iter().take_while(|_| !event.has(Flags::STOPPED_IMMEDIATELY)) {
        // Serials only grow, and an earlier listener may have removed this one.
        let listeners = stop.current.listeners.borrow();
        let Ok(index) = listeners.binary_search_by_key(&serial, |listener| listener.serial) else { continue };
        let listener = listeners[index].clone();
        drop(listeners);
        if listener.once {
            stop.current.remove_listener(serial);
        }
        event.set(Flags::IN_PASSIVE_LISTENER, listener.passive);
        call_listener(event, stop, &listener.body);
        event.set(Flags::IN_PASSIVE_LISTENER, false);
    }
}

fn call_listener(event: &Gc<Event>, stop: &Stop, body: &ListenerBody) {
    let callback = match body {
        ListenerBody::Callback(callback) => Some(callback.get()),
        ListenerBody::Handler(_) => {
            crate::html::event_handlers::current_value(&stop.current, &event.kind.borrow().clone())
        }
    };
    let Some(callback) = callback else { return };
    let realm = callback.realm();
    let window = realm.global_native::<Window>();

    let outer_event =
        window.as_ref().filter(|_| !stop.is_in_shadow).map(|window| window.current_event.replace(Some(event.clone())));
    let result = script::run(realm, || {
        let (this, argument) = ((&stop.current).to_js(realm), event.to_js(realm));
        match body {
            ListenerBody::Handler(_) => crate::html::event_handlers::call(callback, &stop.current, event),
            _ if callback.is_callable() => callback.call(realm, this, &[argument]),
            _ => callback.call_method(realm, "handleEvent", &[argument]),
        }
    });
    if result.is_none() {
        event.set(Flags::LISTENER_THREW, true);
    }
    if let Some((window, outer_event)) = window.zip(outer_event) {
        window.current_event.replace(outer_event);
    }
}
