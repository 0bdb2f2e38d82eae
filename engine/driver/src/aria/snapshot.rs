//! <https://playwright.dev/docs/aria-snapshots>

use std::fmt::Write;

use style::selector_parser::PseudoElement;
use tine_web::html::forms::InputType;

use super::roles::is_presentational;
use super::states::{Toggle, holders};
use crate::pattern::is_space;
use crate::prelude::*;

/// Deeper elements are left out.
const MAX_DEPTH: usize = 512;

/// A longer name would not be a valid key in YAML.
const MAX_NAME_LENGTH: usize = 900;

pub(super) enum Item {
    Text(String),
    Element(Entry),
}

#[derive(Default)]
pub(super) struct Entry {
    pub role: &'static str,
    pub name: String,
    /// Those that its role has, such as `("checked", "false")`, in the order in which they are written.
    pub states: Vec<(&'static str, String)>,
    pub properties: Vec<(&'static str, String)>,
    pub children: Vec<Item>,
}

impl Entry {
    fn add_text(&mut self, text: &str) {
        match self.children.last_mut() {
            Some(Item::Text(last)) => last.push_str(text),
            _ => self.children.push(Item::Text(text.into())),
        }
    }

    fn finish(mut self) -> Entry {
        self.children.retain_mut(|child| match child {
            Item::Text(text) => {
                *text = collapse(text);
                !text.is_empty()
            }
            Item::Element(entry) => entry.role != "generic" || !entry.name.is_empty() || !entry.children.is_empty(),
        });
        if matches!(&self.children[..], [Item::Text(text)] if *text == self.name) {
            self.children.clear();
        }
        self
    }
}

impl Inspector<'_> {
    /// An entry without a role, which holds all that is exposed of `root`.
    pub(super) fn aria_tree(&self, root: NodeId) -> Entry {
        let mut top = Entry::default();
        self.add_node(&mut top, root, &mut FxHashSet::default(), 0);
        top.finish()
    }

    fn add_node(&self, parent: &mut Entry, node: NodeId, visited: &mut FxHashSet<NodeId>, depth: usize) {
        if depth > MAX_DEPTH || !visited.insert(node) {
            return;
        }
        if let Some(text) = self.dom[node].as_text().filter(|_| parent.role != "textbox") {
            parent.add_text(text);
        }
        if !self.dom[node].is_element() || self.is_hidden(node) {
            return;
        }
        let mut own = self.entry_for(node);
        let (entry, gap) = (own.as_mut().unwrap_or(parent), if self.breaks_text(node) { " " } else { "" });
        entry.add_text(&(gap.to_owned() + &self.generated_text(node, Some(PseudoElement::Before)).unwrap_or_default()));
        for child in self.shown_children(node).into_iter().chain(self.referenced(node, "aria-owns")) {
            self.add_node(entry, child, visited, depth + 1);
        }
        entry.add_text(&(self.generated_text(node, Some(PseudoElement::After)).unwrap_or_default() + gap));
        parent.children.extend(own.map(|own| Item::Element(own.finish())));
    }

    fn entry_for(&self, element: NodeId) -> Option<Entry> {
        if matches!(self.tag(element), "iframe" | "frame") {
            return Some(Entry { role: "iframe", ..Entry::default() });
        }
        let role = Some(self.role(element)).filter(|role| !role.is_empty() && !is_presentational(role))?;
        let states: [(_, _, &dyn Fn() -> Option<String>); 7] = [
            ("checked", holders::CHECKED, &|| Some(self.checked(element).unwrap_or(Toggle::Off).as_str().into())),
            ("disabled", holders::DISABLED, &|| Some(self.is_disabled(element).to_string())),
            ("expanded", holders::EXPANDED, &|| Some(self.is_expanded(element)?.to_string())),
            ("invalid", holders::INVALID, &|| Some(self.invalidity(element).into())),
            ("level", holders::LEVEL, &|| Some(self.level(element).to_string())),
            ("pressed", holders::PRESSED, &|| Some(self.pressed(element).as_str().into())),
            ("selected", holders::SELECTED, &|| Some(self.is_selected(element).to_string())),
        ];
        let states = states
            .into_iter()
            .filter(|state| state.1.contains(&role))
            .filter_map(|(name, _, read)| Some((name, read()?)));
        let name = self.name(element, false);
        let property = match role {
            "link" => self.attribute(element, "href").map(|url| {
                match url.split_once(',').filter(|_| url.starts_with("data:")) {
                    Some((kind, _)) => ("url", format!("{kind},…")),
                    None => ("url", url.into()),
                }
            }),
            "textbox" => self
                .attribute(element, "placeholder")
                .filter(|text| *text != name)
                .map(|text| ("placeholder", text.into())),
            _ => None,
        };
        let shows_value = self.tag(element) != "select"
            && !matches!(self.input_type(element), Some(InputType::Checkbox | InputType::Radio | InputType::File));
        let value = crate::read::field_value(element).filter(|_| shows_value).map(Item::Text);
        Some(Entry {
            role,
            name,
            states: states.collect(),
            properties: Vec::from_iter(property),
            children: Vec::from_iter(value),
        })
    }
}

/// The accessibility tree of an element, in YAML.
pub fn snapshot(element: NodeId) -> String {
    inspect(element, |page| page.aria_tree(element)).to_yaml()
}

/// Whether YAML would read a text without quotes as something else.
fn needs_quotes(text: &str) -> bool {
    let pairs = || text.chars().zip(text.chars().skip(1).chain([' ']));
    let is_number =
        text.parse::<f64>().is_ok() && !text.contains(['n', 'N']) || text.trim_start_matches('+') == "Infinity";
    text.is_empty()
        || text.starts_with(|c| is_space(c) || "-&*[],?!>|@\"'#%".contains(c))
        || text.ends_with(is_space)
        || text.contains(|c: char| c.is_control() && c != '\t' || "{}`".contains(c))
        || pairs().any(|(c, next)| c == ':' && is_space(next) || is_space(c) && next == '#')
        || is_number
        || ["y", "n", "yes", "no", "true", "false", "on", "off", "null"].contains(&&*text.to_lowercase())
}

fn scalar(text: &str) -> String {
    if needs_quotes(text) { Json::from(text).to_string() } else { text.into() }
}

impl Entry {
    pub fn to_yaml(&self) -> String {
        let mut yaml = String::new();
        self.write_contents(&mut yaml, "");
        yaml.pop();
        yaml
    }

