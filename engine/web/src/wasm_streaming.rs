//! <https://webassembly.github.io/spec/web-api/#streaming-modules>. A module is compiled once all of it has come.

use crate::fetch::api::ResponseObject;
use crate::prelude::*;
use crate::workers::WorkerGlobalScope;

fn read_module(realm: Realm, source: Value) -> Result<impl Future<Output = Result<Option<bytes::Bytes>>> + use<>> {
    let response = Gc::<ResponseObject>::from_js(realm, source)?;
    let kind = response.headers.map.borrow().get(http::header::CONTENT_TYPE).cloned();
    if !kind.is_some_and(|kind| kind.as_bytes().trim_ascii().eq_ignore_ascii_case(b"application/wasm")) {
        return Err(Throw::type_error("Incorrect response MIME type. Expected 'application/wasm'."));
    }
    if !(200..300).contains(&response.status.code) {
        return Err(Throw::type_error("HTTP status code is not ok"));
    }
    response.read()
}

/// Calls the function of `WebAssembly` that takes bytes, with those of the call's response.
fn stream_into(method: &'static str, namespace: Held<Object>, call: &Call) -> Value {
    let (realm, imports) = (Held::new(call.realm()), Held::new(call.argument(1)));
    let result = Promise::new(call.realm());
    let settled = Held::new(result);
    Promise::settled(call.realm(), Ok(call.argument(0))).then(move |source| {
        let reading = source.and_then(|source| read_module(realm.get(), source));
        settled.get().resolve(GlobalScope::promise(realm.get(), async move {
            let bytes = reading?.await?.unwrap_or_default();
            let buffer = Object::array_buffer(realm.get(), &bytes)?;
            namespace.get().call_method(realm.get(), method, &[buffer.value(), imports.get()])
        }));
    });
    result.into()
}

fn install(realm: Realm, _: Object) {
    let Ok(namespace) = realm.global().get::<Object>(realm, "WebAssembly") else { return };
    for (name, method) in [("compileStreaming", "compile"), ("instantiateStreaming", "instantiate")] {
        let function = realm.function(name, 1, move |call| {
            Ok(stream_into(method, call.realm().global().get(call.realm(), "WebAssembly")?, call))
        });
        namespace.with(realm, name, function);
    }
}

extend!(Window, |members| members.finish_with(install));
extend!(WorkerGlobalScope, |members| members.finish_with(install));
