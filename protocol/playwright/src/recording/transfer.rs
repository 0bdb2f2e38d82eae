//! A request and its response as an entry of a HAR file: <http://www.softwareishard.com/blog/har-12-spec/#entries>

use http::header::{self, HeaderMap, HeaderName};
use tine_js::Object;
use tine_net::{Request, Source};
use tine_web::event_loop::clock;
use tine_web::fetch::ResponseHead;

use crate::network::Hop;
use crate::prelude::*;
use crate::wire::list_headers;

pub struct Transfer {
    pub request: Request,
    /// On the wall clock.
    pub started_at: f64,
    /// With the milliseconds that it took.
    pub head: Option<(ResponseHead, f64)>,
    pub body: Option<Bytes>,
    pub wire_size: usize,
    pub elapsed_ms: f64,
    pub failure: Option<String>,
}

impl Transfer {
    pub fn of_client(request: Request) -> Transfer {
        Transfer {
            request,
            started_at: clock::wall(),
            head: None,
            body: None,
            wire_size: 0,
            elapsed_ms: -1.0,
            failure: None,
        }
    }

    fn of_page(hop: &Hop) -> Transfer {
        let (method, url, body) = (hop.method.clone(), hop.url.clone(), hop.post_data.clone());
        Transfer {
            request: Request { method, url, headers: hop.sent_headers(), body },
            started_at: hop.started_at,
            head: hop.head.get().cloned(),
            body: hop
                .chunks
                .borrow()
                .as_ref()
                .filter(|_| hop.end.get() == Some(&None))
                .map(|chunks| chunks.concat().into()),
            wire_size: hop.wire_size.get(),
            elapsed_ms: hop.elapsed_ms.get(),
            failure: hop.end.get().cloned().flatten(),
        }
    }
}

#[derive(Clone)]
pub enum Traffic {
    OfPage(Rc<Hop>),
    OfClient(Rc<Transfer>),
}

pub fn iso_date(time: f64) -> Option<String> {
    Object::date(Realm::pristine(), time).call_method(Realm::pristine(), "toISOString", &[]).ok()?.as_string()
}

fn header_text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn cookies<'a>(pairs: impl Iterator<Item = &'a str>) -> Json {
    let pairs = pairs.filter_map(|pair| pair.trim().split_once('='));
    pairs.map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

fn pairs(encoded: &[u8]) -> Json {
    url::form_urlencoded::parse(encoded).map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

/// Puts a body, of the type in `mimeType`, into the object that describes it.
pub type Keep<'a> = &'a mut dyn FnMut(&mut Json, Bytes);

impl Traffic {
    pub fn hop(&self) -> Option<&Rc<Hop>> {
        if let Traffic::OfPage(hop) = self { Some(hop) } else { None }
    }

    pub fn url(&self) -> &Url {
        match self {
            Traffic::OfPage(hop) => &hop.url,
            Traffic::OfClient(transfer) => &transfer.request.url,
        }
    }

    pub fn to_entry(&self, keep: Keep) -> Json {
        let (mut entry, details) = match self {
            Traffic::OfClient(transfer) => (transfer.to_entry(keep), json!({ "_apiRequest": true })),
            Traffic::OfPage(hop) => {
                let page = Some(PageState::of(&hop.page).guid().guid).filter(|guid| !guid.is_empty());
                let frame = FrameState::of(&hop.frame).known_guid().map(|frame| frame.guid);
                let details = json!({ "pageref": page, "_frameref": frame, "_resourceType": hop.resource_type });
                (Transfer::of_page(hop).to_entry(keep), details)
            }
        };
        details.as_object().into_iter().flatten().for_each(|(key, value)| entry[key] = value.clone());
        crate::wire::without_nulls(entry)
    }
}

impl Transfer {
    fn version(&self) -> &str {
        if self.head.as_ref().is_some_and(|(head, _)| head.version == http::Version::HTTP_2) {
            "HTTP/2.0"
        } else {
            "HTTP/1.1"
        }
    }

    fn describe_request(&self, keep: Keep) -> Json {
        let Request { method, url, headers, body } = &self.request;
        let post_data = body.clone().map(|body| {
            let kind = header_text(headers, header::CONTENT_TYPE).unwrap_or("application/octet-stream");
            let params = if kind.starts_with("application/x-www-form-urlencoded") { pairs(&body) } else { json!([]) };
            let mut data = json!({ "mimeType": kind, "text": "", "params": params });
            keep(&mut data, body);
            data
        });
        json!({
            "method": method.as_str(),
            "url": url,
            "httpVersion": self.version(),
            "cookies": cookies(header_text(headers, header::COOKIE).unwrap_or_default().split(';')),
            "headers": list_headers(headers),
            "queryString": pairs(url.query().unwrap_or_default().as_bytes()),
            "postData": post_data,
            "headersSize": -1,
            "bodySize": body.as_ref().map_or(0, Bytes::len),
        })
    }

    fn describe_response(&self, keep: Keep) -> Json {
        let (head, none) = (self.head.as_ref().map(|(head, _)| head), HeaderMap::new());
        let headers = head.map_or(&none, |head| &head.headers);
        let mut content = json!({
            "size": self.body.as_ref().map_or(-1, |body| body.len() as i64),
            "mimeType": header_text(headers, header::CONTENT_TYPE).unwrap_or("x-unknown"),
        });
        self.body.iter().filter(|body| !body.is_empty()).for_each(|body| keep(&mut content, body.clone()));
        let set =
            headers.get_all(header::SET_COOKIE).into_iter().filter_map(|line| line.to_str().ok()?.split(';').next());
        let target = header_text(headers, header::LOCATION).and_then(|location| self.request.url.join(location).ok());
        json!({
            "status": head.map_or(-1, |head| i32::from(head.status.as_u16())),
            "statusText": head.map_or("", |head| &head.status_text),
            "httpVersion": self.version(),
            "cookies": cookies(set),
            "headers": list_headers(headers),
            "content": content,
            "headersSize": -1,
            "bodySize": self.wire_size,
            "redirectURL": target.map(String::from).unwrap_or_default(),
            "_transferSize": self.wire_size,
            "_failureText": self.failure,
        })
    }

    fn to_entry(&self, keep: Keep) -> Json {
        let waited = self.head.as_ref().map_or(-1.0, |head| head.1);
        let address = self
            .head
            .as_ref()
            .and_then(|(head, _)| if let Source::Server(address) = head.source { address } else { None });
        json!({
            "startedDateTime": iso_date(self.started_at),
            "time": self.elapsed_ms,
            "request": self.describe_request(keep),
            "response": self.describe_response(keep),
            "cache": {},
            "timings": { "send": 0, "wait": waited, "receive": (self.elapsed_ms - waited).max(0.0) },
            "serverIPAddress": address.map(|address| address.ip()),
            "_serverPort": address.map(|address| address.port()),
            "_monotonicTime": self.started_at,
        })
    }
}
