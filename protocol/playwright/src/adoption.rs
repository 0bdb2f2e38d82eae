//! A context's first `goto`, which takes an already booted page where that equals a real load: `docs/adoption.md`.

use std::time::{Duration, Instant};

use futures::FutureExt;
use sha2::{Digest, Sha256};
use tine_driver::replay::{Answers, Extent, OfflineBoot, Recorder, Recording};
use tine_web::browser::Milestone;
use tine_web::event_loop::{self, Gate, GateHold, clock};
use tine_web::fetch::{Embargo, Retold};

use crate::context::{self, Options};
use crate::prelude::*;

const MAX_AGE_MS: f64 = 60_000.0;

/// A test may hold an answer back until the page has got somewhere, so a silent server means a real load.
const MAX_SILENCE: Duration = Duration::from_secs(1);

/// For what comes after `load`. With a slower server, a test can count on seeing the page without it.
const MAX_LATE_SILENCE: Duration = Duration::from_millis(40);

/// Every time zone's date changes at a multiple of this.
const DATE_STEP_MS: f64 = 15.0 * 60_000.0;

const CHANGED: &str = "the server's answers have changed";
const SLOW_CHUNK: &str = "a script that follows the load was slow to come";

/// Stands for context options and a first URL, for which the daemon may have a template.
#[derive(Serialize, Deserialize, Clone, PartialEq, Eq, Hash)]
pub struct BootName {
    pub digest: String,
    pub origin: String,
}

impl BootName {
    pub(crate) fn new(options: &str, url: &Url) -> Option<BootName> {
        let digest = Sha256::new().chain_update(options).chain_update(url.as_str()).finalize();
        matches!(url.scheme(), "http" | "https")
            .then(|| BootName { digest: format!("{digest:x}"), origin: url.origin().ascii_serialization() })
    }
}

/// All that a template needs to boot a page as a real test has loaded it.
#[derive(Serialize, Deserialize)]
pub struct Lesson {
    /// The parameters of `newContext`.
    options: String,
    url: Url,
    recording: Recording,
}

/// How a context's first `goto` went.
#[derive(Serialize, Deserialize)]
pub struct FirstLoad {
    pub name: BootName,
    /// `None` if it has adopted a boot.
    pub refusal: Option<String>,
    /// Whether a new boot would have done better.
    pub is_boot_stale: bool,
    /// A [`Lesson`], as JSON.
    pub lesson: Option<String>,
}

pub struct Boot {
    pub offline: Rc<OfflineBoot>,
    options: String,
    /// On the wall clock.
    started_at: f64,
}

type Report = Box<dyn FnOnce(FirstLoad)>;

#[derive(Default)]
struct Adoption {
    /// The template's. While it is here, the clock stands still for its sake.
    boot: RefCell<Option<Rc<Boot>>>,
    /// Why the context can no longer adopt one.
    obstacle: RefCell<Option<String>>,
    options: RefCell<String>,
    /// Until the first `goto`, with whether the daemon wants a lesson.
    report: RefCell<Option<(Report, bool)>>,
    /// A first load that is past `load`, and whose scripts are still coming.
    recording: RefCell<Option<RealLoad>>,
    /// Dropped to end a verification early.
    patience: RefCell<Option<GateHold>>,
    /// Closed during a verification, so that a later `goto` still begins after the first.
    turn: Gate,
}

static ADOPTION: Local<Adoption> = Local::new(Adoption::default);

impl Boot {
    /// Loads the lesson's page in a context of its own.
    pub async fn replay(lesson: &str) -> Result<Boot, String> {
        let Lesson { options, url, recording } = serde_json::from_str(lesson).map_err(|error| error.to_string())?;
        let (context, parsed): (_, Options) =
            (Context::create(), serde_json::from_str(&options).map_err(|error| error.to_string())?);
        context::configure(&context, parsed).map_err(|error| error.message)?;
        let (page, started_at) = (Page::open(&context), clock::wall());
        ContextState::of(&context).equip(&page);
        Ok(Boot { offline: OfflineBoot::run(&page, url, Rc::new(recording)).await, options, started_at })
    }

    /// Keeps it for the forks. Of a flawed one, only the compiled code is of use.
    pub fn offer(self) {
        let flaw = *self.offline.flaw.borrow();
        match flaw {
            Some(flaw) => {
                self.offline.discard();
                ADOPTION.get().obstacle.replace(Some(format!("the boot cannot be reused, as {flaw}")));
            }
            None => drop(ADOPTION.get().boot.replace(Some(Rc::new(self)))),
        }
    }

