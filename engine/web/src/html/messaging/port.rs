//! <https://html.spec.whatwg.org/#channel-messaging>

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};

use super::MessageEvent;
use crate::event_loop::{self, Spawned};
use crate::html::event_handlers::{event_handlers, handler_with_effect};
use crate::html::structured_clone::{Serialized, StructuredSerializeOptions};
use crate::prelude::*;

/// What makes a port one end of a channel. It can move to another thread.
pub struct PortEnds {
    pub outgoing: UnboundedSender<Serialized>,
    pub incoming: UnboundedReceiver<Serialized>,
}

impl PortEnds {
    pub fn entangled() -> [PortEnds; 2] {
        let ((to_first, first), (to_second, second)) = (unbounded(), unbounded());
        [PortEnds { outgoing: to_second, incoming: first }, PortEnds { outgoing: to_first, incoming: second }]
    }
}

/// The second argument of `postMessage`.
pub struct TransferArgument(pub Vec<Held<Object>>);

impl FromJs for TransferArgument {
    const OPTIONAL: bool = true;

    fn from_js(realm: Realm, value: Value) -> Result<TransferArgument> {
        let (Either::Left(transfer) | Either::Right(StructuredSerializeOptions { transfer })) =
            Either::from_js(realm, value)?;
        Ok(TransferArgument(transfer))
    }
}

#[derive(Native)]
pub struct MessagePort {
    base: EventTarget,
    realm: Held<Realm>,
    /// `None` once the port is closed or transferred.
    ends: RefCell<Option<PortEnds>>,
    receiving: Cell<Option<Spawned>>,
}

impl MessagePort {
    pub fn new(realm: Realm, ends: PortEnds) -> Gc<MessagePort> {
        Gc::new(MessagePort {
            base: EventTarget::default(),
            realm: Held::new(realm),
            ends: RefCell::new(Some(ends)),
            receiving: Cell::default(),
        })
    }

    pub(crate) fn is_transferable(&self) -> bool {
        self.ends.borrow().is_some()
    }

    pub(crate) fn take_ends(&self) -> PortEnds {
        self.receiving.take().into_iter().for_each(Spawned::cancel);
        self.ends.take().unwrap_or_else(|| PortEnds::entangled().into_iter().next().expect("two ends"))
    }

    async fn receive(this: Gc<MessagePort>) {
        let next = || {
            std::future::poll_fn(|context| {
                this.ends.borrow_mut().as_mut().map_or(None.into(), |ends| ends.incoming.poll_next_unpin(context))
            })
        };
        while let Some(message) = next().await {
            MessageEvent::deliver(&this, this.realm.get(), &message, String::new(), None);
            event_loop::next_task().await;
        }
    }
}

#[interface]
impl MessagePort {
    fn post_message(this: Gc<Self>, realm: Realm, message: Value, transfer: TransferArgument) -> Result<()> {
        if transfer
            .0
            .iter()
            .any(|object| Gc::<MessagePort>::from_value(object.get().value()).is_some_and(|port| port == this))
        {
            return Err(Throw::dom("DataCloneError", "A port cannot be sent through itself."));
        }
        let message = Serialized::with_transfer(realm, message, &transfer.0)?;
        if let Some(ends) = this.ends.borrow().as_ref() {
            let _ = ends.outgoing.unbounded_send(message);
        }
        Ok(())
    }

    pub fn start(this: Gc<Self>) {
        if this.receiving.get().is_none() {
            this.receiving.set(Some(GlobalScope::of(this.realm.get()).spawn(MessagePort::receive(this.clone()))));
        }
    }

    fn close(&self) {
        self.take_ends();
    }
}

extend!(MessagePort, |members| {
    handler_with_effect(members, "message", |port| MessagePort::start(port.upcast()));
    event_handlers(members, &["messageerror"]);
});

#[derive(Native)]
struct MessageChannel {
    first: Gc<MessagePort>,
    second: Gc<MessagePort>,
}

#[interface]
impl MessageChannel {
    #[constructor]
    fn construct(realm: Realm) -> MessageChannel {
        let [first, second] = PortEnds::entangled().map(|ends| MessagePort::new(realm, ends));
        MessageChannel { first, second }
    }

    #[get("port1")]
    fn first(&self) -> Gc<MessagePort> {
        self.first.clone()
    }

    #[get("port2")]
    fn second(&self) -> Gc<MessagePort> {
        self.second.clone()
    }
}
