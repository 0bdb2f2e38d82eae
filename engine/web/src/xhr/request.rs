//! <https://xhr.spec.whatwg.org/#request>

use http::{HeaderValue, Method, header};

use super::ProgressEvent;
use super::response::{Received, ResponseType};
use crate::browser;
use crate::event_loop::{Spawned, Timer, clock};
use crate::fetch::api::{
    Extracted, extract, is_forbidden_request_header, joined_header, normalize_method, parse_header,
};
use crate::fetch::{Credentials, Destination, Request};
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;
use crate::webidl::ByteString;

const PROGRESS_INTERVAL_MS: f64 = 50.0;

#[derive(Native, Default)]
pub struct XMLHttpRequestEventTarget {
    base: EventTarget,
}

extend!(XMLHttpRequestEventTarget, |members| {
    event_handlers(members, ProgressEvent::KINDS);
    event_handlers(members, &["timeout"]);
});

#[derive(Native, Default)]
struct XMLHttpRequestUpload {
    base: XMLHttpRequestEventTarget,
}

#[derive(Native)]
pub struct XMLHttpRequest {
    base: XMLHttpRequestEventTarget,
    pub(super) realm: Held<Realm>,
    upload: Gc<XMLHttpRequestUpload>,
    pub(super) state: Cell<u16>,
    /// From `open` until `send`.
    unsent: RefCell<Option<Request>>,
    /// Grows whenever a request is given up, which tells its remaining steps to stop.
    attempt: Cell<u32>,
    work: Cell<Option<Spawned>>,
    timer: Cell<Option<Timer>>,
    sent_at: Cell<f64>,
    is_uploading: Cell<bool>,
    timeout_ms: Cell<u32>,
    with_credentials: Cell<bool>,
    pub(super) response_type: Cell<ResponseType>,
    pub(super) mime_override: RefCell<Option<data_url::mime::Mime>>,
    pub(super) received: RefCell<Option<Received>>,
}

fn not_opened() -> Throw {
    Throw::dom("InvalidStateError", "The object's state must be OPENED.")
}

impl XMLHttpRequest {
    fn refuse_blocking(&self, request: &Request) -> Result<()> {
        if request.is_synchronous && self.realm.get().global_native::<Window>().is_some() {
            let message = "A synchronous request from a document can have no timeout or response type.";
            return Err(Throw::dom("InvalidAccessError", message));
        }
        Ok(())
    }

    pub(super) fn require_asynchronous(&self) -> Result<()> {
        self.unsent.borrow().iter().try_for_each(|request| self.refuse_blocking(request))
    }

    fn enter(this: &Gc<Self>, state: u16) {
        this.state.set(state);
        Event::fire(this, "readystatechange", EventInit::PLAIN);
    }

    fn is_in_flight(&self) -> bool {
        (Self::OPENED..Self::DONE).contains(&self.state.get()) && self.unsent.borrow().is_none()
    }

    fn give_up(&self) {
        self.attempt.update(|attempt| attempt + 1);
        self.work.take().into_iter().for_each(Spawned::cancel);
        self.timer.take().into_iter().for_each(Timer::cancel);
        self.received.take();
    }

    /// A timeout counts from `send`, whenever it is set.
    fn start_timer(this: &Gc<Self>) {
        let (timed, left) = (this.clone(), this.sent_at.get() + f64::from(this.timeout()) - clock::running());
        let start =
            || GlobalScope::of(this.realm.get()).set_timer(left.max(0.0), move || Self::fail(&timed, "timeout"));
        this.timer.replace((this.timeout() > 0).then(start)).into_iter().for_each(Timer::cancel);
    }

    /// <https://xhr.spec.whatwg.org/#request-error-steps>
    fn fail(this: &Gc<Self>, kind: &str) {
        this.give_up();
        Self::enter(this, Self::DONE);
        if this.is_uploading.replace(false) {
            [kind, "loadend"].into_iter().for_each(|kind| ProgressEvent::fire(&this.upload, kind, 0, 0));
        }
        [kind, "loadend"].into_iter().for_each(|kind| ProgressEvent::fire(this, kind, 0, 0));
    }

