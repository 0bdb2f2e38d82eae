//! <https://w3c.github.io/FileAPI/#filelist-section>

use crate::file_api::File;
use crate::prelude::*;
use crate::webidl::indexed_getter;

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

indexed_getter!(FileList);
extend!(FileList, Members::indexed_iterator);

submit!(crate::html::structured_clone::Serializable {
    capture: |native| {
        let files: Vec<_> = native.cast::<FileList>()?.files.borrow().iter().map(|file| File::clone(file)).collect();
        Some(std::sync::Arc::new(move |realm| {
            FileList { files: RefCell::new(files.iter().cloned().map(Gc::new).collect()) }.to_js(realm)
        }))
    },
});
