//! <https://xhr.spec.whatwg.org/#interface-formdata>

use tine_js::Pairs;

use super::HTMLFormElement;
use crate::file_api::{Blob, File};
use crate::prelude::*;

pub type EntryValue = Either<Gc<File>, String>;

#[derive(Native, Default)]
pub struct FormData {
    pub entries: RefCell<Vec<(String, EntryValue)>>,
}

/// <https://html.spec.whatwg.org/#create-an-entry>
fn entry_value(value: Either<Gc<Blob>, String>, filename: Option<String>) -> Result<EntryValue> {
    match (value, filename) {
        (Either::Right(text), None) => Ok(Either::Right(text)),
        (Either::Right(_), Some(_)) => Err(Throw::type_error("parameter 2 is not of type 'Blob'.")),
        (Either::Left(blob), filename) => Ok(Either::Left(match (blob.cast::<File>(), filename) {
            (Some(file), None) => file,
            (file, name) => {
                let modified = file.map(|file| file.last_modified);
                Gc::new(File::new(blob.data.clone(), name.unwrap_or_else(|| "blob".into()), modified))
            }
        })),
    }
}

#[interface]
impl FormData {
    #[constructor]
    fn construct(form: Option<Gc<HTMLFormElement>>, submitter: Option<Nullable<Gc<HTMLElement>>>) -> Result<FormData> {
        let Some(form) = form else { return Ok(FormData::default()) };
        let submitter = form.check_submitter(submitter)?;
        form.entry_list(submitter, encoding_rs::UTF_8)
            .ok_or_else(|| Throw::dom("InvalidStateError", "The form is constructing its entry list."))
    }

    fn append(&self, name: String, value: Either<Gc<Blob>, String>, filename: Option<String>) -> Result<()> {
        entry_value(value, filename).map(|value| self.entries.borrow_mut().push((name, value)))
    }

    fn delete(&self, name: &str) {
        self.entries.borrow_mut().retain(|entry| entry.0 != name);
    }

    fn get(&self, name: &str) -> Option<EntryValue> {
        self.entries.borrow().iter().find(|entry| entry.0 == name).map(|entry| entry.1.clone())
    }

    fn get_all(&self, name: &str) -> Vec<EntryValue> {
        self.entries.borrow().iter().filter(|entry| entry.0 == name).map(|entry| entry.1.clone()).collect()
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    fn set(&self, name: String, value: Either<Gc<Blob>, String>, filename: Option<String>) -> Result<()> {
        let value = entry_value(value, filename)?;
        let index = self.entries.borrow().iter().take_while(|entry| entry.0 != name).count();
        self.delete(&name);
        self.entries.borrow_mut().insert(index, (name, value));
        Ok(())
    }
}

impl Pairs for FormData {
    fn pair(&self, realm: Realm, index: usize) -> Option<(Value, Value)> {
        let (name, value) = self.entries.borrow().get(index).cloned()?;
        Some((name.to_js(realm), value.to_js(realm)))
    }
}

extend!(FormData, Members::pair_iterable::<FormData>);
