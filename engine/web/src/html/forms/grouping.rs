//! The small elements of forms: <https://html.spec.whatwg.org/#form-elements>

use super::FormControl;
use super::owner::{form_owner, is_listed};
use crate::dom::{HTMLCollection, LiveNodes};
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLFieldSetElement: FormControl, ["fieldset"]);
reflect!(HTMLFieldSetElement { disabled: Boolean });

#[interface]
impl HTMLFieldSetElement {
    #[get]
    fn r#type(&self) -> &'static str {
        "fieldset"
    }

    #[get]
    fn elements(&self) -> Gc<HTMLCollection> {
        self.attached("elements", || {
            LiveNodes::new(self.id, |dom, root| dom.descendants(root).filter(|&id| is_listed(dom, id)).collect()).into()
        })
    }
}

html_element!(HTMLLegendElement, ["legend"]);
reflect!(HTMLLegendElement { align: Text });

#[interface]
impl HTMLLegendElement {
    #[get]
    fn form(&self) -> Option<Gc<Node>> {
        let dom = dom();
        form_owner(&dom, dom[self.id].parent.filter(|&id| dom[id].is_html(&local_name!("fieldset")))?).map(node)
    }
}

html_element!(HTMLDataListElement, ["datalist"]);

#[interface]
impl HTMLDataListElement {
    #[get]
    fn options(&self) -> Gc<HTMLCollection> {
        self.attached("options", || HTMLCollection::descendants(self.id, |node| node.is_html(&local_name!("option"))))
    }
}

html_element!(HTMLOutputElement: FormControl, ["output"], { default_override: RefCell<Option<String>> });
reflect!(HTMLOutputElement { htmlFor("for"): Tokens(None) });

impl HTMLOutputElement {
    pub(super) fn reset(&self) {
        let text = self.default_value();
        self.default_override.take();
        self.set_default_value(text);
    }
}

#[interface]
impl HTMLOutputElement {
    #[get]
    fn r#type(&self) -> &'static str {
        "output"
    }

    #[get]
    fn default_value(&self) -> String {
        self.default_override.borrow().clone().unwrap_or_else(|| self.value())
    }

    #[set]
    fn set_default_value(&self, text: String) {
        if self.default_override.borrow().is_some() {
            self.default_override.replace(Some(text));
        } else {
            write(|dom| dom.replace_all_with_text(self.id, text));
        }
    }

    #[get]
    fn value(&self) -> String {
        dom().descendant_text(self.id)
    }

    #[set]
    fn set_value(&self, text: String) {
        self.default_override.replace(Some(self.default_value()));
        write(|dom| dom.replace_all_with_text(self.id, text));
    }
}

html_element!(HTMLObjectElement: FormControl, ["object"]);

reflect!(HTMLObjectElement {
    data: Url,
    type: Text,
    useMap: Text,
    width: Text,
    height: Text,
    align: Text,
    archive: Text,
    code: Text,
    declare: Boolean,
    hspace: Unsigned(0),
    standby: Text,
    vspace: Unsigned(0),
    codeBase: Url,
    codeType: Text,
    border: TextOrEmpty,
});
