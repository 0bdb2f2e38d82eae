//! <https://w3c.github.io/ServiceWorker/#cache-objects>. Caches are kept in memory, and end with their context.

mod cache;
mod entries;

use std::collections::HashMap;
use std::sync::Mutex;

use url::Origin;

use self::cache::{Cache, found};
use self::entries::{Entries, Query, QueryOptions};
use crate::event_loop::locked;
use crate::fetch::api::RequestInfo;
use crate::prelude::*;

/// Oldest first.
type NamedCaches = Vec<(String, Entries)>;

#[derive(Default)]
struct Storage(Mutex<HashMap<Origin, NamedCaches>>);

#[derive(Native)]
#[native(secure)]
struct CacheStorage {
    scope: Gc<GlobalScope>,
}

#[derive(Dictionary)]
struct MultiCacheQueryOptions {
    base: QueryOptions,
    cache_name: Option<String>,
}

impl CacheStorage {
    fn access<T: ToJs + 'static>(&self, realm: Realm, work: impl FnOnce(&mut NamedCaches) -> T) -> Promise {
        let storage = self.scope.context.shared.get::<Storage>();
        let result = work(locked(&storage.0).entry(self.scope.origin.clone()).or_default());
        GlobalScope::promise(realm, async { Ok(result) })
    }
}

#[interface]
impl CacheStorage {
    fn open(&self, realm: Realm, name: String) -> Promise {
        self.access(realm, |caches| {
            let known = caches.iter().find(|cache| cache.0 == name).map(|cache| cache.1.clone());
            Cache { entries: known.unwrap_or_else(|| caches.push_mut((name, Entries::default())).1.clone()) }
        })
    }

    fn has(&self, realm: Realm, name: String) -> Promise {
        self.access(realm, |caches| caches.iter().any(|cache| cache.0 == name))
    }

    fn delete(&self, realm: Realm, name: String) -> Promise {
        self.access(realm, |caches| caches.extract_if(.., |cache| cache.0 == name).count() > 0)
    }

    fn keys(&self, realm: Realm) -> Promise {
        self.access(realm, |caches| caches.iter().map(|cache| cache.0.clone()).collect::<Vec<_>>())
    }

    #[method("match")]
    fn find(&self, realm: Realm, request: RequestInfo, options: MultiCacheQueryOptions) -> Result<Promise> {
        let query = Query::new(realm, request, options.base)?;
        Ok(self.access(realm, |caches| {
            let mut searched =
                caches.iter().filter(|cache| options.cache_name.as_ref().is_none_or(|name| *name == cache.0));
            found(searched.find_map(|cache| cache.1.matching(Some(&query)).into_iter().next()))
        }))
    }
}

#[interface]
impl GlobalScope {
    #[get]
    fn caches(this: Gc<Self>) -> Gc<CacheStorage> {
        this.attached("caches", || CacheStorage { scope: this.clone() })
    }
}

extend!(GlobalScope, |members| members.secure("caches"));
