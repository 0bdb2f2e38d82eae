//! <https://dom.spec.whatwg.org/#events>

mod abort;
mod create;
mod custom_event;
mod dispatch;
mod event;
mod target;

pub use abort::{AbortController, AbortSignal};
pub use create::LegacyEvent;
pub(crate) use create::legacy_event;
pub use dispatch::{Activation, ActivationPhase, dispatch, dispatch_for_document};
pub(crate) use event::event_constructor;
pub use event::{Event, EventInit};
pub use target::EventTarget;
pub(crate) use target::{Listener, ListenerBody};
