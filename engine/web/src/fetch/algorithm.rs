//! <https://fetch.spec.whatwg.org/#fetching>

use bytes::Bytes;
use data_url::DataUrl;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Method, StatusCode};
use tine_net::{Body, CookieAccess, NetError};

use super::{
    Credentials, Destination, Exchange, Interception, Mode, Redirect, Request, Response, ResponseHead, ResponseKind,
    cors,
};
use crate::browser::{self, BrowserEvent, Emulation, Frame, Id};
use crate::prelude::*;
use crate::security::{self, csp, integrity};

const MAX_REDIRECTS: usize = 20;

/// Sends a request on behalf of a frame, and resolves once the final response's headers have come.
pub async fn fetch(frame: &Rc<Frame>, id: Id, request: Request) -> Result<Response, NetError> {
    let mut fetch = Fetch {
        exchange: Exchange::new(id, frame, request.with_blob_from(&frame.page().context)),
        kind: ResponseKind::Basic,
        has_tainted_origin: false,
    };
    let outcome = fetch.follow_redirects().await;
    let Fetch { mut exchange, kind, .. } = fetch;
    let (head, body, was_redirected) = outcome.inspect_err(|error| exchange.end(Some(error)))?;
    browser::emit(BrowserEvent::ResponseReceived { exchange: &exchange, head: &head });
    let hashes = std::mem::take(&mut exchange.request.integrity);
    let mut response = Response { head, kind, was_redirected, body, exchange: Some(exchange) };
    if !hashes.is_empty() {
        let bytes = response.bytes().await?;
        if !integrity::matches(&hashes, (kind != ResponseKind::Opaque).then_some(&bytes)) {
            return Err(NetError::FAILED);
        }
        response.body = bytes.into();
    }
    Ok(response)
}

impl Window {
    /// [`fetch`]es for this window's document.
    pub async fn fetch_resource(&self, request: Request) -> Result<Response, NetError> {
        fetch(&self.frame().ok_or(NetError::ABORTED)?, Id::next(), request.from_window(self)).await
    }
}

struct Fetch {
    exchange: Exchange,
    kind: ResponseKind,
    has_tainted_origin: bool,
}

fn set_default(headers: &mut HeaderMap, name: HeaderName, value: &str) {
    if let Ok(value) = HeaderValue::from_bytes(value.as_bytes()) {
        headers.entry(name).or_insert(value);
    }
}

impl Fetch {
    async fn follow_redirects(&mut self) -> Result<(ResponseHead, Body, bool), NetError> {
        let mut redirect = None;
        for redirect_count in 0..=MAX_REDIRECTS {
            let permission = self.update_tainting();
            self.exchange.sent_headers = self.headers_to_send();
            browser::emit(BrowserEvent::RequestSent { exchange: &self.exchange, redirect: redirect.as_ref() });
            permission?;
            if !csp::allows_request(&self.exchange.frame, &self.exchange.request, redirect_count) {
                return Err(NetError("BLOCKED_BY_CSP"));
            }
            let (head, body) = self.fetch_once().await?;
            let location =
                head.headers.get(header::LOCATION).filter(|_| matches!(head.status.as_u16(), 301..=303 | 307 | 308));
            match (location, self.exchange.request.redirect) {
                (None, _) if self.is_forbidden(&head) => return Err(NetError("BLOCKED_BY_RESPONSE")),
                (None, _) => return Ok((head, body, redirect.is_some())),
                (Some(_), Redirect::Error) => return Err(NetError::FAILED),
                (Some(_), Redirect::Manual) => {
                    self.kind = ResponseKind::OpaqueRedirect;
                    return Ok((head, body, false));
                }
                (Some(location), Redirect::Follow) => self.redirect_to(location, head.status)?,
            }
            redirect = Some(head);
        }
        Err(NetError("TOO_MANY_REDIRECTS"))
    }

    fn is_forbidden(&self, head: &ResponseHead) -> bool {
        match self.exchange.request.destination {
            Destination::Document => !security::framing::allows(&self.exchange.frame, head),
            destination => security::has_forbidden_type(destination, head),
        }
    }

    fn update_tainting(&mut self) -> Result<(), NetError> {
        let request = &self.exchange.request;
        let is_own = self.kind == ResponseKind::Basic
            && request.origin.as_ref().is_none_or(|origin| *origin == request.url.origin());
        self.kind = match request.mode {
            _ if is_own || request.url.scheme() == "data" => ResponseKind::Basic,
            Mode::Navigate => ResponseKind::Basic,
            Mode::SameOrigin => return Err(NetError::FAILED),
            Mode::NoCors => ResponseKind::Opaque,
            Mode::Cors => ResponseKind::Cors,
        };
        Ok(())
    }

