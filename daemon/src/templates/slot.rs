//! Keeps one template fit to serve: boots it, and boots it again when it has died, aged or gone out of date.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::os::fd::BorrowedFd;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tine_template::messages::{BootFailure, Derive, Errand, Notice, PageInfo};
use tine_template::recipe::Profile;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::process::{Fork, StartError, Template};
use super::{Workshop, root};
use crate::folders::Listing;
use crate::status::{TemplateState, TemplateStatus};

/// A connection gets a template that was found up to date at most this long before it came.
const RECHECK_AFTER: Duration = Duration::from_secs(2);
const RECHECK_LIMIT: Duration = Duration::from_secs(30);

/// How often a boot or an errand is tried, if it is lost with a process.
const ATTEMPTS: u32 = 6;

/// The wait after a setback doubles with each. A client's patience is shorter than the daemon's own.
const FIRST_DELAY: Duration = Duration::from_millis(50);
const MAX_DELAY_FOR_CLIENT: Duration = Duration::from_secs(2);
const MAX_DELAY: Duration = Duration::from_secs(60);

/// A template that has lived this long makes up for earlier setbacks.
const HEALTHY_AGE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Daemon,
    Client,
    Learned,
}

pub struct Slot {
    pub name: String,
    pub origin: Origin,
    /// What the template adds to its parent. The root has neither.
    pub pages: Vec<Vec<Profile>>,
    lesson: std::cell::OnceCell<String>,
    pub parent: Option<Rc<Slot>>,
    pub last_used: Cell<Instant>,
    workshop: Rc<Workshop>,
    /// Held while the template is rechecked or booted, so that all who come meanwhile share the outcome.
    turn: Mutex<()>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    live: Option<Rc<Live>>,
    failure: Option<(BootFailure, Instant)>,
    setbacks: u32,
    /// Goes up when the templates that were derived from this one are out of date.
    edition: u64,
    /// The root's static files.
    listing: Listing,
    boots: u64,
    failures: u64,
    served: u64,
}

struct Live {
    template: Template,
    booted_at: Instant,
    boot_time: Duration,
    checked_at: Cell<Instant>,
    parent_edition: u64,
}

impl State {
    fn delay(&self) -> Duration {
        (FIRST_DELAY * 2u32.pow(self.setbacks.min(16))).min(MAX_DELAY)
    }
}

impl Slot {
    pub fn new(
        name: &str,
        origin: Origin,
        pages: Vec<Vec<Profile>>,
        parent: Option<Rc<Slot>>,
        workshop: &Rc<Workshop>,
    ) -> Rc<Slot> {
        let (name, workshop, last_used) = (name.into(), workshop.clone(), Cell::new(Instant::now()));
        Rc::new(Slot {
            name,
            origin,
            pages,
            lesson: Default::default(),
            parent,
            last_used,
            workshop,
            turn: Mutex::default(),
            state: RefCell::default(),
        })
    }

