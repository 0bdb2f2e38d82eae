//! What the owners of all kinds of worker do: <https://html.spec.whatwg.org/#run-a-worker>

use bytes::Bytes;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::channel::oneshot;
use futures::future::{Either, select};
use tine_net::{Body, NetError};
use url::Origin;

use super::scope::{self, Inheritance, RelayedResponse, ToOwner};
use super::{WorkerHandle, WorkerKind};
use crate::browser::{self, BrowserEvent, Context, Emulation, Id, Page};
use crate::fetch::{Credentials, Destination, Mode, Request, Requester, Response, ResponseHead, ResponseKind};
use crate::html::scripting::is_javascript_type;
use crate::prelude::*;
use crate::security::Policies;

#[derive(Enumeration, Default, Clone, Copy, PartialEq)]
pub(super) enum WorkerType {
    #[default]
    Classic,
    Module,
}

#[derive(Dictionary, Clone, PartialEq)]
pub(super) struct WorkerOptions {
    #[member(default = Credentials::SameOrigin)]
    pub credentials: Credentials,
    pub name: String,
    pub r#type: WorkerType,
}

impl WorkerOptions {
    pub fn new(name: String, r#type: WorkerType) -> WorkerOptions {
        WorkerOptions { credentials: Credentials::SameOrigin, name, r#type }
    }

    /// The request for the script that a constructor's argument names.
    pub fn request_for(&self, realm: Realm, url: &str) -> Result<Request> {
        let scope = GlobalScope::of(realm);
        let url = GlobalScope::parse_url(realm, url)
            .ok_or_else(|| Throw::dom("SyntaxError", format!("'{url}' is not a valid URL.")))?;
        if !matches!(url.scheme(), "data" | "blob") && url.origin() != scope.origin {
            let origin = scope.origin.ascii_serialization();
            let message = format!("Script at '{url}' cannot be accessed from origin '{origin}'.");
            return Err(Throw::dom("SecurityError", message));
        }
        let mut request = Request::new(url, Destination::Script).with_blob_from(&scope.context);
        request.requester = Requester::NewWorker;
        if request.url.scheme() != "blob" {
            request.mode = Mode::SameOrigin;
            request.credentials =
                if self.r#type == WorkerType::Module { self.credentials } else { Credentials::SameOrigin };
        }
        Ok(request)
    }
}

/// A script that has been read to its end.
#[derive(Clone)]
pub(super) struct Script {
    pub head: ResponseHead,
    pub bytes: Bytes,
}

impl Script {
    /// `None` unless the request succeeded.
    pub async fn read(response: Result<Response, NetError>) -> Option<Script> {
        let mut response = response.ok()?;
        let bytes = response.bytes().await.ok().filter(|_| response.head.status.is_success())?;
        Some(Script { head: response.head, bytes })
    }

    pub fn into_response(self) -> Response {
        Response {
            head: self.head,
            kind: ResponseKind::Basic,
            was_redirected: false,
            body: self.bytes.into(),
            exchange: None,
        }
    }

    /// Only what a server sends must say so.
    pub fn is_javascript(&self) -> bool {
        !matches!(self.head.url.scheme(), "http" | "https") || is_javascript_type(&self.head.essence())
    }

    /// Chromium takes any type for the script of a classic worker.
    pub fn can_start(&self, options: &WorkerOptions) -> bool {
        options.r#type == WorkerType::Classic || self.is_javascript()
    }

    pub fn text(&self) -> String {
        encoding_rs::UTF_8.decode_with_bom_removal(&self.bytes).0.into_owned()
    }

    /// The rules of a worker that `creator` starts with this script.
    pub fn policies(&self, creator: &GlobalScope) -> Policies {
        let outer = creator.policies();
        let mut policies = Policies::for_response(&self.head, Some(&outer), &creator.emulation());
        policies.is_cross_origin_isolated = outer.is_cross_origin_isolated;
        policies
    }
}

pub(super) struct Launch {
    pub kind: WorkerKind,
    pub url: Url,
    pub options: WorkerOptions,
    /// Its creator's.
    pub origin: Origin,
    /// Those that hold until its script runs.
    pub policies: Policies,
    pub context: Rc<Context>,
    pub emulation: Emulation,
    pub page: Option<Rc<Page>>,
}

impl Launch {
    /// Starts the thread, on which `make_global` is to call [`scope::install`]. No script runs yet.
    pub fn start(
        self,
        make_global: impl FnOnce(super::WorkerGlobalScope) + Send + 'static,
    ) -> Option<(Rc<WorkerHandle>, UnboundedReceiver<ToOwner>)> {
        let Launch { kind, url, options, origin, policies, context, emulation, page } = self;
        let (owner, messages) = unbounded();
        let origin = if url.scheme() == "data" { Origin::new_opaque() } else { origin };
        let inheritance = Inheritance {
            url: url.clone(),
            options,
            origin,
            policies,
            shared: context.shared.clone(),
            emulation,
            owner,
        };
        let handle = WorkerHandle::start(kind, url, page, || make_global(inheritance.into_scope())).ok()?;
        browser::emit(BrowserEvent::WorkerStarted(&handle));
        Some((handle, messages))
    }
}

impl WorkerHandle {
    pub(super) async fn evaluate(&self, script: Script, policies: Policies) {
        self.start_gate.opened().await;
        self.run(|| scope::run_script(script, policies));
    }

    pub(super) fn note_evaluated(self: &Rc<Self>) {
        self.is_evaluated.set(true);
        browser::emit(BrowserEvent::WorkerEvaluated(self));
    }
}

/// Sends a request of the worker that a background page stands for.
pub(super) async fn fetch_in_background(
    page: Rc<Page>,
    origin: Origin,
    request: Request,
) -> Result<Response, NetError> {
    crate::fetch::fetch(&page.main_frame, Id::next(), Request { origin: Some(origin), ..request }).await
}

/// Passes a response on to a worker, for as long as that wants it.
pub(super) async fn relay(
    fetching: impl Future<Output = Result<Response, NetError>>,
    mut reply: oneshot::Sender<Result<RelayedResponse, NetError>>,
) {
    let Either::Left((outcome, _)) = select(Box::pin(fetching), reply.cancellation()).await else { return };
    let mut response = match outcome {
        Ok(response) => response,
        Err(error) => return drop(reply.send(Err(error))),
    };
    let (chunks, body) = Body::channel();
    let _ = reply.send(Ok((response.head.clone(), response.kind, response.was_redirected, body)));
    loop {
        let chunk = response.chunk().await;
        let is_last = !matches!(chunk, Ok(Some(_)));
        if chunks.send(chunk).await.is_err() || is_last {
            return;
        }
    }
}
