//! <https://streams.spec.whatwg.org/>
//!
//! Streams consist of promises and of callbacks that pages supply, so they are written in JavaScript. The files share
//! one scope, which a realm evaluates when it first needs a stream.

use tine_js::LazyGlobal;

use crate::prelude::*;

/// A `static`, since glue is known by its address, and each use of a `const` may have another.
static SOURCE: &str = concat!(
    "(() => { 'use strict';",
    include_str!("support.js"),
    include_str!("readable.js"),
    include_str!("readable_bytes.js"),
    include_str!("writable.js"),
    include_str!("transform.js"),
    include_str!("piping.js"),
    include_str!("readable_interfaces.js"),
    include_str!("transfer.js"),
    include_str!("exports.js"),
    "return exports; })()",
);

/// Calls one of the functions in `exports.js`.
pub(crate) fn call<T: FromJs>(realm: Realm, name: &'static str, arguments: &[Value]) -> Result<T> {
    T::from_js(realm, realm.glue(SOURCE)?.call_method(realm, name, arguments)?)
}

/// Asks `exports.js` about an object that may be a stream, without loading the implementation.
pub(crate) fn inquire<T: FromJs + Default>(name: &'static str, object: Object) -> T {
    let realm = object.realm();
    realm.has_glue(SOURCE).then(|| call(realm, name, &[object.value()]).ok()).flatten().unwrap_or_default()
}

pub(crate) fn is_readable(object: Object) -> bool {
    inquire("isReadable", object)
}

macro_rules! expose {
    ($($name:literal)*) => {$(
        submit!(LazyGlobal { name: $name, create: |realm| call(realm, "getInterface", &[Value::interned($name)]) });
    )*};
}

expose! {
    "ByteLengthQueuingStrategy" "CountQueuingStrategy" "ReadableByteStreamController" "ReadableStream"
    "ReadableStreamBYOBReader" "ReadableStreamBYOBRequest" "ReadableStreamDefaultController" "ReadableStreamDefaultReader"
    "TransformStream" "TransformStreamDefaultController" "WritableStream" "WritableStreamDefaultController"
    "WritableStreamDefaultWriter"
}

/// Turns each chunk that is written into what is read. `None` stands for the end, and `undefined` is not passed on.
pub(crate) type Transform = dyn Fn(Realm, Option<Value>) -> Result<Value>;

/// <https://streams.spec.whatwg.org/#generictransformstream>
#[derive(Native)]
#[native(transparent)]
pub(crate) struct GenericTransformStream {
    stream: Held<Object>,
}

impl GenericTransformStream {
    pub fn new(realm: Realm, transform: Box<Transform>) -> Result<GenericTransformStream> {
        let step = realm.function("", 1, move |call| transform(call.realm(), call.arguments().first().copied()));
        Ok(GenericTransformStream { stream: call(realm, "createTransform", &[step.value()])? })
    }
}

#[interface]
impl GenericTransformStream {
    #[get]
    fn readable(&self, realm: Realm) -> Result<Value> {
        self.stream.get().get(realm, "readable")
    }

    #[get]
    fn writable(&self, realm: Realm) -> Result<Value> {
        self.stream.get().get(realm, "writable")
    }
}
