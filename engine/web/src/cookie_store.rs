//! <https://cookiestore.spec.whatwg.org/>

use tine_net::{Cookie, SameSite};

use crate::dom::events::dispatch;
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;
use crate::webidl::require;

const MAX_NAME_AND_VALUE: usize = 4096;

#[derive(Native)]
#[native(secure)]
struct CookieStore {
    base: EventTarget,
    window: Gc<Window>,
}

#[derive(Dictionary)]
struct CookieStoreGetOptions {
    name: Option<String>,
    url: Option<String>,
}

#[derive(Enumeration, Default)]
enum CookieSameSite {
    #[default]
    Strict,
    Lax,
    None,
}

#[derive(Dictionary, Default)]
struct CookieStoreDeleteOptions {
    #[member(required)]
    name: String,
    domain: Nullable<String>,
    path: Option<String>,
}

#[derive(Dictionary, Default)]
struct CookieInit {
    base: CookieStoreDeleteOptions,
    #[member(required)]
    value: String,
    expires: Nullable<f64>,
    same_site: CookieSameSite,
}

fn describe(realm: Realm, cookie: &Cookie, has_value: bool) -> Held<Object> {
    let same_site = cookie.same_site.unwrap_or(SameSite::Lax).to_string().to_ascii_lowercase();
    let item = Object::new(realm).with(realm, "domain", cookie.domain.strip_prefix('.'));
    if has_value {
        item.with(realm, "expires", cookie.expires.map(|seconds| seconds * 1000.0)).with(realm, "value", &cookie.value);
    }
    item.with(realm, "name", &cookie.name).with(realm, "partitioned", false).with(realm, "path", &cookie.path);
    Held::new(item.with(realm, "sameSite", same_site).with(realm, "secure", cookie.secure))
}

fn refuse_unless(condition: bool, message: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Throw::type_error(message)) }
}

impl CookieStore {
    fn url(&self) -> Result<Url> {
        require(
            self.window.origin.is_tuple(),
            "SecurityError",
            "Access to the CookieStore API is denied in this context.",
        )?;
        Ok(self.window.document().current_url())
    }

    fn visible(&self) -> Vec<Cookie> {
        self.url()
            .map(|url| self.window.context.cookies.matching(&url, self.window.cookie_access(&url)))
            .unwrap_or_default()
    }

    fn query(&self, realm: Realm, query: Either<CookieStoreGetOptions, String>) -> Result<Vec<Held<Object>>> {
        let CookieStoreGetOptions { name, url } = match query {
            Either::Left(options) => options,
            Either::Right(name) => CookieStoreGetOptions { name: Some(name), url: None },
        };
        let own = self.url()?;
        let is_own = |text: String| {
            own.join(&text).is_ok_and(|url| url[..url::Position::AfterQuery] == own[..url::Position::AfterQuery])
        };
        refuse_unless(url.is_none_or(is_own), "URL must match the document URL")?;
        let cookies = self.visible().into_iter().filter(|cookie| name.as_ref().is_none_or(|name| *name == cookie.name));
        Ok(cookies.map(|cookie| describe(realm, &cookie, true)).collect())
    }

    /// <https://cookiestore.spec.whatwg.org/#set-a-cookie>
    fn store(&self, realm: Realm, init: CookieInit) -> Result<Promise> {
        let CookieInit { base: CookieStoreDeleteOptions { name, domain, path }, value, expires, same_site } = init;
        let (url, path) = (self.url()?, path.unwrap_or("/".into()));
        let is_plain = |text: &String| !text.contains(|c: char| c == ';' || c.is_ascii_control() && c != '\t');
        let is_valid = [&name, &value, &path].into_iter().all(is_plain) && !name.is_empty() && !name.contains('=');
        refuse_unless(
            is_valid && name.len() + value.len() <= MAX_NAME_AND_VALUE,
            "Cookie was malformed and could not be stored",
        )?;
        refuse_unless(path.starts_with('/'), "Cookie path must start with \"/\"")?;
        let mut line = format!("{name}={value}; Secure; Path={path}; SameSite={}", same_site.as_str());
        if let Some(domain) = domain.0 {
            let is_within = format!(".{}", url.host_str().unwrap_or_default()).ends_with(&format!(".{domain}"));
            refuse_unless(is_within, "Cookie domain must domain-match current host")?;
            line += &format!("; Domain={domain}");
        }
        if let Some(time) = expires.0 {
            line +=
                &format!("; Max-Age={}", ((time - crate::event_loop::clock::wall()) / 1000.0).ceil().max(0.0) as u32);
        }
        self.window.context.cookies.receive(&url, &line, self.window.cookie_access(&url));
        Ok(GlobalScope::promise(realm, async { Ok(()) }))
    }