    fn is_aged(&self) -> bool {
        let now = clock::wall();
        now - self.started_at > MAX_AGE_MS || (now / DATE_STEP_MS).floor() != (self.started_at / DATE_STEP_MS).floor()
    }
}

pub fn has_boot() -> bool {
    ADOPTION.get().boot.borrow().is_some()
}

/// `report` hears how the first `goto` went. Time goes on from now, unless a boot waits for that.
pub fn watch(wants_lesson: bool, report: impl FnOnce(FirstLoad) + 'static) {
    // A profile's page is a snapshot, and no load is expected of it.
    if context::all_pages().is_empty() {
        ADOPTION.get().report.replace(Some((Box::new(report), wants_lesson)));
    }
    if !has_boot() {
        tine_web::resume();
    }
}

fn give_up(obstacle: String) {
    let adoption = ADOPTION.get();
    adoption.obstacle.borrow_mut().get_or_insert(obstacle);
    adoption.patience.take();
    if let Some(boot) = adoption.boot.take() {
        boot.offline.discard();
        tine_web::resume();
    }
}

/// Hears of each call before it runs.
pub(crate) fn note_call(kind: &str, method: &str, params: &str) {
    let adoption = ADOPTION.get();
    let is_first = || adoption.boot.borrow().is_none() || adoption.report.borrow().is_some();
    match method {
        "close" | "goto" | "reload" if adoption.recording.borrow().is_some() => end_recording(),
        _ if adoption.report.borrow().is_none() && adoption.boot.borrow().is_none() => {}
        "newContext" => drop(adoption.options.replace(params.into())),
        "goto" if is_first() => {}
        "newPage" if context::all_pages().is_empty() => {}
        "updateSubscription" | "setTestIdAttributeName" => {}
        "setNetworkInterceptionPatterns" if is_first() => {}
        _ if kind == "Tracing" => {}
        _ => give_up(format!("the test has called {kind}.{method} first")),
    }
}

/// The first load of a context, while it goes on for real.
pub(crate) struct RealLoad {
    report: Report,
    outcome: FirstLoad,
    recorder: Option<(Rc<Recorder>, Url)>,
    takes_late_scripts: bool,
    context: Rc<Context>,
}

impl RealLoad {
    /// A load that has ended before `load` teaches nothing. Another is recorded until its scripts have come.
    pub fn finish(mut self, frame: &Rc<Frame>) {
        Embargo::of(&self.context).lift();
        self.recorder.take_if(|_| !tine_driver::navigation::has_reached(frame, Milestone::Load));
        let Some((recorder, _)) =
            self.recorder.clone().filter(|(recorder, _)| self.takes_late_scripts && recorder.awaits_script())
        else {
            return self.report();
        };
        ADOPTION.get().recording.replace(Some(self));
        event_loop::spawn(async move {
            let mut count = None;
            while recorder.awaits_script() && count.replace(recorder.count()) != count {
                tine_net::sleep(MAX_LATE_SILENCE).await;
                tine_driver::let_page_finish().await;
            }
            end_recording();
        });
    }

    fn report(mut self) {
        let lesson = self.recorder.and_then(|(recorder, url)| {
            Some(Lesson { options: ADOPTION.get().options.take(), url, recording: recorder.finish()? })
        });
        self.outcome.lesson = lesson.and_then(|lesson| serde_json::to_string(&lesson).ok());
        (self.report)(self.outcome);
    }
}

fn end_recording() {
    ADOPTION.get().recording.take().into_iter().for_each(RealLoad::report);
}

pub(crate) enum Start {
    /// The client's page and frame now stand for this one.
    Adopted(Rc<Frame>),
    /// With the first load of the context, if it is that.
    Real(Option<Box<RealLoad>>),
}

/// Resolves once the server has been silent for too long, or at the limit, which 0 turns off.
async fn silence(has_heard: &Cell<bool>, longest: Duration, limit_ms: f64) {
    let limit = Duration::try_from_secs_f64(limit_ms / 1000.0).ok().filter(|limit| !limit.is_zero());
    let started = Instant::now();
    while let Some(left) = limit.unwrap_or(Duration::MAX).checked_sub(started.elapsed()) {
        // The running clock stands still during a verification.
        tine_net::sleep(left.min(longest)).await;
        if !has_heard.take() {
            return;
        }
    }
}