    fn key(&self) -> String {
        let mut key = self.role.to_owned();
        if (1..=MAX_NAME_LENGTH).contains(&self.name.encode_utf16().count()) {
            let looks_like_regex = self.name.starts_with('/') && self.name.ends_with('/');
            key.extend([" ", &if looks_like_regex { self.name.clone() } else { Json::from(&*self.name).to_string() }]);
        }
        for (name, value) in &self.states {
            let _ = match &**value {
                "false" | "0" => Ok(()),
                "true" => write!(key, " [{name}]"),
                _ => write!(key, " [{name}={value}]"),
            };
        }
        if needs_quotes(&key) { format!("'{}'", key.replace('\'', "''")) } else { key }
    }

    fn write_contents(&self, yaml: &mut String, indent: &str) {
        self.properties.iter().for_each(|(name, value)| _ = writeln!(yaml, "{indent}- /{name}: {}", scalar(value)));
        for child in &self.children {
            let _ = match child {
                Item::Text(text) => writeln!(yaml, "{indent}- text: {}", scalar(text)),
                Item::Element(entry) => match (&entry.properties[..], &entry.children[..]) {
                    ([], []) => writeln!(yaml, "{indent}- {}", entry.key()),
                    ([], [Item::Text(text)]) => writeln!(yaml, "{indent}- {}: {}", entry.key(), scalar(text)),
                    _ => writeln!(yaml, "{indent}- {}:", entry.key())
                        .map(|()| entry.write_contents(yaml, &format!("{indent}  "))),
                },
            };
        }
    }
}
