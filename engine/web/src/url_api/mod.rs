//! <https://url.spec.whatwg.org/#api>

mod pattern;
mod search_params;
mod url_object;

pub use search_params::{URLSearchParams, read_pairs};
use url::quirks;

use crate::prelude::*;

/// A part of a URL, as `URL`, `Location` and links show it.
pub struct Part {
    pub name: &'static str,
    pub get: fn(&Url) -> String,
    pub set: Option<fn(&mut Url, &str)>,
}

macro_rules! parts {
    ($($name:ident $(/ $setter:ident)?),*) => {
        [$(Part {
            name: stringify!($name),
            get: |url| quirks::$name(url).into(),
            set: parts!(@setter $($setter)?),
        }),*]
    };
    (@setter) => { None };
    (@setter $setter:ident) => {
        Some(|url, value| {
            // A value that does not fit is ignored.
            let _ = quirks::$setter(url, value);
        })
    };
}

/// All but `href`.
pub const PARTS: [Part; 10] = parts![
    origin,
    protocol / set_protocol,
    username / set_username,
    password / set_password,
    host / set_host,
    hostname / set_hostname,
    port / set_port,
    pathname / set_pathname,
    search / set_search,
    hash / set_hash
];
