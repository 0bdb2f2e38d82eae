//! Values that can be written in more than one way. Unlike an untagged enum, these keep the inner error.

use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::UrlPattern;
use crate::prelude::*;

/// Declares a struct whose fields are all optional. Its reader takes those that apply, and refuses any `leftover`.
macro_rules! fields {
    ($visibility:vis $name:ident { $($field:ident: $type:ty,)* }) => {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $visibility struct $name {
            $(pub $field: Option<$type>,)*
        }

        impl $name {
            fn leftover(&self) -> Option<&'static str> {
                let fields = [$((stringify!($field), self.$field.is_some())),*];
                fields.into_iter().find(|field| field.1).map(|field| field.0.trim_start_matches("r#"))
            }
        }
    };
}

pub(super) use fields;

#[derive(Clone, Debug)]
pub(super) enum Shape<T> {
    Text(String),
    Table(T),
    List(Vec<Shape<T>>),
}

impl<T> Shape<T> {
    /// A lone value counts as a list of one.
    pub fn into_list(self) -> Vec<Shape<T>> {
        if let Shape::List(items) = self { items } else { vec![self] }
    }

    /// Refuses a list.
    pub fn read<U>(self, text: impl FnOnce(String) -> Result<U>, table: impl FnOnce(T) -> Result<U>) -> Result<U> {
        match self {
            Shape::Text(own) => text(own),
            Shape::Table(own) => table(own),
            Shape::List(_) => Err("a list is not allowed here".into()),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shape<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Reader<T> {
            type Value = Shape<T>;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a string or a table")
            }

            fn visit_str<E>(self, text: &str) -> Result<Shape<T>, E> {
                Ok(Shape::Text(text.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Shape<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(Shape::Table)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Shape<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items)).map(Shape::List)
            }
        }

        deserializer.deserialize_any(Reader(PhantomData))
    }
}

#[derive(serde::Deserialize, Clone, Debug)]
#[serde(deny_unknown_fields)]
pub(super) struct Regex {
    regex: String,
    #[serde(default)]
    flags: String,
}

/// A string or a regular expression.
pub(super) type Wording = Shape<Regex>;

impl Wording {
    pub fn into_pattern(self, literal: impl FnOnce(&str) -> Pattern) -> Result<Pattern> {
        self.read(|text| Ok(literal(&text)), |own| Pattern::regex(&own.regex, &own.flags))
    }

    pub fn into_url_pattern(self) -> Result<UrlPattern> {
        self.read(|glob| UrlPattern::glob(&glob), |own| Pattern::regex(&own.regex, &own.flags).map(Into::into))
    }

    pub fn into_text(self) -> Result<String> {
        self.read(Ok, |_| Err("a regular expression is not allowed here".into()))
    }
}
