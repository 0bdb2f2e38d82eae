//! <https://fetch.spec.whatwg.org/#response-class>

use http::{HeaderMap, HeaderValue, header};
use url::Position;

use super::body::{Body, Source};
use super::headers::{Guard, Headers, visible_headers};
use super::{Incoming, RequestObject};
use crate::fetch::{Response, ResponseHead, ResponseKind};
use crate::prelude::*;

#[derive(Dictionary)]
struct ResponseInit {
    #[member(default = 200)]
    status: u16,
    status_text: String,
    headers: Option<Held<Object>>,
}

#[derive(Clone, Default)]
pub struct Status {
    pub kind: &'static str,
    pub code: u16,
    pub text: String,
    pub url: String,
    pub was_redirected: bool,
}

#[derive(Native)]
#[native(name = "Response")]
pub struct ResponseObject {
    pub(super) base: Body,
    pub status: Status,
    /// What an opaque response hides from script.
    pub(super) concealed: Option<(ResponseHead, Incoming)>,
}

fn has_no_body(status: u16) -> bool {
    matches!(status, 101 | 103 | 204 | 205 | 304)
}

impl ResponseObject {
    pub(crate) fn from_network(realm: Realm, response: Response, request: &RequestObject) -> ResponseObject {
        let (head, kind) = (&response.head, response.kind.as_str());
        let url = head.url[..Position::AfterQuery].to_owned();
        let status = match response.kind {
            ResponseKind::Opaque => Status { kind, ..Status::default() },
            ResponseKind::OpaqueRedirect => Status { kind, url, ..Status::default() },
            _ => Status {
                kind,
                code: head.status.as_u16(),
                text: head.status_text.clone(),
                url,
                was_redirected: response.was_redirected,
            },
        };
        let headers = Headers::new(visible_headers(&response, request.credentials_mode()), Guard::Immutable);
        let hidden_head = (status.code == 0).then(|| head.clone());
        let incoming = Incoming::download(&GlobalScope::of(realm), response);
        let aborted = incoming.clone();
        request.signal.on_abort(move |reason| aborted.abort(reason));
        let concealed = hidden_head.map(|head| (head, incoming.clone()));
        let source = (status.code != 0 && !has_no_body(status.code)).then_some(Source::Bytes(incoming));
        ResponseObject { base: Body::new(headers, source), status, concealed }
    }

    fn bodiless(kind: &'static str, code: u16, headers: HeaderMap) -> ResponseObject {
        ResponseObject {
            base: Body::new(Headers::new(headers, Guard::Immutable), None),
            status: Status { kind, code, ..Status::default() },
            concealed: None,
        }
    }

    /// <https://fetch.spec.whatwg.org/#initialize-a-response>
    fn create(
        realm: Realm,
        body: Option<Value>,
        init: ResponseInit,
        content_type: Option<&'static str>,
    ) -> Result<ResponseObject> {
        let ResponseInit { status: code, status_text: text, headers: init } = init;
        if !(200..600).contains(&code) {
            return Err(Throw::range_error(format!("The status provided ({code}) is outside the range [200, 599].")));
        }
        if text.contains(|c: char| c.is_ascii_control() && c != '\t' || c > '\u{ff}') {
            return Err(Throw::type_error("Invalid statusText"));
        }
        if body.is_some() && has_no_body(code) {
            return Err(Throw::type_error("Response with null body status cannot have body"));
        }
        let headers = Headers::new(HeaderMap::new(), Guard::Response);
        init.map(|init| headers.fill(realm, init.get())).transpose()?;
        if let Some(content_type) = content_type {
            headers.map.borrow_mut().entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static(content_type));
        }
        let source = body.map(|body| Source::from_init(realm, body, &headers)).transpose()?;
        Ok(ResponseObject {
            base: Body::new(headers, source),
            status: Status { kind: "default", code, text, ..Status::default() },
            concealed: None,
        })
    }
}

#[interface]
impl ResponseObject {
    #[constructor]
    fn construct(realm: Realm, body: Option<Value>, init: ResponseInit) -> Result<ResponseObject> {
        ResponseObject::create(realm, body.filter(|body| !body.is_null()), init, None)
    }

    fn error() -> ResponseObject {
        ResponseObject::bodiless("error", 0, HeaderMap::new())
    }

    fn redirect(realm: Realm, url: &str, status: Option<u16>) -> Result<ResponseObject> {
        let location = GlobalScope::parse_url(realm, url).and_then(|url| url.as_str().parse().ok());
        let location = location.ok_or_else(|| Throw::type_error(format!("Failed to parse URL from {url}")))?;
        match status.unwrap_or(302) {
            code @ (301..=303 | 307 | 308) => {
                Ok(ResponseObject::bodiless("default", code, HeaderMap::from_iter([(header::LOCATION, location)])))
            }
            _ => Err(Throw::range_error("Invalid status code")),
        }
    }

    #[method("json")]
    fn from_json(realm: Realm, data: Value, init: ResponseInit) -> Result<ResponseObject> {
        let json = data.to_json(realm)?.ok_or_else(|| Throw::type_error("The data is not JSON serializable"))?;
        ResponseObject::create(realm, Some(Value::string(&json)), init, Some("application/json"))
    }

    #[method("clone")]
    fn copy(&self) -> Result<ResponseObject> {
        Ok(ResponseObject { base: self.duplicate()?, status: self.status.clone(), concealed: self.concealed.clone() })
    }
}

getters!(ResponseObject, |this| {
    type: this.status.kind,
    url: &this.status.url,
    redirected: this.status.was_redirected,
    status: this.status.code,
    ok: (200..300).contains(&this.status.code),
    statusText: &this.status.text,
});
