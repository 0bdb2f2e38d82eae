//! Going to other documents, and to other places in the same one.

use std::pin::pin;
use std::time::Duration;

use futures::future::select;
use tine_web::browser::Milestone;
use tine_web::event_loop::{Watch, next_task, queue_task};
use tine_web::html::navigation::{self, Navigation, Started};
use url::{Position, Url};

use crate::prelude::*;

/// Routers learn of a new URL from their own wrapper of `pushState`, or else from `popstate`.
const PUSH_ROUTE: &str = "(url) => { history.pushState(null, '', url); dispatchEvent(new PopStateEvent('popstate')); }";

pub fn has_reached(frame: &Frame, milestone: Milestone) -> bool {
    !frame.loading.is_navigating() && frame.loading.milestone.get() >= milestone
}

pub async fn wait_for(progress: &Progress, frame: &Frame, milestone: Milestone) -> Result<()> {
    progress.retry(Watch::Page, || Ok(has_reached(frame, milestone).then_some(()))).await
}

/// Chromium takes long enough over a load for a nearby server to accept the page's WebSockets, and tests count on that:
/// nothing on the page tells them that a message would not arrive yet.
pub async fn let_sockets_open(progress: &Progress) {
    const LIMIT: Duration = Duration::from_millis(50);
    let dialling = tine_web::websockets::dialling();
    if !dialling.is_open() {
        let _the_load_has_succeeded =
            progress.race(select(pin!(dialling.opened()), pin!(tine_net::sleep(LIMIT)))).await;
    }
}

/// Waits for a navigation that input has started. The input may also have closed the page.
pub async fn wait_for_commit(progress: &Progress) -> Result<()> {
    crate::let_page_finish().await;
    if progress.page.main_frame.loading.is_navigating() {
        progress.log("  waiting for scheduled navigations to finish");
    }
    let waited = wait_for(progress, &progress.page.main_frame, Milestone::Committed).await;
    if waited == Err(Error::Closed) { Ok(()) } else { waited }
}

fn resolve(frame: &Frame, address: &str) -> Result<Url> {
    frame
        .document()
        .current_url()
        .join(address)
        .map_err(|error| format!("Cannot navigate to {address}: {error}").into())
}

async fn follow(
    progress: &Progress,
    frame: &Frame,
    url: &Url,
    started: Option<Started>,
    until: Milestone,
) -> Result<()> {
    progress.log(format!("navigating to \"{url}\", waiting until {until:?}"));
    let Some(started) = started else { return Ok(()) };
    progress.race(started.committed()).await?.map_err(|error| format!("{error} at {url}"))?;
    wait_for(progress, frame, until).await
}

/// Whatever the referrer policy would send.
pub fn set_referer(navigation: &mut Navigation, referer: &str) -> Result<()> {
    navigation.request.headers.insert(http::header::REFERER, referer.parse().map_err(|_| "The referer is invalid")?);
    navigation.request.referrer = referer.parse().ok();
    Ok(())
}

/// Closes the page in a later task, unless its `beforeunload` prevents that.
pub fn ask_to_close(page: Rc<Page>) {
    queue_task(move || {
        if navigation::may_unload(&page.main_frame) {
            page.close();
        }
    });
}

/// `address` may be relative to the current one.
pub async fn go_to(progress: &Progress, frame: &Rc<Frame>, address: &str, until: Milestone) -> Result<()> {
    let url = resolve(frame, address)?;
    follow(progress, frame, &url, navigation::navigate(frame, Navigation::new(url.clone())), until).await
}

pub async fn reload(progress: &Progress, until: Milestone) -> Result<()> {
    let frame = &progress.page.main_frame;
    follow(progress, frame, &frame.document().current_url(), navigation::reload(frame, None), until).await
}

/// Goes back, or forward, by some entries.
pub async fn traverse(progress: &Progress, distance: isize, until: Milestone) -> Result<()> {
    let page = &progress.page;
    let index = page.history.index().checked_add_signed(distance).filter(|&index| index < page.history.length());
    navigation::traverse_to(page, index.ok_or("The history has no such entry")?);
    next_task().await;
    wait_for(progress, &page.main_frame, until).await
}

/// Takes a single-page app to another of its routes, without a load.
pub async fn change_route(progress: &Progress, address: &str) -> Result<()> {
    let frame = &progress.page.main_frame;
    let (url, current) = (resolve(frame, address)?, frame.document().current_url());
    if url.fragment().is_some() && url[..Position::AfterQuery] == current[..Position::AfterQuery] {
        navigation::navigate(frame, Navigation::new(url));
        return Ok(());
    }
    crate::script::evaluate(progress, frame, PUSH_ROUTE, None, &url.as_str().into()).await.map(drop)
}
