//! <https://html.spec.whatwg.org/#the-option-element>
//!
//! An option's selectedness is its `:checked` state.

use tine_dom::{Dom, ElementState, html_name};
use tine_js::{Attributes, LazyGlobal};

use super::{HTMLFormElement, HTMLSelectElement, select_of};
use crate::dom::tree::{ElementSteps, Step, has_state};
use crate::html::microsyntax::collapse_whitespace;
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLOptGroupElement, ["optgroup"]);
reflect!(HTMLOptGroupElement { disabled: Boolean, label: Text });

html_element!(HTMLOptionElement, ["option"], { pub(super) is_dirty: Cell<bool> });
reflect!(HTMLOptionElement { disabled: Boolean, defaultSelected("selected"): Boolean });

pub(super) fn is_selected(dom: &Dom, option: NodeId) -> bool {
    has_state(dom, option, ElementState::CHECKED)
}

fn text_of(dom: &Dom, option: NodeId) -> String {
    let is_script = |id: NodeId| {
        dom[id].as_element().is_some_and(|element| {
            element.name.local == local_name!("script") && matches!(element.name.ns, ns!(html) | ns!(svg))
        })
    };
    let is_shown = |&text: &NodeId| !dom.ancestors(text).take_while(|&id| id != option).any(is_script);
    collapse_whitespace(
        &dom.descendants(option).filter(is_shown).filter_map(|id| dom[id].as_text()).collect::<String>(),
    )
}

pub fn value_of(dom: &Dom, option: NodeId) -> String {
    dom[option].attribute(&local_name!("value")).map_or_else(|| text_of(dom, option), Into::into)
}

/// What the user sees.
pub(super) fn label_of(dom: &Dom, option: NodeId) -> String {
    let label = dom[option].attribute(&local_name!("label")).filter(|label| !label.is_empty());
    label.map_or_else(|| text_of(dom, option), Into::into)
}

impl HTMLOptionElement {
    fn select(&self) -> Option<Gc<HTMLSelectElement>> {
        native(select_of(&dom(), self.id)?)
    }

    fn change_selectedness(&self, is_selected: bool) {
        write(|dom| dom.set_state(self.id, ElementState::CHECKED, is_selected));
        self.select().into_iter().for_each(|select| select.settle(is_selected.then_some(self.id)));
    }
}

#[interface]
impl HTMLOptionElement {
    #[get]
    fn form(&self) -> Option<Gc<HTMLFormElement>> {
        self.select()?.form()
    }

    #[get]
    fn label(&self) -> String {
        self.attribute(&local_name!("label")).unwrap_or_else(|| self.text())
    }

    #[set]
    fn set_label(&self, label: String) {
        self.put(local_name!("label"), Some(label));
    }

    #[get]
    fn value(&self) -> String {
        value_of(&dom(), self.id)
    }

    #[set]
    fn set_value(&self, value: String) {
        self.put(local_name!("value"), Some(value));
    }

    #[get]
    fn text(&self) -> String {
        text_of(&dom(), self.id)
    }

    #[set]
    fn set_text(&self, text: String) {
        write(|dom| dom.replace_all_with_text(self.id, text));
    }

    #[get]
    fn selected(&self) -> bool {
        is_selected(&dom(), self.id)
    }

    #[set]
    fn set_selected(&self, is_selected: bool) {
        self.is_dirty.set(true);
        if is_selected != self.selected() {
            self.change_selectedness(is_selected);
        }
    }

    #[get]
    fn index(&self) -> usize {
        self.select().and_then(|select| select.list().iter().position(|&option| option == self.id)).unwrap_or(0)
    }
}

fn follow(element: NodeId, step: Step) {
    let name = step.attribute().map_or("", |name| &**name);
    if name == "selected" {
        let option: Gc<HTMLOptionElement> = node(element).upcast();
        let is_default = option.has(&local_name!("selected"));
        write(|dom| dom.set_state(element, ElementState::DEFAULT, is_default));
        if !option.is_dirty.get() {
            option.change_selectedness(is_default);
        }
    } else if (matches!(step, Step::Children) || matches!(name, "label" | "value")) && is_selected(&dom(), element) {
        node(element).upcast::<HTMLOptionElement>().select().into_iter().for_each(|select| select.show());
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["option"], run: follow });

/// The interface behind the `Option` constructor, which shares the prototype of `HTMLOptionElement`.
#[derive(Native)]
#[native(hidden, name = "Option")]
struct OptionFactory {}

#[interface]
impl OptionFactory {
    #[constructor]
    fn construct(
        realm: Realm,
        text: Option<String>,
        value: Option<String>,
        is_default: Option<bool>,
        is_selected: Option<bool>,
    ) -> Gc<Node> {
        let document = Window::of(realm).document().id;
        let option = write(|dom| {
            let option = dom.create_element(document, html_name("option"), Vec::new());
            dom.replace_all_with_text(option, text.unwrap_or_default());
            dom.set_attribute(option, "value", value);
            dom.set_attribute(option, "selected", (is_default == Some(true)).then(String::new));
            option
        });
        write(|dom| dom.set_state(option, ElementState::CHECKED, is_selected == Some(true)));
        node(option)
    }
}

submit!(LazyGlobal {
    name: "Option",
    create: |realm| {
        let (factory, fixed) = (realm.constructor::<OptionFactory>(), Attributes::READ_ONLY | Attributes::PERMANENT);
        factory.define("prototype", realm.prototype::<HTMLOptionElement>().value(), fixed | Attributes::HIDDEN);
        Ok(factory.value())
    }
});
