//! The cookie methods of the Storage and Network domains.

use tine_net::{Cookie, CookieAccess, SameSite};
use tine_web::browser::Context;
use url::Url;

use super::target::find_context;
use crate::prelude::*;

commands! {
    "Storage.getCookies" => get_cookies,
    "Storage.setCookies" => set_cookies,
    "Storage.clearCookies" => clear_cookies,
    "Network.getAllCookies" => get_cookies,
    "Network.getCookies" => get_cookies_for_urls,
    "Network.setCookies" => set_cookies,
    "Network.setCookie" => set_cookie,
    "Network.deleteCookies" => delete_cookies,
    "Network.clearBrowserCookies" => clear_cookies,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CookieParam {
    name: String,
    #[serde(default)]
    value: String,
    url: Option<String>,
    domain: Option<String>,
    path: Option<String>,
    secure: Option<bool>,
    #[serde(default)]
    http_only: bool,
    same_site: Option<String>,
    expires: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    browser_context_id: Option<String>,
    #[serde(default)]
    cookies: Vec<CookieParam>,
    urls: Option<Vec<String>>,
}

fn context_of(session: &Session, id: Option<&str>) -> Result<Rc<Context>> {
    session.target.as_ref().filter(|_| id.is_none()).map_or_else(|| find_context(id), |page| Ok(page.context.clone()))
}

fn describe(cookie: &Cookie) -> Json {
    let mut description = json!({
        "name": cookie.name,
        "value": cookie.value,
        "domain": cookie.domain,
        "path": cookie.path,
        "expires": cookie.expires.unwrap_or(-1.0),
        "size": cookie.name.len() + cookie.value.len(),
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
        "session": cookie.expires.is_none(),
    });
    cookie.same_site.into_iter().for_each(|same_site| description["sameSite"] = same_site.to_string().into());
    description
}

impl CookieParam {
    fn into_cookie(self) -> Result<Cookie> {
        let url = self.url.map(|url| Url::parse(&url)).transpose().map_err(Error::invalid_params)?;
        let domain = self.domain.or_else(|| Some(url.as_ref()?.host_str()?.into()));
        let same_site = [SameSite::Strict, SameSite::Lax, SameSite::None]
            .into_iter()
            .find(|kind| Some(kind.to_string()) == self.same_site);
        Ok(Cookie {
            name: self.name,
            value: self.value,
            domain: domain
                .ok_or_else(|| Error::invalid_params("At least one of the url and domain needs to be specified"))?,
            path: self.path.unwrap_or_else(|| "/".into()),
            expires: self.expires.filter(|&seconds| seconds >= 0.0),
            http_only: self.http_only,
            secure: self.secure.unwrap_or(url.is_some_and(|url| url.scheme() == "https")),
            same_site,
        })
    }

    fn store(self, context: &Context) -> Result<()> {
        context
            .cookies
            .insert(self.into_cookie()?)
            .then_some(())
            .ok_or_else(|| Error::invalid_params("Invalid cookie fields"))
    }
}

async fn get_cookies(session: Rc<Session>, params: Params) -> Result<Json> {
    let cookies = context_of(&session, params.browser_context_id.as_deref())?.cookies.all();
    Ok(json!({ "cookies": cookies.iter().map(describe).collect::<Json>() }))
}

async fn get_cookies_for_urls(session: Rc<Session>, params: Params) -> Result<Json> {
    let page = session.page()?;
    let urls: Vec<Url> = match params.urls {
        Some(urls) => urls.iter().filter_map(|url| url.parse().ok()).collect(),
        None => page.frames().iter().map(|frame| frame.document().current_url()).collect(),
    };
    let mut cookies: Vec<Json> = Vec::new();
    for cookie in urls.iter().flat_map(|url| page.context.cookies.matching(url, CookieAccess::SameSiteRequest)) {
        cookies.extend(Some(describe(&cookie)).filter(|cookie| !cookies.contains(cookie)));
    }
    Ok(json!({ "cookies": cookies }))
}

async fn set_cookies(session: Rc<Session>, params: Params) -> Result<Done> {
    let context = context_of(&session, params.browser_context_id.as_deref())?;
    params.cookies.into_iter().try_for_each(|cookie| cookie.store(&context))?;
    Ok(Done {})
}

async fn set_cookie(session: Rc<Session>, cookie: CookieParam) -> Result<Json> {
    cookie.store(&session.page()?.context).map(|()| json!({ "success": true }))
}

async fn delete_cookies(session: Rc<Session>, params: CookieParam) -> Result<Done> {
    let (jar, any_path) = (&session.page()?.context.cookies, params.path.is_none());
    let wanted = params.into_cookie()?;
    let is_wanted = |cookie: &&Cookie| {
        cookie.name == wanted.name && cookie.domain == wanted.domain && (any_path || cookie.path == wanted.path)
    };
    jar.all().iter().filter(is_wanted).for_each(|cookie| jar.remove(cookie));
    Ok(Done {})
}

async fn clear_cookies(session: Rc<Session>, params: Params) -> Result<Done> {
    context_of(&session, params.browser_context_id.as_deref())?.cookies.clear();
    Ok(Done {})
}
