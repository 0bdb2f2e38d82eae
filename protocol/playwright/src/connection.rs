//! Routes one context's messages to methods, and browser events to listeners.

use std::panic::AssertUnwindSafe;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::channel::mpsc::UnboundedSender;
use tine_js::Vm;
use tine_web::browser::Milestone;

use crate::call::Method;
use crate::prelude::*;
use crate::recording::Action;
use crate::wire::{self, Incoming};
use crate::{Version, objects};

/// Hears of each event of the context's pages. Register it with `submit!`.
pub struct Listener(pub fn(&Rc<Page>, BrowserEvent));

inventory::collect!(Listener);

#[derive(Default)]
struct Connection {
    version: Cell<Option<Version>>,
    outgoing: RefCell<Vec<String>>,
    /// On a worker's thread, messages go to its owner's connection.
    owner: RefCell<Option<UnboundedSender<String>>>,
    running: RefCell<FxHashMap<CallId, Rc<Call>>>,
    last_call_at: Cell<Option<Instant>>,
    last_reply_at: Cell<Option<Instant>>,
}

static CONNECTION: Local<Connection> = Local::new(Connection::default);

/// Makes ready to serve the context that the relay knows by this number.
pub fn start(version: Version, number: u32) {
    CONNECTION.get().version.set(Some(version));
    objects::start(number.to_string(), Guid::new(crate::relay::BROWSER), "Browser");
    browser::subscribe(|event| {
        crate::workers::follow(event);
        let Some(page) = event.page().filter(|page| ContextState::serves(&page.context)) else { return };
        crate::page::follow(&page, event);
        inventory::iter::<Listener>().for_each(|listener| (listener.0)(&page, event));
        crate::page::forget_if_closed(event);
    });
}

pub fn start_in_worker(version: Version, owner: UnboundedSender<String>) {
    CONNECTION.get().version.set(Some(version));
    CONNECTION.get().owner.replace(Some(owner));
}

pub fn version() -> Version {
    CONNECTION.get().version.get().unwrap_or(Version::NEWEST)
}

/// From the relay: no subscription is on its way.
pub(crate) const CAUGHT_UP: &str = "caught up";

/// In `Promise.all([page.click(), page.waitForEvent()])` the click comes first, and is often done before the
/// subscription arrives. So is a request that follows `await page.goto()`. Chromium is too slow for that to show.
pub fn may_be_subscribing() -> bool {
    const LAG: Duration = Duration::from_millis(25);
    let Connection { last_call_at, last_reply_at, .. } = CONNECTION.get();
    last_call_at.get().max(last_reply_at.get()).is_some_and(|time| time.elapsed() < LAG)
}

pub fn send(message: String) {
    match &*CONNECTION.get().owner.borrow() {
        Some(owner) => drop(owner.unbounded_send(message)),
        None => CONNECTION.get().outgoing.borrow_mut().push(message),
    }
}

/// The messages to send, oldest first.
pub fn take_outgoing() -> Vec<String> {
    crate::cdp::deliver();
    CONNECTION.get().outgoing.take()
}

static METHODS: LazyLock<FxHashMap<&str, Vec<&Method>>> = LazyLock::new(|| {
    let mut methods: FxHashMap<_, Vec<_>> = FxHashMap::default();
    inventory::iter::<Method>().for_each(|method| methods.entry(method.name).or_default().push(method));
    methods
});

/// Does in a template what each of its forks would start with.
pub fn preload() {
    LazyLock::force(&METHODS);
}

fn find_method(kind: &str, name: &str) -> Option<&'static Method> {
    METHODS.get(name)?.iter().find(|method| method.kinds.contains(&kind)).copied()
}

/// Whether a method may run in the middle of a script that waits for a dialog or a synchronous request.
fn may_interrupt(kind: &str, method: &str) -> bool {
    matches!(kind, "Dialog" | "Route" | "Request" | "Response")
        || matches!(method, "close" | "goto" | "reload" | "updateSubscription")
}

