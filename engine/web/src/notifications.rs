//! <https://notifications.spec.whatwg.org/>
//!
//! As in headless Chromium there is nowhere to show one: `permission` is always denied and each notification fails,
//! although `requestPermission` answers with what the client has granted.

use crate::event_loop::clock;
use crate::html::event_handlers::event_handlers;
use crate::html::script;
use crate::html::structured_clone::Serialized;
use crate::permissions::{PermissionState, state_of};
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, Default)]
enum NotificationDirection {
    #[default]
    Auto,
    Ltr,
    Rtl,
}

#[derive(Dictionary, Trace)]
struct NotificationOptions {
    badge: Option<String>,
    body: String,
    #[member(default = Held::new(Value::NULL))]
    data: Held,
    dir: NotificationDirection,
    icon: Option<String>,
    image: Option<String>,
    lang: String,
    renotify: bool,
    require_interaction: bool,
    silent: bool,
    tag: String,
    timestamp: Option<u64>,
}

#[derive(Native)]
struct Notification {
    base: EventTarget,
    title: String,
    options: NotificationOptions,
}

#[interface]
impl Notification {
    #[constructor]
    fn construct(realm: Realm, title: String, mut options: NotificationOptions) -> Result<Gc<Notification>> {
        if options.renotify && options.tag.is_empty() {
            return Err(Throw::type_error("Notifications which set the renotify flag must specify a non-empty tag."));
        }
        options.data = Held::new(Serialized::for_storage(realm, options.data.get())?.restore(realm)?);
        options.timestamp.get_or_insert(clock::wall() as u64);
        for url in [&mut options.badge, &mut options.icon, &mut options.image] {
            *url = Some(
                url.take().and_then(|text| GlobalScope::parse_url(realm, &text)).map(String::from).unwrap_or_default(),
            );
        }
        let notification = Gc::new(Notification { base: EventTarget::default(), title, options });
        let failing = notification.clone();
        GlobalScope::of(realm).queue_task(move || _ = Event::fire(&failing, "error", EventInit::PLAIN));
        Ok(notification)
    }

    #[get]
    fn permission() -> PermissionState {
        PermissionState::Denied
    }

    fn request_permission(realm: Realm, callback: Option<Callback>) -> Promise {
        let scope = GlobalScope::of(realm);
        GlobalScope::promise(realm, async move {
            let answer = match state_of(&scope, "notifications") {
                _ if !scope.is_secure_context() => "denied",
                PermissionState::Prompt => "default",
                decided => decided.as_str(),
            };
            callback.iter().for_each(|callback| _ = script::call(callback, (), |_| [Value::interned(answer)]));
            Ok(answer)
        })
    }

    /// It was never shown.
    fn close(&self) {}
}

getters!(Notification, |own| {
    title: &own.title,
    badge: own.options.badge.as_ref(),
    body: &own.options.body,
    data: own.options.data.get(),
    dir: own.options.dir,
    icon: own.options.icon.as_ref(),
    image: own.options.image.as_ref(),
    lang: &own.options.lang,
    renotify: own.options.renotify,
    requireInteraction: own.options.require_interaction,
    silent: own.options.silent,
    tag: &own.options.tag,
    timestamp: own.options.timestamp,
});

extend!(Notification, |members| event_handlers(members, &["click", "show", "error", "close"]));
