//! <https://dom.spec.whatwg.org/#dom-document-createevent>

use crate::prelude::*;

/// An interface that `document.createEvent` can make. Register it with `submit!`.
pub struct LegacyEvent {
    /// In any case.
    pub names: &'static [&'static str],
    /// Makes an untrusted event with default values.
    pub create: fn() -> Gc<Event>,
}

inventory::collect!(LegacyEvent);

/// Lets `createEvent` make an interface whose constructor takes a type and a dictionary with no required member.
macro_rules! legacy_event {
    ($interface:ident) => {
        submit!($crate::dom::events::LegacyEvent {
            names: &[stringify!($interface)],
            create: || {
                let init = FromJs::from_js(Realm::pristine(), Value::UNDEFINED).expect("an empty dictionary");
                Gc::new($interface::construct("", init)).upcast()
            },
        });
    };
}

pub(crate) use legacy_event;

submit!(LegacyEvent {
    names: &["Event", "Events", "HTMLEvents", "SVGEvents"],
    create: || Gc::new(Event::untrusted("", EventInit::PLAIN))
});

macro_rules! ui_events {
    ($($interface:ident: $names:expr,)*) => {$(
        submit!(LegacyEvent { names: &$names, create: || Gc::new(crate::ui_events::$interface::blank()).upcast() });
    )*};
}

ui_events! {
    UIEvent: ["UIEvent", "UIEvents"],
    MouseEvent: ["MouseEvent", "MouseEvents"],
    KeyboardEvent: ["KeyboardEvent"],
    FocusEvent: ["FocusEvent"],
    CompositionEvent: ["CompositionEvent"],
    TextEvent: ["TextEvent"],
}

#[interface]
impl Document {
    fn create_event(&self, interface: &str) -> Result<Gc<Event>> {
        let is_wanted = |entry: &&LegacyEvent| entry.names.iter().any(|name| name.eq_ignore_ascii_case(interface));
        let entry = inventory::iter::<LegacyEvent>().find(is_wanted).ok_or_else(|| {
            Throw::dom("NotSupportedError", format!("The provided event type ('{interface}') is invalid."))
        })?;
        let event = (entry.create)();
        event.uninitialize();
        Ok(event)
    }
}
