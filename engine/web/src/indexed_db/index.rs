//! <https://w3c.github.io/IndexedDB/#index-interface>

use std::sync::Arc;

use tine_js::Utf16;

use super::object_store::IDBObjectStore;
use super::queries::Handle;
use super::storage::{Index, Source};
use crate::prelude::*;

#[derive(Native)]
pub struct IDBIndex {
    base: Handle,
    store: Gc<IDBObjectStore>,
}

impl IDBIndex {
    pub fn new(store: Gc<IDBObjectStore>, index: Arc<Index>, name: Utf16) -> IDBIndex {
        let source = Source { index: Some(index), ..store.source.clone() };
        IDBIndex { base: Handle::new(store.transaction.clone(), source, name), store }
    }

    pub fn index(&self) -> &Arc<Index> {
        self.source.index.as_ref().expect("an index's source has it")
    }
}

#[interface]
impl IDBIndex {
    #[get]
    fn name(&self) -> Utf16 {
        self.name.borrow().clone()
    }

    #[set]
    fn set_name(&self, name: Utf16) -> Result<()> {
        self.transaction.require_upgrade()?;
        self.transaction.require_active()?;
        self.require_existing()?;
        if name != self.name() {
            self.require_free_index_name(&name)?;
            self.with_indexes(|indexes| {
                indexes.remove(&self.name.replace(name.clone()));
                indexes.insert(name, self.index().clone());
            });
        }
        Ok(())
    }
}

getters!(IDBIndex, |handle| {
    objectStore: &handle.store,
    multiEntry: handle.index().is_multi_entry,
    unique: handle.index().is_unique,
});
