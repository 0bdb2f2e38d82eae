//! Navigating other frames by name, and opening and closing pages: <https://html.spec.whatwg.org/#navigable-target-names>

use super::Navigation;
use crate::browser::{self, BrowserEvent, Frame, Page};
use crate::event_loop;
use crate::html::window_proxy::WindowProxy;
use crate::prelude::*;
use crate::security::sandbox::{self, Ability, PopupSandbox};

/// <https://html.spec.whatwg.org/#the-rules-for-choosing-a-navigable>, among those that exist.
fn find_target(frame: &Rc<Frame>, name: &str) -> Option<Rc<Frame>> {
    let page = frame.page();
    match name.to_ascii_lowercase().as_str() {
        "" | "_self" => Some(frame.clone()),
        "_parent" => frame.parent().or(Some(frame.clone())),
        "_top" => Some(page.main_frame.clone()),
        "_blank" => None,
        _ => {
            let others = browser::pages()
                .into_iter()
                .filter(|other| other.context.id == page.context.id)
                .flat_map(|other| other.frames());
            frame
                .inclusive_descendants()
                .into_iter()
                .chain(page.frames())
                .chain(others)
                .find(|frame| *frame.name.borrow() == name)
        }
    }
}

fn open_page(opener: &Rc<Frame>, url: &Url, name: &str, no_opener: bool) -> Option<Rc<Frame>> {
    let page = sandbox::allows(&opener.window(), Ability::Popups).then(|| opener.page())?;
    browser::emit(BrowserEvent::WindowOpenRequested { page: &page, url, name });
    let popup = Page::open_from(&page.context, Some(opener), !no_opener);
    popup.main_frame.loading.is_placeholder.set(url.scheme() != "javascript" && url.as_str() != "about:blank");
    popup.state.get::<PopupSandbox>().0.set(sandbox::for_popups_of(&opener.window()));
    if !name.eq_ignore_ascii_case("_blank") {
        popup.main_frame.name.replace(name.into());
    }
    if !no_opener {
        crate::html::storage::copy_session(&page, &popup);
    }
    browser::block_until(|| popup.start_gate.is_open() || popup.is_closed());
    Some(popup.main_frame.clone())
}

/// Navigates the frame that `target` names for `window`, in a new page if none has that name.
pub fn navigate_target(window: &Window, target: &str, no_opener: bool, navigation: Navigation) {
    if let Some(frame) = window.frame() {
        let chosen =
            find_target(&frame, target).or_else(|| open_page(&frame, &navigation.request.url, target, no_opener));
        chosen.map(|chosen| super::navigate(&chosen, navigation));
    }
}

#[derive(Default)]
struct Closing(Cell<bool>);

pub(crate) fn is_closing(frame: &Frame) -> bool {
    frame.state.get::<Closing>().0.get()
}

/// <https://html.spec.whatwg.org/#dom-window-close>
pub(crate) fn close_by_script(frame: &Rc<Frame>) {
    let page = frame.page();
    if frame.id == page.id && (page.opener.upgrade().is_some() || page.history.length() == 1) {
        frame.state.get::<Closing>().0.set(true);
        event_loop::queue_task(move || page.close());
    }
}

#[interface]
impl Window {
    /// <https://html.spec.whatwg.org/#window-open-steps>
    pub(crate) fn open(
        this: Gc<Self>,
        url: Option<String>,
        target: Option<String>,
        features: Option<NullAsEmpty>,
    ) -> Result<Option<WindowProxy>> {
        let Some(frame) = this.frame() else { return Ok(None) };
        let text = url.unwrap_or_default();
        let url = this.document().parse_url(if text.is_empty() { "about:blank" } else { &text });
        let url = url
            .ok_or_else(|| Throw::dom("SyntaxError", format!("Unable to open a window with invalid URL '{text}'.")))?;
        let features = features.map(|features| features.0.to_ascii_lowercase()).unwrap_or_default();
        let has = |name: &str| {
            let mut values = features.split([',', ' ']).filter_map(|feature| feature.strip_prefix(name));
            values.any(|value| matches!(value, "" | "=yes" | "=1" | "=true"))
        };
        let no_opener = has("noopener") || has("noreferrer");
        let target = target.filter(|target| !target.is_empty()).unwrap_or_else(|| "_blank".into());
        let existing = find_target(&frame, &target);
        let stays = text.is_empty() || existing.is_none() && url.as_str() == "about:blank";
        let Some(chosen) = existing.or_else(|| open_page(&frame, &url, &target, no_opener)) else { return Ok(None) };
        if !stays {
            let mut navigation = Navigation::from_window(url, &this);
            navigation.request.referrer.take_if(|_| has("noreferrer"));
            super::navigate(&chosen, navigation);
        }
        Ok((!no_opener).then_some(WindowProxy(chosen)))
    }

    fn stop(&self) {
        self.frame().iter().for_each(super::stop);
    }
}
