//! <https://html.spec.whatwg.org/#the-input-element>

mod checkable;
mod constraints;
pub(crate) mod dates;
mod files;
mod kind;
mod numeric;
mod radio_group;

use checkable::BeforeClick;
pub use kind::InputType;
use tine_dom::ElementState;

use super::button::{is_in_link, yields_to_link};
use super::states::{self, either};
use super::validity::Failures;
use super::{FileList, TextControl, TextSelection, submission};
use crate::dom::events::{Activation, ActivationPhase};
use crate::dom::tree::{ElementSteps, Step};
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLInputElement: TextControl, ["input"], {
    /// The type that the value was last made to fit.
    kind: Cell<InputType>,
    is_checked: Cell<bool>,
    is_checkedness_dirty: Cell<bool>,
    is_indeterminate: Cell<bool>,
    radio_group: RefCell<Option<Rc<radio_group::RadioGroup>>>,
    before_click: RefCell<Option<BeforeClick>>,
    file_list: RefCell<Option<Gc<FileList>>>,
    /// Where an image button was clicked.
    pub(super) clicked_point: Cell<(i32, i32)>,
});

reflect!(HTMLInputElement {
    accept: Text,
    alt: Text,
    defaultChecked("checked"): Boolean,
    dirName: Text,
    disabled: Boolean,
    height: Unsigned(0),
    max: Text,
    maxLength: NonNegativeLong(-1),
    min: Text,
    minLength: NonNegativeLong(-1),
    multiple: Boolean,
    pattern: Text,
    placeholder: Text,
    readOnly: Boolean,
    required: Boolean,
    size: Positive(20),
    src: Url,
    step: Text,
    defaultValue("value"): Text,
    width: Unsigned(0),
    align: Text,
    useMap: Text,
    webkitdirectory: Boolean,
});

impl HTMLInputElement {
    pub fn kind(&self) -> InputType {
        self.kind.get()
    }

    /// The states that only inputs have.
    pub(super) fn states(&self, is_candidate: bool) -> ElementState {
        let (kind, mut states) = (self.kind(), ElementState::empty());
        if kind.is_checkable() {
            let is_radio = kind == InputType::Radio;
            let is_undecided = if is_radio { self.checked_in_group().is_none() } else { self.is_indeterminate.get() };
            states.set(ElementState::INDETERMINATE, is_undecided);
            states.set(ElementState::CHECKED, self.checked());
            states.set(ElementState::DEFAULT, self.has(&local_name!("checked")));
        } else if kind.is_numeric() && is_candidate {
            let scale = self.scale();
            let is_outside = |_| self.failures().intersects(Failures::RANGE_UNDERFLOW | Failures::RANGE_OVERFLOW);
            states = either(scale.min.or(scale.max).map(is_outside), ElementState::OUTOFRANGE, ElementState::INRANGE);
        }
        states
    }

    pub(super) fn reset(&self) {
        self.forget_edits();
        self.is_checkedness_dirty.set(false);
        self.change_checkedness(self.has(&local_name!("checked")));
        self.clear_files();
        self.refit_value();
    }

    /// Makes the value fit the attributes again.
    fn refit_value(&self) {
        let value = if self.is_dirty.get() { Some(self.text()) } else { self.attribute(&local_name!("value")) };
        match self.kind().has_own_value() {
            true if self.is_edited_by_user.get() && self.kind().is_text_field() => states::refresh(self.id),
            true => self.show(self.sanitize(&value.unwrap_or_default())),
            false => self.show(String::new()),
        }
    }

    /// <https://html.spec.whatwg.org/#input-type-change>
    fn follow_type(&self) {
        let new = InputType::of(&dom(), self.id);
        let (value, old) = (self.value(), self.kind.replace(new));
        if old == new {
            return;
        }
        if !(old.has_own_value() && new.has_own_value()) {
            let keeps_value = old.has_own_value() && self.is_dirty.get() && new != InputType::File && !value.is_empty();
            self.forget_edits();
            if keeps_value {
                self.put(local_name!("value"), Some(value));
            }
        }
        self.is_edited_by_user.set(false);
        self.file_list.take();
        self.refit_value();
        self.update_group();
        if !old.exposes_selection() && new.exposes_selection() {
            self.move_selection(TextSelection::caret(0));
        }
    }

