//! <https://playwright.dev/docs/api/class-websocketroute>: the client stands between a page's socket and its server.

use std::cell::OnceCell;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use http::header::{HeaderMap, SEC_WEBSOCKET_PROTOCOL};
use tine_net::{NetError, Socket, SocketEvent, SocketMessage};
use tine_web::fetch::Network;

use super::routes::Patterns;
use crate::prelude::*;

methods!(["BrowserContext", "Page"] {
    "setWebSocketInterceptionPatterns" => async |call: &Call, patterns: Patterns| Ok(call.shared().socket_routes.set(&patterns)),
});
methods!(["WebSocketRoute"] {
    "connect" => async |call: &Call, _: NoParams| Ok(call.subject::<SocketRoute>()?.connect()),
    "ensureOpened" => async |call: &Call, _: NoParams| {
        let route = call.subject::<SocketRoute>()?;
        Ok(if route.to_server.borrow().is_none() { route.open_alone() })
    },
    "sendToPage" => async |call: &Call, data: Data| {
        let route = call.subject::<SocketRoute>()?;
        route.open_alone();
        Ok(route.tell_page(SocketEvent::Message(data.into_message()?)))
    },
    "sendToServer" => async |call: &Call, data: Data| Ok(call.subject::<SocketRoute>()?.tell_server(data.into_message()?)),
    "closePage" => async |call: &Call, closure: Closure| Ok(call.subject::<SocketRoute>()?.close_page(closure)),
    "closeServer" => async |call: &Call, closure: Closure| Ok(call.subject::<SocketRoute>()?.close_server(closure)),
});

const NO_STATUS: u16 = 1005;
const ABNORMAL_CLOSURE: u16 = 1006;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    message: String,
    is_base64: bool,
}

