//! <https://w3c.github.io/ServiceWorker/#query-cache>

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use http::{HeaderMap, Method, header};
use url::Position;

use crate::fetch::Request;
use crate::fetch::api::{RequestInfo, RequestObject, ResponseRecord};
use crate::prelude::*;

#[derive(Dictionary, Default, Clone, Copy)]
pub struct QueryOptions {
    ignore_method: bool,
    ignore_search: bool,
    ignore_vary: bool,
}

pub struct Query {
    pub request: Request,
    options: QueryOptions,
}

#[derive(Clone)]
pub struct Entry {
    pub request: Request,
    pub response: ResponseRecord,
    pub body: Option<Bytes>,
}

/// The request headers on which a response depends.
pub fn varying(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(header::VARY).iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

impl Query {
    pub fn new(realm: Realm, request: RequestInfo, options: QueryOptions) -> Result<Query> {
        Ok(Query { request: RequestObject::from_info(realm, request)?.without_body(), options })
    }

    /// As in Chromium, an entry replaces the one of its URL whatever `Vary` says.
    fn replaced_by(request: Request) -> Query {
        Query { request, options: QueryOptions { ignore_vary: true, ..QueryOptions::default() } }
    }

    /// For an entry of the same [`resource`].
    pub fn matches(&self, entry: &Entry) -> bool {
        let (QueryOptions { ignore_method, ignore_search, ignore_vary }, own) = (self.options, &self.request);
        let agrees = |name: &str| own.headers.get_all(name) == entry.request.headers.get_all(name);
        (ignore_method || own.method == Method::GET)
            && (ignore_search || own.url.query() == entry.request.url.query())
            && (ignore_vary || varying(&entry.response.headers).all(agrees))
    }
}

fn resource(request: &Request) -> &str {
    &request.url[..Position::AfterPath]
}

#[derive(Default)]
struct Index {
    last_serial: u64,
    /// Each entry has a serial number, which gives their order.
    by_resource: HashMap<String, Vec<(u64, Arc<Entry>)>>,
}

/// The contents of one cache.
#[derive(Default, Clone)]
pub struct Entries(Arc<Mutex<Index>>);

impl Entries {
    fn lock(&self) -> MutexGuard<'_, Index> {
        crate::event_loop::locked(&self.0)
    }

    /// Oldest first. With no query, all of them.
    pub fn matching(&self, query: Option<&Query>) -> Vec<Arc<Entry>> {
        let index = self.lock();
        let mut found: Vec<_> = match query {
            None => index.by_resource.values().flatten().collect(),
            Some(query) => {
                let candidates = index.by_resource.get(resource(&query.request)).into_iter().flatten();
                candidates.filter(|(_, entry)| query.matches(entry)).collect()
            }
        };
        found.sort_by_key(|(serial, _)| serial);
        found.into_iter().map(|(_, entry)| entry.clone()).collect()
    }

    /// Returns whether there was anything to remove.
    pub fn remove(&self, query: &Query) -> bool {
        let mut index = self.lock();
        let candidates = index.by_resource.get_mut(resource(&query.request));
        candidates.is_some_and(|entries| entries.extract_if(.., |(_, entry)| query.matches(entry)).count() > 0)
    }

    pub fn put(&self, entry: Entry) {
        let (query, index) = (Query::replaced_by(entry.request.clone()), &mut *self.lock());
        index.last_serial += 1;
        let entries = index.by_resource.entry(resource(&entry.request).into()).or_default();
        entries.retain(|(_, old)| !query.matches(old));
        entries.push((index.last_serial, Arc::new(entry)));
    }
}