    fn copy_from(&self, original: &HTMLInputElement) {
        self.is_dirty.set(original.is_dirty.get());
        self.is_checkedness_dirty.set(original.is_checkedness_dirty.get());
        self.is_indeterminate.set(original.is_indeterminate.get());
        self.change_checkedness(original.checked());
        self.show(original.text());
    }
}

#[interface]
impl HTMLInputElement {
    #[get]
    fn r#type(&self) -> InputType {
        self.kind()
    }

    #[set]
    fn set_type(&self, kind: String) {
        self.put(local_name!("type"), Some(kind));
    }

    #[get]
    pub fn value(&self) -> String {
        match self.kind() {
            InputType::File => {
                self.chosen_files().first().map(|file| format!("C:\\fakepath\\{}", file.name)).unwrap_or_default()
            }
            kind if kind.has_own_value() && self.is_edited_by_user.get() => self.sanitize(&self.text.borrow()),
            kind if kind.has_own_value() => self.text(),
            kind => self
                .attribute(&local_name!("value"))
                .unwrap_or_else(|| if kind.is_checkable() { "on" } else { "" }.into()),
        }
    }

    #[set]
    pub fn set_value(&self, value: NullAsEmpty) -> Result<()> {
        match self.kind() {
            InputType::File if value.0.is_empty() => self.clear_files(),
            InputType::File => return Err(Throw::dom("InvalidStateError", "A file input can only be emptied.")),
            kind if kind.has_own_value() => self.assign(self.sanitize(&value.0)),
            _ => self.put(local_name!("value"), Some(value.0)),
        }
        Ok(())
    }

    #[get]
    fn list(&self) -> Option<Gc<Node>> {
        let dom = dom();
        let list = dom.element_by_id(dom[self.id].root, dom[self.id].attribute(&local_name!("list"))?)?;
        let applies = self.kind().has_own_value() && self.kind() != InputType::Password;
        (applies && dom[list].is_html(&local_name!("datalist"))).then(|| node(list))
    }
}

fn follow(element: NodeId, step: Step) {
    let input: Gc<HTMLInputElement> = node(element).upcast();
    match step {
        Step::Created => {
            input.kind.set(InputType::of(&dom(), element));
            input.refit_value();
        }
        Step::Cloned { original } => input.copy_from(&node(original).upcast()),
        Step::Connected | Step::Disconnected => input.update_group(),
        _ => match step.attribute().map_or("", |name| &**name) {
            "type" => input.follow_type(),
            "name" | "form" | "required" => input.update_group(),
            "checked" if !input.is_checkedness_dirty.get() => {
                input.change_checkedness(input.has(&local_name!("checked")))
            }
            "value" | "min" | "max" | "step" | "multiple" => input.refit_value(),
            _ => {}
        },
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["input"], run: follow });

fn activate(element: NodeId, event: &Gc<Event>, phase: ActivationPhase) {
    let input: Gc<HTMLInputElement> = node(element).upcast();
    match (phase, input.kind()) {
        (ActivationPhase::Before, kind) if kind.is_checkable() => input.toggle_for_click(),
        (ActivationPhase::Before, _) => {}
        (ActivationPhase::Activate, InputType::File) if !input.is_disabled() => input.open_chooser(),
        (ActivationPhase::Activate, kind) if kind.is_button() && !input.is_disabled() => {
            if let Some(click) = event.cast::<crate::ui_events::MouseEvent>().filter(|_| kind == InputType::Image) {
                let (x, y) = click.offset_in(element);
                input.clicked_point.set(if event.is_trusted() { (x as i32, y as i32) } else { (0, 0) });
            }
            submission::press(&input.upcast(), kind == InputType::Reset);
        }
        _ => input.finish_click(phase == ActivationPhase::Canceled),
    }
}

submit!(Activation {
    applies: |dom, id| {
        match dom[id].is_html(&local_name!("input")).then(|| InputType::of(dom, id)) {
            None | Some(InputType::Hidden) => false,
            Some(InputType::Button) => !yields_to_link(dom, id, false),
            Some(InputType::Submit | InputType::Reset | InputType::Image) => !yields_to_link(dom, id, true),
            // A listener may yet turn a field into a button, but the click is not kept from a link for that.
            Some(kind) => !(kind.has_own_value() && is_in_link(dom, id)),
        }
    },
    run: activate
});
