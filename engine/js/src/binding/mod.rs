//! Web IDL's JavaScript binding: <https://webidl.spec.whatwg.org/#javascript-binding>

pub mod call;
pub mod class;
pub mod convert;
pub mod exotic;
pub mod globals;
pub mod iterable;
mod named_globals;
