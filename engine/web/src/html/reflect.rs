//! <https://html.spec.whatwg.org/#reflecting-content-attributes-in-idl-attributes>

use super::element_references;
use super::microsyntax::{format_float, parse_float, parse_integer};
use crate::dom::DOMTokenList;
use crate::prelude::*;
use crate::security::trusted_types::attribute_value;
use crate::webidl::finite;

/// Adds attributes that reflect an element's content attributes, each of a [`Kind`]. The content attribute has the
/// same name in lower case, unless another follows in brackets.
///
/// ```ignore
/// reflect!(HTMLTableCellElement { colSpan: Clamped(1, 1, 1000), ch("char"): Text, noWrap: Boolean });
/// ```
macro_rules! reflect {
    ($interface:ty { $($name:ident $(($attribute:literal))?: $kind:expr),* $(,)? }) => {
        tine_js::extend!($interface, |members| {
            #[allow(unused_imports)]
            use $crate::html::reflect::{Kind::*, *};
            const TABLE: &[(&str, &str, Kind)] = &[$((stringify!($name), concat!("" $(, $attribute)?), $kind)),*];
            for &(name, attribute, kind) in TABLE {
                define(members, |call| Ok(call.this::<$interface>()?.id), name, attribute, kind);
            }
        });
    };
}

pub(crate) use reflect;

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    /// `[LegacyNullToEmptyString]`
    TextOrEmpty,
    /// `DOMString?`
    OptionalText,
    Url,
    /// A URL for which nothing stands for the document's own.
    ActionUrl,
    Boolean,
    Enumerated(Keywords),
    /// With its default, as have the other numbers.
    Long(i32),
    NonNegativeLong(i32),
    Unsigned(u32),
    Positive(u32),
    PositiveWithFallback(u32),
    /// The default, the minimum and the maximum.
    Clamped(u32, u32, u32),
    PositiveDouble(f64),
    /// With the tokens that `supports` knows.
    Tokens(Option<&'static [&'static str]>),
    /// `Element?`
    Reference,
    /// `FrozenArray<Element>?`
    References,
}

/// <https://html.spec.whatwg.org/#enumerated-attribute>
#[derive(Clone, Copy)]
pub struct Keywords {
    pub known: &'static [&'static str],
    /// `None` makes the attribute nullable.
    pub missing: Option<&'static str>,
    pub empty: &'static str,
    pub invalid: &'static str,
}

impl Keywords {
    pub const fn new(known: &'static [&'static str], default: &'static str) -> Keywords {
        Keywords { known, missing: Some(default), empty: default, invalid: default }
    }

    pub fn state(&self, value: Option<&str>) -> Option<&'static str> {
        let Some(value) = value else { return self.missing };
        let fallback = if value.is_empty() { self.empty } else { self.invalid };
        Some(self.known.iter().copied().find(|keyword| keyword.eq_ignore_ascii_case(value)).unwrap_or(fallback))
    }
}

/// An enumerated attribute with one default for a missing and an invalid value.
pub const fn one_of(known: &'static [&'static str], default: &'static str) -> Kind {
    Kind::Enumerated(Keywords::new(known, default))
}

pub const CROSS_ORIGIN: Kind =
    Kind::Enumerated(Keywords { missing: None, ..Keywords::new(&["use-credentials"], "anonymous") });
pub const FETCH_PRIORITY: Kind = one_of(&["high", "low"], "auto");
pub const LOADING: Kind = one_of(&["lazy"], "eager");
#[rustfmt::skip]
pub const REFERRER_POLICY: Kind = one_of(&[
    "no-referrer", "no-referrer-when-downgrade", "same-origin", "origin", "strict-origin", "origin-when-cross-origin",
    "strict-origin-when-cross-origin", "unsafe-url",
], "");
pub const LINK_RELATIONS: Kind = Kind::Tokens(Some(&["noreferrer", "noopener", "opener"]));

const MAX_LONG: i64 = i32::MAX as i64;

/// The work of [`reflect!`]. `element` checks the receiver and gives the element that holds the attribute.
pub fn define(
    members: &mut Members,
    element: fn(&Call) -> Result<NodeId>,
    name: &'static str,
    attribute: &'static str,
    kind: Kind,
) {
    let attribute: LocalName = if attribute.is_empty() { name.to_ascii_lowercase().into() } else { attribute.into() };
    let attribute: &'static LocalName = Box::leak(Box::new(attribute));
    members.getter(name, move |call| Ok(kind.get(call.realm(), element(call)?, attribute)));
    members.setter(name, move |call| kind.set(call, element(call)?, attribute));
}

