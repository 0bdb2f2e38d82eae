//! One request and its response.

use std::net::SocketAddr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use http::header::{CONTENT_DISPOSITION, LOCATION};
use http::{HeaderMap, Method, StatusCode, Version};
use http_body_util::{BodyExt, Full};
use hyper::ext::ReasonPhrase;
use hyper_util::client::legacy::connect::HttpInfo;
use tokio::sync::{mpsc, oneshot};
use url::{Position, Url};

use crate::body::Chunk;
use crate::content_coding::Decoder;
use crate::{Body, Client, NetError};

/// Of a response's body, once it is decoded.
const MAX_BODY_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

impl Request {
    pub(crate) fn into_http(self) -> Result<http::Request<Full<Bytes>>, NetError> {
        let mut outgoing = http::Request::new(Full::new(self.body.unwrap_or_default()));
        let url = &self.url;
        let target = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
        *outgoing.uri_mut() = target.parse().map_err(|_| NetError("INVALID_URL"))?;
        *outgoing.method_mut() = self.method;
        *outgoing.headers_mut() = self.headers;
        Ok(outgoing)
    }
}

/// Where a response came from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Source {
    Server(Option<SocketAddr>),
    Cache,
    ServiceWorker,
    /// The browser or a client made it up.
    Local,
}

pub struct Response {
    pub status: StatusCode,
    pub status_text: String,
    pub version: Version,
    pub headers: HeaderMap,
    pub source: Source,
    pub body: Body,
}

impl Response {
    /// One that no server sent.
    pub fn local(status: StatusCode, headers: HeaderMap, body: Body) -> Response {
        let status_text = status.canonical_reason().unwrap_or_default().into();
        Response { status, status_text, version: Version::HTTP_11, headers, source: Source::Local, body }
    }
}

type LocalServer = Box<dyn Fn(&Request) -> Option<Response> + Send + Sync>;

static LOCAL_SERVER: OnceLock<LocalServer> = OnceLock::new();

/// Lets `server` answer any request of this process in the network's place. Only the first call counts.
pub fn answer_locally(server: LocalServer) {
    LOCAL_SERVER.get_or_init(|| server);
}

impl Client {
    /// Sends a request as it is, and resolves once the response's headers have come. If the network thread is stopped
    /// before then, a request that changes nothing is sent again when the future is next polled.
    pub async fn send(&self, request: Request) -> Result<Response, NetError> {
        if let Some(response) = LOCAL_SERVER.get().and_then(|answer| answer(&request)) {
            return Ok(response);
        }
        loop {
            match self.send_once(request.clone()).await {
                Err(NetError::STOPPED) if request.method.is_safe() => {}
                outcome => return outcome,
            }
        }
    }

    async fn send_once(&self, mut request: Request) -> Result<Response, NetError> {
        let (pool, turns) = (self.any_version.clone(), self.turns_for(&request.url));
        request.headers.extend(self.proxy.iter().flat_map(|proxy| proxy.header_for(&request.url)));
        let outgoing = request.into_http()?;
        let (mut reply, replied) = oneshot::channel();
        crate::thread::spawn(async move {
            let in_turn = async {
                let turn = futures::future::OptionFuture::from(turns.map(|turns| turns.acquire_owned())).await;
                (turn, pool.request(outgoing).await)
            };
            let (_turn, response) = tokio::select! {
                outcome = in_turn => outcome,
                () = reply.closed() => return,
            };
            match response {
                Ok(response) => relay(response, reply).await,
                Err(error) => drop(reply.send(Err(NetError::from_cause(&error)))),
            }
        })?;
        replied.await.unwrap_or(Err(NetError::STOPPED))
    }
}

/// Chromium refuses two values for these headers, and an unquoted comma in a file's name makes two.
fn find_contradiction(headers: &HeaderMap) -> Option<NetError> {
    let differ = |values: Vec<&[u8]>| values.windows(2).any(|pair| pair[0] != pair[1]);
    let dispositions = headers.get_all(CONTENT_DISPOSITION).iter().flat_map(|line| {
        let mut is_quoted = false;
        line.as_bytes().split(move |&byte| {
            is_quoted ^= byte == b'"';
            byte == b',' && !is_quoted
        })
    });
    if differ(dispositions.map(<[u8]>::trim_ascii).collect()) {
        return Some(NetError("RESPONSE_HEADERS_MULTIPLE_CONTENT_DISPOSITION"));
    }
    differ(headers.get_all(LOCATION).iter().map(|line| line.as_bytes()).collect())
        .then_some(NetError("RESPONSE_HEADERS_MULTIPLE_LOCATION"))
}

async fn relay(response: http::Response<hyper::body::Incoming>, reply: oneshot::Sender<Result<Response, NetError>>) {
    let (head, body) = response.into_parts();
    if let Some(error) = find_contradiction(&head.headers).filter(|_| head.version < Version::HTTP_2) {
        return drop(reply.send(Err(error)));
    }
    let status_text = match head.extensions.get::<ReasonPhrase>() {
        Some(reason) => String::from_utf8_lossy(reason.as_bytes()).into_owned(),
        None => head.status.canonical_reason().filter(|_| head.version < Version::HTTP_2).unwrap_or_default().into(),
    };
    let decoder = Decoder::for_response(&head.headers);
    let (chunks, arriving) = Body::channel();
    let wire_size = arriving.wire_size.clone();
    let _ = reply.send(Ok(Response {
        status: head.status,
        status_text,
        version: head.version,
        source: Source::Server(head.extensions.get::<HttpInfo>().map(HttpInfo::remote_addr)),
        headers: head.headers,
        body: arriving,
    }));
    let outcome = tokio::select! {
        outcome = relay_body(body, decoder, &chunks, &wire_size) => outcome,
        () = chunks.closed() => return,
    };
    let _ = chunks.send(outcome.map(|()| None)).await;
}

async fn relay_body(
    mut body: hyper::body::Incoming,
    mut decoder: Decoder,
    chunks: &mpsc::Sender<Chunk>,
    wire_size: &AtomicUsize,
) -> Result<(), NetError> {
    let mut room = MAX_BODY_BYTES;
    while let Some(frame) = body.frame().await {
        let mut encoded = frame.map_err(|error| NetError::from_cause(&error))?.into_data().unwrap_or_default();
        wire_size.fetch_add(encoded.len(), Ordering::Relaxed);
        while let Some(decoded) = decoder.step(&mut encoded)? {
            room = room.checked_sub(decoded.len()).ok_or(NetError("FILE_TOO_BIG"))?;
            if !decoded.is_empty() {
                chunks.send(Ok(Some(decoded))).await.map_err(|_| NetError::ABORTED)?;
            }
        }
    }
    Ok(())
}
