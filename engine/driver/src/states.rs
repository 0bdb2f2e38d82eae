//! The states that actions wait for and assertions check: <https://playwright.dev/docs/actionability>

use serde::Deserialize;
use tine_web::dom::Document;
use tine_web::editing::is_editable;
use tine_web::html::focus;
use tine_web::html::forms::label::labeled_control;

use crate::aria::Toggle;
use crate::inspector::inspect_tree;
use crate::prelude::*;

#[derive(Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Attached,
    Detached,
    Visible,
    Hidden,
    Enabled,
    Disabled,
    Editable,
    Checked,
    Unchecked,
    Indeterminate,
    Focused,
    Empty,
    /// Only actions wait for it, since it takes frames to tell.
    #[serde(skip)]
    Stable,
}

impl Inspector<'_> {
    fn is_one_of(&self, element: NodeId, tags: &[&str], roles: &[&str]) -> bool {
        tags.contains(&self.tag(element)) || self.attribute(element, "role").is_some_and(|role| roles.contains(&role))
    }

    /// The element itself if it is a field, and otherwise the nearest around it that is one of these.
    fn enclosing(&self, element: NodeId, tags: &[&str], roles: &[&str]) -> NodeId {
        let is_field = matches!(self.tag(element), "input" | "textarea" | "select") || is_editable(self.dom, element);
        let mut around = self.dom.inclusive_ancestors(element).filter(|_| !is_field);
        around.find(|&ancestor| self.is_one_of(ancestor, tags, roles)).unwrap_or(element)
    }

    /// What a click on the element may land in.
    pub(crate) fn click_area(&self, element: NodeId) -> NodeId {
        self.enclosing(element, &["a", "button"], &["button", "link"])
    }

    /// The control that an element is a part or the label of.
    fn control(&self, element: NodeId) -> NodeId {
        let element = self.enclosing(element, &["button"], &["button", "checkbox", "radio"]);
        let is_control = self.is_one_of(
            element,
            &["a", "button", "input", "select", "textarea"],
            &["button", "checkbox", "link", "radio"],
        );
        let mut around =
            self.dom.inclusive_ancestors(element).filter(|_| !is_control && !is_editable(self.dom, element));
        around
            .find(|&ancestor| self.tag(ancestor) == "label")
            .and_then(|label| labeled_control(self.dom, label))
            .unwrap_or(element)
    }
}

pub(crate) fn control_of(element: NodeId) -> NodeId {
    inspect_tree(|page| page.control(element))
}

/// The focused element of a node's document, as the node's own tree sees it.
pub(crate) fn active_element(node: NodeId) -> Option<NodeId> {
    let focused = focus::focused(&Document::of(node)).map(|focused| dom().retarget(focused.id, Some(node)));
    focused.or_else(|| Some(dom()).and_then(|dom| dom.body(dom[node].owner)))
}

impl State {
    /// Whether the element has the state, and a word for the state that it has.
    pub fn read(self, element: NodeId) -> Result<(bool, &'static str)> {
        use State::*;
        const NO_TOGGLE: &str = "Not a checkbox or radio button";
        const NO_FIELD: &str = "Element is not an <input>, <textarea>, <select> or [contenteditable] and does not have a role allowing [aria-readonly]";
        let pick = |is_first: bool, first, second| if is_first { first } else { second };
        let of_control = |page: &Inspector| {
            let control = page.control(element);
            Ok::<_, Error>(match self {
                Checked | Unchecked => {
                    pick(page.is_checked(control).ok_or(Error::unsuitable(NO_TOGGLE))?, "checked", "unchecked")
                }
                Indeterminate => match page.checked(control).ok_or(Error::unsuitable(NO_TOGGLE))? {
                    Toggle::Mixed => "mixed",
                    toggle => pick(toggle == Toggle::On, "checked", "unchecked"),
                },
                Editable => pick(
                    page.is_disabled(control),
                    "disabled",
                    pick(page.is_read_only(control).ok_or(Error::unsuitable(NO_FIELD))?, "readOnly", "editable"),
                ),
                _ => pick(page.is_disabled(control), "disabled", "enabled"),
            })
        };
        let found = match self {
            Attached | Detached => "attached",
            Stable => "stable",
            Visible | Hidden => pick(inspect(element, |page| page.is_visible(element)), "visible", "hidden"),
            Focused => pick(
                active_element(element) == Some(element) && Document::of(element).has_focus(),
                "focused",
                "inactive",
            ),
            Empty => {
                let value =
                    crate::read::field_value(element).filter(|_| !dom()[element].is_html(&local_name!("select")));
                pick(
                    value.map_or_else(|| is_blank(&dom().descendant_text(element)), |value| value.is_empty()),
                    "empty",
                    "notEmpty",
                )
            }
            _ => inspect_tree(of_control)?,
        };
        Ok((found == self.name(), found))
    }

    pub fn name(self) -> &'static str {
        #[rustfmt::skip]
        const NAMES: [&str; 13] = [
            "attached", "detached", "visible", "hidden", "enabled", "disabled", "editable", "checked", "unchecked", "mixed",
            "focused", "empty", "stable",
        ];
        NAMES[self as usize]
    }
}
