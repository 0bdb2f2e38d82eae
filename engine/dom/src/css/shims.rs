//! Rewrites what Chromium knows and Stylo does not. Selectors reach it as custom states with reserved names.

use std::borrow::Cow;

use super::{expand, partial_stand_in, restore_names, stand_ins};
use crate::{Dom, ElementState, NodeId};

const RESERVED: &str = "-tine-";

/// `@container X` reaches Stylo as `@supports` with `X` in this function.
pub const CONTAINER_FUNCTION: &str = "-tine-container(";

const PAGE_SELECTOR: &str = ":root:not(:state(-tine-page))";

/// As written, and the name of the state that stands for it.
const PSEUDO_CLASSES: [(&str, &str); 7] = [
    (":dir(ltr)", "ltr"),
    (":dir(rtl)", "rtl"),
    (":in-range", "in-range"),
    (":-webkit-autofill", "autofill"),
    (":-webkit-any-link", "link"),
    (":-webkit-full-screen", "full-screen"),
    (":picture-in-picture", "picture-in-picture"),
];

/// The starts of pseudo-elements that are valid, and that nothing is styled through.
const PSEUDO_ELEMENTS: [&str; 6] = ["-webkit-", "first-line", "cue", "target-text", "spelling-error", "grammar-error"];

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

fn starts_with(text: &str, start: &str) -> bool {
    text.as_bytes().get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
}

/// The length of the selector at the start of `text`, and the name of its state.
fn shim_at(text: &str) -> Option<(usize, String)> {
    if let Some(rest) = text.strip_prefix("::") {
        let name = rest
            .split(|c| !is_name(c))
            .next()
            .filter(|name| PSEUDO_ELEMENTS.iter().any(|start| starts_with(name, start)))?;
        return Some((name.len() + 2, format!("element-{}", name.to_ascii_lowercase())));
    }
    if starts_with(text, ":first-line") {
        return Some((":first-line".len(), "element-first-line".into()));
    }
    let is_here = |(own, _): &&(&str, &str)| starts_with(text, own) && !text[own.len()..].starts_with(is_name);
    PSEUDO_CLASSES.iter().find(is_here).map(|&(own, state)| (own.len(), state.into()))
}

/// How long the value at the start of `text` is. `None` if it turns out to be the rest of a selector.
fn value_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => return None,
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b';' | b'}' | b')' => return Some(at),
            _ => {}
        }
    }
    Some(text.len())
}

/// The length of a declaration at the start of `text` that Stylo would drop, and those that have its effect.
/// `mark` goes before its name.
fn declaration_at(text: &str, mark: &str) -> Option<(usize, String)> {
    let (name, rest) = text.split_at(text.find(|c| !is_name(c))?);
    let name = if mark.is_empty() { Cow::Borrowed(name) } else { format!("{mark}{name}").into() };
    let rest = rest.trim_ascii_start().strip_prefix(':')?;
    if stand_ins(&name).is_none()
        && partial_stand_in(&name).is_none()
        && !matches!(&*name, "word-break" | "writing-mode")
    {
        return None;
    }
    let (value, after) = rest.split_at(value_length(rest)?);
    let (value, priority) = value.split_at(value.find('!').unwrap_or(value.len()));
    let parts = expand(&name, value)?.into_iter().map(|(name, value)| format!("{name}:{value}{priority}"));
    // A condition holds one declaration.
    let parts: Vec<String> = parts.take(if after.starts_with(')') { 1 } else { usize::MAX }).collect();
    Some((text.len() - after.len(), parts.join(";")))
}

/// The length of an `@page` rule without a selector at the start of `text`, and a rule for the root element that holds
/// its size and margins.
fn page_rule_at(text: &str) -> Option<(usize, String)> {
    let body = text.strip_prefix("@page")?.trim_ascii_start().strip_prefix('{')?;
    let mut depth = 0;
    let end = body.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth < 0
    })?;
    let outside = body[..end].split('}').filter_map(|part| part.split('@').next());
    let declarations = outside.flat_map(|part| part.split(';')).filter_map(|own| declaration_at(own.trim_ascii(), "+"));
    let declarations: Vec<String> = declarations.map(|own| own.1).collect();
    Some((text.len() - body.len() + end + 1, format!("{PAGE_SELECTOR}{{{}}}", declarations.join(";"))))
}

fn may_start_declaration(before: &[u8]) -> bool {
    matches!(before.trim_ascii_end().last(), None | Some(b'{' | b'}' | b';' | b'(' | b'/'))
}

/// Rewrites a style sheet or a selector for Stylo.
pub fn lower(css: &str) -> Cow<'_, str> {
    let (bytes, mut out, mut copied, mut at) = (css.as_bytes(), String::new(), 0, 0);
    let mut quote = None;
    while let Some(&byte) = bytes.get(at) {
        at += match byte {
            b'\\' => 2,
            _ if quote.is_some() => {
                quote = quote.filter(|&open| byte != open && byte != b'\n');
                1
            }
            b'"' | b'\'' => {
                quote = Some(byte);
                1
            }
            b'/' if bytes.get(at + 1) == Some(&b'*') => css[at + 2..].find("*/").map_or(css.len(), |end| end + 4),
            b'@' if starts_with(&css[at..], "@container") => css[at..].find('{').map_or(1, |length| {
                out.extend([
                    &css[copied..at],
                    "@supports ",
                    CONTAINER_FUNCTION,
                    &css[at..][..length]["@container".len()..],
                    ")",
                ]);
                copied = at + length;
                length
            }),
            b'@' => page_rule_at(&css[at..]).map_or(1, |(length, rule)| {
                out.extend([&css[copied..at], &rule]);
                copied = at + length;
                length
            }),
            b'a'..=b'z' | b'-' if may_start_declaration(&bytes[..at]) => {
                declaration_at(&css[at..], "").map_or(1, |(length, stand_in)| {
                    out.extend([&css[copied..at], &stand_in]);
                    copied = at + length;
                    length
                })
            }
            b':' => shim_at(&css[at..]).map_or(1, |(length, state)| {
                out.extend([&css[copied..at], ":state(", RESERVED, &state, ")"]);
                copied = at + length;
                length
            }),
            _ => 1,
        };
    }
    if copied == 0 { css.into() } else { (out + &css[copied..]).into() }
}

/// Undoes [`lower`] in what Stylo has serialised.
pub fn raise(css: String) -> String {
    let css = restore_names(css).replace(PAGE_SELECTOR, "@page");
    let marker = format!(":state({RESERVED}");
    let mut parts = css.split(&marker);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |out, part| {
        let (state, rest) = part.split_once(')').unwrap_or((part, ""));
        match PSEUDO_CLASSES.iter().find(|entry| entry.1 == state) {
            Some((own, _)) => out + own + rest,
            None => out + "::" + state.trim_start_matches("element-") + rest,
        }
    })
}

impl Dom {
    pub(super) fn has_reserved_state(&self, element: NodeId, name: &str) -> bool {
        let state = self.element(element).state;
        match name.strip_prefix(RESERVED) {
            Some("ltr") => !self.is_right_to_left(element),
            Some("rtl") => self.is_right_to_left(element),
            Some("in-range") => state.contains(ElementState::INRANGE),
            Some("link") => state.contains(ElementState::UNVISITED),
            _ => false,
        }
    }
}
