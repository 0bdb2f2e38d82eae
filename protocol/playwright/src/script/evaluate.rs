//! <https://playwright.dev/docs/evaluating>

use std::pin::pin;

use futures::future::{Either, select};
use serde_json::value::RawValue;
use tine_driver::script::outcome_of;
use tine_js::Object;
use tine_web::dom::tree::node;
use tine_web::html::{GlobalScope, Window};
use tine_web::security::csp::with_eval;

use super::values::{self, Argument};
use super::{Handle, thrown_in};
use crate::prelude::*;

methods!(["Frame", "Worker", "JSHandle", "ElementHandle"] {
    "evaluateExpression" => async |call: &Call, script: Script| {
        let (realm, value) = evaluate(call, &script).await?;
        values::reply(realm.get(), value.get())
    },
    "evaluateExpressionHandle" => async |call: &Call, script: Script| {
        let (realm, value) = evaluate(call, &script).await?;
        Ok(json!({ "handle": Handle::create(realm.get(), value.get()) }))
    },
});
methods!(["Frame", "ElementHandle"] { "evalOnSelector" => evaluate_on_one, "evalOnSelectorAll" => evaluate_on_all });

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Script {
    expression: Box<RawValue>,
    /// `None` if it is to be called in case it turns out to be one.
    is_function: Option<bool>,
    arg: Argument,
}

impl Script {
    fn compile(&self, realm: Realm) -> Result<Value> {
        let source = realm
            .parse_json(self.expression.get())
            .ok()
            .and_then(Value::as_string)
            .ok_or("The expression must be a string")?;
        let source = source.trim();
        let after_async =
            source.strip_prefix("async").filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim_start);
        let is_declaration = after_async
            .unwrap_or(source)
            .strip_prefix("function")
            .is_some_and(|rest| rest.starts_with([' ', '(', '*', '\n']));
        if self.is_function != Some(true) && !is_declaration {
            // As in `eval`, its `let` and `const` end with it.
            return realm.evaluate(&format!("{{{source}\n}}"), "", 1).map_err(thrown_in(realm));
        }
        let as_method = || {
            after_async.map_or_else(|| format!("(function {source}\n)"), |rest| format!("(async function {rest}\n)"))
        };
        let compiled = realm.evaluate(&format!("({source}\n)"), "", 1).or_else(|_| realm.evaluate(&as_method(), "", 1));
        compiled.map_err(|_| "Passed function is not well-serializable!".into())
    }

    /// Runs it. A function gets `first`, if there is one, and then the argument.
    pub fn start(&self, realm: Realm, first: Option<Value>) -> Result<Held> {
        self.run(realm, first, self.argument(realm)?)
    }

    pub fn argument(&self, realm: Realm) -> Result<Value> {
        self.arg.revive(realm)
    }

    pub fn run(&self, realm: Realm, first: Option<Value>, argument: Value) -> Result<Held> {
        with_eval(realm, || {
            let value = self.compile(realm)?;
            let Some(function) = value.as_function().filter(|_| self.is_function != Some(false)) else {
                return Ok(Held::new(value));
            };
            let arguments = [first.unwrap_or(argument), argument];
            function
                .call(realm, Value::UNDEFINED, &arguments[usize::from(first.is_none())..])
                .map(Held::new)
                .map_err(thrown_in(realm))
        })
    }
}

/// Waits for a promise or another thenable, unless its document ends first.
pub async fn settle(realm: &Held<Realm>, value: Held) -> Result<Held> {
    let is_thenable =
        |object: Object| object.get::<Held>(realm.get(), "then").is_ok_and(|then| then.get().as_function().is_some());
    let adopt = |object| tine_js::Promise::settled(realm.get(), Ok(object));
    let promise =
        value.get().as_promise().or_else(|| value.get().as_object().filter(|&object| is_thenable(object)).map(adopt));
    let Some(promise) = promise.map(Held::new) else { return Ok(value) };
    let (scope, frame) =
        (GlobalScope::of(realm.get()), realm.get().global_native::<Window>().and_then(|window| window.frame()));
    let page = frame.as_ref().map(|frame| frame.page());
    match select(pin!(outcome_of(promise)), pin!(until(|| (!scope.is_active()).then_some(())))).await {
        Either::Left((Some(outcome), _)) => outcome.map_err(thrown_in(realm.get())),
        _ if page.is_some_and(|page| page.is_closed()) => Err(Error::closed()),
        _ if frame.is_some_and(|frame| !frame.window().is_active()) => Err(tine_driver::Error::DETACHED.into()),
        _ => Err(tine_driver::Error::NAVIGATED.into()),
    }
}

async fn evaluate(call: &Call, script: &Script) -> Result<(Held<Realm>, Held)> {
    // For the reason that its page may be closed with.
    let _ = call.progress();
    let realm = Held::new(call.realm()?);
    let subject = call.subject::<Handle>().ok().map(|handle| handle.get()).transpose()?;
    let value = script.start(realm.get(), subject.map(|(_, value)| value))?;
    settle(&realm, value).await.map(|value| (realm, value))
}

async fn evaluate_on(call: &Call, script: &Script, elements: &[tine_dom::NodeId], is_list: bool) -> Result<Reply> {
    let nodes: Vec<_> = elements.iter().copied().map(node).collect();
    let own = call.realm()?;
    let realm = Held::new(nodes.first().and_then(|first| first.window()).map_or(own, |window| window.main_realm()));
    let first = if is_list { Object::array(realm.get(), nodes).value() } else { nodes[0].clone().to_js(realm.get()) };
    let value = settle(&realm, script.start(realm.get(), Some(first))?).await?;
    values::reply(realm.get(), value.get())
}

async fn evaluate_on_one(call: &Call, script: Script) -> Result<Reply> {
    let missing = || format!("Failed to find element matching selector \"{}\"", call.selector_text());
    evaluate_on(call, &script, &[call.locator()?.one()?.ok_or_else(missing)?], false).await
}

async fn evaluate_on_all(call: &Call, script: Script) -> Result<Reply> {
    evaluate_on(call, &script, &call.locator()?.all()?, true).await
}
