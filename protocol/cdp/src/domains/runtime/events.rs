//! Contexts coming and going, console messages, exceptions and bindings.

use tine_js::{Attributes, Throw, World};
use tine_web::event_loop::clock;
use tine_web::workers::WorkerGlobalScope;

use super::contexts::{self, ExecutionContext, context_of, find_context, world_named};
use super::evaluate::ExceptionDetails;
use super::objects::RemoteObject;
use crate::prelude::*;

commands! {
    "Runtime.enable" => enable,
    "Runtime.disable" => disable,
    "Runtime.addBinding" => add_binding,
    "Runtime.removeBinding" => remove_binding,
}

submit!(Listener(follow));

const STACK_DEPTH: u32 = 8;

#[derive(Default)]
struct State {
    is_enabled: Cell<bool>,
    /// With the world that each is limited to.
    bindings: RefCell<Vec<(String, Option<World>)>>,
}

/// Makes each frame's main realm, if it has none yet.
fn realms_of(session: &Session) -> Result<Vec<Held<Realm>>> {
    if let Some(realm) = WorkerGlobalScope::current_realm() {
        return Ok(vec![Held::new(realm)]);
    }
    let windows = session.page()?.frames().into_iter().map(|frame| frame.window());
    Ok(windows.inspect(|window| _ = window.main_realm()).flat_map(|window| window.realms()).collect())
}

fn announce(session: &Session, realm: Realm) {
    session.emit("Runtime.executionContextCreated", json!({ "context": context_of(realm).description() }));
}

async fn enable(session: Rc<Session>, _: NoParams) -> Result<Done> {
    let realms = realms_of(&session)?;
    if !session.state.get::<State>().is_enabled.replace(true) {
        realms.iter().for_each(|realm| announce(&session, realm.get()));
    }
    Ok(Done {})
}

async fn disable(session: Rc<Session>, _: NoParams) -> Result<Done> {
    session.state.get::<State>().is_enabled.set(false);
    Ok(Done {})
}

fn follow(session: &Rc<Session>, event: BrowserEvent) {
    let state = session.state.get::<State>();
    if let BrowserEvent::RealmCreated { realm, .. } = event {
        let bindings = state.bindings.borrow();
        let applicable = bindings.iter().filter(|(_, world)| world.is_none_or(|world| world == realm.world()));
        applicable.for_each(|(name, _)| install_binding(session, &context_of(realm), name));
    }
    match event {
        _ if !state.is_enabled.get() => {}
        BrowserEvent::RealmCreated { realm, .. } => announce(session, realm),
        BrowserEvent::DocumentUnloaded(frame) => {
            for context in contexts::all().iter().filter(|context| context.frame == Some(frame.id)) {
                let ids =
                    json!({ "executionContextId": context.id, "executionContextUniqueId": context.id.to_string() });
                session.emit("Runtime.executionContextDestroyed", ids);
            }
            if frame.owner().is_none() {
                session.emit("Runtime.executionContextsCleared", Done {});
            }
        }
        // Realms are made on demand, and a client waits to hear of each document's.
        BrowserEvent::DocumentReady(frame) => {
            frame.window().main_realm();
        }
        BrowserEvent::Console { realm, method, arguments } => report_console(session, realm, method, arguments),
        // A worker's exception goes to its owner, and is reported there unless that handles it.
        BrowserEvent::Uncaught { realm, error, in_promise } if in_promise || session.target.is_some() => {
            #[derive(Serialize)]
            #[serde(rename_all = "camelCase")]
            struct Thrown {
                timestamp: f64,
                exception_details: ExceptionDetails,
            }
            let exception_details = ExceptionDetails::new(&context_of(realm), error, in_promise);
            session.emit("Runtime.exceptionThrown", Thrown { timestamp: clock::wall(), exception_details });
        }
        _ => {}
    }
}

/// For a method of `console`.
pub fn console_type(method: &str) -> &str {
    match method {
        "warn" => "warning",
        "group" => "startGroup",
        "groupCollapsed" => "startGroupCollapsed",
        "groupEnd" => "endGroup",
        other => other,
    }
}

fn report_console(session: &Session, realm: Realm, method: &str, arguments: &[Value]) {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Called<'a> {
        r#type: &'a str,
        args: Vec<RemoteObject>,
        execution_context_id: u64,
        timestamp: f64,
        stack_trace: Json,
    }
    let r#type = console_type(method);
    let context = context_of(realm);
    let args =
        arguments.iter().map(|&value| context.describe(value, Some("console")).with_preview(realm, value)).collect();
    let frames = realm.stack(STACK_DEPTH).into_iter().map(|frame| {
        json!({ "functionName": frame.function, "scriptId": "0", "url": frame.url, "lineNumber": frame.line.saturating_sub(1), "columnNumber": 0 })
    });
    let stack_trace = json!({ "callFrames": frames.collect::<Json>() });
    session.emit(
        "Runtime.consoleAPICalled",
        Called { r#type, args, execution_context_id: context.id, timestamp: clock::wall(), stack_trace },
    );
}

fn install_binding(session: &Rc<Session>, context: &ExecutionContext, name: &str) {
    let (realm, session, context_id, owned_name) =
        (context.realm.get(), Rc::downgrade(session), context.id, name.to_owned());
    let binding = realm.function(name, 1, move |call| {
        let payload = call.argument(0).as_string().filter(|_| call.count() == 1);
        let payload = payload.ok_or_else(|| Throw::Error("Invalid arguments: should be exactly one string.".into()))?;
        if let Some(session) = session.upgrade() {
            session.emit(
                "Runtime.bindingCalled",
                json!({ "name": owned_name, "payload": payload, "executionContextId": context_id }),
            );
        }
        Ok(Value::UNDEFINED)
    });
    realm.global().define(name, binding.value(), Attributes::NONE);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Binding {
    name: String,
    execution_context_id: Option<u64>,
    execution_context_name: Option<String>,
}

async fn add_binding(session: Rc<Session>, params: Binding) -> Result<Done> {
    if let Some(id) = params.execution_context_id {
        install_binding(&session, &*find_context(id)?, &params.name);
        return Ok(Done {});
    }
    let world = params.execution_context_name.map(|name| world_named(Some(&name)));
    for realm in
        realms_of(&session)?.iter().map(Held::get).filter(|realm| world.is_none_or(|world| world == realm.world()))
    {
        install_binding(&session, &context_of(realm), &params.name);
    }
    session.state.get::<State>().bindings.borrow_mut().push((params.name, world));
    Ok(Done {})
}

async fn remove_binding(session: Rc<Session>, params: Binding) -> Result<Done> {
    session.state.get::<State>().bindings.borrow_mut().retain(|(name, _)| *name != params.name);
    Ok(Done {})
}
