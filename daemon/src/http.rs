//! Just enough HTTP to read one request. A full server would own the socket, which has to go to a fork untouched.

use std::io;
use std::ops::Deref;
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use http::{Request, StatusCode, header};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio::time::timeout;
use tungstenite::handshake::server::{create_response, write_response};

/// For the head, for the body and for the reply.
const TIME_LIMIT: Duration = Duration::from_secs(10);
const LINGER_LIMIT: Duration = Duration::from_secs(1);
const MAX_HEAD_BYTES: u64 = 64 << 10;
const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_HEADERS: usize = 100;

pub trait Stream: AsyncRead + AsyncWrite + AsFd + Unpin + 'static {
    /// Stops watching the socket, so that a fork's messages do not wake the supervisor.
    fn release(self) -> io::Result<OwnedFd>;
}

impl Stream for TcpStream {
    fn release(self) -> io::Result<OwnedFd> {
        self.into_std().map(Into::into)
    }
}

impl Stream for UnixStream {
    fn release(self) -> io::Result<OwnedFd> {
        self.into_std().map(Into::into)
    }
}

pub struct Reply {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: String,
}

impl Reply {
    pub fn text(status: StatusCode, text: impl std::fmt::Display) -> Reply {
        Reply { status, content_type: "text/plain; charset=utf-8", body: format!("{text}\n") }
    }

    pub fn json(status: StatusCode, json: &serde_json::Value) -> Reply {
        Reply { status, content_type: "application/json", body: format!("{json:#}\n") }
    }

    pub async fn send(self, mut stream: impl Stream) {
        let Reply { status, content_type, body } = self;
        let challenge = if status == StatusCode::UNAUTHORIZED { "WWW-Authenticate: Bearer\r\n" } else { "" };
        let headers = format!(
            "{challenge}Content-Type: {content_type}\r\nContent-Length: {}\r\nX-Content-Type-Options: nosniff",
            body.len()
        );
        let reply = format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n{body}");
        let _ = timeout(TIME_LIMIT, stream.write_all(reply.as_bytes())).await;
        let _ = stream.shutdown().await;
        // Unread bytes would turn the close into a reset, which can overtake the reply.
        let _ = timeout(LINGER_LIMIT, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
    }
}

pub struct Head {
    request: Request<()>,
    /// All that was read, of which the head has the first `length`.
    pub bytes: Vec<u8>,
    length: usize,
}

impl Deref for Head {
    type Target = Request<()>;

    fn deref(&self) -> &Request<()> {
        &self.request
    }
}

fn parse(bytes: &[u8]) -> anyhow::Result<Option<(Request<()>, usize)>> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(length) = head.parse(bytes)? else { return Ok(None) };
    let version = if head.version == Some(0) { http::Version::HTTP_10 } else { http::Version::HTTP_11 };
    let request =
        Request::builder().method(head.method.unwrap_or_default()).uri(head.path.unwrap_or_default()).version(version);
    let request = head.headers.iter().fold(request, |request, header| request.header(header.name, header.value));
    Ok(Some((request.body(())?, length)))
}

fn too_late(_: tokio::time::error::Elapsed) -> Reply {
    Reply::text(StatusCode::REQUEST_TIMEOUT, format!("The request did not come within {} s", TIME_LIMIT.as_secs()))
}

impl Head {
    pub async fn read(stream: &mut impl Stream) -> Result<Head, Reply> {
        let malformed = |error| Reply::text(StatusCode::BAD_REQUEST, format!("Malformed HTTP request: {error}"));
        let read = async {
            let (mut stream, mut bytes) = (stream.take(MAX_HEAD_BYTES), Vec::with_capacity(1024));
            while stream.read_buf(&mut bytes).await.is_ok_and(|count| count > 0) {
                if let Some((request, length)) = parse(&bytes).map_err(malformed)? {
                    return Ok(Head { request, bytes, length });
                }
            }
            Err(Reply::text(
                StatusCode::BAD_REQUEST,
                format!("The request's head did not end within {MAX_HEAD_BYTES} bytes"),
            ))
        };
        timeout(TIME_LIMIT, read).await.map_err(too_late)?
    }

    /// What the client sent after the head, as far as it has been read.
    pub fn surplus(&self) -> &[u8] {
        &self.bytes[self.length..]
    }

    pub async fn read_body(&self, stream: &mut impl Stream) -> Result<Vec<u8>, Reply> {
        let length =
            self.headers().get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse::<usize>().ok());
        let length =
            length.ok_or_else(|| Reply::text(StatusCode::LENGTH_REQUIRED, "The request needs a Content-Length"))?;
        if length > MAX_BODY_BYTES {
            return Err(Reply::text(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("A body may have {} MB", MAX_BODY_BYTES >> 20),
            ));
        }
        let mut body = Vec::new();
        let _ = timeout(TIME_LIMIT, self.surplus().chain(stream).take(length as u64).read_to_end(&mut body))
            .await
            .map_err(too_late)?;
        (body.len() == length)
            .then_some(body)
            .ok_or_else(|| Reply::text(StatusCode::BAD_REQUEST, "The body was cut short"))
    }

    /// Makes the stream a WebSocket.
    pub async fn accept_upgrade(&self, stream: &mut impl Stream) -> io::Result<()> {
        let mut answer = Vec::new();
        create_response(self).and_then(|response| write_response(&mut answer, &response)).map_err(io::Error::other)?;
        stream.write_all(&answer).await
    }

    /// To what the fork gets.
    pub fn add_header(&mut self, name: &str) {
        let end = self.bytes.len() - "\r\n".len();
        self.bytes.splice(end..end, format!("{name}: 1\r\n").into_bytes());
    }

    pub fn query(&self, key: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.uri().query().unwrap_or_default().as_bytes());
        pairs.find(|(own, _)| own == key).map(|(_, value)| value.into())
    }
}
