//! What a text is compared with.

use std::borrow::Cow;

use crate::prelude::*;

/// JavaScript's `\s`.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() && c != '\u{85}' || c == '\u{feff}'
}

pub(crate) fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

/// Trims a text, makes each run of white space one space, and drops zero-width spaces and soft hyphens.
pub(crate) fn collapse(text: &str) -> String {
    let (mut collapsed, mut owes_space) = (String::with_capacity(text.len()), false);
    for c in text.chars().filter(|c| !matches!(c, '\u{200b}' | '\u{ad}')) {
        if is_space(c) {
            owes_space = !collapsed.is_empty();
            continue;
        }
        collapsed.extend(std::mem::take(&mut owes_space).then_some(' '));
        collapsed.push(c);
    }
    collapsed
}

/// The library recurses for each.
const MAX_BRANCHES: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Comparison {
    Equals,
    Contains,
    StartsWith,
    EndsWith,
    /// CSS's `~=`.
    HasWord,
    /// CSS's `|=`.
    HasDashPrefix,
}

#[derive(Clone, Debug)]
pub struct Literal {
    /// As it was given.
    pub text: String,
    pub comparison: Comparison,
    pub ignores_case: bool,
    collapses_space: bool,
    prepared: String,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Literal(Literal),
    Regex { source: String, flags: String, regex: regress::Regex },
}

impl Literal {
    fn prepare<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let text = if self.collapses_space { collapse(text).into() } else { Cow::from(text) };
        if self.ignores_case { text.to_lowercase().into() } else { text }
    }
}

impl Pattern {
    pub fn literal(text: &str, comparison: Comparison, ignores_case: bool, collapses_space: bool) -> Pattern {
        let literal = Literal { text: text.into(), comparison, ignores_case, collapses_space, prepared: String::new() };
        Pattern::Literal(Literal { prepared: literal.prepare(text).into(), ..literal })
    }

    /// As a locator takes a text: the whole of it if `is_exact`, and otherwise a part in any case.
    pub fn for_locator(text: &str, is_exact: bool, collapses_space: bool) -> Pattern {
        let comparison = if is_exact { Comparison::Equals } else { Comparison::Contains };
        Pattern::literal(text, comparison, !is_exact, collapses_space)
    }

    /// In JavaScript's syntax.
    pub fn regex(source: &str, flags: &str) -> Result<Pattern> {
        if !flags.chars().all(|flag| "dgimsuvy".contains(flag)) {
            return Err(format!("Invalid flags supplied to RegExp constructor '{flags}'").into());
        }
        if source.matches(['(', '|', '[']).count() > MAX_BRANCHES {
            return Err(format!("A pattern may have at most {MAX_BRANCHES} groups, classes and alternatives").into());
        }
        let regex = regress::Regex::with_flags(source, flags)
            .map_err(|error| format!("Invalid regular expression: /{source}/{flags}: {error}"))?;
        Ok(Pattern::Regex { source: source.into(), flags: flags.into(), regex })
    }

    pub fn matches(&self, text: &str) -> bool {
        let literal = match self {
            Pattern::Regex { regex, flags, .. } => {
                return regex.find(text).is_some_and(|found| found.start() == 0 || !flags.contains('y'));
            }
            Pattern::Literal(literal) => literal,
        };
        let (text, wanted) = (literal.prepare(text), literal.prepared.as_str());
        match literal.comparison {
            Comparison::Equals => text == wanted,
            Comparison::Contains => text.contains(wanted),
            Comparison::StartsWith => text.starts_with(wanted),
            Comparison::EndsWith => text.ends_with(wanted),
            Comparison::HasWord => text.split(' ').any(|word| word == wanted),
            Comparison::HasDashPrefix => {
                text.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
            }
        }
    }

    /// `None` for a regular expression.
    pub fn comparison(&self) -> Option<Comparison> {
        if let Pattern::Literal(literal) = self { Some(literal.comparison) } else { None }
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Pattern::Literal(literal) => write!(formatter, "{}", Json::from(literal.text.as_str())),
            Pattern::Regex { source, flags, .. } => write!(formatter, "/{source}/{flags}"),
        }
    }
}
