//! Copies whole databases out of a context and into one, as lists of plain objects.

use std::sync::Arc;

use tine_js::Utf16;
use url::Origin;

use super::key::Key;
use super::key_path::KeyPath;
use super::storage::{Database, Databases, Index, Indexes, Schema, Store};
use super::writing::{Journal, NewRecord};
use crate::browser::Context;
use crate::event_loop::locked;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

fn databases_of(context: &Context, origin: &Origin) -> Vec<(Utf16, Schema)> {
    let all = locked(&context.shared.get::<Databases>().0).get(origin).cloned().unwrap_or_default();
    let schemas = all.into_iter().map(|(name, database)| (name, locked(&database.schema).clone()));
    schemas.filter(|(_, schema)| schema.version > 0).collect()
}

/// Those that have a database.
pub fn origins(context: &Context) -> Vec<Origin> {
    let mut origins: Vec<Origin> = locked(&context.shared.get::<Databases>().0).keys().cloned().collect();
    origins.retain(|origin| !databases_of(context, origin).is_empty());
    origins.sort_by_key(Origin::ascii_serialization);
    origins
}

pub fn clear(context: &Context) {
    locked(&context.shared.get::<Databases>().0).clear();
}

/// In the form that [`restore`] reads.
pub fn save(realm: Realm, context: &Context, origin: &Origin) -> Result<Value> {
    let named = |name: &Utf16| Object::new(realm).with(realm, "name", Value::string_from_utf16(&name.0));
    let list = |items: Result<Vec<Held<Object>>>| items.map(|items| Object::array(realm, items));
    let save_index = |(name, index): (&Utf16, &Arc<Index>)| {
        let saved = named(name).with(realm, "keyPath", &index.key_path).with(realm, "unique", index.is_unique);
        Ok(Held::new(saved.with(realm, "multiEntry", index.is_multi_entry)))
    };
    let save_record = |(key, value): (&Key, &Arc<Serialized>)| {
        Ok(Held::new(Object::new(realm).with(realm, "key", key).with(realm, "value", value.restore(realm)?)))
    };
    let save_store = |(name, (store, indexes)): (&Utf16, &(Arc<Store>, Indexes))| {
        let records = locked(&store.records).clone();
        let saved = named(name).with(realm, "keyPath", store.key_path.as_ref()).with(
            realm,
            "autoIncrement",
            store.auto_increment,
        );
        let saved = saved.with(realm, "indexes", list(indexes.iter().map(save_index).collect())?);
        Ok(Held::new(saved.with(realm, "records", list(records.iter().map(save_record).collect())?)))
    };
    let save_database = |(name, schema): &(Utf16, Schema)| {
        let saved = named(name).with(realm, "version", schema.version as f64);
        Ok(Held::new(saved.with(realm, "stores", list(schema.stores.iter().map(save_store).collect())?)))
    };
    Ok(list(databases_of(context, origin).iter().map(save_database).collect())?.value())
}

type Saved = Vec<Held<Object>>;

fn restore_store(realm: Realm, saved: Object) -> Result<(Arc<Store>, Indexes)> {
    let (key_path, auto_increment) =
        (saved.get::<Option<KeyPath>>(realm, "keyPath")?, saved.get(realm, "autoIncrement")?);
    let (store, mut indexes) = (Arc::new(Store { key_path, auto_increment, ..Store::default() }), Indexes::new());
    for index in saved.get::<Saved>(realm, "indexes")?.iter().map(Held::get) {
        let (is_unique, is_multi_entry) = (index.get(realm, "unique")?, index.get(realm, "multiEntry")?);
        let restored =
            Index { key_path: index.get(realm, "keyPath")?, is_unique, is_multi_entry, entries: Default::default() };
        indexes.insert(index.get(realm, "name")?, Arc::new(restored));
    }
    let mut journal = Journal::new(Vec::new());
    for record in saved.get::<Saved>(realm, "records")?.iter().map(Held::get) {
        let clone: Held = record.get(realm, "value")?;
        let key = match &store.key_path {
            Some(path) => path.evaluate(realm, clone.get())?.unwrap_or(Value::UNDEFINED),
            None => record.get::<Held>(realm, "key")?.get(),
        };
        let (key, value) = (Some(Key::required(realm, key)?), Serialized::for_storage(realm, clone.get())?);
        journal.put(realm, &store, &indexes, NewRecord { key, value, clone, overwrites: false })?;
    }
    journal.commit();
    Ok((store, indexes))
}

/// Replaces any databases of the same names.
pub fn restore(realm: Realm, context: &Context, origin: Origin, databases: Saved) -> Result<()> {
    for saved in databases.iter().map(Held::get) {
        let mut schema = Schema { version: saved.get::<f64>(realm, "version")? as u64, ..Schema::default() };
        for store in saved.get::<Saved>(realm, "stores")?.iter().map(Held::get) {
            schema.stores.insert(store.get(realm, "name")?, restore_store(realm, store)?);
        }
        let (name, database) = (saved.get(realm, "name")?, Database { schema: schema.into(), ..Database::default() });
        locked(&context.shared.get::<Databases>().0)
            .entry(origin.clone())
            .or_default()
            .insert(name, Arc::new(database));
    }
    Ok(())
}
