//! <https://html.spec.whatwg.org/#the-datatransfer-interface>

use super::items::DataTransferItemList;
use crate::file_api::File;
use crate::html::forms::FileList;
use crate::prelude::*;

/// <https://html.spec.whatwg.org/#drag-data-store-mode>
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    ReadWrite,
    ReadOnly,
    /// Only the types can be read.
    Protected,
}

#[derive(Trace, Clone)]
pub struct Item {
    /// The MIME type.
    pub kind: String,
    pub data: Either<Gc<File>, String>,
}

impl Item {
    pub fn text(kind: &str, text: impl Into<String>) -> Item {
        Item { kind: kind.into(), data: Either::Right(text.into()) }
    }

    pub fn file(file: Gc<File>) -> Item {
        Item { kind: file.data.kind.clone(), data: Either::Left(file) }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Either::Right(text) = &self.data { Some(text) } else { None }
    }

    pub fn as_file(&self) -> Option<Gc<File>> {
        if let Either::Left(file) = &self.data { Some(file.clone()) } else { None }
    }
}

#[derive(Native)]
pub struct DataTransfer {
    pub store: RefCell<Vec<Item>>,
    pub access: Cell<Access>,
    pub effect: Cell<&'static str>,
    pub allowed: Cell<&'static str>,
    item_list: RefCell<Option<Gc<DataTransferItemList>>>,
    file_list: Gc<FileList>,
}

impl DataTransfer {
    /// Once its event is over, a listener that has kept it finds it empty.
    pub fn expire(&self) {
        self.store.take();
        self.access.set(Access::Protected);
    }

    pub fn new(items: Vec<Item>, access: Access, allowed: &'static str) -> Gc<DataTransfer> {
        Gc::new(DataTransfer {
            store: items.into(),
            access: access.into(),
            effect: "none".into(),
            allowed: allowed.into(),
            item_list: RefCell::default(),
            file_list: Gc::new(FileList::default()),
        })
    }

    /// Returns false, and does nothing, unless the store can be written to.
    pub(super) fn change(&self, change: impl FnOnce(&mut Vec<Item>)) -> bool {
        let is_writable = self.access.get() == Access::ReadWrite;
        if is_writable {
            change(&mut self.store.borrow_mut());
            self.files();
        }
        is_writable
    }
}

fn mime_type(format: &str) -> String {
    match format.trim().to_ascii_lowercase().as_str() {
        "text" => "text/plain".into(),
        "url" => "text/uri-list".into(),
        other => other.into(),
    }
}

#[interface]
impl DataTransfer {
    #[constructor]
    fn construct() -> Gc<DataTransfer> {
        DataTransfer::new(Vec::new(), Access::ReadWrite, "none")
    }

    #[get]
    fn drop_effect(&self) -> &'static str {
        self.effect.get()
    }

    #[set]
    fn set_drop_effect(&self, effect: &str) {
        self.effect
            .update(|old| ["none", "copy", "link", "move"].into_iter().find(|&known| known == effect).unwrap_or(old));
    }

    #[get]
    fn effect_allowed(&self) -> &'static str {
        self.allowed.get()
    }

    #[set]
    fn set_effect_allowed(&self, effects: &str) {
        let mut known = "none copy copyLink copyMove link linkMove move all uninitialized".split(' ');
        let new = known.find(|&known| known == effects).filter(|_| self.access.get() == Access::ReadWrite);
        self.allowed.update(|old| new.unwrap_or(old));
    }

    #[get]
    fn items(this: Gc<Self>) -> Gc<DataTransferItemList> {
        this.item_list
            .borrow_mut()
            .get_or_insert_with(|| Gc::new(DataTransferItemList { transfer: this.clone() }))
            .clone()
    }

    #[get]
    fn types(&self, realm: Realm) -> Object {
        let store = self.store.borrow();
        let texts = store.iter().filter(|item| item.as_text().is_some()).map(|item| &*item.kind);
        Object::array(realm, texts.chain(store.iter().find_map(Item::as_file).map(|_| "Files"))).frozen()
    }

    #[get]
    fn files(&self) -> Gc<FileList> {
        let is_readable = self.access.get() != Access::Protected;
        self.file_list
            .files
            .replace(self.store.borrow().iter().filter(|_| is_readable).filter_map(Item::as_file).collect());
        self.file_list.clone()
    }

    pub fn get_data(&self, format: &str) -> String {
        let (store, kind) = (self.store.borrow(), mime_type(format));
        let text = store
            .iter()
            .filter(|item| item.kind == kind && self.access.get() != Access::Protected)
            .find_map(Item::as_text);
        let first_url = || text?.lines().find(|line| !line.starts_with('#'));
        if format.eq_ignore_ascii_case("url") { first_url() } else { text }.unwrap_or_default().into()
    }

    fn set_data(&self, format: String, data: String) {
        let item = Item::text(&mime_type(&format), data);
        self.clear_data(Some(format));
        self.change(|store| store.push(item));
    }

    fn clear_data(&self, format: Option<String>) {
        let kind = format.as_deref().map(mime_type);
        self.change(|store| {
            store.retain(|item| item.as_text().is_none() || kind.as_ref().is_some_and(|kind| *kind != item.kind))
        });
    }

    /// The picture follows the system's cursor, of which there is none, and no page can see it.
    fn set_drag_image(&self, _image: Gc<Element>, _x: i32, _y: i32) {}
}
