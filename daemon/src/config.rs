//! The profiles of `--config` and `--prepare`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value as Json;
use tine_template::recipe::{self, Key, Mistake, Profile, Recipe};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::cli::DaemonOptions;
use crate::secrets::Secrets;

#[derive(Default)]
pub struct Config {
    /// A base comes before the profiles that build on it.
    pub profiles: Vec<Profile>,
    pub secrets: Secrets,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigFile {
    #[serde(default)]
    profiles: BTreeMap<String, Recipe>,
}

/// UTF-8, or what a byte order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "{} is not UTF-8 text. Save it as UTF-8", path.display());
    Ok(text.into())
}

impl Config {
    pub fn load(options: &DaemonOptions) -> Result<Config> {
        let mut config = options.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        for (url, number) in options.prepare.iter().zip(1..) {
            let name = if number == 1 { "default".into() } else { format!("default-{number}") };
            ensure!(!config.has(&name), "--prepare makes a profile named \"{name}\", which the config has already");
            config.profiles.push(Profile { name, recipe: Recipe { url: Some(url.to_string()), ..Recipe::default() } });
        }
        Ok(config)
    }

    pub fn has(&self, name: &str) -> bool {
        self.profiles.iter().any(|profile| profile.name == name)
    }

    fn read(path: &Path) -> Result<Config> {
        let text = read_text(path)?;
        let place = |offset: usize| {
            format!("{}:{}", path.display(), text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1)
        };
        // The library's own message quotes the line, which may hold a password.
        let syntax_error = |error: toml::de::Error| {
            let offset = error.span().unwrap_or_default().start;
            anyhow!("{}: {}{}", place(offset), error.message(), name_lookalike(&text, offset).unwrap_or_default())
        };
        let table = DeTable::parse(&text).map_err(syntax_error)?;
        let tree = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let mut config = Config::default();
        let added = config.add(toml::from_str(&text).map_err(syntax_error)?, &tree, path.parent().unwrap_or(path));
        added.map_err(|mistake| {
            anyhow!("{}: {}", place(offset_of(&tree, &mistake.path)), config.secrets.hide(&mistake.to_string()))
        })?;
        ensure!(!config.profiles.is_empty(), "{} has no [profiles.NAME] table", path.display());
        Ok(config)
    }

    fn add(&mut self, mut document: Json, tree: &Spanned<DeValue>, folder: &Path) -> Result<(), Mistake> {
        fill_in_variables(&mut document, &mut self.secrets)?;
        let within = |name: &str, mistake: Mistake| mistake.under(name).under("profiles");
        for (name, fields) in document.get_mut("profiles").and_then(Json::as_object_mut).into_iter().flatten() {
            fill_in_files(fields, folder).map_err(|mistake| within(name, mistake))?;
        }
        let mut waiting: Vec<_> = recipe::read::<ConfigFile>(&document)?.profiles.into_iter().collect();
        waiting.sort_by_key(|(name, _)| offset_of(tree, &within(name, Mistake::new("")).path));
        for (name, recipe) in &waiting {
            recipe::check_name(name).and_then(|()| recipe.parse()).map_err(|mistake| within(name, mistake))?;
            if let Some(base) = recipe.base.as_ref().filter(|&base| !waiting.iter().any(|(other, _)| other == base)) {
                return Err(within(name, Mistake::new(format!("there is no profile named {base:?}")).under("base")));
            }
        }
        while let Some((first, _)) = waiting.first() {
            let next = waiting.iter().position(|(_, recipe)| recipe.base.as_ref().is_none_or(|base| self.has(base)));
            let next =
                next.ok_or_else(|| within(first, Mistake::new("the bases go round in a circle").under("base")))?;
            let (name, recipe) = waiting.remove(next);
            self.profiles.push(Profile { name, recipe });
        }
        Ok(())
    }
}

/// Text that was pasted from a document has spaces and quotes that only look like TOML's.
fn name_lookalike(text: &str, offset: usize) -> Option<String> {
    let line = text[text.get(..offset)?.rfind('\n').map_or(0, |end| end + 1)..].lines().next()?;
    let found = line.chars().find(|&c| !c.is_ascii() && c.is_whitespace() || "‘’“”".contains(c))?;
    Some(format!(". The line has U+{:04X}, which is no plain space or quote", u32::from(found)))
}

/// Where in the file the path leads, as far as it can be followed.
fn offset_of(tree: &Spanned<DeValue>, path: &[Key]) -> usize {
    let child = path.first().and_then(|key| match key {
        Key::Name(name) => tree.get_ref().get(name.as_str()),
        Key::Index(index) => tree.get_ref().get(*index),
    });
    child.map_or(tree.span().start, |child| offset_of(child, &path[1..]))
}

/// The string in a table that has only this key.
pub fn sole_string<'a>(value: &'a Json, key: &str) -> Option<&'a str> {
    value.as_object().filter(|table| table.len() == 1)?.get(key)?.as_str()
}

pub fn children(value: &mut Json) -> Vec<(Key, &mut Json)> {
    match value {
        Json::Array(items) => items.iter_mut().enumerate().map(|(index, item)| (Key::Index(index), item)).collect(),
        Json::Object(table) => table.iter_mut().map(|(name, item)| (Key::Name(name.clone()), item)).collect(),
        _ => Vec::new(),
    }
}

fn fill_in_variables(value: &mut Json, secrets: &mut Secrets) -> Result<(), Mistake> {
    if let Some(name) = sole_string(value, "env") {
        // CI systems give an empty value for a secret that they do not have.
        let found = std::env::var(name).ok().filter(|text| !text.is_empty());
        let text =
            found.ok_or_else(|| Mistake::new(format!("the environment variable {name:?} is not set, or is empty")))?;
        secrets.add(&text);
        *value = text.into();
    }
    children(value)
        .into_iter()
        .try_for_each(|(key, child)| fill_in_variables(child, secrets).map_err(|mistake| mistake.at(key)))
}

fn fill_in_files(fields: &mut Json, folder: &Path) -> Result<(), Mistake> {
    let read = |path: &str| read_text(&folder.join(path)).map_err(|error| Mistake::new(format!("{error:#}")));
    if let Some(state) = fields.get_mut("storage_state")
        && let Some(path) = state.as_str()
    {
        let parse = |text: String| {
            serde_json::from_str(&text).map_err(|error| Mistake::new(format!("{path} is not JSON: {error}")))
        };
        *state = read(path).and_then(parse).map_err(|mistake| mistake.under("storage_state"))?;
    }
    for (key, script) in fields.get_mut("init_scripts").map(children).unwrap_or_default() {
        if let Some(path) = sole_string(script, "path") {
            *script = read(path).map_err(|mistake| mistake.at(key).under("init_scripts"))?.into();
        }
    }
    Ok(())
}
