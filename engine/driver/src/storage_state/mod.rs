//! A context's cookies and storage as Playwright saves them: <https://playwright.dev/docs/auth>

mod databases;

use serde::{Deserialize, Serialize};
use tine_net::{Cookie, SameSite};
use tine_web::browser::Context;
use tine_web::html::storage;
use tine_web::indexed_db::saving;
use url::Url;

use crate::prelude::*;

/// The last second of the year 9999.
const MAX_EXPIRY: f64 = 253_402_300_799.0;

#[derive(Serialize, Deserialize, Clone, Default, PartialEq, Debug)]
pub struct StorageState {
    #[serde(default)]
    pub cookies: Vec<SavedCookie>,
    #[serde(default)]
    pub origins: Vec<SavedOrigin>,
}

#[derive(Serialize, Deserialize, Clone, Default, PartialEq, Debug)]
#[serde(rename_all = "camelCase")]
pub struct SavedCookie {
    pub name: String,
    pub value: String,
    /// Stands for a domain and a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub domain: Option<String>,
    pub path: Option<String>,
    /// In seconds since the epoch, or -1 for the session.
    pub expires: Option<f64>,
    pub http_only: Option<bool>,
    pub secure: Option<bool>,
    pub same_site: Option<String>,
}

#[derive(Serialize, Deserialize, Clone, Default, PartialEq, Debug)]
#[serde(rename_all = "camelCase")]
pub struct SavedOrigin {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<NameValue>,
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub indexed_db: Vec<Json>,
    /// Only read, to be refused.
    #[serde(default, skip_serializing)]
    pub opfs: Vec<Json>,
}

#[derive(Serialize, Deserialize, Clone, PartialEq, Debug)]
pub struct NameValue {
    pub name: String,
    pub value: String,
}

impl From<Cookie> for SavedCookie {
    fn from(cookie: Cookie) -> SavedCookie {
        SavedCookie {
            name: cookie.name,
            value: cookie.value,
            url: None,
            domain: Some(cookie.domain),
            path: Some(cookie.path),
            expires: Some(cookie.expires.unwrap_or(-1.0)),
            http_only: Some(cookie.http_only),
            secure: Some(cookie.secure),
            same_site: Some(cookie.same_site.unwrap_or(SameSite::Lax).to_string()),
        }
    }
}

impl SavedCookie {
    fn to_cookie(&self) -> Result<Cookie> {
        let (domain, path, secure) = match (&self.url, &self.domain, &self.path) {
            (None, Some(domain), Some(path)) => (domain.clone(), path.clone(), self.secure.unwrap_or(false)),
            (None, ..) => return Err("Cookie should have a url or a domain/path pair".into()),
            (_, Some(_), _) => return Err("Cookie should have either url or domain".into()),
            (_, _, Some(_)) => return Err("Cookie should have either url or path".into()),
            (Some(url), ..) => {
                let parsed = Url::parse(url).ok().filter(Url::has_host);
                let url = parsed.ok_or_else(|| format!("The page at {url} can not have cookie \"{}\"", self.name))?;
                let folder = url.path().rfind('/').map_or("/", |end| &url.path()[..=end]);
                (url.host_str().unwrap_or_default().into(), folder.into(), url.scheme() == "https")
            }
        };
        let expires = self.expires.filter(|&expires| expires != -1.0);
        if expires.is_some_and(|expires| !(0.0..=MAX_EXPIRY).contains(&expires)) {
            return Err("Cookie should have a valid expires, only -1 or a positive number for the unix timestamp in seconds is allowed".into());
        }
        let same_site = self.same_site.as_deref().map(|name| {
            let mut all = [SameSite::Strict, SameSite::Lax, SameSite::None].into_iter();
            all.find(|kind| kind.to_string() == name).ok_or("sameSite: expected one of (Strict|Lax|None)")
        });
        let (name, value, http_only) = (self.name.clone(), self.value.clone(), self.http_only.unwrap_or(false));
        Ok(Cookie { name, value, domain, path, expires, http_only, secure, same_site: same_site.transpose()? })
    }
}

pub fn add_cookies(context: &Context, cookies: &[SavedCookie]) -> Result<()> {
    let cookies: Vec<Cookie> = cookies.iter().map(SavedCookie::to_cookie).collect::<Result<_>>()?;
    let are_valid = cookies.into_iter().all(|cookie| context.cookies.insert(cookie));
    are_valid.then_some(()).ok_or_else(|| "Invalid cookie fields".into())
}

impl StorageState {
    pub fn of(context: &Context) -> StorageState {
        let to_saved = |(origin, items): (String, Vec<(String, String)>)| SavedOrigin {
            origin,
            local_storage: items.into_iter().map(|(name, value)| NameValue { name, value }).collect(),
            ..SavedOrigin::default()
        };
        let cookies = context.cookies.all().into_iter().map(Into::into).collect();
        StorageState { cookies, origins: storage::items(&context.state).into_iter().map(to_saved).collect() }
    }

    pub fn add_databases_of(&mut self, context: &Context) -> Result<()> {
        for origin in saving::origins(context) {
            let (indexed_db, origin) = (databases::save(context, &origin)?, origin.ascii_serialization());
            match self.origins.iter_mut().find(|saved| saved.origin == origin) {
                Some(saved) => saved.indexed_db = indexed_db,
                None => self.origins.push(SavedOrigin { origin, indexed_db, ..SavedOrigin::default() }),
            }
        }
        Ok(())
    }

    /// Replaces what the context has.
    pub fn apply(&self, context: &Context) -> Result<()> {
        if self.origins.iter().any(|origin| !origin.opfs.is_empty()) {
            return Err("Tine does not support opfs in a storage state".into());
        }
        context.cookies.clear();
        add_cookies(context, &self.cookies)?;
        storage::clear_local(context);
        saving::clear(context);
        for SavedOrigin { origin, local_storage, indexed_db, .. } in &self.origins {
            let origin = Url::parse(origin)
                .map_err(|error| format!("The storage state's origin {origin} is invalid: {error}"))?;
            storage::fill_local(context, origin.origin(), local_storage.iter().map(|item| (&*item.name, &*item.value)));
            if !indexed_db.is_empty() {
                databases::restore(context, origin.origin(), indexed_db)?;
            }
        }
        Ok(())
    }
}
