//! <https://fetch.spec.whatwg.org/#request-class>

use http::Method;

use super::body::{Body, Source};
use super::headers::{Guard, Headers};
use crate::dom::events::AbortSignal;
use crate::fetch::{CacheMode, Credentials, Destination, Mode, Redirect, ReferrerPolicy, Request, cors};
use crate::prelude::*;
use crate::webidl::ByteString;

pub(crate) type RequestInfo = Either<Gc<RequestObject>, String>;

#[derive(Dictionary, Default)]
pub(super) struct RequestInit {
    method: Option<ByteString>,
    headers: Option<Held<Object>>,
    body: Option<Nullable<Held>>,
    referrer: Option<String>,
    referrer_policy: Option<ReferrerPolicy>,
    mode: Option<Mode>,
    credentials: Option<Credentials>,
    cache: Option<CacheMode>,
    redirect: Option<Redirect>,
    integrity: Option<String>,
    keepalive: Option<bool>,
    signal: Option<Nullable<Gc<AbortSignal>>>,
    duplex: Option<String>,
}

#[derive(Clone)]
struct Settings {
    /// Without its headers and body.
    request: Request,
    /// As script sees it: a URL, `about:client`, or empty for none.
    referrer: String,
    keepalive: bool,
    /// As script sees it.
    destination: &'static str,
}

#[derive(Native)]
#[native(name = "Request")]
pub struct RequestObject {
    base: Body,
    settings: Settings,
    pub(super) signal: Gc<AbortSignal>,
}

/// <https://fetch.spec.whatwg.org/#concept-method-normalize>. Fails with whether the method is forbidden, and not
/// merely malformed.
pub fn normalize_method(method: &ByteString) -> Result<Method, bool> {
    match &method.0.to_ascii_uppercase()[..] {
        b"CONNECT" | b"TRACE" | b"TRACK" => Err(true),
        known @ (b"DELETE" | b"GET" | b"HEAD" | b"OPTIONS" | b"POST" | b"PUT") => {
            Method::from_bytes(known).map_err(|_| false)
        }
        _ => Method::from_bytes(&method.0).map_err(|_| false),
    }
}

impl Settings {
    fn for_url(realm: Realm, text: &str) -> Result<Settings> {
        let url = GlobalScope::parse_url(realm, text)
            .ok_or_else(|| Throw::type_error(format!("Failed to parse URL from {text}")))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Throw::type_error(format!(
                "Request cannot be constructed from a URL that includes credentials: {text}"
            )));
        }
        let request = Request::new(url, Destination::Fetch).with_cross_origin(Some("anonymous"));
        Ok(Settings::of(request.with_blob_from(&GlobalScope::of(realm).context)))
    }

    fn of(request: Request) -> Settings {
        Settings { request, referrer: "about:client".into(), keepalive: false, destination: "" }
    }

    fn apply(&mut self, realm: Realm, init: &RequestInit) -> Result<()> {
        let request = &mut self.request;
        // A copy of a request that a service worker was shown is a plain one.
        (request.destination, self.destination) = (Destination::Fetch, "");
        if request.mode == Mode::Navigate {
            request.mode = Mode::SameOrigin;
        }
        if init.mode == Some(Mode::Navigate) {
            return Err(Throw::type_error(
                "Cannot construct a Request with a RequestInit whose mode member is set as 'navigate'.",
            ));
        }
        if let Some(method) = &init.method {
            let name = String::from_utf8_lossy(&method.0);
            request.method = normalize_method(method)
                .map_err(|_| Throw::type_error(format!("'{name}' is not a valid or supported HTTP method.")))?;
        }
        if let Some(text) = &init.referrer {
            let url = GlobalScope::parse_url(realm, text)
                .ok_or_else(|| Throw::type_error(format!("Referrer '{text}' is not a valid URL.")))?;
            let is_own = url.origin() == GlobalScope::of(realm).origin;
            self.referrer = if text.is_empty() {
                String::new()
            } else if is_own {
                url.into()
            } else {
                "about:client".into()
            };
        }
        request.mode = init.mode.unwrap_or(request.mode);
        request.credentials = init.credentials.unwrap_or(request.credentials);
        request.redirect = init.redirect.unwrap_or(request.redirect);
        request.cache = init.cache.unwrap_or(request.cache);
        request.referrer_policy = init.referrer_policy.unwrap_or(request.referrer_policy);
        self.keepalive = init.keepalive.unwrap_or(self.keepalive);
        init.integrity.iter().for_each(|integrity| request.integrity.clone_from(integrity));
        if request.mode == Mode::NoCors && !cors::is_safelisted_method(&request.method) {
            return Err(Throw::type_error(format!("'{}' is unsupported in no-cors mode.", request.method)));
        }
        Ok(())
    }
}

