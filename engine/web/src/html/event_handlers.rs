//! `on…` attributes: <https://html.spec.whatwg.org/#event-handler-attributes>

use super::error_event::ErrorEvent;
use super::script;
use crate::dom::events::ListenerBody;
use crate::dom::tree::{ElementSteps, Step};
use crate::prelude::*;
use crate::security::csp::{self, Inline};

#[rustfmt::skip]
pub const GLOBAL_EVENTS: &[&str] = &[
    "abort", "animationcancel", "animationend", "animationiteration", "animationstart", "auxclick", "beforeinput",
    "beforematch", "beforetoggle", "blur", "cancel", "canplay", "canplaythrough", "change", "click", "close", "command",
    "contextlost", "contextmenu", "contextrestored", "copy", "cuechange", "cut", "dblclick", "drag", "dragend",
    "dragenter", "dragleave", "dragover", "dragstart", "drop", "durationchange", "emptied", "ended", "error", "focus",
    "formdata", "gotpointercapture", "input", "invalid", "keydown", "keypress", "keyup", "load", "loadeddata",
    "loadedmetadata", "loadstart", "lostpointercapture", "mousedown", "mouseenter", "mouseleave", "mousemove",
    "mouseout", "mouseover", "mouseup", "mousewheel", "paste", "pause", "play", "playing", "pointercancel",
    "pointerdown", "pointerenter", "pointerleave", "pointermove", "pointerout", "pointerover", "pointerup", "progress",
    "ratechange", "reset", "resize", "scroll", "scrollend", "securitypolicyviolation", "seeked", "seeking", "select",
    "selectionchange", "selectstart", "slotchange", "stalled", "submit", "suspend", "timeupdate", "toggle",
    "transitioncancel", "transitionend", "transitionrun", "transitionstart", "volumechange", "waiting", "wheel",
    "webkitAnimationEnd", "webkitAnimationIteration", "webkitAnimationStart", "webkitTransitionEnd",
];

#[rustfmt::skip]
pub const WINDOW_EVENTS: &[&str] = &[
    "afterprint", "beforeprint", "beforeunload", "hashchange", "languagechange", "message", "messageerror", "offline",
    "online", "pagehide", "pageshow", "popstate", "rejectionhandled", "storage", "unhandledrejection", "unload",
];

/// Global events for which `<body>` stands in for its window.
const BODY_EVENTS: &[&str] = &["blur", "error", "focus", "load", "resize", "scroll"];

/// Events whose handlers exist only as content attributes.
const ATTRIBUTE_ONLY_EVENTS: &[&str] = &["focusin", "focusout", "touchcancel", "touchend", "touchmove", "touchstart"];

/// Whether some element has an `on…` attribute for this event.
pub(crate) fn is_known(event: &str) -> bool {
    [GLOBAL_EVENTS, WINDOW_EVENTS, ATTRIBUTE_ONLY_EVENTS].iter().any(|events| events.contains(&event))
}

#[derive(Trace, Clone)]
pub(crate) enum Handler {
    Compiled(Held<Object>),
    Source(Rc<str>),
    /// Keeps the listener's place after its source failed to compile.
    Broken,
}

/// Adds an `on…` attribute for each event: `extend!(Worker, |members| event_handlers(members, &["message"]))`.
pub fn event_handlers(members: &mut Members, events: &'static [&'static str]) {
    events.iter().for_each(|kind| handler_with_effect(members, kind, drop));
}

/// Adds one `on…` attribute, whose setter also runs `effect`.
pub fn handler_with_effect(members: &mut Members, kind: &'static str, effect: fn(Gc<EventTarget>)) {
    let name = format!("on{}", kind.to_ascii_lowercase());
    members.getter(name.clone(), move |call| {
        Ok(holder(call.this()?, kind).and_then(|target| current_value(&target, kind)).to_js(call.realm()))
    });
    members.setter(name, move |call| {
        if let Some(target) = holder(call.this()?, kind) {
            set(&target, kind, call.argument(0).as_object().map(|callback| Handler::Compiled(Held::new(callback))));
            effect(target);
        }
        Ok(())
    });
}

extend!(Window, |members| [GLOBAL_EVENTS, WINDOW_EVENTS]
    .into_iter()
    .for_each(|events| event_handlers(members, events)));
extend!(HTMLElement, |members| event_handlers(members, GLOBAL_EVENTS));
extend!(Document, |members| {
    event_handlers(members, GLOBAL_EVENTS);
    event_handlers(members, &["readystatechange", "visibilitychange"]);
});

fn is_body(element: NodeId) -> bool {
    matches!(dom()[element].html_tag(), Some(&local_name!("body") | &local_name!("frameset")))
}

/// <https://html.spec.whatwg.org/#determining-the-target-of-an-event-handler>
fn holder(target: Gc<EventTarget>, kind: &str) -> Option<Gc<EventTarget>> {
    match target.cast::<Node>() {
        Some(node) if is_body(node.id) && (BODY_EVENTS.contains(&kind) || WINDOW_EVENTS.contains(&kind)) => {
            node.window().map(|window| window.upcast())
        }
        _ => Some(target),
    }
}

