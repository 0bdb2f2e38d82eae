//! <https://html.spec.whatwg.org/#radio-button-group>

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use tine_dom::Change;
use tine_js::WeakGc;

use super::{HTMLInputElement, InputType};
use crate::dom::tree::{ChangeListener, ElementSteps, Phase, Step};
use crate::html::forms::owner::form_owner;
use crate::html::forms::states;
use crate::prelude::*;

type Radios = BTreeMap<NodeId, WeakGc<HTMLInputElement>>;

/// The groups of a form, or those of a tree that are in no form, by name.
#[derive(Native, Default)]
#[native(hidden)]
struct RadioGroups {
    by_name: RefCell<FxHashMap<String, std::rc::Weak<RadioGroup>>>,
}

/// Until a radio button has had a name, changes to trees need not look for one.
static HAS_GROUPS: Local<Cell<bool>> = Local::new(Cell::default);

/// The radio buttons that have had each `form` attribute.
static BY_FORM_ID: Local<RefCell<FxHashMap<String, Radios>>> = Local::new(RefCell::default);

#[derive(Default)]
pub(super) struct RadioGroup {
    members: RefCell<Radios>,
    required: RefCell<BTreeSet<NodeId>>,
    /// Several only where they came together outside any form and document.
    checked: RefCell<BTreeSet<NodeId>>,
    /// What the members' states were last made to fit: whether one is checked, and whether the value is missing.
    shown: Cell<(bool, bool)>,
}

impl RadioGroup {
    fn members(&self) -> Vec<Gc<HTMLInputElement>> {
        self.members.borrow().values().filter_map(WeakGc::upgrade).collect()
    }

    fn checked(&self) -> Vec<Gc<HTMLInputElement>> {
        let members = self.members.borrow();
        self.checked.borrow().iter().filter_map(|radio| members.get(radio)?.upgrade()).collect()
    }

    fn has_checked(&self) -> bool {
        !self.checked.borrow().is_empty()
    }

    fn is_missing_value(&self) -> bool {
        !self.has_checked() && !self.required.borrow().is_empty()
    }

    fn remove(&self, radio: NodeId) {
        self.members.borrow_mut().remove(&radio);
        self.required.borrow_mut().remove(&radio);
        self.checked.borrow_mut().remove(&radio);
    }

    fn insert(&self, radio: &Gc<HTMLInputElement>) {
        self.members.borrow_mut().insert(radio.id, radio.downgrade());
        self.required.borrow_mut().extend(radio.has(&local_name!("required")).then_some(radio.id));
        self.checked.borrow_mut().extend(radio.checked().then_some(radio.id));
    }

    fn show(&self) {
        let status = (self.has_checked(), self.is_missing_value());
        if self.shown.replace(status) != status {
            self.members().iter().for_each(|radio| states::refresh(radio.id));
        }
    }
}

impl HTMLInputElement {
    /// The group that its attributes and its place now ask for.
    fn due_group(&self) -> Option<Rc<RadioGroup>> {
        let name = (self.kind() == InputType::Radio).then(|| self.attribute(&local_name!("name")))?;
        let name = name.filter(|name| !name.is_empty())?;
        let scope = node(form_owner(&dom(), self.id).unwrap_or_else(|| dom()[self.id].root));
        let groups = scope.attached("radio groups", RadioGroups::default);
        let mut by_name = groups.by_name.borrow_mut();
        let known = by_name.entry(name).or_default();
        let group = known.upgrade().unwrap_or_default();
        *known = Rc::downgrade(&group);
        Some(group)
    }

    /// Follows anything that can move a radio button to another group, or change what it means to its group.
    pub(super) fn update_group(&self) {
        let new = self.due_group();
        let old = self.radio_group.replace(new.clone());
        if let Some(old) = &old {
            old.remove(self.id);
        }
        if let Some(new) = &new {
            let radio: Gc<HTMLInputElement> = node(self.id).upcast();
            HAS_GROUPS.get().set(true);
            if let Some(id) = self.attribute(&local_name!("form")) {
                BY_FORM_ID.get().borrow_mut().entry(id).or_default().insert(self.id, radio.downgrade());
            }
            new.insert(&radio);
        }
        old.iter().chain(&new).for_each(|group| group.show());
        if old.as_ref().map(Rc::as_ptr) != new.as_ref().map(Rc::as_ptr) {
            states::refresh(self.id);
        }
        if new.is_some() && (self.is_connected() || form_owner(&dom(), self.id).is_some()) {
            self.uncheck_rivals();
        }
    }

    pub(super) fn uncheck_rivals(&self) {
        let Some(group) = self.radio_group.borrow().clone().filter(|_| self.checked()) else { return };
        // One may have left in the same batch of changes.
        let stays = |other: &Gc<HTMLInputElement>| other.due_group().is_some_and(|due| Rc::ptr_eq(&due, &group));
        for rival in group.checked().iter().filter(|other| other.id != self.id && stays(other)) {
            rival.is_checked.set(false);
            group.checked.borrow_mut().remove(&rival.id);
            states::refresh(rival.id);
        }
    }

    /// Includes this input, whatever its type.
    pub fn group(&self) -> Vec<Gc<HTMLInputElement>> {
        self.radio_group.borrow().as_ref().map_or_else(|| vec![node(self.id).upcast()], |group| group.members())
    }

    pub fn is_grouped_with(&self, other: NodeId) -> bool {
        other == self.id
            || self.radio_group.borrow().as_ref().is_some_and(|group| group.members.borrow().contains_key(&other))
    }

    pub fn checked_in_group(&self) -> Option<Gc<HTMLInputElement>> {
        match &*self.radio_group.borrow() {
            Some(group) => group.members.borrow().get(group.checked.borrow().last()?)?.upgrade(),
            None => self.checked().then(|| node(self.id).upcast()),
        }
    }

    pub(super) fn is_group_missing_value(&self) -> bool {
        self.radio_group.borrow().as_ref().is_some_and(|group| group.is_missing_value())
    }
}

fn update_within(top: NodeId) {
    let inputs: Vec<NodeId> = {
        let dom = dom();
        dom.inclusive_descendants(top).filter(|&id| dom[id].is_html(&local_name!("input"))).collect()
    };
    inputs.into_iter().filter_map(native::<HTMLInputElement>).for_each(|input| input.update_group());
}

/// Covers the moves that neither connect nor disconnect.
fn follow_move(change: &Change) {
    match *change {
        _ if !HAS_GROUPS.get().get() => {}
        Change::Children { parent, ref added, ref removed, .. } if !dom()[parent].is_connected() => {
            removed.iter().chain(added).copied().for_each(update_within)
        }
        Change::Moved(element) if dom()[element].is_html(&local_name!("input")) => update_within(element),
        _ => {}
    }
}

submit!(ChangeListener { phase: Phase::Update, listen: |changes| changes.iter().for_each(follow_move) });

/// A form that gains or loses an id does so for the radio buttons that name it.
fn follow_form(form: NodeId, step: Step) {
    let old_id = match step {
        Step::Attribute { old, .. } if step.attribute() == Some(&local_name!("id")) => old.map(str::to_owned),
        Step::Connected | Step::Disconnected => None,
        _ => return,
    };
    let id = dom()[form].attribute(&local_name!("id")).map(str::to_owned);
    for id in old_id.iter().chain(&id) {
        let radios = BY_FORM_ID.get().borrow_mut().remove(id).unwrap_or_default();
        radios.values().filter_map(WeakGc::upgrade).for_each(|radio| radio.update_group());
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["form"], run: follow_form });
