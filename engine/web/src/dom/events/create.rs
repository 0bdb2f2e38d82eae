//! <https://dom.spec.whatwg.org/#dom-document-createevent>

use crate::prelude::*;

/// An interface that `document.createEvent` can make. Register it with `submit!`.
pub struct LegacyEvent {
    /// In any case.
    pub names: &'static [&'static str],
    /// Gets the base for an event with default values.
    pub create: fn(Event) -> Gc<Event>,
}

inventory::collect!(LegacyEvent);

submit!(LegacyEvent { names: &["Event", "Events", "HTMLEvents", "SVGEvents"], create: Gc::new });

#[interface]
impl Document {
    fn create_event(&self, interface: &str) -> Result<Gc<Event>> {
        let is_wanted = |entry: &&LegacyEvent| entry.names.iter().any(|name| name.eq_ignore_ascii_case(interface));
        let entry = inventory::iter::<LegacyEvent>().find(is_wanted).ok_or_else(|| {
            Throw::dom("NotSupportedError", format!("The provided event type ('{interface}') is invalid."))
        })?;
        let event = (entry.create)(Event::untrusted("", EventInit::PLAIN));
        event.uninitialize();
        Ok(event)
    }
}
