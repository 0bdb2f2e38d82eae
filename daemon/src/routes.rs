//! Answers one client: with a fork, or over plain HTTP.

use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;
use std::time::Instant;

use http::{Method, StatusCode, header};
use serde_json::json;
use tine_playwright::adoption::BootName;
use tine_template::messages::{LESSON_HEADER, Notice};
use tokio::sync::SemaphorePermit;

use crate::access::{self, Peer};
use crate::connections::{Family, has_hung_up, say_goodbye};
use crate::http::{Head, Reply, Stream};
use crate::status::{self, Phase};
use crate::supervisor::Supervisor;
use crate::templates::{Slot, Templates};
use crate::{metrics, profile_routes};

pub fn answer(supervisor: Rc<Supervisor>, mut stream: impl Stream, peer: Peer) {
    tokio::task::spawn_local(async move {
        match route(&supervisor, &mut stream, &peer).await {
            Ok((slot, head)) => hand_over(&supervisor, &slot, stream, head, peer).await,
            Err(reply) => reply.send(stream).await,
        }
    });
}

/// Gives the template that is to serve a WebSocket, or else the reply.
async fn route(supervisor: &Supervisor, stream: &mut impl Stream, peer: &Peer) -> Result<(Rc<Slot>, Head), Reply> {
    let head = Head::read(stream).await?;
    let (path, templates) = (head.uri().path().trim_end_matches('/'), &supervisor.templates);
    // Probes have no token, and learn only the phase.
    if path == "/healthz" {
        let phase = supervisor.phase.get();
        return Err(Reply::text(
            if phase == Phase::Ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE },
            status::word(phase),
        ));
    }
    access::check(&head, peer, supervisor.token.as_ref())?;
    Err(match (head.method(), path.strip_prefix("/profiles/")) {
        (&Method::PUT, Some(name)) => profile_routes::define(templates, name, &head.read_body(stream).await?).await?,
        (&Method::DELETE, Some(name)) => profile_routes::remove(templates, name)?,
        (&Method::GET, _) if head.headers().contains_key(header::UPGRADE) => {
            return Ok(prefer_learned(templates, choose(supervisor, path, &head)?, head, peer));
        }
        (&Method::GET, _) => describe(supervisor, path, &head),
        _ => Reply::text(StatusCode::METHOD_NOT_ALLOWED, "Only GET is supported, and PUT and DELETE of /profiles/NAME"),
    })
}

fn not_found(head: &Head) -> Reply {
    let advice = "CDP clients open a WebSocket to /, and Playwright's connect() to /playwright";
    Reply::text(StatusCode::NOT_FOUND, format!("Nothing is served at {}. {advice}", head.uri().path()))
}

fn choose(supervisor: &Supervisor, path: &str, head: &Head) -> Result<Rc<Slot>, Reply> {
    let templates = &supervisor.templates;
    tungstenite::handshake::server::create_response(head)
        .map_err(|error| Reply::text(StatusCode::BAD_REQUEST, error))?;
    if !head.surplus().is_empty() {
        return Err(Reply::text(
            StatusCode::BAD_REQUEST,
            "A WebSocket client must wait for the answer to its handshake",
        ));
    }
    let profile = head.query("profile").map(|name| templates.named(&name)).transpose()?;
    if path.starts_with("/playwright") {
        tine_playwright::relay::admit(head)
            .map_err(|refusal| Reply::text(StatusCode::PRECONDITION_REQUIRED, refusal))?;
    }
    match path {
        "" if head.headers().contains_key(tine_playwright::relay::BROWSER_HEADER) => Err(Reply::text(
            StatusCode::BAD_REQUEST,
            "This path speaks CDP. Add /playwright to the endpoint, or use connectOverCDP()",
        )),
        "" => Ok(profile.unwrap_or_else(|| templates.all_pages.clone())),
        // This fork is a relay, which dials `/playwright/context` for each browser context.
        "/playwright" => Ok(templates.root.clone()),
        "/playwright/context" => Ok(profile.unwrap_or_else(|| templates.root.clone())),
        _ => Err(not_found(head)),
    }
}

/// A relay names the boot that its context is about to load, for which the daemon may have a template or want one.
fn prefer_learned(templates: &Templates, slot: Rc<Slot>, mut head: Head, peer: &Peer) -> (Rc<Slot>, Head) {
    let Some(learned) = &templates.learned else {
        head.add_header(tine_playwright::relay::NO_ADOPTION_HEADER);
        return (slot, head);
    };
    let name = head.query("boot").zip(head.query("origin")).filter(|_| matches!(peer, Peer::Fork(_)));
    let Some((digest, origin)) = name else { return (slot, head) };
    let (booted, wants_lesson) = learned.choose(&BootName { digest, origin });
    if wants_lesson {
        head.add_header(LESSON_HEADER);
    }
    (booted.unwrap_or(slot), head)
}

