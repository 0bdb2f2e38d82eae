//! <https://dom.spec.whatwg.org/#interface-domtokenlist>

use crate::prelude::*;
use crate::webidl::indexed_getter;

#[derive(Native)]
#[native(exotic)]
pub struct DOMTokenList {
    element: Gc<Element>,
    attribute: LocalName,
    supported: Option<&'static [&'static str]>,
}

fn validate(tokens: &[String]) -> Result<()> {
    if tokens.iter().any(String::is_empty) {
        return Err(Throw::dom("SyntaxError", "The token provided must not be empty."));
    }
    match tokens.iter().find(|token| token.contains(|c: char| c.is_ascii_whitespace())) {
        Some(token) => Err(Throw::dom(
            "InvalidCharacterError",
            format!("The token provided ('{token}') contains HTML space characters, which are not valid in tokens."),
        )),
        None => Ok(()),
    }
}

fn unique<'a>(tokens: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = rustc_hash::FxHashSet::default();
    tokens.filter(|&token| seen.insert(token)).collect()
}

impl DOMTokenList {
    /// The one list for an attribute of an element.
    pub fn of(
        element: NodeId,
        attribute: &'static str,
        supported: Option<&'static [&'static str]>,
    ) -> Gc<DOMTokenList> {
        let element = node(element);
        element.attached(attribute, || DOMTokenList {
            element: element.upcast(),
            attribute: attribute.into(),
            supported,
        })
    }

    fn update<'a>(&self, tokens: impl Iterator<Item = &'a str>) {
        let value = unique(tokens).join(" ");
        if !value.is_empty() || self.element.has(&self.attribute) {
            self.set_value(value);
        }
    }
}

#[interface]
impl DOMTokenList {
    #[get]
    fn length(&self) -> u32 {
        unique(self.value().split_ascii_whitespace()).len() as u32
    }

    fn item(&self, index: u32) -> Option<String> {
        unique(self.value().split_ascii_whitespace()).get(index as usize).map(|&token| token.into())
    }

    fn contains(&self, token: &str) -> bool {
        dom()[self.element.id]
            .attribute(&self.attribute)
            .is_some_and(|value| value.split_ascii_whitespace().any(|own| own == token))
    }

    fn add(&self, tokens: Rest<String>) -> Result<()> {
        validate(&tokens.0)?;
        self.update(self.value().split_ascii_whitespace().chain(tokens.0.iter().map(String::as_str)));
        Ok(())
    }

    fn remove(&self, tokens: Rest<String>) -> Result<()> {
        validate(&tokens.0)?;
        self.update(self.value().split_ascii_whitespace().filter(|own| !tokens.0.iter().any(|token| token == own)));
        Ok(())
    }

    fn toggle(&self, token: String, force: Option<bool>) -> Result<bool> {
        let is_present = self.contains(&token);
        let tokens = vec![token];
        match (is_present, force.unwrap_or(!is_present)) {
            (false, true) => self.add(Rest(tokens))?,
            (true, false) => self.remove(Rest(tokens))?,
            _ => validate(&tokens)?,
        }
        Ok(force.unwrap_or(!is_present))
    }

    fn replace(&self, old: &str, new: &str) -> Result<bool> {
        validate(&[old.into(), new.into()])?;
        let is_present = self.contains(old);
        if is_present {
            self.update(self.value().split_ascii_whitespace().map(|own| if own == old { new } else { own }));
        }
        Ok(is_present)
    }

    fn supports(&self, token: &str) -> Result<bool> {
        let supported = self.supported.ok_or_else(|| Throw::type_error("DOMTokenList has no supported tokens."))?;
        Ok(supported.iter().any(|known| known.eq_ignore_ascii_case(token)))
    }

    #[get]
    fn value(&self) -> String {
        self.element.attribute(&self.attribute).unwrap_or_default()
    }

    #[set]
    fn set_value(&self, value: String) {
        self.element.put(self.attribute.clone(), Some(value));
    }

    fn to_string(&self) -> String {
        self.value()
    }
}

indexed_getter!(DOMTokenList);
extend!(DOMTokenList, Members::value_iterable);
