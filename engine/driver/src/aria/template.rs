//! What an ARIA snapshot is expected to hold: <https://playwright.dev/docs/aria-snapshots#snapshot-matching>

use yaml_rust2::scanner::{self, TokenType};
use yaml_rust2::{Yaml, YamlLoader};

use super::tree::{Builder, Entry, Item};
use super::{Snapshot, SnapshotOptions};
use crate::prelude::*;
use crate::selectors::scanner::Scanner;

/// Of lists and maps. A level of elements takes one of each.
const MAX_DEPTH: usize = 500;

#[derive(Clone, Copy, PartialEq, Debug)]
enum ChildRule {
    Contain,
    Equal,
    DeepEqual,
}

/// A text between slashes matches both itself and as a regular expression. An empty one matches anything.
#[derive(Clone, Debug)]
struct Wording {
    text: String,
    regex: Option<Pattern>,
}

#[derive(Clone, Debug)]
enum Expected {
    Text(Wording),
    Element(Template),
}

#[derive(Clone, Default, Debug)]
pub struct Template {
    /// Empty for the list at the top.
    role: String,
    name: Option<Pattern>,
    states: Vec<(String, String)>,
    properties: Vec<(String, Wording)>,
    rule: Option<ChildRule>,
    children: Vec<Expected>,
}

impl Wording {
    fn new(raw: &str) -> Wording {
        let source = raw.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        Wording { text: collapse(raw), regex: source.and_then(|source| Pattern::regex(source, "").ok()) }
    }

    fn matches(&self, text: &str) -> bool {
        self.text.is_empty()
            || !text.is_empty() && (self.text == text || self.regex.as_ref().is_some_and(|regex| regex.matches(text)))
    }
}

/// The loader recurses for each level, and copies what each alias stands for.
fn check_size(yaml: &str) -> Result<()> {
    use TokenType::*;
    let mut depth = 0_usize;
    for token in scanner::Scanner::new(yaml.chars()) {
        match token.1 {
            BlockSequenceStart | BlockMappingStart | FlowSequenceStart | FlowMappingStart => depth += 1,
            BlockEnd | FlowSequenceEnd | FlowMappingEnd => depth = depth.saturating_sub(1),
            Alias(name) => return Err(format!("An ARIA snapshot cannot have the alias *{name}").into()),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(format!("An ARIA snapshot may be nested {MAX_DEPTH} deep").into());
        }
    }
    Ok(())
}

impl Template {
    pub fn parse(yaml: &str) -> Result<Template> {
        check_size(yaml)?;
        let documents =
            YamlLoader::load_from_str(yaml).map_err(|error| format!("The ARIA snapshot is not YAML: {error}"))?;
        let items = documents.first().and_then(Yaml::as_vec);
        let mut top = Template::default();
        top.add_items(items.ok_or("Aria snapshot must be a YAML sequence, elements starting with \" -\"")?)?;
        Ok(top)
    }

    fn add_items(&mut self, items: &[Yaml]) -> Result<()> {
        items.iter().try_for_each(|item| match item {
            Yaml::String(key) => Template::for_key(key).map(|child| self.children.push(Expected::Element(child))),
            Yaml::Hash(pairs) => pairs.iter().try_for_each(|(key, value)| {
                self.add_pair(key.as_str().ok_or("Only string keys are supported")?, value)
            }),
            _ => Err("Sequence items should be strings or maps".into()),
        })
    }

