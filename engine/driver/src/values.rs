//! Values that are more than JSON, as Playwright writes them.

use tine_js::{AnyGc, FromJs, Held, Local, Object, Realm, Result, ToJs, Value};
use tine_web::dom::{Document, Node};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Protocol,
    /// Leaves strings, booleans and finite numbers bare, and knows `ArrayBuffer`.
    Storage,
}

fn glue<T: FromJs>(realm: Realm, function: &'static str, arguments: &[Value]) -> Result<T> {
    T::from_js(realm, Realm::shared_glue(include_str!("values.js"))?.call_method(realm, function, arguments)?)
}

/// Reads either dialect, once it has been parsed in `realm`. `binding` gives the function for a name.
pub fn revive(realm: Realm, parsed: Value, handles: Value, binding: Value) -> Result<Value> {
    glue::<Held>(realm, "revive", &[parsed, realm.global().value(), handles, binding]).map(|value| value.get())
}

fn classify(object: Object) -> &'static str {
    match AnyGc::from_value(object.value()) {
        Some(native) if native.is::<Document>() => "Document",
        Some(native) if native.is::<Node>() => "Node",
        Some(native) => match native.interface_name() {
            "Window" | "CrossOriginWindow" => "Window",
            "URL" => "URL",
            "DOMException" => "Error",
            _ => "plain",
        },
        None if object.is_error() => "Error",
        None if object.is_date() => "Date",
        None if object.is_plain() => "plain",
        None => "",
    }
}

/// Gives JSON text, since the value may hold lone surrogates.
pub fn serialize(realm: Realm, value: Value, dialect: Dialect) -> Result<String> {
    static CLASSIFY: Local<Held<Object>> = Local::new(|| {
        Held::new(
            Realm::pristine()
                .function("", 1, |call| Ok(Value::interned(call.argument(0).as_object().map_or("", classify)))),
        )
    });
    glue(realm, "serialize", &[value, CLASSIFY.get().get().value(), (dialect == Dialect::Storage).to_js(realm)])
}

/// The property at a path such as `a.b`.
pub fn follow(realm: Realm, object: Value, path: Value) -> Result<Held> {
    glue(realm, "follow", &[object, path])
}

pub fn are_deeply_equal(realm: Realm, a: Value, b: Value) -> Result<bool> {
    glue(realm, "equals", &[a, b])
}

/// Each own key with its value.
pub fn entries(realm: Realm, object: Value) -> Result<Vec<Vec<Held>>> {
    glue(realm, "entries", &[object])
}
