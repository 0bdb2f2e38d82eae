//! <https://html.spec.whatwg.org/#the-base-element>

use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLBaseElement, ["base"]);
reflect!(HTMLBaseElement { target: Text });

#[interface]
impl HTMLBaseElement {
    /// Resolved against the document's own URL, since the base URL is what this sets.
    #[get]
    fn href(&self) -> String {
        let text = self.attribute(&local_name!("href")).unwrap_or_default();
        self.document().current_url().join(&text).map_or(text, Into::into)
    }

    #[set]
    fn set_href(&self, text: String) {
        self.put(local_name!("href"), Some(text));
    }
}
