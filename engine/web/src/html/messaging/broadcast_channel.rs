//! <https://html.spec.whatwg.org/#broadcasting-to-other-browsing-contexts>

use super::MessageEvent;
use crate::html::event_handlers::event_handlers;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

/// The open channels of a context, oldest first.
#[derive(Default)]
struct Channels(RefCell<Vec<Gc<BroadcastChannel>>>);

#[derive(Native)]
struct BroadcastChannel {
    base: EventTarget,
    name: String,
    realm: Held<Realm>,
    is_closed: Cell<bool>,
}

impl BroadcastChannel {
    fn scope(&self) -> Gc<GlobalScope> {
        GlobalScope::of(self.realm.get())
    }

    fn open_channels(&self) -> Rc<Channels> {
        let channels = self.scope().context.state.get::<Channels>();
        channels.0.borrow_mut().retain(|channel| !channel.is_closed.get() && channel.scope().is_active());
        channels
    }
}

#[interface]
impl BroadcastChannel {
    #[constructor]
    fn construct(realm: Realm, name: String) -> Gc<BroadcastChannel> {
        let channel = Gc::new(BroadcastChannel {
            base: EventTarget::default(),
            name,
            realm: Held::new(realm),
            is_closed: Cell::new(false),
        });
        channel.open_channels().0.borrow_mut().push(channel.clone());
        channel
    }

    #[get]
    fn name(&self) -> &str {
        &self.name
    }

    fn post_message(this: Gc<Self>, realm: Realm, message: Value) -> Result<()> {
        if this.is_closed.get() {
            return Err(Throw::dom("InvalidStateError", "Channel is closed"));
        }
        let (message, scope) = (Rc::new(Serialized::new(realm, message)?), this.scope());
        let hears = |other: &&Gc<BroadcastChannel>| {
            **other != this && other.name == this.name && other.scope().origin == scope.origin
        };
        for channel in this.open_channels().0.borrow().iter().filter(hears).filter(|_| scope.is_active()).cloned() {
            let (message, origin) = (message.clone(), scope.origin.ascii_serialization());
            channel.scope().queue_task(move || {
                if !channel.is_closed.get() {
                    MessageEvent::deliver(&channel, channel.realm.get(), &message, origin, None);
                }
            });
        }
        Ok(())
    }

    fn close(&self) {
        self.is_closed.set(true);
    }
}

extend!(BroadcastChannel, |members| event_handlers(members, &["message", "messageerror"]));
