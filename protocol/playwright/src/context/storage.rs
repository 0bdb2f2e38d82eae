//! Cookies and saved storage.

use tine_driver::Pattern;
use tine_driver::storage_state::{SavedCookie, StorageState, add_cookies};
use tine_net::CookieAccess;

use crate::prelude::*;

methods!(["BrowserContext", "APIRequestContext"] {
    "addCookies" => async |_: &Call, saved: StorageState| Ok(add_cookies(&super::served(), &saved.cookies)?),
    "cookies" => cookies,
    "clearCookies" => clear_cookies,
    "storageState" => storage_state,
    "setStorageState" => async |_: &Call, params: SetState| restore(&super::served(), &params.storage_state.unwrap_or_default()),
});

#[derive(Deserialize, Clone, Default)]
pub struct SavedState {
    #[serde(flatten)]
    state: StorageState,
    #[serde(default)]
    credentials: Vec<Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SetState {
    storage_state: Option<SavedState>,
}

pub(super) fn restore(context: &Context, saved: &SavedState) -> Result<()> {
    if !saved.credentials.is_empty() {
        return Err(Error::unsupported("credentials in a storage state"));
    }
    Ok(saved.state.apply(context)?)
}

async fn storage_state(_: &Call, mut wanted: FxHashMap<String, Json>) -> Result<Json> {
    let (context, wants_databases) = (super::served(), wanted.remove("indexedDB") == Some(true.into()));
    if let Some((name, _)) = wanted.iter().find(|(_, is_wanted)| **is_wanted == true) {
        return Err(Error::unsupported(format!("the option {name} of storageState")));
    }
    let mut state = StorageState::of(&context);
    if wants_databases {
        state.add_databases_of(&context)?;
    }
    Ok(json!(state))
}

#[derive(Deserialize)]
struct Urls {
    urls: Vec<Url>,
}

async fn cookies(_: &Call, Urls { urls }: Urls) -> Result<Json> {
    let jar = &super::served().cookies;
    let sent: Vec<_> = urls.iter().flat_map(|url| jar.matching(url, CookieAccess::SameSiteRequest)).collect();
    let wanted = jar.all().into_iter().filter(|cookie| urls.is_empty() || sent.contains(cookie));
    Ok(json!({ "cookies": wanted.map(SavedCookie::from).collect::<Vec<_>>() }))
}

async fn clear_cookies(_: &Call, filter: FxHashMap<String, String>) -> Result<()> {
    let pattern = |field: &str| match (filter.get(field), filter.get(&format!("{field}RegexSource"))) {
        (_, Some(source)) => {
            Pattern::regex(source, filter.get(&format!("{field}RegexFlags")).map_or("", String::as_str)).map(Some)
        }
        (text, None) => Ok(text.map(|text| Pattern::for_locator(text, true, false))),
    };
    let (patterns, jar) = ([pattern("name")?, pattern("domain")?, pattern("path")?], &super::served().cookies);
    for cookie in jar.all() {
        let mut fields = patterns.iter().zip([&cookie.name, &cookie.domain, &cookie.path]);
        if fields.all(|(pattern, text)| pattern.as_ref().is_none_or(|pattern| pattern.matches(text))) {
            jar.remove(&cookie);
        }
    }
    Ok(())
}
