//! Attributes that stand for CSS declarations: <https://html.spec.whatwg.org/#presentational-hints>

use std::fmt::Write;

use super::Declarations;
use crate::{Dom, Element, NodeId, QualName, ns};

impl Dom {
    pub(crate) fn update_presentational_hints(&mut self, id: NodeId, changed: &QualName) {
        let element = self.element(id);
        if changed.ns != ns!() || property_for(element, &changed.local).is_none() {
            return;
        }
        let mut css = String::new();
        for attribute in element.attributes.iter().filter(|attribute| attribute.name.ns == ns!()) {
            if let Some((property, value)) =
                property_for(element, &attribute.name.local).zip(dimension(&attribute.value))
            {
                let _ = write!(css, "{property}:{value};");
            }
        }
        self.element_mut(id).rare_mut().presentational_hints = Some(self.parse_declarations(id, &css));
    }

    pub(super) fn presentational_hints(&self, id: NodeId) -> impl Iterator<Item = Declarations> {
        self.element(id).rare.as_ref().and_then(|rare| rare.presentational_hints.clone()).into_iter()
    }
}

fn property_for<'a>(element: &Element, attribute: &'a str) -> Option<&'a str> {
    let is_sized =
        matches!(&*element.name.local, "img" | "iframe" | "video" | "embed" | "object" | "svg" | "table" | "td" | "th");
    (is_sized && matches!(attribute, "width" | "height")).then_some(attribute)
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-dimension-values>
fn dimension(text: &str) -> Option<String> {
    let text = text.trim_ascii_start();
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    Some(format!("{}{}", number.parse::<f32>().ok()?, if rest.starts_with('%') { "%" } else { "px" }))
}
