//! Actions on form fields, and with the keyboard.

use tine_js::NullAsEmpty;
use tine_web::dom::{Document, Selection};
use tine_web::editing::is_editable;
use tine_web::event_loop::next_task;
use tine_web::file_api::File;
use tine_web::html::focus;
use tine_web::html::forms::{HTMLInputElement, HTMLSelectElement, InputType, TextControl, TextSelection, option_value};

use super::readiness::{Action, attached};
use crate::devices::keyboard;
use crate::prelude::*;
use crate::states::{State, active_element, control_of};

/// Focuses a field, and selects all of its text or of another element's.
fn select_all(element: &Gc<Node>) -> Result<()> {
    element.cast::<TextControl>().inspect(|control| control.select());
    focus::focus(element.id);
    if !element.is::<TextControl>() {
        let selected = Selection::of(&Document::of(element.id)).select_all_children(element.clone());
        selected.map_err(|_| "The element's contents cannot be selected")?;
    }
    Ok(())
}

pub async fn select_text(progress: &Progress, locator: &Locator, is_forced: bool) -> Result<()> {
    let element = Action::new(progress, locator, "selectText", &[State::Visible], is_forced).element().await?;
    select_all(&node(control_of(element.id)))
}

pub async fn fill(progress: &Progress, locator: &Locator, text: &str, is_forced: bool) -> Result<()> {
    use InputType::*;
    let action = Action::new(progress, locator, "fill", &[State::Visible, State::Enabled, State::Editable], is_forced);
    let field = node(control_of(action.element().await?.id));
    let input = field.cast::<HTMLInputElement>();
    let text = match input.as_ref().map(|input| (input, input.kind())) {
        Some((input, Color | Date | Time | DatetimeLocal | Month | Range | Week)) => {
            return pick(input, text.trim()).await;
        }
        Some((_, Number)) if !text.trim().is_empty() && !text.trim().parse::<f64>().is_ok_and(f64::is_finite) => {
            return Err(Error::unsuitable("Cannot type text into input[type=number]"));
        }
        Some((_, Number)) => text.trim(),
        Some((_, Text | Email | Password | Search | Tel | Url)) => text,
        Some((_, kind)) => {
            return Err(Error::unsuitable(format!("Input of type \"{}\" cannot be filled", kind.as_str())));
        }
        None if field.is::<TextControl>() || is_editable(&dom(), field.id) => text,
        None => return Err(Error::unsuitable("Element is not an <input>, <textarea> or [contenteditable] element")),
    };
    select_all(&field)?;
    next_task().await;
    if text.is_empty() {
        return keyboard::press(progress, "Delete", 0.0).await;
    }
    keyboard::insert_text(&progress.page, text).await;
    Ok(())
}

/// Sets a value that a user would choose in a picker.
async fn pick(input: &HTMLInputElement, value: &str) -> Result<()> {
    let value = if input.kind() == InputType::Color { value.to_lowercase() } else { value.into() };
    focus::focus(input.id);
    if input.set_value(NullAsEmpty(value.clone())).is_err() || input.value() != value {
        return Err(Error::unsuitable("Malformed value"));
    }
    input.fire_input_and_change();
    next_task().await;
    Ok(())
}

/// An option must match all that is given.
#[derive(serde::Deserialize, Clone, Default, Debug)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Choice {
    #[serde(skip)]
    pub element: Option<NodeId>,
    pub value_or_label: Option<String>,
    pub value: Option<String>,
    pub label: Option<String>,
    pub index: Option<usize>,
}

impl Choice {
    fn matches(&self, option: NodeId, index: usize) -> bool {
        let has_value = |value: &String| *value == option_value(&dom(), option);
        let has_label = |label: &String| collapse(label) == collapse(&HTMLSelectElement::label_of(option));
        self.value_or_label.as_ref().is_none_or(|text| has_value(text) || has_label(text))
            && self.value.as_ref().is_none_or(has_value)
            && self.label.as_ref().is_none_or(has_label)
            && self.element.is_none_or(|wanted| wanted == option)
            && self.index.is_none_or(|wanted| wanted == index)
    }
}

