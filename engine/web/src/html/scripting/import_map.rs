//! <https://html.spec.whatwg.org/#import-maps>

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::html::script;
use crate::prelude::*;

/// `None` blocks a specifier.
type Specifiers = BTreeMap<String, Option<Url>>;

#[derive(Native, Default)]
#[native(hidden)]
struct ImportMap {
    /// By URL prefix. The top-level imports have the empty one.
    scopes: RefCell<BTreeMap<String, Specifiers>>,
    integrity: RefCell<BTreeMap<Url, String>>,
}

/// <https://html.spec.whatwg.org/#resolving-a-url-like-module-specifier>
fn as_url(specifier: &str, base: &Url) -> Option<Url> {
    let is_relative = ["/", "./", "../"].iter().any(|start| specifier.starts_with(start));
    if is_relative { base.join(specifier).ok() } else { Url::parse(specifier).ok() }
}

/// Merges a map into the window's. Earlier entries win.
pub(super) fn register(window: &Window, text: &str) {
    let json = match serde_json::from_str::<serde_json::Map<String, Json>>(text) {
        Ok(json) => json,
        Err(error) => {
            return script::report_exception(
                window.main_realm(),
                &Throw::Syntax(format!("Failed to parse import map: {error}")),
            );
        }
    };
    let base = window.document().base_url();
    let scoped = json.get("scopes").and_then(Json::as_object).into_iter().flatten();
    let scoped = scoped.filter_map(|(prefix, imports)| Some((String::from(base.join(prefix).ok()?), imports)));
    let map = window.attached("import map", ImportMap::default);
    for (key, metadata) in json.get("integrity").and_then(Json::as_object).into_iter().flatten() {
        if let Some((url, metadata)) = as_url(key, &base).zip(metadata.as_str()) {
            map.integrity.borrow_mut().entry(url).or_insert_with(|| metadata.into());
        }
    }
    for (prefix, imports) in json.get("imports").map(|imports| (String::new(), imports)).into_iter().chain(scoped) {
        let mut scopes = map.scopes.borrow_mut();
        let specifiers = scopes.entry(prefix).or_default();
        for (key, target) in imports.as_object().into_iter().flatten().filter(|(key, _)| !key.is_empty()) {
            let target = target.as_str().and_then(|target| as_url(target, &base));
            let target = target.filter(|target| !key.ends_with('/') || target.as_str().ends_with('/'));
            specifiers.entry(as_url(key, &base).map_or_else(|| key.clone(), Into::into)).or_insert(target);
        }
    }
}

/// Whether a key names `text`, or a folder that it is in.
fn covers(key: &str, text: &str) -> bool {
    key == text || (key.is_empty() || key.ends_with('/')) && text.starts_with(key)
}

pub(super) fn resolve(scope: &GlobalScope, specifier: &str, base: &Url) -> Option<Url> {
    let url = as_url(specifier, base);
    let Some(map) = scope.attachment::<ImportMap>("import map") else { return url };
    let (normalized, scopes) = (url.as_ref().map_or(specifier, Url::as_str), map.scopes.borrow());
    // In reverse order, a longer key comes before its prefixes.
    let applicable = scopes.iter().rev().filter(|(prefix, _)| covers(prefix, base.as_str()));
    match applicable.flat_map(|(_, specifiers)| specifiers.iter().rev()).find(|(key, _)| covers(key, normalized)) {
        Some((key, target)) if key == normalized => target.clone(),
        Some((key, target)) => {
            let folder = target.as_ref()?;
            folder.join(&normalized[key.len()..]).ok().filter(|url| url.as_str().starts_with(folder.as_str()))
        }
        None => url,
    }
}

pub(super) fn integrity_of(scope: &GlobalScope, url: &Url) -> Option<String> {
    scope.attachment::<ImportMap>("import map")?.integrity.borrow().get(url).cloned()
}
