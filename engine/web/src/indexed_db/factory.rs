//! <https://w3c.github.io/IndexedDB/#factory-interface>

use std::sync::Arc;

use futures::channel::oneshot;
use futures::future::join_all;
use tine_js::Utf16;

use super::database::IDBDatabase;
use super::key::Key;
use super::request::{IDBOpenDBRequest, IDBRequest, IDBVersionChangeEvent};
use super::storage::{Database, Databases, Schema, Store, VersionChange};
use super::transaction::IDBTransaction;
use crate::dom::events::dispatch;
use crate::event_loop::locked;
use crate::prelude::*;
use crate::webidl::{EnforcedU64, require};

#[derive(Native)]
struct IDBFactory;

/// Lends the databases of the realm's origin.
fn with_databases<T>(
    realm: Realm,
    access: impl FnOnce(&mut std::collections::BTreeMap<Utf16, Arc<Database>>) -> T,
) -> Result<T> {
    let scope = GlobalScope::of(realm);
    require(scope.origin.is_tuple(), "SecurityError", "Access to the Indexed Database API is denied in this context.")?;
    Ok(access(locked(&scope.context.shared.get::<Databases>().0).entry(scope.origin.clone()).or_default()))
}

/// Roughly how many bytes the values of the realm's origin take.
pub fn usage(realm: Realm) -> Result<usize> {
    let of_store = |store: &Store| locked(&store.records).values().map(|value| value.size()).sum::<usize>();
    let of_database = |database: &Arc<Database>| {
        locked(&database.schema).stores.values().map(|entry| of_store(&entry.0)).sum::<usize>()
    };
    with_databases(realm, |databases| databases.values().map(of_database).sum())
}

/// Runs `serve` when the earlier requests for the name have ended: <https://w3c.github.io/IndexedDB/#connection-queue>
fn queue_request(
    realm: Realm,
    name: Utf16,
    serve: impl AsyncFnOnce(&Gc<IDBRequest>, &Arc<Database>) + 'static,
) -> Result<Gc<IDBRequest>> {
    let database = with_databases(realm, |databases| databases.entry(name).or_default().clone())?;
    let (turn, request) = (database.requests.request(true, ()), IDBOpenDBRequest::create(realm));
    let served = request.clone();
    GlobalScope::of(realm).spawn(async move {
        turn.granted().await;
        serve(&served, &database).await;
    });
    Ok(request)
}

/// Asks the open connections to close, and waits until they have.
async fn clear_way(request: &Gc<IDBRequest>, database: &Database, old: u64, new: Option<u64>) {
    let connections = locked(&database.connections).clone();
    let stay_open = join_all(connections.iter().map(|connection| {
        let (receipt, fired) = oneshot::channel();
        let _ = connection.unbounded_send(VersionChange { old, new, receipt });
        fired
    }))
    .await;
    if stay_open.contains(&Ok(true)) {
        dispatch(request, &IDBVersionChangeEvent::create("blocked", old, new));
    }
    database.usage.request(true, ()).granted().await;
}

/// <https://w3c.github.io/IndexedDB/#open-a-database-connection>
async fn open(request: &Gc<IDBRequest>, database: &Arc<Database>, name: Utf16, version: Option<u64>) -> Result<Value> {
    let old = locked(&database.schema).version;
    let version = version.unwrap_or(old.max(1));
    let message = format!("The requested version ({version}) is less than the existing version ({old}).");
    require(version >= old, "VersionError", &message)?;
    if version > old {
        clear_way(request, database, old, Some(version)).await;
    }
    let connection = IDBDatabase::connect(request.realm.get(), name, database);
    if version > old {
        let is_committed = IDBTransaction::upgrade(&connection, request, version).await;
        if !is_committed {
            connection.close();
        }
        require(is_committed, "AbortError", "Version change transaction was aborted in upgradeneeded event handler.")?;
        require(!connection.is_closing(), "AbortError", "The connection was closed.")?;
    }
    Ok(connection.to_js(request.realm.get()))
}

#[interface]
impl IDBFactory {
    fn open(&self, realm: Realm, name: Utf16, version: Option<EnforcedU64>) -> Result<Gc<IDBRequest>> {
        let version = version.map(|version| version.0);
        if version == Some(0) {
            return Err(Throw::type_error("The version provided must not be 0."));
        }
        queue_request(realm, name.clone(), async move |request, database| {
            IDBRequest::finish(request, open(request, database, name, version).await);
        })
    }

    fn delete_database(&self, realm: Realm, name: Utf16) -> Result<Gc<IDBRequest>> {
        queue_request(realm, name, async |request, database| {
            let old = locked(&database.schema).version;
            clear_way(request, database, old, None).await;
            *locked(&database.schema) = Schema::default();
            request.settle(Ok(Value::UNDEFINED));
            dispatch(request, &IDBVersionChangeEvent::create("success", old, None));
        })
    }

    fn databases(&self, realm: Realm) -> Result<Promise> {
        let describe = |(name, database): (&Utf16, &Arc<Database>)| {
            let version = Some(locked(&database.schema).version).filter(|&version| version > 0)?;
            Some(Held::new(Object::new(realm).with(realm, "name", name.clone()).with(realm, "version", version)))
        };
        let infos: Vec<_> = with_databases(realm, |databases| databases.iter().filter_map(describe).collect())?;
        Ok(GlobalScope::promise(realm, async { Ok(infos) }))
    }

    #[method("cmp")]
    fn compare(&self, realm: Realm, first: Value, second: Value) -> Result<i8> {
        Ok(Key::required(realm, first)?.cmp(&Key::required(realm, second)?) as i8)
    }
}

#[interface]
impl GlobalScope {
    #[get("indexedDB")]
    fn indexed_db(&self) -> Gc<IDBFactory> {
        self.attached("indexedDB", || IDBFactory)
    }
}