impl Data {
    fn into_message(self) -> Result<SocketMessage> {
        if !self.is_base64 {
            return Ok(SocketMessage::Text(self.message));
        }
        Ok(SocketMessage::Binary(Binary::try_from(self.message).map_err(|_| "The message is not valid Base64")?.0))
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Closure {
    code: Option<u16>,
    reason: Option<String>,
    was_clean: bool,
}

impl From<Option<(u16, String)>> for Closure {
    fn from(cause: Option<(u16, String)>) -> Closure {
        let (code, reason) = cause.unzip();
        Closure { code, reason, was_clean: true }
    }
}

struct SocketRoute {
    guid: OnceCell<Guid>,
    page: Rc<Page>,
    /// With the scheme `http` or `https`.
    url: Url,
    headers: HeaderMap,
    /// `None` once the page's side has closed.
    to_page: RefCell<Option<UnboundedSender<SocketEvent>>>,
    to_server: RefCell<Option<UnboundedSender<SocketMessage>>>,
    is_open: Cell<bool>,
}

fn protocols(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    headers
        .get(SEC_WEBSOCKET_PROTOCOL)
        .and_then(|list| list.to_str().ok())
        .into_iter()
        .flat_map(|list| list.split(", "))
}

/// Gives the page's end of a socket that the client may have a handler for.
pub(super) fn intercept(page: &Rc<Page>, url: &Url, headers: &HeaderMap) -> Option<Socket> {
    let address = Url::parse(&url.as_str().replacen("http", "ws", 1)).ok()?;
    let (own, context) = (PageState::of(page), ContextState::of(&page.context));
    let owner = [&**own, &**context].into_iter().find(|owner| owner.socket_routes.may_match(&address))?.guid();
    let ((outgoing, from_page), (to_page, events)) = (unbounded(), unbounded());
    let (guid, to_server, is_open) = Default::default();
    let (page, url, to_page) = (page.clone(), url.clone(), RefCell::new(Some(to_page)));
    let route = Rc::new(SocketRoute { guid, page, url, headers: headers.clone(), to_page, to_server, is_open });
    let initializer = json!({ "url": address, "protocols": protocols(headers).collect::<Vec<_>>() });
    // It outlives its page, to tell the client of its end.
    let guid = route.guid.get_or_init(|| context.guid().create("WebSocketRoute", route.clone(), initializer));
    owner.emit("webSocketRoute", json!({ "webSocketRoute": guid }));
    event_loop::spawn(route.listen_to_page(from_page));
    Some(Socket { outgoing, events })
}

impl SocketRoute {
    fn emit(&self, event: &str, params: Json) {
        self.guid.get().inspect(|guid| guid.emit(event, params));
    }

    /// `side` is `Page` or `Server`. Gives the size of a message that has data.
    fn report(&self, side: &str, message: SocketMessage) -> usize {
        let (size, event, params) = match message {
            SocketMessage::Text(text) => (text.len(), "messageFrom", json!({ "message": text, "isBase64": false })),
            SocketMessage::Binary(bytes) => {
                (bytes.len(), "messageFrom", json!({ "message": Binary(bytes), "isBase64": true }))
            }
            SocketMessage::Close(cause) => (0, "close", json!(Closure::from(cause))),
        };
        self.emit(&format!("{event}{side}"), params);
        size
    }

    fn tell_page(&self, event: SocketEvent) {
        self.to_page.borrow().as_ref().map(|page| page.unbounded_send(event));
    }

    fn tell_server(&self, message: SocketMessage) {
        self.to_server.borrow().as_ref().map(|server| server.unbounded_send(message));
    }

    fn open(&self, headers: HeaderMap) {
        if !self.is_open.replace(true) {
            self.tell_page(SocketEvent::Opened(headers));
        }
    }

    /// As a server would that takes the page's first protocol.
    fn open_alone(&self) {
        let first = protocols(&self.headers).next().and_then(|protocol| protocol.try_into().ok());
        self.open(first.into_iter().map(|protocol| (SEC_WEBSOCKET_PROTOCOL, protocol)).collect());
    }

    async fn listen_to_page(self: Rc<Self>, mut messages: UnboundedReceiver<SocketMessage>) {
        while let Some(message) = messages.next().await {
            self.tell_page(SocketEvent::Sent(self.report("Page", message)));
        }
        // Its document has ended, unless the client has closed it.
        if self.to_page.take().is_some() {
            ["Page", "Server"].into_iter().for_each(|side| _ = self.report(side, SocketMessage::Close(None)));
            self.to_server.take();
        }
    }

    fn connect(self: Rc<Self>) {
        let network = Network::of(&self.page.context);
        let mut server =
            network.client(&self.page.emulation.borrow()).open_socket(self.url.clone(), self.headers.clone());
        self.to_server.replace(Some(server.outgoing));
        event_loop::spawn(async move {
            let closure = loop {
                match server.events.next().await {
                    Some(SocketEvent::Opened(headers)) => self.open(headers),
                    Some(SocketEvent::Sent(_)) => {}
                    Some(SocketEvent::Message(SocketMessage::Close(cause))) => {
                        break cause.or(Some((NO_STATUS, String::new()))).into();
                    }
                    Some(SocketEvent::Message(message)) => _ = self.report("Server", message),
                    _ => break Closure { code: Some(ABNORMAL_CLOSURE), reason: Some(String::new()), was_clean: false },
                }
            };
            self.to_server.take().inspect(|_| self.emit("closeServer", json!(closure)));
        });
    }

    fn close_page(&self, closure: Closure) {
        let cause = (closure.code.unwrap_or(0), closure.reason.clone().unwrap_or_default());
        let clean = SocketEvent::Message(SocketMessage::Close(Some(cause)));
        self.tell_page(if closure.was_clean { clean } else { SocketEvent::Failed(NetError("CONNECTION_CLOSED")) });
        self.to_page.take().inspect(|_| self.emit("closePage", json!(closure)));
    }

    fn close_server(&self, closure: Closure) {
        if self.to_server.borrow().is_none() && self.to_page.borrow().is_some() {
            return self.emit("closeServer", json!(closure));
        }
        self.tell_server(SocketMessage::Close(closure.code.map(|code| (code, closure.reason.unwrap_or_default()))));
    }
}
