//! Runs a client's script in a page, with JSON in and out.

use tine_js::{Held, Promise, PromiseState, Realm, Throw, ToJs, Value};
use tine_web::event_loop::{self, Watch};
use tine_web::security::csp::with_eval;

use crate::prelude::*;

/// A window's realm for the driver's scripts, which the page's own can neither see nor patch.
pub fn own_realm(window: &tine_web::html::Window) -> Realm {
    window.realm(tine_js::World(u32::MAX))
}

pub(crate) fn describe(realm: Realm, thrown: &Throw) -> Error {
    thrown.to_value(realm).to_text(realm).unwrap_or_else(|_| "The script threw".into()).into()
}

/// `None` if the promise can no longer settle.
pub async fn outcome_of(promise: Held<Promise>) -> Option<tine_js::Result<Held>> {
    promise.get().mark_handled();
    event_loop::checkpoint();
    match promise.get().state() {
        PromiseState::Fulfilled(value) => Some(Ok(Held::new(value))),
        PromiseState::Rejected(reason) => Some(Err(Throw::value(reason))),
        PromiseState::Pending => {
            let (report, outcome) = futures::channel::oneshot::channel();
            promise.get().then(move |settled| drop(report.send(settled.map(Held::new))));
            outcome.await.ok()
        }
    }
}

fn start(realm: Realm, source: &str, element: Option<&Gc<Node>>, argument: &Json) -> tine_js::Result<Value> {
    let is_declaration = source.trim_start().trim_start_matches("async").trim_start().starts_with("function");
    let value = realm.evaluate(&if is_declaration { format!("({source}\n)") } else { source.into() }, "", 1)?;
    let Some(function) = value.as_function() else { return Ok(value) };
    let argument = realm.parse_json(&argument.to_string())?;
    match element {
        Some(element) => function.call(realm, Value::UNDEFINED, &[element.to_js(realm), argument]),
        None => function.call(realm, Value::UNDEFINED, &[argument]),
    }
}

/// Gives the settled value. `None` if the frame has left the document meanwhile.
async fn run(
    progress: &Progress,
    frame: &Frame,
    source: &str,
    element: Option<&Gc<Node>>,
    argument: &Json,
) -> Result<Option<Held>> {
    let window = element.and_then(|element| element.window()).unwrap_or_else(|| frame.window());
    tine_web::browser::regional::enter(&window);
    let realm = || window.main_realm();
    let value = with_eval(realm(), || start(realm(), source, element, argument))
        .map_err(|thrown| describe(realm(), &thrown))?;
    let value = Held::new(value);
    value.get().as_promise().into_iter().for_each(Promise::mark_handled);
    event_loop::checkpoint();
    let outcome = || match value.get().as_promise().map(Promise::state) {
        None => Ok(Some(Some(value.clone()))),
        Some(PromiseState::Fulfilled(value)) => Ok(Some(Some(Held::new(value)))),
        Some(PromiseState::Rejected(reason)) => Err(describe(realm(), &Throw::value(reason))),
        Some(PromiseState::Pending) => Ok((!window.is_active()).then_some(None)),
    };
    progress.retry(Watch::Script, outcome).await
}

fn to_json(frame: &Frame, value: &Held) -> Result<Json> {
    let realm = frame.window().main_realm();
    let text = value.get().to_json(realm).map_err(|thrown| describe(realm, &thrown))?;
    text.map_or(Ok(Json::Null), |text| {
        serde_json::from_str(&text).map_err(|error| format!("The result is not valid JSON: {error}").into())
    })
}

/// `source` is an expression. If that gives a function, it is called with the element, if there is one, and `argument`.
pub async fn evaluate(
    progress: &Progress,
    frame: &Frame,
    source: &str,
    element: Option<&Gc<Node>>,
    argument: &Json,
) -> Result<Json> {
    let value = run(progress, frame, source, element, argument).await?;
    to_json(frame, &value.ok_or(Error::NAVIGATED)?)
}

/// Evaluates `source` again whenever other script has run, until its value is truthy.
pub async fn wait_until(progress: &Progress, frame: &Frame, source: &str, argument: &Json) -> Result<Json> {
    loop {
        match run(progress, frame, source, None, argument).await? {
            Some(value) if value.get().to_boolean() => return Ok(to_json(frame, &value).unwrap_or(Json::Bool(true))),
            _ => progress.log("  the value is falsy"),
        }
        progress.park(Watch::Script).await?;
    }
}
