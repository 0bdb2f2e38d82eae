//! <https://playwright.dev/docs/network#glob-url-patterns>

use url::{Position, Url};

use crate::prelude::*;

#[derive(Clone, Debug)]
pub struct UrlPattern {
    text: String,
    pattern: Pattern,
    /// It starts with a slash, and so leaves the origin open.
    is_path: bool,
}

impl UrlPattern {
    /// `*` stands for anything but a slash, `**` for anything, and `{a,b}` for either.
    pub fn glob(glob: &str) -> Result<UrlPattern> {
        let (mut source, mut rest, mut is_in_choice) = (String::from("^"), glob, false);
        while let Some(first) = rest.chars().next() {
            let literal = |c: char| format!("\\u{{{:x}}}", c as u32);
            let (taken, piece) = match (first, rest[first.len_utf8()..].chars().next()) {
                ('/', _) if rest.starts_with("/**/") => (4, "(?:/|/.*/)".into()),
                ('*', Some('*')) => (rest.len() - rest.trim_start_matches('*').len(), ".*".into()),
                ('*', _) => (1, "[^/]*".into()),
                ('\\', Some(escaped)) => (1 + escaped.len_utf8(), literal(escaped)),
                ('{', _) if !is_in_choice => (1, "(?:".into()),
                ('}', _) if is_in_choice => (1, ")".into()),
                (',', _) if is_in_choice => (1, "|".into()),
                _ => (first.len_utf8(), literal(first)),
            };
            is_in_choice = is_in_choice && first != '}' || first == '{';
            source += &piece;
            rest = &rest[taken..];
        }
        let pattern =
            Pattern::regex(&(source + "$"), "u").map_err(|_| format!("The URL pattern {glob} lacks a '}}'"))?;
        Ok(UrlPattern { text: Json::from(glob).to_string(), pattern, is_path: glob.starts_with('/') })
    }

    pub fn matches(&self, url: &Url) -> bool {
        self.pattern.matches(if self.is_path { &url[Position::BeforePath..] } else { url.as_str() })
    }
}

impl From<Pattern> for UrlPattern {
    fn from(pattern: Pattern) -> UrlPattern {
        UrlPattern { text: pattern.to_string(), pattern, is_path: false }
    }
}

impl std::fmt::Display for UrlPattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}
