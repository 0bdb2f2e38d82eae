//! Answers one client: with a fork, or over plain HTTP.

use std::os::fd::AsFd;

use http::{Method, Request, StatusCode, header};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::http::{Reply, read_request};
use crate::templates::Templates;

pub async fn answer(mut stream: impl AsyncRead + AsyncWrite + AsFd + Unpin, is_tcp: bool, templates: &Templates) {
    let route = async {
        let request = read_request(&mut stream).await?;
        crate::access::check(request.headers(), is_tcp)?;
        if request.method() != Method::GET {
            return Err(Reply::text(StatusCode::METHOD_NOT_ALLOWED, "Only GET is supported"));
        }
        if !request.headers().contains_key(header::UPGRADE) {
            return Err(describe(&request, templates));
        }
        hand_over(&stream, &request, templates).await
    };
    if let Err(reply) = route.await {
        reply.send(&mut stream).await;
    }
}

fn not_found(request: &Request<Vec<u8>>) -> Reply {
    Reply::text(
        StatusCode::NOT_FOUND,
        format!("Nothing is served at {}. CDP clients connect to /", request.uri().path()),
    )
}

async fn hand_over(stream: &impl AsFd, request: &Request<Vec<u8>>, templates: &Templates) -> Result<(), Reply> {
    if request.uri().path() != "/" {
        return Err(not_found(request));
    }
    let mut head = Request::new(());
    *head.headers_mut() = request.headers().clone();
    tungstenite::handshake::server::create_response(&head)
        .map_err(|error| Reply::text(StatusCode::BAD_REQUEST, error))?;

    let mut query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let template = match query.find(|(key, _)| key == "profile") {
        Some((_, name)) => templates.named(&name).map_err(|error| Reply::text(StatusCode::NOT_FOUND, error))?,
        None => templates.all().await.map_err(unavailable)?,
    };
    template.hand_over(stream.as_fd(), request.body()).await.map_err(unavailable)
}

fn unavailable(error: anyhow::Error) -> Reply {
    Reply::text(StatusCode::SERVICE_UNAVAILABLE, format!("{error:#}"))
}

fn describe(request: &Request<Vec<u8>>, templates: &Templates) -> Reply {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
    match request.uri().path().trim_end_matches('/') {
        "/json/version" => Reply::json(&json!({
            "Browser": tine_cdp::PRODUCT,
            "Protocol-Version": tine_cdp::PROTOCOL_VERSION,
            "User-Agent": tine_cdp::USER_AGENT,
            "webSocketDebuggerUrl": format!("ws://{host}/"),
        })),
        "/json" | "/json/list" => {
            let pages = templates.pages().map(|(profile, page)| {
                let endpoint = format!("ws://{host}/?profile={profile}");
                json!({ "id": page.id, "type": "page", "title": page.title, "url": page.url, "webSocketDebuggerUrl": endpoint })
            });
            Reply::json(&pages.collect())
        }
        "/healthz" => Reply::text(StatusCode::OK, "ready"),
        _ => not_found(request),
    }
}
