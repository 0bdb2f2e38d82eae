//! Documents as a service worker sees them: <https://w3c.github.io/ServiceWorker/#clients-interface>

use tine_js::OrUndefined;

use super::clients::{self, ClientRecord};
use super::errand::{self, Environment, Refusal, Reply};
use super::registry::{Registry, Slot};
use super::version::Version;
use super::{container, lifecycle};
use crate::browser::Frame;
use crate::html::focus;
use crate::html::messaging::TransferArgument;
use crate::html::navigation::{self, Navigation};
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

#[derive(Clone)]
pub struct ClientInfo {
    id: String,
    url: Url,
    is_nested: bool,
    is_focused: bool,
}

impl ClientInfo {
    pub fn of(frame: &Frame) -> ClientInfo {
        let (id, url) = (ClientRecord::of(frame).id.clone(), frame.document().current_url());
        let focused = focus::focused_frame(&frame.page());
        let is_focused = std::iter::successors(Some(focused), |inner| inner.parent()).any(|outer| outer.id == frame.id);
        ClientInfo { id, url, is_nested: frame.parent().is_some(), is_focused }
    }

    pub fn into_object(self) -> WindowClient {
        WindowClient { base: Client { info: self } }
    }
}

#[derive(Native)]
pub struct Client {
    info: ClientInfo,
}

#[derive(Native)]
pub struct WindowClient {
    base: Client,
}

#[derive(Native)]
pub struct Clients;

#[derive(Enumeration, Default, PartialEq)]
enum ClientType {
    #[default]
    Window,
    Worker,
    #[value("sharedworker")]
    SharedWorker,
    All,
}

#[derive(Dictionary)]
struct ClientQueryOptions {
    include_uncontrolled: bool,
    r#type: ClientType,
}

/// An errand of a service worker's.
pub fn ask_as_worker(realm: Realm, work: impl FnOnce(Rc<Version>, Reply) + Send + 'static) -> Promise {
    errand::ask(realm, |asker, reply| {
        if let Environment::Worker(version) = asker {
            work(version, reply);
        }
    })
}

impl Version {
    /// Those of its origin.
    fn frames(&self) -> impl Iterator<Item = Rc<Frame>> {
        let windows = clients::windows(&self.page.context).into_iter();
        windows.filter(|window| window.origin == self.url.origin()).filter_map(|window| window.frame())
    }

    fn frame_of(&self, client: &str) -> Option<Rc<Frame>> {
        self.frames().find(|frame| ClientRecord::of(frame).id == client)
    }

    fn is_active(&self) -> bool {
        self.registration.get(Slot::Active).is_some_and(|active| active.page.id == self.page.id)
    }

    fn controls(&self, frame: &Frame) -> bool {
        self.is_active() && ClientRecord::of(frame).uses(&self.registration)
    }

    fn claim(&self, frame: &Frame) {
        let registry = Registry::of(&self.page.context);
        let covering = registry.covering(&frame.document().current_url());
        if covering.as_ref().is_some_and(|covering| covering.id == self.registration.id) && !self.controls(frame) {
            ClientRecord::of(frame).registration.replace(covering).inspect(lifecycle::reconsider);
            container::follow_controller(&frame.window());
        }
    }
}

#[interface]
impl Clients {
    fn get(&self, realm: Realm, id: String) -> Promise {
        ask_as_worker(realm, move |version, reply| {
            let info = version.frame_of(&id).map(|frame| ClientInfo::of(&frame));
            reply.settle(|_| Ok(OrUndefined(info.map(ClientInfo::into_object))));
        })
    }

    fn match_all(&self, realm: Realm, options: ClientQueryOptions) -> Promise {
        ask_as_worker(realm, move |version, reply| {
            let wants_windows = matches!(options.r#type, ClientType::Window | ClientType::All);
            let wanted = version
                .frames()
                .filter(|frame| wants_windows && (options.include_uncontrolled || version.controls(frame)));
            let infos: Vec<ClientInfo> = wanted.map(|frame| ClientInfo::of(&frame)).collect();
            reply.settle(|_| Ok(infos.into_iter().map(ClientInfo::into_object).collect::<Vec<_>>()));
        })
    }

    fn claim(&self, realm: Realm) -> Promise {
        ask_as_worker(realm, |version, reply| {
            if !version.is_active() {
                return reply.refuse(Refusal("InvalidStateError", "Only the active worker can claim clients.".into()));
            }
            version.frames().for_each(|frame| version.claim(&frame));
            reply.settle(|_| Ok(()));
        })
    }

    /// Only a click on a notification allows it, and there are none.
    fn open_window(&self, _url: String) -> Result<Promise> {
        Err(Throw::dom("InvalidAccessError", "Not allowed to open a window."))
    }
}

#[interface]
impl Client {
    fn post_message(&self, realm: Realm, message: Value, transfer: TransferArgument) -> Result<()> {
        let (message, id) = (Serialized::with_transfer(realm, message, &transfer.0)?, self.info.id.clone());
        errand::send(realm, move |sender| {
            if let Environment::Worker(version) = sender
                && let Some(frame) = version.frame_of(&id)
            {
                container::receive(&frame.window(), version.info(), message);
            }
        });
        Ok(())
    }
}

getters!(Client, |client| {
    id: &client.info.id,
    url: client.info.url.as_str(),
    type: "window",
    frameType: if client.info.is_nested { "nested" } else { "top-level" },
});

#[interface]
impl WindowClient {
    /// As with `openWindow`.
    fn focus(&self) -> Result<Promise> {
        Err(Throw::dom("InvalidAccessError", "Not allowed to focus a window."))
    }

    fn navigate(&self, realm: Realm, url: &str) -> Result<Promise> {
        let url = GlobalScope::parse_url(realm, url).filter(|url| matches!(url.scheme(), "http" | "https"));
        let (url, id) = (url.ok_or_else(|| Throw::type_error("The URL is not valid."))?, self.info.id.clone());
        Ok(ask_as_worker(realm, move |version, reply| {
            let Some(frame) = version.frame_of(&id).filter(|frame| version.controls(frame)) else {
                return reply
                    .refuse(Refusal("TypeError", "This service worker is not the client's active one.".into()));
            };
            let started = navigation::navigate(&frame, Navigation::from_window(url, &frame.window()));
            version.clone().spawn(async move {
                if futures::future::OptionFuture::from(started.map(|started| started.committed()))
                    .await
                    .transpose()
                    .is_err()
                {
                    return reply.refuse(Refusal("TypeError", "The navigation failed.".into()));
                }
                let info = (frame.window().origin == version.url.origin()).then(|| ClientInfo::of(&frame));
                reply.settle(|_| Ok(info.map(ClientInfo::into_object)));
            });
        }))
    }
}

getters!(WindowClient, |client| { focused: client.info.is_focused, visibilityState: "visible" });
