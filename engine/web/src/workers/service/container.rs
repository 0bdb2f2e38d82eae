//! <https://w3c.github.io/ServiceWorker/#serviceworkercontainer-interface>

use tine_js::OrUndefined;

use super::clients::{self, ClientRecord};
use super::errand::{self, Environment};
use super::jobs::{self, Job};
use super::mirror::{Mirror, ServiceWorker, VersionInfo};
use super::registry::{Registry, Slot, UpdateViaCache};
use crate::browser::{Frame, Milestone};
use crate::fetch::{Destination, Request, Requester};
use crate::html::event_handlers::{event_handlers, handler_with_effect};
use crate::html::messaging::{MessageEvent, MessageSource};
use crate::html::navigator::Navigator;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::security::trusted_types::Trusted;
use crate::workers::launch::WorkerType;

#[derive(Native)]
#[native(secure)]
struct ServiceWorkerContainer {
    base: EventTarget,
    window: Gc<Window>,
    controller: RefCell<Option<Gc<ServiceWorker>>>,
    ready: RefCell<Option<Held<Promise>>>,
    /// The messages that came while the document was being parsed. `None` once they are delivered at once.
    held_messages: RefCell<Option<Vec<(VersionInfo, Serialized)>>>,
}

#[derive(Dictionary)]
struct RegistrationOptions {
    scope: Option<String>,
    r#type: WorkerType,
    update_via_cache: UpdateViaCache,
}

const KEY: &str = "serviceWorker";

fn controller_of(window: &Window) -> Option<VersionInfo> {
    Some(ClientRecord::of(&*window.frame()?).registration()?.get(Slot::Active)?.info())
}

fn container_of(window: &Gc<Window>) -> Gc<ServiceWorkerContainer> {
    window.attached(KEY, || {
        clients::watch_documents();
        let mirror = Mirror::of(window.main_realm());
        let is_parsing =
            window.frame().is_some_and(|frame| frame.loading.milestone.get() < Milestone::DomContentLoaded);
        ServiceWorkerContainer {
            base: EventTarget::default(),
            window: window.clone(),
            controller: RefCell::new(controller_of(window).map(|info| mirror.worker(&info))),
            ready: RefCell::default(),
            held_messages: RefCell::new(is_parsing.then(Vec::new)),
        }
    })
}

fn existing_container(window: &Window) -> Option<Gc<ServiceWorkerContainer>> {
    window.attachment(KEY)
}

/// <https://w3c.github.io/ServiceWorker/#notify-controller-change>
pub fn follow_controller(window: &Gc<Window>) {
    let Some((container, info)) = existing_container(window).zip(controller_of(window)) else { return };
    window.queue_task(move || {
        container.controller.replace(Some(Mirror::of(container.window.main_realm()).worker(&info)));
        Event::fire(&container, "controllerchange", EventInit::PLAIN);
    });
}

/// Resolves `ready` if the window's registration has an active worker.
pub fn check_readiness(window: &Gc<Window>) {
    let Some(ready) = existing_container(window).and_then(|container| container.ready.borrow().clone()) else { return };
    let registration = Registry::of(&window.context).covering(&window.document().current_url());
    let info = registration.filter(|registration| registration.get(Slot::Active).is_some()).map(|active| active.info());
    if let Some(info) = info {
        window.queue_task(move || ready.get().resolve(Mirror::of(ready.get().realm()).registration(&info)));
    }
}

pub fn receive(window: &Gc<Window>, sender: VersionInfo, message: Serialized) {
    let container = container_of(window);
    if let Some(held) = &mut *container.held_messages.borrow_mut() {
        return held.push((sender, message));
    }
    Environment::Window(window.clone()).post(move |realm| {
        let source =
            Mirror::of(realm).worker(&sender).to_js(realm).as_object().map(Held::new).map(MessageSource::Other);
        let origin = sender.url.origin().ascii_serialization();
        MessageEvent::deliver(&container_of(&Window::of(realm)), realm, &message, origin, source);
    });
}

