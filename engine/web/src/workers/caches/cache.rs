//! <https://w3c.github.io/ServiceWorker/#cache-interface>

use std::sync::Arc;

use futures::future::{OptionFuture, try_join_all};
use http::Method;
use tine_js::OrUndefined;

use super::entries::{Entries, Entry, Query, QueryOptions, varying};
use crate::fetch::Request;
use crate::fetch::api::{RequestInfo, RequestObject, ResponseObject};
use crate::prelude::*;

#[derive(Native)]
#[native(secure)]
pub struct Cache {
    pub entries: Entries,
}

fn response_of(entry: Arc<Entry>) -> ResponseObject {
    entry.response.clone().revive(entry.body.clone())
}

pub fn found(entry: Option<Arc<Entry>>) -> OrUndefined<ResponseObject> {
    OrUndefined(entry.map(response_of))
}

fn storable(realm: Realm, request: RequestInfo) -> Result<Gc<RequestObject>> {
    let object = RequestObject::from_info(realm, request)?;
    match object.without_body() {
        Request { url, .. } if !matches!(url.scheme(), "http" | "https") => {
            Err(Throw::type_error(format!("Request scheme '{}' is unsupported", url.scheme())))
        }
        Request { method: Method::GET, .. } => Ok(object),
        Request { method, .. } => Err(Throw::type_error(format!("Request method '{method}' is unsupported"))),
    }
}

/// Uses the response's body up.
fn read_entry(request: Request, response: &ResponseObject) -> Result<impl Future<Output = Result<Entry>> + use<>> {
    if response.status.code == 206 {
        return Err(Throw::type_error("Partial response (status code 206) is unsupported"));
    }
    if varying(&response.headers.map.borrow()).any(|name| name == "*") {
        return Err(Throw::type_error("Vary header contains *"));
    }
    let (response, reader) = response.dismantle()?;
    Ok(async move {
        let body = OptionFuture::from(reader.as_ref().map(|reader| reader.read_all())).await.transpose()?;
        Ok(Entry { request, response, body })
    })
}

async fn download(realm: Held<Realm>, request: Gc<RequestObject>) -> Result<Entry> {
    let response = GlobalScope::fetch(realm.get(), request.outgoing().await?).await;
    let response = response.map_err(|_| Throw::type_error("Failed to fetch"))?;
    let response = ResponseObject::from_network(realm.get(), response, &request);
    if !(200..300).contains(&response.status.code) {
        return Err(Throw::type_error("Request failed"));
    }
    read_entry(request.without_body(), &response)?.await
}

impl Cache {
    fn list<T: ToJs + 'static>(
        &self,
        realm: Realm,
        request: Option<RequestInfo>,
        options: QueryOptions,
        item: fn(Arc<Entry>) -> T,
    ) -> Result<Promise> {
        let query = request.map(|request| Query::new(realm, request, options)).transpose()?;
        let (entries, held) = (self.entries.matching(query.as_ref()), Held::new(realm));
        Ok(GlobalScope::promise(
            realm,
            async move { Ok(Object::array(held.get(), entries.into_iter().map(item)).frozen()) },
        ))
    }
}

#[interface]
impl Cache {
    #[method("match")]
    fn find(&self, realm: Realm, request: RequestInfo, options: QueryOptions) -> Result<Promise> {
        let entry = self.entries.matching(Some(&Query::new(realm, request, options)?)).into_iter().next();
        Ok(GlobalScope::promise(realm, async { Ok(found(entry)) }))
    }

    fn match_all(&self, realm: Realm, request: Option<RequestInfo>, options: QueryOptions) -> Result<Promise> {
        self.list(realm, request, options, response_of)
    }

    fn keys(&self, realm: Realm, request: Option<RequestInfo>, options: QueryOptions) -> Result<Promise> {
        self.list(realm, request, options, |entry| RequestObject::showing(entry.request.clone(), ""))
    }

    fn put(&self, realm: Realm, request: RequestInfo, response: Gc<ResponseObject>) -> Result<Promise> {
        let (reading, entries) =
            (read_entry(storable(realm, request)?.without_body(), &response)?, self.entries.clone());
        Ok(GlobalScope::promise(realm, async move { reading.await.map(|entry| entries.put(entry)) }))
    }

    fn add(&self, realm: Realm, request: RequestInfo) -> Result<Promise> {
        self.add_all(realm, vec![request])
    }

    /// Stores all of the responses or none.
    fn add_all(&self, realm: Realm, requests: Vec<RequestInfo>) -> Result<Promise> {
        let start = |request| Ok(download(Held::new(realm), storable(realm, request)?));
        let (downloads, entries) = (requests.into_iter().map(start).collect::<Result<Vec<_>>>()?, self.entries.clone());
        Ok(GlobalScope::promise(realm, async move {
            let (added, batch) = (try_join_all(downloads).await?, Entries::default());
            let count = added.len();
            added.into_iter().for_each(|entry| batch.put(entry));
            let distinct: Vec<Entry> = batch.matching(None).iter().map(|entry| Entry::clone(entry)).collect();
            if distinct.len() < count {
                return Err(Throw::dom("InvalidStateError", "Cache.addAll(): duplicate requests"));
            }
            distinct.into_iter().for_each(|entry| entries.put(entry));
            Ok(())
        }))
    }

    fn delete(&self, realm: Realm, request: RequestInfo, options: QueryOptions) -> Result<Promise> {
        let was_there = self.entries.remove(&Query::new(realm, request, options)?);
        Ok(GlobalScope::promise(realm, async move { Ok(was_there) }))
    }
}
