//! Writes a snapshot as YAML.

use std::sync::LazyLock;

use super::Snapshot;
use crate::pattern::is_space;
use crate::prelude::*;

/// A longer name would not be a valid key in YAML.
const MAX_NAME_LENGTH: usize = 900;

/// Longer texts are not searched for a repeated name.
const MAX_COMPARED_LENGTH: usize = 200;

/// What is likely to be different the next time, and the expression that stands for it. The first that fits counts.
const CHANGING_PARTS: [(&str, &str); 7] = [
    (r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", r"[0-9a-fA-F-]+"),
    (r"[\d,.]+[bkmBKM]+", r"[\d,.]+[bkmBKM]+"),
    (r"\d+[hmsp]+", r"\d+[hmsp]+"),
    (r"[\d,.]+[hmsp]+", r"[\d,.]+[hmsp]+"),
    (r"\d+,\d+", r"\d+,\d+"),
    (r"\d+\.\d\d+|\d\d+\.\d+", r"\d+\.\d+"),
    (r"\d\d+", r"\d+"),
];

impl Snapshot {
    pub fn to_yaml(&self) -> String {
        Writer { lines: Vec::new(), generalizes: false }.finish(self)
    }

    /// As a template that should also hold on later runs.
    pub fn to_template(&self) -> String {
        Writer { lines: Vec::new(), generalizes: true }.finish(self)
    }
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

/// A regular expression between slashes, or else the text itself if nothing in it is likely to change.
fn generalize(text: &str) -> String {
    static ANY_PART: LazyLock<regress::Regex> = LazyLock::new(|| {
        let choices = CHANGING_PARTS.map(|(part, _)| format!(r"\b({part})\b"));
        regress::Regex::new(&choices.join("|")).expect("the parts are valid")
    });
    let escape = |plain: &str| -> String {
        plain.chars().flat_map(|c| r"\/^$.*+?()[]{}|".contains(c).then_some('\\').into_iter().chain([c])).collect()
    };
    let (mut source, mut end) = (String::new(), 0);
    for found in ANY_PART.find_iter(text) {
        let choice = found.captures.iter().position(Option::is_some).unwrap_or_default();
        source.extend([&*escape(&text[end..found.start()]), CHANGING_PARTS[choice].1]);
        end = found.end();
    }
    if end == 0 { text.into() } else { format!("/{source}{}/", escape(&text[end..])) }
}

/// Whether more than a tenth of a text is left without the longest part that it shares with a name.
fn adds_to(name: &str, text: &str) -> bool {
    if name.len().max(text.len()) > MAX_COMPARED_LENGTH {
        return true;
    }
    let mut shared = "";
    for (start, _) in text.char_indices() {
        let parts = text[start..].char_indices().map(|(offset, c)| &text[start..start + offset + c.len_utf8()]);
        let longer = parts.skip_while(|part| part.len() <= shared.len()).take_while(|part| name.contains(part)).last();
        shared = longer.unwrap_or(shared);
    }
    text.replace(shared, "").trim().len() * 10 > text.len()
}

struct Writer {
    lines: Vec<String>,
    generalizes: bool,
}

impl Writer {
    fn finish(mut self, snapshot: &Snapshot) -> String {
        snapshot.0.iter().for_each(|entry| self.write(entry, "", ""));
        self.lines.join("\n")
    }

    fn wording(&self, text: &str) -> String {
        if self.generalizes { generalize(text) } else { text.into() }
    }

    /// `None` for a text that a template does without.
    fn content(&self, name: &str, text: &str) -> Option<String> {
        (!self.generalizes || adds_to(name, text)).then(|| scalar(&self.wording(text)))
    }

    fn key(&self, entry: &Json) -> String {
        let mut key = entry["role"].as_str().unwrap_or_default().to_owned();
        if let Some(name) = entry["name"].as_str().filter(|name| name.encode_utf16().count() <= MAX_NAME_LENGTH) {
            let name = self.wording(name);
            let looks_like_regex = name.starts_with('/') && name.ends_with('/');
            key.extend([" ", &if looks_like_regex { name } else { Json::from(name).to_string() }]);
        }
        let fields = "checked disabled expanded active invalid level pressed selected ariaHidden ref cursor box";
        for field in fields.split(' ') {
            key += &match &entry[field] {
                Json::Null => continue,
                Json::Bool(_) => format!(" [{}]", field.replace("ariaH", "aria-h")),
                Json::String(word) => format!(" [{field}={word}]"),
                Json::Object(own) => format!(" [box={},{},{},{}]", own["x"], own["y"], own["width"], own["height"]),
                number => format!(" [{field}={number}]"),
            };
        }
        if needs_quotes(&key) { format!("'{}'", key.replace('\'', "''")) } else { key }
    }

    fn write(&mut self, entry: &Json, indent: &str, parent_name: &str) {
        if let Some(text) = entry.as_str().or(entry["text"].as_str().filter(|_| entry["role"] == "text")) {
            return self.lines.extend(self.content(parent_name, text).map(|text| format!("{indent}- text: {text}")));
        }
        let (key, name) = (self.key(entry), entry["name"].as_str().unwrap_or_default());
        let property = ["url", "placeholder"].into_iter().find_map(|field| Some((field, entry[field].as_str()?)));
        if property.is_none() && entry["children"].is_null() {
            let text = entry["text"].as_str().and_then(|text| self.content(name, text));
            return self
                .lines
                .push(format!("{indent}- {key}{}", text.map(|text| format!(": {text}")).unwrap_or_default()));
        }
        self.lines.push(format!("{indent}- {key}:"));
        self.lines.extend(property.map(|(field, value)| format!("{indent}  - /{field}: {}", scalar(value))));
        for child in entry.get("text").into_iter().chain(entry["children"].as_array().into_iter().flatten()) {
            self.write(child, &format!("{indent}  "), name);
        }
    }
}
