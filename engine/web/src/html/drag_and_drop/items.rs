//! <https://html.spec.whatwg.org/#the-datatransferitemlist-interface>

use tine_js::{Exotic, exotic};

use super::{Access, DataTransfer, Item};
use crate::file_api::File;
use crate::html::script;
use crate::prelude::*;

#[derive(Native)]
#[native(exotic)]
pub struct DataTransferItemList {
    pub(super) transfer: Gc<DataTransfer>,
}

#[interface]
impl DataTransferItemList {
    #[get]
    fn length(&self) -> u32 {
        self.transfer.store.borrow().len() as u32
    }

    fn add(&self, data: Either<Gc<File>, String>, kind: Option<String>) -> Result<Option<DataTransferItem>> {
        let item = match (data, kind) {
            (Either::Left(file), _) => Item::file(file),
            (Either::Right(text), Some(kind)) => Item::text(&kind.to_ascii_lowercase(), text),
            (_, None) => return Err(Throw::type_error("parameter 1 is not of type 'File'.")),
        };
        let is_taken = |other: &Item| other.kind == item.kind && other.as_text().is_some() && item.as_text().is_some();
        if self.transfer.store.borrow().iter().any(is_taken) {
            return Err(Throw::dom("NotSupportedError", format!("An item already exists for type '{}'.", item.kind)));
        }
        let is_added = self.transfer.change(|store| store.push(item.clone()));
        Ok(is_added.then(|| DataTransferItem { transfer: self.transfer.clone(), item }))
    }

    fn remove(&self, index: usize) -> Result<()> {
        let is_writable = self.transfer.change(|store| _ = (index < store.len()).then(|| store.remove(index)));
        if is_writable { Ok(()) } else { Err(Throw::dom("InvalidStateError", "The list is not writable.")) }
    }

    fn clear(&self) {
        self.transfer.change(Vec::clear);
    }
}

impl Exotic for DataTransferItemList {
    fn kinds(&self) -> u8 {
        exotic::INDEXED
    }

    fn index_count(&self) -> u32 {
        self.length()
    }

    fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
        let item = self.transfer.store.borrow().get(index as usize)?.clone();
        Some(DataTransferItem { transfer: self.transfer.clone(), item }.to_js(realm))
    }
}

extend!(DataTransferItemList, Members::indexed_iterator);

#[derive(Native)]
pub struct DataTransferItem {
    transfer: Gc<DataTransfer>,
    item: Item,
}

impl DataTransferItem {
    fn readable(&self) -> Option<&Item> {
        (self.transfer.access.get() != Access::Protected).then_some(&self.item)
    }
}

#[interface]
impl DataTransferItem {
    #[get]
    fn kind(&self) -> &'static str {
        if self.item.as_text().is_some() { "string" } else { "file" }
    }

    #[get]
    fn r#type(&self) -> &str {
        &self.item.kind
    }

    fn get_as_file(&self) -> Option<Gc<File>> {
        self.readable()?.as_file()
    }

    fn get_as_string(&self, realm: Realm, callback: Nullable<Callback>) {
        if let Some((callback, text)) = callback.0.zip(self.readable().and_then(Item::as_text).map(String::from)) {
            GlobalScope::of(realm).queue_task(move || _ = script::call(&callback, (), |_| [Value::string(&text)]));
        }
    }
}
