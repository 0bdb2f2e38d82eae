//! A context as the relay sees it, which is enough to speak for it when its fork cannot.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::prologue::Prologue;
use super::{Admitted, Sockets};
use crate::Version;
use crate::adoption::BootName;
use crate::prelude::*;
use crate::wire::{self, Incoming};

/// A fork that is this late, past a call's own timeout or in closing its context, is stuck in a script.
const GRACE: Duration = Duration::from_secs(2);

/// How the relay answers a call if the fork has not by then.
type Fallback = Option<(Instant, Result<()>)>;

pub(super) struct RemoteContext {
    number: u32,
    version: Version,
    /// `None` until the fork has made it.
    guid: Option<String>,
    pages: BTreeSet<String>,
    unanswered: BTreeMap<CallId, Fallback>,
    /// The call that closes it.
    closing: Option<CallId>,
    /// Why its fork has died.
    crash: Option<String>,
    is_closed: bool,
    /// The one that its fork was asked for.
    boot: Option<BootName>,
    /// While it can still be moved to another fork.
    prologue: Option<Prologue>,
    /// After a move: the client has heard all up to this call's answer from the old fork.
    repeats_until: Option<CallId>,
}

fn dial(
    sockets: &mut impl Sockets,
    number: u32,
    version: Version,
    profile: Option<&str>,
    boot: Option<&BootName>,
) -> Result<(), String> {
    let of_boot = boot.into_iter().flat_map(|boot| [("boot", &*boot.digest), ("origin", &*boot.origin)]);
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(profile.map(|name| ("profile", name)))
        .extend_pairs(of_boot)
        .finish();
    sockets.open_link(number, &format!("/playwright/context?{query}"), &version.user_agent())
}

impl RemoteContext {
    pub fn open(
        sockets: &mut impl Sockets,
        number: u32,
        client: &Admitted,
        boot: Option<BootName>,
    ) -> Result<RemoteContext, String> {
        let (version, prologue) = (client.version, client.adopts.then(Prologue::default));
        dial(sockets, number, version, client.profile.as_deref(), boot.as_ref())?;
        let (guid, pages, unanswered, closing, crash, is_closed, repeats_until) = Default::default();
        Ok(RemoteContext {
            number,
            version,
            guid,
            pages,
            unanswered,
            closing,
            crash,
            is_closed,
            boot,
            prologue,
            repeats_until,
        })
    }

    /// Before its first `goto`, moves it to a fork that may have that page booted. Gives its options, and that boot.
    pub fn find_fork_for(&mut self, sockets: &mut impl Sockets, go_to: &Incoming) -> Option<(String, BootName)> {
        let prologue = self.prologue.take().filter(|_| self.crash.is_none())?;
        let boot = prologue.boot_for(go_to)?;
        if self.boot.as_ref() != Some(&boot) && dial(sockets, self.number, self.version, None, Some(&boot)).is_ok() {
            prologue.messages.iter().for_each(|message| sockets.send_to_link(self.number, message));
            self.repeats_until = prologue.last_answered;
        }
        Some((prologue.options, boot))
    }

    pub fn is_over(&self) -> bool {
        self.is_closed
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.unanswered.values().flatten().map(|(deadline, _)| *deadline).min()
    }

    fn fallback(&self, message: &Incoming, closes: bool) -> Fallback {
        // A client disposes of a context's `request` on its way to closing that.
        if closes || message.method == "dispose" && message.guid.starts_with("APIRequestContext") {
            return Some((Instant::now() + GRACE, Ok(())));
        }
        let limit_ms = Some(self.version.timeout_ms(message)).filter(|&limit| limit > 0.0)?;
        let timeout = Error::from(tine_driver::Error::Timeout(limit_ms));
        let error = Error { message: format!("{} A script of the page has not returned.", timeout.message), ..timeout };
        Some((Instant::now().checked_add(Duration::try_from_secs_f64(limit_ms / 1000.0).ok()? + GRACE)?, Err(error)))
    }

