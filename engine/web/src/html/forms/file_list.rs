//! <https://w3c.github.io/FileAPI/#filelist-section>

use tine_js::{Exotic, exotic};

use crate::file_api::File;
use crate::prelude::*;

#[derive(Native, Default)]
#[native(exotic)]
pub struct FileList {
    pub files: RefCell<Vec<Gc<File>>>,
}

#[interface]
impl FileList {
    #[get]
    fn length(&self) -> u32 {
        self.files.borrow().len() as u32
    }

    fn item(&self, index: u32) -> Option<Gc<File>> {
        self.files.borrow().get(index as usize).cloned()
    }
}

impl Exotic for FileList {
    fn kinds(&self) -> u8 {
        exotic::INDEXED
    }

    fn index_count(&self) -> u32 {
        self.length()
    }

    fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
        Some(self.item(index)?.to_js(realm))
    }
}

extend!(FileList, Members::indexed_iterator);
