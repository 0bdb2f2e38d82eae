//! <https://html.spec.whatwg.org/#the-messageevent-interface>

use super::MessagePort;
use crate::browser::Frame;
use crate::dom::events::dispatch;
use crate::html::structured_clone::Serialized;
use crate::html::window_proxy::WindowProxy;
use crate::prelude::*;

#[derive(Trace, Clone)]
pub enum MessageSource {
    Window(Rc<Frame>),
    Other(Held<Object>),
}

impl FromJs for MessageSource {
    fn from_js(realm: Realm, value: Value) -> Result<MessageSource> {
        let is_source = tine_js::AnyGc::from_value(value).is_some();
        Held::from_js(realm, if is_source { value } else { Value::UNDEFINED }).map(MessageSource::Other)
    }
}

#[derive(Dictionary, Trace, Default)]
struct MessageEventInit {
    base: EventInit,
    #[member(default = Held::new(Value::NULL))]
    data: Held,
    origin: String,
    last_event_id: String,
    source: Nullable<MessageSource>,
    ports: Vec<Gc<MessagePort>>,
}

#[derive(Native)]
pub struct MessageEvent {
    base: Event,
    details: RefCell<MessageEventInit>,
    frozen_ports: RefCell<Option<Held<Object>>>,
}

impl MessageEvent {
    fn with_details(base: Event, details: MessageEventInit) -> MessageEvent {
        MessageEvent { base, details: RefCell::new(details), frozen_ports: RefCell::default() }
    }

    /// A message from a server.
    pub fn new(kind: &str, data: Value, origin: String, last_event_id: String) -> MessageEvent {
        let details = MessageEventInit { data: Held::new(data), origin, last_event_id, ..Default::default() };
        MessageEvent::with_details(Event::new(kind, EventInit::PLAIN), details)
    }

    /// What tells a shared worker of a new user.
    pub fn connection(realm: Realm, port: Gc<MessagePort>) -> MessageEvent {
        let source = Nullable(port.clone().to_js(realm).as_object().map(Held::new).map(MessageSource::Other));
        let details =
            MessageEventInit { data: Held::new(Value::string("")), source, ports: vec![port], ..Default::default() };
        MessageEvent::with_details(Event::new("connect", EventInit::PLAIN), details)
    }

    /// The type, the data and the ports of the event for a message.
    pub fn restore(realm: Realm, message: &Serialized) -> (&'static str, Held, Vec<Gc<MessagePort>>) {
        match message.restore_with_ports(realm) {
            Ok((data, ports)) => ("message", Held::new(data), ports),
            Err(_) => ("messageerror", Held::new(Value::NULL), Vec::new()),
        }
    }

    /// Restores a message in `realm`, and fires it at `target`.
    pub fn deliver<T: Native>(
        target: &Gc<T>,
        realm: Realm,
        message: &Serialized,
        origin: String,
        source: Option<MessageSource>,
    ) {
        let (kind, data, ports) = MessageEvent::restore(realm, message);
        let details = MessageEventInit { data, origin, source: Nullable(source), ports, ..Default::default() };
        dispatch(target, &Gc::new(MessageEvent::with_details(Event::new(kind, EventInit::PLAIN), details)));
    }
}

#[interface]
impl MessageEvent {
    #[constructor]
    fn construct(kind: &str, init: MessageEventInit) -> MessageEvent {
        MessageEvent::with_details(Event::untrusted(kind, init.base), init)
    }

    #[get]
    fn data(&self) -> Value {
        self.details.borrow().data.get()
    }

    #[get]
    fn origin(&self) -> String {
        self.details.borrow().origin.clone()
    }

    #[get]
    fn last_event_id(&self) -> String {
        self.details.borrow().last_event_id.clone()
    }

    #[get]
    fn source(&self) -> Option<Either<WindowProxy, Held<Object>>> {
        self.details.borrow().source.0.clone().map(|source| match source {
            MessageSource::Window(frame) => Either::Left(WindowProxy(frame)),
            MessageSource::Other(object) => Either::Right(object),
        })
    }

    #[get]
    fn ports(&self, realm: Realm) -> Object {
        let cached = self.frozen_ports.borrow().as_ref().map(Held::get).filter(|ports| ports.realm() == realm);
        let ports = cached.unwrap_or_else(|| Object::array(realm, self.details.borrow().ports.clone()).frozen());
        self.frozen_ports.replace(Some(Held::new(ports)));
        ports
    }

    fn init_message_event(
        &self,
        call: &Call,
        kind: &str,
        bubbles: Option<bool>,
        cancelable: Option<bool>,
    ) -> Result<()> {
        let text = |index| call.convert::<Option<String>>(index).map(Option::unwrap_or_default);
        let data = Held::new(call.convert::<Option<Value>>(3)?.unwrap_or(Value::NULL));
        let (origin, last_event_id, source) = (text(4)?, text(5)?, call.convert(6)?);
        let ports = call.convert::<Option<_>>(7)?.unwrap_or_default();
        if self.initialize(kind, bubbles, cancelable) {
            self.frozen_ports.take();
            self.details.replace(MessageEventInit {
                base: EventInit::PLAIN,
                data,
                origin,
                last_event_id,
                source,
                ports,
            });
        }
        Ok(())
    }
}

crate::dom::events::legacy_event!(MessageEvent);
