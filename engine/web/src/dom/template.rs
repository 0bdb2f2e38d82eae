//! <https://html.spec.whatwg.org/#the-template-element>

use super::ElementInterface;
use crate::prelude::*;

#[derive(Native)]
pub struct HTMLTemplateElement {
    base: HTMLElement,
}

submit!(ElementInterface {
    namespace: ns!(html),
    tags: &["template"],
    create: |id| Gc::new(HTMLTemplateElement { base: HTMLElement::new(id) }).upcast(),
});

#[interface]
impl HTMLTemplateElement {
    #[get]
    fn content(&self) -> Option<Gc<Node>> {
        dom().element(self.id).template_contents().map(node)
    }
}
