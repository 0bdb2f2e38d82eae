//! <https://dom.spec.whatwg.org/#namespaces>

use tine_dom::{Namespace, QualName};

use crate::prelude::*;

fn is_delimiter(c: char) -> bool {
    c.is_ascii_whitespace() || matches!(c, '\0' | '/' | '>')
}

fn is_prefix(name: &str) -> bool {
    !name.is_empty() && !name.contains(is_delimiter)
}

pub fn is_attribute_name(name: &str) -> bool {
    is_prefix(name) && !name.contains('=')
}

pub fn is_element_name(name: &str) -> bool {
    match name.chars().next() {
        Some(first) if first.is_ascii_alphabetic() => is_prefix(name),
        Some(':' | '_' | '\u{80}'..) => {
            name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | ':' | '_' | '\u{80}'..))
        }
        _ => false,
    }
}

pub fn is_doctype_name(name: &str) -> bool {
    !name.contains(|c| c != '/' && is_delimiter(c))
}

/// <https://www.w3.org/TR/xml/#NT-Name>
pub fn is_xml_name(name: &str) -> bool {
    let starts = |c: char| {
        matches!(c, ':' | 'A'..='Z' | '_' | 'a'..='z' | '\u{c0}'..='\u{d6}' | '\u{d8}'..='\u{f6}' | '\u{f8}'..='\u{2ff}'
            | '\u{370}'..='\u{37d}' | '\u{37f}'..='\u{1fff}' | '\u{200c}'..='\u{200d}' | '\u{2070}'..='\u{218f}'
            | '\u{2c00}'..='\u{2fef}' | '\u{3001}'..='\u{d7ff}' | '\u{f900}'..='\u{fdcf}' | '\u{fdf0}'..='\u{fffd}'
            | '\u{10000}'..='\u{effff}')
    };
    let continues = |c| matches!(c, '-' | '.' | '0'..='9' | '\u{b7}' | '\u{300}'..='\u{36f}' | '\u{203f}' | '\u{2040}');
    name.starts_with(starts) && name.chars().all(|c| starts(c) || continues(c))
}

pub fn validate(name: &str, is_valid: fn(&str) -> bool) -> Result<()> {
    match is_valid(name) {
        true => Ok(()),
        false => Err(Throw::dom("InvalidCharacterError", format!("'{name}' is not a valid name."))),
    }
}

pub fn to_namespace(namespace: Nullable<String>) -> Namespace {
    namespace.0.map_or(ns!(), Into::into)
}

/// `null` stands for no namespace.
pub fn from_namespace(namespace: &Namespace) -> Option<String> {
    (*namespace != ns!()).then(|| namespace.to_string())
}

/// <https://dom.spec.whatwg.org/#validate-and-extract>
pub fn extract(namespace: Nullable<String>, qualified: &str, is_local_name: fn(&str) -> bool) -> Result<QualName> {
    let namespace = to_namespace(namespace);
    let (prefix, local) = qualified.split_once(':').map_or((None, qualified), |(prefix, local)| (Some(prefix), local));
    prefix.map_or(Ok(()), |prefix| validate(prefix, is_prefix))?;
    validate(local, is_local_name)?;
    let is_xmlns = prefix.unwrap_or(local) == "xmlns";
    if prefix.is_some() && namespace == ns!()
        || prefix == Some("xml") && namespace != ns!(xml)
        || is_xmlns != (namespace == ns!(xmlns))
    {
        return Err(Throw::dom("NamespaceError", format!("'{qualified}' cannot be in the namespace '{namespace}'.")));
    }
    Ok(QualName::new(prefix.map(Into::into), namespace, local.into()))
}

/// Whether names are lower-cased for the element: it is an HTML element in an HTML document.
pub fn ignores_case(dom: &tine_dom::Dom, element: NodeId) -> bool {
    dom[element].html_tag().is_some() && dom.document(element).is_html
}

/// <https://dom.spec.whatwg.org/#locate-a-namespace>
pub fn locate_namespace(dom: &tine_dom::Dom, element: NodeId, prefix: Option<&str>) -> Option<String> {
    match prefix {
        Some("xml") => return from_namespace(&ns!(xml)),
        Some("xmlns") => return from_namespace(&ns!(xmlns)),
        _ => {}
    }
    let declares = |name: &QualName| {
        name.ns == ns!(xmlns)
            && (name.prefix.as_deref(), &*name.local)
                == prefix.map_or((None, "xmlns"), |prefix| (Some("xmlns"), prefix))
    };
    let mut elements = dom.inclusive_ancestors(element).map_while(|id| dom[id].as_element());
    let found = elements.find_map(|element| match &element.name {
        name if name.ns != ns!() && name.prefix.as_deref() == prefix => Some(&*name.ns),
        _ => Some(&element.attributes.iter().find(|attribute| declares(&attribute.name))?.value),
    });
    found.filter(|namespace| !namespace.is_empty()).map(Into::into)
}

/// <https://dom.spec.whatwg.org/#locate-a-namespace-prefix>
pub fn locate_prefix(dom: &tine_dom::Dom, element: NodeId, namespace: &str) -> Option<String> {
    dom.inclusive_ancestors(element).map_while(|id| dom[id].as_element()).find_map(|element| {
        let own = element.name.prefix.as_deref().filter(|_| &*element.name.ns == namespace);
        let mut declarations = element.attributes.iter().filter(|found| found.name.prefix.as_deref() == Some("xmlns"));
        own.or_else(|| Some(&declarations.find(|found| found.value == namespace)?.name.local)).map(Into::into)
    })
}
