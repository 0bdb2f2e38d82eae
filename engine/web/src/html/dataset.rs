//! <https://html.spec.whatwg.org/#domstringmap>

use tine_js::{Exotic, exotic};

use crate::prelude::*;

#[derive(Native)]
#[native(exotic)]
pub struct DOMStringMap {
    element: Gc<Element>,
}

impl DOMStringMap {
    pub fn of(element: &Element) -> Gc<DOMStringMap> {
        element.attached("dataset", || DOMStringMap { element: node(element.id).upcast() })
    }
}

/// `None` for a name that no attribute maps to.
fn attribute_name(property: &str) -> Option<LocalName> {
    let mut name = String::from("data-");
    for c in property.chars() {
        name.extend(c.is_ascii_uppercase().then_some('-'));
        name.push(c.to_ascii_lowercase());
    }
    let is_ambiguous = property.split('-').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()));
    (!is_ambiguous).then(|| name.into())
}

fn property_name(attribute: &str) -> Option<String> {
    let mut name = String::new();
    for c in attribute.strip_prefix("data-").filter(|rest| !rest.contains(|c: char| c.is_ascii_uppercase()))?.chars() {
        let starts_word = c.is_ascii_lowercase() && name.ends_with('-') && name.pop().is_some();
        name.push(if starts_word { c.to_ascii_uppercase() } else { c });
    }
    Some(name)
}

impl Exotic for DOMStringMap {
    fn kinds(&self) -> u8 {
        exotic::NAMED | exotic::ENUMERABLE | exotic::WRITABLE | exotic::OVERRIDING
    }

    fn names(&self) -> Vec<String> {
        let dom = dom();
        let attributes = dom.element(self.element.id).attributes.iter().filter(|attribute| attribute.name.ns == ns!());
        attributes.filter_map(|attribute| property_name(&attribute.name.local)).collect()
    }

    fn get_named(&self, _: Realm, name: &str) -> Option<Value> {
        dom()[self.element.id].attribute(&attribute_name(name)?).map(Value::string)
    }

    fn set_named(&self, realm: Realm, name: &str, value: Value) -> Result<()> {
        let value = value.to_text(realm)?;
        let refuse = |error| Throw::dom(error, format!("'{name}' is not a valid property name."));
        let attribute = attribute_name(name).ok_or_else(|| refuse("SyntaxError"))?;
        if name.contains(|c: char| c.is_ascii_whitespace() || matches!(c, '\0' | '/' | '=' | '>')) {
            return Err(refuse("InvalidCharacterError"));
        }
        self.element.put(attribute, Some(value));
        Ok(())
    }

    fn delete_named(&self, name: &str) {
        attribute_name(name).into_iter().for_each(|attribute| self.element.put(attribute, None));
    }
}