async fn take_place<'a>(supervisor: &'a Supervisor, peer: &'a Peer) -> Result<SemaphorePermit<'a>, String> {
    match peer {
        Peer::Fork(family) => family.admit(),
        _ if supervisor.phase.get() == Phase::Draining => Err("The daemon is draining".into()),
        _ => supervisor.connections.admit().await,
    }
}

async fn hand_over(supervisor: &Rc<Supervisor>, slot: &Slot, mut stream: impl Stream, head: Head, peer: Peer) {
    let arrival = Instant::now();
    let start = async {
        let (place, turn) = (take_place(supervisor, &peer).await?, Instant::now());
        if has_hung_up(&stream) {
            return Err("The client left before its turn".into());
        }
        slot.prepare().await.map_err(|failure| failure.message).map(|()| (place, turn))
    };
    let note_refusal = |reason: &str| {
        tracing::warn!(template = slot.name, reason, "refused a connection");
        supervisor.connections.note_refusal();
    };
    let (_place, turn) = match start.await.inspect_err(|reason| note_refusal(reason)) {
        Ok(started) => started,
        Err(reason) => return Reply::text(StatusCode::SERVICE_UNAVAILABLE, reason).send(stream).await,
    };
    // From here on a close frame can say what went wrong, at whatever moment a fork dies.
    let Ok(client) = head.accept_upgrade(&mut stream).await.and_then(|()| stream.release()) else { return };
    let fork = match slot.fork(client.as_fd(), head.bytes, turn).await {
        Ok(fork) => fork,
        Err(failure) => {
            note_refusal(&failure.message);
            return say_goodbye(client.into(), &failure.message);
        }
    };
    let fork = Rc::new(fork);
    let family = if let Peer::Fork(family) = &peer { family.clone() } else { Family::new(&fork) };
    let hear = |notice, socket| hear_fork(supervisor, &family, notice, socket);
    supervisor.connections.attend(&fork, client, arrival, hear).await;
    slot.last_used.set(Instant::now());
}

fn hear_fork(supervisor: &Rc<Supervisor>, family: &Rc<Family>, notice: Notice, socket: Option<OwnedFd>) {
    match (notice, socket) {
        (Notice::Loaded(load), _) => supervisor.templates.note_load(load),
        (notice @ Notice::Tunnel { .. }, Some(socket)) => family.pass_to_head(notice, socket),
        (Notice::Dial, Some(socket)) => {
            let socket = std::os::unix::net::UnixStream::from(socket);
            match socket.set_nonblocking(true).and_then(|()| tokio::net::UnixStream::from_std(socket)) {
                Ok(stream) => answer(supervisor.clone(), stream, Peer::Fork(family.clone())),
                Err(error) => tracing::warn!(%error, "cannot answer a fork"),
            }
        }
        _ => {}
    }
}

fn describe(supervisor: &Supervisor, path: &str, head: &Head) -> Reply {
    let host = head.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
    let endpoint = |profile: Option<&str>| {
        let (token, mut query) = (head.query("token"), url::form_urlencoded::Serializer::new(String::new()));
        query.extend_pairs(profile.map(|name| ("profile", name))).extend_pairs(token.map(|token| ("token", token)));
        format!("ws://{host}/?{}", query.finish()).trim_end_matches('?').to_owned()
    };
    let json = match path {
        "/json/version" => json!({
            "Browser": tine_cdp::PRODUCT,
            "Protocol-Version": tine_cdp::PROTOCOL_VERSION,
            "User-Agent": tine_cdp::USER_AGENT,
            "webSocketDebuggerUrl": endpoint(head.query("profile").as_deref()),
        }),
        "/json" | "/json/list" => {
            let pages = supervisor.templates.profiles().into_iter().flat_map(|slot| {
                let endpoint = endpoint(Some(&slot.name));
                slot.page_list().into_iter().map(move |page| {
                    json!({ "id": page.id, "type": "page", "title": page.title, "url": page.url, "webSocketDebuggerUrl": endpoint })
                })
            });
            pages.collect()
        }
        "/status" => json!(supervisor.status()),
        "/metrics" => {
            return Reply {
                status: StatusCode::OK,
                content_type: metrics::CONTENT_TYPE,
                body: metrics::render(&supervisor.status()),
            };
        }
        _ => return not_found(head),
    };
    Reply::json(StatusCode::OK, &json)
}
