//! What runs on a worker's own thread: <https://html.spec.whatwg.org/#the-global-scope>

use futures::channel::mpsc::UnboundedSender;
use futures::channel::oneshot;
use tine_js::World;
use tine_net::{Body, NetError};
use url::Origin;

use crate::browser::{self, BrowserEvent, Context, Emulation, SharedExtensions};
use crate::event_loop::clock;
use crate::fetch::{Destination, Request, Response, ResponseHead, ResponseKind};
use crate::html::event_handlers::event_handlers;
use crate::html::messaging::{MessageEvent, TransferArgument};
use crate::html::navigator::NavigatorCommon;
use crate::html::script::ErrorPlace;
use crate::html::scripting::{self, Source};
use crate::html::structured_clone::Serialized;
use crate::prelude::*;
use crate::url_api::PARTS;

/// A [`Response`] on its way between threads.
pub(super) type RelayedResponse = (ResponseHead, ResponseKind, bool, Body);

pub(super) enum ToOwner {
    Message(Serialized),
    Fetch(Box<Request>, oneshot::Sender<Result<RelayedResponse, NetError>>),
    Uncaught(String, ErrorPlace),
    ScriptUnavailable,
    Closed,
}

/// What a worker takes from its owner.
pub(super) struct Inheritance {
    pub url: Url,
    pub name: String,
    pub is_module: bool,
    pub origin: Origin,
    pub policies: crate::security::Policies,
    pub shared: SharedExtensions,
    pub emulation: Emulation,
    pub owner: UnboundedSender<ToOwner>,
}

#[derive(Native)]
pub struct WorkerGlobalScope {
    base: GlobalScope,
    pub url: Url,
    pub emulation: Emulation,
    is_module: bool,
    owner: UnboundedSender<ToOwner>,
    /// The messages that came before the script had run. `None` once it has.
    early_messages: RefCell<Option<Vec<Serialized>>>,
}

#[derive(Native)]
#[native(global)]
struct DedicatedWorkerGlobalScope {
    base: WorkerGlobalScope,
    name: String,
}

static REALM: Local<std::cell::OnceCell<Held<Realm>>> = Local::new(Default::default);

pub(super) fn create(Inheritance { url, name, is_module, origin, policies, shared, emulation, owner }: Inheritance) {
    let base = GlobalScope::new(origin, policies, Context::sharing(shared), clock::real());
    let base =
        WorkerGlobalScope { base, url, emulation, is_module, owner, early_messages: RefCell::new(Some(Vec::new())) };
    let scope = Gc::new(DedicatedWorkerGlobalScope { base, name });
    let realm = Held::new(Realm::new(World::MAIN, &scope, None));
    scope.restrict(realm.get());
    scope.realms.borrow_mut().push((World::MAIN, REALM.get().get_or_init(|| realm).clone()));
    browser::subscribe(move |event| {
        if let BrowserEvent::Uncaught { realm, error, in_promise: false } = event {
            scope.tell_owner(ToOwner::Uncaught(error.to_text(realm).unwrap_or_default(), ErrorPlace::of(realm, error)));
        }
    });
}

fn own_realm() -> Realm {
    WorkerGlobalScope::current_realm().expect("a worker's thread")
}

pub(super) fn end() {
    GlobalScope::of(own_realm()).deactivate();
}

/// `text` is that of a classic script, which the owner has fetched.
pub(super) fn run_script(text: Option<String>) {
    let scope = WorkerGlobalScope::of(own_realm());
    scope.clone().spawn(async move {
        let source = match text {
            Some(text) => Source::Classic { text, url: scope.url.clone(), line: 1 },
            None => scripting::loaded(own_realm().load_module(scope.url.as_str())).await,
        };
        if !matches!(source, Source::Classic { .. } | Source::Module(_)) {
            return scope.tell_owner(ToOwner::ScriptUnavailable);
        }
        source.run(own_realm());
        scope.early_messages.take().into_iter().flatten().for_each(receive);
    });
}

pub(super) fn receive(message: Serialized) {
    let scope = WorkerGlobalScope::of(own_realm());
    match &mut *scope.early_messages.borrow_mut() {
        Some(early) => early.push(message),
        None => {
            let target = scope.clone();
            scope.queue_task(move || MessageEvent::deliver(&target, own_realm(), &message, String::new(), None));
        }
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

    fn tell_owner(&self, message: ToOwner) {
        let _ = self.owner.unbounded_send(message);
    }

    pub(crate) async fn fetch_through_owner(this: Gc<Self>, mut request: Request) -> Result<Response, NetError> {
        let (reply, replied) = oneshot::channel();
        request.referrer.get_or_insert_with(|| this.url.clone());
        request.requester = crate::fetch::Requester::RunningWorker;
        this.tell_owner(ToOwner::Fetch(Box::new(request), reply));
        let (head, kind, was_redirected, body) = replied.await.unwrap_or(Err(NetError::ABORTED))?;
        Ok(Response { head, kind, was_redirected, body, exchange: None })
    }
}

/// <https://html.spec.whatwg.org/#fetch-a-classic-worker-imported-script>, and with a stricter mode a worker's own.
pub(super) async fn fetch_classic_script(realm: Held<Realm>, request: Request) -> Option<(ResponseHead, String)> {
    let mut response = GlobalScope::fetch(realm.get(), request).await.ok()?;
    let bytes = response.bytes().await.ok().filter(|_| response.head.status.is_success())?;
    Some((response.head.clone(), encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.into_owned()))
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

    fn import_scripts(&self, realm: Realm, urls: Rest<String>) -> Result<()> {
        if self.is_module {
            return Err(Throw::type_error("Module scripts don't support importScripts()."));
        }
        let parse = |text: &String| {
            GlobalScope::parse_url(realm, text)
                .ok_or_else(|| Throw::dom("SyntaxError", format!("The URL '{text}' is invalid.")))
        };
        let request = |url| Request::new(url, Destination::Script).with_blob_from(&self.context);
        for request in urls.0.iter().map(|text| parse(text).map(request)).collect::<Result<Vec<_>>>()? {
            let failure = Throw::dom("NetworkError", format!("The script at '{}' failed to load.", request.url));
            let (head, text) = browser::block_on(fetch_classic_script(Held::new(realm), request)).ok_or(failure)?;
            realm.evaluate(&text, head.url.as_str(), 1)?;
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

#[interface]
impl DedicatedWorkerGlobalScope {
    #[get]
    fn name(&self) -> &str {
        &self.name
    }

    fn post_message(&self, realm: Realm, message: Value, transfer: TransferArgument) -> Result<()> {
        self.tell_owner(ToOwner::Message(Serialized::with_transfer(realm, message, &transfer.0)?));
        Ok(())
    }

    /// The running task ends as usual, and nothing runs after it.
    fn close(this: Gc<Self>, realm: Realm) {
        realm.queue_microtask(move || {
            this.tell_owner(ToOwner::Closed);
            this.deactivate();
        });
    }
}

extend!(DedicatedWorkerGlobalScope, |members| {
    event_handlers(members, &["message", "messageerror"]);
    members.replaceable("name");
});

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