fn abort(params: &str) {
    #[derive(Deserialize)]
    struct Abort {
        id: CallId,
        reason: String,
    }
    let Ok(Abort { id, reason }) = serde_json::from_str(params) else { return };
    let Some(call) = CONNECTION.get().running.borrow().get(&id).cloned() else { return };
    match call.progress() {
        Ok(progress) => progress.abort(reason),
        Err(_) => drop(call.abort_reason.replace(Some(reason))),
    }
    Watch::Page.note();
}

fn prepare(message: Incoming) -> Result<(&'static str, &'static Method, Call)> {
    let guid = Guid::new(&*message.guid);
    let (kind, subject) = guid.subject().ok_or_else(Error::closed)?;
    let method =
        find_method(kind, &message.method).ok_or_else(|| Error::unsupported(format!("{kind}.{}", message.method)))?;
    let (params, timeout_ms) = (message.params().to_owned(), version().timeout_ms(&message));
    let metadata = message.metadata.unwrap_or_default();
    Ok((
        kind,
        method,
        Call {
            guid,
            subject,
            params,
            title: metadata.title,
            timeout_ms,
            progress: Default::default(),
            abort_reason: RefCell::default(),
            notes: RefCell::default(),
        },
    ))
}

async fn answer(id: CallId, method: &'static Method, call: Rc<Call>, traced: Option<Rc<Action>>) {
    traced.iter().for_each(|action| action.watch(&call));
    let outcome = AssertUnwindSafe((method.run)(&call)).catch_unwind().await;
    let outcome = outcome.unwrap_or_else(|_| Err(format!("Internal error in Tine during {}", method.name).into()));
    CONNECTION.get().running.borrow_mut().remove(&id);
    let reason = || PageState::close_reason(&call.progress.get()?.page);
    let outcome = outcome.map_err(|error| match reason().filter(|_| error.is_closed()) {
        Some(message) => Error { message, ..error },
        None => error,
    });
    traced.inspect(|action| action.end(&call, &outcome));
    let log = if outcome.is_err() { call.log() } else { Vec::new() };
    send(wire::reply(id, outcome, log));
    CONNECTION.get().last_reply_at.set(Some(Instant::now()));
    if matches!(method.name, "click" | "dblclick" | "check" | "uncheck" | "press" | "keyboardPress") {
        call.progress.get().into_iter().for_each(|progress| lay_out_ahead(progress.page.clone()));
    }
}

/// The next call will need the layout that this input has changed, and the client takes a while to send it.
fn lay_out_ahead(page: Rc<Page>) {
    event_loop::queue_task(move || {
        let is_quiet = event_loop::is_idle() && CONNECTION.get().running.borrow().is_empty();
        if is_quiet && !page.is_closed() && tine_driver::navigation::has_reached(&page.main_frame, Milestone::Load) {
            tine_web::cssom_view::page_areas(&page);
        }
    });
}

/// Handles one message, which the relay has found to be well formed.
pub fn receive(text: &str) {
    if text == CAUGHT_UP {
        // The client may have got a later reply only after the ping.
        let connection = CONNECTION.get();
        connection
            .last_reply_at
            .set(connection.last_reply_at.get().filter(|&time| Some(time) > connection.last_call_at.get()));
        return connection.last_call_at.set(None);
    }
    let Ok(message) = serde_json::from_str::<Incoming>(text) else { return };
    if message.method == "__abort__" {
        abort(message.params());
    }
    if message.expected_reply().is_some() && crate::workers::relay(&message, text) {
        return;
    }
    let traced = Action::begin(&message);
    let Some(id) = message.expected_reply() else { return };
    let (kind, method, call) = match prepare(message) {
        Ok(prepared) => prepared,
        Err(error) => return send(wire::reply(id, Err(error), Vec::new())),
    };
    crate::adoption::note_call(kind, method.name, &call.params);
    let call = Rc::new(call);
    CONNECTION.get().running.borrow_mut().insert(id.clone(), call.clone());
    CONNECTION.get().last_call_at.set(Some(Instant::now()));
    let work = event_loop::spawn(answer(id, method, call, traced));
    if !Vm::current().is_running_script() || may_interrupt(kind, method.name) {
        work.poll();
        event_loop::checkpoint();
    }
}
