//! Finds a selector that picks out one element, of the kind that a test would best use.

use super::query::Query;
use super::{Css, Part, RoleQuery, Selector};
use crate::prelude::*;

const MAX_TEXT_CHARACTERS: usize = 80;

/// How far up it looks for an element that tells this one from its like.
const MAX_ANCESTORS: usize = 3;

/// Best first.
fn candidates(page: &Inspector, element: NodeId) -> Vec<Part> {
    let is_usable = |text: &String| !text.is_empty() && text.chars().count() <= MAX_TEXT_CHARACTERS;
    let patterns = |text: Option<String>, collapses_space| {
        let text = text.filter(is_usable);
        [false, true]
            .into_iter()
            .filter_map(move |is_exact| Some(Pattern::for_locator(text.as_ref()?, is_exact, collapses_space)))
    };
    let by_attribute = |name: &'static str| {
        let to_part =
            move |pattern| Part::Attribute { names: vec![name.into()], pattern, is_test_id: name == "data-testid" };
        patterns(page.attribute(element, name).map(Into::into), false).map(to_part)
    };
    let role = Some(page.role(element)).filter(|role| !matches!(*role, "" | "generic" | "none" | "presentation"));
    let by_role =
        |name| role.map(|role| Part::Role(Box::new(RoleQuery { role: role.into(), name, ..RoleQuery::default() })));
    let by_css = |css: Option<String>| css.and_then(|css| Css::parse(&css).ok()).map(Part::Css);
    let identifier = |name: &str| {
        let mut escaped = String::new();
        cssparser::serialize_identifier(name, &mut escaped).ok().map(|()| escaped)
    };
    let label = page.labels(element).first().map(|&label| page.with_text(label, collapse));
    let names = patterns(role.map(|_| page.name(element, false)), true);
    (by_attribute("data-testid").skip(1))
        .chain(names.filter_map(|name| by_role(Some(name))))
        .chain(by_attribute("placeholder"))
        .chain(patterns(label.or(page.attribute(element, "aria-label").map(Into::into)), true).map(Part::Label))
        .chain(by_attribute("alt"))
        .chain(patterns(Some(page.with_text(element, collapse)), true).map(Part::Text))
        .chain(by_attribute("title"))
        .chain(by_css(page.attribute(element, "id").and_then(identifier).map(|id| format!("#{id}"))))
        .chain(by_role(None))
        .chain(by_css(identifier(page.tag(element))))
        .collect()
}

impl Selector {
    /// In Playwright's own notation, for one that [`suggest`] has made.
    pub fn source(&self) -> String {
        let text = |pattern: &Pattern| {
            format!("{pattern}{}", if pattern.comparison() == Some(Comparison::Equals) { 's' } else { 'i' })
        };
        let write = |part: &Part| match part {
            Part::Attribute { names, pattern, is_test_id } => {
                format!(
                    "internal:{}=[{}={}]",
                    if *is_test_id { "testid" } else { "attr" },
                    names.concat(),
                    text(pattern)
                )
            }
            Part::Role(query) => format!(
                "internal:role={}{}",
                query.role,
                query.name.as_ref().map(|name| format!("[name={}]", text(name))).unwrap_or_default()
            ),
            Part::Label(pattern) => format!("internal:label={}", text(pattern)),
            Part::Text(pattern) => format!("internal:text={}", text(pattern)),
            Part::Nth(index) => format!("nth={index}"),
            Part::Css(css) => css.source.clone(),
            _ => unreachable!("no other part is suggested"),
        };
        self.parts.iter().map(write).collect::<Vec<_>>().join(" >> ")
    }
}

pub fn suggest(element: NodeId) -> Selector {
    inspect(element, |page| {
        let place = |part: Part| {
            let found = Query::new(page).run(std::slice::from_ref(&part), page.dom[element].owner).ok()?;
            Some((found.iter().position(|&other| other == element)?, found.len(), part))
        };
        let mut first = None;
        for (index, count, part) in candidates(page, element).into_iter().filter_map(place) {
            if count == 1 {
                return Selector { parts: vec![part] };
            }
            first.get_or_insert(vec![part, Part::Nth(index as i64)]);
        }
        let mut parts = first.unwrap_or_default();
        let around =
            page.lineage(element).skip(1).take_while(|&ancestor| !matches!(page.tag(ancestor), "body" | "html"));
        let mut scopes = around
            .take(MAX_ANCESTORS)
            .flat_map(|ancestor| candidates(page, ancestor))
            .filter(|_| !matches!(parts[..], [] | [_, Part::Nth(0)]));
        let picks_it = |scope: &Part| {
            Query::new(page)
                .run(&[scope.clone(), parts[0].clone()], page.dom[element].owner)
                .is_ok_and(|found| found == [element])
        };
        if let Some(scope) = scopes.find(picks_it) {
            parts = vec![scope, parts.remove(0)];
        }
        Selector { parts }
    })
}
