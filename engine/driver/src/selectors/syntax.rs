//! Reads a selector as Playwright's clients write it, such as `form >> internal:role=button[name="Save"i]`.

use super::scanner::{Scanner, unescape};
use super::{Css, CustomEngine, MAX_NESTING, Part, Relation, RoleQuery, Selector};
use crate::prelude::*;

impl Selector {
    pub fn parse(text: &str) -> Result<Selector> {
        parse(text, 0)
    }
}

fn parse(text: &str, depth: usize) -> Result<Selector> {
    if depth > MAX_NESTING {
        return Err(format!("Selectors may be nested {MAX_NESTING} deep").into());
    }
    let (mut parts, mut captured) = (Vec::new(), None);
    for source in split(text) {
        let (engine, body) = name_engine(source);
        if engine.starts_with('*') && captured.replace(parts.len()).is_some() {
            return Err("Only one of the selectors can capture using * modifier".into());
        }
        let engine = engine.trim_start_matches('*');
        let part = parse_part(engine, body, depth)?
            .ok_or_else(|| format!("Unknown engine \"{engine}\" while parsing selector {text}"))?;
        if parts.is_empty()
            && matches!(part, Part::Has { .. } | Part::And(_) | Part::Or(_) | Part::Within(_) | Part::Near { .. })
        {
            return Err(format!("\"{engine}\" selector cannot be first").into());
        }
        let is_modern = engine.starts_with("internal:") || matches!(engine, "nth" | "visible" | "css");
        parts.push(if is_modern { part } else { Part::Written(source.into(), Box::new(part)) });
    }
    let is_after_capture =
        |wanted: fn(&Part) -> bool| captured.is_some_and(|index| parts[index + 1..].iter().any(wanted));
    if is_after_capture(|part| matches!(part, Part::Nth(_))) {
        return Err("Can't query n-th element in a request with the capture.".into());
    }
    if is_after_capture(|part| matches!(part, Part::EnterFrame)) {
        return Err("Can not capture the selector before diving into the frame. Only use * after the last frame has been selected".into());
    }
    if let Some(rest) = captured.map(|index| parts.split_off(index + 1)).filter(|rest| !rest.is_empty()) {
        parts.push(Part::Has { inner: Selector { parts: rest }, is_wanted: true });
    }
    Selector { parts }.checked().map_err(|error| format!("{error}, while parsing selector {text}").into())
}

impl Selector {
    /// Refuses frames where they make no sense. An inner selector may repeat the way into the frame that it is used in.
    pub(crate) fn checked(mut self) -> Result<Selector> {
        let last_entry = |parts: &[Part]| parts.iter().rposition(|part| matches!(part, Part::EnterFrame));
        for index in 0..self.parts.len() {
            let (before, [part, ..]) = self.parts.split_at_mut(index) else { continue };
            if let Part::Has { inner, .. } | Part::And(inner) | Part::Or(inner) | Part::Within(inner) = part
                && let ([Part::AnyFrame, ..], [Part::AnyFrame, ..]) = (&*before, &inner.parts[..])
                && last_entry(&inner.parts).is_none()
            {
                inner.parts.remove(0);
            }
            if let Part::Has { inner, .. } | Part::And(inner) | Part::Or(inner) | Part::Within(inner) = part
                && let Some(entry) = last_entry(&inner.parts)
            {
                let way =
                    |parts: &[Part]| parts.get(..=entry).map(|parts| Selector { parts: parts.to_vec() }.to_string());
                if way(&inner.parts) != way(before) {
                    return Err("Frame locators are not allowed inside composite locators".into());
                }
                inner.parts.drain(..=entry);
            }
        }
        let is_entry = |part: &Part| matches!(part, Part::EnterFrame);
        match self.parts.split(is_entry).position(<[Part]>::is_empty) {
            Some(0) => Err("Selector cannot start with entering frame, select the iframe first".into()),
            Some(_) => Err("Selector cannot end with entering frame".into()),
            None => Ok(self),
        }
    }
}

