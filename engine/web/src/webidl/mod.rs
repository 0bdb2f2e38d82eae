//! <https://webidl.spec.whatwg.org/>

mod dom_exception;

pub use dom_exception::DOMException;
