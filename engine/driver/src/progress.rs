//! One operation's time limit and log, and the only way in which it waits.

use std::pin::pin;

use futures::future::{Either, select};
use tine_web::event_loop::{self, Watch, clock, fast_forward};
use tine_web::html::rendering;

use crate::call_log::CallLog;
use crate::prelude::*;

/// A page that is in the middle of its work gets this long to finish before a parked step looks at it again.
const BUSY_LIMIT_MS: f64 = 20.0;

/// How far the clock may jump for an operation without a limit, whose test still has one.
const DEFAULT_TEST_LIMIT_MS: f64 = 30_000.0;

/// A page that wants more frames than this in a row is running a loop or an animation.
const MAX_EARLY_FRAMES: u32 = 3;

/// Playwright's waits between an action's attempts. Here a change in the page cuts them short.
const RETRY_DELAYS_MS: [f64; 4] = [20.0, 100.0, 100.0, 500.0];

/// What an operation tells whoever records it.
pub enum Report<'a> {
    Line(&'a str),
    /// The element that its locator has found.
    Target(NodeId),
    /// Where in the page's viewport the pointer is about to go.
    Aim(tine_layout::Point),
}

type Recorder = Box<dyn Fn(Report)>;

pub struct Progress {
    pub recorder: std::cell::OnceCell<Recorder>,
    pub page: Rc<Page>,
    limit_ms: f64,
    /// On the running clock.
    started_at: Cell<f64>,
    log: RefCell<CallLog>,
    abort_reason: RefCell<Option<String>>,
    has_looked_last: Cell<bool>,
    early_frames: Cell<u32>,
    /// Whether the current attempt is an action's that has failed.
    has_failed: Cell<bool>,
    delays_used: Cell<usize>,
}

impl Progress {
    /// A limit of zero stands for none.
    pub fn new(page: &Rc<Page>, limit_ms: f64) -> Progress {
        let (log, abort_reason, has_looked_last, early_frames, has_failed, delays_used, recorder) = Default::default();
        Progress {
            page: page.clone(),
            limit_ms,
            started_at: clock::running().into(),
            log,
            abort_reason,
            has_looked_last,
            early_frames,
            has_failed,
            delays_used,
            recorder,
        }
    }

    fn deadline(&self) -> Option<f64> {
        (self.limit_ms > 0.0).then(|| self.started_at.get() + self.limit_ms)
    }

    /// Counts time during which the clock has stood still.
    pub fn spend(&self, milliseconds: f64) {
        self.started_at.update(|time| time - milliseconds);
    }

    pub fn log(&self, line: impl Into<String>) {
        let line = line.into();
        self.report(Report::Line(&line));
        self.log.borrow_mut().add(line);
    }

    pub(crate) fn report(&self, report: Report) {
        if let Some(record) = self.recorder.get() {
            record(report);
        }
    }

    pub fn lines(&self) -> Vec<String> {
        self.log.borrow().lines()
    }

    pub fn abort(&self, reason: String) {
        self.log(format!("operation was aborted: {reason}"));
        self.abort_reason.replace(Some(reason));
        Watch::Page.note();
    }

    fn interruption(&self) -> Option<Error> {
        self.abort_reason.borrow().clone().map(Error::Aborted).or(self.page.is_closed().then_some(Error::Closed))
    }

    fn check(&self) -> Result<()> {
        let is_late = self.deadline().is_some_and(|deadline| clock::running() >= deadline);
        self.interruption().or(is_late.then_some(Error::Timeout(self.limit_ms))).map_or(Ok(()), Err)
    }

