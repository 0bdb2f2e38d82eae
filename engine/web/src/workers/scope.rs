//! What runs on a worker's own thread: <https://html.spec.whatwg.org/#the-global-scope>

use std::sync::Arc;

use futures::channel::mpsc::UnboundedSender;
use futures::channel::oneshot;
use tine_js::{Interface, World};
use tine_net::{Body, NetError};
use url::Origin;

use super::launch::{Script, WorkerOptions, WorkerType};
use super::service::Errand;
use crate::browser::{self, BrowserEvent, Context, Emulation, SharedExtensions};
use crate::event_loop::clock;
use crate::fetch::{Destination, Request, Requester, Response, ResponseHead, ResponseKind};
use crate::html::event_handlers::event_handlers;
use crate::html::navigator::NavigatorCommon;
use crate::html::script::ErrorPlace;
use crate::html::scripting::{self, Source};
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::security::Policies;
use crate::security::trusted_types::Trusted;
use crate::url_api::PARTS;

/// A [`Response`] on its way between threads.
pub(super) type RelayedResponse = (ResponseHead, ResponseKind, bool, Body);

/// How a worker's own script ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evaluation {
    Completed,
    Threw,
    /// A classic script had a syntax error.
    Malformed,
    /// A module or one of its imports could not be loaded or parsed.
    Unavailable,
}

pub(super) enum ToOwner {
    Message(Serialized),
    Fetch(Box<Request>, oneshot::Sender<Result<RelayedResponse, NetError>>),
    Uncaught(String, ErrorPlace),
    Evaluated(Evaluation),
    Errand(Errand),
    Nested(super::nested::Nested),
    Closed,
}

/// What a worker takes from its owner.
pub(super) struct Inheritance {
    pub url: Url,
    pub options: WorkerOptions,
    pub origin: Origin,
    pub policies: Policies,
    pub shared: SharedExtensions,
    pub emulation: Emulation,
    pub owner: UnboundedSender<ToOwner>,
}

type Job = Box<dyn FnOnce(Realm)>;

#[derive(Native)]
pub struct WorkerGlobalScope {
    base: GlobalScope,
    pub url: Url,
    pub emulation: RefCell<Emulation>,
    pub(super) options: WorkerOptions,
    /// Whether `close()` has been called.
    pub(crate) is_closing: Cell<bool>,
    owner: UnboundedSender<ToOwner>,
    /// A module that the owner has fetched, until the loader asks for it.
    own_module: RefCell<Option<Script>>,
    /// What came before the script had run. `None` once it has.
    early_jobs: RefCell<Option<Vec<Job>>>,
}

impl Inheritance {
    pub fn into_scope(self) -> WorkerGlobalScope {
        let Inheritance { url, options, origin, policies, shared, emulation, owner } = self;
        let base = GlobalScope::new(origin, policies, Context::sharing(shared), clock::real());
        let ((is_closing, own_module), early_jobs) = (Default::default(), RefCell::new(Some(Vec::new())));
        WorkerGlobalScope { base, url, emulation: emulation.into(), options, is_closing, owner, own_module, early_jobs }
    }
}

static REALM: Local<std::cell::OnceCell<Held<Realm>>> = Local::new(Default::default);

/// Makes the thread's realm.
pub(super) fn install<T: Interface>(global: T) {
    let global = Gc::new(global);
    let (scope, realm) = (global.upcast::<WorkerGlobalScope>(), Held::new(Realm::new(World::MAIN, &global, None)));
    scope.realms.borrow_mut().push((World::MAIN, REALM.get().get_or_init(|| realm).clone()));
    browser::subscribe(move |event| {
        if let BrowserEvent::Uncaught { realm, error, in_promise: false } = event {
            scope.tell_owner(ToOwner::Uncaught(error.to_text(realm).unwrap_or_default(), ErrorPlace::of(realm, error)));
        }
    });
}

pub(super) fn own_realm() -> Realm {
    WorkerGlobalScope::current_realm().expect("a worker's thread")
}

pub(super) fn end() {
    GlobalScope::of(own_realm()).deactivate();
}

pub(super) fn run_script(script: Script, policies: Policies) {
    let scope = WorkerGlobalScope::of(own_realm());
    scope.policies.replace(Arc::new(policies));
    scope.restrict(own_realm());
    scope.clone().spawn(async move {
        let source = match scope.options.r#type {
            WorkerType::Classic => Source::Classic { text: script.text(), url: scope.url.clone(), line: 1 },
            WorkerType::Module => {
                scope.own_module.replace(Some(script));
                scripting::loaded(own_realm().load_module(scope.url.as_str())).await
            }
        };
        let evaluation = match &source {
            Source::Invalid(_) | Source::Unavailable => Evaluation::Unavailable,
            _ if source.run(own_realm()) => Evaluation::Completed,
            Source::Classic { text, .. } if !own_realm().is_script(text) => Evaluation::Malformed,
            _ => Evaluation::Threw,
        };
        scope.tell_owner(ToOwner::Evaluated(evaluation));
        scope.early_jobs.take().into_iter().flatten().for_each(after_script);
    });
}