/// Returns the values of the chosen options.
pub async fn select_options(
    progress: &Progress,
    locator: &Locator,
    choices: &[Choice],
    is_forced: bool,
) -> Result<Vec<String>> {
    let action = Action::new(progress, locator, "select option", &[State::Visible, State::Enabled], is_forced);
    let find = |element| {
        let select = native::<HTMLSelectElement>(control_of(element))
            .ok_or(Error::unsuitable("Element is not a <select> element"))?;
        let (mut open, mut chosen): (Vec<&Choice>, Vec<NodeId>) = (choices.iter().collect(), Vec::new());
        for (index, option) in select.list().into_iter().enumerate() {
            if open.extract_if(.., |choice| choice.matches(option, index)).count() > 0 {
                chosen.push(option);
                open.retain(|_| select.is_multiple());
            }
        }
        let is_disabled = |&option: &NodeId| State::Disabled.read(option).is_ok_and(|(holds, _)| holds);
        match (open.is_empty(), chosen.iter().any(is_disabled)) {
            (true, false) => return Ok(Some((select, chosen.into_iter().map(node).collect::<Vec<_>>()))),
            (_, true) => action.note_failure("option being selected is not enabled"),
            (false, _) => action.note_failure("did not find some options"),
        }
        Ok(None)
    };
    let (select, chosen) = action.wait(find).await?;
    let values = chosen.iter().map(|option| option_value(&dom(), option.id)).collect();
    select.choose(&chosen.iter().map(|option| option.id).collect::<Vec<_>>());
    select.fire_input_and_change();
    next_task().await;
    Ok(values)
}

pub async fn set_files(progress: &Progress, locator: &Locator, files: Vec<Gc<File>>) -> Result<()> {
    let input = native::<HTMLInputElement>(control_of(locator.element(progress).await?.id));
    let input = input.ok_or(Error::unsuitable("Node is not an HTMLInputElement"))?;
    let is_folder = files.iter().any(|file| !file.relative_path.is_empty());
    match (input.has(&"webkitdirectory".into()), is_folder) {
        _ if input.kind() != InputType::File => return Err(Error::unsuitable("Not an input[type=file] element")),
        (true, false) => {
            return Err(Error::unsuitable("[webkitdirectory] input requires passing a path to a directory"));
        }
        (false, true) => {
            return Err(Error::unsuitable("File input does not support directories, pass individual files instead"));
        }
        (false, _) if files.len() > 1 && !input.has(&local_name!("multiple")) => {
            return Err(Error::unsuitable("Non-multiple file input can only accept single file"));
        }
        _ => {}
    }
    input.choose_files(files);
    next_task().await;
    Ok(())
}

pub async fn focus(progress: &Progress, locator: &Locator) -> Result<()> {
    focus::focus(attached(progress, locator).await?.id);
    Ok(())
}

pub async fn blur(progress: &Progress, locator: &Locator) -> Result<()> {
    let element = attached(progress, locator).await?;
    if active_element(element.id) == Some(element.id) {
        focus::blur(&Document::of(element.id));
    }
    Ok(())
}

/// Keys go to the start of an `<input>` that did not have the focus.
async fn focus_for_keys(progress: &Progress, locator: &Locator) -> Result<()> {
    let element = attached(progress, locator).await?;
    let had_focus = active_element(element.id) == Some(element.id);
    focus::focus(element.id);
    let is_plain_text = |input: &Gc<HTMLInputElement>| !matches!(input.kind(), InputType::Email | InputType::Number);
    if let Some(input) = element.cast::<HTMLInputElement>().filter(|input| !had_focus && is_plain_text(input)) {
        input.select_range(TextSelection::caret(0));
    }
    next_task().await;
    Ok(())
}

pub async fn press(progress: &Progress, locator: &Locator, keys: &str, delay_ms: f64) -> Result<()> {
    focus_for_keys(progress, locator).await?;
    keyboard::press(progress, keys, delay_ms).await
}

pub async fn type_text(progress: &Progress, locator: &Locator, text: &str, delay_ms: f64) -> Result<()> {
    focus_for_keys(progress, locator).await?;
    keyboard::type_text(progress, text, delay_ms).await
}
