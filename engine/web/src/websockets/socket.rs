use futures::StreamExt;
use futures::channel::mpsc::UnboundedSender;
use http::header::{self, HeaderMap, HeaderName};
use tine_js::BufferSource;
use tine_net::{CookieAccess, NetError, SocketEvent, SocketMessage};

use super::close_event::{CloseEvent, CloseEventInit};
use crate::browser::{self, BrowserEvent, Id, SocketActivity};
use crate::dom::events::dispatch;
use crate::event_loop::Gate;
use crate::event_loop::Spawned;
use crate::fetch::{Interceptor, Network};
use crate::file_api::{Blob, BlobData};
use crate::html::event_handlers::event_handlers;
use crate::html::messaging::MessageEvent;
use crate::prelude::*;
use crate::security::{csp, isolation, mixed_content};

const NO_STATUS: u16 = 1005;
const ABNORMAL_CLOSURE: u16 = 1006;
const MAX_REASON_BYTES: usize = 123;

#[derive(Native)]
struct WebSocket {
    base: EventTarget,
    id: Id,
    realm: Held<Realm>,
    /// With the scheme `http` or `https`.
    url: Url,
    state: Cell<u16>,
    protocol: RefCell<String>,
    gives_blobs: Cell<bool>,
    buffered: Cell<usize>,
    has_opened: Cell<bool>,
    has_sent: Cell<bool>,
    outgoing: RefCell<Option<UnboundedSender<SocketMessage>>>,
    life: Cell<Option<Spawned>>,
}

impl WebSocket {
    fn report(&self, activity: SocketActivity) {
        browser::emit(BrowserEvent::Socket { realm: self.realm.get(), id: self.id, activity });
    }

    fn cookie_access(&self) -> CookieAccess {
        let is_same_site = isolation::is_same_site(&GlobalScope::of(self.realm.get()).origin, &self.url);
        if is_same_site { CookieAccess::SameSiteRequest } else { CookieAccess::CrossSiteRequest }
    }

    fn handshake_headers(&self, protocols: &[String]) -> Result<HeaderMap, NetError> {
        let scope = GlobalScope::of(self.realm.get());
        let emulation = scope.emulation();
        let origin = scope.origin.ascii_serialization();
        let headers = [
            (header::ORIGIN, origin),
            (header::USER_AGENT, emulation.user_agent().into()),
            (header::COOKIE, scope.context.cookies.header_for(&self.url, self.cookie_access())),
            (header::SEC_WEBSOCKET_PROTOCOL, protocols.join(", ")),
        ];
        let headers = headers
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .filter_map(|(name, value)| Some((name, value.try_into().ok()?)));
        if emulation.is_offline { Err(NetError("INTERNET_DISCONNECTED")) } else { Ok(headers.collect()) }
    }

    /// Returns the server's closing code and reason.
    async fn converse(this: &Gc<Self>, protocols: &[String]) -> Result<Option<(u16, String)>, NetError> {
        let scope = GlobalScope::of(this.realm.get());
        if !csp::allows_socket(&scope, this.url().parse().map_err(|_| NetError("INVALID_URL"))?) {
            return Err(NetError("BLOCKED_BY_CSP"));
        }
        let mut dialling = Some(DIALLING.get().hold());
        crate::fetch::Embargo::of(&scope.context)
            .pass(&crate::fetch::Request::new(this.url.clone(), crate::fetch::Destination::Other))
            .await?;
        let _waits_for_the_server = crate::event_loop::fast_forward::forbid();
        // A fork dials a template's socket again, unnoticed, unless the page has said something on it.
        while !this.has_sent.get() {
            let headers = this.handshake_headers(protocols)?;
            this.report(SocketActivity::Dialled { url: &this.url(), headers: &headers });
            let page = this.realm.get().global_native::<crate::html::Window>().and_then(|window| window.page());
            let routed =
                page.and_then(|page| (*page.state.get::<Interceptor>().dial.borrow())?(&page, &this.url, &headers));
            let mut socket = routed.unwrap_or_else(|| {
                Network::of(&scope.context).client(&scope.emulation()).open_socket(this.url.clone(), headers)
            });
            this.outgoing.replace(Some(socket.outgoing));
            while let Some(event) = socket.events.next().await {
                match event {
                    SocketEvent::Opened(headers) => {
                        dialling.take();
                        WebSocket::open(this, &headers, protocols)?
                    }
                    SocketEvent::Sent(size) => this.buffered.update(|buffered| buffered - size),
                    SocketEvent::Failed(error) => return Err(error),
                    SocketEvent::Message(SocketMessage::Close(cause)) => return Ok(cause),
                    SocketEvent::Message(message) => WebSocket::receive(this, message),
                }
            }
        }
        Err(NetError::CLOSED)
    }

