//! <https://chromedevtools.github.io/devtools-protocol/tot/Target/>

use tine_web::browser::{Context, Milestone};
use tine_web::event_loop::GateHold;
use tine_web::html::navigation::{self, Navigation};

use tine_web::workers::{WorkerHandle, WorkerKind, running_workers};

use crate::connection::{add_session, remove_session, sessions};
use crate::prelude::*;

commands! {
    "Target.getTargets" => get_targets,
    "Target.getTargetInfo" => get_target_info,
    "Target.setDiscoverTargets" => set_discover_targets,
    "Target.setAutoAttach" => set_auto_attach,
    "Target.attachToTarget" => attach_to_target,
    "Target.attachToBrowserTarget" => attach_to_browser_target,
    "Target.detachFromTarget" => detach_from_target,
    "Target.createTarget" => create_target,
    "Target.closeTarget" => close_target,
    "Target.activateTarget" => async |_, params: TargetParams| find_page(&params.target_id).map(|_| Done {}),
    "Target.createBrowserContext" => create_browser_context,
    "Target.disposeBrowserContext" => dispose_browser_context,
    "Target.getBrowserContexts" => get_browser_contexts,
    "Runtime.runIfWaitingForDebugger" => run_if_waiting_for_debugger,
}

const BROWSER_TARGET: &str = "browser";

/// Runs when a session ends, to undo what it changed in its page. Register it with `submit!`.
pub struct Cleanup(pub fn(&Session));

inventory::collect!(Cleanup);

#[derive(Default)]
struct State {
    discovers: Cell<bool>,
    auto_attaches: Cell<bool>,
    holds_new_targets: Cell<bool>,
    /// Of a page's session, until the client lets the page start.
    hold: RefCell<Option<GateHold>>,
}

pub fn find_page(target_id: &str) -> Result<Rc<Page>> {
    browser::pages()
        .into_iter()
        .find(|page| page.id == parse_id(target_id))
        .ok_or_else(|| "No target with given id found".into())
}

/// With `None`, the default context.
pub fn find_context(id: Option<&str>) -> Result<Rc<Context>> {
    let Some(id) = id else { return Ok(browser::default_context()) };
    let context = browser::contexts().into_iter().find(|context| context.id == parse_id(id));
    context.ok_or_else(|| Error::new(format!("Failed to find browser context with id {id}")))
}

fn describe(page: Option<&Rc<Page>>) -> Json {
    let Some(page) = page else {
        return json!({ "targetId": BROWSER_TARGET, "type": "browser", "title": "", "url": "", "attached": true, "canAccessOpener": false });
    };
    let document = page.main_frame.document();
    let mut info = json!({
        "targetId": format_id(page.id),
        "type": "page",
        "title": document.title(),
        "url": document.current_url().as_str(),
        "attached": sessions().iter().any(|session| session.shows(page)),
        "canAccessOpener": page.knows_opener.get(),
        "browserContextId": format_id(page.context.id),
    });
    if let Some(opener) = page.opener.upgrade().filter(|opener| opener.window().is_active()) {
        info["openerId"] = format_id(opener.page().id).into();
        info["openerFrameId"] = format_id(opener.id).into();
    }
    info
}

fn attach(parent: &Rc<Session>, page: Option<&Rc<Page>>, holds: bool) -> String {
    let id = format_id(Id::next());
    let session = add_session(Session {
        id: Some(id.clone()),
        parent: Some(parent.clone()),
        target: page.cloned(),
        ..Default::default()
    });
    session.state.get::<State>().hold.replace(page.filter(|_| holds).map(|page| page.start_gate.hold()));
    parent.emit(
        "Target.attachedToTarget",
        json!({ "sessionId": id, "targetInfo": describe(page), "waitingForDebugger": holds }),
    );
    id
}

/// The page that a dedicated worker belongs to. Other workers belong to the browser.
fn parent_of(worker: &WorkerHandle) -> Option<Id> {
    worker.page.as_ref().filter(|_| worker.kind == WorkerKind::Dedicated).map(|page| page.id)
}

/// The shared and service workers.
fn background_workers() -> impl Iterator<Item = Rc<WorkerHandle>> {
    running_workers().into_iter().filter(|worker| worker.kind != WorkerKind::Dedicated)
}

fn describe_worker(worker: &WorkerHandle) -> Json {
    let mut info = json!({
        "targetId": format_id(worker.id),
        "type": match worker.kind {
            WorkerKind::Dedicated => "worker",
            WorkerKind::Shared => "shared_worker",
            WorkerKind::Service => "service_worker",
        },
        "title": "",
        "url": worker.url.as_str(),
        "attached": true,
        "canAccessOpener": false,
        "browserContextId": worker.page.as_ref().map(|page| format_id(page.context.id)),
    });
    if let Some(parent) = parent_of(worker) {
        info["parentFrameId"] = format_id(parent).into();
    }
    info
}

