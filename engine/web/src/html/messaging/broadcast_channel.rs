//! <https://html.spec.whatwg.org/#broadcasting-to-other-browsing-contexts>

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use url::Origin;

use super::MessageEvent;
use crate::event_loop::{self, Spawned};
use crate::html::event_handlers::event_handlers;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

type Inbox = UnboundedSender<Arc<Serialized>>;

/// The open channels of a context, oldest first.
#[derive(Default)]
struct Channels(Mutex<Vec<(Origin, String, Inbox)>>);

impl Channels {
    fn open(&self) -> MutexGuard<'_, Vec<(Origin, String, Inbox)>> {
        let mut channels = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        channels.retain(|(_, _, inbox)| !inbox.is_closed());
        channels
    }
}

#[derive(Native)]
struct BroadcastChannel {
    base: EventTarget,
    name: String,
    scope: Gc<GlobalScope>,
    inbox: Inbox,
    /// `None` once the channel is closed.
    receiving: Cell<Option<Spawned>>,
}

#[interface]
impl BroadcastChannel {
    #[constructor]
    fn construct(realm: Realm, name: String) -> Gc<BroadcastChannel> {
        let (scope, (inbox, mut messages)) = (GlobalScope::of(realm), unbounded());
        scope.context.shared.get::<Channels>().open().push((scope.origin.clone(), name.clone(), inbox.clone()));
        let channel =
            Gc::new(BroadcastChannel { base: EventTarget::default(), name, scope, inbox, receiving: Cell::default() });
        let (target, realm) = (channel.clone(), Held::new(realm));
        channel.receiving.set(Some(channel.scope.spawn(async move {
            while let Some(message) = messages.next().await {
                MessageEvent::deliver(&target, realm.get(), &message, target.scope.origin.ascii_serialization(), None);
                event_loop::next_task().await;
            }
        })));
        channel
    }

    #[get]
    fn name(&self) -> &str {
        &self.name
    }

    fn post_message(&self, realm: Realm, message: Value) -> Result<()> {
        self.receiving.get().ok_or_else(|| Throw::dom("InvalidStateError", "Channel is closed"))?;
        let message = Arc::new(Serialized::new(realm, message)?);
        for (origin, name, inbox) in self.scope.context.shared.get::<Channels>().open().iter() {
            if self.scope.is_active()
                && (origin, name) == (&self.scope.origin, &self.name)
                && !inbox.same_receiver(&self.inbox)
            {
                let _ = inbox.unbounded_send(message.clone());
            }
        }
        Ok(())
    }

    fn close(&self) {
        self.receiving.take().into_iter().for_each(Spawned::cancel);
    }
}

extend!(BroadcastChannel, |members| event_handlers(members, &["message", "messageerror"]));
