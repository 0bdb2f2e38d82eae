//! Serves a client's one connection: answers for the root objects, and gives each browser context a fork of its own.
//!
//! A context's messages pass through unchanged. The relay knows them by the context's number in their guids.

mod admission;
mod context;
mod prologue;
pub mod socks;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

pub use self::admission::{Admitted, BROWSER_HEADER, CONTEXT_HEADER, EXPOSURE_HEADER, NO_ADOPTION_HEADER, admit};
use self::context::RemoteContext;
use crate::adoption::BootName;
use crate::connection::CAUGHT_UP;
use crate::objects::address_of;
use crate::prelude::*;
use crate::wire::{self, Incoming};

pub(crate) const BROWSER: &str = "Browser";

/// The relay's sockets. A link is its connection to a context's fork, and has the context's number.
pub trait Sockets {
    fn send_to_client(&mut self, message: String);
    /// The answer goes to [`Relay::note_pong`].
    fn ping_client(&mut self);
    /// `target` is a path with its query. Replaces any link of that number. Fails with the daemon's refusal.
    fn open_link(&mut self, number: u32, target: &str, user_agent: &str) -> Result<(), String>;
    fn send_to_link(&mut self, number: u32, message: &str);
    fn close_link(&mut self, number: u32);
}

pub struct Relay {
    client: Admitted,
    last_number: u32,
    /// With its context options. The next context with these most likely goes to the same page.
    last_boot: Option<(String, BootName)>,
    contexts: BTreeMap<u32, RemoteContext>,
    /// The contexts that have begun a load since the last pong.
    loading: BTreeSet<u32>,
}

impl Relay {
    pub fn new(client: Admitted) -> Relay {
        Relay { client, last_number: 0, last_boot: None, contexts: BTreeMap::new(), loading: BTreeSet::new() }
    }

    /// Fails for a message that cannot even be answered.
    pub fn receive_from_client(&mut self, sockets: &mut impl Sockets, text: &str) -> Result<(), String> {
        let message: Incoming = serde_json::from_str(text)
            .map_err(|error| format!("not a message of Playwright's (CDP clients connect to /): {error}"))?;
        let number = address_of(&message.guid).and_then(|address| address.split('.').next()?.parse().ok());
        if let Some(context) = number.and_then(|number| self.contexts.get_mut(&number)) {
            if message.method == "goto" {
                self.last_boot = context.find_fork_for(sockets, &message).or(self.last_boot.take());
            }
            context.receive_from_client(sockets, &message, text);
            if self.client.is_node && matches!(&*message.method, "goto" | "reload") {
                sockets.ping_client();
                self.loading.extend(number);
            }
            self.contexts.retain(|_, context| !context.is_over());
            return Ok(());
        }
        let Some(id) = message.expected_reply() else { return Ok(()) };
        let outcome = match (&*message.guid, &*message.method) {
            ("", "initialize") => Ok(initialize(sockets)),
            (BROWSER, "newContext") => match self.open_context(sockets, &message, text) {
                Ok(()) => return Ok(()),
                Err(refusal) => Err(refusal.into()),
            },
            (BROWSER, "close") => {
                std::mem::take(&mut self.contexts).values_mut().for_each(|context| context.force_close(sockets));
                sockets.send_to_client(wire::event(BROWSER, "close", ()));
                Ok(json!({}))
            }
            (BROWSER, "defaultUserAgentForTest") => Ok(json!({ "userAgent": browser::USER_AGENT })),
            _ if number.is_some() => Err(Error::closed()),
            (guid, method) => Err(Error::unsupported(format!("{guid}.{method}"))),
        };
        sockets.send_to_client(wire::reply(id, outcome.map(Into::into), Vec::new()));
        Ok(())
    }

    /// Node answers between two turns of its event loop, so it has sent all subscriptions that go with its calls so far.
    /// A load then need not send it five messages for each resource that nobody listens for.
    pub fn note_pong(&mut self, sockets: &mut impl Sockets) {
        std::mem::take(&mut self.loading).into_iter().for_each(|number| sockets.send_to_link(number, CAUGHT_UP));
    }

    fn open_context(&mut self, sockets: &mut impl Sockets, message: &Incoming, text: &str) -> Result<(), String> {
        self.last_number += 1;
        let likely = self.last_boot.clone().filter(|(options, _)| options == message.params()).map(|(_, boot)| boot);
        let mut context = RemoteContext::open(sockets, self.last_number, &self.client, likely)?;
        context.receive_from_client(sockets, message, &self.client.complete_options(text));
        self.contexts.insert(self.last_number, context);
        Ok(())
    }

    pub fn receive_from_link(&mut self, sockets: &mut impl Sockets, number: u32, text: String) {
        if let Some(context) = self.contexts.get_mut(&number) {
            context.receive_from_link(sockets, text);
        }
        self.contexts.retain(|_, context| !context.is_over());
    }

    /// The link has ended, and not because the relay has closed it.
    pub fn note_loss(&mut self, sockets: &mut impl Sockets, number: u32, reason: String) {
        if let Some(context) = self.contexts.get_mut(&number) {
            context.note_crash(sockets, reason);
        }
        self.contexts.retain(|_, context| !context.is_over());
    }

    /// When [`Relay::pass_time`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        self.contexts.values().filter_map(RemoteContext::deadline).min()
    }

    pub fn pass_time(&mut self, sockets: &mut impl Sockets) {
        self.contexts.values_mut().for_each(|context| context.pass_time(sockets));
        self.contexts.retain(|_, context| !context.is_over());
    }
}

fn initialize(sockets: &mut impl Sockets) -> Json {
    let mut create = |kind: &str, guid: &str, initializer: Json| {
        sockets.send_to_client(wire::creation("", kind, guid, initializer));
        Guid::new(guid)
    };
    let mut parts = json!({});
    for name in ["chromium", "firefox", "webkit"] {
        parts[name] = json!(create("BrowserType", name, json!({ "name": name, "executablePath": "" })));
    }
    parts["android"] = json!(create("Android", "Android", json!({})));
    parts["electron"] = json!(create("Electron", "Electron", json!({})));
    let version = tine_cdp::PRODUCT.rsplit('/').next();
    parts["preLaunchedBrowser"] =
        json!(create("Browser", BROWSER, json!({ "version": version, "name": "chromium", "browserName": "chromium" })));
    json!({ "playwright": create("Playwright", "Playwright", parts) })
}
