//! What a context has been told before its first `goto`, which is when the relay learns what fork would suit it.

use crate::adoption::BootName;
use crate::context::Options;
use crate::prelude::*;
use crate::wire::{self, CallId, Incoming};

const MAX_BYTES: usize = 8 << 20;

/// These do the same in any fork, and nothing outside it.
#[rustfmt::skip]
const REPEATABLE: [&str; 20] = [
    "newContext", "newPage", "updateSubscription", "setTestIdAttributeName", "tracingStart", "tracingStartChunk", "tracingGroup",
    "tracingGroupEnd", "addInitScript", "exposeBinding", "addCookies", "setNetworkInterceptionPatterns", "setExtraHTTPHeaders",
    "setViewportSize", "emulateMedia", "grantPermissions", "setGeolocation", "clockInstall", "clockSetFixedTime", "clockSetSystemTime",
];

/// Any other kind of object comes from a script, which another fork might not repeat.
const EXPECTED_KINDS: [&str; 7] =
    ["Tracing", "Debugger", "APIRequestContext", "BrowserContext", "Page", "Frame", "Disposable"];

#[derive(Default)]
pub(super) struct Prologue {
    pub messages: Vec<String>,
    /// The latest call that the client has got its answer to.
    pub last_answered: Option<CallId>,
    pub options: String,
    size: usize,
}

#[derive(Deserialize)]
struct GoTo {
    url: String,
}

impl Prologue {
    /// `None` once the context can no longer be moved.
    pub fn after_call(mut self, message: &Incoming, text: &str) -> Option<Prologue> {
        if message.method == "newContext" {
            self.options = serde_json::from_str::<Incoming>(text).ok()?.params().into();
        }
        let is_repeatable = REPEATABLE.contains(&&*message.method) || message.expected_reply().is_none();
        self.size += text.len();
        self.messages.push(text.into());
        (is_repeatable && self.size <= MAX_BYTES).then_some(self)
    }

    pub fn survives(message_of_fork: &str) -> bool {
        wire::creation_in(message_of_fork).is_none_or(|(kind, _)| EXPECTED_KINDS.contains(&kind))
    }

    pub fn boot_for(&self, go_to: &Incoming) -> Option<BootName> {
        let GoTo { url } = serde_json::from_str(go_to.params()).ok()?;
        let url = serde_json::from_str::<Options>(&self.options).ok()?.resolve_for_goto(&url)?;
        BootName::new(&self.options, &url)
    }
}
