//! Reads CSS with Playwright's pseudo-classes: <https://playwright.dev/docs/other-locators#css-locator>
//!
//! Combinators are ours to follow, since they cross shadow boundaries. The rest is left to the engine's own matcher.

use cssparser::{ParseError, Parser, ToCss, Token};

use super::{MAX_NESTING, Relation};
use crate::prelude::*;

const MAX_COMPOUNDS: usize = 256;

#[derive(Clone, Debug)]
pub struct Css {
    pub(super) source: String,
    pub(super) list: Vec<Complex>,
    pub(super) needs_layout: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Combinator {
    Descendant,
    Child,
    NextSibling,
    LaterSibling,
}

/// Each compound has the combinator that leads to it.
pub(super) type Complex = Vec<(Combinator, Compound)>;

#[derive(Clone, Default, Debug)]
pub(super) struct Compound {
    /// Standard CSS. Empty for any element.
    pub plain: String,
    pub extensions: Vec<Extension>,
}

#[derive(Clone, Debug)]
pub(super) enum Extension {
    Scope,
    Visible,
    Is(Vec<Complex>),
    Not(Vec<Complex>),
    Has(Vec<Complex>),
    /// Does not look into shadow trees.
    Light(Vec<Complex>),
    Text(Pattern),
    OwnText(Pattern),
    HasText(Pattern),
    /// From 0.
    NthMatch(Vec<Complex>, usize),
    Near(Relation, Vec<Complex>, Option<f64>),
}

#[derive(Default)]
struct Arguments {
    selectors: Vec<Complex>,
    texts: Vec<String>,
    numbers: Vec<f64>,
}

struct Reader<'a> {
    source: &'a str,
    needs_layout: bool,
}

impl Css {
    pub fn parse(source: &str) -> Result<Css> {
        let mut reader = Reader { source, needs_layout: false };
        let arguments = reader.arguments(&mut Parser::new(source), 0)?;
        if !arguments.texts.is_empty() || !arguments.numbers.is_empty() {
            return Err(reader.mistake("Error"));
        }
        Ok(Css { source: source.into(), list: arguments.selectors, needs_layout: reader.needs_layout })
    }
}

/// Runs `read` inside the block that has just been opened, and moves past the block.
fn in_block<T>(input: &mut Parser, read: impl FnOnce(&mut Parser) -> T) -> T {
    let outcome = input.parse_nested_block(|inner| {
        let outcome = read(inner);
        while inner.next().is_ok() {}
        Ok::<_, ParseError<()>>(outcome)
    });
    outcome.unwrap_or_else(|_| unreachable!("the block has been read to its end"))
}

