//! <https://html.spec.whatwg.org/#constructing-the-form-data-set>

use encoding_rs::Encoding;

use super::events::FormDataEvent;
use super::form_data::EntryValue;
use super::{FormData, HTMLFormElement, HTMLInputElement, HTMLSelectElement, InputType, TextControl, option, states};
use crate::dom::events::dispatch;
use crate::file_api::{BlobData, File};
use crate::prelude::*;

fn input_values(input: &HTMLInputElement, name: &str, encoding: &'static Encoding) -> Vec<EntryValue> {
    match input.kind() {
        kind if kind.is_checkable() && !input.checked() => Vec::new(),
        InputType::File if input.chosen_files().is_empty() => {
            let nothing = BlobData::new("", "application/octet-stream");
            vec![Either::Left(Gc::new(File::new(nothing, String::new(), None)))]
        }
        InputType::File => input.chosen_files().into_iter().map(Either::Left).collect(),
        InputType::Hidden if name.eq_ignore_ascii_case("_charset_") => vec![Either::Right(encoding.name().into())],
        InputType::Submit if !input.has(&local_name!("value")) => vec![Either::Right("Submit".into())],
        _ => vec![Either::Right(input.value())],
    }
}

fn entries_of(control: Gc<Element>, is_submitter: bool, encoding: &'static Encoding) -> Vec<(String, EntryValue)> {
    let (input, name) =
        (control.cast::<HTMLInputElement>(), control.attribute(&local_name!("name")).unwrap_or_default());
    let kind = input.as_ref().map(|input| input.kind());
    let is_button = kind.is_some_and(InputType::is_button) || dom()[control.id].is_html(&local_name!("button"));
    if is_button && !is_submitter || states::is_disabled(&dom(), control.id) {
        return Vec::new();
    }
    if let Some(custom) = super::CustomControl::of(control.id) {
        return custom.entries(&name);
    }
    if let Some(image) = input.as_ref().filter(|input| input.kind() == InputType::Image) {
        let ((x, y), dot) = (image.clicked_point.get(), if name.is_empty() { "" } else { "." });
        return [("x", x), ("y", y)]
            .map(|(axis, at)| (format!("{name}{dot}{axis}"), Either::Right(at.to_string())))
            .into();
    }
    let values = if name.is_empty() {
        return Vec::new();
    } else if let Some(input) = &input {
        input_values(input, &name, encoding)
    } else if let Some(select) = control.cast::<HTMLSelectElement>() {
        let (chosen, dom) = (select.chosen(), dom());
        let enabled = chosen.into_iter().filter(|&option| !states::is_disabled(&dom, option));
        enabled.map(|option| Either::Right(option::value_of(&dom, option))).collect()
    } else if is_button {
        vec![Either::Right(control.attribute(&local_name!("value")).unwrap_or_default())]
    } else {
        control.cast::<TextControl>().map(|area| Either::Right(area.text())).into_iter().collect()
    };
    let has_direction = control.is::<TextControl>() && kind.is_none_or(InputType::has_direction);
    let direction = control.attribute(&local_name!("dirname")).filter(|name| has_direction && !name.is_empty());
    let keyword = || if dom().is_right_to_left(control.id) { "rtl" } else { "ltr" };
    let direction = direction.map(|name| (name, Either::Right(keyword().into())));
    values.into_iter().map(|value| (name.clone(), value)).chain(direction).collect()
}

impl HTMLFormElement {
    /// `None` while the form is already building one.
    pub(super) fn entry_list(&self, submitter: Option<NodeId>, encoding: &'static Encoding) -> Option<FormData> {
        if self.is_building_entries.replace(true) {
            return None;
        }
        let entries = |control| entries_of(node(control).upcast(), Some(control) == submitter, encoding);
        let data = Gc::new(FormData { entries: RefCell::new(self.controls().into_iter().flat_map(entries).collect()) });
        let event = FormDataEvent { base: Event::new("formdata", EventInit::BUBBLES), data: data.clone() };
        dispatch(&node(self.id), &Gc::new(event));
        self.is_building_entries.set(false);
        Some(FormData { entries: data.entries.clone() })
    }
}