/// Splits at each `>>` outside quotes. In the middle of an unquoted text, a quote is a character like any other.
fn split(text: &str) -> Vec<&str> {
    let (mut sources, mut start, mut quote, mut skip_to) = (Vec::new(), 0, None, 0);
    for (index, c) in text.char_indices() {
        let is_in_text = || {
            text[start..index]
                .trim_start()
                .strip_prefix("text")
                .and_then(|rest| rest.trim_start().strip_prefix('='))
                .is_some_and(|body| !body.is_empty())
        };
        match c {
            _ if index < skip_to => {}
            '\\' => skip_to = index + 2,
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != c),
            '"' | '\'' | '`' if !is_in_text() => quote = Some(c),
            '>' if text[index..].starts_with(">>") => {
                sources.push(text[start..index].trim());
                (start, skip_to) = (index + 2, index + 2);
            }
            _ => {}
        }
    }
    sources.push(text[start..].trim());
    sources
}

fn inside_quotes(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

fn name_engine(source: &str) -> (&str, &str) {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-+:*".contains(c));
    match source.split_once('=').filter(|(name, _)| is_name(name.trim())) {
        Some((name, body)) => (name.trim(), body),
        None if inside_quotes(source).is_some() => ("text", source),
        None if source.trim_start_matches('(').starts_with("//") || source.starts_with("..") => ("xpath", source),
        None => ("css", source),
    }
}

pub(super) fn is_engine(name: &str) -> bool {
    !matches!(parse_part(name, "", 0), Ok(None))
}

/// `None` for an unknown engine.
fn parse_part(engine: &str, body: &str, depth: usize) -> Result<Option<Part>> {
    let malformed = || Error::from(format!("Malformed selector: {engine}={body}"));
    let nested = || match &serde_json::from_str::<Vec<Json>>(&format!("[{body}]")).unwrap_or_default()[..] {
        [Json::String(inner)] => Ok((parse(inner, depth + 1)?, None)),
        [Json::String(inner), Json::Number(distance)] if !engine.starts_with("internal:") => {
            Ok((parse(inner, depth + 1)?, distance.as_f64()))
        }
        _ => Err(malformed()),
    };
    Ok(Some(match engine {
        "css" => Part::Css(Css::parse(body)?),
        "css:light" => Part::Css(Css::parse(&format!(":light({body})"))?),
        "id:light" | "data-testid:light" | "data-test-id:light" | "data-test:light" => {
            Part::Css(Css::parse(&format!(":light([{}={}])", engine.trim_end_matches(":light"), Json::from(body)))?)
        }
        "xpath" | "xpath:light" => Part::XPath(body.into()),
        "text" => match inside_quotes(body) {
            Some(exact) => Part::OwnText(Pattern::for_locator(&unescape(exact), true, true)),
            None => Part::Text(slashed_pattern(body).unwrap_or_else(|| Ok(Pattern::for_locator(body, false, true)))?),
        },
        "text:light" => return Ok(parse_part("text", body, depth)?.map(|part| Part::Light(Box::new(part)))),
        "id" | "data-testid" | "data-test-id" | "data-test" => Part::Attribute {
            names: vec![engine.into()],
            pattern: Pattern::for_locator(body, true, false),
            is_test_id: false,
        },
        "nth" => Part::Nth(body.trim().parse().map_err(|_| malformed())?),
        "aria-ref" => Part::AriaReference(body.into()),
        "visible" => Part::Visible(body == "true"),
        "role" | "internal:role" => {
            let (role, tests) = parse_tests(body)?;
            Part::Role(Box::new(RoleQuery::from_tests(&role, tests, engine != "role")?))
        }
        "internal:attr" | "internal:testid" => {
            let [Test { name, value, .. }] = <[Test; 1]>::try_from(parse_tests(body)?.1).map_err(|_| malformed())?;
            let pattern = match value {
                TestValue::Regex(pattern) => pattern,
                TestValue::Text { text, is_exact } => Pattern::for_locator(&text, is_exact, false),
                TestValue::Present => return Err(malformed()),
            };
            Part::Attribute {
                names: name.split(',').map(Into::into).collect(),
                pattern,
                is_test_id: engine == "internal:testid",
            }
        }
        "internal:text" => Part::Text(text_pattern(body)?),
        "internal:label" => Part::Label(text_pattern(body)?),
        "internal:has-text" | "internal:has-not-text" => {
            Part::HasText { pattern: text_pattern(body)?, is_wanted: engine == "internal:has-text" }
        }
        "internal:has" | "internal:has-not" => Part::Has { inner: nested()?.0, is_wanted: engine == "internal:has" },
        "internal:and" => Part::And(nested()?.0),
        "internal:or" => Part::Or(nested()?.0),
        "internal:chain" => Part::Within(nested()?.0),
        "internal:control" if body == "enter-frame" => Part::EnterFrame,
        "internal:control" if body == "any-frame" => Part::AnyFrame,
        "internal:describe" => Part::Description(serde_json::from_str(body).map_err(|_| malformed())?),
        _ => match Relation::named(engine) {
            Some(relation) => nested().map(|(anchor, max_distance)| Part::Near { relation, anchor, max_distance })?,
            None => return Ok(CustomEngine::named(engine).map(|engine| Part::Custom(engine, body.into()))),
        },
    }))
}

fn slashed_pattern(body: &str) -> Option<Result<Pattern>> {
    body.strip_prefix('/')?.rsplit_once('/').map(|(source, flags)| Pattern::regex(source, flags))
}

/// A regular expression, or a JSON string that is followed by `i` if a part of the text in any case will do.
fn text_pattern(body: &str) -> Result<Pattern> {
    slashed_pattern(body).unwrap_or_else(|| {
        Ok(match serde_json::from_str::<String>(body.strip_suffix(['i', 's']).unwrap_or(body)) {
            Ok(text) => Pattern::for_locator(&text, !body.ends_with('i'), true),
            Err(_) => Pattern::for_locator(body, false, true),
        })
    })
}

/// One `[name=value]`.
pub(super) struct Test {
    pub name: String,
    pub comparison: Comparison,
    pub value: TestValue,
}

pub(super) enum TestValue {
    Present,
    Text { text: String, is_exact: bool },
    Regex(Pattern),
}

const OPERATORS: [(&str, Comparison); 6] = [
    ("=", Comparison::Equals),
    ("*=", Comparison::Contains),
    ("^=", Comparison::StartsWith),
    ("$=", Comparison::EndsWith),
    ("~=", Comparison::HasWord),
    ("|=", Comparison::HasDashPrefix),
];

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() || c == '_' || c == '-'
}