    /// Waits for `work`, but not past the time limit or the end of the page.
    pub async fn race<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.check()?;
        let _step = fast_forward::allow_until(self.deadline().unwrap_or(self.started_at.get() + DEFAULT_TEST_LIMIT_MS));
        let limit = pin!(async { elapse(self.deadline().map(|deadline| deadline - clock::running())).await });
        let closing = pin!(async {
            while self.interruption().is_none() {
                Watch::Page.changed().await;
            }
        });
        match select(pin!(work), select(limit, closing)).await {
            Either::Left((outcome, _)) => Ok(outcome),
            Either::Right((Either::Left(_), _)) => Err(Error::Timeout(self.limit_ms)),
            Either::Right(_) => Err(self.interruption().unwrap_or(Error::Closed)),
        }
    }

    pub(crate) fn note_failed_attempt(&self) {
        self.has_failed.set(true);
    }

    /// How long to wait at most, if an action's attempt has failed.
    fn take_retry_delay(&self) -> Option<f64> {
        let used = self.has_failed.take().then(|| self.delays_used.get())?;
        self.delays_used.set((used + 1).min(RETRY_DELAYS_MS.len() - 1));
        self.log(format!("  waiting {}ms", RETRY_DELAYS_MS[used]));
        Some(RETRY_DELAYS_MS[used])
    }

    /// Ends an attempt that can be repeated at once.
    pub(crate) async fn pause(&self) -> Result<()> {
        self.has_failed.set(false);
        self.log.borrow_mut().end_attempt();
        self.race(event_loop::next_task()).await
    }

    /// Runs the next frame now, since nothing is gained by waiting for its time. Returns whether there was one.
    pub(crate) async fn hasten_frame(&self) -> bool {
        if !rendering::is_frame_due() {
            self.allow_early_frames();
            return false;
        }
        let_page_finish().await;
        let has_run =
            self.early_frames.get() < MAX_EARLY_FRAMES && event_loop::is_idle() && rendering::run_requested_frame();
        if has_run {
            self.early_frames.update(|count| count + 1);
            let_page_finish().await;
        }
        has_run
    }

    pub(crate) fn allow_early_frames(&self) {
        self.early_frames.set(0);
    }

    /// Waits until something has happened that the operation could depend on.
    pub async fn park(&self, watch: Watch) -> Result<()> {
        let delay = self.take_retry_delay();
        self.log.borrow_mut().end_attempt();
        let change = watch.changed();
        if self.check().is_ok() && self.hasten_frame().await {
            return Ok(());
        }
        // In real time, or a clock that jumps would spend the whole time limit on these waits.
        let pause = async {
            match delay {
                Some(delay) => tine_net::sleep(std::time::Duration::from_secs_f64(delay / 1000.0)).await,
                None => std::future::pending().await,
            }
        };
        let change = async { _ = select(pin!(change), pin!(pause)).await };
        match self.race(change).await {
            // The verdict, and the log's last word, are on the page as it is when the time is up.
            Err(Error::Timeout(_)) if !self.has_looked_last.replace(true) => {}
            outcome => outcome.map(|()| let_page_finish())?.await,
        }
        Ok(())
    }

    /// Tries `attempt` now and after each change, until it gives something.
    pub async fn retry<T>(&self, watch: Watch, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        loop {
            if self.page.is_closed() {
                return Err(Error::Closed);
            }
            match attempt()? {
                Some(outcome) => return Ok(outcome),
                None => self.park(watch).await?,
            }
        }
    }

    /// Waits until the page is not about to be replaced, and no overlay that has a handler shows.
    pub async fn clear_the_way(&self) -> Result<()> {
        self.outlast_navigation().await?;
        crate::overlays::clear(self).await?;
        self.outlast_navigation().await
    }

    async fn outlast_navigation(&self) -> Result<()> {
        let frame = &self.page.main_frame;
        if frame.loading.is_navigating() {
            self.log("  waiting for navigation to finish...");
            self.retry(Watch::Page, || Ok((!frame.loading.is_navigating()).then_some(()))).await?;
            self.log(format!("  navigated to \"{}\"", frame.document().current_url()));
        }
        Ok(())
    }

    /// Like [`Progress::retry`], with the way cleared before each attempt.
    pub async fn retry_when_clear<T>(&self, watch: Watch, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        loop {
            self.clear_the_way().await?;
            if let Some(outcome) = self.retry(watch, || attempt().map(Some)).await? {
                return Ok(outcome);
            }
            self.park(watch).await?;
        }
    }

    pub async fn sleep(&self, delay_ms: f64) -> Result<()> {
        if delay_ms > 0.0 { self.race(event_loop::sleep(delay_ms)).await } else { Ok(()) }
    }
}

/// Without a time, it never ends.
async fn elapse(milliseconds: Option<f64>) {
    match milliseconds {
        Some(time) => event_loop::sleep(time.min(f64::from(u32::MAX))).await,
        None => std::future::pending().await,
    }
}

/// Lets the queued tasks run, and those that they queue, so that no one pays for laying out a half-rendered page.
pub async fn let_page_finish() {
    let end = clock::running() + BUSY_LIMIT_MS;
    while (!event_loop::is_idle() || event_loop::has_timer_within(0.0, false)) && clock::running() < end {
        event_loop::next_task().await;
    }
}
