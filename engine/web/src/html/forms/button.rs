//! <https://html.spec.whatwg.org/#the-button-element>

use tine_dom::Dom;

use super::owner::form_owner;
use super::{FormControl, submission};
use crate::dom::events::{Activation, ActivationPhase};
use crate::html::reflect::Keywords;
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLButtonElement: FormControl, ["button"]);
reflect!(HTMLButtonElement { disabled: Boolean, value: Text });

pub(super) fn type_of(dom: &Dom, button: NodeId) -> &'static str {
    let has_command =
        ["command", "commandfor"].iter().any(|name| dom.element(button).attribute_by_qualified_name(name).is_some());
    let types = Keywords::new(&["submit", "reset", "button"], if has_command { "button" } else { "submit" });
    types.state(dom[button].attribute(&local_name!("type"))).unwrap_or_default()
}

#[interface]
impl HTMLButtonElement {
    #[get]
    pub fn r#type(&self) -> &'static str {
        type_of(&dom(), self.id)
    }

    #[set]
    fn set_type(&self, kind: String) {
        self.put(local_name!("type"), Some(kind));
    }
}

fn activate(element: NodeId, _: &Gc<Event>, phase: ActivationPhase) {
    let button: Gc<HTMLButtonElement> = node(element).upcast();
    if phase == ActivationPhase::Activate && !button.is_disabled() {
        submission::press(&button.upcast(), button.r#type() == "reset");
    }
}

pub(super) fn is_in_link(dom: &Dom, id: NodeId) -> bool {
    dom.flat_ancestors(id).any(|id| dom[id].as_element().is_some_and(|element| element.is_link()))
}

/// As in Chromium, a button with nothing to do leaves its click to a link around it.
pub(super) fn yields_to_link(dom: &Dom, button: NodeId, acts_on_form: bool) -> bool {
    let has = |name| dom.element(button).attribute_by_qualified_name(name).is_some();
    let has_work = acts_on_form && form_owner(dom, button).is_some() || has("commandfor") || has("popovertarget");
    !has_work && is_in_link(dom, button)
}

submit!(Activation {
    applies: |dom, id| dom[id].is_html(&local_name!("button"))
        && !yields_to_link(dom, id, type_of(dom, id) != "button"),
    run: activate
});
