//! <https://playwright.dev/docs/api/class-page#page-get-by-role>

use super::syntax::{Test, TestValue};
use crate::aria::Toggle;
use crate::aria::states::holders;
use crate::prelude::*;

const KNOWN_TESTS: &str =
    r#""checked", "description", "disabled", "expanded", "include-hidden", "level", "name", "pressed", "selected""#;

#[derive(Clone, Default, Debug)]
pub struct RoleQuery {
    pub role: String,
    pub name: Option<Pattern>,
    pub description: Option<Pattern>,
    pub checked: Option<Toggle>,
    pub pressed: Option<Toggle>,
    pub selected: Option<bool>,
    pub expanded: Option<bool>,
    pub disabled: Option<bool>,
    pub level: Option<u32>,
    pub includes_hidden: bool,
}

impl RoleQuery {
    /// With `is_lax`, a name in any case may also be only a part.
    pub(super) fn from_tests(role: &str, tests: Vec<Test>, is_lax: bool) -> Result<RoleQuery> {
        let mut query = RoleQuery { role: role.to_lowercase(), ..RoleQuery::default() };
        for Test { name, comparison, value } in tests {
            let word = match &value {
                TestValue::Present => "true",
                TestValue::Text { text, .. } if comparison == Comparison::Equals => text,
                _ => "",
            };
            let truth = || word.parse::<bool>().map_err(|_| format!("\"{name}\" must be one of true, false"));
            let toggle =
                || Toggle::parse(word).ok_or_else(|| format!("\"{name}\" must be one of true, false, \"mixed\""));
            let pattern = || match &value {
                TestValue::Present => Err(format!("\"{name}\" attribute must have a value")),
                TestValue::Regex(pattern) => Ok(pattern.clone()),
                TestValue::Text { text, is_exact } => {
                    let is_part = is_lax && !is_exact && comparison == Comparison::Equals;
                    Ok(Pattern::literal(text, if is_part { Comparison::Contains } else { comparison }, !is_exact, true))
                }
            };
            match &*name {
                "name" => query.name = Some(pattern()?),
                "description" => query.description = Some(pattern()?),
                "checked" => query.checked = Some(toggle()?),
                "pressed" => query.pressed = Some(toggle()?),
                "selected" => query.selected = Some(truth()?),
                "expanded" => query.expanded = Some(truth()?),
                "disabled" => query.disabled = Some(truth()?),
                "include-hidden" => query.includes_hidden = truth()?,
                "level" => {
                    query.level = Some(word.parse().map_err(|_| "\"level\" attribute must be compared to a number")?)
                }
                _ => return Err(format!("Unknown attribute \"{name}\", must be one of {KNOWN_TESTS}.").into()),
            }
        }
        query.checked()
    }

    /// Refuses a state that the role cannot have.
    pub(crate) fn checked(self) -> Result<RoleQuery> {
        let states = [
            ("checked", self.checked.is_some(), holders::CHECKED),
            ("pressed", self.pressed.is_some(), holders::PRESSED),
            ("selected", self.selected.is_some(), holders::SELECTED),
            ("expanded", self.expanded.is_some(), holders::EXPANDED),
            ("level", self.level.is_some(), holders::LEVEL),
        ];
        match states.into_iter().find(|(_, is_asked, roles)| *is_asked && !roles.contains(&&*self.role)) {
            _ if self.role.is_empty() => Err("Role must not be empty".into()),
            Some((name, _, roles)) => {
                Err(format!("\"{name}\" attribute is only supported for roles: \"{}\"", roles.join("\", \"")).into())
            }
            None => Ok(self),
        }
    }

    pub(super) fn matches(&self, page: &Inspector, element: NodeId) -> bool {
        page.role(element) == self.role
            && self.checked.is_none_or(|wanted| wanted == page.checked(element).unwrap_or(Toggle::Off))
            && self.pressed.is_none_or(|wanted| wanted == page.pressed(element))
            && self.selected.is_none_or(|wanted| wanted == page.is_selected(element))
            && self.expanded.is_none_or(|wanted| Some(wanted) == page.is_expanded(element))
            && self.disabled.is_none_or(|wanted| wanted == page.is_disabled(element))
            && self.level.is_none_or(|wanted| wanted == page.level(element))
            && (self.includes_hidden || !page.is_hidden(element))
            && self.name.as_ref().is_none_or(|name| name.matches(&page.name(element, self.includes_hidden)))
            && self
                .description
                .as_ref()
                .is_none_or(|text| text.matches(&page.description(element, self.includes_hidden)))
    }
}
