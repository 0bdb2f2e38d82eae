//! <https://w3c.github.io/aria/#states_and_properties>

use tine_dom::ElementState;
use tine_web::html::forms::{HTMLInputElement, InputType};

use crate::prelude::*;

/// The roles that have each state.
#[rustfmt::skip]
pub(crate) mod holders {
    pub const CHECKED: &[&str] = &["checkbox", "menuitemcheckbox", "menuitemradio", "option", "radio", "switch", "treeitem"];
    pub const PRESSED: &[&str] = &["button"];
    pub const SELECTED: &[&str] = &["columnheader", "gridcell", "option", "row", "rowheader", "tab", "treeitem"];
    pub const LEVEL: &[&str] = &["heading", "listitem", "row", "treeitem"];
    pub const EXPANDED: &[&str] = &[
        "application", "button", "checkbox", "columnheader", "combobox", "gridcell", "link", "listbox", "menuitem",
        "menuitemcheckbox", "menuitemradio", "row", "rowheader", "switch", "tab", "treeitem",
    ];
    pub const DISABLED: &[&str] = &[
        "application", "button", "checkbox", "columnheader", "combobox", "grid", "gridcell", "group", "link", "listbox",
        "menu", "menubar", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "radio", "radiogroup", "row",
        "rowheader", "scrollbar", "searchbox", "separator", "slider", "spinbutton", "switch", "tab", "tablist",
        "textbox", "toolbar", "tree", "treegrid", "treeitem",
    ];
    pub const READ_ONLY: &[&str] = &[
        "checkbox", "columnheader", "combobox", "grid", "gridcell", "listbox", "radiogroup", "rowheader", "searchbox",
        "slider", "spinbutton", "switch", "textbox", "treegrid",
    ];
    pub const INVALID: &[&str] = &[
        "application", "checkbox", "columnheader", "combobox", "gridcell", "listbox", "radiogroup", "rowheader",
        "searchbox", "slider", "spinbutton", "switch", "textbox", "tree",
    ];
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Toggle {
    Off,
    On,
    Mixed,
}

impl Toggle {
    pub fn parse(text: &str) -> Option<Toggle> {
        [Toggle::Off, Toggle::On, Toggle::Mixed].into_iter().find(|toggle| toggle.as_str() == text)
    }

    pub fn as_str(self) -> &'static str {
        ["false", "true", "mixed"][self as usize]
    }
}

impl From<bool> for Toggle {
    fn from(is_on: bool) -> Toggle {
        if is_on { Toggle::On } else { Toggle::Off }
    }
}

