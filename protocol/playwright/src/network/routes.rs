//! <https://playwright.dev/docs/api/class-route>: holds a request until the client says what becomes of it.

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use http::StatusCode;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use tine_driver::{Pattern, UrlPattern};
use tine_net::{NetError, Request, Response};
use tine_web::fetch::api::is_forbidden_request_header;
use tine_web::fetch::{Destination, Exchange, Interception};

use super::Hop;
use crate::prelude::*;
use crate::wire::parse_headers;

methods!(["BrowserContext", "Page"] { "setNetworkInterceptionPatterns" => set_patterns });
methods!(["Route"] { "continue" => resume, "fulfill" => fulfill, "abort" => abort, "redirectNavigationRequest" => redirect });

/// The URLs that the client may have a handler for. It matches them itself, so `None`, which is any, costs only time.
#[derive(Default)]
pub struct Routes(RefCell<Vec<Option<UrlPattern>>>);

impl Routes {
    pub fn set(&self, wanted: &Patterns) {
        self.0.replace(wanted.patterns.iter().map(RoutePattern::compile).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub fn may_match(&self, url: &Url) -> bool {
        self.0.borrow().iter().any(|pattern| pattern.as_ref().is_none_or(|pattern| pattern.matches(url)))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RoutePattern {
    glob: Option<String>,
    regex_source: Option<String>,
    #[serde(default)]
    regex_flags: String,
}

impl RoutePattern {
    fn compile(&self) -> Option<UrlPattern> {
        if let Some(source) = &self.regex_source {
            return Pattern::regex(source, &self.regex_flags).ok().map(Into::into);
        }
        let glob = self.glob.as_deref()?;
        // A client normalises any other glob as a URL, which leaves a plain path as it is.
        let path = glob.split_once("://").and_then(|(_, rest)| {
            rest.find('/').filter(|&end| !rest[..end].contains(['*', '{'])).map(|end| &rest[end..])
        });
        let path = path.or(Some(glob).filter(|glob| glob.starts_with('/') && !glob.starts_with("//")));
        let is_plain = |path: &&str| {
            !path.contains("/.") && path.chars().all(|c| c.is_ascii_alphanumeric() || "/*-_.?=&{},".contains(c))
        };
        UrlPattern::glob(if glob.starts_with('*') { glob } else { path.filter(is_plain)? }).ok()
    }
}

#[derive(Deserialize)]
pub struct Patterns {
    patterns: Vec<RoutePattern>,
}

async fn set_patterns(call: &Call, patterns: Patterns) -> Result<()> {
    call.shared().routes.set(&patterns);
    call.pages().iter().for_each(|page| super::equip(page));
    Ok(())
}

struct Route {
    hop: Rc<Hop>,
    held: RefCell<Option<(Request, oneshot::Sender<Interception>)>>,
}

/// A client's route stands for a server that lets the page in.
fn allow_origin(headers: &mut HeaderMap, origin: &HeaderValue) {
    if !headers.contains_key(header::ACCESS_CONTROL_ALLOW_ORIGIN) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        headers.insert(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, HeaderValue::from_static("true"));
        headers.append(header::VARY, HeaderValue::from_static("Origin"));
    }
}

fn pass_preflight(request: &Request) -> Interception {
    let answers = [
        (header::ACCESS_CONTROL_REQUEST_METHOD, header::ACCESS_CONTROL_ALLOW_METHODS),
        (header::ACCESS_CONTROL_REQUEST_HEADERS, header::ACCESS_CONTROL_ALLOW_HEADERS),
    ];
    let mut headers = answers
        .into_iter()
        .filter_map(|(asked, allowed)| Some((allowed, request.headers.get(asked)?.clone())))
        .collect();
    request.headers.get(header::ORIGIN).inspect(|origin| allow_origin(&mut headers, origin));
    Interception::Answer(Response::local(StatusCode::NO_CONTENT, headers, Bytes::new().into()))
}

/// The browser, and not the client, has the last word on the headers that a script could not set.
fn with_headers(request: Request, wanted: &HeaderMap) -> Request {
    let is_browsers =
        |(name, _): &(&HeaderName, &HeaderValue)| is_forbidden_request_header(name) && **name != header::USER_AGENT;
    let headers = wanted.iter().filter(|header| !is_browsers(header)).chain(request.headers.iter().filter(is_browsers));
    Request { headers: headers.map(|(name, value)| (name.clone(), value.clone())).collect(), ..request }
}

pub(super) fn decide(exchange: &Exchange, request: Request) -> LocalBoxFuture<'static, Interception> {
    let at_once = |decision| std::future::ready(decision).boxed_local();
    if exchange.request.destination == Destination::Preflight {
        return at_once(pass_preflight(&request));
    }
    let Some(hop) = Hop::of(exchange) else { return at_once(Interception::Send(request)) };
    if let Some(previous) = hop.previous.as_ref().filter(|previous| !previous.is_rerouted.get()) {
        let mut routed = hop.routed_headers.borrow_mut();
        // A redirect that changes the method drops the body.
        if let Some(routed) = routed.as_mut().filter(|_| previous.method != hop.method) {
            routed.remove(header::CONTENT_TYPE);
        }
        return at_once(Interception::Send(routed.iter().fold(request, with_headers)));
    }
    let (page, context) = (PageState::of(&hop.page), ContextState::of(&hop.page.context));
    let Some(owner) = [&**page, &**context].into_iter().find(|owner| owner.routes.may_match(&hop.url)) else {
        return at_once(Interception::Send(request));
    };
    let ((decide, decision), parent) = (oneshot::channel(), hop.guid());
    hop.is_held.set(true);
    let route = parent.create(
        "Route",
        Rc::new(Route { hop, held: RefCell::new(Some((request, decide))) }),
        json!({ "request": parent }),
    );
    owner.guid().emit("route", json!({ "route": route }));
    decision.map(|decision| decision.unwrap_or(Interception::Fail(NetError::ABORTED))).boxed_local()
}

fn conclude(call: &Call, decide: impl FnOnce(&Hop, Request) -> Interception) -> Result<()> {
    let route = call.subject::<Route>()?;
    let (request, decision) = route.held.take().ok_or("Route is already handled!")?;
    route.hop.is_held.set(false);
    let _ = decision.send(decide(&route.hop, request));
    Ok(())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resume {
    url: Option<Url>,
    method: Option<String>,
    headers: Option<Vec<NameValue>>,
    post_data: Option<Binary>,
}

async fn resume(call: &Call, changes: Resume) -> Result<()> {
    if changes
        .url
        .as_ref()
        .is_some_and(|url| call.subject::<Route>().is_ok_and(|route| route.hop.url.scheme() != url.scheme()))
    {
        return Err("New URL must have same protocol as overridden URL".into());
    }
    let method =
        changes.method.map(|method| method.parse().map_err(|_| format!("{method} is not a method"))).transpose()?;
    let headers = changes.headers.as_deref().map(parse_headers).transpose()?;
    conclude(call, |hop, old| {
        let Request { url, method: old_method, headers: sent, body } = headers.iter().fold(old, with_headers);
        hop.routed_headers.replace(headers);
        hop.routed_url.replace(changes.url.clone());
        hop.final_headers.replace(Some(sent.clone()));
        let body = changes.post_data.map(|data| data.0).or(body);
        Interception::Send(Request {
            url: changes.url.unwrap_or(url),
            method: method.unwrap_or(old_method),
            headers: sent,
            body,
        })
    })
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Fulfill {
    status: Option<u16>,
    headers: Vec<NameValue>,
    body: Option<String>,
    is_base64: bool,
    fetch_response_uid: Option<String>,
}

async fn fulfill(call: &Call, answer: Fulfill) -> Result<()> {
    let status = StatusCode::from_u16(answer.status.unwrap_or(200)).map_err(|_| "The status must have three digits")?;
    let lines = |NameValue { name, value }: &NameValue| {
        value.split('\n').map(|line| NameValue { name: name.clone(), value: line.into() }).collect::<Vec<_>>()
    };
    let mut headers = parse_headers(&answer.headers.iter().flat_map(lines).collect::<Vec<_>>())?;
    let body = match (answer.body, answer.fetch_response_uid) {
        (Some(text), _) if answer.is_base64 => Binary::try_from(text).map_err(|_| "The body is not valid Base64")?.0,
        (Some(text), _) => text.into(),
        (None, Some(uid)) => super::client::fetched_body(&uid).ok_or("Fetch response has been disposed")?,
        (None, None) => Bytes::new(),
    };
    conclude(call, |_, request| {
        let own = request.url.origin().ascii_serialization();
        request
            .headers
            .get(header::ORIGIN)
            .filter(|origin| **origin != own)
            .inspect(|origin| allow_origin(&mut headers, origin));
        let mut response = Response::local(status, headers, body.into());
        if response.status_text.is_empty() {
            response.status_text = "Unknown".into();
        }
        Interception::Answer(response)
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Abort {
    error_code: Option<String>,
}

async fn abort(call: &Call, Abort { error_code }: Abort) -> Result<()> {
    let code = error_code.as_deref().unwrap_or("failed");
    let error = tine_cdp::error_for_reason(code).ok_or_else(|| format!("Unknown error code: {code}"))?;
    conclude(call, |_, _| Interception::Fail(error))
}

#[derive(Deserialize)]
struct Redirect {
    url: String,
}

/// Replays a navigation's redirect from a HAR file.
async fn redirect(call: &Call, Redirect { url }: Redirect) -> Result<()> {
    let headers = parse_headers(&[NameValue { name: header::LOCATION.to_string(), value: url }])?;
    conclude(call, |hop, _| {
        hop.is_rerouted.set(true);
        Interception::Answer(Response::local(StatusCode::FOUND, headers, Bytes::new().into()))
    })
}
