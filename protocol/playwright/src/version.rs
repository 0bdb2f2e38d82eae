//! The clients that are served, and all that differs between them.

use std::ops::RangeInclusive;

use crate::prelude::*;
use crate::wire::{Incoming, Metadata};

/// A client that has not been tested could read a failed assertion as a passed one.
const SUPPORTED_MINORS: RangeInclusive<u32> = 59..=66;

/// The minor version of a Playwright 1.x client.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Version(u32);

impl Version {
    pub const NEWEST: Version = Version(*SUPPORTED_MINORS.end());

    /// Fails with the refusal for the client. A pre-release counts as its minor version.
    pub fn from_user_agent(user_agent: &str) -> Result<Version, String> {
        let number = user_agent.split_whitespace().find_map(|word| word.strip_prefix("Playwright/"));
        let minor = number.and_then(|number| number.strip_prefix("1.")?.split('.').next()?.parse().ok());
        minor.filter(|minor| SUPPORTED_MINORS.contains(minor)).map(Version).ok_or_else(|| {
            format!(
                "Tine serves Playwright 1.{} to 1.{} at /playwright, and this client is {}. Any version can use \
                 chromium.connectOverCDP() with the same address without /playwright.",
                SUPPORTED_MINORS.start(),
                SUPPORTED_MINORS.end(),
                number.unwrap_or("not Playwright"),
            )
        })
    }

    pub fn user_agent(self) -> String {
        format!("Playwright/1.{}", self.0)
    }

    /// The `received` of a failed `expect`.
    pub(crate) fn received(self, value: Option<Json>, aria_snapshot: impl FnOnce() -> Option<String>) -> Json {
        if self.0 < 60 { value.into() } else { json!({ "value": value, "ariaSnapshot": aria_snapshot() }) }
    }

    /// In the first line of an assertion's log. The pre-releases of 1.63 do not.
    pub(crate) fn names_locator_in_title(self) -> bool {
        self.0 >= 64
    }

    /// Whether it takes a HAR file in a ZIP file, even when it has no use for that.
    pub(crate) fn always_unzips_har(self) -> bool {
        self.0 >= 60
    }

    /// The reply to an `expect` that holds.
    pub(crate) fn passed_expect(self, is_negated: bool) -> Json {
        if self.0 < 61 { json!({ "matches": !is_negated }) } else { json!({}) }
    }

    /// A failed assertion is a result for older clients, to which it adds `verdict`, and an error for newer ones.
    pub(crate) fn failed_assertion(self, mut details: Json, verdict: Json, log: Vec<String>) -> Result<Json> {
        if self.0 >= 61 {
            return Err(Error {
                name: "ExpectError",
                details: Some(Box::new(details)),
                ..Error::from("Expect failed")
            });
        }
        let message = details["customErrorMessage"].take();
        details["errorMessage"] = message.as_str().map(|message| format!("Error: {message}")).into();
        details["log"] = log.into();
        verdict.as_object().into_iter().flatten().for_each(|(key, value)| details[key] = value.clone());
        Ok(details)
    }

    /// Zero for none.
    pub(crate) fn timeout_ms(self, message: &Incoming) -> f64 {
        let in_params = || serde_json::from_str::<Metadata>(message.params()).ok()?.timeout;
        if self.0 < 62 { in_params() } else { message.metadata.as_ref().and_then(|metadata| metadata.timeout) }
            .unwrap_or(0.0)
    }
}

/// Clients before 1.63 send one where later ones send a list.
#[derive(Deserialize, Clone)]
#[serde(untagged)]
pub(crate) enum OneOrList<T> {
    List(Vec<T>),
    One(T),
}

impl<T> OneOrList<T> {
    pub fn into_list(self) -> Vec<T> {
        match self {
            OneOrList::List(all) => all,
            OneOrList::One(one) => vec![one],
        }
    }
}

/// What a trace holds. Clients before 1.63 have other names for these.
#[derive(Deserialize, Default, Clone, Copy)]
#[serde(default)]
pub(crate) struct TraceOptions {
    #[serde(rename = "snapshotDom", alias = "snapshots")]
    pub has_dom: bool,
    #[serde(rename = "screencast", alias = "screenshots")]
    pub has_film: bool,
    #[serde(rename = "snapshotAria")]
    pub has_aria: bool,
    #[serde(rename = "snapshotScreen")]
    pub has_screenshots: bool,
    pub coverage: bool,
}

/// What a message says, if it tells how the client's own wait for an event goes. The first form is from 1.61 on.
pub(crate) fn wait_report<'a>(method: &str, params: &'a Json) -> Option<&'a Json> {
    match method {
        "__waitInfo__" => Some(params),
        "waitForEventInfo" => params.get("info"),
        _ => None,
    }
}
