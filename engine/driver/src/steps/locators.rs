//! A locator as data: a selector's text, or a table such as `{ role = "button", name = "Save" }`.

use serde::Deserialize;

use super::shapes::{Shape, Wording, fields};
use crate::aria::Toggle;
use crate::prelude::*;
use crate::selectors::{Css, Part, RoleQuery, Selector};

#[derive(Deserialize)]
#[serde(try_from = "Shape<Box<LocatorFields>>")]
pub(super) struct LocatorSpec(pub Selector);

#[derive(Deserialize)]
#[serde(try_from = "Json")]
struct ToggleSpec(Toggle);

impl TryFrom<Json> for ToggleSpec {
    type Error = &'static str;

    fn try_from(value: Json) -> Result<ToggleSpec, &'static str> {
        let toggle = value.as_bool().map(Toggle::from).or((value == "mixed").then_some(Toggle::Mixed));
        toggle.map(ToggleSpec).ok_or("expected true, false or \"mixed\"")
    }
}

fields!(LocatorFields {
    role: String,
    text: Wording,
    label: Wording,
    placeholder: Wording,
    alt: Wording,
    title: Wording,
    test_id: Wording,
    css: String,
    xpath: String,
    selector: String,
    exact: bool,
    name: Wording,
    description: Wording,
    checked: ToggleSpec,
    pressed: ToggleSpec,
    selected: bool,
    expanded: bool,
    disabled: bool,
    level: u32,
    include_hidden: bool,
    within: LocatorSpec,
    frame: LocatorSpec,
    has_text: Wording,
    has_not_text: Wording,
    has: LocatorSpec,
    has_not: LocatorSpec,
    visible: bool,
    and: LocatorSpec,
    or: LocatorSpec,
    nth: i64,
});

impl TryFrom<Shape<Box<LocatorFields>>> for LocatorSpec {
    type Error = Error;

    fn try_from(shape: Shape<Box<LocatorFields>>) -> Result<LocatorSpec> {
        shape.read(|text| Selector::parse(&text), |mut fields| fields.take_selector()).map(LocatorSpec)
    }
}

impl LocatorFields {
    fn take_selector(&mut self) -> Result<Selector> {
        let (outer, search) = (self.within.take(), self.take_search()?);
        let mut parts = match outer {
            Some(outer) => outer.0.parts,
            None => self.frame.take().map(|frame| frame.0.then(Part::EnterFrame).parts).unwrap_or_default(),
        };
        parts.extend(search);
        if parts.is_empty() {
            return Err(
                "a locator needs one of role, text, label, placeholder, alt, title, test_id, css, xpath and selector"
                    .into(),
            );
        }
        for (wording, is_wanted) in [(self.has_text.take(), true), (self.has_not_text.take(), false)] {
            let pattern = wording.map(|wording| wording.into_pattern(|text| Pattern::for_locator(text, false, true)));
            parts.extend(pattern.transpose()?.map(|pattern| Part::HasText { pattern, is_wanted }));
        }
        for (inner, is_wanted) in [(self.has.take(), true), (self.has_not.take(), false)] {
            parts.extend(inner.map(|inner| Part::Has { inner: inner.0, is_wanted }));
        }
        parts.extend(self.visible.take().map(Part::Visible));
        parts.extend(self.and.take().map(|other| Part::And(other.0)));
        parts.extend(self.or.take().map(|other| Part::Or(other.0)));
        parts.extend(self.nth.take().map(Part::Nth));
        match self.leftover() {
            Some(key) => Err(format!("`{key}` does not go with the other keys of this locator").into()),
            None => Selector { parts }.checked(),
        }
    }

    /// Empty for a locator that only filters the one in `within`.
    fn take_search(&mut self) -> Result<Vec<Part>> {
        let is_exact = self.exact.take().unwrap_or(false);
        let pattern = |wording: Wording, collapses_space| {
            wording.into_pattern(|text| Pattern::for_locator(text, is_exact, collapses_space))
        };
        let attribute = |name: &str, pattern| Part::Attribute {
            names: vec![name.into()],
            pattern,
            is_test_id: name == "data-testid",
        };
        let attributes = [("placeholder", &mut self.placeholder), ("alt", &mut self.alt), ("title", &mut self.title)];
        Ok(vec![if let Some(role) = self.role.take() {
            let query = RoleQuery {
                role: role.to_lowercase(),
                name: self.name.take().map(|name| pattern(name, true)).transpose()?,
                description: self.description.take().map(|text| pattern(text, true)).transpose()?,
                checked: self.checked.take().map(|toggle| toggle.0),
                pressed: self.pressed.take().map(|toggle| toggle.0),
                selected: self.selected.take(),
                expanded: self.expanded.take(),
                disabled: self.disabled.take(),
                level: self.level.take(),
                includes_hidden: self.include_hidden.take().unwrap_or(false),
            };
            Part::Role(Box::new(query.checked()?))
        } else if let Some(text) = self.text.take() {
            Part::Text(pattern(text, true)?)
        } else if let Some(label) = self.label.take() {
            Part::Label(pattern(label, true)?)
        } else if let Some((name, wording)) =
            attributes.into_iter().find_map(|(name, field)| Some((name, field.take()?)))
        {
            attribute(name, pattern(wording, false)?)
        } else if let Some(id) = self.test_id.take() {
            attribute("data-testid", id.into_pattern(|id| Pattern::for_locator(id, true, false))?)
        } else if let Some(css) = self.css.take() {
            Part::Css(Css::parse(&css)?)
        } else if let Some(path) = self.xpath.take() {
            Part::XPath(path)
        } else {
            return self.selector.take().map_or(Ok(Vec::new()), |text| Ok(Selector::parse(&text)?.parts));
        }])
    }
}
