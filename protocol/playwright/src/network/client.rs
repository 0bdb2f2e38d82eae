//! <https://playwright.dev/docs/api/class-apirequestcontext>: requests with the context's cookies, and none of the rules
//! that hold for a page's.

use std::pin::pin;

use futures::future::{Either, select};
use http::header::{self, HeaderMap, HeaderValue};
use http::{Method, StatusCode};
use tine_net::{CookieAccess, NetError, Request, Source};
use tine_web::browser::Emulation;
use tine_web::event_loop::clock;
use tine_web::fetch::{Login, Network, ResponseHead};

use super::payload::Payload;
use crate::context::current;
use crate::prelude::*;
use crate::recording::{self, Transfer};
use crate::wire::{list_headers, parse_headers};

methods!(["APIRequestContext"] {
    "fetch" => fetch,
    "fetchResponseBody" => async |_: &Call, key: Key| Ok(json!({ "binary": fetched_body(&key.fetch_uid).map(Binary) })),
    "fetchLog" => async |_: &Call, key: Key| {
        Ok(json!({ "log": KEPT.get().borrow().get(&key.fetch_uid).map_or(&[][..], |kept| &kept.log) }))
    },
    "disposeAPIResponse" => async |_: &Call, key: Key| Ok(drop(KEPT.get().borrow_mut().remove(&key.fetch_uid))),
    "dispose" => async |call: &Call, _: NoParams| {
        KEPT.get().take();
        Ok(call.guid.dispose())
    },
});

const DEFAULT_MAX_REDIRECTS: u32 = 20;
const FIRST_RETRY_MS: f64 = 250.0;
const MAX_QUOTED_CHARACTERS: usize = 1000;

struct Kept {
    body: Bytes,
    log: Vec<String>,
}

static KEPT: Local<RefCell<FxHashMap<String, Kept>>> = Local::new(RefCell::default);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Key {
    fetch_uid: String,
}

pub(super) fn fetched_body(uid: &str) -> Option<Bytes> {
    KEPT.get().borrow().get(uid).map(|kept| kept.body.clone())
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    url: String,
    encoded_params: Option<String>,
    params: Vec<NameValue>,
    method: Option<String>,
    headers: Vec<NameValue>,
    fail_on_status_code: bool,
    #[serde(rename = "ignoreHTTPSErrors")]
    ignore_https_errors: bool,
    max_redirects: Option<u32>,
    max_retries: u32,
}

fn authorization(url: &Url, is_asked_for: bool) -> Option<HeaderValue> {
    let given = current().options.borrow().credentials_for(url);
    let given = given.filter(|given| is_asked_for || given.send.as_deref() == Some("always"))?;
    Some(Login { username: given.username, password: given.password }.to_header())
}

impl Params {
    fn request(&self, payload: Payload) -> Result<Request> {
        let state = current();
        let options = state.options.borrow();
        let mut url = options.resolve(&self.url).ok_or("Invalid URL")?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(format!("Protocol \"{}:\" not supported. Expected \"http:\"", url.scheme()).into());
        }
        match self.encoded_params.as_deref().filter(|query| !query.is_empty()) {
            Some(query) => url.set_query(Some(query.strip_prefix('?').unwrap_or(query))),
            None if self.params.is_empty() => {}
            None => drop(url.query_pairs_mut().extend_pairs(self.params.iter().map(|pair| (&pair.name, &pair.value)))),
        }
        let defaults = [
            ("user-agent", options.user_agent.as_deref().unwrap_or(browser::USER_AGENT)),
            ("accept", "*/*"),
            ("accept-encoding", "gzip,deflate,br"),
        ];
        let mut headers =
            parse_headers(&defaults.map(|(name, value)| NameValue { name: name.into(), value: value.into() }))?;
        if !url.username().is_empty() {
            let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
            let login =
                Login { username: decode(url.username()), password: decode(url.password().unwrap_or_default()) };
            headers.insert(header::AUTHORIZATION, login.to_header());
        }
        headers.extend(state.extra_headers.borrow().clone());
        headers.extend(parse_headers(&self.headers)?);
        authorization(&url, false).map(|login| headers.insert(header::AUTHORIZATION, login));
        let body = payload.encode(&mut headers)?;
        let method = self.method.as_deref().unwrap_or("GET").to_uppercase();
        let method: Method = method.parse().map_err(|_| format!("Method must be a valid HTTP token [\"{method}\"]"))?;
        if body.is_some() || [Method::POST, Method::PUT, Method::PATCH].contains(&method) {
            headers.insert(header::CONTENT_LENGTH, body.as_ref().map_or(0, Bytes::len).into());
        }
        Ok(Request { method, url, headers, body })
    }
}

