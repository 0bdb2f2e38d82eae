//! One request and its response.

use std::error::Error;
use std::io::ErrorKind;
use std::net::SocketAddr;

use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode, Version};
use http_body_util::{BodyExt, Full};
use hyper::ext::ReasonPhrase;
use hyper_util::client::legacy::connect::HttpInfo;
use tokio::sync::{mpsc, oneshot};
use url::{Position, Url};

use crate::content_coding::Decoder;

/// How many chunks may wait for a reader before the server is slowed down.
const BUFFERED_CHUNKS: usize = 64;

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

pub struct Response {
    pub status: StatusCode,
    pub status_text: String,
    pub version: Version,
    pub headers: HeaderMap,
    pub remote: Option<SocketAddr>,
    pub body: Body,
}

/// Named as Chromium names it, since clients and tests look for those names.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("net::ERR_{0}")]
pub struct NetError(pub &'static str);

impl NetError {
    pub const ABORTED: NetError = NetError("ABORTED");
    pub const FAILED: NetError = NetError("FAILED");
    /// The network thread was stopped, as it is before a fork.
    pub const STOPPED: NetError = NetError("NETWORK_CHANGED");

    pub(crate) fn from_cause(error: &(dyn Error + 'static)) -> NetError {
        let causes = std::iter::successors(Some(error), |&cause| match cause.downcast_ref::<std::io::Error>() {
            Some(io) => io.get_ref().map(|inner| inner as &dyn Error),
            None => cause.source(),
        });
        NetError(causes.filter_map(name_cause).next().unwrap_or("FAILED"))
    }
}

fn name_cause(cause: &(dyn Error + 'static)) -> Option<&'static str> {
    if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
        return Some(if matches!(tls, rustls::Error::InvalidCertificate(_)) {
            "CERT_AUTHORITY_INVALID"
        } else {
            "SSL_PROTOCOL_ERROR"
        });
    }
    if let Some(http) = cause.downcast_ref::<hyper::Error>() {
        return (http.is_incomplete_message().then_some("EMPTY_RESPONSE"))
            .or(http.is_parse().then_some("INVALID_HTTP_RESPONSE"));
    }
    match cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind) {
        Some(ErrorKind::ConnectionRefused) => Some("CONNECTION_REFUSED"),
        Some(ErrorKind::ConnectionReset | ErrorKind::BrokenPipe) => Some("CONNECTION_RESET"),
        Some(ErrorKind::UnexpectedEof) => Some("CONNECTION_CLOSED"),
        Some(ErrorKind::TimedOut) => Some("CONNECTION_TIMED_OUT"),
        Some(ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable) => Some("ADDRESS_UNREACHABLE"),
        // hyper-util's connector has no public error type.
        _ => cause.to_string().starts_with("dns error").then_some("NAME_NOT_RESOLVED"),
    }
}

type Chunk = Result<Option<Bytes>, NetError>;

pub struct Body(Source);

enum Source {
    Whole(Option<Bytes>),
    Arriving(mpsc::Receiver<Chunk>),
}

impl From<Bytes> for Body {
    fn from(bytes: Bytes) -> Body {
        Body(Source::Whole(Some(bytes).filter(|bytes| !bytes.is_empty())))
    }
}

impl Body {
    /// A body whose chunks come from another thread, which ends it with `Ok(None)`.
    pub fn channel() -> (mpsc::Sender<Chunk>, Body) {
        let (chunks, arriving) = mpsc::channel(BUFFERED_CHUNKS);
        (chunks, Body(Source::Arriving(arriving)))
    }

    /// The next chunk, or `None` at the end.
    pub async fn next(&mut self) -> Chunk {
        let chunk = match &mut self.0 {
            Source::Whole(bytes) => bytes.take(),
            Source::Arriving(chunks) => chunks.recv().await.unwrap_or(Err(NetError::STOPPED))?,
        };
        if chunk.is_none() {
            self.0 = Source::Whole(None);
        }
        Ok(chunk)
    }
}

/// Sends a request as it is, and resolves once the response's headers have come. If the network thread is stopped
/// before then, a request that changes nothing is sent again when the future is next polled.
pub async fn send(request: Request) -> Result<Response, NetError> {
    loop {
        match send_once(request.clone()).await {
            Err(NetError::STOPPED) if request.method.is_safe() => {}
            outcome => return outcome,
        }
    }
}

async fn send_once(request: Request) -> Result<Response, NetError> {
    let outgoing = request.into_http()?;
    let (mut reply, replied) = oneshot::channel();
    let exchange = |pools: crate::thread::Pools| async move {
        let response = tokio::select! {
            response = pools.any_version.request(outgoing) => response,
            () = reply.closed() => return,
        };
        match response {
            Ok(response) => relay(response, reply).await,
            Err(error) => drop(reply.send(Err(NetError::from_cause(&error)))),
        }
    };
    crate::thread::spawn(exchange).map_err(|_| NetError("INSUFFICIENT_RESOURCES"))?;
    replied.await.unwrap_or(Err(NetError::STOPPED))
}

async fn relay(response: http::Response<hyper::body::Incoming>, reply: oneshot::Sender<Result<Response, NetError>>) {
    let (head, body) = response.into_parts();
    let status_text = match head.extensions.get::<ReasonPhrase>() {
        Some(reason) => String::from_utf8_lossy(reason.as_bytes()).into_owned(),
        None => head.status.canonical_reason().filter(|_| head.version < Version::HTTP_2).unwrap_or_default().into(),
    };
    let decoder = Decoder::for_response(&head.headers);
    let (chunks, arriving) = Body::channel();
    let _ = reply.send(Ok(Response {
        status: head.status,
        status_text,
        version: head.version,
        remote: head.extensions.get::<HttpInfo>().map(HttpInfo::remote_addr),
        headers: head.headers,
        body: arriving,
    }));
    let outcome = tokio::select! {
        outcome = relay_body(body, decoder, &chunks) => outcome,
        () = chunks.closed() => return,
    };
    let _ = chunks.send(outcome.map(|()| None)).await;
}

async fn relay_body(
    mut body: hyper::body::Incoming,
    mut decoder: Decoder,
    chunks: &mpsc::Sender<Chunk>,
) -> Result<(), NetError> {
    while let Some(frame) = body.frame().await {
        let mut encoded = frame.map_err(|error| NetError::from_cause(&error))?.into_data().unwrap_or_default();
        while !encoded.is_empty() {
            let decoded = decoder.step(&mut encoded)?;
            if !decoded.is_empty() {
                chunks.send(Ok(Some(decoded))).await.map_err(|_| NetError::ABORTED)?;
            }
        }
    }
    Ok(())
}