/// Fails with the reason why not, and whether that is the boot's fault.
async fn verify(
    progress: &Progress,
    url: &Url,
    limit_ms: f64,
    answers: &mut Answers,
) -> Result<Rc<Boot>, (String, bool)> {
    let adoption = ADOPTION.get();
    let waiting = || {
        adoption
            .boot
            .borrow()
            .clone()
            .ok_or_else(|| (adoption.obstacle.take().unwrap_or("no boot has been learned yet".into()), false))
    };
    let (boot, page) = (waiting()?, &progress.page);
    let is_routed = |url: &Url| PageState::of(page).routes.may_match(url) || context::current().routes.may_match(url);
    match () {
        _ if boot.offline.url != *url || boot.options != *adoption.options.borrow() => {
            return Err(("no boot has been learned yet".into(), false));
        }
        _ if boot.is_aged() => return Err(("the boot was too old".into(), true)),
        _ if boot.offline.urls().iter().any(is_routed) => {
            return Err(("a route matches one of the boot's requests".into(), false));
        }
        _ => {}
    }
    let (started, has_heard, given_up, _turn) =
        (Instant::now(), Cell::new(false), Gate::default(), adoption.turn.hold());
    adoption.patience.replace(Some(given_up.hold()));
    let mut compare = async |extent, longest_silence| {
        has_heard.set(false);
        futures::select_biased! {
            is_same = boot.offline.verify(answers, extent, &has_heard).fuse() => Some(is_same),
            () = given_up.opened().fuse() => None,
            () = silence(&has_heard, longest_silence, limit_ms).fuse() => None,
        }
    };
    let refusal = match compare(Extent::Load, MAX_SILENCE).await {
        None => Some(("the server has held an answer back", false)),
        Some(false) => Some((CHANGED, true)),
        Some(true) => match compare(Extent::Whole, MAX_LATE_SILENCE).await {
            None => Some((SLOW_CHUNK, true)),
            Some(is_same) => (!is_same).then_some((CHANGED, true)),
        },
    };
    progress.spend(started.elapsed().as_secs_f64() * 1000.0);
    let boot = waiting()?;
    let refusal = refusal.or(boot.offline.flaw.borrow().map(|_| (CHANGED, true)));
    refusal.map_or(Ok(boot), |(reason, is_stale)| Err((reason.into(), is_stale)))
}

/// Comes before each `goto`. `is_plain` is false for one that a template would not have repeated.
pub(crate) async fn start(call: &Call, url: &Url, is_plain: bool) -> Result<Start> {
    ADOPTION.get().turn.opened().await;
    let Some((report, wants_lesson)) = ADOPTION.get().report.take() else { return Ok(Start::Real(None)) };
    let (progress, mut answers) = (call.progress()?, Answers::default());
    let Some(name) = BootName::new(&ADOPTION.get().options.borrow(), url) else {
        give_up(String::new());
        return Ok(Start::Real(None));
    };
    if !is_plain {
        give_up("its goto has a referer, or does not wait for the load".into());
    }
    match verify(progress, url, call.timeout_ms, &mut answers).await {
        Ok(boot) => {
            adopt(&boot, &progress.page, &answers);
            report(FirstLoad { name, refusal: None, is_boot_stale: false, lesson: None });
            Ok(Start::Adopted(boot.offline.page.main_frame.clone()))
        }
        Err((refusal, is_boot_stale)) => {
            give_up(String::new());
            let context = progress.page.context.clone();
            answers.lend_to(&context);
            let recorder = wants_lesson.then(|| (Recorder::start(&progress.page), url.clone()));
            let takes_late_scripts = refusal != SLOW_CHUNK;
            let outcome = FirstLoad { name, refusal: Some(refusal), is_boot_stale, lesson: None };
            Ok(Start::Real(Some(Box::new(RealLoad { report, outcome, recorder, takes_late_scripts, context }))))
        }
    }
}

fn adopt(boot: &Boot, blank: &Rc<Page>, answers: &Answers) {
    let (offline, page) = (&boot.offline, &boot.offline.page);
    ADOPTION.get().boot.take();
    context::move_into(page, blank);

    for frame in page.frames() {
        if frame.owner().is_some() {
            browser::emit(BrowserEvent::FrameAttached(&frame));
        }
        offline.retell(answers, |hop: &Retold| hop.id == frame.loading.loader.get());
        browser::emit(BrowserEvent::Reached { frame: &frame, milestone: Milestone::Committed });
    }
    offline.retell(answers, |_| true);
    offline.utterances.take().into_iter().for_each(|utterance| crate::page::console::repeat(page, utterance));
    for frame in page.frames().iter().rev() {
        let reached = [Milestone::DomContentLoaded, Milestone::Load]
            .into_iter()
            .filter(|&milestone| milestone <= frame.loading.milestone.get());
        reached.for_each(|milestone| browser::emit(BrowserEvent::Reached { frame, milestone }));
    }
    tine_web::workers::running_workers().iter().for_each(crate::workers::announce);
    Embargo::of(&page.context).lift();
    clock::conceal_pause();
    tine_web::resume();
}
