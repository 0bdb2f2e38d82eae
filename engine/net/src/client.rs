//! Pools of connections, and how each is dialled.

use std::collections::HashMap;
use std::error::Error;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

use bytes::Bytes;
use futures::future::BoxFuture;
use http::Uri;
use http_body_util::Full;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::Semaphore;
use tokio_util::either::Either;
use tower_service::Service;
use url::{Origin, Url};

use crate::Proxy;

/// As in Chromium. Development servers drop connections when hundreds come at once.
const MAX_PLAIN_CONNECTIONS: usize = 6;

pub(crate) type Pool = hyper_util::client::legacy::Client<HttpsConnector<Dialler>, Full<Bytes>>;

/// It outlives a stop of the network thread, after which it finds its connections closed.
pub struct Client {
    pub(crate) any_version: Pool,
    /// For upgrades, which HTTP/2 does not have.
    pub(crate) http1: Pool,
    pub(crate) proxy: Option<Arc<Proxy>>,
    turns: Mutex<HashMap<Origin, Arc<Semaphore>>>,
}

impl Client {
    pub fn new(proxy: Option<Arc<Proxy>>, ignores_certificate_errors: bool) -> Client {
        let config = crate::tls::config(ignores_certificate_errors);
        let tls = || HttpsConnectorBuilder::new().with_tls_config(config.clone()).https_or_http();
        let dialler = |always_tunnels| Dialler { proxy: proxy.clone(), always_tunnels };
        let mut builder = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
        builder.http1_title_case_headers(true).http1_max_headers(1000);
        builder.http1_allow_spaces_after_header_name_in_responses(true).http1_ignore_invalid_headers_in_responses(true);
        Client {
            any_version: builder.build(tls().enable_all_versions().wrap_connector(dialler(false))),
            http1: builder.build(tls().enable_http1().wrap_connector(dialler(true))),
            proxy,
            turns: Mutex::default(),
        }
    }

    /// What a request must wait for. With TLS, all requests may turn out to share one HTTP/2 connection.
    pub(crate) fn turns_for(&self, url: &Url) -> Option<Arc<Semaphore>> {
        let mut turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || Arc::new(Semaphore::new(MAX_PLAIN_CONNECTIONS));
        (url.scheme() == "http").then(|| turns.entry(url.origin()).or_insert_with(new).clone())
    }
}

#[derive(Clone)]
pub(crate) struct Dialler {
    proxy: Option<Arc<Proxy>>,
    always_tunnels: bool,
}

pub(crate) struct Stream {
    pub socket: TokioIo<Either<TcpStream, UnixStream>>,
    /// Whether it ends at a proxy, which needs each request's whole URL.
    pub is_forwarded: bool,
}

impl Stream {
    pub fn over_tcp(tcp: TokioIo<TcpStream>, is_forwarded: bool) -> Stream {
        Stream { socket: TokioIo::new(Either::Left(tcp.into_inner())), is_forwarded }
    }
}

impl Service<Uri> for Dialler {
    type Response = Stream;
    type Error = Box<dyn Error + Send + Sync>;
    type Future = BoxFuture<'static, Result<Stream, Self::Error>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        let Dialler { proxy, always_tunnels } = self.clone();
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        Box::pin(async move {
            let url = Url::parse(&target.to_string())?;
            if let Some(proxy) = proxy.filter(|proxy| proxy.serves(&url)) {
                return Ok(proxy.dial(tcp, target, always_tunnels).await?);
            }
            if let Some(tunnel) = crate::exposure::dial(&url).await {
                return Ok(Stream { socket: TokioIo::new(Either::Right(tunnel?)), is_forwarded: false });
            }
            // Browsers resolve these themselves: <https://www.rfc-editor.org/rfc/rfc6761#section-6.3>
            let target = match url.domain().filter(|domain| domain.ends_with(".localhost")) {
                Some(_) => format!("http://localhost:{}", url.port_or_known_default().unwrap_or_default()).parse()?,
                None => target,
            };
            Ok(Stream::over_tcp(tcp.call(target).await?, false))
        })
    }
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        match self.socket.inner() {
            Either::Left(tcp) => tcp.connected().proxy(self.is_forwarded),
            Either::Right(_) => Connected::new(),
        }
    }
}

impl Read for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: ReadBufCursor) -> Poll<std::io::Result<()>> {
        let read = Pin::new(&mut self.socket).poll_read(context, buffer);
        // A server that answers in several writes, as Python's do, would wait 40 ms for a delayed acknowledgement.
        // The kernel keeps turning the delay on again, so this sends the one that is due.
        if let (Poll::Ready(Ok(())), Either::Left(tcp)) = (&read, self.socket.inner()) {
            let _ = tcp.set_quickack(true);
        }
        read
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<std::io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<std::io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<std::io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
