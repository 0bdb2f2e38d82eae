//! What `execCommand` can set for a whole document.

use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
pub struct Settings {
    pub styles_with_css: Cell<bool>,
    pub makes_paragraphs: Cell<bool>,
}

impl Settings {
    /// Safe inside a `write`.
    pub fn of(document: NodeId) -> Gc<Settings> {
        let document = crate::dom::tree::existing_node(document);
        document
            .map_or_else(|| Gc::new(Settings::default()), |document| document.attached("editing", Settings::default))
    }

    /// The element that Enter makes.
    pub fn separator(&self) -> &'static str {
        if self.makes_paragraphs.get() { "p" } else { "div" }
    }
}
