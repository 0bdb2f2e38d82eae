//! The work that a template does before it freezes.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use tine_web::browser::{self, Context, Milestone, Page};
use tine_web::event_loop;
use tine_web::fetch::OpenRequests;
use tine_web::html::navigation::{self, Navigation};
use tine_web::workers::running_workers;

use crate::{PageInfo, Profile};

const BOOT_LIMIT: Duration = Duration::from_secs(30);

/// A page has settled when it has nothing to do for `QUIET_PERIOD`. One that never does gets `SETTLE_LIMIT`.
const QUIET_PERIOD: Duration = Duration::from_millis(50);
const SETTLE_LIMIT: Duration = Duration::from_secs(1);
const WORKER_CHECK_INTERVAL: Duration = Duration::from_millis(2);

/// Touches the parser, the cascade, layout, fonts and every interface.
const WARM_UP_PAGE: &str = "data:text/html,<!doctype html><h1>Tine</h1><p><b>a</b> <i>b</i> <code>c</code> <input> <button>d</button>\
    <script>for (const name of Object.getOwnPropertyNames(window)) try { window[name] } catch {} document.body.offsetHeight</script>";

/// Starts the engine, and pays once for all that every page would need first.
pub fn start_engine() -> Result<()> {
    browser::start()?;
    tine_web::preload();
    let page = Page::open(&browser::default_context());
    let warmed = load(&page, WARM_UP_PAGE);
    page.close();
    warmed.context("the engine failed its self-test")
}

/// A lone page is in the default context. Several get a context each.
pub fn boot(profiles: &[Profile]) -> Result<()> {
    tine_web::resume();
    for Profile { name, url } in profiles {
        let page = Page::open(&if profiles.len() == 1 { browser::default_context() } else { Context::create() });
        load(&page, url)
            .and_then(|()| settle(&page))
            .with_context(|| format!("profile \"{name}\" cannot boot {url}"))?;
    }
    Ok(())
}

/// Runs the event loop, and returns whether `is_done` held in time.
fn run_until(limit: Duration, is_done: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + limit;
    loop {
        event_loop::run_ready();
        match deadline.checked_duration_since(Instant::now()) {
            _ if is_done() => return true,
            Some(left) if running_workers().is_empty() => event_loop::wait(None, Some(left)),
            // A worker does not say when it has run out of work.
            Some(left) => event_loop::wait(None, Some(left.min(WORKER_CHECK_INTERVAL))),
            None => return false,
        };
    }
}

fn has_loaded(page: &Page) -> bool {
    let loading = &page.main_frame.loading;
    !loading.is_navigating() && loading.milestone.get() == Milestone::Load
}

fn load(page: &Page, url: &str) -> Result<()> {
    let started =
        navigation::navigate(&page.main_frame, Navigation::new(url.parse()?)).context("it is not the URL of a page")?;
    let outcome = Rc::new(RefCell::new(None));
    let report = outcome.clone();
    event_loop::spawn(async move {
        report.replace(Some(started.committed().await));
    });
    let loaded = run_until(BOOT_LIMIT, || outcome.borrow().is_some() && has_loaded(page));
    outcome.take().transpose()?;
    ensure!(loaded, "it did not finish loading in {} s", BOOT_LIMIT.as_secs());
    Ok(())
}

fn settle(page: &Page) -> Result<()> {
    let requests = page.state.get::<OpenRequests>();
    let has_no_timer_soon = || event_loop::next_timer_in().is_none_or(|delay| delay > QUIET_PERIOD);
    run_until(SETTLE_LIMIT, || {
        let are_workers_idle = running_workers().iter().all(|worker| worker.is_idle());
        has_loaded(page) && requests.all.is_open() && are_workers_idle && event_loop::is_idle() && has_no_timer_soon()
    });
    // Each fork would have to send a write again, or lose its answer.
    let is_safe = run_until(BOOT_LIMIT, || has_loaded(page) && requests.writes.is_open());
    ensure!(is_safe, "a navigation or a request other than GET was still open after {} s", BOOT_LIMIT.as_secs());

    let loading = &page.main_frame.loading;
    if let Some(url) = &*loading.unreachable.borrow() {
        bail!("it led to {url}, which cannot be reached");
    }
    ensure!(loading.status.get() < 400, "the server answered with status {}", loading.status.get());
    Ok(())
}

/// Leaves the process with one thread, no connection and a tidy heap, and returns its pages.
pub fn freeze() -> Result<Vec<PageInfo>> {
    tine_web::freeze();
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
    Ok(browser::pages().iter().map(describe).collect())
}
