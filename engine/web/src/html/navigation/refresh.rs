//! <https://html.spec.whatwg.org/#shared-declarative-refresh-steps>

use super::{HistoryMode, Navigation};
use crate::dom::tree::{ElementSteps, Step};
use crate::prelude::*;
use crate::security::sandbox::Sandbox;

/// The refresh that a document's loading is still to start. The one with the shortest delay wins.
#[derive(Native, Default)]
#[native(hidden)]
struct Planned {
    refresh: RefCell<Option<(u32, Url)>>,
}

submit!(ElementSteps { namespace: ns!(html), tags: &["meta"], run: follow_meta });

fn follow_meta(id: NodeId, step: Step) {
    let meta: Gc<Element> = node(id).upcast();
    if matches!(step, Step::Connected)
        && meta.attribute(&local_name!("http-equiv")).is_some_and(|name| name.eq_ignore_ascii_case("refresh"))
        && let Some((window, content)) = meta.window().zip(meta.attribute(&local_name!("content")))
    {
        schedule(&window, &content);
    }
}

/// Gives the delay in seconds, and the address.
fn parse(text: &str) -> Option<(u32, &str)> {
    let text = text.trim_ascii();
    let (time, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let seconds = time.split('.').next().filter(|_| !time.is_empty())?;
    let rest = (rest.is_empty() || rest.starts_with([';', ',', ' ', '\t'])).then(|| rest.trim_ascii_start())?;
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let labelled = rest.split_once('=').filter(|(label, _)| label.trim_ascii_end().eq_ignore_ascii_case("url"));
    let address = labelled.map_or(rest, |(_, address)| address.trim_ascii_start());
    let quoted = ['"', '\''].into_iter().find_map(|quote| address.strip_prefix(quote)?.split(quote).next());
    Some((if seconds.is_empty() { 0 } else { seconds.parse().ok()? }, quoted.unwrap_or(address)))
}

pub(super) fn schedule(window: &Gc<Window>, text: &str) -> Option<()> {
    let is_forbidden = window.policies().sandbox.contains(Sandbox::SANDBOXED_AUTOMATIC_FEATURES_BROWSING_CONTEXT_FLAG);
    let (document, (seconds, address)) = (window.document(), parse(text).filter(|_| !is_forbidden)?);
    let url = if address.is_empty() { document.current_url() } else { document.parse_url(address)? };
    let planned = window.attached("refresh", Planned::default);
    if url.scheme() != "javascript" && planned.refresh.borrow().as_ref().is_none_or(|(other, _)| seconds <= *other) {
        planned.refresh.replace(Some((seconds, url)));
    }
    (document.ready_state.get() == crate::dom::ReadyState::Complete).then(|| start(window))
}

/// Starts the wait, once the document has loaded.
pub(super) fn start(window: &Gc<Window>) {
    let Some((seconds, url)) = window.attachment::<Planned>("refresh").and_then(|planned| planned.refresh.take())
    else {
        return;
    };
    let source = window.clone();
    window.set_timer(f64::from(seconds) * 1000.0, move || {
        let Some(frame) = source.frame() else { return };
        let mode = if seconds <= 1 { HistoryMode::Replace } else { HistoryMode::Auto };
        match url == source.document().current_url() && url.fragment().is_none() {
            true => super::reload(&frame, Some(source)),
            false => super::navigate(&frame, Navigation::from_window(url, &source).with_history(mode)),
        };
    });
}
