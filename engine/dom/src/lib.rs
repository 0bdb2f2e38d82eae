//! The node tree of every document, its HTML parser and its styles. Nothing here runs script.
//!
//! Nodes live in one arena, the [`Dom`], and are named by [`NodeId`]s. Every write ends in a few primitives, which
//! keep ids, slots and live ranges right, invalidate styles, mark what layout must redo, and append a [`Change`] to
//! the journal. The embedder drains the journal to tell observers and elements.

#![deny(unsafe_code)]

mod arena;
mod attributes;
mod change;
mod clone;
pub mod css;
mod direction;
mod document;
mod edits;
mod element;
pub mod html;
mod mutation;
mod node;
mod range;
mod rendering;
mod shadow;
pub mod text;
mod traversal;
pub mod xml;

pub use arena::{Dom, NodeId};
pub use change::{Change, DomError, NodeList};
pub use document::{Document, QuirksMode};
pub use edits::Edit;
pub use element::{Attribute, Element, is_custom_element_name};
pub use html5ever::{LocalName, Namespace, Prefix, QualName, local_name, ns};
pub use node::{AttrNode, Doctype, Node, NodeData, NodeFlags, Registry};
pub use range::{Boundary, Cursor, CursorId, RangeId};
pub use rendering::{Content, Damage};
pub use shadow::{FlatChildren, ShadowOptions, ShadowRoot};
pub use style_dom::ElementState;

/// The name of an HTML element.
pub fn html_name(local: impl Into<LocalName>) -> QualName {
    QualName::new(None, ns!(html), local.into())
}

/// The name of an attribute in no namespace.
pub fn attribute_name(local: impl Into<LocalName>) -> QualName {
    QualName::new(None, ns!(), local.into())
}

/// `prefix:local`, or `local` alone.
pub fn qualified_name(name: &QualName) -> std::borrow::Cow<'_, str> {
    match &name.prefix {
        Some(prefix) => format!("{prefix}:{}", name.local).into(),
        None => (*name.local).into(),
    }
}
