//! Running a page's code: <https://html.spec.whatwg.org/#calling-scripts>

use super::error_event::ErrorEvent;
use crate::browser::{self, BrowserEvent};
use crate::event_loop;
use crate::prelude::*;

/// Runs `script`, which calls into a page. Reports what it throws, and then runs microtasks if no other script is on
/// the stack. Code of a document that has been unloaded does not run.
pub fn run(realm: Realm, script: impl FnOnce() -> Result<Value>) -> Option<Value> {
    if !realm.global_native::<GlobalScope>()?.is_active() {
        return None;
    }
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
        let Some(error) = error.as_object().filter(|error| error.is_error()) else { return ErrorPlace::default() };
        ErrorPlace {
            url: error.get::<Option<String>>(realm, "sourceURL").ok().flatten().unwrap_or_default(),
            line: error.get(realm, "line").unwrap_or_default(),
            column: error.get(realm, "column").unwrap_or_default(),
        }
    }
}

/// <https://html.spec.whatwg.org/#report-an-exception>
pub fn report_exception(realm: Realm, thrown: &Throw) {
    static IS_REPORTING: Local<Cell<bool>> = Local::new(Cell::default);
    let (scope, error) = (GlobalScope::of(realm), thrown.to_value(realm));
    if !IS_REPORTING.get().replace(true) {
        let message = format!("Uncaught {}", error.to_text(realm).unwrap_or_else(|_| "exception".into()));
        let event = Gc::new(ErrorEvent::uncaught(message, ErrorPlace::of(realm, error), error));
        let is_unhandled = crate::dom::events::dispatch(&scope, &event);
        IS_REPORTING.get().set(false);
        if !is_unhandled {
            return;
        }
    }
    browser::emit(BrowserEvent::Uncaught { realm, error, in_promise: false });
}
