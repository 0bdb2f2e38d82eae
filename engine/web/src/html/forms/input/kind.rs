//! <https://html.spec.whatwg.org/#attr-input-type>

use tine_dom::Dom;

use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum InputType {
    #[default]
    Text,
    Search,
    Tel,
    Url,
    Email,
    Password,
    Number,
    Date,
    Month,
    Week,
    Time,
    DatetimeLocal,
    Range,
    Color,
    Checkbox,
    Radio,
    File,
    Hidden,
    Submit,
    Image,
    Reset,
    Button,
}

use InputType::*;

impl InputType {
    pub fn of(dom: &Dom, input: NodeId) -> InputType {
        let Some(name) = dom[input].attribute(&local_name!("type")) else { return Text };
        InputType::parse(name).or_else(|| InputType::parse(&name.to_ascii_lowercase())).unwrap_or_default()
    }

    pub fn exposes_selection(self) -> bool {
        matches!(self, Text | Search | Tel | Url | Password)
    }

    /// Whether `pattern` and the limits on length apply.
    pub fn is_free_text(self) -> bool {
        self.exposes_selection() || self == Email
    }

    /// Whether it has a caret.
    pub fn is_text_field(self) -> bool {
        self.is_free_text() || self == Number
    }

    /// <https://html.spec.whatwg.org/#auto-directionality-form-associated-elements>
    pub fn has_direction(self) -> bool {
        self.is_free_text() || matches!(self, Hidden | Submit | Reset | Button)
    }

    pub fn is_temporal(self) -> bool {
        matches!(self, Date | Month | Week | Time | DatetimeLocal)
    }

    /// Whether `min`, `max` and `step` apply.
    pub fn is_numeric(self) -> bool {
        self.is_temporal() || matches!(self, Number | Range)
    }

    pub fn is_checkable(self) -> bool {
        matches!(self, Checkbox | Radio)
    }

    pub fn is_button(self) -> bool {
        matches!(self, Submit | Image | Reset | Button)
    }

    pub fn may_be_read_only(self) -> bool {
        self.is_text_field() || self.is_temporal()
    }

    pub fn may_be_required(self) -> bool {
        self.may_be_read_only() || self.is_checkable() || self == File
    }

    /// <https://html.spec.whatwg.org/#dom-input-value-value>: the value is not the attribute's.
    pub fn has_own_value(self) -> bool {
        self.may_be_read_only() || matches!(self, Range | Color)
    }
}
