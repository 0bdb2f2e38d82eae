//! What the listed elements share: <https://html.spec.whatwg.org/#attributes-common-to-form-controls>

use super::grouping::{HTMLFieldSetElement, HTMLObjectElement, HTMLOutputElement};
use super::owner::form_owner;
use super::validity::{self, ValidityState};
use super::{HTMLButtonElement, HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement, states};
use crate::html::microsyntax::normalize_newlines;
use crate::prelude::*;

#[derive(Native)]
#[native(transparent)]
pub struct FormControl {
    base: HTMLElement,
    pub(super) custom_error: RefCell<String>,
    /// <https://html.spec.whatwg.org/#user-validity>
    pub(super) is_user_validated: Cell<bool>,
}

impl FormControl {
    pub fn new(id: NodeId) -> FormControl {
        FormControl { base: HTMLElement::new(id), custom_error: RefCell::default(), is_user_validated: false.into() }
    }

    pub fn is_disabled(&self) -> bool {
        states::is_disabled(&dom(), self.id)
    }

    pub fn fire_input(&self) {
        Event::fire(&node(self.id), "input", EventInit { composed: true, ..EventInit::BUBBLES });
    }

    /// Reports a change that the user has committed.
    pub fn fire_change(&self) {
        self.is_user_validated.set(true);
        states::refresh(self.id);
        Event::fire(&node(self.id), "change", EventInit::BUBBLES);
    }

    pub fn fire_input_and_change(&self) {
        self.fire_input();
        self.fire_change();
    }
}

#[interface(on(
    HTMLButtonElement,
    HTMLFieldSetElement,
    HTMLInputElement,
    HTMLObjectElement,
    HTMLOutputElement,
    HTMLSelectElement,
    HTMLTextAreaElement
))]
impl FormControl {
    #[get]
    pub fn form(&self) -> Option<Gc<HTMLFormElement>> {
        native(form_owner(&dom(), self.id)?)
    }

    #[get]
    fn name(&self) -> String {
        self.attribute(&local_name!("name")).unwrap_or_default()
    }

    #[set]
    fn set_name(&self, name: String) {
        self.put(local_name!("name"), Some(name));
    }

    #[get]
    fn will_validate(&self) -> bool {
        validity::is_candidate(self.id)
    }

    #[get]
    fn validity(&self) -> Gc<ValidityState> {
        ValidityState::of(self)
    }

    #[get]
    fn validation_message(&self) -> String {
        validity::message(self.id)
    }

    fn check_validity(&self) -> bool {
        validity::check(&[self.id], false)
    }

    fn report_validity(&self) -> bool {
        validity::check(&[self.id], true)
    }

    fn set_custom_validity(&self, message: &str) {
        self.custom_error.replace(normalize_newlines(message));
        states::refresh(self.id);
    }
}
