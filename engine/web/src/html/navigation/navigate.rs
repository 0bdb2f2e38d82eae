//! <https://html.spec.whatwg.org/#beginning-navigation>

use bytes::Bytes;
use std::pin::pin;

use futures::channel::oneshot;
use futures::future::select;
use http::{HeaderValue, Method, header};
use percent_encoding::percent_decode_str;
use tine_net::NetError;
use url::Position;

use super::{api, load, session_history};
use crate::browser::{self, BrowserEvent, Frame, Id, Milestone};
use crate::event_loop::{self, Spawned, clock};
use crate::fetch::{self, CacheMode, Destination, Request, Requester};
use crate::html::{parser, script};
use crate::prelude::*;
use crate::security::csp::{self, Inline};
use crate::security::{isolation, sandbox};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum HistoryMode {
    /// Adds an entry, unless the standard says to replace this one.
    Auto,
    Replace,
    Reload,
    /// The session history already points at the entry.
    Traverse,
}

#[derive(Clone)]
pub struct Navigation {
    pub request: Request,
    pub history: HistoryMode,
    /// The window whose script or element asked. `None` when the client did.
    pub initiator: Option<Gc<Window>>,
    /// The markup to show, in the place of a response.
    pub srcdoc: Option<String>,
    pub details: api::Details,
}

impl Navigation {
    /// As the client's own: typed into the address bar.
    pub fn new(url: Url) -> Navigation {
        Navigation {
            request: Request::new(url, Destination::Document),
            history: HistoryMode::Auto,
            initiator: None,
            srcdoc: None,
            details: api::Details::default(),
        }
    }

    pub fn from_window(url: Url, window: &Gc<Window>) -> Navigation {
        let navigation = Navigation::new(url);
        Navigation { request: navigation.request.from_window(window), initiator: Some(window.clone()), ..navigation }
    }

    pub fn with_history(self, history: HistoryMode) -> Navigation {
        Navigation { history, ..self }
    }

    pub fn with_post(mut self, content_type: &str, body: Bytes) -> Navigation {
        (self.request.method, self.request.body) = (Method::POST, Some(body));
        self.request.headers.extend(HeaderValue::from_str(content_type).map(|value| (header::CONTENT_TYPE, value)));
        self
    }
}

/// A navigation to another document that is under way.
pub struct Started {
    pub loader: Id,
    outcome: oneshot::Receiver<Result<(), NetError>>,
}

impl Started {
    /// Resolves once the response's document is the frame's.
    pub async fn committed(self) -> Result<(), NetError> {
        self.outcome.await.unwrap_or(Err(NetError::ABORTED))
    }
}

/// <https://html.spec.whatwg.org/#navigate>. Returns `None` if the frame keeps its document.
pub fn navigate(frame: &Rc<Frame>, mut navigation: Navigation) -> Option<Started> {
    let (url, current) = (navigation.request.url.clone(), frame.document().current_url());
    if frame.loading.is_unloading.get() || !frame.window().is_active() {
        return None;
    }
    if let Some(source) = &navigation.initiator {
        let is_form = navigation.request.requester == Requester::Form;
        if !sandbox::allows_navigating(source, frame) || is_form && !csp::allows_form(source, &navigation.request, 0) {
            return None;
        }
        if is_frame_busting(source, frame, &url) {
            crate::security::complain(source, "A frame of another origin needs a user's gesture to navigate its page.");
            return None;
        }
    }
    navigation.request.cache = match navigation.history {
        HistoryMode::Reload => CacheMode::NoCache,
        HistoryMode::Traverse => CacheMode::ForceCache,
        HistoryMode::Auto | HistoryMode::Replace => CacheMode::Default,
    };
    if url.scheme() == "javascript" {
        run_javascript_url(frame, navigation);
        return None;
    }
    let is_get = navigation.request.body.is_none();
    let leaves_initial = frame.loading.is_initial.get() && (frame.owner().is_some() || navigation.initiator.is_some());
    if navigation.history == HistoryMode::Auto
        && (leaves_initial || url == current && is_get && !navigation.details.must_push)
    {
        navigation.history = HistoryMode::Replace;
    }
    let stays_in_document = url.fragment().is_some() && url[..Position::AfterQuery] == current[..Position::AfterQuery];
    let stays_in_document =
        stays_in_document && is_get && matches!(navigation.history, HistoryMode::Auto | HistoryMode::Replace);
    if !api::allows_navigation(frame, &navigation, stays_in_document) {
        return None;
    }
    if stays_in_document {
        session_history::navigate_to_fragment(frame, url, navigation.history);
        return None;
    }

    // As in Chromium, a script cannot get in the way of the user on its own.
    let is_unprompted = navigation.initiator.as_ref().is_some_and(|source| !source.user_activation().is_active());
    if is_unprompted && frame.loading.is_navigating() && frame.loading.is_clients_navigation.get() {
        return None;
    }
    frame.loading.is_clients_navigation.set(navigation.initiator.is_none() && navigation.history == HistoryMode::Auto);
    frame.loading.cancel_navigation();
    if navigation.initiator.is_some() {
        browser::emit(BrowserEvent::NavigationRequested { frame, url: &url });
    }
    if let Some(parent) = frame.parent().filter(|parent| parent.loading.milestone.get() < Milestone::Load) {
        frame.loading.parent_hold.replace(Some(parent.document().load_gate.hold()));
    }
    let (loader, (report, outcome)) = (Id::next(), oneshot::channel());
    let navigating = frame.clone();
    frame.loading.navigation.set(Some(event_loop::spawn(async move {
        let outcome = fetch_and_commit(&navigating, navigation, loader).await;
        if outcome == Err(NetError::ABORTED) && navigating.window().is_active() {
            navigating.loading.navigation.take();
            drop_navigation(&navigating);
        }
        let _ = report.send(outcome);
    })));
    Some(Started { loader, outcome })
}

