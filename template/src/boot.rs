//! The work that a template does before it freezes.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tine_driver::journal::Journal;
use tine_driver::screenshot::{self, Subject};
use tine_driver::{Progress, mocks, navigation, settle, steps};
use tine_js::{Local, World};
use tine_web::browser::{self, BrowserEvent, Context, Emulation, Id, InitScript, Milestone, Page};
use tine_web::event_loop::{self, Watch};
use tine_web::fetch::OpenRequests;
use tine_web::workers::running_workers;

use crate::messages::{BootFailure, Frozen, PageInfo};
use crate::recipe::{Parsed, Profile, Recipe};
use crate::sources;

const LOAD_LIMIT_MS: f64 = 30_000.0;
const SCREENSHOT_LIMIT_MS: f64 = 2000.0;
const BEAT_INTERVAL: Duration = Duration::from_secs(1);

/// A worker does not say when it has run out of work.
const WORKER_CHECK_INTERVAL_MS: f64 = 2.0;
const QUIET_LOOKS: u32 = 10;
const WORKER_LIMIT: Duration = Duration::from_secs(1);

/// Touches the parser, the cascade, layout, fonts and every interface.
const WARM_UP_PAGE: &str = "data:text/html,<!doctype html><h1>Tine</h1><p><b>a</b> <i>b</i> <code>c</code> <input> <button>d</button>\
    <script>for (const name of Object.getOwnPropertyNames(window)) try { window[name] } catch {} document.body.offsetHeight</script>";

/// Tells the supervisor that the boot is getting on.
pub type Beat<'a> = &'a dyn Fn();

thread_local! {
    static STAGE: RefCell<String> = RefCell::new("starting".into());
}

pub fn stage() -> String {
    STAGE.with_borrow(|stage| stage.chars().take(200).collect())
}

/// Starts the engine, and pays once for all that every page would need first.
pub fn start_engine(beat: Beat) -> Result<(), BootFailure> {
    tine_js::huge_pages::move_code();
    browser::start().context("the engine cannot start")?;
    tine_web::preload();
    tine_playwright::preload();
    let page = Page::open(&browser::default_context());
    let warmed = run(beat, &page, async |page| load(&page, WARM_UP_PAGE).await);
    page.close();
    Ok(warmed.context("the engine failed its self-test")?)
}

/// A lone page is in the default context. Several get a context each.
pub fn boot(pages: &[Vec<Profile>], beat: Beat) -> Result<(), BootFailure> {
    tine_web::resume();
    let inherited = browser::pages().into_iter().next();
    for profiles in pages {
        let context = || if pages.len() == 1 { browser::default_context() } else { Context::create() };
        let page = inherited.clone().unwrap_or_else(|| Page::open(&context()));
        for Profile { name, recipe } in profiles.iter().cloned() {
            let place = recipe.url.as_ref().map(|url| format!(" {url}")).unwrap_or_default();
            let parsed = recipe.parse().with_context(|| format!("profile \"{name}\" has a mistake"))?;
            if let Err(error) = run(beat, &page, async move |page| follow(&page, &recipe, parsed).await) {
                let screenshot = run(beat, &page, async |page| take_screenshot(&page).await).ok();
                return Err(BootFailure {
                    message: format!("profile \"{name}\" cannot boot{place}: {error:#}"),
                    screenshot,
                });
            }
        }
    }
    Ok(())
}

fn run<T: 'static>(beat: Beat, page: &Rc<Page>, work: impl AsyncFnOnce(Rc<Page>) -> Result<T> + 'static) -> Result<T> {
    let page = page.clone();
    run_loop(beat, async move { work(page).await })
}

/// Runs the event loop until `work` is done.
pub fn run_loop<T: 'static>(beat: Beat, work: impl Future<Output = Result<T>> + 'static) -> Result<T> {
    let (report, mut outcome) = futures::channel::oneshot::channel();
    event_loop::spawn(async move { drop(report.send(work.await)) });
    let mut last_beat = Instant::now();
    loop {
        event_loop::run_ready();
        if let Some(outcome) = outcome.try_recv().context("an internal error, which the log shows")? {
            return outcome;
        }
        if last_beat.elapsed() >= BEAT_INTERVAL {
            beat();
            last_beat = Instant::now();
        }
        event_loop::wait(None, Some(BEAT_INTERVAL));
    }
}

async fn follow(page: &Rc<Page>, recipe: &Recipe, parsed: Parsed) -> Result<()> {
    let _recording = sources::record(&page.context, recipe.recheck);
    recipe.storage_state.iter().try_for_each(|state| state.apply(&page.context))?;
    parsed.mocks.into_iter().for_each(|mock| mocks::add(&page.context, mock.0));
    equip(page, recipe, parsed.headers);
    if let Some(url) = &recipe.url {
        let (journal, mark) = (Journal::open(&page.context), Id::next());
        STAGE.set(format!("loading {url}"));
        load(page, url).await?;
        settle::settle(page, &journal, mark).await;
    }
    let timeout = recipe.timeout.map_or(steps::DEFAULT_TIMEOUT_MS, f64::from);
    let announce = |index: usize| {
        STAGE.set(format!("step {} of {} ({})", index + 1, parsed.setup.len(), parsed.setup[index].title()));
    };
    if let Some(failure) = steps::run(page, &parsed.setup, timeout, announce).await.failure {
        bail!(failure.message);
    }
    STAGE.set("waiting for navigations and requests other than GET to end".into());
    come_to_rest(page).await
}

