//! <https://fetch.spec.whatwg.org/#http-fetch>: one hop, through interception, the cache and authentication.

use bytes::Bytes;
use http::header::{self, HeaderMap};
use http::{Method, StatusCode};
use percent_encoding::percent_decode_str;
use tine_net::{NetError, Response};

use super::algorithm::Fetch;
use super::interception::{self, Challenge};
use super::outgoing::set_default;
use super::{CacheMode, Credentials, Destination, Exchange, Interception, Login, Network, Redirect, Request};
use super::{ResponseKind, cors};
use crate::browser::{Emulation, Id};

/// How often one hop is sent again with new credentials.
const MAX_LOGINS: usize = 4;

impl Fetch {
    pub async fn fetch_http(&self) -> Result<Response, NetError> {
        let Exchange { request, sent_headers, .. } = &self.exchange;
        if let Some(redirect) = Network::of(&self.exchange.page.context).strict_hosts.redirect(&request.url) {
            return Ok(redirect);
        }
        let is_checked = self.kind == ResponseKind::Cors && request.destination != Destination::Preflight;
        if is_checked {
            self.preflight().await?;
        }
        let (method, url, body) = (request.method.clone(), request.url.clone(), request.body.clone());
        let outgoing = tine_net::Request { method, url, headers: sent_headers.clone(), body };
        let response = match interception::decide(&self.exchange, outgoing).await {
            Interception::Fail(error) => return Err(error),
            Interception::Answer(response) => self.take_cookies(response),
            Interception::Send(mut outgoing) => {
                // The jar may have changed while the request was held.
                self.add_cookies(&mut outgoing.headers, &outgoing.url);
                self.send_with_login(outgoing).await?
            }
        };
        if is_checked {
            self.check_cors(cors::check_origin(request, &self.serialized_origin(), &response.headers))?;
        }
        Ok(response)
    }

    fn take_cookies(&self, response: Response) -> Response {
        let Exchange { request, page, .. } = &self.exchange;
        if let Some(access) = self.cookie_access() {
            page.context.cookies.receive_all(&request.url, &response.headers, access);
        }
        response
    }

    async fn send_with_login(&self, mut outgoing: tine_net::Request) -> Result<Response, NetError> {
        let (network, origin) = (Network::of(&self.exchange.page.context), outgoing.url.origin());
        let may_log_in = self.cookie_access().is_some();
        if let Some(known) = network.authorizations().get(&origin).filter(|_| may_log_in) {
            outgoing.headers.entry(header::AUTHORIZATION).or_insert(known.clone());
        }
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (username, password) =
            (decode(outgoing.url.username()), decode(outgoing.url.password().unwrap_or_default()));
        let mut from_url = (!username.is_empty()).then_some(Login { username, password });
        for _ in 0..MAX_LOGINS {
            let outcome = self.send_through_cache(&network, outgoing.clone()).await;
            let status = outcome.as_ref().map(|response| response.status);
            let asks_for_basic = |name| outcome.as_ref().ok().and_then(|response| basic_realm(&response.headers, name));
            match (status, network.proxy.get()) {
                (Ok(StatusCode::PROXY_AUTHENTICATION_REQUIRED) | Err(&NetError::PROXY_AUTH_REQUESTED), Some(proxy)) => {
                    let realm = asks_for_basic(header::PROXY_AUTHENTICATE).unwrap_or_default();
                    let challenge = Challenge { is_proxy: true, url: &proxy.url, realm };
                    let Some(login) = interception::log_in(&self.exchange, challenge).await else { return outcome };
                    proxy.authorize(login.to_header());
                }
                (Ok(StatusCode::UNAUTHORIZED), _) if may_log_in => {
                    let Some(realm) = asks_for_basic(header::WWW_AUTHENTICATE) else { return outcome };
                    let challenge = Challenge { is_proxy: false, url: &outgoing.url, realm };
                    let login = match from_url.take() {
                        None => interception::log_in(&self.exchange, challenge).await,
                        login => login,
                    };
                    let Some(value) = login.map(|login| login.to_header()) else {
                        network.authorizations().remove(&origin);
                        return outcome;
                    };
                    network.authorizations().insert(origin.clone(), value.clone());
                    outgoing.headers.insert(header::AUTHORIZATION, value);
                }
                _ => return outcome,
            }
        }
        Err(NetError("TOO_MANY_RETRIES"))
    }

    async fn send_through_cache(
        &self,
        network: &Network,
        mut outgoing: tine_net::Request,
    ) -> Result<Response, NetError> {
        let Exchange { request, page, .. } = &self.exchange;
        let mode = if page.emulation.borrow().bypasses_cache { CacheMode::Reload } else { request.cache };
        self.add_wire_headers(&mut outgoing, mode);
        let send = async |outgoing: tine_net::Request| {
            if page.emulation.borrow().is_offline {
                return Err(NetError("INTERNET_DISCONNECTED"));
            }
            self.throttle_upload(outgoing.body.as_ref().map_or(0, Bytes::len)).await;
            self.exchange.report_wire_headers(&outgoing.headers);
            let client = network.client(&page.emulation.borrow());
            let response = match super::Embargo::of(&page.context).answer_for(&outgoing) {
                Some(answer) => answer.await?,
                None => client.send(outgoing).await?,
            };
            if !page.emulation.borrow().ignores_certificate_errors {
                network.strict_hosts.note(&request.url, &response.headers);
            }
            Ok(self.take_cookies(response))
        };
        network.cache.fetch(outgoing, mode.into(), send).await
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
        let Exchange { request, frame, .. } = &self.exchange;
        let names = cors::unsafe_header_names(request);
        if names.is_empty() && cors::is_safelisted_method(&request.method) {
            return Ok(());
        }
        let mut headers = HeaderMap::new();
        set_default(&mut headers, header::ORIGIN, &self.serialized_origin());
        set_default(&mut headers, header::ACCESS_CONTROL_REQUEST_METHOD, request.method.as_str());
        if !names.is_empty() {
            set_default(&mut headers, header::ACCESS_CONTROL_REQUEST_HEADERS, &names.join(","));
        }
        let question = Request {
            method: Method::OPTIONS,
            destination: Destination::Preflight,
            credentials: Credentials::Omit,
            redirect: Redirect::Manual,
            headers,
            browser_headers: HeaderMap::new(),
            body: None,
            integrity: String::new(),
            ..request.clone()
        };
        let mut answer = Box::pin(Fetch::new(Id::next(), frame, question).run()).await?;
        answer.bytes().await?;
        let head = &answer.head;
        let verdict = cors::check_origin(request, &self.serialized_origin(), &head.headers)
            .and(head.status.is_success().then_some(()).ok_or_else(|| "It does not have HTTP ok status.".into()))
            .and_then(|()| cors::check_method_and_headers(request, &head.headers));
        self.check_cors(verdict.map_err(|reason| format!("The preflight request failed: {reason}")))
    }

    fn check_cors(&self, verdict: Result<(), String>) -> Result<(), NetError> {
        verdict.map_err(|reason| {
            let (url, origin) = (&self.exchange.request.url, self.serialized_origin());
            let text = format!("Access to '{url}' from origin '{origin}' has been blocked by CORS policy: {reason}");
            crate::security::complain(&self.exchange.frame.window(), &text);
            NetError::FAILED
        })
    }
}

/// The realm of a `Basic` challenge.
fn basic_realm(headers: &HeaderMap, name: header::HeaderName) -> Option<String> {
    let is_basic = |item: &&str| item.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("basic"));
    let challenge = cors::list(headers, name).find(is_basic)?;
    Some(challenge.split('"').nth(1).unwrap_or_default().into())
}