    pub fn learned(digest: &str, lesson: String, root: &Rc<Slot>, workshop: &Rc<Workshop>) -> Rc<Slot> {
        let short: String = digest.chars().filter(char::is_ascii_hexdigit).take(8).collect();
        let slot = Slot::new(&format!("(learned {short})"), Origin::Learned, Vec::new(), Some(root.clone()), workshop);
        slot.lesson.get_or_init(|| lesson);
        slot
    }

    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.pages.iter().flatten()
    }

    /// Waits until a fork has taken a client's socket, on which `request` has been answered.
    pub async fn fork(&self, client: BorrowedFd<'_>, request: Vec<u8>, arrival: Instant) -> Result<Fork, BootFailure> {
        let errand = Errand::Serve { request };
        for _ in 0..ATTEMPTS {
            let live = self.ensure(arrival, RECHECK_AFTER).await?;
            if let Some(fork) = live
                .template
                .assign(&errand, Some(client))
                .await
                .map_err(|error| anyhow!("cannot reach a spare: {error}"))?
            {
                self.state.borrow_mut().served += 1;
                return Ok(fork);
            }
        }
        Err(anyhow!("the spares of \"{}\" keep dying", self.name).into())
    }

    pub async fn prepare(&self) -> Result<(), BootFailure> {
        self.ensure(Instant::now(), RECHECK_AFTER).await.map(drop)
    }

    /// Whether the daemon should boot it again unasked.
    pub fn needs_revival(&self) -> bool {
        let state = self.state.borrow();
        let is_down = state.live.as_ref().is_none_or(|live| live.template.vitals.has_ended.get());
        let is_due = state.failure.as_ref().is_none_or(|(_, time)| time.elapsed() >= state.delay());
        self.origin == Origin::Daemon && state.boots > 0 && is_down && is_due && self.turn.try_lock().is_ok()
    }

    /// Gives a template that was found up to date at most `leeway` before `arrival`.
    async fn ensure(&self, arrival: Instant, leeway: Duration) -> Result<Rc<Live>, BootFailure> {
        self.last_used.set(Instant::now());
        if let Some(parent) = &self.parent {
            Box::pin(parent.ensure(arrival, leeway)).await?;
        }
        let _turn = self.turn.lock().await;
        let (live, mut parent_check) = (self.state.borrow().live.clone(), (arrival, leeway));
        if let Some(live) = live {
            match self.find_flaw(&live, arrival, leeway).await {
                Some(reason) => {
                    tracing::info!(template = self.name, reason = self.workshop.secrets.hide(&reason), "out of date");
                    self.state.borrow_mut().edition += 1;
                    // The parent may be as old, though it was looked at a moment ago.
                    parent_check = (Instant::now(), Duration::ZERO);
                }
                None if live.template.vitals.has_ended.get() => self.note_death(&live).await,
                None => return Ok(live),
            }
            let mut state = self.state.borrow_mut();
            state.live = None;
            if live.booted_at.elapsed() > HEALTHY_AGE {
                state.setbacks = 0;
            }
        }
        if let state @ State { failure: Some((failure, time)), .. } = &*self.state.borrow()
            && arrival < *time + state.delay().min(MAX_DELAY_FOR_CLIENT)
        {
            return Err(failure.clone());
        }
        let booted = self.boot(parent_check).await;
        self.note_boot(booted)
    }

    async fn note_death(&self, live: &Live) {
        tracing::warn!(template = self.name, pid = live.template.pid, "a template died or hung");
        if live.booted_at.elapsed() < HEALTHY_AGE {
            self.back_off().await;
        }
    }

    async fn back_off(&self) {
        let delay = self.state.borrow().delay().min(MAX_DELAY_FOR_CLIENT);
        self.state.borrow_mut().setbacks += 1;
        sleep(delay).await;
    }

    fn parent_edition(&self) -> u64 {
        self.parent.as_ref().map_or(0, |parent| parent.state.borrow().edition)
    }

    async fn find_flaw(&self, live: &Live, arrival: Instant, leeway: Duration) -> Option<String> {
        if live.parent_edition != self.parent_edition() {
            return Some("what it was booted on is out of date".into());
        }
        if self.profiles().any(|profile| live.booted_at + profile.recipe.max_age() < arrival) {
            return Some("it is past its max_age".into());
        }
        if live.checked_at.get() + leeway >= arrival {
            return None;
        }
        live.checked_at.set(Instant::now());
        if self.parent.is_some() {
            return self.recheck(&live.template).await;
        }
        let listing = Listing::of(&self.workshop.folders).await.ok();
        (listing.as_ref() != Some(&self.state.borrow().listing)).then(|| "a static file has changed".into())
    }

    async fn recheck(&self, template: &Template) -> Option<String> {
        for _ in 0..ATTEMPTS {
            if !template.frozen.has_sources || template.vitals.has_ended.get() {
                return None;
            }
            let Ok(Some(fork)) = template.assign(&Errand::Recheck, None).await else { continue };
            match timeout(RECHECK_LIMIT, fork.next_notice()).await {
                Ok(Some((Notice::Rechecked { change }, _))) => return change,
                Ok(_) => {}
                Err(_) => {
                    self.workshop.processes.kill(fork.pid);
                    break;
                }
            }
        }
        Some("its scripts could not be checked".into())
    }

    async fn boot(&self, (arrival, leeway): (Instant, Duration)) -> Result<Live, BootFailure> {
        let mut attempts_left = ATTEMPTS;
        loop {
            let parent = match &self.parent {
                Some(parent) => Some(Box::pin(parent.ensure(arrival, leeway)).await?),
                None => None,
            };
            tracing::info!(template = self.name, "booting");
            let (started, parent_edition) = (Instant::now(), self.parent_edition());
            let outcome = match parent {
                Some(parent) => {
                    let request = Derive { pages: self.pages.clone(), lesson: self.lesson.get().cloned() };
                    parent.template.derive(&self.name, &request, &self.workshop).await
                }
                None => self.start_root().await,
            };
            attempts_left -= 1;
            match outcome {
                Ok(template) => {
                    let (booted_at, checked_at) = (Instant::now(), Cell::new(started));
                    return Ok(Live {
                        template,
                        booted_at,
                        boot_time: booted_at - started,
                        checked_at,
                        parent_edition,
                    });
                }
                Err(StartError::Crashed(_)) if attempts_left > 0 => self.back_off().await,
                Err(StartError::Crashed(error)) => return Err(self.name_failure(error.into())),
                Err(StartError::Failed(failure)) => return Err(self.name_failure(failure)),
            }
        }
    }

    /// A template names the profile that failed, but a failure from outside has no name yet.
    fn name_failure(&self, mut failure: BootFailure) -> BootFailure {
        if self.parent.is_some() && !failure.message.starts_with("profile ") {
            failure.message = format!("profile \"{}\" cannot boot: {}", self.name, failure.message);
        }
        failure.message = self.workshop.secrets.hide(&failure.message);
        if let Some(screenshot) = failure.screenshot.take_if(|_| self.origin == Origin::Daemon) {
            failure.message +=
                &self.save(&screenshot).unwrap_or_else(|error| format!("\nIts screenshot cannot be saved: {error}"));
        }
        failure
    }

    /// Each failure replaces the last one's file, which only the daemon's user can read.
    fn save(&self, screenshot: &str) -> anyhow::Result<String> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(&BASE64_STANDARD.decode(screenshot)?)?;
        let path = file.path().with_file_name(format!(
            "tine-{}-{}.png",
            std::process::id(),
            self.name.trim_matches(['(', ')'])
        ));
        file.persist(&path)?;
        Ok(format!("\nScreenshot: {}", path.display()))
    }

    async fn start_root(&self) -> Result<Template, StartError> {
        let listing = Listing::of(&self.workshop.folders).await?;
        let template = root::start(&self.name, &self.workshop, &listing).await?;
        let mut state = self.state.borrow_mut();
        state.edition += u64::from(state.listing != listing);
        state.listing = listing;
        Ok(template)
    }

    fn note_boot(&self, booted: Result<Live, BootFailure>) -> Result<Rc<Live>, BootFailure> {
        let mut state = self.state.borrow_mut();
        match booted {
            Ok(live) => {
                tracing::info!(template = self.name, ms = live.boot_time.as_millis() as u64, "booted");
                (state.boots, state.failure) = (state.boots + 1, None);
                Ok(state.live.insert(Rc::new(live)).clone())
            }
            Err(failure) => {
                (state.failures, state.setbacks) = (state.failures + 1, state.setbacks + 1);
                state.failure = Some((failure.clone(), Instant::now()));
                Err(failure)
            }
        }
    }

    pub fn page_list(&self) -> Vec<PageInfo> {
        let hide = |text: &str| self.workshop.secrets.hide(text);
        let shown = |page: &PageInfo| PageInfo { id: page.id.clone(), title: hide(&page.title), url: hide(&page.url) };
        self.state.borrow().live.iter().flat_map(|live| &live.template.frozen.pages).map(shown).collect()
    }

    pub fn status(&self) -> TemplateStatus {
        let state = self.state.borrow();
        let live = state.live.as_ref().filter(|live| !live.template.vitals.has_ended.get());
        TemplateStatus {
            name: self.name.clone(),
            is_from_client: self.origin == Origin::Client,
            state: match (live, self.turn.try_lock(), &state.failure) {
                (Some(_), ..) => TemplateState::Ready,
                (_, Err(_), _) => TemplateState::Booting,
                (.., Some(_)) => TemplateState::Failed,
                _ => TemplateState::Unbooted,
            },
            error: state.failure.as_ref().map(|(failure, _)| failure.message.clone()),
            pid: live.map(|live| live.template.pid),
            age_seconds: live.map(|live| live.booted_at.elapsed().as_secs_f64()),
            boot_seconds: live.map(|live| live.boot_time.as_secs_f64()),
            memory_bytes: live.map(|live| crate::processes::memory_of(live.template.pid)),
            spares: live.map_or(0, |live| live.template.vitals.spares.get()),
            boots: state.boots,
            failed_boots: state.failures,
            forks: state.served,
        }
    }
}
