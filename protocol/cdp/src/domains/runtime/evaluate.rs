//! Running a client's code.

use std::pin::pin;

use futures::future::{Either, select};
use serde_json::value::RawValue;
use tine_driver::script::outcome_of;
use tine_js::Object;
use tine_web::html::Window;
use tine_web::html::script::ErrorPlace;
use tine_web::security::csp::with_eval;
use tine_web::workers::WorkerGlobalScope;

use super::contexts::{ExecutionContext, context_of, find_context};
use super::objects::{RemoteObject, find_object, inspect};
use crate::prelude::*;

commands! {
    "Runtime.evaluate" => evaluate,
    "Runtime.callFunctionOn" => call_function_on,
    "Runtime.awaitPromise" => await_promise,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ExceptionDetails {
    exception_id: u64,
    text: &'static str,
    line_number: u32,
    column_number: u32,
    url: String,
    exception: RemoteObject,
    execution_context_id: u64,
}

impl ExceptionDetails {
    pub fn new(context: &ExecutionContext, error: Value, in_promise: bool) -> ExceptionDetails {
        let ErrorPlace { url, line, column } = ErrorPlace::of(context.realm.get(), error);
        ExceptionDetails {
            exception_id: Id::next().0,
            text: if in_promise { "Uncaught (in promise)" } else { "Uncaught" },
            line_number: line.saturating_sub(1),
            column_number: column.saturating_sub(1),
            url,
            exception: context.describe(error, None).with_preview(context.realm.get(), error),
            execution_context_id: context.id,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    result: RemoteObject,
    #[serde(skip_serializing_if = "Option::is_none")]
    exception_details: Option<ExceptionDetails>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Argument {
    #[serde(default, deserialize_with = "keep_null")]
    value: Option<Box<RawValue>>,
    unserializable_value: Option<String>,
    object_id: Option<String>,
}

fn keep_null<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(deserializer).map(Some)
}

/// The parameters of all three commands. They share most, and raw values rule out `#[serde(flatten)]`.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    /// Raw, since source text may hold lone surrogates.
    #[serde(alias = "functionDeclaration")]
    expression: Option<Box<RawValue>>,
    #[serde(alias = "executionContextId")]
    context_id: Option<u64>,
    unique_context_id: Option<String>,
    #[serde(alias = "promiseObjectId")]
    object_id: Option<String>,
    arguments: Vec<Argument>,
    object_group: Option<String>,
    return_by_value: bool,
    generate_preview: bool,
    await_promise: bool,
    user_gesture: bool,
}

impl Params {
    fn context(&self, session: &Session) -> Result<Rc<ExecutionContext>> {
        let of_object = self.object_id.as_deref().map(find_object).transpose()?.map(|handle| handle.context);
        let context =
            match of_object.or(self.context_id).or(self.unique_context_id.as_ref().map(|id| id.parse().unwrap_or(0))) {
                Some(id) => find_context(id)?,
                None => context_of(
                    WorkerGlobalScope::current_realm()
                        .map_or_else(|| session.frame(None).map(|frame| frame.window().main_realm()), Ok)?,
                ),
            };
        context
            .realm
            .get()
            .global_native::<Window>()
            .filter(|_| self.user_gesture)
            .into_iter()
            .for_each(|window| window.activate());
        browser::regional::enter(&context.scope());
        Ok(context)
    }

    fn source(&self, realm: Realm) -> Result<String> {
        let text = self.expression.as_ref().and_then(|json| realm.parse_json(json.get()).ok()?.as_string());
        text.ok_or_else(|| Error::invalid_params("the source text must be a string"))
    }

    fn receiver(&self, realm: Realm) -> Result<Value> {
        self.object_id.as_deref().map_or(Ok(realm.global().value()), |id| Ok(find_object(id)?.value.get()))
    }
}

impl Argument {
    fn to_value(&self, context: &ExecutionContext) -> Result<Value> {
        let realm = context.realm.get();
        if let Some(id) = &self.object_id {
            let handle = Some(find_object(id)?).filter(|handle| handle.context == context.id);
            return Ok(handle
                .ok_or("Argument should belong to the same JavaScript world as target object")?
                .value
                .get());
        }
        match (&self.value, &self.unserializable_value) {
            (Some(json), _) => {
                realm.parse_json(json.get()).map_err(|_| "Couldn't parse value object in call argument".into())
            }
            (_, Some(text)) => match text.strip_suffix('n') {
                Some(digits) => inspect(realm, "toBigInt", &[Value::string(digits)]),
                None => text.parse().map(Value::number).map_err(Error::invalid_params),
            },
            _ => Ok(Value::UNDEFINED),
        }
    }
}

/// Waits for a promise, unless its context ends first.
async fn settle(context: &ExecutionContext, value: Held) -> Result<tine_js::Result<Held>> {
    let Some(promise) = value.get().as_promise().map(Held::new) else { return Ok(Ok(value)) };
    match select(pin!(outcome_of(promise)), pin!(context.end.opened())).await {
        Either::Left((outcome, _)) => outcome.ok_or_else(|| "Promise was collected".into()),
        Either::Right(_) => Err("Execution context was destroyed.".into()),
    }
}

async fn conclude(context: &ExecutionContext, outcome: tine_js::Result<Held>, params: &Params) -> Result<Evaluated> {
    let in_promise = params.await_promise && outcome.is_ok();
    let outcome = match outcome {
        Ok(value) if params.await_promise => settle(context, value).await?,
        outcome => outcome,
    };
    let (realm, group) = (context.realm.get(), params.object_group.as_deref());
    Ok(match outcome {
        Ok(value) if params.return_by_value => {
            Evaluated { result: RemoteObject::by_value(realm, value.get())?, exception_details: None }
        }
        Ok(value) => {
            let remote = context.describe(value.get(), group);
            let result = if params.generate_preview { remote.with_preview(realm, value.get()) } else { remote };
            Evaluated { result, exception_details: None }
        }
        Err(thrown) => {
            let error = thrown.to_value(realm);
            Evaluated {
                result: context.describe(error, group),
                exception_details: Some(ExceptionDetails::new(context, error, in_promise)),
            }
        }
    })
}

async fn evaluate(session: Rc<Session>, params: Params) -> Result<Evaluated> {
    let context = params.context(&session)?;
    let realm = context.realm.get();
    let source = params.source(realm)?;
    conclude(&context, with_eval(realm, || realm.evaluate(&source, "", 1).map(Held::new)), &params).await
}

async fn call_function_on(session: Rc<Session>, params: Params) -> Result<Evaluated> {
    let context = params.context(&session)?;
    let outcome = with_eval(context.realm.get(), || call(&context, &params))?;
    conclude(&context, outcome, &params).await
}

fn call(context: &ExecutionContext, params: &Params) -> Result<tine_js::Result<Held>> {
    let realm = context.realm.get();
    let held: Vec<Held> =
        params.arguments.iter().map(|argument| argument.to_value(context).map(Held::new)).collect::<Result<_>>()?;
    let function: Object = match realm.evaluate(&format!("({}\n)", params.source(realm)?), "", 1) {
        Ok(value) => value.as_function().ok_or("Given expression does not evaluate to a function")?,
        Err(thrown) => return Ok(Err(thrown)),
    };
    let arguments: Vec<Value> = held.iter().map(Held::get).collect();
    Ok(function.call(realm, params.receiver(realm)?, &arguments).map(Held::new))
}

async fn await_promise(session: Rc<Session>, params: Params) -> Result<Evaluated> {
    let context = params.context(&session)?;
    let promise = Held::new(params.receiver(context.realm.get())?);
    promise.get().as_promise().ok_or("Could not find promise with given id")?;
    conclude(&context, Ok(promise), &Params { await_promise: true, ..params }).await
}