impl Reader<'_> {
    fn mistake(&self, what: &str) -> Error {
        format!("{what} while parsing css selector \"{}\". Did you mean to CSS.escape it?", self.source).into()
    }

    fn unexpected(&self, token: Option<&Token>) -> Error {
        self.mistake(&format!("Unexpected token \"{}\"", token.map(Token::to_css_string).unwrap_or_default()))
    }

    fn arguments(&mut self, input: &mut Parser, depth: usize) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        loop {
            let start = input.state();
            match input.next().ok().cloned() {
                _ if depth > MAX_NESTING => return Err(self.mistake("Too deep nesting")),
                Some(Token::QuotedString(text)) => arguments.texts.push(text.to_string()),
                Some(Token::Number { value, .. }) => arguments.numbers.push(value.into()),
                _ => {
                    input.reset(&start);
                    arguments.selectors.push(self.complex(input, depth)?);
                }
            }
            match input.next().ok() {
                Some(Token::Comma) => {}
                None => return Ok(arguments),
                other => return Err(self.unexpected(other)),
            }
        }
    }

    /// Stops before a comma.
    fn complex(&mut self, input: &mut Parser, depth: usize) -> Result<Complex> {
        let mut compounds = Complex::new();
        while compounds.len() < MAX_COMPOUNDS {
            let start = input.state();
            let combinator = match input.next().ok() {
                Some(Token::Delim('>')) => Combinator::Child,
                Some(Token::Delim('+')) => Combinator::NextSibling,
                Some(Token::Delim('~')) => Combinator::LaterSibling,
                None | Some(Token::Comma) if !compounds.is_empty() => {
                    input.reset(&start);
                    return Ok(compounds);
                }
                _ => {
                    input.reset(&start);
                    Combinator::Descendant
                }
            };
            if compounds.is_empty() && combinator != Combinator::Descendant {
                compounds.push((
                    Combinator::Descendant,
                    Compound { plain: String::new(), extensions: vec![Extension::Scope] },
                ));
            }
            input.skip_whitespace();
            compounds.push((combinator, self.compound(input, depth)?));
        }
        Err(self.mistake("Too many combinators"))
    }

    fn compound(&mut self, input: &mut Parser, depth: usize) -> Result<Compound> {
        let mut compound = Compound::default();
        loop {
            let start = input.state();
            let is_empty = compound.plain.is_empty() && compound.extensions.is_empty();
            let extension = match input.next_including_whitespace().ok().cloned() {
                None | Some(Token::WhiteSpace(_) | Token::Comma | Token::Delim('>' | '+' | '~')) if !is_empty => {
                    input.reset(&start);
                    return Ok(compound);
                }
                Some(Token::Ident(_) | Token::IDHash(_) | Token::Hash(_) | Token::Delim('*' | '.')) => None,
                Some(Token::SquareBracketBlock) => in_block(input, |_| None),
                Some(Token::Colon) => self.pseudo_class(input, depth)?,
                other => return Err(self.unexpected(other.as_ref())),
            };
            match extension {
                Some(extension) => compound.extensions.push(extension),
                None => compound.plain += input.slice_from(start.position()),
            }
        }
    }

    /// `None` for a standard one.
    fn pseudo_class(&mut self, input: &mut Parser, depth: usize) -> Result<Option<Extension>> {
        let name = match input.next_including_whitespace().ok().cloned() {
            Some(Token::Ident(name)) if name.eq_ignore_ascii_case("scope") => return Ok(Some(Extension::Scope)),
            Some(Token::Ident(name)) if name.eq_ignore_ascii_case("visible") => {
                self.needs_layout = true;
                return Ok(Some(Extension::Visible));
            }
            Some(Token::Ident(_)) => return Ok(None),
            Some(Token::Function(name)) => name.to_ascii_lowercase(),
            other => return Err(self.unexpected(other.as_ref())),
        };
        let relation = Relation::named(&name);
        let own = ["is", "where", "not", "has", "light", "text", "text-is", "text-matches", "has-text", "nth-match"];
        if relation.is_none() && !own.contains(&&*name) {
            return Ok(in_block(input, |_| None));
        }
        self.needs_layout |= relation.is_some();
        let Arguments { selectors, texts, numbers } = in_block(input, |inner| self.arguments(inner, depth + 1))?;
        Ok(Some(match (&*name, relation, !selectors.is_empty(), &texts[..], &numbers[..]) {
            ("is" | "where", _, true, [], []) => Extension::Is(selectors),
            ("not", _, true, [], []) => Extension::Not(selectors),
            ("has", _, true, [], []) => Extension::Has(selectors),
            ("light", _, true, [], []) => Extension::Light(selectors),
            ("text", _, false, [text], []) => Extension::Text(Pattern::for_locator(text, false, true)),
            ("text-is", _, false, [text], []) => Extension::OwnText(Pattern::for_locator(text, true, true)),
            ("has-text", _, false, [text], []) => Extension::HasText(Pattern::for_locator(text, false, true)),
            ("text-matches", _, false, [source, flags @ ..], []) => {
                Extension::Text(Pattern::regex(source, &flags.concat())?)
            }
            ("nth-match", _, true, [], &[index]) if index >= 1.0 => Extension::NthMatch(selectors, index as usize - 1),
            (_, Some(relation), true, [], [] | [_]) => Extension::Near(relation, selectors, numbers.first().copied()),
            _ => {
                let wanted = match &*name {
                    "text" | "text-is" | "has-text" => "a single string",
                    "text-matches" => "a regexp body and optional regexp flags",
                    "nth-match" if selectors.len() + numbers.len() < 2 => {
                        "non-empty selector list and an index argument"
                    }
                    "nth-match" => "a one-based index as the last argument",
                    _ if relation.is_some() => "a selector list and optional maximum distance in pixels",
                    _ => "non-empty selector list",
                };
                return Err(format!("\"{name}\" engine expects {wanted}").into());
            }
        }))
    }
}
