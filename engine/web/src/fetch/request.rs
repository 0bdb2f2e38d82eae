//! <https://fetch.spec.whatwg.org/#concept-request>

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Method};
use url::Origin;

use super::ReferrerPolicy;
use crate::prelude::*;
use crate::security::Policies;

/// Gives the attributes of an element, or of a tag that the parser has not reached.
pub(crate) type Attributes<'a> = &'a dyn Fn(&LocalName) -> Option<String>;

/// What the response is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Destination {
    Document,
    Script,
    Style,
    Image,
    Font,
    Fetch,
    Xhr,
    EventSource,
    Ping,
    Preflight,
    Other,
}

#[derive(Enumeration, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Mode {
    Navigate,
    SameOrigin,
    NoCors,
    Cors,
}

#[derive(Enumeration, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Credentials {
    Omit,
    SameOrigin,
    Include,
}

#[derive(Enumeration, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Redirect {
    Follow,
    Error,
    Manual,
}

#[derive(Enumeration, Clone, Copy, PartialEq, Eq, Debug)]
pub enum CacheMode {
    Default,
    NoStore,
    Reload,
    NoCache,
    ForceCache,
    OnlyIfCached,
}

impl From<CacheMode> for tine_net::CacheMode {
    fn from(mode: CacheMode) -> Self {
        match mode {
            CacheMode::Default => Self::Default,
            CacheMode::NoStore => Self::NoStore,
            CacheMode::Reload => Self::Reload,
            CacheMode::NoCache => Self::NoCache,
            CacheMode::ForceCache => Self::ForceCache,
            CacheMode::OnlyIfCached => Self::OnlyIfCached,
        }
    }
}

/// Who asks.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Requester {
    Page,
    /// For a script element in the markup.
    Parser,
    Form,
    /// For the script that starts a worker.
    NewWorker,
    RunningWorker,
}

impl Destination {
    /// As `Request.destination` names it.
    pub fn for_script(self) -> &'static str {
        match self {
            Destination::Document => "document",
            Destination::Script => "script",
            Destination::Style => "style",
            Destination::Image => "image",
            Destination::Font => "font",
            _ => "",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    /// The page's own. The browser's are added when the request is sent.
    pub headers: HeaderMap,
    /// Those that an API adds on its own, which need no preflight.
    pub browser_headers: HeaderMap,
    pub body: Option<Bytes>,
    pub destination: Destination,
    pub mode: Mode,
    pub credentials: Credentials,
    pub redirect: Redirect,
    /// Of the page that asks. `None` when the user does.
    pub origin: Option<Origin>,
    /// Of the page or worker that asks.
    pub policies: Option<Arc<Policies>>,
    pub referrer: Option<Url>,
    pub referrer_policy: ReferrerPolicy,
    pub cache: CacheMode,
    pub requester: Requester,
    pub nonce: String,
    /// The hashes that the body must match.
    pub integrity: String,
    /// Its caller blocks the event loop.
    pub is_synchronous: bool,
    /// Of a `blob:` URL, which may be revoked once the request is made.
    pub(crate) blob: Option<crate::file_api::BlobData>,
}

impl Request {
    /// A `GET` as an element without a `crossorigin` attribute makes it.
    pub fn new(url: Url, destination: Destination) -> Request {
        Request {
            method: Method::GET,
            blob: None,
            requester: Requester::Page,
            nonce: String::new(),
            integrity: String::new(),
            is_synchronous: false,
            url,
            headers: HeaderMap::new(),
            body: None,
            destination,
            mode: if destination == Destination::Document { Mode::Navigate } else { Mode::NoCors },
            credentials: Credentials::Include,
            redirect: Redirect::Follow,
            origin: None,
            policies: None,
            referrer: None,
            referrer_policy: ReferrerPolicy::Default,
            cache: CacheMode::Default,
            browser_headers: HeaderMap::new(),
        }
    }

    /// <https://html.spec.whatwg.org/#create-a-potential-cors-request>, for the value of a `crossorigin` attribute.
    pub fn with_cross_origin(mut self, attribute: Option<&str>) -> Request {
        if let Some(attribute) = attribute {
            self.mode = Mode::Cors;
            if !attribute.eq_ignore_ascii_case("use-credentials") {
                self.credentials = Credentials::SameOrigin;
            }
        }
        self
    }

    /// Takes the attributes that a `<script>` or a `<link>` has for its request.
    pub(crate) fn for_tag(mut self, attribute: Attributes) -> Request {
        self.nonce = attribute(&local_name!("nonce")).unwrap_or_default();
        self.integrity = attribute(&local_name!("integrity")).unwrap_or_default();
        self.with_referrer_policy(attribute(&local_name!("referrerpolicy")))
            .with_cross_origin(attribute(&local_name!("crossorigin")).as_deref())
    }

    /// A module is always fetched with CORS.
    pub(crate) fn for_module(self) -> Request {
        if self.mode == Mode::Cors { self } else { self.with_cross_origin(Some("anonymous")) }
    }

    pub(crate) fn with_referrer_policy_of(self, element: &Element) -> Request {
        self.with_referrer_policy(element.attribute(&local_name!("referrerpolicy")))
    }

    fn with_referrer_policy(mut self, attribute: Option<String>) -> Request {
        let declared = attribute.map(|name| name.to_ascii_lowercase());
        self.referrer_policy = declared.and_then(|name| ReferrerPolicy::parse(&name)).unwrap_or(self.referrer_policy);
        self
    }

    pub(crate) fn referrer_to_send(&self) -> Option<String> {
        self.referrer_policy.referrer_for(self.referrer.clone()?, &self.url)
    }

    /// Puts the request under the rules of the scope that makes it, unless it has some.
    pub(crate) fn under(mut self, scope: &GlobalScope) -> Request {
        let policies = self.policies.get_or_insert_with(|| scope.policies());
        if self.referrer_policy == ReferrerPolicy::Default {
            self.referrer_policy = policies.referrer;
        }
        self.with_blob_from(&scope.context)
    }

    /// Marks the request as coming from a window's document.
    pub fn from_window(mut self, window: &Window) -> Request {
        self.origin = Some(window.origin.clone());
        self.referrer.get_or_insert_with(|| window.document().current_url());
        self.under(window)
    }

    pub(crate) fn with_blob_from(mut self, context: &crate::browser::Context) -> Request {
        self.blob = self.blob.or_else(|| crate::file_api::registered_blob(context, &self.url));
        self
    }
}
