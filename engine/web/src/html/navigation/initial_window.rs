//! <https://html.spec.whatwg.org/#initialise-the-document-object> lets a frame's first document keep the window of the
//! initial `about:blank`, if both have one origin. Clients expect a new realm for each document, so the new window
//! takes over what other documents have put on the old one.

use crate::dom::events::{Listener, ListenerBody};
use crate::html::event_handlers::Handler;
use crate::prelude::*;

pub(super) struct Legacy {
    listeners: Vec<Listener>,
    properties: Vec<(String, Held)>,
}

impl Legacy {
    /// Call it before the window's proxy stands for another.
    pub fn of(initial: &Window) -> Option<Legacy> {
        let realm = initial.own_realm()?;
        let is_foreign = |listener: &&Listener| match &listener.body {
            ListenerBody::Callback(callback) | ListenerBody::Handler(Handler::Compiled(callback)) => {
                callback.get().realm() != realm
            }
            ListenerBody::Handler(_) => false,
        };
        let listeners = initial.listeners.borrow().iter().filter(is_foreign).cloned().collect();
        let read = |name: String| {
            let value = realm.global().get_key(realm, Value::string(&name)).ok()?;
            value.as_object().is_none_or(|object| object.realm() != realm).then(|| (name, Held::new(value)))
        };
        let added = realm.global().keys(realm).ok()?.into_iter().filter(|name| !tine_js::has_member::<Window>(name));
        Some(Legacy { listeners, properties: added.filter_map(read).collect() })
    }

    pub fn pass_to(self, window: &Window) {
        window.listeners.replace(self.listeners);
        for (name, value) in self.properties {
            window.main_realm().global().define(&*name, value.get(), tine_js::Attributes::NONE);
        }
    }
}
