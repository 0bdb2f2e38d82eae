//! <https://playwright.dev/docs/api/class-page>

pub mod console;
mod dialogs;
pub mod input;
mod overlays;
mod pdf;
mod screenshots;
mod web_storage;

use tine_driver::navigation::ask_to_close;
use tine_web::browser::Milestone;
use tine_web::workers::running_workers;

use crate::context::{Close, MediaOptions, Shared, check_viewport, scripts};
use crate::prelude::*;
use crate::wire::Size;

methods!(["Page"] {
    "close" => close,
    "runBeforeUnload" => async |call: &Call, _: NoParams| Ok(ask_to_close(call.page()?)),
    "setViewportSize" => set_viewport_size,
    "emulateMedia" => async |call: &Call, media: MediaOptions| Ok(call.page()?.emulate(|emulation| media.apply(emulation))),
    "requestGC" => async |_: &Call, _: NoParams| Ok(tine_web::dom::tree::collect_garbage()),
    // Every page behaves as the one in front.
    "bringToFront" => async |_: &Call, _: NoParams| Ok(()),
});

#[derive(Default)]
pub struct PageState {
    shared: Rc<Shared>,
    /// For a page that is no tab, and only sends this worker's requests.
    pub service_worker: RefCell<Option<Guid>>,
    is_tab: Cell<bool>,
}

impl std::ops::Deref for PageState {
    type Target = Rc<Shared>;

    fn deref(&self) -> &Rc<Shared> {
        &self.shared
    }
}

impl PageState {
    pub fn of(page: &Page) -> Rc<PageState> {
        page.state.get()
    }

    pub fn is_tab(&self) -> bool {
        self.is_tab.get()
    }

    /// Whether the client listens to an event, or may be about to. It ignores one that it has no listener for.
    pub fn wants(page: &Page, event: &str) -> bool {
        PageState::is_subscribed(page, event) || crate::connection::may_be_subscribing() && PageState::of(page).is_tab()
    }

    /// On the page or on its context.
    pub fn is_subscribed(page: &Page, event: &str) -> bool {
        let has = |shared: &Shared| shared.subscriptions.borrow().contains(event);
        !ContextState::of(&page.context).holds_back(page)
            && (has(&PageState::of(page)) || has(&ContextState::of(&page.context)))
    }

    pub fn close_reason(page: &Page) -> Option<String> {
        PageState::of(page)
            .close_reason
            .borrow()
            .clone()
            .or_else(|| ContextState::of(&page.context).close_reason.borrow().clone())
    }
}

/// Tells the client of the page, unless it knows it.
pub fn guid(page: &Rc<Page>) -> Guid {
    let (state, context) = (PageState::of(page), ContextState::of(&page.context));
    if state.is_announced() || !state.is_tab() {
        return state.guid();
    }
    let (main_frame, viewport) = (crate::frame::guid(&page.main_frame), page.emulation.borrow().viewport);
    let opener = page.opener.upgrade().filter(|opener| opener.window().is_active()).map(|opener| guid(&opener.page()));
    let size = (!context.options.borrow().no_default_viewport)
        .then_some(Size { width: viewport.width, height: viewport.height });
    let initializer = json!({ "mainFrame": main_frame, "viewportSize": size, "isClosed": false, "opener": opener });
    let own = context.guid().create("Page", page.clone(), initializer);
    own.adopt(&main_frame);
    state.set_guid(own.clone());
    context.guid().emit("page", json!({ "page": own }));
    own
}

fn set_up(page: &Page) {
    PageState::of(page).is_tab.set(true);
    ContextState::of(&page.context).equip(page);
}

/// Shows the client a page that was booted before it came.
pub fn take_over(page: &Rc<Page>) {
    set_up(page);
    page.frames().iter().for_each(crate::frame::catch_up);
    let is_own = |worker: &&Rc<tine_web::workers::WorkerHandle>| {
        worker.page.as_ref().is_some_and(|own| own.context.id == page.context.id)
    };
    running_workers().iter().filter(is_own).for_each(crate::workers::announce);
}

/// Runs before the listeners.
pub fn follow(page: &Rc<Page>, event: BrowserEvent) {
    match event {
        BrowserEvent::PageOpened(_) => {
            set_up(page);
            crate::frame::catch_up(&page.main_frame);
            scripts::prepare_document(&page.main_frame);
            // A popup is shown with its first document, if one is on its way.
            let page = page.clone();
            event_loop::queue_task(move || {
                drop((!page.main_frame.loading.is_navigating() && !page.is_closed()).then(|| guid(&page)))
            });
        }
        _ if !PageState::of(page).is_tab() => {}
        BrowserEvent::DocumentReady(frame) => scripts::prepare_document(frame),
        BrowserEvent::NavigationDropped(frame) if FrameState::of(frame).has_begun_download.get() => {}
        BrowserEvent::Reached { frame, milestone: Milestone::Committed } | BrowserEvent::NavigationDropped(frame) => {
            crate::frame::follow(frame, event);
            guid(page);
        }
        BrowserEvent::FrameAttached(frame)
        | BrowserEvent::FrameDetached(frame)
        | BrowserEvent::DocumentOpened(frame)
        | BrowserEvent::UrlChanged(frame)
        | BrowserEvent::Reached { frame, .. } => crate::frame::follow(frame, event),
        _ => {}
    }
}

/// Runs after the listeners.
pub fn forget_if_closed(event: BrowserEvent) {
    let BrowserEvent::PageClosed(page) = event else { return };
    if PageState::of(page).is_announced() || !FrameState::of(&page.main_frame).has_begun_download.get() {
        let own = guid(page);
        own.emit("close", ());
        own.dispose();
    }
}

async fn close(call: &Call, Close { reason }: Close) -> Result<()> {
    let page = call.page()?;
    PageState::of(&page).close_reason.replace(reason);
    if call.params::<Json>()?["runBeforeUnload"] == true {
        ask_to_close(page);
    } else {
        page.answer_dialog(None);
        page.close();
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SetViewport {
    viewport_size: Size,
}

async fn set_viewport_size(call: &Call, SetViewport { viewport_size: size }: SetViewport) -> Result<()> {
    check_viewport(size)?;
    call.page()?.emulate(|emulation| {
        (emulation.viewport.width, emulation.viewport.height, emulation.screen) = (size.width, size.height, None);
    });
    call.guid.emit("viewportSizeChanged", json!({ "viewportSize": size }));
    tine_web::html::rendering::run_requested_frame();
    Ok(())
}
