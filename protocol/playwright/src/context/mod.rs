//! <https://playwright.dev/docs/api/class-browsercontext>

mod clock;
mod options;
mod permissions;
pub mod scripts;
mod selector_engines;
mod storage;

use std::cell::OnceCell;

use tine_web::html::navigation::DownloadSink;
use tine_web::workers::running_workers;

pub use self::options::{MediaOptions, Options, check_viewport};
use crate::objects;
use crate::prelude::*;

methods!(["Browser"] { "newContext" => new_context });
methods!(["BrowserContext"] { "newPage" => new_page, "close" => close });
methods!(["BrowserContext", "Page"] { "updateSubscription" => update_subscription });

/// What a context and a page can each have.
#[derive(Default)]
pub struct Shared {
    guid: OnceCell<Guid>,
    /// The events that the client listens to, of those that are only sent then.
    pub subscriptions: RefCell<FxHashSet<String>>,
    pub extra_headers: RefCell<http::HeaderMap>,
    pub routes: crate::network::Routes,
    pub socket_routes: crate::network::Routes,
    pub scripts: scripts::Scripts,
    pub close_reason: RefCell<Option<String>>,
}

impl Shared {
    pub fn guid(&self) -> Guid {
        self.guid.get().cloned().unwrap_or_default()
    }

    pub fn is_announced(&self) -> bool {
        self.guid.get().is_some()
    }

    pub fn set_guid(&self, guid: Guid) {
        self.guid.get_or_init(|| guid);
    }
}

#[derive(Default)]
pub struct ContextState {
    shared: Rc<Shared>,
    pub options: RefCell<Options>,
    /// A profile's booted page, until the client asks for its first.
    snapshot: RefCell<Option<Rc<Page>>>,
}

impl std::ops::Deref for ContextState {
    type Target = Rc<Shared>;

    fn deref(&self) -> &Rc<Shared> {
        &self.shared
    }
}

/// A connection serves one context: its fork's default one, or that of the boot which it has adopted.
static SERVED: Local<RefCell<Rc<Context>>> = Local::new(|| RefCell::new(browser::default_context()));

pub fn served() -> Rc<Context> {
    SERVED.get().borrow().clone()
}

pub fn current() -> Rc<ContextState> {
    ContextState::of(&served())
}

/// Puts `page` and its context in the place of `blank` and its own, unnoticed by the client.
pub fn move_into(page: &Rc<Page>, blank: &Rc<Page>) {
    fn hand_over<T: 'static>(to: &browser::Extensions, from: &browser::Extensions) {
        to.remove::<T>();
        to.inherit(from);
    }
    hand_over::<ContextState>(&page.context.state, &blank.context.state);
    hand_over::<PageState>(&page.state, &blank.state);
    hand_over::<FrameState>(&page.main_frame.state, &blank.main_frame.state);
    SERVED.get().replace(page.context.clone());
    current().guid().rebind(page.context.clone());
    PageState::of(page).guid().rebind(page.clone());
    crate::frame::guid(&page.main_frame).rebind(page.main_frame.clone());
    crate::network::equip(page);
    blank.close();
}

/// The context's tabs, and the pages that stand for its shared and service workers.
pub fn all_pages() -> Vec<Rc<Page>> {
    let (mut pages, context) = (browser::pages(), served());
    let in_background =
        running_workers().into_iter().filter_map(|worker| worker.page.clone().filter(|page| page.id == worker.id));
    pages.extend(in_background);
    pages.retain(|page| page.context.id == context.id);
    pages
}

impl Call {
    /// That of the page or the context that is the subject.
    pub fn shared(&self) -> Rc<Shared> {
        self.subject::<Page>().map_or_else(|_| current().shared.clone(), |page| Rc::clone(&PageState::of(&page)))
    }

    /// The subject, or all the pages of the context that is.
    pub fn pages(&self) -> Vec<Rc<Page>> {
        self.subject::<Page>().map_or_else(|_| all_pages(), |page| vec![page])
    }
}

impl ContextState {
    pub fn of(context: &Context) -> Rc<ContextState> {
        context.state.get()
    }

    pub fn serves(context: &Context) -> bool {
        context.id == served().id && ContextState::of(context).is_announced()
    }

    pub fn holds_back(&self, page: &Page) -> bool {
        self.snapshot.borrow().as_ref().is_some_and(|snapshot| snapshot.id == page.id)
    }

    /// Gives a page that is new to the context all that the context's pages have.
    pub fn equip(&self, page: &Page) {
        page.emulate(|emulation| self.options.borrow().apply(emulation));
        crate::network::equip(page);
    }
}

pub fn configure(context: &Context, options: Options) -> Result<()> {
    let state = ContextState::of(context);
    options.check()?;
    options.storage_state.iter().try_for_each(|saved| storage::restore(context, saved))?;
    options.permissions.iter().try_for_each(|names| permissions::grant(context, names, None))?;
    options.set_proxy(context)?;
    context.state.get::<DownloadSink>().keeps_in_memory.set(options.accept_downloads.as_deref() != Some("deny"));
    state.extra_headers.replace(crate::wire::parse_headers(&options.extra_headers)?);
    if options.service_workers.as_deref() == Some("block") {
        state.scripts.add_init_script(scripts::SERVICE_WORKER_BLOCK);
    }
    state.options.replace(options);
    Ok(())
}

async fn new_context(call: &Call, options: Options) -> Result<Json> {
    let (context, state, browser) = (served(), current(), objects::root());
    options.selector_engines.iter().try_for_each(selector_engines::SelectorEngine::register)?;
    configure(&context, options)?;

    let tracing = browser.create("Tracing", Rc::new(()), json!({}));
    let debugger = browser.create("Debugger", Rc::new(()), json!({}));
    let requests = browser.create("APIRequestContext", Rc::new(()), json!({ "tracing": tracing }));
    let mut options: Json = call.params()?;
    options["storageState"].take();
    let initializer =
        json!({ "debugger": debugger, "requestContext": requests, "tracing": tracing, "options": options });
    let guid = browser.create("BrowserContext", context, initializer);
    [debugger, requests, tracing].iter().for_each(|part| guid.adopt(part));
    browser.emit("context", json!({ "context": guid }));
    state.set_guid(guid.clone());
    state.snapshot.replace(all_pages().into_iter().next());
    Ok(json!({ "context": guid }))
}

async fn new_page(call: &Call, _: NoParams) -> Result<Json> {
    let state = current();
    let page = match state.snapshot.take() {
        Some(snapshot) => {
            crate::page::take_over(&snapshot);
            snapshot
        }
        None => Page::open(&call.subject()?),
    };
    Ok(json!({ "page": crate::page::guid(&page) }))
}

#[derive(Deserialize)]
pub struct Close {
    pub reason: Option<String>,
}

async fn close(call: &Call, Close { reason }: Close) -> Result<()> {
    current().close_reason.replace(reason);
    for page in browser::pages() {
        page.answer_dialog(None);
        page.close();
    }
    // The calls that were waiting on those pages fail first, since the relay ends this connection at the reply.
    if !tine_js::Vm::current().is_running_script() {
        event_loop::next_task().await;
        event_loop::next_task().await;
    }
    call.guid.emit("close", ());
    call.guid.dispose();
    Ok(())
}

#[derive(Deserialize)]
struct Subscription {
    event: String,
    enabled: bool,
}

async fn update_subscription(call: &Call, Subscription { event, enabled }: Subscription) -> Result<()> {
    let shared = call.shared();
    let mut events = shared.subscriptions.borrow_mut();
    events.remove(&event);
    events.extend(enabled.then_some(event));
    Ok(())
}
