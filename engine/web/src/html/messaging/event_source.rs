//! <https://html.spec.whatwg.org/#server-sent-events>

use http::{HeaderValue, StatusCode, header};

use super::MessageEvent;
use crate::dom::events::dispatch;
use crate::event_loop::{self, Spawned};
use crate::fetch::{CacheMode, Destination, Request, Response};
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;

const DEFAULT_RETRY_MS: u64 = 3000;

#[derive(Dictionary)]
struct EventSourceInit {
    with_credentials: bool,
}

#[derive(Native)]
struct EventSource {
    base: EventTarget,
    realm: Held<Realm>,
    url: Url,
    with_credentials: bool,
    state: Cell<u16>,
    last_id: RefCell<String>,
    retry_ms: Cell<u64>,
    life: Cell<Option<Spawned>>,
}

/// The event that is being read.
#[derive(Default)]
struct Fields {
    kind: String,
    data: String,
}

impl EventSource {
    async fn live(this: Gc<Self>) {
        while this.state.get() != Self::CLOSED {
            let mut request = Request::new(this.url.clone(), Destination::EventSource);
            request =
                request.with_cross_origin(Some(if this.with_credentials { "use-credentials" } else { "anonymous" }));
            request.cache = CacheMode::NoStore;
            request.browser_headers.insert(header::ACCEPT, HeaderValue::from_static("text/event-stream"));
            let last_id = HeaderValue::try_from(this.last_id.borrow().clone()).ok().filter(|id| !id.is_empty());
            last_id.map(|id| request.browser_headers.insert("last-event-id", id));
            match GlobalScope::fetch(this.realm.get(), request).await {
                Ok(response)
                    if response.head.status != StatusCode::OK || response.head.essence() != "text/event-stream" =>
                {
                    this.state.set(Self::CLOSED);
                    Event::fire(&this, "error", EventInit::PLAIN);
                }
                outcome => {
                    let ending = async { EventSource::read(&this, outcome?).await }.await;
                    // A fork dials a template's stream again at once, and the page does not notice.
                    if ending == Err(tine_net::NetError::STOPPED) || this.state.get() == Self::CLOSED {
                        continue;
                    }
                    this.state.set(Self::CONNECTING);
                    Event::fire(&this, "error", EventInit::PLAIN);
                    event_loop::sleep(this.retry_ms.get() as f64).await;
                }
            }
        }
    }

    async fn read(this: &Gc<Self>, mut response: Response) -> Result<(), tine_net::NetError> {
        if this.state.replace(Self::OPEN) == Self::CONNECTING {
            Event::fire(this, "open", EventInit::PLAIN);
        }
        let origin = response.head.url.origin().ascii_serialization();
        let (mut line, mut fields, mut previous) = (Vec::new(), Fields::default(), 0);
        while let Some(chunk) = response.chunk().await? {
            for &byte in &chunk {
                match (std::mem::replace(&mut previous, byte), byte) {
                    (b'\r', b'\n') => {}
                    (_, b'\r' | b'\n') => {
                        let line = std::mem::take(&mut line);
                        EventSource::read_line(
                            this,
                            &encoding_rs::UTF_8.decode_with_bom_removal(&line).0,
                            &mut fields,
                            &origin,
                        );
                    }
                    _ => line.push(byte),
                }
            }
        }
        Ok(())
    }

    fn read_line(this: &Gc<Self>, line: &str, fields: &mut Fields, origin: &str) {
        let (name, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match name {
            "event" => fields.kind = value.into(),
            "data" => fields.data.extend([value, "\n"]),
            "id" if !value.contains('\0') => *this.last_id.borrow_mut() = value.into(),
            "retry" => this.retry_ms.set(value.parse().unwrap_or(this.retry_ms.get())),
            _ if line.is_empty() => {
                let Fields { kind, data } = std::mem::take(fields);
                let Some(data) = data.strip_suffix('\n').filter(|_| this.state.get() == Self::OPEN) else { return };
                let (kind, last_id) = (if kind.is_empty() { "message" } else { &kind }, this.last_id.borrow().clone());
                dispatch(this, &Gc::new(MessageEvent::new(kind, Value::string(data), origin.into(), last_id)));
            }
            _ => {}
        }
    }
}

#[interface]
impl EventSource {
    const CONNECTING: u16 = 0;
    const OPEN: u16 = 1;
    const CLOSED: u16 = 2;

    #[constructor]
    fn construct(realm: Realm, url: &str, init: EventSourceInit) -> Result<Gc<EventSource>> {
        let source = Gc::new(EventSource {
            base: EventTarget::default(),
            realm: Held::new(realm),
            url: GlobalScope::parse_url(realm, url)
                .ok_or_else(|| Throw::dom("SyntaxError", format!("The URL '{url}' is invalid.")))?,
            with_credentials: init.with_credentials,
            state: Cell::new(Self::CONNECTING),
            last_id: RefCell::default(),
            retry_ms: Cell::new(DEFAULT_RETRY_MS),
            life: Cell::default(),
        });
        source.life.set(Some(GlobalScope::of(realm).spawn(EventSource::live(source.clone()))));
        Ok(source)
    }

    fn close(&self) {
        self.state.set(Self::CLOSED);
        self.life.take().into_iter().for_each(Spawned::cancel);
    }
}

getters!(EventSource, |source| {
    url: source.url.as_str(),
    withCredentials: source.with_credentials,
    readyState: source.state.get(),
});

extend!(EventSource, |members| event_handlers(members, &["open", "message", "error"]));
