//! <https://html.spec.whatwg.org/#broadcasting-to-other-browsing-contexts>

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use url::Origin;

use super::MessageEvent;
use crate::browser::Id;
use crate::event_loop::{self, locked};
use crate::html::event_handlers::event_handlers;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::workers::WorkerGlobalScope;

/// Takes the messages for all channels of a window or worker, so that they keep their order.
type Inbox = UnboundedSender<(Id, Arc<Serialized>)>;

struct Address {
    origin: Origin,
    name: String,
    inbox: Inbox,
    id: Id,
}

/// The open channels of a context, oldest first.
#[derive(Default)]
struct Addresses(Mutex<Vec<Address>>);

impl Addresses {
    fn open(&self) -> MutexGuard<'_, Vec<Address>> {
        let mut addresses = locked(&self.0);
        addresses.retain(|address| !address.inbox.is_closed());
        addresses
    }
}

type Channels = Rc<RefCell<HashMap<Id, (Gc<BroadcastChannel>, Held<Realm>)>>>;

#[derive(Native)]
#[native(hidden)]
struct Receiver {
    inbox: Inbox,
    open: Channels,
}

impl Receiver {
    fn of(scope: &GlobalScope) -> Gc<Receiver> {
        scope.attached("broadcasts", || {
            let ((inbox, mut messages), open) = (unbounded::<(Id, Arc<Serialized>)>(), Channels::default());
            let (channels, ended, origin) = (open.clone(), open.clone(), scope.origin.ascii_serialization());
            scope.spawn(async move {
                while let Some((id, message)) = messages.next().await {
                    let Some((channel, realm)) = channels.borrow().get(&id).cloned() else { continue };
                    MessageEvent::deliver(&channel, realm.get(), &message, origin.clone(), None);
                    event_loop::next_task().await;
                }
            });
            scope.on_end(move || drop(ended.take()));
            Receiver { inbox, open }
        })
    }
}

#[derive(Native)]
struct BroadcastChannel {
    base: EventTarget,
    name: String,
    scope: Gc<GlobalScope>,
    id: Id,
    is_closed: Cell<bool>,
}

impl BroadcastChannel {
    fn is_at(&self, address: &Address) -> bool {
        address.id == self.id && address.inbox.same_receiver(&Receiver::of(&self.scope).inbox)
    }
}

#[interface]
impl BroadcastChannel {
    #[constructor]
    fn construct(realm: Realm, name: String) -> Gc<BroadcastChannel> {
        let (scope, id) = (GlobalScope::of(realm), Id::next());
        let receiver = Receiver::of(&scope);
        let address = Address { origin: scope.origin.clone(), name: name.clone(), inbox: receiver.inbox.clone(), id };
        scope.context.shared.get::<Addresses>().open().push(address);
        let channel =
            Gc::new(BroadcastChannel { base: EventTarget::default(), name, scope, id, is_closed: Cell::new(false) });
        if channel.scope.is_active() {
            receiver.open.borrow_mut().insert(id, (channel.clone(), Held::new(realm)));
        }
        channel
    }

    #[get]
    fn name(&self) -> &str {
        &self.name
    }

    fn post_message(&self, realm: Realm, message: Value) -> Result<()> {
        if self.is_closed.get() {
            return Err(Throw::dom("InvalidStateError", "Channel is closed"));
        }
        let message = Arc::new(Serialized::new(realm, message)?);
        let may_send = self.scope.is_active()
            && !self.scope.cast::<WorkerGlobalScope>().is_some_and(|worker| worker.is_closing.get());
        for address in self.scope.context.shared.get::<Addresses>().open().iter() {
            if may_send && (&address.origin, &address.name) == (&self.scope.origin, &self.name) && !self.is_at(address)
            {
                let _ = address.inbox.unbounded_send((address.id, message.clone()));
            }
        }
        Ok(())
    }

    fn close(&self) {
        self.is_closed.set(true);
        Receiver::of(&self.scope).open.borrow_mut().remove(&self.id);
        self.scope.context.shared.get::<Addresses>().open().retain(|address| !self.is_at(address));
    }
}

extend!(BroadcastChannel, |members| event_handlers(members, &["message", "messageerror"]));
