//! HTML syntax: <https://html.spec.whatwg.org/#syntax>

mod lookahead;
mod parser;
mod prescan;
mod serializer;
mod sink;

pub use lookahead::Lookahead;
pub use parser::{Input, Parser, parse_document, parse_fragment};
pub use prescan::declared_encoding;
pub(crate) use serializer::is_void;
pub use serializer::{serialize_children, serialize_node, serialize_with_shadows};
pub use sink::CustomElements;