pub fn release_messages(window: &Gc<Window>) {
    let held = existing_container(window).and_then(|container| container.held_messages.take());
    held.into_iter().flatten().for_each(|(sender, message)| receive(window, sender, message));
}

impl ServiceWorkerContainer {
    /// <https://w3c.github.io/ServiceWorker/#start-register>. `role` names the URL in errors.
    fn resolve(&self, base: &Url, text: &str, role: &str) -> Result<Url> {
        let url = base.join(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let is_escaped = |url: &Url| ["%2f", "%5c"].iter().any(|slash| url.path().to_ascii_lowercase().contains(slash));
        let mut url = url
            .filter(|url| !is_escaped(url))
            .ok_or_else(|| Throw::type_error(format!("The {role} ('{text}') is not valid.")))?;
        url.set_fragment(None);
        if url.origin() != self.window.origin {
            let message = format!("The origin of the provided {role} ('{url}') does not match the current origin.");
            return Err(Throw::dom("SecurityError", message));
        }
        Ok(url)
    }
}

#[interface]
impl ServiceWorkerContainer {
    #[get]
    fn controller(&self) -> Option<Gc<ServiceWorker>> {
        self.controller.borrow().clone()
    }

    #[get]
    fn ready(&self, realm: Realm) -> Promise {
        let promise = self.ready.borrow_mut().get_or_insert_with(|| Held::new(Promise::new(realm))).get();
        check_readiness(&self.window);
        promise
    }

    fn register(&self, realm: Realm, script_url: Value, options: RegistrationOptions) -> Result<Promise> {
        let base = self.window.document().base_url();
        let script_url = Trusted::ScriptUrl.require(realm, script_url, "ServiceWorkerContainer register")?;
        let script_url = self.resolve(&base, &script_url, "scriptURL")?;
        let scope = match &options.scope {
            Some(scope) => self.resolve(&base, scope, "scope")?,
            None => self.resolve(&script_url, "./", "scope")?,
        };
        let request =
            Request { requester: Requester::NewWorker, ..Request::new(script_url.clone(), Destination::Script) };
        let is_allowed =
            |frame: Rc<Frame>| crate::security::csp::allows_request(&frame, &request.from_window(&self.window), 0);
        if !self.window.frame().is_some_and(is_allowed) {
            return Err(Throw::dom("SecurityError", "The provided scriptURL violates the Content Security Policy."));
        }
        let job = Job { scope, script_url, kind: options.r#type, update_via_cache: options.update_via_cache };
        Ok(errand::ask(realm, |asker, reply| jobs::register(asker, job, reply)))
    }

    fn get_registration(&self, realm: Realm, url: Option<String>) -> Result<Promise> {
        let url = self.resolve(&self.window.document().base_url(), &url.unwrap_or_default(), "documentURL")?;
        Ok(errand::ask(realm, move |asker, reply| {
            let info = asker.registry().covering(&url).map(|registration| registration.info());
            reply.settle(|mirror| Ok(OrUndefined(info.map(|info| mirror.registration(&info)))));
        }))
    }

    fn get_registrations(&self, realm: Realm) -> Promise {
        errand::ask(realm, |asker, reply| {
            let own = asker
                .registry()
                .current()
                .into_iter()
                .filter(|registration| registration.scope.origin() == asker.origin());
            let infos: Vec<_> = own.map(|registration| registration.info()).collect();
            reply.settle(move |mirror| Ok(infos.iter().map(|info| mirror.registration(info)).collect::<Vec<_>>()));
        })
    }

    fn start_messages(&self) {
        release_messages(&self.window);
    }
}

extend!(ServiceWorkerContainer, |members| {
    handler_with_effect(members, "message", |container| container.upcast::<ServiceWorkerContainer>().start_messages());
    event_handlers(members, &["controllerchange", "messageerror"]);
});

#[interface]
impl Navigator {
    #[get]
    fn service_worker(&self) -> Gc<ServiceWorkerContainer> {
        container_of(&self.window)
    }
}

extend!(Navigator, |members| members.secure("serviceWorker"));
