//! Values in words, as Playwright puts them on Chromium.

use tine_js::Kind;
use tine_web::dom::Node;

use crate::prelude::*;

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

/// As a handle prints.
pub fn briefly(realm: Realm, value: Value) -> String {
    match value.kind() {
        Kind::Object | Kind::Symbol | Kind::BigInt => {
            text(&tine_cdp::describe_value(realm, value, false)["description"]).into()
        }
        _ if value.as_number().is_some_and(|number| number == 0.0 && number.is_sign_negative()) => "-0".into(),
        _ => value.to_text(realm).unwrap_or_default(),
    }
}

pub fn for_console(realm: Realm, value: Value) -> String {
    if Gc::<Node>::from_value(value).is_some() {
        return "JSHandle@node".into();
    }
    if value.kind() != Kind::Object {
        return briefly(realm, value);
    }
    let remote = tine_cdp::describe_value(realm, value, true);
    let list = |write: fn(&Json) -> String| {
        remote["preview"]["properties"].as_array().into_iter().flatten().map(write).collect::<Vec<_>>().join(", ")
    };
    match text(&remote["description"]) {
        "Object" => {
            format!("{{{}}}", list(|property| format!("{}: {}", text(&property["name"]), text(&property["value"]))))
        }
        _ if remote["subtype"] == "array" => format!("[{}]", list(|item| text(&item["value"]).into())),
        description => description.into(),
    }
}

/// For an error, with its stack.
pub fn exception(realm: Realm, thrown: Value) -> String {
    briefly(realm, thrown)
}

/// As the `pageerror` event has it.
pub fn uncaught(realm: Realm, thrown: Value) -> Json {
    let whole = exception(realm, thrown);
    let (head, stack) = whole.split_once("\n    at").map_or((&*whole, ""), |(head, _)| (head, &whole));
    let (name, message) = head.split_once(": ").unwrap_or(("", head));
    let own_name = thrown.as_object().and_then(|error| error.get::<Option<String>>(realm, "name").ok()?);
    json!({ "error": { "name": own_name.as_deref().unwrap_or(name), "message": message, "stack": stack } })
}
