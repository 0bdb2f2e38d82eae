//! <https://dom.spec.whatwg.org/>

mod document;
mod element;
pub mod events;
mod html_collection;
mod live_nodes;
mod node;
mod node_list;
mod other_nodes;
mod token_list;
pub mod tree;

pub use document::{Document, ReadyState};
pub use element::{Element, ElementInterface};
pub use events::{Event, EventInit, EventTarget};
pub use html_collection::HTMLCollection;
pub use live_nodes::LiveNodes;
pub use node::Node;
pub use node_list::NodeList;
pub use other_nodes::*;
pub use token_list::DOMTokenList;
