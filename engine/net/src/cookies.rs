//! <https://httpwg.org/http-extensions/draft-ietf-httpbis-rfc6265bis.html>

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cookie::SameSite;
use cookie::time::{Duration, OffsetDateTime};
use cookie_store::{CookieDomain, CookieExpiration, CookieStore, RawCookie};
use tokio::sync::watch;
use url::{Host, Url};

const MAX_NAME_AND_VALUE: usize = 4096;
const MAX_LIFETIME: Duration = Duration::days(400);

/// A stored cookie, as automation sees it.
#[derive(Clone, PartialEq, Debug)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// Starts with a dot if subdomains get the cookie too.
    pub domain: String,
    pub path: String,
    /// In seconds since the epoch. `None` for a session cookie.
    pub expires: Option<f64>,
    pub http_only: bool,
    pub secure: bool,
    pub same_site: Option<SameSite>,
}

/// Who reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CookieAccess {
    Script,
    /// One in a frame that has another site above it.
    CrossSiteScript,
    SameSiteRequest,
    /// A top-level `GET` navigation from another site.
    CrossSiteNavigation,
    CrossSiteRequest,
}

#[derive(Default)]
pub struct CookieJar(Mutex<CookieStore>, watch::Sender<()>);

/// <https://html.spec.whatwg.org/#same-site>
pub fn is_same_site(a: &Url, b: &Url) -> bool {
    fn site(url: &Url) -> Option<&str> {
        url.domain().and_then(psl::domain_str).or(url.host_str())
    }
    a.scheme().ends_with('s') == b.scheme().ends_with('s') && site(a) == site(b)
}

/// <https://w3c.github.io/webappsec-secure-contexts/#is-url-trustworthy>
pub fn is_trustworthy(url: &Url) -> bool {
    matches!(url.scheme(), "https" | "wss") || is_loopback(url)
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost" || name.ends_with(".localhost"),
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

fn parse(text: &str, url: &Url) -> Option<cookie_store::Cookie<'static>> {
    let (text, pair) = (text.trim_start(), text.split(';').next()?.trim());
    if pair.find('=').is_some_and(|name_length| name_length > 0) {
        return cookie_store::Cookie::parse(text.to_owned(), url).ok();
    }
    // The library parses no cookie without a name. Its value must not pass for a name with a prefix.
    let mut raw = RawCookie::parse(format!("_={}", text.strip_prefix('=').unwrap_or(text))).ok()?;
    raw.set_name("");
    let value = raw.value().to_ascii_lowercase();
    let is_refused =
        value.is_empty() || value.contains('=') || value.starts_with("__secure-") || value.starts_with("__host-");
    cookie_store::Cookie::try_from_raw_cookie(&raw, url).ok().filter(|_| !is_refused)
}

fn expiry_date(text: &str) -> Option<OffsetDateTime> {
    let attributes = text.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
    let (_, date) = attributes.filter(|(name, _)| name.trim().eq_ignore_ascii_case("expires")).last()?;
    crate::cookie_date::parse(date)
}

fn describe(cookie: &cookie_store::Cookie) -> Cookie {
    Cookie {
        name: cookie.name().into(),
        value: cookie.value().into(),
        domain: match &cookie.domain {
            CookieDomain::Suffix(suffix) => format!(".{suffix}"),
            other => other.into(),
        },
        path: (*cookie.path).into(),
        expires: match cookie.expires {
            CookieExpiration::AtUtc(time) => Some(time.unix_timestamp() as f64),
            CookieExpiration::SessionEnd => None,
        },
        http_only: cookie.http_only() == Some(true),
        secure: cookie.secure() == Some(true),
        same_site: cookie.same_site(),
    }
}

impl CookieAccess {
    fn allows(self, cookie: &RawCookie) -> bool {
        match self {
            CookieAccess::Script => cookie.http_only() != Some(true),
            CookieAccess::CrossSiteScript => {
                CookieAccess::Script.allows(cookie) && CookieAccess::CrossSiteRequest.allows(cookie)
            }
            CookieAccess::SameSiteRequest => true,
            CookieAccess::CrossSiteNavigation => cookie.same_site() != Some(SameSite::Strict),
            CookieAccess::CrossSiteRequest => cookie.same_site() == Some(SameSite::None),
        }
    }
}

