//! A request and its response as the client sees them: a redirect starts another.

use std::cell::OnceCell;

use http::{HeaderMap, Method, Version};
use tine_net::Source;
use tine_web::event_loop::clock;
use tine_web::fetch::{Destination, Exchange, ResponseHead};

use crate::prelude::*;
use crate::wire::list_headers;

/// A message to the client may have 256 MB, in which a body is Base64.
const MAX_SHOWN_BODY: usize = 128 << 20;

methods!(["Request"] {
    "response" => async |call: &Call, _: NoParams| Ok(json!({ "response": reached(call, Hop::has_head).await?.response_guid() })),
    "rawRequestHeaders" => raw_request_headers,
});
methods!(["Response"] {
    "body" => body,
    "sizes" => sizes,
    "rawResponseHeaders" => async |call: &Call, _: NoParams| Ok(json!({ "headers": list_headers(&head(call)?.headers) })),
    "httpVersion" => async |call: &Call, _: NoParams| {
        Ok(json!({ "value": if head(call)?.version == Version::HTTP_2 { "HTTP/2.0" } else { "HTTP/1.1" } }))
    },
    "serverAddr" => async |call: &Call, _: NoParams| Ok(match head(call)?.source {
        Source::Server(Some(address)) => {
            let ip = if address.is_ipv6() { format!("[{}]", address.ip()) } else { address.ip().to_string() };
            json!({ "value": { "ipAddress": ip, "port": address.port() } })
        }
        _ => json!({}),
    }),
    "securityDetails" => async |call: &Call, _: NoParams| match head(call)?.url.scheme() {
        "https" => Err(Error::unsupported("Response.securityDetails")),
        _ => Ok(json!({})),
    },
});

pub struct Hop {
    /// The same for all hops of a request.
    pub id: Id,
    pub page: Rc<Page>,
    pub frame: Rc<Frame>,
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub post_data: Option<Bytes>,
    pub resource_type: String,
    pub is_navigation: bool,
    pub previous: Option<Rc<Hop>>,
    /// On the wall clock.
    pub started_at: f64,
    /// As they went to the server, or else as a route has left them.
    pub final_headers: RefCell<Option<HeaderMap>>,
    /// Those that a route has set, which later hops get too.
    pub routed_headers: RefCell<Option<HeaderMap>>,
    pub routed_url: RefCell<Option<Url>>,
    /// While the client decides on it.
    pub is_held: Cell<bool>,
    /// Whether the client has redirected it, and so decides on the next hop too.
    pub is_rerouted: Cell<bool>,
    /// To the server, and to a proxy.
    pub has_logged_in: [Cell<bool>; 2],
    /// With the milliseconds that it took.
    pub head: OnceCell<(ResponseHead, f64)>,
    /// `None` once it has been forgotten.
    pub chunks: RefCell<Option<Vec<Bytes>>>,
    pub wire_size: Cell<usize>,
    /// Until its end, and -1 before that.
    pub elapsed_ms: Cell<f64>,
    /// With an error's text, if that is how it has ended.
    pub end: OnceCell<Option<String>>,
    guid: OnceCell<Guid>,
    response_guid: OnceCell<Guid>,
}

impl Hop {
    pub fn new(exchange: &Exchange, previous: Option<Rc<Hop>>) -> Hop {
        let (request, mut url) = (&exchange.request, exchange.request.url.clone());
        url.set_fragment(None);
        let mut headers = exchange.sent_headers.clone();
        headers.extend(
            previous.as_ref().and_then(|previous| previous.routed_headers.borrow().clone()).unwrap_or_default(),
        );
        Hop {
            id: exchange.id,
            page: exchange.page.clone(),
            frame: exchange.frame.clone(),
            url,
            method: request.method.clone(),
            headers,
            post_data: request.body.clone().filter(|body| !body.is_empty()),
            resource_type: tine_cdp::resource_type(exchange).to_lowercase(),
            is_navigation: request.destination == Destination::Document,
            routed_headers: previous.as_ref().map(|previous| previous.routed_headers.clone()).unwrap_or_default(),
            previous,
            started_at: clock::wall(),
            final_headers: RefCell::default(),
            routed_url: RefCell::default(),
            is_held: Cell::default(),
            is_rerouted: Cell::default(),
            has_logged_in: Default::default(),
            head: OnceCell::new(),
            chunks: RefCell::new(Some(Vec::new())),
            wire_size: Cell::default(),
            elapsed_ms: Cell::new(-1.0),
            end: OnceCell::new(),
            guid: OnceCell::new(),
            response_guid: OnceCell::new(),
        }
    }

    pub fn is_announced(&self) -> bool {
        self.guid.get().is_some_and(Guid::exists)
    }

    /// The page, if the client knows it.
    pub fn page_guid(&self) -> Option<Guid> {
        Some(PageState::of(&self.page).guid()).filter(Guid::exists)
    }

