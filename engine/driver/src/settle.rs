//! Waits until a page has finished reacting.

use tine_web::browser::{Id, Milestone};
use tine_web::event_loop::{self, Watch};

use crate::journal::Journal;
use crate::navigation::has_reached;
use crate::prelude::*;
use crate::progress::let_page_finish;

const LIMIT_MS: f64 = 1000.0;

/// A timer that is due later than this does not count.
const QUIET_PERIOD_MS: f64 = 50.0;

/// Waits, for at most a second, until there is no queued task, no open request that began after `mark`, no timeout that
/// is nearly due, no pending frame, and no document short of `DOMContentLoaded`.
pub async fn settle(page: &Rc<Page>, journal: &Journal, mark: Id) {
    let progress = Progress::new(page, LIMIT_MS);
    loop {
        let_page_finish().await;
        let is_busy = progress.hasten_frame().await || !event_loop::is_idle();
        let is_waiting = journal.has_pending_request_after(mark)
            || event_loop::has_timer_within(QUIET_PERIOD_MS, false)
            || !page.frames().iter().all(|frame| has_reached(frame, Milestone::DomContentLoaded));
        let waited = match (is_busy, is_waiting) {
            (false, false) => return,
            (true, _) => progress.race(event_loop::next_task()).await,
            (false, true) => progress.race(Watch::Script.changed()).await.inspect(|()| progress.allow_early_frames()),
        };
        if waited.is_err() {
            return;
        }
    }
}
