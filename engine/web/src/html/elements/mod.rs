//! <https://html.spec.whatwg.org/#semantics>

mod simple;
