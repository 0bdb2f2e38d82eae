//! <https://fetch.spec.whatwg.org/#fetching>

use http::header::{self, HeaderValue};
use http::{Method, StatusCode};
use tine_net::{Body, NetError};

use super::{Destination, Exchange, Mode, Redirect, ReferrerPolicy, Request, Response, ResponseHead, ResponseKind};
use crate::browser::{self, BrowserEvent, Frame, Id};
use crate::prelude::*;
use crate::security::{self, csp, integrity, isolation, mixed_content};

const MAX_REDIRECTS: usize = 20;

/// Sends a request on behalf of a frame, and resolves once the final response's headers have come.
pub async fn fetch(frame: &Rc<Frame>, id: Id, request: Request) -> Result<Response, NetError> {
    let context = frame.page().context.clone();
    let request = request.with_blob_from(&context);
    super::Embargo::of(&context).pass(&request).await?;
    Fetch::new(id, frame, request).run().await
}

impl Window {
    /// [`fetch`]es for this window's document.
    pub async fn fetch_resource(&self, request: Request) -> Result<Response, NetError> {
        let request = request.from_window(self);
        match super::preloads::consume(self, &request).await {
            Some(outcome) => outcome,
            None => fetch(&self.frame().ok_or(NetError::ABORTED)?, Id::next(), request).await,
        }
    }
}

pub(super) struct Fetch {
    pub exchange: Exchange,
    pub kind: ResponseKind,
    has_tainted_origin: bool,
}

impl Fetch {
    pub fn new(id: Id, frame: &Rc<Frame>, request: Request) -> Fetch {
        Fetch { exchange: Exchange::new(id, frame, request), kind: ResponseKind::Basic, has_tainted_origin: false }
    }

    pub async fn run(mut self) -> Result<Response, NetError> {
        let outcome = self.follow_redirects().await;
        let Fetch { mut exchange, kind, .. } = self;
        let (head, body, was_redirected) = outcome.inspect_err(|error| exchange.end(Some(error)))?;
        exchange.report_response(&head);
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

    async fn follow_redirects(&mut self) -> Result<(ResponseHead, Body, bool), NetError> {
        let mut redirect = None;
        for redirect_count in 0..=MAX_REDIRECTS {
            mixed_content::upgrade(&mut self.exchange.request);
            let permission = self.update_tainting();
            self.exchange.sent_headers = self.headers_to_send();
            browser::emit(BrowserEvent::RequestSent { exchange: &self.exchange, redirect: redirect.as_ref() });
            self.exchange.begin_hop();
            permission?;
            let Exchange { frame, request, .. } = &self.exchange;
            if !csp::allows_request(frame, request, redirect_count) {
                return Err(NetError("BLOCKED_BY_CSP"));
            }
            if !mixed_content::allows(frame, request) {
                return Err(NetError("BLOCKED_BY_CLIENT"));
            }
            let (head, body);
            (self.kind, head, body) = match crate::workers::handle_fetch(&self.exchange, redirect.as_ref()).await? {
                Some(answer) => answer,
                None => self.fetch_once().await.map(|(head, body)| (self.kind, head, body))?,
            };
            isolation::check_resource(frame, request, self.kind, &head)?;
            let location =
                head.headers.get(header::LOCATION).filter(|_| matches!(head.status.as_u16(), 301..=303 | 307 | 308));
            match (location, request.redirect) {
                (None, _) if self.is_forbidden(&head) => return Err(NetError("BLOCKED_BY_RESPONSE")),
                (None, _) => return Ok((head, body, redirect.is_some())),
                (Some(_), Redirect::Error) => return Err(NetError::FAILED),
                (Some(_), Redirect::Manual) => {
                    self.kind = ResponseKind::OpaqueRedirect;
                    return Ok((head, body, false));
                }
                (Some(location), Redirect::Follow) => self.redirect_to(location, head.status)?,
            }
            super::discard(body);
            let policy = &mut self.exchange.request.referrer_policy;
            *policy = ReferrerPolicy::declared_in(&head.headers).unwrap_or(*policy);
            redirect = Some(head);
        }
        Err(NetError("TOO_MANY_REDIRECTS"))
    }

    /// <https://fetch.spec.whatwg.org/#scheme-fetch>
    async fn fetch_once(&self) -> Result<(ResponseHead, Body), NetError> {
        let request = &self.exchange.request;
        let response = match request.url.scheme() {
            "http" | "https" => self.fetch_http().await?,
            _ => super::local::fetch(request)?,
        };
        Ok(ResponseHead::split(request.url.clone(), response))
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
            Mode::Cors if request.url.scheme() == "file" => return Err(NetError::FAILED),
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

    pub fn serialized_origin(&self) -> String {
        let origin = self.exchange.request.origin.as_ref().filter(|_| !self.has_tainted_origin);
        origin.map_or_else(|| "null".into(), url::Origin::ascii_serialization)
    }

    /// <https://w3c.github.io/webappsec-fetch-metadata/#sec-fetch-site-header>
    pub fn site_relation(&self) -> &'static str {
        let request = &self.exchange.request;
        match &request.origin {
            None => "none",
            Some(origin) if *origin == request.url.origin() && !self.has_tainted_origin => "same-origin",
            Some(origin) if isolation::is_same_site(origin, &request.url) && !self.has_tainted_origin => "same-site",
            Some(_) => "cross-site",
        }
    }
}
