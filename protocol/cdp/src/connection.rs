//! Routes messages to commands, and browser events to sessions.

use std::panic::AssertUnwindSafe;
use std::sync::LazyLock;

use futures::FutureExt;
use futures::channel::mpsc::UnboundedSender;
use futures::future::LocalBoxFuture;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tine_js::{Local, Vm};
use tine_web::event_loop;

use crate::prelude::*;

pub type Reply = LocalBoxFuture<'static, Result<Box<RawValue>>>;

pub struct Command {
    pub name: &'static str,
    pub run: fn(Rc<Session>, &str) -> Reply,
}

/// Hears of each browser event once for every session of the page in which it happened. Register it with `submit!`.
pub struct Listener(pub fn(&Rc<Session>, BrowserEvent));

inventory::collect!(Command);
inventory::collect!(Listener);

/// Registers handlers, each an `async fn(Rc<Session>, Params) -> Result<impl Serialize>`.
macro_rules! commands {
    ($($name:literal => $handler:expr),* $(,)?) => {$(
        tine_js::submit!($crate::connection::Command {
            name: $name,
            run: |session, params| $crate::connection::invoke($handler, session, params),
        });
    )*};
}

pub(crate) use commands;

#[derive(Deserialize)]
pub struct NoParams {}

/// An empty result.
#[derive(Serialize)]
pub struct Done {}

pub fn invoke<P: DeserializeOwned + 'static, R: Serialize>(
    handler: impl AsyncFnOnce(Rc<Session>, P) -> Result<R> + 'static,
    session: Rc<Session>,
    params: &str,
) -> Reply {
    let params = serde_json::from_str(params).map_err(Error::invalid_params);
    Box::pin(async move {
        serde_json::value::to_raw_value(&handler(session, params?).await?)
            .map_err(|error| Error::new(error.to_string()))
    })
}

#[derive(Default)]
struct Connection {
    sessions: RefCell<Vec<Rc<Session>>>,
    outgoing: RefCell<Vec<String>>,
    /// On a worker's thread, messages go to its owner's connection.
    relay: RefCell<Option<UnboundedSender<String>>>,
}

static CONNECTION: Local<Connection> = Local::new(Connection::default);

/// Makes the connection's own session, and starts listening to the browser.
pub fn start() {
    add_session(Session::default());
    browser::subscribe(|event| {
        crate::domains::target::follow(event);
        crate::domains::downloads::follow(event);
        crate::domains::security::follow(event);
        let Some(page) = event.page() else { return };
        for session in sessions().iter().filter(|session| session.shows(&page)) {
            inventory::iter::<Listener>().for_each(|listener| (listener.0)(session, event));
        }
        crate::domains::runtime::forget_unloaded(event);
    });
}

/// On a worker's thread: adds a session that hears of all that happens there.
pub fn start_in_worker(session_id: String, relay: UnboundedSender<String>) {
    CONNECTION.get().relay.replace(Some(relay));
    let session = add_session(Session { id: Some(session_id), ..Session::default() });
    browser::subscribe(move |event| inventory::iter::<Listener>().for_each(|listener| (listener.0)(&session, event)));
}

pub fn sessions() -> Vec<Rc<Session>> {
    CONNECTION.get().sessions.borrow().clone()
}

pub fn add_session(session: Session) -> Rc<Session> {
    CONNECTION.get().sessions.borrow_mut().push_mut(Rc::new(session)).clone()
}

pub fn remove_session(session: &Session) {
    CONNECTION.get().sessions.borrow_mut().retain(|other| other.id != session.id);
}

pub fn send(message: &impl Serialize) {
    serde_json::to_string(message).into_iter().for_each(send_text);
}

pub fn send_text(message: String) {
    match &*CONNECTION.get().relay.borrow() {
        Some(relay) => drop(relay.unbounded_send(message)),
        None => CONNECTION.get().outgoing.borrow_mut().push(message),
    }
}

/// The messages to send, oldest first.
pub fn take_outgoing() -> Vec<String> {
    CONNECTION.get().outgoing.take()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    id: i64,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    session_id: Option<String>,
}

fn reply(id: Option<i64>, session_id: Option<&str>, outcome: Result<Box<RawValue>>) {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Response<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<&'a RawValue>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<&'a Error>,
        #[serde(skip_serializing_if = "Option::is_none")]
        session_id: Option<&'a str>,
    }
    send(&Response { id, result: outcome.as_deref().ok(), error: outcome.as_ref().err(), session_id });
}

fn find_handler(request: &Request) -> Result<(&'static Command, Rc<Session>)> {
    static COMMANDS: LazyLock<FxHashMap<&str, &Command>> =
        LazyLock::new(|| inventory::iter::<Command>().map(|command| (command.name, command)).collect());
    let method = request.method.as_deref();
    let method =
        method.ok_or_else(|| Error::with_code(Error::INVALID_REQUEST, "Message must have string 'method' property"))?;
    let session = CONNECTION.get().sessions.borrow().iter().find(|session| session.id == request.session_id).cloned();
    let session =
        session.ok_or_else(|| Error::with_code(Error::UNKNOWN_SESSION, "Session with given id not found."))?;
    let command = COMMANDS
        .get(method)
        .ok_or_else(|| Error::with_code(Error::UNKNOWN_METHOD, format!("'{method}' wasn't found")))?;
    crate::refusals::check(method, request.params.map_or("{}", RawValue::get))?;
    Ok((command, session))
}

/// Whether a command may run in the middle of a script that waits for a dialog, a popup or a synchronous request.
fn may_interrupt(method: &str) -> bool {
    matches!(method, "Page.handleJavaScriptDialog" | "Page.enable" | "Page.close" | "Page.navigate" | "Page.reload")
        || ["Target.", "Browser.", "Storage.", "Fetch."].iter().any(|domain| method.starts_with(domain))
}

/// Handles one message. Most commands have been answered when this returns; the others go on in the event loop.
pub fn receive(text: &str) {
    let request: Request = match serde_json::from_str(text) {
        Ok(request) => request,
        Err(error) => {
            let code = if error.is_data() { Error::INVALID_REQUEST } else { Error::PARSE };
            return reply(None, None, Err(Error::with_code(code, format!("Invalid message: {error}"))));
        }
    };
    let (id, session_id) = (Some(request.id), request.session_id.clone());
    let (command, session) = match find_handler(&request) {
        Ok(found) => found,
        Err(error) => return reply(id, session_id.as_deref(), Err(error)),
    };
    if crate::workers::relay(&session, command.name, text) {
        return;
    }
    let must_wait = Vm::current().is_running_script()
        && !may_interrupt(command.name)
        && session.target.as_ref().is_some_and(|page| page.start_gate.is_open());
    let running = AssertUnwindSafe((command.run)(session, request.params.map_or("{}", RawValue::get))).catch_unwind();
    let work = event_loop::spawn(async move {
        let internal_error =
            || Error::with_code(Error::INTERNAL, format!("Internal error in Tine during {}", command.name));
        reply(id, session_id.as_deref(), running.await.unwrap_or_else(|_| Err(internal_error())));
    });
    event_loop::Watch::Script.note();
    if !must_wait {
        work.poll();
        event_loop::checkpoint();
    }
}