/// As Node words it, which is what tests look for.
fn describe(error: &NetError, url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    match error.0 {
        "CONNECTION_REFUSED" => {
            format!("connect ECONNREFUSED {host}:{}", url.port_or_known_default().unwrap_or_default())
        }
        "NAME_NOT_RESOLVED" => format!("getaddrinfo ENOTFOUND {host}"),
        "CONNECTION_RESET" => RESET.into(),
        "EMPTY_RESPONSE" => HANG_UP.into(),
        "CONNECTION_CLOSED" => CUT_OFF.into(),
        "CONTENT_DECODING_FAILED" => "failed to decompress the response's encoding".into(),
        _ => error.to_string(),
    }
}

const RESET: &str = "read ECONNRESET";
const CUT_OFF: &str = "aborted";
const HANG_UP: &str = "socket hang up";

/// Turns a request into the one that a redirect asks for.
fn redirect(request: &mut Request, status: StatusCode, location: &HeaderValue) -> Result<()> {
    let location = String::from_utf8_lossy(location.as_bytes());
    let url = request.url.join(&location).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| format!("uri requested responds with an invalid redirect URL: {location}"))?;
    let mut dropped = vec!["cookie", "host"];
    dropped.extend((url.origin() != request.url.origin()).then_some("authorization"));
    if matches!((status.as_u16(), &request.method), (301 | 302, &Method::POST))
        || status == 303 && request.method != Method::HEAD
    {
        (request.method, request.body) = (Method::GET, None);
        dropped.extend(["content-encoding", "content-language", "content-length", "content-location", "content-type"]);
    }
    dropped.into_iter().for_each(|name| drop(request.headers.remove(name)));
    request.url = url;
    Ok(())
}

struct Fetch<'a> {
    call: &'a Call,
    params: &'a Params,
    context: Rc<Context>,
}

impl Fetch<'_> {
    fn log(&self, line: String, headers: &HeaderMap) {
        let describe = |header: NameValue| format!("  {}: {}", header.name.to_lowercase(), header.value);
        self.call.notes.borrow_mut().extend([line].into_iter().chain(list_headers(headers).into_iter().map(describe)));
    }

    async fn send(&self, mut request: Request) -> Result<(ResponseHead, Rc<Transfer>)> {
        let (jar, url, network) = (&self.context.cookies, request.url.clone(), Network::of(&self.context));
        let cookies = Some(jar.header_for(&url, CookieAccess::SameSiteRequest)).filter(|text| !text.is_empty());
        if let Some(cookies) = cookies.and_then(|text| HeaderValue::try_from(text).ok()) {
            request.headers.entry(header::COOKIE).or_insert(cookies);
        }
        self.log(format!("→ {} {url}", request.method), &request.headers);
        let options = current().options.borrow().clone();
        network.proxy.get().zip(options.proxy_login()).inspect(|(proxy, login)| proxy.authorize(login.to_header()));
        let ignores_certificate_errors = options.ignore_https_errors || self.params.ignore_https_errors;
        let client = network.client(&Emulation { ignores_certificate_errors, ..Emulation::default() });

        let mut transfer = Transfer::of_client(request.clone());
        let outcome = async {
            let (head, mut body) = ResponseHead::split(url.clone(), client.send(request).await?);
            transfer.head = Some((head.clone(), clock::wall() - transfer.started_at));
            self.log(format!("← {} {}", head.status.as_u16(), head.status_text), &head.headers);
            for cookie in head.headers.get_all(header::SET_COOKIE) {
                jar.receive(&url, &String::from_utf8_lossy(cookie.as_bytes()), CookieAccess::SameSiteRequest);
            }
            transfer.body = Some(body.read_all().await?);
            transfer.wire_size = body.wire_size();
            Ok(head)
        };
        let outcome = outcome.await.map_err(|error| describe(&error, &url));
        (transfer.failure, transfer.elapsed_ms) =
            (outcome.as_ref().err().cloned(), clock::wall() - transfer.started_at);
        let transfer = Rc::new(transfer);
        recording::note_fetch(&transfer);
        Ok((outcome?, transfer))
    }

    async fn follow(&self, mut request: Request) -> Result<(ResponseHead, Rc<Transfer>)> {
        let (limit, mut redirects) = (self.params.max_redirects.unwrap_or(DEFAULT_MAX_REDIRECTS), 0);
        loop {
            let (head, transfer) = self.send(request.clone()).await?;
            let asks_for_login = head.status == StatusCode::UNAUTHORIZED
                && !request.headers.contains_key(header::AUTHORIZATION)
                && head
                    .headers
                    .get(header::WWW_AUTHENTICATE)
                    .is_some_and(|scheme| scheme.as_bytes().starts_with(b"Basic"));
            let is_redirect = limit > 0 && matches!(head.status.as_u16(), 301..=303 | 307 | 308);
            if let Some(location) = head.headers.get(header::LOCATION).filter(|_| is_redirect) {
                redirects += 1;
                if redirects > limit {
                    return Err("Max redirect count exceeded".into());
                }
                redirect(&mut request, head.status, location)?;
            } else if let Some(login) = authorization(&request.url, true).filter(|_| asks_for_login) {
                request.headers.insert(header::AUTHORIZATION, login);
            } else {
                return Ok((head, transfer));
            }
        }
    }

    async fn retry(&self, request: Request) -> Result<(ResponseHead, Rc<Transfer>)> {
        let (mut attempts, mut pause) = (0, FIRST_RETRY_MS);
        loop {
            attempts += 1;
            match self.follow(request.clone()).await {
                Err(error) if self.params.max_retries > 0 && attempts > self.params.max_retries => {
                    return Err(format!("Failed after {attempts} attempt(s): Error: {}", error.message).into());
                }
                Err(error) if self.params.max_retries > 0 && [RESET, CUT_OFF, HANG_UP].contains(&&*error.message) => {}
                outcome => return outcome,
            }
            self.log(format!("  Received ECONNRESET, will retry after {pause}ms."), &HeaderMap::new());
            event_loop::sleep(pause).await;
            pause *= 2.0;
        }
    }
}

