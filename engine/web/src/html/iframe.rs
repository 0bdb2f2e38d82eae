//! <https://html.spec.whatwg.org/#the-iframe-element>

use tine_dom::Change;
use url::Position;

use super::elements::lazy_loading::{approach, is_lazy};
use super::navigation::{self, HistoryMode, Navigation};
use super::window_proxy::WindowProxy;
use super::{html_element, reflect};
use crate::browser::{Frame, Milestone};
use crate::dom::tree::{ChangeListener, Phase};
use crate::event_loop::Spawned;
use crate::prelude::*;

html_element!(HTMLIFrameElement, ["iframe"]);
html_element!(HTMLFrameElement, ["frame"]);

#[rustfmt::skip]
const SANDBOX_TOKENS: &[&str] = &[
    "allow-downloads", "allow-forms", "allow-modals", "allow-orientation-lock", "allow-pointer-lock", "allow-popups",
    "allow-popups-to-escape-sandbox", "allow-presentation", "allow-same-origin", "allow-scripts", "allow-top-navigation",
    "allow-top-navigation-by-user-activation",
];

reflect!(HTMLIFrameElement {
    src: Url,
    srcdoc: Text,
    name: Text,
    sandbox: Tokens(Some(SANDBOX_TOKENS)),
    allow: Text,
    allowFullscreen: Boolean,
    width: Text,
    height: Text,
    referrerPolicy: REFERRER_POLICY,
    loading: LOADING,
    align: Text,
    scrolling: Text,
    frameBorder: Text,
    longDesc: Url,
    marginHeight: TextOrEmpty,
    marginWidth: TextOrEmpty,
});

reflect!(HTMLFrameElement {
    src: Url,
    name: Text,
    scrolling: Text,
    frameBorder: Text,
    longDesc: Url,
    noResize: Boolean,
    marginHeight: TextOrEmpty,
    marginWidth: TextOrEmpty,
});

#[interface(on(HTMLIFrameElement, HTMLFrameElement))]
impl HTMLElement {
    #[get]
    fn content_window(&self) -> Option<WindowProxy> {
        Frame::held_by(self.id).map(WindowProxy)
    }

    #[get]
    fn content_document(&self, realm: Realm) -> Option<Gc<Document>> {
        let window = Frame::held_by(self.id).inspect(Frame::adopt_placeholder)?.window();
        (window.origin == GlobalScope::of(realm).origin).then(|| window.document())
    }
}

submit!(ChangeListener { phase: Phase::React, listen: |changes| changes.iter().for_each(follow) });

fn follow(change: &Change) {
    let (Change::Connected(id) | Change::Disconnected(id) | Change::Attribute { element: id, .. }) = *change else {
        return;
    };
    if !matches!(dom()[id].html_tag(), Some(&local_name!("iframe") | &local_name!("frame"))) {
        return;
    }
    let element: Gc<Element> = node(id).upcast();
    match change {
        Change::Attribute { name, .. } => {
            let reloads = match name.local {
                local_name!("src") => !element.has(&local_name!("srcdoc")),
                _ => name.local == local_name!("srcdoc"),
            };
            Frame::held_by(id).filter(|_| reloads).into_iter().for_each(|frame| load(&element, &frame, false));
        }
        Change::Disconnected(_) => {
            // The element may be in another document by now.
            let frames = crate::browser::pages().into_iter().flat_map(|page| page.frames());
            let is_held = |child: &Rc<Frame>| child.owner().is_some_and(|owner| owner == element);
            for parent in frames.collect::<Vec<_>>() {
                parent.children().into_iter().filter(is_held).for_each(|child| parent.detach_child(&child));
            }
        }
        _ => {
            let parent =
                element.document().frame().filter(|_| dom()[id].is_connected() && Frame::held_by(id).is_none());
            parent
                .and_then(|parent| parent.attach_child(element.clone()))
                .into_iter()
                .for_each(|frame| load(&element, &frame, true));
        }
    }
}

/// The first load of a frame, while it waits to come near the viewport.
#[derive(Native, Default)]
#[native(hidden)]
struct LazyLoad {
    task: Cell<Option<Spawned>>,
}

impl LazyLoad {
    fn of(element: &Element) -> Gc<LazyLoad> {
        element.attached("lazy load", LazyLoad::default)
    }
}

/// <https://html.spec.whatwg.org/#process-the-iframe-attributes>
fn load(element: &Gc<Element>, frame: &Rc<Frame>, is_new: bool) {
    let Some(window) = element.window() else { return };
    LazyLoad::of(element).task.take().into_iter().for_each(Spawned::cancel);
    let srcdoc = element.attribute(&local_name!("srcdoc"));
    let src = element.attribute(&local_name!("src")).filter(|src| !src.is_empty());
    let src = if srcdoc.is_some() { Some("about:srcdoc".into()) } else { src };
    let Some(url) = src.and_then(|src| window.document().parse_url(&src)).or_else(|| Url::parse("about:blank").ok())
    else {
        return;
    };
    let shows_url =
        |ancestor: &Rc<Frame>| ancestor.document().current_url()[..Position::AfterQuery] == url[..Position::AfterQuery];
    if url.scheme() != "about"
        && std::iter::successors(frame.parent(), |frame| frame.parent()).filter(shows_url).count() > 1
    {
        return frame.adopt_placeholder();
    }
    let stays_blank = url.scheme() == "about" && url.path() == "blank";
    if is_new && (stays_blank || url.scheme() == "javascript") {
        frame.adopt_placeholder();
        [Milestone::Committed, Milestone::DomContentLoaded, Milestone::Load]
            .into_iter()
            .for_each(|milestone| frame.reach(milestone));
        Event::fire(element, "load", EventInit::PLAIN);
        if stays_blank {
            return;
        }
    }
    let mode = if frame.loading.milestone.get() < Milestone::Load { HistoryMode::Replace } else { HistoryMode::Auto };
    let navigation = Navigation::from_window(url, &window).with_history(mode);
    let request = navigation.request.with_referrer_policy_of(element);
    let navigation = Navigation { srcdoc, request, ..navigation };
    let may_wait = frame.loading.is_initial.get() && matches!(navigation.request.url.scheme(), "http" | "https");
    if !(may_wait && is_lazy(element)) {
        return drop(navigation::navigate(frame, navigation));
    }
    frame.adopt_placeholder();
    let (waiting, element, frame, own_window) = (LazyLoad::of(element), element.clone(), frame.clone(), window.clone());
    waiting.task.set(Some(window.spawn(async move {
        approach(&own_window, &element).await;
        // A script may have sent the frame elsewhere by now.
        if frame.loading.is_initial.get() && !frame.loading.is_navigating() {
            navigation::navigate(&frame, navigation);
        }
    })));
}
