//! A private cache in memory: <https://www.rfc-editor.org/rfc/rfc9111>

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderName};
use http::{Method, StatusCode, Version};
use http_cache_semantics::{BeforeRequest, CacheOptions, CachePolicy};
use url::{Position, Url};

use crate::{NetError, Request, Response, Source};

const MAX_BYTES: usize = 256 << 20;
const MAX_ENTRY_BYTES: usize = 32 << 20;

/// What an entry is taken to need besides its body.
const ENTRY_OVERHEAD: usize = 2048;

/// A request with one of these does its own caching, or wants only a part.
const BYPASSING_HEADERS: [HeaderName; 6] = [
    header::IF_NONE_MATCH,
    header::IF_MODIFIED_SINCE,
    header::IF_MATCH,
    header::IF_UNMODIFIED_SINCE,
    header::IF_RANGE,
    header::RANGE,
];

/// <https://fetch.spec.whatwg.org/#concept-request-cache-mode>
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CacheMode {
    Default,
    NoStore,
    Reload,
    NoCache,
    ForceCache,
    OnlyIfCached,
}

struct Entry {
    policy: CachePolicy,
    status: StatusCode,
    status_text: String,
    version: Version,
    headers: HeaderMap,
    body: Bytes,
}

#[derive(Default)]
struct Entries {
    by_url: HashMap<String, (u64, Arc<Entry>)>,
    by_age: BTreeMap<u64, String>,
    bytes: usize,
}

#[derive(Default)]
pub struct Cache(Mutex<Entries>);

fn key(url: &Url) -> &str {
    &url[..Position::AfterQuery]
}

fn policy_of(request: &http::request::Parts, status: StatusCode, headers: &HeaderMap) -> CachePolicy {
    let mut response = http::Response::new(());
    (*response.status_mut(), *response.headers_mut()) = (status, headers.clone());
    // Chromium gives `immutable` no lifetime of its own.
    let options = CacheOptions { shared: false, immutable_min_time_to_live: Duration::ZERO, ..Default::default() };
    CachePolicy::new_options(request, &response, SystemTime::now(), options)
}

impl Entry {
    fn response(&self, source: Source) -> Response {
        let Entry { status, version, .. } = *self;
        let (status_text, headers, body) = (self.status_text.clone(), self.headers.clone(), self.body.clone().into());
        Response { status, status_text, version, headers, source, body }
    }
}

impl Entries {
    fn remove(&mut self, key: &str) {
        if let Some((age, entry)) = self.by_url.remove(key) {
            self.by_age.remove(&age);
            self.bytes -= entry.body.len() + ENTRY_OVERHEAD;
        }
    }

    fn insert(&mut self, key: String, mut entry: Entry) {
        entry.headers.remove(header::SET_COOKIE);
        self.remove(&key);
        self.bytes += entry.body.len() + ENTRY_OVERHEAD;
        let age = self.by_age.last_key_value().map_or(0, |(last, _)| last + 1);
        self.by_age.insert(age, key.clone());
        self.by_url.insert(key, (age, Arc::new(entry)));
        while let Some(oldest) = self.by_age.values().next().filter(|_| self.bytes > MAX_BYTES).cloned() {
            self.remove(&oldest);
        }
    }
}

impl Cache {
    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn clear(&self) {
        *self.entries() = Entries::default();
    }

    /// Answers from the cache, or through `send`, and keeps that answer once its body has been read.
    pub async fn fetch(
        self: &Arc<Cache>,
        mut request: Request,
        mode: CacheMode,
        send: impl AsyncFnOnce(Request) -> Result<Response, NetError>,
    ) -> Result<Response, NetError> {
        let key = key(&request.url).to_owned();
        if !request.method.is_safe() {
            self.entries().remove(&key);
        }
        let is_bypassed = BYPASSING_HEADERS.iter().any(|name| request.headers.contains_key(name));
        if request.method != Method::GET || mode == CacheMode::NoStore || is_bypassed {
            return send(request).await;
        }
        let (asked, _) = request.clone().into_http()?.into_parts();
        let mut stored =
            self.entries().by_url.get(&key).filter(|_| mode != CacheMode::Reload).map(|found| found.1.clone());
        if let Some(entry) = stored.take() {
            let (matches, is_fresh) = match entry.policy.before_request(&asked, SystemTime::now()) {
                BeforeRequest::Fresh(_) => (true, mode != CacheMode::NoCache),
                BeforeRequest::Stale { matches, .. } => (matches, false),
            };
            if is_fresh || matches && matches!(mode, CacheMode::ForceCache | CacheMode::OnlyIfCached) {
                return Ok(entry.response(Source::Cache));
            }
            stored = matches.then_some(entry);
        }
        if mode == CacheMode::OnlyIfCached {
            return Err(NetError("CACHE_MISS"));
        }
        for (validator, condition) in
            [(header::ETAG, header::IF_NONE_MATCH), (header::LAST_MODIFIED, header::IF_MODIFIED_SINCE)]
        {
            request
                .headers
                .extend(stored.as_ref().and_then(|entry| Some((condition, entry.headers.get(validator)?.clone()))));
        }
        let mut response = send(request).await?;
        if let Some(entry) = stored.filter(|_| response.status == StatusCode::NOT_MODIFIED) {
            let mut news = std::mem::take(&mut response.headers);
            [header::CONTENT_LENGTH, header::CONTENT_ENCODING].iter().for_each(|name| drop(news.remove(name)));
            response = entry.response(response.source);
            response.headers.extend(news);
        }
        self.keep(key, &asked, &mut response);
        Ok(response)
    }

    fn keep(self: &Arc<Cache>, key: String, asked: &http::request::Parts, response: &mut Response) {
        self.entries().remove(&key);
        let Response { status, version, .. } = *response;
        let policy = policy_of(asked, status, &response.headers);
        let has_validator =
            [header::ETAG, header::LAST_MODIFIED].iter().any(|name| response.headers.contains_key(name));
        if policy.is_storable() && (has_validator || !policy.is_stale(SystemTime::now())) {
            let (cache, status_text, headers) = (self.clone(), response.status_text.clone(), response.headers.clone());
            response.body.copy_to(MAX_ENTRY_BYTES, move |body| {
                cache.entries().insert(key, Entry { policy, status, status_text, version, headers, body });
            });
        }
    }
}
