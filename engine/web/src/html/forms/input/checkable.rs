//! Checkboxes and <https://html.spec.whatwg.org/#radio-button-group>s.

use rustc_hash::FxHashMap;
use tine_js::WeakGc;

use super::{HTMLInputElement, InputType};
use crate::html::forms::owner::form_owner;
use crate::html::forms::states;
use crate::prelude::*;

/// Every radio button that has had each name, so that finding a group walks no tree.
static RADIOS: Local<RefCell<FxHashMap<String, Vec<WeakGc<HTMLInputElement>>>>> = Local::new(RefCell::default);

/// What a click that is cancelled puts back.
#[derive(Trace)]
pub(super) struct BeforeClick {
    was_checked: bool,
    was_indeterminate: bool,
    checked_radio: Option<Gc<HTMLInputElement>>,
}

impl HTMLInputElement {
    fn group_name(&self) -> Option<String> {
        (self.kind() == InputType::Radio).then(|| self.attribute(&local_name!("name")))?.filter(|name| !name.is_empty())
    }

    /// The radio buttons that have a name and share this one's tree and form, in no order.
    pub(super) fn radios_named(&self, name: &str) -> Vec<Gc<HTMLInputElement>> {
        let (dom, mut radios) = (dom(), RADIOS.get().borrow_mut());
        let Some(named) = radios.get_mut(name) else { return Vec::new() };
        let (form, mut group) = (form_owner(&dom, self.id), Vec::new());
        named.retain(|radio| {
            let radio = radio.upgrade().filter(|radio| {
                radio.kind() == InputType::Radio && dom[radio.id].attribute(&local_name!("name")) == Some(name)
            });
            let is_near = |id: NodeId| dom[id].root == dom[self.id].root && form_owner(&dom, id) == form;
            radio.map(|radio| group.extend(is_near(radio.id).then_some(radio))).is_some()
        });
        group
    }

    /// Includes this input, whatever its type.
    pub fn group(&self) -> Vec<Gc<HTMLInputElement>> {
        let Some(name) = self.group_name() else { return vec![node(self.id).upcast()] };
        let mut group = self.radios_named(&name);
        if !group.iter().any(|radio| radio.id == self.id) {
            RADIOS.get().borrow_mut().entry(name).or_default().push(group.push_mut(node(self.id).upcast()).downgrade());
        }
        group
    }

    pub(super) fn checked_in_group(&self) -> Option<Gc<HTMLInputElement>> {
        self.group().into_iter().find(|radio| radio.checked())
    }

    pub(super) fn is_group_missing_value(&self) -> bool {
        self.group_name().is_some() && self.group_status.get().is_missing_value
    }

    /// Unchecks the others of its group if it is checked, and brings their states up to date.
    pub fn join_group(&self) {
        if self.kind() == InputType::Radio {
            let group = self.group();
            let rivals = group.iter().filter(|radio| self.checked() && radio.id != self.id && radio.checked());
            for rival in rivals {
                rival.is_checked.set(false);
                states::refresh(rival.id);
            }
            refresh_group(&group);
        }
    }

    pub(super) fn change_checkedness(&self, is_checked: bool) {
        if self.is_checked.replace(is_checked) != is_checked {
            self.join_group();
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
            match before.checked_radio.filter(|radio| self.group().contains(radio)) {
                Some(radio) => radio.set_checked(true),
                None => self.set_checked(before.was_checked),
            }
        } else if before.was_checked != self.checked() && dom()[self.id].is_connected() {
            self.fire_input_and_change();
        }
    }
}

/// What a radio button knows of its group.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct GroupStatus {
    pub has_checked: bool,
    is_missing_value: bool,
}

pub(super) fn refresh_group(group: &[Gc<HTMLInputElement>]) {
    let has_checked = group.iter().any(|radio| radio.checked());
    let is_missing_value = !has_checked && group.iter().any(|radio| radio.has(&local_name!("required")));
    let status = GroupStatus { has_checked, is_missing_value };
    group
        .iter()
        .filter(|radio| radio.group_status.replace(status) != status)
        .for_each(|radio| states::refresh(radio.id));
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