    fn add_pair(&mut self, key: &str, value: &Yaml) -> Result<()> {
        match (key, key.strip_prefix('/')) {
            ("text", _) => {
                self.children.push(Expected::Text(Wording::new(value.as_str().ok_or("Text value should be a string")?)))
            }
            (_, Some("children")) => {
                self.rule = Some(match value.as_str() {
                    Some("contain") => ChildRule::Contain,
                    Some("equal") => ChildRule::Equal,
                    Some("deep-equal") => ChildRule::DeepEqual,
                    _ => return Err(r#"Strict value should be "contain", "equal" or "deep-equal""#.into()),
                })
            }
            (_, Some(name)) => self
                .properties
                .push((name.into(), Wording::new(value.as_str().ok_or("Property value should be a string")?))),
            _ => {
                let mut child = Template::for_key(key)?;
                let text = match value {
                    Yaml::Array(items) => child.add_items(items).map(|()| None)?,
                    Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
                    Yaml::Integer(number) => Some(number.to_string()),
                    Yaml::Boolean(truth) => Some(truth.to_string()),
                    _ => return Err("Node value should be a string or a sequence".into()),
                };
                child.children.extend(text.map(|text| Expected::Text(Wording::new(&text))));
                self.children.push(Expected::Element(child));
            }
        }
        Ok(())
    }

    /// Reads `role "name" [state=value]`.
    fn for_key(key: &str) -> Result<Template> {
        let mut scanner = Scanner::new(key);
        let mut culprit = None;
        Template::scan_key(&mut scanner, &mut culprit).map_err(|error| {
            format!("{error}:\n\n{key}\n{}^\n", " ".repeat(culprit.unwrap_or(scanner.position()))).into()
        })
    }

    /// `culprit` gets where a mistake begins, if the scanner has gone past that.
    fn scan_key(scanner: &mut Scanner, culprit: &mut Option<usize>) -> Result<Template> {
        let role = scanner.skip_spaces().take_while(|c| c.is_ascii_alphabetic()).to_owned();
        let name = match scanner.skip_spaces().peek() {
            Some('"') => Some(scanner.quoted().ok_or("Unterminated string")?)
                .filter(|name| !is_blank(name))
                .map(|name| Pattern::for_locator(&name, true, true)),
            Some('/') => Some(Pattern::regex(scanner.slashed().ok_or("Unterminated regex")?, "")?),
            _ => None,
        };
        let mut states = Vec::new();
        while scanner.skip_spaces().eat("[") {
            *culprit = Some(scanner.skip_spaces().position());
            let state = scanner.take_while(|c| c.is_ascii_alphabetic());
            let has_value = scanner.skip_spaces().eat("=");
            *culprit = if has_value { Some(scanner.skip_spaces().position()) } else { *culprit };
            let value = if has_value { scanner.skip_spaces().take_while(|c| c != ']' && c != ' ') } else { "true" };
            let (is_valid, wanted) = match (state, value.parse::<bool>().is_ok()) {
                ("checked" | "pressed", is_truth) => (is_truth || value == "mixed", r#"a boolean or "mixed""#),
                ("disabled" | "expanded" | "selected" | "active", is_truth) => (is_truth, "a boolean"),
                ("invalid", is_truth) => {
                    (is_truth || matches!(value, "grammar" | "spelling"), r#"a boolean, "grammar" or "spelling""#)
                }
                ("level", _) => (value.parse::<i32>().is_ok(), "a number"),
                _ => return Err(format!("Unsupported attribute [{state}]").into()),
            };
            if !is_valid {
                return Err(format!("Value of \"{state}\" attribute must be {wanted}").into());
            }
            *culprit = None;
            scanner.skip_spaces().eat("]").then_some(()).ok_or("Expected ]")?;
            // Playwright accepts it, and does not compare it.
            states.extend((state != "active").then(|| (state.to_owned(), value.to_owned())));
        }
        if role.is_empty() || scanner.peek().is_some() {
            return Err("Unexpected input".into());
        }
        Ok(Template { role, name, states, ..Template::default() })
    }

    /// Returns whether the template matches anywhere in an element's tree, and the tree in YAML.
    pub fn check(&self, element: NodeId) -> (bool, String) {
        let tree = Builder::build(element, None, None);
        (self.matches_within(&tree), Snapshot::of_tree(&tree, SnapshotOptions::default()).to_yaml())
    }

    fn matches_within(&self, entry: &Entry) -> bool {
        self.matches(entry, false)
            || entry.children.iter().any(|child| matches!(child, Item::Element(child) if self.matches_within(child)))
    }

    fn matches(&self, entry: &Entry, is_strict: bool) -> bool {
        let has_property = |(name, wanted): &(String, Wording)| {
            wanted.matches(entry.properties.iter().find(|own| own.0 == name).map_or("", |own| &own.1))
        };
        (self.role.is_empty() || self.role == entry.role)
            && self.name.as_ref().is_none_or(|name| !entry.name.is_empty() && name.matches(&entry.name))
            && self.states.iter().all(|(name, value)| entry.states.iter().any(|own| own.0 == name && own.1 == *value))
            && self.properties.iter().all(has_property)
            && self.children_match(
                &entry.children,
                self.rule.unwrap_or(if is_strict { ChildRule::DeepEqual } else { ChildRule::Contain }),
            )
    }

    fn children_match(&self, children: &[Item], rule: ChildRule) -> bool {
        let matches = |expected: &Expected, item: &Item| match (expected, item) {
            (Expected::Text(wanted), Item::Text(text)) => wanted.matches(text),
            (Expected::Element(template), Item::Element(entry)) => {
                template.matches(entry, rule == ChildRule::DeepEqual)
            }
            _ => false,
        };
        let mut rest = children.iter();
        (rule == ChildRule::Contain || children.len() == self.children.len())
            && self.children.iter().all(|expected| rest.any(|item| matches(expected, item)))
    }
}
