//! <https://encoding.spec.whatwg.org/#api>

mod decoder;
mod encoder;