    fn open(this: &Gc<Self>, headers: &HeaderMap, offered: &[String]) -> Result<(), NetError> {
        GlobalScope::of(this.realm.get()).context.cookies.receive_all(&this.url, headers, this.cookie_access());
        let chosen = headers.get(header::SEC_WEBSOCKET_PROTOCOL).and_then(|protocol| protocol.to_str().ok());
        if !chosen.map_or(offered.is_empty(), |chosen| offered.iter().any(|protocol| protocol == chosen)) {
            return Err(NetError("INVALID_RESPONSE"));
        }
        this.report(SocketActivity::Opened(headers));
        if this.state.get() == Self::CONNECTING {
            this.protocol.replace(chosen.unwrap_or_default().into());
            this.state.set(Self::OPEN);
            this.has_opened.set(true);
            Event::fire(this, "open", EventInit::PLAIN);
        }
        Ok(())
    }

    fn receive(this: &Gc<Self>, message: SocketMessage) {
        this.report(SocketActivity::Received(&message));
        let realm = this.realm.get();
        let data = match message {
            _ if this.state.get() != Self::OPEN => return,
            SocketMessage::Text(text) => Value::string(&text),
            SocketMessage::Binary(bytes) if this.gives_blobs.get() => {
                Blob { data: BlobData::new(bytes, "") }.to_js(realm)
            }
            SocketMessage::Binary(bytes) => Object::array_buffer(realm, &bytes).map_or(Value::NULL, Value::from),
            SocketMessage::Close(_) => return,
        };
        let origin = this.url.origin().ascii_serialization().replacen("http", "ws", 1);
        dispatch(this, &Gc::new(MessageEvent::new("message", data, origin, String::new())));
    }

    fn end(this: &Gc<Self>, outcome: Result<Option<(u16, String)>, NetError>) {
        this.state.set(Self::CLOSED);
        this.outgoing.take();
        // As in Chromium, it is no error that an open connection is lost.
        if let Err(error) = &outcome
            && (!this.has_opened.get() || *error == NetError::SOCKET_PROTOCOL)
        {
            this.report(SocketActivity::Failed(error));
            Event::fire(this, "error", EventInit::PLAIN);
        }
        this.report(SocketActivity::Closed);
        let was_clean = outcome.is_ok();
        let (code, reason) =
            outcome.ok().flatten().unwrap_or((if was_clean { NO_STATUS } else { ABNORMAL_CLOSURE }, String::new()));
        let cause = CloseEventInit { was_clean, code, reason, ..Default::default() };
        dispatch(this, &Gc::new(CloseEvent { base: Event::new("close", EventInit::PLAIN), cause }));
    }

    fn transmit(&self, message: SocketMessage) {
        self.has_sent.set(true);
        self.outgoing.borrow().iter().for_each(|outgoing| drop(outgoing.unbounded_send(message.clone())));
    }
}

#[interface]
impl WebSocket {
    const CONNECTING: u16 = 0;
    const OPEN: u16 = 1;
    const CLOSING: u16 = 2;
    const CLOSED: u16 = 3;

