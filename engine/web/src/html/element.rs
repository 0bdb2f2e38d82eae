//! <https://html.spec.whatwg.org/#htmlelement>

use crate::dom::ElementInterface;
use crate::prelude::*;

#[derive(Native)]
pub struct HTMLElement {
    base: Element,
}

impl HTMLElement {
    pub fn new(id: NodeId) -> HTMLElement {
        HTMLElement { base: Element::new(id) }
    }
}

submit!(ElementInterface { namespace: ns!(html), tags: &["*"], create: |id| Gc::new(HTMLElement::new(id)).upcast() });
