//! Reports a page's requests, and keeps their bodies for the client.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use tine_net::{NetError, Source};
use tine_web::event_loop::clock;
use tine_web::fetch::{Destination, Exchange, ResponseHead};

use super::describe;
use crate::prelude::*;

commands! {
    "Network.enable" => async |session: Rc<Session>, _: NoParams| set_enabled(&session, true),
    "Network.disable" => async |session: Rc<Session>, _: NoParams| set_enabled(&session, false),
    "Network.getResponseBody" => get_response_body,
    "Network.getRequestPostData" => get_request_post_data,
}

submit!(Listener(follow));

/// Past this, the oldest bodies are forgotten.
const MAX_KEPT_BYTES: usize = 200 << 20;

#[derive(Default)]
struct Record {
    sent: Option<Bytes>,
    chunks: Vec<Bytes>,
    head_size: usize,
    is_complete: bool,
}

#[derive(Default)]
struct State {
    is_enabled: Cell<bool>,
    records: RefCell<BTreeMap<Id, Record>>,
    kept_bytes: Cell<usize>,
}

impl Record {
    fn body_size(&self) -> usize {
        self.chunks.iter().map(Bytes::len).sum()
    }
}

impl State {
    fn keep(&self, id: Id, data: &Bytes) {
        let mut records = self.records.borrow_mut();
        let Some(record) = records.get_mut(&id) else { return };
        record.chunks.push(data.clone());
        self.kept_bytes.update(|kept| kept + data.len());
        while let Some((_, oldest)) = (self.kept_bytes.get() > MAX_KEPT_BYTES).then(|| records.pop_first()).flatten() {
            self.kept_bytes.update(|kept| kept - oldest.body_size());
        }
    }
}

pub(super) fn is_enabled(session: &Session) -> bool {
    session.state.get::<State>().is_enabled.get()
}

fn set_enabled(session: &Session, is_enabled: bool) -> Result<Done> {
    session.state.get::<State>().is_enabled.set(is_enabled);
    Ok(Done {})
}

fn emit(session: &Session, method: &str, exchange: &Exchange, mut params: Json) {
    params["requestId"] = format_id(exchange.id).into();
    params["timestamp"] = (clock::real() / 1000.0).into();
    session.emit(method, params);
}

/// Adds what names the request's place in the page.
fn placed(exchange: &Exchange, mut params: Json) -> Json {
    let is_navigation = exchange.request.destination == Destination::Document;
    params["loaderId"] =
        format_id(if is_navigation { exchange.id } else { exchange.frame.loading.loader.get() }).into();
    // Clients tell a preflight, which is the browser's own, by its lack of a frame.
    if exchange.request.destination != Destination::Preflight {
        params["frameId"] = format_id(exchange.frame.id).into();
    }
    params["type"] = describe::resource_type(exchange).into();
    params
}

/// Sends the headers as they were on the wire, if the hop got there, and says whether it did.
fn report_extra_info(session: &Session, exchange: &Exchange, head: &ResponseHead) -> bool {
    let sent = exchange.wire_headers.borrow();
    if !sent.is_empty() {
        let request = json!({ "associatedCookies": [], "headers": describe::headers(&sent), "connectTiming": { "requestTime": 0 } });
        emit(session, "Network.requestWillBeSentExtraInfo", exchange, request);
        let response = json!({ "blockedCookies": [], "headers": describe::headers(&head.headers), "statusCode": head.status.as_u16(), "headersText": describe::head_text(head) });
        emit(session, "Network.responseReceivedExtraInfo", exchange, response);
    }
    !sent.is_empty()
}

fn follow(session: &Rc<Session>, event: BrowserEvent) {
    let state = session.state.get::<State>();
    match event {
        _ if !state.is_enabled.get() => {}
        BrowserEvent::RequestSent { exchange, redirect } => {
            state
                .records
                .borrow_mut()
                .insert(exchange.id, Record { sent: exchange.request.body.clone(), ..Default::default() });
            let mut params = json!({
                "documentURL": exchange.frame.document().current_url().as_str(),
                "request": describe::request(exchange),
                "wallTime": clock::wall() / 1000.0,
                "initiator": { "type": if exchange.request.destination == Destination::Preflight { "preflight" } else { "other" } },
                "redirectHasExtraInfo": redirect.is_some_and(|head| report_extra_info(session, exchange, head)),
            });
            redirect.into_iter().for_each(|head| params["redirectResponse"] = describe::response(exchange, head));
            emit(session, "Network.requestWillBeSent", exchange, placed(exchange, params));
        }
        BrowserEvent::ResponseReceived { exchange, head } => {
            state.records.borrow_mut().entry(exchange.id).or_default().head_size = describe::head_text(head).len();
            if head.source == Source::Cache {
                emit(session, "Network.requestServedFromCache", exchange, json!({}));
            }
            let params = json!({ "response": describe::response(exchange, head), "hasExtraInfo": report_extra_info(session, exchange, head) });
            emit(session, "Network.responseReceived", exchange, placed(exchange, params));
        }
        BrowserEvent::DataReceived { exchange, data } => state.keep(exchange.id, data),
        BrowserEvent::RequestFinished(exchange) => {
            let size = state.records.borrow_mut().get_mut(&exchange.id).map_or(0, |record| {
                record.is_complete = true;
                if exchange.progress.is_from_cache { 0 } else { record.head_size + exchange.progress.wire_size }
            });
            emit(session, "Network.loadingFinished", exchange, json!({ "encodedDataLength": size }));
        }
        BrowserEvent::RequestFailed { exchange, error } => {
            let kind = describe::resource_type(exchange);
            let params =
                json!({ "type": kind, "errorText": error.to_string(), "canceled": *error == NetError::ABORTED });
            emit(session, "Network.loadingFailed", exchange, params);
        }
        _ => {}
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RequestParams {
    request_id: String,
}

async fn get_response_body(session: Rc<Session>, params: RequestParams) -> Result<Json> {
    let state = session.state.get::<State>();
    let records = state.records.borrow();
    let record = records.get(&parse_id(&params.request_id)).ok_or("No resource with given identifier found")?;
    if !record.is_complete {
        return Err("No data found for resource with given identifier".into());
    }
    Ok(match String::from_utf8(record.chunks.concat()) {
        Ok(text) => json!({ "body": text, "base64Encoded": false }),
        Err(binary) => json!({ "body": BASE64_STANDARD.encode(binary.as_bytes()), "base64Encoded": true }),
    })
}

async fn get_request_post_data(session: Rc<Session>, params: RequestParams) -> Result<Json> {
    let sent = session
        .state
        .get::<State>()
        .records
        .borrow()
        .get(&parse_id(&params.request_id))
        .and_then(|record| record.sent.clone());
    Ok(json!({ "postData": String::from_utf8_lossy(&sent.ok_or("No post data available for the request")?) }))
}