/// The session of a shared or service worker also shows its page in the background, for the network's sake.
fn attach_worker(parent: &Rc<Session>, worker: &Rc<WorkerHandle>, holds: bool) -> String {
    let id = format_id(Id::next());
    let session = add_session(Session {
        id: Some(id.clone()),
        parent: Some(parent.clone()),
        target: worker.page.clone().filter(|_| worker.kind != WorkerKind::Dedicated),
        worker: Some(worker.clone()),
        ..Default::default()
    });
    session.state.get::<State>().hold.replace(holds.then(|| worker.start_gate.hold()));
    crate::workers::connect(worker, id.clone());
    let info = describe_worker(worker);
    parent.emit("Target.attachedToTarget", json!({ "sessionId": id, "targetInfo": info, "waitingForDebugger": holds }));
    if worker.is_evaluated.get() {
        session.emit("Inspector.workerScriptLoaded", json!({}));
    }
    id
}

fn sessions_of(worker: &WorkerHandle) -> impl Iterator<Item = Rc<Session>> {
    sessions().into_iter().filter(|session| session.worker.as_ref().is_some_and(|own| own.id == worker.id))
}

fn all_targets() -> Vec<Json> {
    let pages = browser::pages();
    pages.iter().map(Some).map(describe).chain(background_workers().map(|worker| describe_worker(&worker))).collect()
}

/// The sessions that attach to new targets of a page, or with `None` to new pages, and whether they hold them.
fn auto_attaching(page: Option<Id>) -> Vec<(Rc<Session>, bool)> {
    let watches =
        |session: &Rc<Session>| session.worker.is_none() && session.target.as_ref().map(|target| target.id) == page;
    let with_state = sessions().into_iter().filter(watches).map(|session| (session.state.get::<State>(), session));
    with_state
        .filter(|(state, _)| state.auto_attaches.get())
        .map(|(state, session)| (session, state.holds_new_targets.get()))
        .collect()
}

fn detach(session: &Rc<Session>) {
    sessions()
        .iter()
        .filter(|child| child.parent.as_ref().is_some_and(|parent| Rc::ptr_eq(parent, session)))
        .for_each(detach);
    remove_session(session);
    session.state.get::<State>().hold.take();
    inventory::iter::<Cleanup>().for_each(|cleanup| (cleanup.0)(session));
    let target_id = session.target.as_ref().map(|page| page.id).or(session.worker.as_ref().map(|worker| worker.id));
    let target_id = target_id.map_or(BROWSER_TARGET.into(), format_id);
    if let Some(parent) = &session.parent {
        parent.emit("Target.detachedFromTarget", json!({ "sessionId": session.id, "targetId": target_id }));
    }
}

pub fn follow(event: BrowserEvent) {
    let announce = |method, params: &dyn Fn() -> Json| {
        sessions()
            .iter()
            .filter(|session| session.state.get::<State>().discovers.get())
            .for_each(|session| session.emit(method, params()));
    };
    match event {
        BrowserEvent::PageOpened(page) => {
            announce("Target.targetCreated", &|| json!({ "targetInfo": describe(Some(page)) }));
            auto_attaching(None).iter().for_each(|(session, holds)| drop(attach(session, Some(page), *holds)));
        }
        BrowserEvent::WorkerStarted(worker) if worker.page.is_some() => {
            if worker.kind != WorkerKind::Dedicated {
                announce("Target.targetCreated", &|| json!({ "targetInfo": describe_worker(worker) }));
            }
            auto_attaching(parent_of(worker))
                .iter()
                .for_each(|(session, holds)| drop(attach_worker(session, worker, *holds)));
        }
        BrowserEvent::WorkerEvaluated(worker) => {
            sessions_of(worker).for_each(|session| session.emit("Inspector.workerScriptLoaded", json!({})));
        }
        BrowserEvent::WorkerEnded(worker) => sessions_of(worker).for_each(|session| detach(&session)),
        BrowserEvent::PageClosed(page) => {
            sessions().iter().filter(|session| session.shows(page)).for_each(detach);
            announce("Target.targetDestroyed", &|| json!({ "targetId": format_id(page.id) }));
        }
        BrowserEvent::Reached { frame, milestone: Milestone::Committed } | BrowserEvent::UrlChanged(frame)
            if frame.owner().is_none() =>
        {
            announce("Target.targetInfoChanged", &|| json!({ "targetInfo": describe(Some(&frame.page())) }));
        }
        _ => {}
    }
}