    pub fn pass_time(&mut self, sockets: &mut impl Sockets) {
        let is_late = |fallback: &Fallback| fallback.as_ref().is_some_and(|(deadline, _)| *deadline <= Instant::now());
        if self.closing.as_ref().and_then(|id| self.unanswered.get(id)).is_some_and(is_late) {
            return self.force_close(sockets);
        }
        for (id, fallback) in self.unanswered.extract_if(.., |_, fallback| is_late(fallback)) {
            fallback.into_iter().for_each(|(_, outcome)| {
                sockets.send_to_client(wire::reply(id.clone(), outcome.map(Into::into), Vec::new()))
            });
        }
    }

    pub fn receive_from_client(&mut self, sockets: &mut impl Sockets, message: &Incoming, text: &str) {
        let (id, closes) =
            (message.expected_reply(), message.method == "close" && self.guid.as_deref() == Some(&message.guid));
        self.unanswered.extend(id.clone().zip(Some(self.fallback(message, closes))));
        self.closing = self.closing.take().or(id.filter(|_| closes));
        self.prologue = self.prologue.take().and_then(|prologue| prologue.after_call(message, text));
        match self.crash {
            None => sockets.send_to_link(self.number, text),
            Some(_) if self.closing.is_some() => self.force_close(sockets),
            Some(_) => self.fail_unanswered(sockets),
        }
    }

    pub fn receive_from_link(&mut self, sockets: &mut impl Sockets, text: String) {
        let answered = wire::id_of_reply(&text);
        if self.repeats_until.is_some() {
            self.repeats_until.take_if(|last| Some(&*last) == answered.as_ref());
            return;
        }
        if answered.as_ref().is_some_and(|id| self.unanswered.remove(id).is_none()) {
            return;
        }
        match wire::creation_in(&text) {
            Some(("Page", guid)) => drop(self.pages.insert(guid.into())),
            Some(("BrowserContext", guid)) => self.guid = Some(guid.into()),
            _ => {}
        }
        if let Some(mut prologue) = self.prologue.take().filter(|_| Prologue::survives(&text)) {
            prologue.last_answered = answered.clone().or(prologue.last_answered);
            self.prologue = Some(prologue);
        }
        wire::disposed(&text).map(|guid| self.pages.remove(guid));
        sockets.send_to_client(text);
        // A context that could not be made has ended too.
        if answered.is_some() && (self.guid.is_none() || answered == self.closing) {
            self.end(sockets);
        }
    }

    pub fn note_crash(&mut self, sockets: &mut impl Sockets, reason: String) {
        self.crash = Some(reason);
        self.pages.iter().for_each(|page| sockets.send_to_client(wire::event(page, "crash", ())));
        if self.closing.is_some() || self.guid.is_none() {
            self.force_close(sockets)
        } else {
            self.fail_unanswered(sockets)
        }
    }

    fn fail_unanswered(&mut self, sockets: &mut impl Sockets) {
        let error = self.crash.as_ref().map_or_else(Error::closed, |reason| format!("Target crashed: {reason}").into());
        for (id, fallback) in std::mem::take(&mut self.unanswered) {
            let outcome = if matches!(fallback, Some((_, Ok(())))) { Ok(().into()) } else { Err(error.clone()) };
            sockets.send_to_client(wire::reply(id, outcome, Vec::new()));
        }
    }

    /// Closes it in its fork's place.
    pub fn force_close(&mut self, sockets: &mut impl Sockets) {
        for guid in self.pages.iter().chain(&self.guid) {
            ["close", "__dispose__"].into_iter().for_each(|event| sockets.send_to_client(wire::event(guid, event, ())));
        }
        self.end(sockets);
    }

    fn end(&mut self, sockets: &mut impl Sockets) {
        self.fail_unanswered(sockets);
        sockets.close_link(self.number);
        self.is_closed = true;
    }
}