/// Reads `word[name=value][name]…`.
fn parse_tests(body: &str) -> Result<(String, Vec<Test>)> {
    let (mut scanner, mut tests) = (Scanner::new(body), Vec::new());
    let word = scanner.skip_spaces().take_while(is_name_character).to_owned();
    while scanner.skip_spaces().peek().is_some() {
        tests.push(scan_test(&mut scanner).unwrap_or_else(|| {
            Err(Error::from(match scanner.peek() {
                Some(c) => format!(
                    "Error while parsing selector `{body}` - unexpected symbol \"{c}\" at position {}",
                    scanner.position()
                ),
                None => format!("Unexpected end of selector while parsing selector `{body}`"),
            }))
        })?);
    }
    Ok((word, tests))
}

/// `None` for a mistake of syntax, at which the scanner stops.
fn scan_test(scanner: &mut Scanner) -> Option<Result<Test>> {
    let name = match scanner.eat("[").then(|| scanner.skip_spaces().peek())?? {
        '"' | '\'' => scanner.quoted()?,
        _ => Some(scanner.take_while(|c| is_name_character(c) || c == '.')).filter(|name| !name.is_empty())?.into(),
    };
    if scanner.skip_spaces().eat("]") {
        return Some(Ok(Test { name, comparison: Comparison::Equals, value: TestValue::Present }));
    }
    let (_, comparison) = OPERATORS.into_iter().find(|(operator, _)| scanner.eat(operator))?;
    let value = match scanner.skip_spaces().peek()? {
        '/' if comparison == Comparison::Equals => {
            let source = scanner.slashed()?;
            Pattern::regex(source, scanner.take_while(|c| c.is_ascii_lowercase())).map(TestValue::Regex)
        }
        '"' | '\'' => {
            let text = scanner.quoted()?;
            Ok(TestValue::Text {
                text,
                is_exact: !scanner.skip_spaces().take_while(|c| "iIsS".contains(c)).eq_ignore_ascii_case("i"),
            })
        }
        _ => Ok(TestValue::Text {
            text: scanner.take_while(|c| is_name_character(c) || "+.".contains(c)).into(),
            is_exact: true,
        }),
    };
    scanner.skip_spaces().eat("]").then(|| value.map(|value| Test { name, comparison, value }))
}