impl<'a> Inspector<'a> {
    /// `None` if the element's role has no such state, and empty if the attribute is missing.
    fn state(&self, element: NodeId, attribute: &str, roles: &[&str]) -> Option<&'a str> {
        roles.contains(&self.role(element)).then(|| self.attribute(element, attribute).unwrap_or_default())
    }

    /// `None` for an element that cannot be checked.
    pub fn checked(&self, element: NodeId) -> Option<Toggle> {
        match native::<HTMLInputElement>(element) {
            Some(input) if input.indeterminate() => Some(Toggle::Mixed),
            _ => self.is_checked(element).map(|is_checked| match self.attribute(element, "aria-checked") {
                Some("mixed") if !self.is_native_toggle(element) => Toggle::Mixed,
                _ => is_checked.into(),
            }),
        }
    }

    fn is_native_toggle(&self, element: NodeId) -> bool {
        matches!(self.input_type(element), Some(InputType::Checkbox | InputType::Radio))
    }

    /// The same, where a mixed state does not count.
    pub fn is_checked(&self, element: NodeId) -> Option<bool> {
        match native::<HTMLInputElement>(element).filter(|_| self.is_native_toggle(element)) {
            Some(input) => Some(input.checked()),
            None => self.state(element, "aria-checked", holders::CHECKED).map(|value| value == "true"),
        }
    }

    pub fn pressed(&self, element: NodeId) -> Toggle {
        self.state(element, "aria-pressed", holders::PRESSED).and_then(Toggle::parse).unwrap_or(Toggle::Off)
    }

    pub fn is_selected(&self, element: NodeId) -> bool {
        match self.tag(element) {
            "option" => self.dom.element(element).state.contains(ElementState::CHECKED),
            _ => self
                .state(element, "aria-selected", holders::SELECTED)
                .is_some_and(|value| value.eq_ignore_ascii_case("true")),
        }
    }

    /// `None` for an element that does not expand.
    pub fn is_expanded(&self, element: NodeId) -> Option<bool> {
        match self.tag(element) {
            "details" => Some(self.has(element, "open")),
            _ => self
                .state(element, "aria-expanded", holders::EXPANDED)
                .filter(|_| self.has(element, "aria-expanded"))
                .map(|value| value == "true"),
        }
    }

    /// Zero for none.
    pub fn level(&self, element: NodeId) -> u32 {
        let of_heading = self
            .tag(element)
            .strip_prefix('h')
            .and_then(|digit| digit.parse().ok())
            .filter(|level| (1..=6).contains(level));
        of_heading.or_else(|| self.state(element, "aria-level", holders::LEVEL)?.trim().parse().ok()).unwrap_or(0)
    }

    /// `false`, `true`, `grammar` or `spelling`.
    pub fn invalidity(&self, element: NodeId) -> &'a str {
        match self.attribute(element, "aria-invalid").unwrap_or_default() {
            value if is_blank(value) || value.eq_ignore_ascii_case("false") => "false",
            value @ ("grammar" | "spelling") => value,
            _ => "true",
        }
    }

    /// `None` for an element that no one could edit.
    pub fn is_read_only(&self, element: NodeId) -> Option<bool> {
        if matches!(self.tag(element), "input" | "textarea" | "select") {
            return Some(self.has(element, "readonly"));
        }
        let declared = self.state(element, "aria-readonly", holders::READ_ONLY).map(|value| value == "true");
        declared.or(tine_web::editing::is_editable(self.dom, element).then_some(false))
    }

    pub fn is_natively_disabled(&self, element: NodeId) -> bool {
        let (dom, tag) = (self.dom, self.tag(element));
        let nearest_disabled =
            |tag| dom.ancestors(element).find(|&ancestor| self.tag(ancestor) == tag && self.has(ancestor, "disabled"));
        let is_spared = |fieldset: NodeId| {
            dom.child_elements(fieldset)
                .find(|&child| self.tag(child) == "legend")
                .is_some_and(|legend| dom.contains(legend, element))
        };
        matches!(tag, "button" | "input" | "select" | "textarea" | "option" | "optgroup")
            && (self.has(element, "disabled")
                || tag == "option" && nearest_disabled("optgroup").is_some()
                || nearest_disabled("fieldset").is_some_and(|fieldset| !is_spared(fieldset)))
    }

    pub fn is_disabled(&self, element: NodeId) -> bool {
        let declared = |ancestor| self.attribute(ancestor, "aria-disabled")?.to_ascii_lowercase().parse::<bool>().ok();
        self.is_natively_disabled(element)
            || holders::DISABLED.contains(&self.role(element)) && self.lineage(element).find_map(declared) == Some(true)
    }

    pub fn is_never_exposed(&self, element: NodeId) -> bool {
        matches!(self.tag(element), "style" | "script" | "noscript" | "template")
    }

    /// <https://w3c.github.io/aria/#tree_exclusion>
    pub fn is_hidden(&self, element: NodeId) -> bool {
        let tag = self.tag(element);
        let is_contents = self.dom.style(element).is_some_and(|style| style.clone_display().is_contents());
        if is_contents && tag != "slot" && !self.is_never_exposed(element) {
            return !self.shows_contents(element, |child| !self.is_hidden(child));
        }
        // These two have no box of their own, even when they show.
        let needs_no_box = tag == "slot"
            || tag == "option" && self.dom.ancestors(element).any(|ancestor| self.tag(ancestor) == "select");
        self.is_never_exposed(element) || !needs_no_box && !self.is_painted(element) || self.is_excluded(element)
    }

    /// Whether the element or one around it is not displayed, not slotted, or marked `aria-hidden`.
    fn is_excluded(&self, element: NodeId) -> bool {
        let mut known = self.excluded.borrow_mut();
        let unknown: Vec<NodeId> = self.lineage(element).take_while(|ancestor| !known.contains_key(ancestor)).collect();
        let above = unknown.last().map_or(Some(element), |&top| self.parent(top));
        unknown.into_iter().rfold(above.is_some_and(|above| known[&above]), |is_excluded, element| {
            let is_excluded = is_excluded
                || self.attribute(element, "aria-hidden").is_some_and(|value| value.eq_ignore_ascii_case("true"))
                || self.display(element).is_none_or(|display| display.is_none());
            known.insert(element, is_excluded);
            is_excluded
        })
    }
}
