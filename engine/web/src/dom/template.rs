//! <https://html.spec.whatwg.org/#the-template-element>

use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLTemplateElement, ["template"]);
reflect!(HTMLTemplateElement {
    shadowRootMode: one_of(&["open", "closed"], ""),
    shadowRootDelegatesFocus: Boolean,
    shadowRootClonable: Boolean,
    shadowRootCustomElementRegistry: Text,
    shadowRootSerializable: Boolean
});

#[interface]
impl HTMLTemplateElement {
    #[get]
    fn content(&self) -> Option<Gc<Node>> {
        dom().element(self.id).template_contents().map(node)
    }
}
