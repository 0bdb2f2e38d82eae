//! <https://www.rfc-editor.org/rfc/rfc6455>

use bytes::Bytes;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{SinkExt, StreamExt};
use http::header::{self, HeaderMap, HeaderValue};
use http::{Method, StatusCode};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio_tungstenite::WebSocketStream;
use tungstenite::handshake::{client::generate_key, derive_accept_key};
use tungstenite::protocol::{CloseFrame, Role};
use url::Url;

use crate::client::Pool;
use crate::{Client, NetError, Request};

#[derive(Clone, Debug)]
pub enum SocketMessage {
    Text(String),
    Binary(Bytes),
    /// With its code and reason, if it has any.
    Close(Option<(u16, String)>),
}

#[derive(Debug)]
pub enum SocketEvent {
    /// With the headers of the server's answer.
    Opened(HeaderMap),
    Message(SocketMessage),
    /// This many bytes of text and binary messages have gone out.
    Sent(usize),
    Failed(NetError),
}

/// Dropping `outgoing` drops the connection. `events` ends with neither a close nor a failure only if the network
/// thread was stopped.
pub struct Socket {
    pub outgoing: UnboundedSender<SocketMessage>,
    pub events: UnboundedReceiver<SocketEvent>,
}

impl Client {
    /// `url` has the scheme `http` or `https`.
    pub fn open_socket(&self, url: Url, headers: HeaderMap) -> Socket {
        let ((outgoing, to_send), (report, events)) = (unbounded(), unbounded());
        let (failed, pool) = (report.clone(), self.http1.clone());
        let converse = async move {
            let outcome = async { relay(shake_hands(&pool, url, headers, &report).await?, to_send, &report).await };
            outcome.await.unwrap_or_else(|error| drop(report.unbounded_send(SocketEvent::Failed(error))));
        };
        if let Err(error) = crate::thread::spawn(converse) {
            let _ = failed.unbounded_send(SocketEvent::Failed(error));
        }
        Socket { outgoing, events }
    }
}

type Stream = WebSocketStream<TokioIo<Upgraded>>;

async fn shake_hands(
    pool: &Pool,
    url: Url,
    mut headers: HeaderMap,
    report: &UnboundedSender<SocketEvent>,
) -> Result<Stream, NetError> {
    let key = generate_key();
    headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
    headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
    headers.insert(header::SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13"));
    headers.insert(header::SEC_WEBSOCKET_KEY, key.parse().map_err(|_| NetError::FAILED)?);
    let request = Request { method: Method::GET, url, headers, body: None }.into_http()?;
    let response = pool.request(request).await.map_err(|error| NetError::from_cause(&error))?;
    let accept = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
    if response.status() != StatusCode::SWITCHING_PROTOCOLS
        || accept.is_none_or(|accept| *accept != derive_accept_key(key.as_bytes()))
    {
        return Err(NetError("INVALID_RESPONSE"));
    }
    let _ = report.unbounded_send(SocketEvent::Opened(response.headers().clone()));
    let upgraded = hyper::upgrade::on(response).await.map_err(|error| NetError::from_cause(&error))?;
    Ok(WebSocketStream::from_raw_socket(TokioIo::new(upgraded), Role::Client, None).await)
}

fn name_failure(error: tungstenite::Error) -> NetError {
    use tungstenite::Error;
    use tungstenite::error::ProtocolError::{ResetWithoutClosingHandshake, SendAfterClosing};
    match error {
        Error::Io(_) | Error::ConnectionClosed | Error::AlreadyClosed => NetError::CLOSED,
        Error::Protocol(ResetWithoutClosingHandshake | SendAfterClosing) => NetError::CLOSED,
        _ => NetError::SOCKET_PROTOCOL,
    }
}

async fn relay(
    mut stream: Stream,
    mut to_send: UnboundedReceiver<SocketMessage>,
    report: &UnboundedSender<SocketEvent>,
) -> Result<(), NetError> {
    use tungstenite::Message;
    loop {
        let event = tokio::select! {
            message = to_send.next() => {
                let (size, message) = match message.ok_or(NetError::ABORTED)? {
                    SocketMessage::Text(text) => (text.len(), Message::text(text)),
                    SocketMessage::Binary(bytes) => (bytes.len(), Message::Binary(bytes)),
                    SocketMessage::Close(cause) => (0, Message::Close(cause.map(|(code, reason)| CloseFrame { code: code.into(), reason: reason.into() }))),
                };
                stream.send(message).await.map_err(name_failure)?;
                SocketEvent::Sent(size)
            }
            message = stream.next() => SocketEvent::Message(match message.ok_or(NetError::CLOSED)?.map_err(name_failure)? {
                Message::Text(text) => SocketMessage::Text(text.as_str().into()),
                Message::Binary(bytes) => SocketMessage::Binary(bytes),
                Message::Close(frame) => {
                    let _ = stream.flush().await;
                    SocketMessage::Close(frame.map(|frame| (frame.code.into(), frame.reason.as_str().into())))
                }
                _ => continue,
            }),
        };
        let is_last = matches!(event, SocketEvent::Message(SocketMessage::Close(_)));
        if report.unbounded_send(event).is_err() || is_last {
            return Ok(());
        }
    }
}
