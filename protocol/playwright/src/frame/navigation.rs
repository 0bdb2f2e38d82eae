//! Going to other documents.

use http::header::REFERER;
use tine_net::NetError;
use tine_web::html::navigation::{self, Navigation, Started};

use super::LoadState;
use crate::adoption::{self, Start};
use crate::prelude::*;

methods!(["Frame"] { "goto" => go_to });
methods!(["Page"] {
    "reload" => reload,
    "goBack" => async |call: &Call, wait: Wait| traverse(call, -1, wait).await,
    "goForward" => async |call: &Call, wait: Wait| traverse(call, 1, wait).await,
});

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub(super) struct Wait {
    #[serde(default)]
    wait_until: LoadState,
}

impl Wait {
    /// With quotes.
    pub fn name(self) -> Json {
        json!(self.wait_until)
    }

    pub async fn pass(self, progress: &Progress, frame: &Frame) -> Result<()> {
        let look = || match FrameState::of(frame).has(self.wait_until) {
            _ if !frame.window().is_active() => Err(tine_driver::Error::DETACHED.into()),
            is_reached => Ok(is_reached.then_some(())),
        };
        Ok(progress.retry(Watch::Page, look).await?)
    }

    /// For the document that the frame has just got.
    async fn respond(self, progress: &Progress, frame: &Frame) -> Result<Json> {
        let request = FrameState::of(frame).document_request.borrow().clone();
        self.pass(progress, frame).await?;
        if matches!(self.wait_until, LoadState::Load) {
            tine_driver::navigation::let_sockets_open(progress).await;
        }
        Ok(json!({ "response": request.and_then(|request| request.response_guid()) }))
    }
}

async fn commit(progress: &Progress, frame: &Frame, url: &Url, started: Started) -> Result<()> {
    let state = FrameState::of(frame);
    state.has_begun_download.set(false);
    Err(match progress.race(started.committed()).await? {
        Ok(()) => return Ok(()),
        Err(_) if progress.page.is_closed() => Error::closed(),
        Err(_) if !frame.window().is_active() => format!("{}; maybe frame was detached?", NetError::ABORTED).into(),
        Err(_) if state.has_begun_download.get() => "Download is starting".into(),
        Err(error) => format!("{error} at {url}").into(),
    })
}

#[derive(Deserialize)]
struct GoTo {
    url: String,
    referer: Option<String>,
}

async fn go_to(call: &Call, GoTo { url, referer }: GoTo) -> Result<Json> {
    let (frame, progress, wait) = (call.frame()?, call.progress()?, call.params::<Wait>()?);
    let resolved = crate::context::current().options.borrow().resolve_for_goto(&url);
    progress.log(format!(
        "navigating to \"{}\", waiting until {}",
        resolved.as_ref().map_or(&*url, Url::as_str),
        wait.name()
    ));
    let url = resolved.ok_or("Protocol error (Page.navigate): Cannot navigate to invalid URL")?;
    if !frame.window().is_active() {
        return Err("Frame has been detached.".into());
    }
    let mut navigation = Navigation::new(url.clone());
    let extra = PageState::of(&progress.page).extra_headers.borrow().get(REFERER).cloned();
    let is_plain = referer.is_none() && matches!(wait.wait_until, LoadState::Load | LoadState::NetworkIdle);
    if let Some(referer) = referer {
        if extra.is_some_and(|extra| extra != referer) {
            return Err("\"referer\" is already specified as extra HTTP header".into());
        }
        tine_driver::navigation::set_referer(&mut navigation, &referer)?;
    }
    let first_load = match adoption::start(call, &url, is_plain).await? {
        Start::Adopted(frame) => return wait.respond(&Progress::new(&frame.page(), call.timeout_ms), &frame).await,
        Start::Real(first_load) => first_load,
    };
    let load = async {
        progress.page.answer_dialog(None);
        let Some(started) = navigation::navigate(&frame, navigation) else {
            return wait.pass(progress, &frame).await.map(|()| json!({}));
        };
        commit(progress, &frame, &url, started).await?;
        wait.respond(progress, &frame).await
    };
    let outcome = load.await;
    first_load.into_iter().for_each(|load| load.finish(&frame));
    outcome
}

async fn reload(call: &Call, wait: Wait) -> Result<Json> {
    let (frame, progress) = (call.frame()?, call.progress()?);
    progress.log(format!("waiting for navigation until {}", wait.name()));
    progress.page.answer_dialog(None);
    let url = frame.document().current_url();
    commit(progress, &frame, &url, navigation::reload(&frame, None).ok_or("The page has cancelled the reload")?)
        .await?;
    progress.log(format!("  navigated to \"{}\"", frame.document().current_url()));
    wait.respond(progress, &frame).await
}

async fn traverse(call: &Call, distance: isize, wait: Wait) -> Result<Json> {
    let (frame, progress) = (call.frame()?, call.progress()?);
    let history = &progress.page.history;
    let Some(index) = history.index().checked_add_signed(distance).filter(|&index| index < history.length()) else {
        return Ok(json!({}));
    };
    progress.log(format!("waiting for navigation until {}", wait.name()));
    let (state, loader) = (FrameState::of(&frame), frame.loading.loader.get());
    let before = state.navigations.get();
    navigation::traverse_to(&progress.page, index);
    progress.retry(Watch::Page, || Ok((state.navigations.get() != before).then_some(()))).await?;
    if frame.loading.loader.get() == loader {
        return crate::page::input::finish(Ok(json!({}))).await;
    }
    wait.respond(progress, &frame).await
}