/// Whether a frame that the user has not touched takes the page around it to another site, which Chromium prevents.
fn is_frame_busting(source: &Window, target: &Frame, url: &Url) -> bool {
    let origin = &target.window().origin;
    source.page().is_some_and(|page| page.id == target.id)
        && source.origin != *origin
        && !source.has_been_activated()
        // A sandbox that gets this far allows it in so many words.
        && source.policies().sandbox.is_empty()
        && !isolation::is_same_site(origin, url)
}

/// How long a popup's commit waits for the start of a body that is behind its headers.
const POPUP_BODY_WAIT_MS: f64 = 50.0;

async fn fetch_and_commit(frame: &Rc<Frame>, navigation: Navigation, loader: Id) -> Result<(), NetError> {
    frame.page().start_gate.opened().await;
    if !super::may_unload(frame) {
        return Err(NetError::ABORTED);
    }
    let url = navigation.request.url.clone();
    browser::emit(BrowserEvent::NavigationStarted { frame, url: &url, loader });
    let load = load::Load { frame: frame.clone(), loader, started_at: clock::real(), navigation };
    if url.scheme() == "about" && matches!(url.path(), "blank" | "srcdoc") {
        let markup = load.navigation.srcdoc.clone().unwrap_or_default();
        load.commit_markup(url, markup);
        return Ok(());
    }
    match fetch::fetch(frame, loader, load.navigation.request.clone()).await {
        // Clients hear of a popup when it commits, and take it that its first scripts have run by then.
        Ok(mut response) if frame.owner().is_none() && frame.loading.is_placeholder.get() => {
            select(pin!(response.body.wait()), pin!(event_loop::sleep(POPUP_BODY_WAIT_MS))).await;
            load.commit_response(response).map(Spawned::poll)
        }
        Ok(response) => load.commit_response(response).map(drop),
        Err(NetError::ABORTED) => Err(NetError::ABORTED),
        // Links to other programs, such as `mailto:`, leave the page as it is.
        Err(NetError("UNKNOWN_URL_SCHEME")) => Err(NetError::ABORTED),
        Err(error) => {
            load.commit_error(&error);
            Err(error)
        }
    }
}

fn drop_navigation(frame: &Rc<Frame>) {
    frame.loading.release_parent();
    frame.adopt_placeholder();
    frame.loading.is_placeholder.set(false);
    browser::emit(BrowserEvent::NavigationDropped(frame));
}

pub fn reload(frame: &Rc<Frame>, initiator: Option<Gc<Window>>) -> Option<Started> {
    let navigation = frame.page().history.navigation_to_current(frame)?;
    navigate(frame, Navigation { initiator, ..navigation.with_history(HistoryMode::Reload) })
}

/// <https://html.spec.whatwg.org/#nav-stop>
pub fn stop(frame: &Rc<Frame>) {
    for frame in frame.inclusive_descendants() {
        api::abort(&frame);
        if frame.loading.cancel_navigation() {
            drop_navigation(&frame);
        }
        if parser::abort(&frame.document()) || parser::abort_the_end(&frame.document()) {
            frame.document().advance_to(crate::dom::ReadyState::Complete);
            drop_navigation(&frame);
        }
    }
}

/// <https://html.spec.whatwg.org/#the-javascript:-url-special-case>
fn run_javascript_url(frame: &Rc<Frame>, navigation: Navigation) {
    let (frame, window) = (frame.clone(), frame.window());
    let is_refused = |source: &Gc<Window>| {
        source.origin != window.origin
            || !csp::allows_inline(source, Inline::Navigation, None, || navigation.request.url.to_string())
    };
    if navigation.initiator.as_ref().is_some_and(is_refused) || !dom().document(window.document().id).is_scripted {
        return;
    }
    let was_initial = frame.loading.is_initial.get();
    window.clone().queue_task(move || {
        // `document.open` has cancelled it.
        if was_initial && !frame.loading.is_initial.get() {
            return;
        }
        let source =
            percent_decode_str(&navigation.request.url[Position::AfterScheme..][1..]).decode_utf8_lossy().into_owned();
        let realm = window.main_realm();
        let markup = script::run(realm, || realm.evaluate(&source, "", 1)).and_then(Value::as_string);
        if let Some(markup) = markup.filter(|_| window.is_active() && !frame.loading.is_navigating()) {
            let navigation =
                Navigation::from_window(window.document().current_url(), &window).with_history(HistoryMode::Replace);
            let url = navigation.request.url.clone();
            load::Load { frame, loader: Id::next(), started_at: clock::real(), navigation }.commit_markup(url, markup);
        }
    });
}
