//! A profile: a named recipe for a booted page. `docs/profiles.md` gives the fields.

use std::collections::BTreeMap;
use std::time::Duration;

use http::HeaderMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use serde_path_to_error::Segment;
use tine_driver::steps::{MockSpec, Step};
use tine_driver::storage_state::StorageState;
use url::Url;

/// Sessions on servers often end after this long.
const DEFAULT_MAX_AGE: Duration = Duration::from_secs(30 * 60);
const MAX_NAME_LENGTH: usize = 64;
const MAX_DIMENSION: u32 = 100_000;

#[derive(Serialize, Deserialize, Clone)]
pub struct Profile {
    pub name: String,
    pub recipe: Recipe,
}

/// Steps and mocks stay JSON until a template reads them, so that the supervisor parses no client's selector.
#[derive(Serialize, Deserialize, Clone, Default, PartialEq)]
#[serde(deny_unknown_fields, default)]
pub struct Recipe {
    pub url: Option<String>,
    pub base: Option<String>,
    pub viewport: Option<Size>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub storage_state: Option<StorageState>,
    pub headers: BTreeMap<String, String>,
    pub init_scripts: Vec<String>,
    pub mocks: Vec<Json>,
    pub setup: Vec<Json>,
    /// For each step, in milliseconds.
    pub timeout: Option<u32>,
    /// In seconds.
    pub max_age: Option<u32>,
    pub recheck: Option<bool>,
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// The parts of a recipe that had to be parsed.
pub struct Parsed {
    pub headers: HeaderMap,
    pub mocks: Vec<MockSpec>,
    pub setup: Vec<Step>,
}

/// A step on the way to a value in a document.
#[derive(Clone, Debug)]
pub enum Key {
    Name(String),
    Index(usize),
}

#[derive(Debug)]
pub struct Mistake {
    pub path: Vec<Key>,
    pub message: String,
}

impl Mistake {
    pub fn new(message: impl ToString) -> Mistake {
        Mistake { path: Vec::new(), message: message.to_string() }
    }

    pub fn at(mut self, key: Key) -> Mistake {
        self.path.insert(0, key);
        self
    }

    pub fn under(self, name: &str) -> Mistake {
        self.at(Key::Name(name.into()))
    }
}

impl std::fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (position, key) in self.path.iter().enumerate() {
            match key {
                Key::Name(name) => write!(formatter, "{}{}", if position > 0 { "." } else { "" }, name.escape_debug())?,
                Key::Index(index) => write!(formatter, "[{index}]")?,
            }
        }
        write!(formatter, "{}{}", if self.path.is_empty() { "" } else { ": " }, self.message)
    }
}

impl std::error::Error for Mistake {}

/// Deserialises a value, or says where in it the mistake is.
pub fn read<T: DeserializeOwned>(json: &Json) -> Result<T, Mistake> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let keys = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(Key::Index(*index)),
            Segment::Map { key } => Some(Key::Name(key.clone())),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        Mistake { path: keys.collect(), message: error.inner().to_string() }
    })
}

fn read_each<T: DeserializeOwned>(field: &str, items: &[Json]) -> Result<Vec<T>, Mistake> {
    let read_one = |(index, item)| read(item).map_err(|mistake| mistake.at(Key::Index(index)).under(field));
    items.iter().enumerate().map(read_one).collect()
}

/// A name goes into URLs, logs, metrics and file names as it is.
pub fn check_name(name: &str) -> Result<(), Mistake> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let is_valid = is_plain && name.len() <= MAX_NAME_LENGTH && name.starts_with(char::is_alphanumeric);
    let rule = format!(
        "a name has up to {MAX_NAME_LENGTH} ASCII letters, digits and `-_.`, and starts with a letter or digit"
    );
    is_valid.then_some(()).ok_or_else(|| Mistake::new(rule))
}

pub fn parse_page_url(text: &str) -> Result<Url, Mistake> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "data" | "about"));
    url.ok_or_else(|| Mistake::new("expected a whole URL, such as http://localhost:3000/"))
}

impl Recipe {
    pub fn max_age(&self) -> Duration {
        self.max_age.map_or(DEFAULT_MAX_AGE, |seconds| Duration::from_secs(seconds.into()))
    }

    /// Finds every mistake that can be found without a page.
    pub fn parse(&self) -> Result<Parsed, Mistake> {
        let ensure =
            |holds: bool, field, message: &str| holds.then_some(()).ok_or_else(|| Mistake::new(message).under(field));
        match (&self.url, &self.base) {
            (None, None) => return Err(Mistake::new("a profile needs `url` or `base`")),
            (Some(url), None) => drop(parse_page_url(url).map_err(|mistake| mistake.under("url"))?),
            (_, Some(_)) => {}
        }
        let fits = |size: Size| [size.width, size.height].iter().all(|side| (1..=MAX_DIMENSION).contains(side));
        ensure(self.viewport.is_none_or(fits), "viewport", &format!("each side must be from 1 to {MAX_DIMENSION}"))?;
        let is_subtag =
            |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_locale = self.locale.as_ref().is_none_or(|tag| tag.split('-').all(is_subtag));
        ensure(is_locale, "locale", "expected a language tag, such as de-DE")?;
        let is_zone = self.timezone.as_ref().is_none_or(|name| tine_js::regional::is_time_zone(name));
        ensure(is_zone, "timezone", "expected a time zone, such as Europe/Berlin")?;
        ensure(self.max_age != Some(0), "max_age", "must be at least 1 second")?;
        let invalid = |name: &str| Mistake::new("this is not a valid HTTP header").under(name).under("headers");
        Ok(Parsed {
            headers: tine_driver::mocks::parse_headers(&self.headers).map_err(invalid)?,
            mocks: read_each("mocks", &self.mocks)?,
            setup: read_each("setup", &self.setup)?,
        })
    }
}
