//! Reads the small notations inside selectors and ARIA snapshots.

use crate::pattern::is_space;

pub(crate) struct Scanner<'a> {
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        Scanner { whole: text, rest: text }
    }

    /// In characters.
    pub fn position(&self) -> usize {
        self.whole[..self.whole.len() - self.rest.len()].chars().count()
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn take_while(&mut self, mut accepts: impl FnMut(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !accepts(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    pub fn skip_spaces(&mut self) -> &mut Self {
        self.take_while(is_space);
        self
    }

    /// From the delimiter that comes next to the first that is not escaped, and for which `is_protected` is false.
    fn delimited(&mut self, mut is_protected: impl FnMut(char) -> bool) -> Option<&'a str> {
        let (delimiter, mut is_escaped) = (self.peek()?.to_string(), false);
        self.eat(&delimiter);
        let inside = self.take_while(|c| {
            let was_escaped = std::mem::replace(&mut is_escaped, false);
            is_escaped = !was_escaped && c == '\\';
            was_escaped || is_protected(c) || !delimiter.starts_with(c)
        });
        self.eat(&delimiter).then_some(inside)
    }

    /// A string in quotes, in which a backslash only protects the next character.
    pub fn quoted(&mut self) -> Option<String> {
        self.delimited(|_| false).map(unescape)
    }

    /// The source of a regular expression between slashes.
    pub fn slashed(&mut self) -> Option<&'a str> {
        let mut is_in_class = false;
        self.delimited(|c| {
            is_in_class = is_in_class && c != ']' || c == '[';
            is_in_class
        })
    }
}

pub(super) fn unescape(text: &str) -> String {
    let mut characters = text.chars();
    std::iter::from_fn(|| characters.next().map(|c| if c == '\\' { characters.next().unwrap_or(c) } else { c }))
        .collect()
}
