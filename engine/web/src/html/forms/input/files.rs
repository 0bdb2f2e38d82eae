//! <https://html.spec.whatwg.org/#file-upload-state-(type=file)>

use super::{HTMLInputElement, InputType};
use crate::browser::{self, BrowserEvent};
use crate::file_api::File;
use crate::html::forms::{FileList, states};
use crate::prelude::*;

impl HTMLInputElement {
    pub fn chosen_files(&self) -> Vec<Gc<File>> {
        self.file_list.borrow().as_ref().map(|list| list.files.borrow().clone()).unwrap_or_default()
    }

    pub(super) fn clear_files(&self) {
        if let Some(list) = self.file_list.take() {
            list.files.take();
            states::refresh(self.id);
        }
    }

    /// As the user does in the file chooser.
    pub fn choose_files(&self, mut files: Vec<Gc<File>>) {
        if !self.has(&local_name!("multiple")) && !self.has(&"webkitdirectory".into()) {
            files.truncate(1);
        }
        let identity = |file: &Gc<File>| (file.name.clone(), file.last_modified, file.data.bytes.clone());
        if !files.is_empty() && files.iter().map(identity).eq(self.chosen_files().iter().map(identity)) {
            Event::fire(&node(self.id), "cancel", EventInit::BUBBLES);
            return;
        }
        self.set_files(Nullable(Some(Gc::new(FileList { files: files.into() }))));
        self.fire_input_and_change();
    }

    /// There is no chooser to show, so it is left to the client.
    pub(super) fn open_chooser(&self) {
        let frame = self.document().frame().filter(|frame| frame.window().user_activation().is_active());
        if let Some(frame) = &frame {
            browser::emit(BrowserEvent::FileChooserOpened { frame, input: self.id });
        }
    }
}

#[interface]
impl HTMLInputElement {
    #[get]
    fn files(&self) -> Option<Gc<FileList>> {
        let create = || self.file_list.borrow_mut().get_or_insert_with(|| Gc::new(FileList::default())).clone();
        (self.kind() == InputType::File).then(create)
    }

    #[set]
    fn set_files(&self, files: Nullable<Gc<FileList>>) {
        if self.kind() == InputType::File && files.0.is_some() {
            self.file_list.replace(files.0);
            states::refresh(self.id);
        }
    }

    fn show_picker(&self) -> Result<()> {
        if self.is_disabled() || self.kind().may_be_read_only() && !self.is_mutable() {
            return Err(Throw::dom("InvalidStateError", "A picker cannot be shown for an immutable control."));
        }
        if !self.window().is_some_and(|window| window.user_activation().is_active()) {
            return Err(Throw::dom("NotAllowedError", "HTMLInputElement::showPicker() requires a user gesture."));
        }
        if self.kind() == InputType::File {
            self.open_chooser();
        }
        Ok(())
    }
}