    /// Fires `change` for whatever changes the cookies that the document sees.
    fn watch(this: Gc<CookieStore>) {
        let (mut changes, mut known) = (this.window.context.cookies.changes(), this.visible());
        this.window.clone().spawn(async move {
            while changes.changed().await.is_ok() {
                let (old, realm) = (std::mem::replace(&mut known, this.visible()), this.window.main_realm());
                let is_same = |a: &Cookie, b: &Cookie| (&a.name, &a.domain, &a.path) == (&b.name, &b.domain, &b.path);
                let changed = known.iter().filter(|new| !old.contains(new)).map(|cookie| describe(realm, cookie, true));
                let deleted = old.iter().filter(|old| !known.iter().any(|new| is_same(old, new)));
                let lists: [Vec<_>; 2] =
                    [changed.collect(), deleted.map(|cookie| describe(realm, cookie, false)).collect()];
                if lists.iter().any(|list| !list.is_empty()) {
                    dispatch(
                        &this,
                        &Gc::new(CookieChangeEvent::new(realm, Event::new("change", EventInit::PLAIN), lists)),
                    );
                }
            }
        });
    }
}

#[interface]
impl CookieStore {
    fn get(&self, realm: Realm, query: Either<CookieStoreGetOptions, String>) -> Result<Promise> {
        let is_empty = matches!(query, Either::Left(CookieStoreGetOptions { name: None, url: None }));
        refuse_unless(!is_empty, "CookieStoreGetOptions must not be empty")?;
        let first = self.query(realm, query)?.into_iter().next();
        Ok(GlobalScope::promise(realm, async { Ok(first) }))
    }

    fn get_all(&self, realm: Realm, query: Either<CookieStoreGetOptions, String>) -> Result<Promise> {
        Ok(GlobalScope::promise(realm, std::future::ready(self.query(realm, query))))
    }

    fn set(&self, realm: Realm, cookie: Value, value: Option<String>) -> Result<Promise> {
        let Some(value) = value else { return self.store(realm, CookieInit::from_js(realm, cookie)?) };
        let base = CookieStoreDeleteOptions { name: cookie.to_text(realm)?, ..Default::default() };
        self.store(realm, CookieInit { base, value, ..Default::default() })
    }

    fn delete(&self, realm: Realm, cookie: Either<CookieStoreDeleteOptions, String>) -> Result<Promise> {
        let base = match cookie {
            Either::Left(options) => options,
            Either::Right(name) => CookieStoreDeleteOptions { name, ..Default::default() },
        };
        self.store(realm, CookieInit { base, expires: Nullable(Some(0.0)), ..Default::default() })
    }
}

extend!(CookieStore, |members| event_handlers(members, &["change"]));

#[interface]
impl Window {
    #[get]
    fn cookie_store(this: Gc<Self>) -> Gc<CookieStore> {
        this.attachment("cookieStore").unwrap_or_else(|| {
            let store =
                this.attached("cookieStore", || CookieStore { base: EventTarget::default(), window: this.clone() });
            CookieStore::watch(store.clone());
            store
        })
    }
}

extend!(Window, |members| members.secure("cookieStore"));

#[derive(Dictionary)]
struct CookieChangeEventInit {
    base: EventInit,
    changed: Vec<Held<Object>>,
    deleted: Vec<Held<Object>>,
}

#[derive(Native)]
#[native(secure)]
struct CookieChangeEvent {
    base: Event,
    changed: Held<Object>,
    deleted: Held<Object>,
}

impl CookieChangeEvent {
    fn new(realm: Realm, base: Event, lists: [Vec<Held<Object>>; 2]) -> CookieChangeEvent {
        let [changed, deleted] = lists.map(|list| Held::new(Object::array(realm, list).frozen()));
        CookieChangeEvent { base, changed, deleted }
    }
}

#[interface]
impl CookieChangeEvent {
    #[constructor]
    fn construct(realm: Realm, kind: &str, init: CookieChangeEventInit) -> CookieChangeEvent {
        CookieChangeEvent::new(realm, Event::untrusted(kind, init.base), [init.changed, init.deleted])
    }
}

getters!(CookieChangeEvent, |event| { changed: event.changed.get(), deleted: event.deleted.get() });