/// Why a call cannot go on.
async fn interruption(call: &Call) -> Error {
    let limit = pin!(event_loop::sleep(if call.timeout_ms > 0.0 { call.timeout_ms } else { u32::MAX.into() }));
    let end = || match call.abort_reason.take() {
        Some(reason) => Some(tine_driver::Error::Aborted(reason).into()),
        None => (!call.guid.exists()).then(|| Error { message: "Request context disposed.".into(), ..Error::closed() }),
    };
    match select(limit, pin!(until(end))).await {
        Either::Left(_) => tine_driver::Error::Timeout(call.timeout_ms).into(),
        Either::Right((error, _)) => error,
    }
}

async fn fetch(call: &Call, params: Params) -> Result<Json> {
    let fetch = Fetch { call, params: &params, context: crate::context::served() };
    let (head, transfer) =
        match select(pin!(fetch.retry(params.request(call.params()?)?)), pin!(interruption(call))).await {
            Either::Left((outcome, _)) => outcome?,
            Either::Right((error, _)) => return Err(error),
        };
    let (status, body) = (head.status.as_u16(), transfer.body.clone().unwrap_or_default());
    if params.fail_on_status_code && !(200..400).contains(&status) {
        let text = String::from_utf8_lossy(&body);
        let quote =
            if text.is_empty() { String::new() } else { format!("\nResponse text:\n{text:.MAX_QUOTED_CHARACTERS$}") };
        return Err(format!("{status} {}{quote}", head.status_text).into());
    }
    let uid = Id::next().0.to_string();
    KEPT.get().borrow_mut().insert(uid.clone(), Kept { body, log: call.notes.borrow().clone() });
    let address = if let Source::Server(address) = head.source { address } else { None };
    Ok(json!({ "response": {
        "fetchUid": uid,
        "url": head.url,
        "status": status,
        "statusText": head.status_text,
        "headers": list_headers(&head.headers),
        "serverAddr": address.map(|address| json!({ "ipAddress": address.ip(), "port": address.port() })),
        "timing": super::hop::timing(transfer.started_at, transfer.head.as_ref().map_or(0.0, |head| head.1)),
        "responseEndTiming": transfer.elapsed_ms,
    } }))
}
