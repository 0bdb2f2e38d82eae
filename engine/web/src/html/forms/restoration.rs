//! What controls get back when history returns to their document:
//! <https://html.spec.whatwg.org/#restore-persisted-state>

use std::collections::HashMap;

use super::{FormControl, HTMLInputElement, HTMLSelectElement, InputType, TextControl};
use crate::dom::tree::existing_node;
use crate::prelude::*;

enum Saved {
    Text(String),
    Checked(bool),
    /// The indices of the chosen options.
    Choice(Vec<usize>),
}

/// A control's tag, type and name, and how many such controls come before it.
type Identity = ([String; 3], usize);

#[derive(Default)]
pub struct FormState(HashMap<Identity, Saved>);

fn controls_of(document: &Document) -> Vec<(Identity, NodeId)> {
    let (dom, mut counts) = (dom(), HashMap::new());
    let identify = |id: NodeId| {
        let tag = dom[id].html_tag().filter(|tag| matches!(&***tag, "input" | "select" | "textarea"))?;
        let attribute = |name| dom[id].attribute(&name).unwrap_or_default().to_owned();
        let kind = [tag.to_string(), attribute(local_name!("type")), attribute(local_name!("name"))];
        let count: &mut usize = counts.entry(kind.clone()).or_default();
        *count += 1;
        Some(((kind, *count), id))
    };
    dom.descendants(document.id).filter_map(identify).collect()
}

fn save(id: NodeId) -> Option<Saved> {
    // A control that has no native object has never been changed.
    let control = existing_node(id)?.cast::<FormControl>()?;
    let own = control.attribute(&local_name!("autocomplete"));
    if own
        .or_else(|| control.form()?.attribute(&local_name!("autocomplete")))
        .is_some_and(|mode| mode.eq_ignore_ascii_case("off"))
    {
        return None;
    }
    if let Some(select) = control.cast::<HTMLSelectElement>() {
        let chosen = select.chosen();
        return Some(Saved::Choice(
            select.list().iter().enumerate().filter(|pair| chosen.contains(pair.1)).map(|pair| pair.0).collect(),
        ));
    }
    let text = control.cast::<TextControl>()?;
    match text.input_type() {
        Some(kind) if kind.is_checkable() => Some(Saved::Checked(control.cast::<HTMLInputElement>()?.checked())),
        Some(kind) if kind == InputType::Password || !kind.has_own_value() => None,
        _ => text.is_dirty.get().then(|| Saved::Text(text.current_value())),
    }
}

impl FormState {
    pub fn of(document: &Document) -> FormState {
        FormState(controls_of(document).into_iter().filter_map(|(identity, id)| Some((identity, save(id)?))).collect())
    }

    /// Fires no events.
    pub fn restore(mut self, document: &Document) {
        for (identity, id) in if self.0.is_empty() { Vec::new() } else { controls_of(document) } {
            match self.0.remove(&identity) {
                Some(Saved::Text(text)) => _ = native::<TextControl>(id).map(|control| control.assign(text)),
                Some(Saved::Checked(is_checked)) => {
                    _ = native::<HTMLInputElement>(id).map(|input| input.set_checked(is_checked))
                }
                Some(Saved::Choice(indices)) => {
                    let Some(select) = native::<HTMLSelectElement>(id) else { continue };
                    let options = select.list();
                    select.choose(&indices.iter().filter_map(|&index| options.get(index).copied()).collect::<Vec<_>>());
                }
                None => {}
            }
        }
    }
}