    /// <https://fetch.spec.whatwg.org/#http-redirect-fetch>
    fn redirect_to(&mut self, location: &HeaderValue, status: StatusCode) -> Result<(), NetError> {
        let request = &mut self.exchange.request;
        let mut url = request
            .url
            .join(&String::from_utf8_lossy(location.as_bytes()))
            .map_err(|_| NetError("INVALID_REDIRECT"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(NetError("UNSAFE_REDIRECT"));
        }
        if url.fragment().is_none() {
            url.set_fragment(request.url.fragment());
        }
        let becomes_get = match status.as_u16() {
            301 | 302 => request.method == Method::POST,
            code => code == 303 && request.method != Method::HEAD,
        };
        if becomes_get {
            (request.method, request.body) = (Method::GET, None);
            for name in
                [header::CONTENT_ENCODING, header::CONTENT_LANGUAGE, header::CONTENT_LOCATION, header::CONTENT_TYPE]
            {
                request.headers.remove(name);
            }
        }
        if url.origin() != request.url.origin() {
            request.headers.remove(header::AUTHORIZATION);
            self.has_tainted_origin |= request.origin.as_ref().is_some_and(|origin| *origin != request.url.origin());
        }
        request.url = url;
        Ok(())
    }

    fn serialized_origin(&self) -> String {
        let origin = self.exchange.request.origin.as_ref().filter(|_| !self.has_tainted_origin);
        origin.map_or_else(|| "null".into(), url::Origin::ascii_serialization)
    }

    /// `None` if the request neither sends nor takes cookies.
    fn cookie_access(&self) -> Option<CookieAccess> {
        let Exchange { request, page, frame, .. } = &self.exchange;
        let is_included = request.credentials == Credentials::Include
            || request.credentials == Credentials::SameOrigin && self.kind == ResponseKind::Basic;
        let is_top_navigation = request.mode == Mode::Navigate && frame.id == page.id;
        let site =
            if is_top_navigation { request.referrer.clone() } else { Some(page.main_frame.document().current_url()) };
        is_included.then(|| match site.filter(|site| site.has_host() && !tine_net::is_same_site(site, &request.url)) {
            None => CookieAccess::SameSiteRequest,
            Some(_) if is_top_navigation && request.method.is_safe() => CookieAccess::CrossSiteNavigation,
            Some(_) => CookieAccess::CrossSiteRequest,
        })
    }

    fn headers_to_send(&self) -> HeaderMap {
        let Exchange { request, page, .. } = &self.exchange;
        let emulation = page.emulation.borrow();
        let mut headers = request.headers.clone();
        headers.extend(request.browser_headers.clone());
        headers.extend(emulation.extra_headers.clone());
        let accept = match request.destination {
            Destination::Document => "text/html,application/xhtml+xml,application/xml;q=0.9,image/webp,*/*;q=0.8",
            Destination::Style => "text/css,*/*;q=0.1",
            Destination::Image => "image/webp,image/svg+xml,image/*,*/*;q=0.8",
            _ => "*/*",
        };
        set_default(&mut headers, header::ACCEPT, accept);
        // A range of a compressed stream could not be decoded.
        let codings = if headers.contains_key(header::RANGE) { "identity" } else { tine_net::ACCEPTED_CODINGS };
        set_default(&mut headers, header::ACCEPT_ENCODING, codings);
        set_default(&mut headers, header::USER_AGENT, emulation.user_agent());
        set_default(&mut headers, header::ACCEPT_LANGUAGE, emulation.languages());
        if let Some(referrer) =
            request.referrer.clone().and_then(|referrer| request.referrer_policy.referrer_for(referrer, &request.url))
        {
            set_default(&mut headers, header::REFERER, &referrer);
        }
        if self.kind == ResponseKind::Cors || !matches!(request.method, Method::GET | Method::HEAD) {
            set_default(&mut headers, header::ORIGIN, &self.serialized_origin());
        }
        if request.body.is_some() || matches!(request.method, Method::POST | Method::PUT) {
            headers.insert(header::CONTENT_LENGTH, request.body.as_ref().map_or(0, Bytes::len).into());
        }
        let cookies = self.cookie_access().map(|access| page.context.cookies.header_for(&request.url, access));
        if let Some(cookies) = cookies.filter(|cookies| !cookies.is_empty()) {
            set_default(&mut headers, header::COOKIE, &cookies);
        }
        headers
    }

    /// <https://fetch.spec.whatwg.org/#scheme-fetch>
    async fn fetch_once(&self) -> Result<(ResponseHead, Body), NetError> {
        let url = &self.exchange.request.url;
        let (content_type, bytes) = match url.scheme() {
            "http" | "https" => return self.fetch_http().await,
            "blob" => {
                let blob = self.exchange.request.blob.clone().filter(|_| self.exchange.request.method == Method::GET);
                blob.map(|blob| (blob.kind, blob.bytes)).ok_or(NetError("FILE_NOT_FOUND"))?
            }
            "about" if url.path() == "blank" => ("text/html;charset=utf-8".into(), Bytes::new()),
            "data" => {
                let data = DataUrl::process(url.as_str()).map_err(|_| NetError("INVALID_URL"))?;
                (data.mime_type().to_string(), data.decode_to_vec().map_err(|_| NetError("INVALID_URL"))?.0.into())
            }
            _ => return Err(NetError("UNKNOWN_URL_SCHEME")),
        };
        let mut headers = HeaderMap::new();
        set_default(&mut headers, header::CONTENT_TYPE, &content_type);
        headers.insert(header::CONTENT_LENGTH, bytes.len().into());
        Ok((ResponseHead::ok(url.clone(), headers), bytes.into()))
    }

    async fn fetch_http(&self) -> Result<(ResponseHead, Body), NetError> {
        let Exchange { request, page, sent_headers, .. } = &self.exchange;
        let (method, url, body) = (request.method.clone(), request.url.clone(), request.body.clone());
        let outgoing = tine_net::Request { method, url: url.clone(), headers: sent_headers.clone(), body };
        let response = match super::interception::decide(&self.exchange, outgoing).await {
            Interception::Fail(error) => return Err(error),
            Interception::Answer(response) => response,
            Interception::Send(_) if page.emulation.borrow().is_offline => {
                return Err(NetError("INTERNET_DISCONNECTED"));
            }
            Interception::Send(outgoing) => {
                if self.kind == ResponseKind::Cors {
                    self.preflight().await?;
                }
                self.throttle_upload(outgoing.body.as_ref().map_or(0, Bytes::len)).await;
                self.exchange.report_wire_headers(&outgoing.headers);
                tine_net::send(outgoing).await?
            }
        };
        let tine_net::Response { status, status_text, version, headers, remote, body } = response;
        if let Some(access) = self.cookie_access() {
            for cookie in headers.get_all(header::SET_COOKIE) {
                page.context.cookies.receive(&url, &String::from_utf8_lossy(cookie.as_bytes()), access);
            }
        }
        if self.kind == ResponseKind::Cors && !cors::allows_origin(request, &self.serialized_origin(), &headers) {
            return Err(NetError::FAILED);
        }
        Ok((ResponseHead { url, status, status_text, version, headers, remote }, body))
    }

    async fn throttle_upload(&self, bytes: usize) {
        let Emulation { latency_ms, upload_rate, .. } = *self.exchange.page.emulation.borrow();
        let delay_ms = latency_ms + upload_rate.map_or(0.0, |rate| bytes as f64 * 1000.0 / rate);
        if delay_ms > 0.0 && !self.exchange.request.is_synchronous {
            crate::event_loop::sleep(delay_ms).await;
        }
    }

    /// <https://fetch.spec.whatwg.org/#cors-preflight-fetch>, if the request needs one.
    async fn preflight(&self) -> Result<(), NetError> {
        let Exchange { request, sent_headers, .. } = &self.exchange;
        let names = cors::unsafe_header_names(request);
        if names.is_empty() && cors::is_safelisted_method(&request.method) {
            return Ok(());
        }
        let is_kept = |name: &HeaderName| matches!(*name, header::ORIGIN | header::REFERER | header::USER_AGENT);
        let mut headers: HeaderMap = sent_headers
            .iter()
            .filter(|(name, _)| is_kept(name))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        set_default(&mut headers, header::ACCEPT, "*/*");
        set_default(&mut headers, header::ACCESS_CONTROL_REQUEST_METHOD, request.method.as_str());
        if !names.is_empty() {
            set_default(&mut headers, header::ACCESS_CONTROL_REQUEST_HEADERS, &names.join(","));
        }
        let answer = tine_net::send(tine_net::Request {
            method: Method::OPTIONS,
            url: request.url.clone(),
            headers,
            body: None,
        })
        .await?;
        let is_allowed = answer.status.is_success()
            && cors::allows_origin(request, &self.serialized_origin(), &answer.headers)
            && cors::allows_method_and_headers(request, &answer.headers);
        if is_allowed { Ok(()) } else { Err(NetError::FAILED) }
    }
}