fn find(target: &EventTarget, kind: &str) -> Option<(usize, Handler)> {
    target.listeners.borrow().iter().enumerate().find_map(|(index, listener)| match &listener.body {
        ListenerBody::Handler(handler) if *listener.kind == *kind => Some((index, handler.clone())),
        _ => None,
    })
}

fn set(target: &EventTarget, kind: &str, handler: Option<Handler>) {
    match (find(target, kind), handler.map(ListenerBody::Handler)) {
        (Some((index, _)), Some(body)) => target.listeners.borrow_mut()[index].body = body,
        (Some((index, _)), None) => drop(target.listeners.borrow_mut().remove(index)),
        (None, Some(body)) => drop(target.push_listener(kind, body, false, false, false)),
        (None, None) => {}
    }
}

/// <https://html.spec.whatwg.org/#getting-the-current-value-of-the-event-handler>
pub(crate) fn current_value(target: &Gc<EventTarget>, kind: &str) -> Option<Object> {
    let source = match find(target, kind)?.1 {
        Handler::Compiled(callback) => return Some(callback.get()),
        Handler::Broken => return None,
        Handler::Source(source) => source,
    };
    let window = target.cast::<Window>().or_else(|| target.cast::<Node>()?.window())?;
    if !csp::allows_inline(&window, Inline::ScriptAttribute, None, || source.to_string()) {
        set(target, kind, Some(Handler::Broken));
        return None;
    }
    let compiled = csp::with_eval(window.main_realm(), || compile(&window, target.cast(), kind, &source));
    set(
        target,
        kind,
        Some(compiled.as_ref().map_or(Handler::Broken, |&callback| Handler::Compiled(Held::new(callback)))),
    );
    compiled.inspect_err(|thrown| script::report_exception(window.main_realm(), thrown)).ok()
}

/// The code sees the properties of the element, its form and its document as variables.
fn compile(window: &Window, element: Option<Gc<Node>>, kind: &str, source: &str) -> Result<Object> {
    let (realm, name, url) = (window.main_realm(), format!("on{kind}"), window.document().current_url());
    let parameters: &[&str] = match kind {
        "error" if element.is_none() => &["event", "source", "lineno", "colno", "error"],
        _ => &["event"],
    };
    // Compiling it alone first proves that the source cannot close the function that it is put in below.
    let alone = realm.compile_function(&name, parameters, source, url.as_str())?;
    let Some(element) = element else { return Ok(alone) };
    let is_listed = dom()[element.id].html_tag().is_some_and(|tag| {
        matches!(&**tag, "button" | "fieldset" | "input" | "object" | "output" | "select" | "textarea")
    });
    let wrapper = Object::from_js(realm, element.to_js(realm))?;
    let form = if is_listed { wrapper.get::<Value>(realm, "form")?.as_object() } else { None };
    let scopes = [window.document().to_js(realm), form.unwrap_or(wrapper).value(), wrapper.value()];
    let scoped = format!("with (this[0]) with (this[1]) with (this[2]) return function {name}(event) {{\n{source}\n}}");
    let make = realm.compile_function("anonymous", &[], &scoped, url.as_str())?;
    Object::from_js(realm, make.call(realm, Object::array(realm, scopes).value(), &[])?)
}

/// <https://html.spec.whatwg.org/#the-event-handler-processing-algorithm>
pub(crate) fn call(callback: Object, target: &Gc<EventTarget>, event: &Gc<Event>) -> Result<Value> {
    if !callback.is_callable() {
        return Ok(Value::UNDEFINED);
    }
    let realm = callback.realm();
    let this = target.to_js(realm);
    let (result, cancels) =
        match event.cast::<ErrorEvent>().filter(|_| target.is::<GlobalScope>() && event.is_kind("error")) {
            Some(error) => {
                let [message, file] = [error.message(), error.filename()].map(Value::string);
                let [line, column] = [error.lineno(), error.colno()].map(|number| number.to_js(realm));
                (callback.call(realm, this, &[message, file, line, column, error.error()])?, Value::TRUE)
            }
            None => (callback.call(realm, this, &[event.to_js(realm)])?, Value::FALSE),
        };
    let asks_to_stay = event.is_kind("beforeunload") && event.is_trusted() && !result.is_nullish();
    if asks_to_stay {
        result.to_text(realm)?;
    }
    if result == cancels || asks_to_stay {
        event.prevent_default();
    }
    Ok(result)
}

fn follow_content_attribute(element: NodeId, step: Step) {
    let Some((name, kind)) = step.attribute().and_then(|name| Some((name, name.strip_prefix("on")?))) else { return };
    let kind = GLOBAL_EVENTS.iter().copied().find(|known| known.eq_ignore_ascii_case(kind)).unwrap_or(kind);
    let is_known = GLOBAL_EVENTS.contains(&kind) || ATTRIBUTE_ONLY_EVENTS.contains(&kind);
    if is_known || WINDOW_EVENTS.contains(&kind) && is_body(element) {
        let source = dom()[element].attribute(name).map(|source| Handler::Source(source.into()));
        holder(node(element).upcast(), kind).into_iter().for_each(|target| set(&target, kind, source.clone()));
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["*"], run: follow_content_attribute });
submit!(ElementSteps { namespace: ns!(svg), tags: &["*"], run: follow_content_attribute });
