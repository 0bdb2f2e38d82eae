//! Just enough HTTP to read one request. A full server would own the socket, which has to go to a fork untouched.

use std::time::Duration;

use http::{Request, StatusCode};
use tine_template::MAX_MESSAGE;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

const HEAD_TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_HEADERS: usize = 100;

pub struct Reply {
    status: StatusCode,
    content_type: &'static str,
    body: String,
}

impl Reply {
    pub fn text(status: StatusCode, text: impl std::fmt::Display) -> Reply {
        Reply { status, content_type: "text/plain; charset=utf-8", body: format!("{text}\n") }
    }

    pub fn json(json: &serde_json::Value) -> Reply {
        Reply { status: StatusCode::OK, content_type: "application/json", body: format!("{json:#}\n") }
    }

    pub async fn send(self, stream: &mut (impl AsyncWrite + Unpin)) {
        let Reply { status, content_type, body } = self;
        let headers = format!(
            "Content-Type: {content_type}\r\nContent-Length: {}\r\nX-Content-Type-Options: nosniff",
            body.len()
        );
        let _ = stream
            .write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n{body}").as_bytes())
            .await;
    }
}

fn parse(bytes: &[u8]) -> Result<Option<Request<()>>, Box<dyn std::error::Error>> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    if head.parse(bytes)?.is_partial() {
        return Ok(None);
    }
    let request = Request::builder().method(head.method.unwrap_or_default()).uri(head.path.unwrap_or_default());
    Ok(Some(head.headers.iter().fold(request, |request, header| request.header(header.name, header.value)).body(())?))
}

/// The body of the result is all that was read.
pub async fn read_request(stream: &mut (impl AsyncRead + Unpin)) -> Result<Request<Vec<u8>>, Reply> {
    let read = async {
        let (mut stream, mut bytes) = (stream.take(MAX_MESSAGE as u64), Vec::with_capacity(1024));
        while stream.read_buf(&mut bytes).await.is_ok_and(|count| count > 0) {
            match parse(&bytes) {
                Ok(Some(request)) => return Ok(request.map(|()| bytes)),
                Ok(None) => {}
                Err(error) => {
                    return Err(Reply::text(StatusCode::BAD_REQUEST, format!("Malformed HTTP request: {error}")));
                }
            }
        }
        Err(Reply::text(StatusCode::BAD_REQUEST, format!("The request's head did not end within {MAX_MESSAGE} bytes")))
    };
    let late =
        |_| Reply::text(StatusCode::REQUEST_TIMEOUT, format!("No request came within {} s", HEAD_TIME_LIMIT.as_secs()));
    tokio::time::timeout(HEAD_TIME_LIMIT, read).await.map_err(late)?
}