    /// Tells the client of the request, unless it knows it.
    pub fn guid(self: &Rc<Hop>) -> Guid {
        let create = || {
            let worker = PageState::of(&self.page).service_worker.borrow().clone();
            let initializer = json!({
                "frame": PageState::of(&self.page).is_tab().then(|| crate::frame::guid(&self.frame)).filter(Guid::exists),
                "serviceWorker": worker.filter(Guid::exists),
                "url": self.url,
                "resourceType": self.resource_type,
                "method": self.method.as_str(),
                "postData": self.post_data.clone().filter(|body| body.len() <= MAX_SHOWN_BODY).map(Binary),
                "headers": list_headers(&self.headers),
                "isNavigationRequest": self.is_navigation,
                "redirectedFrom": self.previous.as_ref().map(Hop::guid).filter(Guid::exists),
            });
            self.page_guid().unwrap_or_else(|| ContextState::of(&self.page.context).guid()).create(
                "Request",
                self.clone(),
                initializer,
            )
        };
        self.guid.get_or_init(create).clone()
    }

    pub fn response_guid(self: &Rc<Hop>) -> Option<Guid> {
        let (head, waited_ms) = self.head.get()?;
        let request = Some(self.guid()).filter(Guid::exists)?;
        let create = || {
            let initializer = json!({
                "request": request,
                "url": self.routed_url.borrow().as_ref().unwrap_or(&self.url),
                "status": head.status.as_u16(),
                "statusText": head.status_text,
                "headers": list_headers(&head.headers),
                "timing": timing(self.started_at, *waited_ms),
                "fromServiceWorker": head.source == Source::ServiceWorker,
            });
            request.create("Response", self.clone(), initializer)
        };
        Some(self.response_guid.get_or_init(create).clone()).filter(Guid::exists)
    }

    fn has_ended(&self) -> bool {
        self.end.get().is_some()
    }

    fn has_head(&self) -> bool {
        self.head.get().is_some() || self.has_ended()
    }

    pub fn sent_headers(&self) -> HeaderMap {
        self.final_headers.borrow().clone().unwrap_or_else(|| self.headers.clone())
    }
}

/// The phases of connecting are not measured.
pub(super) fn timing(started_at: f64, waited_ms: f64) -> Json {
    json!({
        "startTime": started_at, "requestStart": 0, "responseStart": waited_ms, "domainLookupStart": -1,
        "domainLookupEnd": -1, "connectStart": -1, "secureConnectionStart": -1, "connectEnd": -1,
    })
}

async fn reached(call: &Call, is_there: fn(&Hop) -> bool) -> Result<Rc<Hop>> {
    let hop = call.subject::<Hop>()?;
    until(|| (is_there(&hop) || !call.guid.exists()).then_some(())).await;
    if call.guid.exists() { Ok(hop) } else { Err(Error::closed()) }
}

fn head(call: &Call) -> Result<ResponseHead> {
    call.subject::<Hop>()?.head.get().map(|(head, _)| head.clone()).ok_or_else(|| "The request has no response".into())
}

async fn raw_request_headers(call: &Call, _: NoParams) -> Result<Json> {
    let hop = reached(call, |hop| hop.is_held.get() || hop.has_head()).await?;
    Ok(json!({ "headers": list_headers(&hop.sent_headers()) }))
}

async fn body(call: &Call, _: NoParams) -> Result<Json> {
    let hop = reached(call, Hop::has_ended).await?;
    if matches!(head(call)?.status.as_u16(), 300..=399) {
        return Err("Response body is unavailable for redirect responses".into());
    }
    match (hop.end.get(), &*hop.chunks.borrow()) {
        (Some(Some(error)), _) => Err(format!("No data found for resource with given identifier: {error}").into()),
        (_, Some(chunks)) => Ok(json!({ "binary": Binary(chunks.concat().into()) })),
        (_, None) => Err("The response's body has been dropped, to make room for newer ones".into()),
    }
}

async fn sizes(call: &Call, _: NoParams) -> Result<Json> {
    let (hop, head) = (reached(call, Hop::has_ended).await?, head(call)?);
    let size = |headers: &HeaderMap| {
        headers.iter().map(|(name, value)| name.as_str().len() + value.len() + ": \r\n".len()).sum::<usize>()
    };
    Ok(json!({ "sizes": {
        "requestBodySize": hop.post_data.as_ref().map_or(0, Bytes::len),
        "requestHeadersSize": format!("{} {} HTTP/1.1\r\n", hop.method, hop.url.path()).len() + size(&hop.sent_headers()),
        "responseBodySize": hop.wire_size.get(),
        "responseHeadersSize": format!("HTTP/1.1 200 {}\r\n\r\n", head.status_text).len() + size(&head.headers),
    } }))
}
