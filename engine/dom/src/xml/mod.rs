//! XML syntax: <https://html.spec.whatwg.org/#the-xhtml-syntax>

mod parser;
mod serializer;

pub use parser::{parse_document, parse_fragment};
pub use serializer::serialize;