    #[constructor]
    fn construct(realm: Realm, text: &str, protocols: Option<Either<Vec<String>, String>>) -> Result<Gc<WebSocket>> {
        let url = GlobalScope::parse_url(realm, text)
            .filter(|url| matches!(url.scheme(), "ws" | "wss" | "http" | "https") && url.fragment().is_none());
        let mut url = url.ok_or_else(|| Throw::dom("SyntaxError", format!("The URL '{text}' is invalid.")))?;
        let _ = url.set_scheme(if url.scheme().ends_with("ss") || url.scheme() == "https" { "https" } else { "http" });
        mixed_content::secure_socket(&GlobalScope::of(realm).policies(), &mut url)?;
        let url = crate::fetch::Network::of(&GlobalScope::of(realm).context).strict_hosts.upgrade(&url).unwrap_or(url);
        let protocols = match protocols {
            Some(Either::Left(protocols)) => protocols,
            Some(Either::Right(protocol)) => vec![protocol],
            None => Vec::new(),
        };
        let is_bad = |(index, protocol): (usize, &String)| {
            HeaderName::try_from(protocol).is_err() || protocols[..index].contains(protocol)
        };
        if protocols.iter().enumerate().any(is_bad) {
            return Err(Throw::dom("SyntaxError", "A subprotocol is invalid or duplicated."));
        }
        let socket = Gc::new(WebSocket {
            base: EventTarget::default(),
            id: Id::next(),
            realm: Held::new(realm),
            url,
            state: Cell::new(Self::CONNECTING),
            protocol: RefCell::default(),
            gives_blobs: Cell::new(true),
            buffered: Cell::new(0),
            has_opened: Cell::new(false),
            has_sent: Cell::new(false),
            outgoing: RefCell::default(),
            life: Cell::default(),
        });
        let (scope, this, ended) = (GlobalScope::of(realm), socket.clone(), socket.downgrade());
        socket
            .life
            .set(Some(scope.spawn(async move { WebSocket::end(&this, WebSocket::converse(&this, &protocols).await) })));
        scope.on_end(move || ended.upgrade().into_iter().for_each(|socket| drop(socket.outgoing.take())));
        Ok(socket)
    }

    #[get]
    fn url(&self) -> String {
        self.url.as_str().replacen("http", "ws", 1)
    }

    #[get]
    fn binary_type(&self) -> &'static str {
        if self.gives_blobs.get() { "blob" } else { "arraybuffer" }
    }

    #[set]
    fn set_binary_type(&self, kind: &str) {
        self.gives_blobs.set(kind == "blob" || kind != "arraybuffer" && self.gives_blobs.get());
    }

    fn send(&self, data: Either<Gc<Blob>, Either<BufferSource, String>>) -> Result<()> {
        if self.state.get() == Self::CONNECTING {
            return Err(Throw::dom("InvalidStateError", "Still in CONNECTING state."));
        }
        let (size, message) = match data {
            Either::Left(blob) => (blob.data.bytes.len(), SocketMessage::Binary(blob.data.bytes.clone())),
            Either::Right(Either::Left(BufferSource(bytes))) => (bytes.len(), SocketMessage::Binary(bytes.into())),
            Either::Right(Either::Right(text)) => (text.len(), SocketMessage::Text(text)),
        };
        self.buffered.update(|buffered| buffered + size);
        if self.state.get() == Self::OPEN {
            self.report(SocketActivity::Sent(&message));
            self.transmit(message);
        }
        Ok(())
    }

    fn close(this: Gc<Self>, code: Option<u32>, reason: Option<String>) -> Result<()> {
        if code.is_some_and(|code| !matches!(code, 1000 | 3000..=4999)) {
            return Err(Throw::dom(
                "InvalidAccessError",
                "The close code must be either 1000, or between 3000 and 4999.",
            ));
        }
        if reason.as_ref().is_some_and(|reason| reason.len() > MAX_REASON_BYTES) {
            return Err(Throw::dom("SyntaxError", "The close reason must not be greater than 123 UTF-8 bytes."));
        }
        let code = code.or(reason.as_ref().map(|_| 1000));
        match this.state.replace(this.state.get().max(Self::CLOSING)) {
            Self::OPEN => {
                this.transmit(SocketMessage::Close(code.map(|code| (code as u16, reason.unwrap_or_default()))))
            }
            Self::CONNECTING => {
                this.life.take().into_iter().for_each(Spawned::cancel);
                GlobalScope::of(this.realm.get()).queue_task(move || WebSocket::end(&this, Err(NetError::ABORTED)));
            }
            _ => {}
        }
        Ok(())
    }
}

getters!(WebSocket, |socket| {
    readyState: socket.state.get(),
    bufferedAmount: socket.buffered.get(),
    extensions: "",
    protocol: String::clone(&socket.protocol.borrow()),
});

extend!(WebSocket, |members| event_handlers(members, &["open", "message", "error", "close"]));

static DIALLING: Local<Gate> = Local::new(Gate::default);

/// Is shut while a socket waits to open for the first time.
pub fn dialling() -> &'static Gate {
    DIALLING.get()
}
