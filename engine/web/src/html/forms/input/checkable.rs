//! The checkedness of checkboxes and radio buttons.

use super::{HTMLInputElement, InputType};
use crate::html::forms::states;
use crate::prelude::*;

/// What a click that is cancelled puts back.
#[derive(Trace)]
pub(super) struct BeforeClick {
    was_checked: bool,
    was_indeterminate: bool,
    checked_radio: Option<Gc<HTMLInputElement>>,
}

impl HTMLInputElement {
    pub(super) fn change_checkedness(&self, is_checked: bool) {
        if self.is_checked.replace(is_checked) != is_checked {
            self.update_group();
            self.uncheck_rivals();
            states::refresh(self.id);
        }
    }

    /// <https://dom.spec.whatwg.org/#eventtarget-legacy-pre-activation-behavior>
    pub(super) fn toggle_for_click(&self) {
        let is_radio = self.kind() == InputType::Radio;
        self.before_click.replace(Some(BeforeClick {
            was_checked: self.checked(),
            was_indeterminate: if is_radio { self.is_indeterminate.get() } else { self.is_indeterminate.take() },
            checked_radio: self.checked_in_group().filter(|_| is_radio),
        }));
        self.set_checked(is_radio || !self.checked());
    }

    pub(super) fn finish_click(&self, is_canceled: bool) {
        let Some(before) = self.before_click.take() else { return };
        if is_canceled {
            self.set_indeterminate(before.was_indeterminate);
            match before.checked_radio.filter(|radio| self.is_grouped_with(radio.id)) {
                Some(radio) => radio.set_checked(true),
                None => self.set_checked(before.was_checked),
            }
        } else if before.was_checked != self.checked() && dom()[self.id].is_connected() {
            self.fire_input_and_change();
        }
    }
}

#[interface]
impl HTMLInputElement {
    #[get]
    pub fn checked(&self) -> bool {
        self.is_checked.get()
    }

    #[set]
    pub fn set_checked(&self, is_checked: bool) {
        self.is_checkedness_dirty.set(true);
        self.change_checkedness(is_checked);
    }

    #[get]
    pub fn indeterminate(&self) -> bool {
        self.is_indeterminate.get()
    }

    #[set]
    fn set_indeterminate(&self, is_indeterminate: bool) {
        self.is_indeterminate.set(is_indeterminate);
        states::refresh(self.id);
    }
}
