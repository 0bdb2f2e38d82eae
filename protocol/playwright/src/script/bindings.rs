//! Functions of a page that call the client: <https://playwright.dev/docs/api/class-page#page-expose-binding>

use tine_js::{Attributes, Object, Promise, Throw};
use tine_web::html::Window;

use super::values::{self, Argument};
use crate::prelude::*;

methods!(["BindingCall"] {
    "resolve" => async |call: &Call, Resolve { result }: Resolve| conclude(call, |realm| Ok(Ok(result.revive(realm)?))),
    "reject" => async |call: &Call, Reject { error }: Reject| conclude(call, |realm| Ok(Err(Throw::value(error.revive(realm)?)))),
});

/// The global through which a client's init script reads an argument that holds functions.
const CONTROLLER: &str = "__playwright__binding__controller__";

struct BindingCall {
    promise: Held<Promise>,
    _waits_for_the_client: event_loop::GateHold,
}

#[derive(Deserialize)]
struct Resolve {
    result: Argument,
}

#[derive(Deserialize)]
struct Reject {
    error: Reason,
}

#[derive(Deserialize)]
struct Reason {
    error: Option<FxHashMap<String, String>>,
    value: Option<Json>,
}

impl Reason {
    fn revive(self, realm: Realm) -> Result<Value> {
        let error = self.error.map(
            |error| json!({ "e": { "n": error.get("name"), "m": error.get("message"), "s": error.get("stack") } }),
        );
        let parsed =
            realm.parse_json(&error.or(self.value).unwrap_or_default().to_string()).map_err(super::thrown_in(realm))?;
        values::revive(realm, parsed, Object::new(realm))
    }
}

fn conclude(call: &Call, outcome: impl FnOnce(Realm) -> Result<tine_js::Result<Value>>) -> Result<()> {
    let promise = call.subject::<BindingCall>()?.promise.get();
    call.guid.dispose();
    let realm = promise.realm();
    tine_web::html::script::run(realm, || {
        promise.settle(outcome(realm).unwrap_or_else(|error| Err(Throw::Error(error.message))));
        Ok(Value::UNDEFINED)
    });
    Ok(())
}

fn call_client(realm: Realm, name: &str, arguments: &[Value]) -> Result<Promise> {
    let promise = Promise::new(realm);
    let Some(frame) = Window::of(realm).frame() else { return Ok(promise) };
    let page = frame.page();
    let (of_page, of_context) = (PageState::of(&page), ContextState::of(&page.context));
    let page_guid = crate::page::guid(&page);
    let owner = match () {
        _ if of_page.scripts.has_binding(name) => page_guid.clone(),
        _ if of_context.scripts.has_binding(name) => of_context.guid(),
        _ => return Err(format!("binding \"{name}\" has been removed").into()),
    };
    let arguments =
        arguments.iter().map(|&value| values::serialize(realm, value)).collect::<Result<Vec<_>>>()?.join(",");
    let initializer =
        format!("{{\"frame\":{},\"name\":{},\"args\":[{arguments}]}}", json!(crate::frame::guid(&frame)), json!(name));
    let binding = page_guid.create(
        "BindingCall",
        Rc::new(BindingCall { promise: Held::new(promise), _waits_for_the_client: event_loop::fast_forward::forbid() }),
        Reply(initializer),
    );
    owner.emit("bindingCall", json!({ "binding": binding }));
    Ok(promise)
}

pub fn function(realm: Realm, name: &str) -> Object {
    let name = name.to_owned();
    realm.function("", 0, move |call| {
        call_client(call.realm(), &name, call.arguments()).map(Value::from).map_err(|error| Throw::Error(error.message))
    })
}

pub fn install_controller(realm: Realm) {
    let parse = realm.function("", 1, |call| {
        values::revive(call.realm(), call.argument(0), Object::new(call.realm()))
            .map_err(|error| Throw::Error(error.message))
    });
    realm.global().define(
        CONTROLLER,
        Object::new(realm).with(realm, "parseInitScriptArg", parse).value(),
        Attributes::HIDDEN,
    );
}