    /// Returns early, with `Ok`, if script gave the request up in one of the events.
    async fn exchange(this: &Gc<Self>, request: Request) -> Result<(), tine_net::NetError> {
        let (attempt, is_quiet, credentials) = (this.attempt.get(), request.is_synchronous, request.credentials);
        let sent = request.body.as_ref().map_or(0, |body| body.len());
        let is_current = || this.attempt.get() == attempt;
        let notify = |step: &dyn Fn()| (!is_quiet && is_current()).then(step);
        let mut response = GlobalScope::fetch(this.realm.get(), request).await?;
        if this.is_uploading.replace(false) {
            for kind in ["progress", "load", "loadend"] {
                notify(&|| ProgressEvent::fire(&this.upload, kind, sent, sent));
            }
        }
        let total = response
            .head
            .headers
            .get(header::CONTENT_LENGTH)
            .and_then(|length| length.to_str().ok()?.parse().ok())
            .unwrap_or(0);
        is_current().then(|| this.received.replace(Some(Received::new(&response, credentials))));
        notify(&|| Self::enter(this, Self::HEADERS_RECEIVED));
        let (mut loaded, mut reported, mut next_report) = (0, None, 0.0);
        while let Some(chunk) = response.chunk().await?.filter(|_| is_current()) {
            loaded += chunk.len();
            this.received.borrow_mut().iter_mut().for_each(|received| received.body.extend_from_slice(&chunk));
            if clock::running() >= next_report {
                (reported, next_report) = (Some(loaded), clock::running() + PROGRESS_INTERVAL_MS);
                notify(&|| Self::enter(this, Self::LOADING));
                notify(&|| ProgressEvent::fire(this, "progress", loaded, total));
            }
        }
        if loaded > 0 && reported != Some(loaded) {
            notify(&|| ProgressEvent::fire(this, "progress", loaded, total));
        }
        if is_current() {
            this.timer.take().into_iter().for_each(Timer::cancel);
            Self::enter(this, Self::DONE);
            ["load", "loadend"].into_iter().for_each(|kind| ProgressEvent::fire(this, kind, loaded, total));
        }
        Ok(())
    }
}

fn extract_body(realm: Realm, body: Value) -> Result<Extracted> {
    let Some(document) = Gc::<Document>::from_value(body) else { return extract(realm, body) };
    let (markup, kind) = match dom().document(document.id).is_html {
        true => (tine_dom::html::serialize_node(&dom(), document.id), "text/html;charset=UTF-8"),
        false => (tine_dom::xml::serialize(&dom(), document.id), "application/xml;charset=UTF-8"),
    };
    Ok(Extracted { bytes: markup.into(), content_type: Some(kind.into()) })
}

#[interface]
impl XMLHttpRequest {
    const UNSENT: u16 = 0;
    const OPENED: u16 = 1;
    const HEADERS_RECEIVED: u16 = 2;
    pub(super) const LOADING: u16 = 3;
    pub(super) const DONE: u16 = 4;

    #[constructor]
    fn construct(realm: Realm) -> XMLHttpRequest {
        XMLHttpRequest {
            base: XMLHttpRequestEventTarget::default(),
            realm: Held::new(realm),
            upload: Gc::new(XMLHttpRequestUpload::default()),
            state: Cell::new(Self::UNSENT),
            unsent: RefCell::default(),
            attempt: Cell::default(),
            work: Cell::default(),
            timer: Cell::default(),
            sent_at: Cell::default(),
            is_uploading: Cell::default(),
            timeout_ms: Cell::default(),
            with_credentials: Cell::default(),
            response_type: Cell::default(),
            mime_override: RefCell::default(),
            received: RefCell::default(),
        }
    }

    #[get]
    fn ready_state(&self) -> u16 {
        self.state.get()
    }

    fn open(this: Gc<Self>, call: &Call, method: ByteString, url: &str) -> Result<()> {
        let method = normalize_method(&method).map_err(|is_forbidden| {
            Throw::dom(
                if is_forbidden { "SecurityError" } else { "SyntaxError" },
                "The HTTP method is not valid or not supported.",
            )
        })?;
        let mut url =
            GlobalScope::parse_url(this.realm.get(), url).ok_or_else(|| Throw::dom("SyntaxError", "Invalid URL"))?;
        let (Nullable(user), Nullable(password)) =
            (call.convert::<Nullable<String>>(3)?, call.convert::<Nullable<String>>(4)?);
        let _ = (user.map(|user| url.set_username(&user)), password.map(|password| url.set_password(Some(&password))));
        let mut request = Request::new(url, Destination::Xhr).with_cross_origin(Some("anonymous"));
        (request.method, request.is_synchronous) = (method, call.count() > 2 && !call.argument(2).to_boolean());
        if this.timeout_ms.get() != 0 || this.response_type.get() != ResponseType::Unset {
            this.refuse_blocking(&request)?;
        }
        this.give_up();
        this.unsent.replace(Some(request.with_blob_from(&GlobalScope::of(this.realm.get()).context)));
        if this.state.get() != Self::OPENED {
            Self::enter(&this, Self::OPENED);
        }
        Ok(())
    }