impl Kind {
    fn get(self, realm: Realm, element: NodeId, attribute: &'static LocalName) -> Value {
        let dom = dom();
        let value = dom[element].attribute(attribute);
        let integer = |min: i64, default: i64| {
            value.and_then(parse_integer).filter(|number| (min..=MAX_LONG).contains(number)).unwrap_or(default)
        };
        let url = |text: &str| Document::of(element).parse_url(text).map_or_else(|| text.to_owned(), String::from);
        match self {
            Kind::Text | Kind::TextOrEmpty => value.unwrap_or_default().to_js(realm),
            Kind::OptionalText => value.to_js(realm),
            Kind::ActionUrl if value.is_none_or(str::is_empty) => dom.document(element).url.as_str().to_js(realm),
            Kind::Url | Kind::ActionUrl => value.map(url).unwrap_or_default().to_js(realm),
            Kind::Boolean => value.is_some().into(),
            Kind::Enumerated(keywords) => keywords.state(value).map(Value::interned).to_js(realm),
            Kind::Long(default) => integer(i32::MIN.into(), default.into()).to_js(realm),
            Kind::NonNegativeLong(default) => integer(0, default.into()).to_js(realm),
            Kind::Unsigned(default) => integer(0, default.into()).to_js(realm),
            Kind::Positive(default) | Kind::PositiveWithFallback(default) => integer(1, default.into()).to_js(realm),
            Kind::Clamped(default, min, max) => {
                let number = value.and_then(parse_integer).filter(|&number| number >= 0);
                number.unwrap_or(default.into()).clamp(min.into(), max.into()).to_js(realm)
            }
            Kind::PositiveDouble(default) => {
                value.and_then(parse_float).filter(|&number| number > 0.0).unwrap_or(default).to_js(realm)
            }
            Kind::Tokens(supported) => DOMTokenList::of(element, attribute, supported).to_js(realm),
            Kind::Reference => element_references::single(element, attribute).map(node).to_js(realm),
            Kind::References => element_references::array(realm, element, attribute).to_js(realm),
        }
    }

    fn set(self, call: &Call, element: NodeId, attribute: &LocalName) -> Result<()> {
        let out_of_range = |number: i64| Throw::dom("IndexSizeError", format!("The value {number} is not allowed."));
        let unsigned = |min: i64, default: u32| {
            let number = i64::from(call.convert::<u32>(0)?);
            Ok(if (min..=MAX_LONG).contains(&number) { number } else { default.into() }.to_string())
        };
        let value = match self {
            Kind::OptionalText | Kind::Enumerated(Keywords { missing: None, .. }) => call.convert::<Nullable<_>>(0)?.0,
            Kind::Text | Kind::Url => Some(attribute_value(call.realm(), element, attribute, call.convert(0)?)?),
            Kind::ActionUrl | Kind::Enumerated(_) | Kind::Tokens(_) => Some(call.convert(0)?),
            Kind::TextOrEmpty => Some(call.convert::<NullAsEmpty>(0)?.0),
            Kind::Boolean => call.convert::<bool>(0)?.then(String::new),
            Kind::Long(_) | Kind::NonNegativeLong(_) => match call.convert::<i32>(0)? {
                number @ ..0 if matches!(self, Kind::NonNegativeLong(_)) => return Err(out_of_range(number.into())),
                number => Some(number.to_string()),
            },
            Kind::Unsigned(default) | Kind::Clamped(default, ..) => Some(unsigned(0, default)?),
            Kind::PositiveWithFallback(default) => Some(unsigned(1, default)?),
            Kind::Positive(default) => Some(Some(unsigned(0, default)?).filter(|n| n != "0").ok_or(out_of_range(0))?),
            Kind::PositiveDouble(_) => match finite(call.convert(0)?)? {
                ..=0.0 => return Ok(()),
                number => Some(format_float(number)),
            },
            Kind::Reference => {
                let target = call.convert::<Nullable<Gc<Element>>>(0)?.0;
                element_references::set(element, attribute, target.map(|target| vec![target]));
                return Ok(());
            }
            Kind::References => {
                element_references::set(element, attribute, call.convert::<Nullable<_>>(0)?.0);
                return Ok(());
            }
        };
        write(|dom| dom.set_attribute(element, attribute.clone(), value));
        Ok(())
    }
}
