//! A selector as a test would write it in JavaScript, such as `getByRole('button', { name: 'Save' })`.

use super::{Part, RoleQuery, Selector};
use crate::prelude::*;

fn quote(text: &str) -> String {
    let json = Json::from(text).to_string();
    format!("'{}'", json[1..json.len() - 1].replace("\\\"", "\"").replace('\'', "\\'"))
}

fn value(pattern: &Pattern) -> String {
    match pattern {
        Pattern::Literal(literal) => quote(&literal.text),
        Pattern::Regex { .. } => pattern.to_string().replace("\\\"", "\"").replace("\\'", "'").replace("\\`", "`"),
    }
}

fn is_exact(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Literal(literal) if !literal.ignores_case)
}

fn get_by(kind: &str, pattern: &Pattern) -> String {
    format!("getBy{kind}({}{})", value(pattern), if is_exact(pattern) { ", { exact: true }" } else { "" })
}

fn get_by_role(query: &RoleQuery) -> String {
    let truth = |truth: Option<bool>| truth.map(|truth| truth.to_string());
    let toggle = |toggle: Option<crate::aria::Toggle>| toggle.map(|toggle| toggle.as_str().replace("mixed", "'mixed'"));
    let options = [
        ("name", query.name.as_ref().map(value)),
        ("description", query.description.as_ref().map(value)),
        ("exact", truth(query.name.iter().chain(&query.description).any(is_exact).then_some(true))),
        ("checked", toggle(query.checked)),
        ("disabled", truth(query.disabled)),
        ("selected", truth(query.selected)),
        ("expanded", truth(query.expanded)),
        ("includeHidden", truth(query.includes_hidden.then_some(true))),
        ("level", query.level.map(|level| level.to_string())),
        ("pressed", toggle(query.pressed)),
    ];
    let options: Vec<String> =
        options.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect();
    let options = if options.is_empty() { String::new() } else { format!(", {{ {} }}", options.join(", ")) };
    format!("getByRole({}{options})", quote(&query.role))
}

fn describe(part: &Part) -> String {
    let has = |is_wanted: &bool| if *is_wanted { "has" } else { "hasNot" };
    match part {
        Part::Css(super::Css { source, .. }) | Part::Written(source, _) => format!("locator({})", quote(source)),
        Part::Light(inner) => describe(inner),
        Part::XPath(path) => format!("locator({})", quote(&format!("xpath={path}"))),
        Part::Text(pattern) | Part::OwnText(pattern) => get_by("Text", pattern),
        Part::Label(pattern) => get_by("Label", pattern),
        Part::Attribute { pattern, is_test_id: true, .. } => format!("getByTestId({})", value(pattern)),
        Part::Attribute { names, pattern, .. } => match &*names.concat() {
            "alt" => get_by("AltText", pattern),
            "title" => get_by("Title", pattern),
            "placeholder" => get_by("Placeholder", pattern),
            name => format!("locator({})", quote(&format!("[{name}={pattern}]"))),
        },
        Part::Role(query) => get_by_role(query),
        Part::HasText { pattern, is_wanted } => format!("filter({{ {}Text: {} }})", has(is_wanted), value(pattern)),
        Part::Has { inner, is_wanted } => format!("filter({{ {}: {inner} }})", has(is_wanted)),
        Part::Visible(is_wanted) => format!("filter({{ visible: {is_wanted} }})"),
        Part::Nth(0) => "first()".into(),
        Part::Nth(-1) => "last()".into(),
        Part::Nth(index) => format!("nth({index})"),
        Part::And(other) => format!("and({other})"),
        Part::Or(other) => format!("or({other})"),
        Part::Within(inner) | Part::Near { anchor: inner, .. } => format!("locator({inner})"),
        Part::AriaReference(body) | Part::Custom(_, body) => format!("locator({})", quote(body)),
        Part::AnyFrame => "frameLocator()".into(),
        Part::EnterFrame => "contentFrame()".into(),
        Part::Description(text) => format!("describe({})", quote(text)),
    }
}

impl std::fmt::Display for Selector {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let shown = self.parts.iter().filter(|part| !matches!(part, Part::Description(_)));
        formatter.write_str(&shown.map(describe).collect::<Vec<_>>().join("."))
    }
}