    #[method("setRequestHeader")]
    fn add_header(&self, name: ByteString, value: ByteString) -> Result<()> {
        let mut unsent = self.unsent.borrow_mut();
        let headers = &mut unsent.as_mut().ok_or_else(not_opened)?.headers;
        let (name, value) = parse_header(&name, &value)
            .map_err(|_| Throw::dom("SyntaxError", "The header's name or value is not valid."))?;
        if !is_forbidden_request_header(&name) {
            headers.try_append(&name, value).map_err(|_| Throw::type_error("Too many headers"))?;
            let joined = joined_header(headers, &name).and_then(|joined| HeaderValue::from_bytes(&joined.0).ok());
            joined.map(|joined| headers.try_insert(name, joined));
        }
        Ok(())
    }

    #[get]
    fn timeout(&self) -> u32 {
        self.timeout_ms.get()
    }

    #[set]
    fn set_timeout(this: Gc<Self>, milliseconds: u32) -> Result<()> {
        this.require_asynchronous()?;
        this.timeout_ms.set(milliseconds);
        if this.is_in_flight() && this.work.get().is_some() {
            Self::start_timer(&this);
        }
        Ok(())
    }

    #[get]
    fn with_credentials(&self) -> bool {
        self.with_credentials.get()
    }

    #[set]
    fn set_with_credentials(&self, includes: bool) -> Result<()> {
        if self.state.get() != Self::UNSENT && self.unsent.borrow().is_none() {
            return Err(Throw::dom(
                "InvalidStateError",
                "The value may only be set if the object's state is UNSENT or OPENED.",
            ));
        }
        self.with_credentials.set(includes);
        Ok(())
    }

    #[get]
    fn upload(&self) -> Gc<XMLHttpRequestUpload> {
        self.upload.clone()
    }

    fn send(this: Gc<Self>, realm: Realm, body: Option<Value>) -> Result<()> {
        let body = body.filter(|body| !body.is_null()).map(|body| extract_body(realm, body)).transpose()?;
        let mut request = this.unsent.take().ok_or_else(not_opened)?;
        if let Some(Extracted { bytes, content_type }) =
            body.filter(|_| !matches!(request.method, Method::GET | Method::HEAD))
        {
            content_type
                .and_then(|kind| kind.parse().ok())
                .map(|kind| request.headers.entry(header::CONTENT_TYPE).or_insert(kind));
            request.body = Some(bytes);
        }
        if this.with_credentials.get() {
            request.credentials = Credentials::Include;
        }
        if request.is_synchronous {
            let message = format!("Failed to load '{}'.", request.url);
            let frame = this.realm.get().global_native::<Window>().and_then(|window| window.frame());
            // Chromium does not let a page hold up its own dismissal.
            let is_dismissed = frame.is_some_and(|frame| frame.loading.is_unloading());
            let sent = (!is_dismissed).then(|| browser::block_on(Self::exchange(&this, request)).ok());
            return sent.flatten().ok_or_else(|| {
                this.give_up();
                this.state.set(Self::DONE);
                Throw::dom("NetworkError", message)
            });
        }

        let (attempt, scope) = (this.attempt.get(), GlobalScope::of(this.realm.get()));
        this.is_uploading.set(request.body.is_some());
        ProgressEvent::fire(&this, "loadstart", 0, 0);
        request
            .body
            .iter()
            .filter(|_| this.is_uploading.get())
            .for_each(|body| ProgressEvent::fire(&this.upload, "loadstart", 0, body.len()));
        if this.attempt.get() != attempt {
            return Ok(());
        }
        this.sent_at.set(clock::running());
        Self::start_timer(&this);
        let running = this.clone();
        this.work.set(Some(scope.spawn(async move {
            if Self::exchange(&running, request).await.is_err() && running.attempt.get() == attempt {
                Self::fail(&running, "error");
            }
        })));
        Ok(())
    }

    fn abort(this: Gc<Self>) {
        if this.is_in_flight() {
            Self::fail(&this, "abort")
        } else {
            this.give_up()
        }
        if this.state.get() == Self::DONE {
            this.state.set(Self::UNSENT);
        }
    }
}

extend!(XMLHttpRequest, |members| event_handlers(members, &["readystatechange"]));