/// What the profile gives to each further page of its context.
#[derive(Default)]
struct Equipment(RefCell<Option<(Emulation, Vec<InitScript>)>>);

fn equip(page: &Page, recipe: &Recipe, headers: http::HeaderMap) {
    page.emulate(|emulation| {
        if let Some(size) = recipe.viewport {
            (emulation.viewport.width, emulation.viewport.height) = (size.width, size.height);
        }
        if recipe.locale.is_some() {
            (emulation.locale, emulation.languages) = (recipe.locale.clone(), recipe.locale.clone());
        }
        emulation.time_zone = recipe.timezone.clone().or(emulation.time_zone.take());
        emulation.extra_headers.extend(headers);
    });
    let to_script = |source: &String| InitScript { id: Id::next(), world: World::MAIN, source: source.as_str().into() };
    page.init_scripts.borrow_mut().extend(recipe.init_scripts.iter().map(to_script));

    static SUBSCRIPTION: Local<()> = Local::new(|| {
        browser::subscribe(|event| {
            if let BrowserEvent::PageOpened(page) = event
                && let Some((emulation, scripts)) = page.context.state.get::<Equipment>().0.borrow().clone()
            {
                page.emulation.replace(emulation);
                page.init_scripts.replace(scripts);
            }
        })
    });
    SUBSCRIPTION.get();
    let equipment = (page.emulation.borrow().clone(), page.init_scripts.borrow().clone());
    page.context.state.get::<Equipment>().0.replace(Some(equipment));
}

async fn load(page: &Rc<Page>, url: &str) -> Result<()> {
    match navigation::go_to(&Progress::new(page, LOAD_LIMIT_MS), &page.main_frame, url, Milestone::Load).await {
        Err(tine_driver::Error::Timeout(limit)) => bail!("it did not finish loading in {} s", limit / 1000.0),
        Err(error) if error.to_string().contains("ERR_CONNECTION_REFUSED") => {
            bail!("{error}. The app's server must be up before the boot, which `tine serve --lazy` puts off")
        }
        outcome => outcome?,
    }
    check_document(page)
}

fn check_document(page: &Page) -> Result<()> {
    let loading = &page.main_frame.loading;
    if let Some(url) = &*loading.unreachable.borrow() {
        bail!("it led to {url}, which cannot be reached");
    }
    ensure!(loading.status.get() < 400, "the server answered with status {}", loading.status.get());
    Ok(())
}

/// Waits for a moment at which the page can freeze.
async fn come_to_rest(page: &Rc<Page>) -> Result<()> {
    let (journal, mark, started) = (Journal::open(&page.context), Id::next(), Instant::now());
    // A page and its workers hand work back and forth, as when a service worker installs, so one quiet look is too few.
    let mut quiet_looks = 0;
    while !running_workers().is_empty() && quiet_looks < QUIET_LOOKS && started.elapsed() < WORKER_LIMIT {
        settle::settle(page, &journal, mark).await;
        event_loop::sleep(WORKER_CHECK_INTERVAL_MS).await;
        let is_quiet = event_loop::is_idle() && running_workers().iter().all(|worker| worker.is_idle());
        quiet_looks = if is_quiet { quiet_looks + 1 } else { 0 };
    }
    // Each fork would have to send a write again, or lose its answer.
    let is_safe = || {
        let has_no_write = |page: &Rc<Page>| page.state.get::<OpenRequests>().writes.is_open();
        navigation::has_reached(&page.main_frame, Milestone::Load) && browser::pages().iter().all(has_no_write)
    };
    let waited = Progress::new(page, LOAD_LIMIT_MS).retry(Watch::Page, || Ok(is_safe().then_some(()))).await;
    waited.map_err(|error| anyhow!("a navigation or a request other than GET is still open: {error}"))?;
    check_document(page)
}

async fn take_screenshot(page: &Rc<Page>) -> Result<String> {
    ensure!(page.main_frame.loading.status.get() > 0, "there is nothing to see");
    Ok(BASE64_STANDARD.encode(
        screenshot::capture(&Progress::new(page, SCREENSHOT_LIMIT_MS), &Subject::Viewport, &Default::default()).await?,
    ))
}

/// Leaves the process with one thread, no connection and a tidy heap.
pub fn freeze() -> Result<Frozen> {
    STAGE.set("starting".into());
    tine_web::freeze();
    tine_js::precompile::list_functions();
    tine_js::fork::retire_threads()?;
    let describe = |page: &Rc<Page>| {
        let document = page.main_frame.document();
        let clip = |text: &str| text.chars().take(2000).collect();
        PageInfo {
            id: tine_cdp::format_id(page.id),
            title: clip(&document.title()),
            url: clip(document.current_url().as_str()),
        }
    };
    Ok(Frozen { pages: browser::pages().iter().map(describe).collect(), has_sources: sources::exist() })
}
