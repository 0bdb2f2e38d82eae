//! The headers that the browser adds to a request.

use bytes::Bytes;
use http::Method;
use http::header::{self, HeaderMap, HeaderValue, IntoHeaderName};
use tine_net::CookieAccess;
use url::Position;

use super::algorithm::Fetch;
use super::{CacheMode, Credentials, Destination, Exchange, Mode, ResponseKind};
use crate::security::isolation::EmbedderPolicy;

pub(super) fn set_default(headers: &mut HeaderMap, name: impl IntoHeaderName, value: &str) {
    if let Ok(value) = HeaderValue::from_bytes(value.as_bytes()) {
        headers.entry(name).or_insert(value);
    }
}

impl Fetch {
    /// `None` if the request neither sends nor takes credentials.
    pub fn cookie_access(&self) -> Option<CookieAccess> {
        let Exchange { request, frame, .. } = &self.exchange;
        let is_withheld = self.kind == ResponseKind::Opaque
            && request.policies.as_ref().is_some_and(|policies| policies.embedder == EmbedderPolicy::Credentialless);
        let is_included = request.credentials == Credentials::Include && !is_withheld
            || request.credentials == Credentials::SameOrigin && self.kind == ResponseKind::Basic;
        let is_top_navigation = self.exchange.is_top_navigation();
        let is_same_site = match is_top_navigation {
            true => {
                let initiator = request.origin.as_ref().filter(|origin| origin.is_tuple());
                initiator.is_none_or(|origin| crate::security::isolation::is_same_site(origin, &request.url))
            }
            false => {
                let embedder = frame.parent().filter(|_| request.destination == Destination::Document);
                embedder.as_ref().unwrap_or(frame).is_within_site(&request.url)
            }
        };
        is_included.then(|| match is_same_site {
            true => CookieAccess::SameSiteRequest,
            false if is_top_navigation && request.method.is_safe() => CookieAccess::CrossSiteNavigation,
            false => CookieAccess::CrossSiteRequest,
        })
    }

    /// Those that an interceptor sees and may change.
    pub fn headers_to_send(&self) -> HeaderMap {
        let Exchange { request, page, .. } = &self.exchange;
        let emulation = page.emulation.borrow();
        let mut headers = request.headers.clone();
        headers.extend(request.browser_headers.clone());
        if request.destination != Destination::Preflight {
            headers.extend(emulation.extra_headers.clone());
        }
        let accept = match request.destination {
            Destination::Document => "text/html,application/xhtml+xml,application/xml;q=0.9,image/webp,*/*;q=0.8",
            Destination::Style => "text/css,*/*;q=0.1",
            Destination::Image => "image/webp,image/svg+xml,image/*,*/*;q=0.8",
            _ => "*/*",
        };
        set_default(&mut headers, header::ACCEPT, accept);
        if request.destination == Destination::Document {
            set_default(&mut headers, header::UPGRADE_INSECURE_REQUESTS, "1");
        }
        set_default(&mut headers, header::USER_AGENT, emulation.user_agent());
        set_default(&mut headers, header::ACCEPT_LANGUAGE, emulation.languages());
        request.referrer_to_send().iter().for_each(|referrer| set_default(&mut headers, header::REFERER, referrer));
        if self.kind == ResponseKind::Cors || !matches!(request.method, Method::GET | Method::HEAD) {
            set_default(&mut headers, header::ORIGIN, &self.origin_to_send());
        }
        self.add_cookies(&mut headers, &request.url);
        headers
    }

    pub fn add_cookies(&self, headers: &mut HeaderMap, url: &url::Url) {
        let page = &self.exchange.page;
        headers.remove(header::COOKIE);
        let cookies = self.cookie_access().map(|access| page.context.cookies.header_for(url, access));
        cookies
            .iter()
            .filter(|cookies| !cookies.is_empty())
            .for_each(|cookies| set_default(headers, header::COOKIE, cookies));
        page.emulation
            .borrow()
            .extra_headers
            .get(header::COOKIE)
            .map(|own| headers.entry(header::COOKIE).or_insert(own.clone()));
    }

    /// <https://fetch.spec.whatwg.org/#append-a-request-origin-header>
    fn origin_to_send(&self) -> String {
        let request = &self.exchange.request;
        let source = request.origin.as_ref().and_then(|origin| origin.ascii_serialization().parse().ok());
        let is_hidden = request.mode != Mode::Cors
            && source.is_none_or(|source| request.referrer_policy.referrer_for(source, &request.url).is_none());
        if is_hidden { "null".into() } else { self.serialized_origin() }
    }

    /// Those that are added last, on the way to the server.
    pub fn add_wire_headers(&self, outgoing: &mut tine_net::Request, cache: CacheMode) {
        let (request, tine_net::Request { method, url, headers, body }) = (&self.exchange.request, outgoing);
        // A range of a compressed stream could not be decoded.
        let codings = if headers.contains_key(header::RANGE) { "identity" } else { tine_net::ACCEPTED_CODINGS };
        set_default(headers, header::ACCEPT_ENCODING, codings);
        // HTTP/2 has neither, and only TLS can lead to it.
        if url.scheme() == "http" {
            set_default(headers, header::HOST, &url[Position::BeforeHost..Position::AfterPort]);
            set_default(headers, header::CONNECTION, "keep-alive");
        }
        if body.is_some() || matches!(*method, Method::POST | Method::PUT) {
            headers.insert(header::CONTENT_LENGTH, body.as_ref().map_or(0, Bytes::len).into());
        }
        match cache {
            CacheMode::NoCache => set_default(headers, header::CACHE_CONTROL, "max-age=0"),
            CacheMode::NoStore | CacheMode::Reload => {
                [header::PRAGMA, header::CACHE_CONTROL].iter().for_each(|name| set_default(headers, name, "no-cache"));
            }
            _ => {}
        }
        // <https://w3c.github.io/webappsec-fetch-metadata/>
        if tine_net::is_trustworthy(url) {
            let destination = match self.exchange.destination_name() {
                "" => "empty",
                name => name,
            };
            set_default(headers, "sec-fetch-site", self.site_relation());
            set_default(headers, "sec-fetch-mode", request.mode.as_str());
            set_default(headers, "sec-fetch-dest", destination);
            let is_users = request.origin.is_none() || self.exchange.frame.window().user_activation().is_active();
            if request.mode == Mode::Navigate && is_users {
                set_default(headers, "sec-fetch-user", "?1");
            }
        }
    }
}
