//! Running a page's code: <https://html.spec.whatwg.org/#calling-scripts>

use super::error_event::ErrorEvent;
use crate::browser::{self, BrowserEvent};
use crate::event_loop;
use crate::prelude::*;

/// Runs `script`, which calls into a page. Reports what it throws, and then runs microtasks if no other script is on
/// the stack. Code of a document that has been unloaded does not run.
pub fn run(realm: Realm, script: impl FnOnce() -> Result<Value>) -> Option<Value> {
    let scope = realm.global_native::<GlobalScope>().filter(|scope| scope.is_active())?;
    event_loop::enter(scope.owner);
    let result = script().inspect_err(|thrown| report_exception(realm, thrown)).ok();
    event_loop::checkpoint();
    result
}

/// [`run`]s a callback, with the arguments that `arguments` makes in the callback's realm.
pub fn call<const N: usize>(
    callback: &Callback,
    this: impl ToJs,
    arguments: impl FnOnce(Realm) -> [Value; N],
) -> Option<Value> {
    let realm = callback.get().realm();
    run(realm, || callback.get().call(realm, this.to_js(realm), &arguments(realm)))
}

/// Where an error was thrown, as far as it knows.
#[derive(Clone, Default, Debug)]
pub struct ErrorPlace {
    pub url: String,
    /// From 1, or 0 if unknown.
    pub line: u32,
    pub column: u32,
}

impl ErrorPlace {
    pub fn of(realm: Realm, error: Value) -> ErrorPlace {
        let Some(error) = error.as_object().filter(|error| error.is_error()) else {
            let place = |frame: tine_js::StackFrame| ErrorPlace { url: frame.url, line: frame.line, column: 0 };
            return realm.stack(1).into_iter().next().map(place).unwrap_or_default();
        };
        ErrorPlace {
            url: error.get::<Option<String>>(realm, "sourceURL").ok().flatten().unwrap_or_default(),
            line: error.get(realm, "line").unwrap_or_default(),
            column: error.get(realm, "column").unwrap_or_default(),
        }
    }
}

/// <https://html.spec.whatwg.org/#report-an-exception>
pub fn report_exception(realm: Realm, thrown: &Throw) {
    let error = thrown.to_value(realm);
    if fire_error(
        realm,
        &error.to_text(realm).unwrap_or_else(|_| "exception".into()),
        ErrorPlace::of(realm, error),
        error,
    ) {
        browser::emit(BrowserEvent::Uncaught { realm, error, in_promise: false });
    }
}

/// For an exception that neither a worker nor its `Worker` object handled. `message` starts with the error's name.
pub(crate) fn report_from_worker(realm: Realm, message: String, place: ErrorPlace) {
    if fire_error(realm, &message, place, Value::NULL) {
        let (name, text) = message.split_once(": ").unwrap_or(("Error", &message));
        let error = Throw::Error(text.into()).to_value(realm);
        error
            .as_object()
            .into_iter()
            .for_each(|error| error.define("name", Value::string(name), tine_js::Attributes::HIDDEN));
        browser::emit(BrowserEvent::Uncaught { realm, error, in_promise: false });
    }
}

/// Returns whether no listener handled the error.
fn fire_error(realm: Realm, message: &str, place: ErrorPlace, error: Value) -> bool {
    static IS_REPORTING: Local<Cell<bool>> = Local::new(Cell::default);
    if IS_REPORTING.get().replace(true) {
        return true;
    }
    let event = Gc::new(ErrorEvent::uncaught(format!("Uncaught {message}"), place, error));
    let is_unhandled = crate::dom::events::dispatch(&GlobalScope::of(realm), &event);
    IS_REPORTING.get().set(false);
    is_unhandled
}
