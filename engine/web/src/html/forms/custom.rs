//! <https://html.spec.whatwg.org/#form-associated-custom-element>

use tine_dom::{Change, NodeFlags};

use super::form_data::EntryValue;
use super::validity::{self, FAILURE_NAMES, Failures, ValidityState};
use super::{FormData, label, owner, states};
use crate::custom_elements::{Batch, ElementInternals};
use crate::dom::NodeList;
use crate::dom::tree::{ChangeListener, Phase};
use crate::prelude::*;

type Submission = Either<Gc<FormData>, EntryValue>;

#[derive(Native, Default)]
#[native(hidden)]
pub struct CustomControl {
    /// Each value, with its name if that is not the element's.
    values: RefCell<Vec<(Option<String>, EntryValue)>>,
    pub(super) failures: Cell<Failures>,
    message: RefCell<String>,
    /// What the element's callbacks were last told.
    form: Cell<Option<NodeId>>,
    is_disabled: Cell<bool>,
}

static IS_IN_USE: Local<Cell<bool>> = Local::new(Cell::default);

impl CustomControl {
    pub(super) fn is_in_use() -> bool {
        IS_IN_USE.get().get()
    }

    pub(super) fn of(element: NodeId) -> Option<Gc<CustomControl>> {
        let is_control = dom()[element].has(NodeFlags::FORM_ASSOCIATED);
        is_control.then(|| node(element).attached("custom control", CustomControl::default))
    }

    /// For an element whose definition is form-associated, before its constructor runs.
    pub fn enlist(element: NodeId) {
        IS_IN_USE.get().set(true);
        dom()[element].set(NodeFlags::FORM_ASSOCIATED, true);
    }

    /// Queues the callbacks for a change of the element's form or of its being disabled.
    pub fn note_changes(element: NodeId, batch: &mut Batch) {
        let Some(control) = CustomControl::of(element) else { return };
        let (form, is_disabled) = (owner::form_owner(&dom(), element), states::is_disabled(&dom(), element));
        if control.form.replace(form) != form {
            batch.call(element, "formAssociatedCallback", |realm| [form.map(node).to_js(realm)]);
        }
        if control.is_disabled.replace(is_disabled) != is_disabled {
            batch.call(element, "formDisabledCallback", |_| [is_disabled.into()]);
        }
    }

    pub(super) fn entries(&self, name: &str) -> Vec<(String, EntryValue)> {
        let entry = |(own, value): &(Option<String>, EntryValue)| {
            Some((own.clone().or((!name.is_empty()).then(|| name.into()))?, value.clone()))
        };
        self.values.borrow().iter().filter_map(entry).collect()
    }

    pub(super) fn reset_all(controls: &[NodeId]) {
        let mut batch = Batch::default();
        for &control in controls.iter().filter(|&&control| CustomControl::of(control).is_some()) {
            batch.call(control, "formResetCallback", |_| []);
        }
        batch.run();
    }
}

submit!(ChangeListener { phase: Phase::React, listen: follow });

fn follow(changes: &[Change]) {
    if !IS_IN_USE.get().get() {
        return;
    }
    let (dom, mut tops) = (dom(), Vec::new());
    for change in changes {
        match change {
            Change::Children { added, removed, .. } => tops.extend(added.iter().chain(removed)),
            Change::Attribute { element, name, .. } if matches!(&*name.local, "form" | "disabled" | "readonly") => {
                tops.push(*element)
            }
            _ => {}
        }
    }
    let is_control = |&id: &NodeId| dom[id].has(NodeFlags::FORM_ASSOCIATED) && dom[id].has(NodeFlags::CUSTOM);
    let controls: Vec<NodeId> =
        tops.into_iter().flat_map(|top| dom.inclusive_descendants(top)).filter(is_control).collect();
    drop(dom);
    let mut batch = Batch::default();
    for control in controls {
        states::refresh(control);
        CustomControl::note_changes(control, &mut batch);
    }
    batch.run();
}

impl ElementInternals {
    fn control(&self) -> Result<Gc<CustomControl>> {
        CustomControl::of(self.element.id).ok_or_else(|| {
            Throw::dom("NotSupportedError", "The target element is not a form-associated custom element.")
        })
    }

    fn control_id(&self) -> Result<NodeId> {
        self.control().map(|_| self.element.id)
    }
}

#[interface]
impl ElementInternals {
    fn set_form_value(&self, value: Nullable<Submission>) -> Result<()> {
        self.control()?.values.replace(match value.0 {
            Some(Either::Left(data)) => {
                data.entries.borrow().iter().cloned().map(|(name, value)| (Some(name), value)).collect()
            }
            Some(Either::Right(value)) => vec![(None, value)],
            None => Vec::new(),
        });
        Ok(())
    }

    fn set_validity(
        &self,
        realm: Realm,
        flags: Option<Nullable<Object>>,
        message: Option<String>,
        anchor: Option<Gc<HTMLElement>>,
    ) -> Result<()> {
        let (control, flags, mut failures) = (self.control()?, flags.unwrap_or_default().0, Failures::empty());
        for (name, failure) in FAILURE_NAMES {
            failures.set(failure, flags.map_or(Ok(false), |flags| flags.get(realm, name))?);
        }
        let message = message.unwrap_or_default();
        if !failures.is_empty() && message.is_empty() {
            return Err(Throw::type_error("The second argument should not be empty if one or more flags are true."));
        }
        if anchor
            .is_some_and(|anchor| dom().shadow_including_ancestors(anchor.id).skip(1).all(|id| id != self.element.id))
        {
            return Err(Throw::dom("NotFoundError", "The anchor should be a descendant of the target element."));
        }
        control.failures.set(failures);
        control.message.replace(if failures.is_empty() { String::new() } else { message });
        states::refresh(self.element.id);
        Ok(())
    }

    #[get]
    fn form(&self) -> Result<Option<Gc<Node>>> {
        Ok(owner::form_owner(&dom(), self.control_id()?).map(node))
    }

    #[get]
    fn will_validate(&self) -> Result<bool> {
        self.control_id().map(validity::is_candidate)
    }

    #[get]
    fn validity(&self) -> Result<Gc<ValidityState>> {
        self.control().map(|_| ValidityState::of(&self.element))
    }

    #[get]
    fn validation_message(&self) -> Result<String> {
        Ok(self.control()?.message.borrow().clone())
    }

    fn check_validity(&self) -> Result<bool> {
        Ok(validity::check(&[self.control_id()?], false))
    }

    fn report_validity(&self) -> Result<bool> {
        Ok(validity::check(&[self.control_id()?], true))
    }

    #[get]
    fn labels(&self) -> Result<Gc<NodeList>> {
        self.control().map(|_| label::labels_of(&self.element))
    }
}
