//! What a document says about its loading: <https://html.spec.whatwg.org/#resource-metadata-management>

use tine_net::CookieAccess;

use super::navigation::Location;
use crate::dom::ReadyState;
use crate::prelude::*;

impl Window {
    pub(crate) fn cookie_access(&self, url: &Url) -> CookieAccess {
        let is_same_site = self.frame().is_none_or(|frame| frame.is_within_site(url));
        if is_same_site { CookieAccess::Script } else { CookieAccess::CrossSiteScript }
    }
}

impl Document {
    /// The window and the URL that its cookies go by. `None` for a document that has no cookies.
    fn cookie_source(&self) -> Result<Option<(Gc<Window>, Url)>> {
        let Some(window) = self.frame().map(|frame| frame.window()) else { return Ok(None) };
        if !window.origin.is_tuple() {
            return Err(Throw::dom("SecurityError", "Access is denied for this document."));
        }
        let url = Some(self.current_url()).filter(Url::has_host).unwrap_or_else(|| self.base_url());
        Ok(url.has_host().then_some((window, url)))
    }
}

#[interface]
impl Document {
    #[get("readyState")]
    fn get_ready_state(&self) -> ReadyState {
        self.ready_state.get()
    }

    #[get]
    fn default_view(&self) -> Option<Gc<Window>> {
        self.frame().map(|frame| frame.window())
    }

    #[get]
    fn location(&self) -> Option<Gc<Location>> {
        self.default_view().as_ref().map(Location::of)
    }

    #[get]
    fn referrer(&self) -> String {
        self.frame().and_then(|frame| frame.loading.referrer.borrow().clone()).map(Into::into).unwrap_or_default()
    }

    #[get]
    fn domain(&self, realm: Realm) -> String {
        match self.default_window().map_or_else(|| GlobalScope::of(realm), |window| window.upcast()).origin.clone() {
            url::Origin::Tuple(_, host, _) => host.to_string(),
            url::Origin::Opaque(_) => String::new(),
        }
    }

    /// As in Chromium, whose agent clusters are keyed by origin, a domain that is allowed changes nothing.
    #[set]
    fn set_domain(&self, realm: Realm, domain: &str) -> Result<()> {
        let (own, domain) = (self.domain(realm), domain.to_ascii_lowercase());
        let is_parent = own.ends_with(&format!(".{domain}"))
            && Url::parse(&format!("{}://{domain}", self.current_url().scheme()))
                .is_ok_and(|url| tine_net::is_same_site(&url, &self.current_url()));
        let is_allowed = self.frame().is_some() && !own.is_empty() && (own == domain || is_parent);
        is_allowed
            .then_some(())
            .ok_or_else(|| Throw::dom("SecurityError", format!("'{domain}' is not a suffix of '{own}'.")))
    }

    #[get]
    fn cookie(&self) -> Result<String> {
        Ok(self
            .cookie_source()?
            .map(|(window, url)| window.context.cookies.header_for(&url, window.cookie_access(&url)))
            .unwrap_or_default())
    }

    #[set]
    fn set_cookie(&self, cookie: &str) -> Result<()> {
        self.cookie_source()?
            .into_iter()
            .filter(|_| !cookie.contains(|c: char| c.is_ascii_control() && c != '\t'))
            .for_each(|(window, url)| window.context.cookies.receive(&url, cookie, window.cookie_access(&url)));
        Ok(())
    }

    #[get]
    fn last_modified(&self, realm: Realm) -> Result<String> {
        let header = self.frame().and_then(|frame| frame.loading.last_modified.borrow().clone());
        let arguments: Vec<Value> = header.as_deref().map(Value::string).into_iter().collect();
        let date = realm.global().get::<Object>(realm, "Date")?.construct(realm, &arguments)?;
        let part = |getter| u32::from_js(realm, date.call_method(realm, getter, &[])?);
        let (month, day, year) = (part("getMonth")? + 1, part("getDate")?, part("getFullYear")?);
        Ok(format!(
            "{month:02}/{day:02}/{year} {:02}:{:02}:{:02}",
            part("getHours")?,
            part("getMinutes")?,
            part("getSeconds")?
        ))
    }

    #[get]
    fn hidden(&self) -> bool {
        self.frame().is_none_or(|frame| frame.loading.is_hidden.get())
    }

    #[get]
    fn visibility_state(&self) -> &'static str {
        if self.hidden() { "hidden" } else { "visible" }
    }
}

extend!(Document, |members| members.forward_setter("location", "href"));