/// Runs `job` in a task of its own, once the worker's script has run.
pub(super) fn after_script(job: impl FnOnce(Realm) + 'static) {
    let scope = WorkerGlobalScope::of(own_realm());
    match &mut *scope.early_jobs.borrow_mut() {
        Some(early) => early.push(Box::new(job)),
        None => scope.queue_task(move || job(own_realm())),
    }
}

impl WorkerGlobalScope {
    /// The realm of the worker whose thread this is.
    pub fn current_realm() -> Option<Realm> {
        REALM.get().get().map(Held::get)
    }

    pub fn of(realm: Realm) -> Gc<WorkerGlobalScope> {
        realm.global_native().expect("a worker's realm")
    }

    pub(super) fn tell_owner(&self, message: ToOwner) {
        let _ = self.owner.unbounded_send(message);
    }

    pub(crate) async fn fetch_through_owner(this: Gc<Self>, mut request: Request) -> Result<Response, NetError> {
        if let Some(script) = this.own_module.take() {
            return Ok(script.into_response());
        }
        let (reply, replied) = oneshot::channel();
        request.referrer.get_or_insert_with(|| this.url.clone());
        request.requester = Requester::RunningWorker;
        this.tell_owner(ToOwner::Fetch(Box::new(request), reply));
        let (head, kind, was_redirected, body) = replied.await.unwrap_or(Err(NetError::ABORTED))?;
        Ok(Response { head, kind, was_redirected, body, exchange: None })
    }
}

#[interface]
impl WorkerGlobalScope {
    #[get("self")]
    fn own(this: Gc<Self>) -> Gc<WorkerGlobalScope> {
        this
    }

    #[get]
    fn location(&self) -> Gc<WorkerLocation> {
        self.attached("location", || WorkerLocation { url: self.url.clone() })
    }

    #[get]
    fn navigator(this: Gc<Self>) -> Gc<WorkerNavigator> {
        this.attached("navigator", || WorkerNavigator { base: NavigatorCommon { scope: this.upcast() } })
    }

    fn import_scripts(&self, realm: Realm, call: &Call) -> Result<()> {
        if self.options.r#type == WorkerType::Module {
            return Err(Throw::type_error("Module scripts don't support importScripts()."));
        }
        let require = |&url: &Value| Trusted::ScriptUrl.require(realm, url, "WorkerGlobalScope importScripts");
        let urls = call.arguments().iter().map(require).collect::<Result<Vec<_>>>()?;
        let parse = |text: &String| {
            GlobalScope::parse_url(realm, text)
                .ok_or_else(|| Throw::dom("SyntaxError", format!("The URL '{text}' is invalid.")))
        };
        let request = |url| Request::new(url, Destination::Script).with_blob_from(&self.context);
        for request in urls.iter().map(|text| parse(text).map(request)).collect::<Result<Vec<_>>>()? {
            let failure = Throw::dom("NetworkError", format!("The script at '{}' failed to load.", request.url));
            let fetching = GlobalScope::fetch(realm, request);
            let script = browser::block_on(async { Script::read(fetching.await).await.filter(Script::is_javascript) })
                .ok_or(failure)?;
            realm.evaluate(&script.text(), script.head.url.as_str(), 1)?;
        }
        Ok(())
    }
}

extend!(WorkerGlobalScope, |members| {
    event_handlers(
        members,
        &["error", "languagechange", "offline", "online", "rejectionhandled", "unhandledrejection"],
    );
});

/// The members that dedicated and shared workers have in common.
pub(super) fn name_and_close(members: &mut Members) {
    members.getter("name", |call| Ok(Value::string(&call.this::<WorkerGlobalScope>()?.options.name)));
    members.replaceable("name");
    // The running task ends as usual, and nothing runs after it.
    members.method("close", 0, |call| {
        let scope = call.this::<WorkerGlobalScope>()?;
        scope.is_closing.set(true);
        call.realm().queue_microtask(move || {
            scope.tell_owner(ToOwner::Closed);
            scope.deactivate();
        });
        Ok(Value::UNDEFINED)
    });
}

#[derive(Native)]
struct WorkerNavigator {
    base: NavigatorCommon,
}

#[derive(Native)]
struct WorkerLocation {
    url: Url,
}

#[interface]
impl WorkerLocation {
    #[get]
    fn href(&self) -> &str {
        self.url.as_str()
    }

    fn to_string(&self) -> &str {
        self.href()
    }
}

extend!(WorkerLocation, |members| {
    for part in PARTS.iter().filter(|part| !matches!(part.name, "username" | "password")) {
        members.getter(part.name, |call| Ok(Value::string(&(part.get)(&call.this::<WorkerLocation>()?.url))));
    }
});