async fn get_targets(_: Rc<Session>, _: NoParams) -> Result<Json> {
    Ok(json!({ "targetInfos": all_targets() }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetParams {
    target_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OptionalTarget {
    target_id: Option<String>,
}

async fn get_target_info(session: Rc<Session>, params: OptionalTarget) -> Result<Json> {
    let page = params.target_id.map(|id| find_page(&id)).transpose()?.or(session.target.clone());
    Ok(json!({ "targetInfo": describe(page.as_ref()) }))
}

#[derive(Deserialize)]
struct Discover {
    discover: bool,
}

async fn set_discover_targets(session: Rc<Session>, params: Discover) -> Result<Done> {
    if !session.state.get::<State>().discovers.replace(params.discover) && params.discover {
        for target in std::iter::once(describe(None)).chain(all_targets()) {
            session.emit("Target.targetCreated", json!({ "targetInfo": target }));
        }
    }
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AutoAttach {
    auto_attach: bool,
    wait_for_debugger_on_start: bool,
    #[serde(default)]
    flatten: bool,
}

fn require_flat(is_flat: bool) -> Result<()> {
    is_flat.then_some(()).ok_or_else(|| Error::unsupported("sessions without `flatten: true`"))
}

/// The browser's session attaches to pages and to shared and service workers, and a page's to its dedicated workers.
/// Its frames are all in its own session.
async fn set_auto_attach(session: Rc<Session>, params: AutoAttach) -> Result<Done> {
    require_flat(params.flatten || !params.auto_attach)?;
    let state = session.state.get::<State>();
    state.holds_new_targets.set(params.wait_for_debugger_on_start);
    match &session.target {
        _ if state.auto_attaches.replace(params.auto_attach) || !params.auto_attach || session.worker.is_some() => {}
        Some(page) => running_workers()
            .iter()
            .filter(|worker| parent_of(worker) == Some(page.id))
            .for_each(|worker| drop(attach_worker(&session, worker, false))),
        None => {
            browser::pages().iter().for_each(|page| drop(attach(&session, Some(page), false)));
            background_workers().for_each(|worker| drop(attach_worker(&session, &worker, false)));
        }
    }
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attach {
    target_id: String,
    #[serde(default)]
    flatten: bool,
}

async fn attach_to_target(session: Rc<Session>, params: Attach) -> Result<Json> {
    require_flat(params.flatten)?;
    if let Some(worker) = background_workers().find(|worker| worker.id == parse_id(&params.target_id)) {
        return Ok(json!({ "sessionId": attach_worker(&session, &worker, false) }));
    }
    let page = (params.target_id != BROWSER_TARGET).then(|| find_page(&params.target_id)).transpose()?;
    Ok(json!({ "sessionId": attach(&session, page.as_ref(), false) }))
}

async fn attach_to_browser_target(session: Rc<Session>, _: NoParams) -> Result<Json> {
    Ok(json!({ "sessionId": attach(&session, None, false) }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Detach {
    session_id: String,
}

async fn detach_from_target(_: Rc<Session>, params: Detach) -> Result<Done> {
    detach(
        sessions()
            .iter()
            .find(|session| session.id.as_ref() == Some(&params.session_id))
            .ok_or("No session with given id")?,
    );
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreateTarget {
    url: String,
    browser_context_id: Option<String>,
}

async fn create_target(_: Rc<Session>, params: CreateTarget) -> Result<Json> {
    let is_blank = matches!(params.url.as_str(), "" | "about:blank");
    let url = (!is_blank).then(|| params.url.parse().map_err(Error::invalid_params)).transpose()?;
    let page = Page::open(&find_context(params.browser_context_id.as_deref())?);
    url.map(|url| navigation::navigate(&page.main_frame, Navigation::new(url)));
    Ok(json!({ "targetId": format_id(page.id) }))
}

async fn close_target(_: Rc<Session>, params: TargetParams) -> Result<Json> {
    find_page(&params.target_id)?.close();
    Ok(json!({ "success": true }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreateContext {
    proxy_server: Option<String>,
    #[serde(default)]
    proxy_bypass_list: String,
}

async fn create_browser_context(_: Rc<Session>, params: CreateContext) -> Result<Json> {
    let proxy = params.proxy_server.map(|server| tine_net::Proxy::parse(&server, &params.proxy_bypass_list));
    let proxy = proxy.transpose().map_err(Error::invalid_params)?;
    let context = Context::create();
    proxy.map(|proxy| tine_web::fetch::Network::of(&context).proxy.set(proxy.into()));
    Ok(json!({ "browserContextId": format_id(context.id) }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextParams {
    pub browser_context_id: Option<String>,
}

async fn dispose_browser_context(_: Rc<Session>, params: ContextParams) -> Result<Done> {
    let context = find_context(params.browser_context_id.as_deref())?;
    if context.id == browser::default_context().id {
        return Err("The default context cannot be disposed".into());
    }
    context.close();
    Ok(Done {})
}

async fn get_browser_contexts(_: Rc<Session>, _: NoParams) -> Result<Json> {
    let ids: Vec<String> = browser::contexts().iter().map(|context| format_id(context.id)).collect();
    Ok(json!({ "browserContextIds": ids[1..], "defaultBrowserContextId": ids[0] }))
}

async fn run_if_waiting_for_debugger(session: Rc<Session>, _: NoParams) -> Result<Done> {
    session.state.get::<State>().hold.take();
    Ok(Done {})
}