impl RequestObject {
    pub(super) fn credentials_mode(&self) -> Credentials {
        self.settings.request.credentials
    }

    pub(crate) fn from_info(realm: Realm, info: RequestInfo) -> Result<Gc<RequestObject>> {
        match info {
            Either::Left(object) => Ok(object),
            url => RequestObject::construct(realm, url, RequestInit::default()).map(Gc::new),
        }
    }

    /// Shows script a request that it did not make.
    pub(crate) fn showing(mut request: Request, destination: &'static str) -> RequestObject {
        let headers = Headers::new(std::mem::take(&mut request.headers), Guard::Immutable);
        let source = request.body.take().map(|bytes| Source::Bytes(super::Incoming::whole(bytes)));
        let referrer = request.referrer.take().and_then(|own| request.referrer_policy.referrer_for(own, &request.url));
        request.policies = None;
        let settings = Settings { referrer: referrer.unwrap_or_default(), destination, ..Settings::of(request) };
        RequestObject { base: Body::new(headers, source), settings, signal: AbortSignal::any(Vec::new()) }
    }

    pub(crate) fn without_body(&self) -> Request {
        let mut request = Request { headers: self.headers.map.borrow().clone(), ..self.settings.request.clone() };
        match self.settings.referrer.as_str() {
            "" => request.referrer_policy = ReferrerPolicy::NoReferrer,
            referrer => request.referrer = referrer.parse().ok().filter(|url: &Url| url.scheme() != "about"),
        }
        request
    }

    /// The request to send, once its body has been read.
    pub fn outgoing(&self) -> impl Future<Output = Result<Request>> + use<> {
        let (request, body) = (self.without_body(), self.read());
        async move { Ok(Request { body: body?.await?, ..request }) }
    }

    pub(super) fn is_kept_alive(&self) -> bool {
        self.settings.keepalive
    }
}

#[interface]
impl RequestObject {
    #[constructor]
    pub(super) fn construct(realm: Realm, input: RequestInfo, init: RequestInit) -> Result<RequestObject> {
        let (mut settings, original) = match input {
            Either::Left(original) => (original.settings.clone(), Some(original)),
            Either::Right(url) => (Settings::for_url(realm, &url)?, None),
        };
        settings.apply(realm, &init)?;
        let headers = Headers::new(
            Default::default(),
            if settings.request.mode == Mode::NoCors { Guard::RequestNoCors } else { Guard::Request },
        );
        match (&init.headers, &original) {
            (Some(init), _) => headers.fill(realm, init.get())?,
            (None, Some(original)) => {
                let inherited = original.headers.map.borrow();
                let allowed = inherited.iter().filter(|(name, value)| headers.allows(name, value).unwrap_or(false));
                headers.map.borrow_mut().extend(allowed.map(|(name, value)| (name.clone(), value.clone())));
            }
            (None, None) => {}
        }
        let own_body = init.body.and_then(|body| body.0);
        let has_body = own_body.is_some() || original.as_ref().is_some_and(|original| original.is_present());
        if has_body && matches!(settings.request.method, Method::GET | Method::HEAD) {
            return Err(Throw::type_error("Request with GET/HEAD method cannot have body."));
        }
        let source = match (own_body, &original) {
            (Some(body), _) => match Source::from_init(realm, body.get(), &headers)? {
                Source::Stream(_) if init.duplex.as_deref() != Some("half") => {
                    return Err(Throw::type_error(
                        "The `duplex` member must be specified for a request with a streaming body",
                    ));
                }
                source => Some(source),
            },
            (None, Some(original)) => original.take_source()?,
            (None, None) => None,
        };
        let followed = init.signal.map_or_else(|| original.map(|original| original.signal.clone()), |signal| signal.0);
        Ok(RequestObject {
            base: Body::new(headers, source),
            settings,
            signal: AbortSignal::any(followed.into_iter().collect()),
        })
    }

    #[method("clone")]
    fn copy(&self) -> Result<RequestObject> {
        Ok(RequestObject {
            base: self.duplicate()?,
            settings: self.settings.clone(),
            signal: AbortSignal::any(vec![self.signal.clone()]),
        })
    }
}

getters!(RequestObject, |this| {
    method: this.settings.request.method.as_str(),
    url: this.settings.request.url.as_str(),
    destination: this.settings.destination,
    referrer: &this.settings.referrer,
    referrerPolicy: this.settings.request.referrer_policy,
    mode: this.settings.request.mode,
    credentials: this.settings.request.credentials,
    cache: this.settings.request.cache,
    redirect: this.settings.request.redirect,
    integrity: &this.settings.request.integrity,
    keepalive: this.settings.keepalive,
    signal: &this.signal,
    duplex: "half",
});
