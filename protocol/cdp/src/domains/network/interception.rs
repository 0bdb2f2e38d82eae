//! The Fetch domain: holds each request until the client says what becomes of it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use http::{HeaderMap, StatusCode, header};
use rustc_hash::FxHashMap;
use tine_net::{NetError, Request, Response};
use tine_web::fetch::{Challenge, Exchange, Interception, Interceptor, Login};

use super::describe;
use crate::domains::target::Cleanup;
use crate::prelude::*;

commands! {
    "Fetch.enable" => enable,
    "Fetch.disable" => async |session: Rc<Session>, _: NoParams| {
        disable(&session);
        Ok(Done {})
    },
    "Fetch.continueRequest" => continue_request,
    "Fetch.fulfillRequest" => fulfill_request,
    "Fetch.failRequest" => fail_request,
    "Fetch.continueWithAuth" => continue_with_auth,
}

submit!(Cleanup(disable));

#[derive(Default)]
struct State {
    is_enabled: Cell<bool>,
    paused: RefCell<FxHashMap<String, (Request, oneshot::Sender<Interception>)>>,
    challenged: RefCell<FxHashMap<String, oneshot::Sender<Login>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pattern {
    url_pattern: Option<String>,
    resource_type: Option<String>,
    request_stage: Option<String>,
}

impl Pattern {
    fn matches(&self, exchange: &Exchange) -> bool {
        self.resource_type.as_ref().is_none_or(|kind| kind == describe::resource_type(exchange))
            && self
                .url_pattern
                .as_ref()
                .is_none_or(|pattern| wildmatch::WildMatch::new(pattern).matches(exchange.request.url.as_str()))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Enable {
    #[serde(default)]
    handle_auth_requests: bool,
    patterns: Option<Vec<Pattern>>,
}

async fn enable(session: Rc<Session>, Enable { patterns, handle_auth_requests }: Enable) -> Result<Done> {
    if patterns.iter().flatten().any(|pattern| pattern.request_stage.as_deref() == Some("Response")) {
        return Err(Error::unsupported("interception at the Response stage"));
    }
    session.state.get::<State>().is_enabled.set(true);
    let (interceptor, challenged) = (session.page()?.state.get::<Interceptor>(), session.clone());
    interceptor.log_in.take();
    if handle_auth_requests {
        interceptor
            .log_in
            .replace(Some(Rc::new(move |exchange, challenge| ask_for_login(&challenged, exchange, challenge))));
    }
    interceptor.decide.replace(Some(Rc::new(move |exchange, request| {
        match patterns.as_ref().is_none_or(|patterns| patterns.iter().any(|pattern| pattern.matches(exchange))) {
            true => pause(&session, exchange, request),
            false => std::future::ready(Interception::Send(request)).boxed_local(),
        }
    })));
    Ok(Done {})
}

fn disable(session: &Session) {
    let state = session.state.get::<State>();
    if let Some(page) = session.target.as_ref().filter(|_| state.is_enabled.replace(false)) {
        let interceptor = page.state.get::<Interceptor>();
        drop((interceptor.decide.take(), interceptor.log_in.take(), state.challenged.take()));
        state.paused.take().into_values().for_each(|(request, decide)| drop(decide.send(Interception::Send(request))));
    }
}

/// The same id stands for a hop's pause and for its challenges, by which clients see that a login has failed.
fn describe_hop(exchange: &Exchange) -> (String, Json) {
    let id = format!("interception-{}.{}", exchange.id.0, exchange.progress.hop);
    let params = json!({
        "requestId": id,
        "request": describe::request(exchange),
        "frameId": format_id(exchange.frame.id),
        "resourceType": describe::resource_type(exchange),
        "networkId": format_id(exchange.id),
    });
    (id, params)
}

fn pause(session: &Session, exchange: &Exchange, request: Request) -> LocalBoxFuture<'static, Interception> {
    let ((id, params), (decide, decision)) = (describe_hop(exchange), oneshot::channel());
    session.emit("Fetch.requestPaused", params);
    session.state.get::<State>().paused.borrow_mut().insert(id, (request, decide));
    decision.map(|decision| decision.unwrap_or(Interception::Fail(NetError::ABORTED))).boxed_local()
}

fn ask_for_login(
    session: &Session,
    exchange: &Exchange,
    challenge: Challenge,
) -> LocalBoxFuture<'static, Option<Login>> {
    let ((id, mut params), (give, given)) = (describe_hop(exchange), oneshot::channel());
    params["authChallenge"] = json!({
        "source": if challenge.is_proxy { "Proxy" } else { "Server" },
        "origin": challenge.url.origin().ascii_serialization(),
        "scheme": "basic",
        "realm": challenge.realm,
    });
    session.emit("Fetch.authRequired", params);
    session.state.get::<State>().challenged.borrow_mut().insert(id, give);
    given.map(|login| login.ok()).boxed_local()
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct AuthResponse {
    response: String,
    username: String,
    password: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContinueWithAuth {
    request_id: String,
    auth_challenge_response: AuthResponse,
}

async fn continue_with_auth(session: Rc<Session>, params: ContinueWithAuth) -> Result<Done> {
    let AuthResponse { response, username, password } = params.auth_challenge_response;
    let give =
        session.state.get::<State>().challenged.borrow_mut().remove(&params.request_id).ok_or_else(unknown_id)?;
    if response == "ProvideCredentials" {
        let _ = give.send(Login { username, password });
    }
    Ok(Done {})
}

fn unknown_id() -> Error {
    Error::with_code(Error::INVALID_PARAMS, "Invalid InterceptionId.")
}

fn resume(session: &Session, id: &str, decide: impl FnOnce(Request) -> Interception) -> Result<Done> {
    let paused = session.state.get::<State>().paused.borrow_mut().remove(id);
    let delivered = paused.and_then(|(request, decision)| decision.send(decide(request)).ok());
    delivered.map(|()| Done {}).ok_or_else(unknown_id)
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

fn to_header_map(headers: &[Header]) -> Result<HeaderMap> {
    describe::parse_headers(headers.iter().map(|header| (&header.name, &header.value)))
}

fn decode(base64: Option<String>) -> Result<Option<Bytes>> {
    base64.map(|text| BASE64_STANDARD.decode(text).map(Bytes::from)).transpose().map_err(Error::invalid_params)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Continue {
    request_id: String,
    url: Option<String>,
    method: Option<String>,
    post_data: Option<String>,
    headers: Option<Vec<Header>>,
}

async fn continue_request(session: Rc<Session>, params: Continue) -> Result<Done> {
    let url = params.url.map(|url| url.parse()).transpose().map_err(Error::invalid_params)?;
    let method = params.method.map(|method| method.parse()).transpose().map_err(Error::invalid_params)?;
    let (headers, body) = (params.headers.as_deref().map(to_header_map).transpose()?, decode(params.post_data)?);
    resume(&session, &params.request_id, |old| {
        let (mut headers, body) = (headers.unwrap_or_else(|| old.headers.clone()), body.or(old.body));
        // The browser, and not the client, has the last word on these.
        for name in [header::COOKIE, header::HOST, header::CONTENT_LENGTH] {
            headers.remove(&name);
            headers.extend(old.headers.get(&name).map(|value| (name, value.clone())));
        }
        Interception::Send(Request { url: url.unwrap_or(old.url), method: method.unwrap_or(old.method), headers, body })
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fulfill {
    request_id: String,
    response_code: u16,
    response_phrase: Option<String>,
    #[serde(default)]
    response_headers: Vec<Header>,
    body: Option<String>,
}

async fn fulfill_request(session: Rc<Session>, params: Fulfill) -> Result<Done> {
    let status = StatusCode::from_u16(params.response_code).map_err(Error::invalid_params)?;
    let mut response = Response::local(
        status,
        to_header_map(&params.response_headers)?,
        decode(params.body)?.unwrap_or_default().into(),
    );
    response.status_text = params.response_phrase.unwrap_or(response.status_text);
    resume(&session, &params.request_id, |_| Interception::Answer(response))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fail {
    request_id: String,
    error_reason: String,
}

/// By its name in the protocol, in any case.
pub fn error_for_reason(reason: &str) -> Option<NetError> {
    #[rustfmt::skip]
    const NAMES: [&str; 14] = [
        "FAILED", "ABORTED", "TIMED_OUT", "ACCESS_DENIED", "CONNECTION_CLOSED", "CONNECTION_RESET", "CONNECTION_REFUSED",
        "CONNECTION_ABORTED", "CONNECTION_FAILED", "NAME_NOT_RESOLVED", "INTERNET_DISCONNECTED", "ADDRESS_UNREACHABLE",
        "BLOCKED_BY_CLIENT.Inspector", "BLOCKED_BY_RESPONSE",
    ];
    let is_meant = |name: &&str| name.trim_end_matches(".Inspector").replace('_', "").eq_ignore_ascii_case(reason);
    NAMES.into_iter().find(is_meant).map(NetError)
}

async fn fail_request(session: Rc<Session>, Fail { request_id, error_reason }: Fail) -> Result<Done> {
    let error = error_for_reason(&error_reason)
        .ok_or_else(|| Error::invalid_params(format!("Invalid errorReason {error_reason}")))?;
    resume(&session, &request_id, |_| Interception::Fail(error))
}