impl CookieJar {
    fn store(&self) -> MutexGuard<'_, CookieStore> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Those who watch are woken at once, but get the lock only after the change.
    fn store_to_change(&self) -> MutexGuard<'_, CookieStore> {
        let store = self.store();
        self.1.send_replace(());
        store
    }

    /// Tells when any cookie may have changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.1.subscribe()
    }

    /// In the order in which they are sent.
    pub fn matching(&self, url: &Url, access: CookieAccess) -> Vec<Cookie> {
        let mut cookies: Vec<_> =
            self.store().matches(url).into_iter().filter(|cookie| access.allows(cookie)).map(describe).collect();
        cookies.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
        cookies
    }

    /// The value of a `Cookie` header or of `document.cookie`.
    pub fn header_for(&self, url: &Url, access: CookieAccess) -> String {
        self.matching(url, access)
            .iter()
            .map(|Cookie { name, value, .. }| if name.is_empty() { value.clone() } else { format!("{name}={value}") })
            .collect::<Vec<_>>()
            .join("; ")
    }

    /// Stores what a `Set-Cookie` header or a script sets, unless the standard says to ignore it.
    pub fn receive(&self, url: &Url, text: &str, access: CookieAccess) {
        let Some(mut cookie) = parse(text, url) else { return };
        if cookie.max_age().is_none() {
            cookie.expires = expiry_date(text).map_or(CookieExpiration::SessionEnd, CookieExpiration::AtUtc);
        }
        if let CookieExpiration::AtUtc(time) = &mut cookie.expires {
            *time = (*time).min(OffsetDateTime::now_utc() + MAX_LIFETIME);
        }
        let is_secure = cookie.secure() == Some(true);
        let for_suffix = RawCookie::domain(&cookie).filter(|&domain| Some(domain) != url.host_str());
        let has_prefix = |prefix| cookie.name().to_ascii_lowercase().starts_with(prefix);
        let needs_secure = cookie.same_site() == Some(SameSite::None)
            || cookie.partitioned() == Some(true)
            || ["__secure-", "__host-", "__http-"].into_iter().any(has_prefix);
        let is_refused = cookie.name().len() + cookie.value().len() > MAX_NAME_AND_VALUE
            || (access != CookieAccess::CrossSiteNavigation && !access.allows(&cookie))
            || (is_secure && !is_trustworthy(url))
            || (!is_secure && needs_secure)
            || ((has_prefix("__http-") || has_prefix("__host-http-")) && cookie.http_only() != Some(true))
            || (has_prefix("__host-") && !(for_suffix.is_none() && &*cookie.path == "/"))
            || for_suffix.is_some_and(|domain| psl::suffix_str(domain) == Some(domain));
        let mut store = self.store_to_change();
        let existing = store.get(&String::from(&cookie.domain), &cookie.path, cookie.name());
        let is_script = matches!(access, CookieAccess::Script | CookieAccess::CrossSiteScript);
        if !is_refused && (!is_script || existing.is_none_or(|existing| CookieAccess::Script.allows(existing))) {
            let _ = store.insert(cookie, url);
        }
    }

    /// Stores what the `Set-Cookie` headers of a response set.
    pub fn receive_all(&self, url: &Url, headers: &http::HeaderMap, access: CookieAccess) {
        for cookie in headers.get_all(http::header::SET_COOKIE) {
            self.receive(url, &String::from_utf8_lossy(cookie.as_bytes()), access);
        }
    }

    pub fn all(&self) -> Vec<Cookie> {
        self.store().iter_unexpired().map(describe).collect()
    }

    /// Stores a cookie whatever page it would have come from. Returns whether its fields were valid.
    pub fn insert(&self, cookie: Cookie) -> bool {
        let Ok(url) = Url::parse(&format!("https://{}/", cookie.domain.trim_start_matches('.'))) else { return false };
        let mut raw = RawCookie::new(cookie.name, cookie.value);
        raw.set_path(cookie.path);
        raw.set_http_only(cookie.http_only);
        raw.set_secure(cookie.secure);
        raw.set_same_site(cookie.same_site);
        raw.set_expires(cookie.expires.and_then(|seconds| OffsetDateTime::from_unix_timestamp(seconds as i64).ok()));
        if cookie.domain.starts_with('.') {
            raw.set_domain(cookie.domain);
        }
        matches!(self.store_to_change().insert_raw(&raw, &url), Ok(_) | Err(cookie_store::CookieError::Expired))
    }

    pub fn remove(&self, cookie: &Cookie) {
        self.store_to_change().remove(cookie.domain.trim_start_matches('.'), &cookie.path, &cookie.name);
    }

    pub fn clear(&self) {
        self.store_to_change().clear();
    }
}
