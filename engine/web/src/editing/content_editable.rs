//! <https://html.spec.whatwg.org/#editing-0>

use tine_dom::{Dom, ElementState};

use crate::dom::tree::{ElementSteps, Step, existing_node};
use crate::html::reflect::Keywords;
use crate::prelude::*;

const STATES: Keywords = Keywords { empty: "true", ..Keywords::new(&["true", "false", "plaintext-only"], "inherit") };

#[derive(Native, Default)]
#[native(hidden)]
struct DesignMode {
    is_on: Cell<bool>,
}

const KEY: &str = "design mode";

pub(super) fn state_of(dom: &Dom, id: NodeId) -> &'static str {
    STATES.state(dom[id].html_tag().and(dom[id].attribute(&local_name!("contenteditable")))).unwrap_or_default()
}

fn is_designed(document: NodeId) -> bool {
    existing_node(document)
        .and_then(|document| document.attachment::<DesignMode>(KEY))
        .is_some_and(|mode| mode.is_on.get())
}

/// The outermost element of the editable content that a node is in.
pub(super) fn host_of(dom: &Dom, id: NodeId) -> Option<NodeId> {
    let editable = dom.inclusive_ancestors(id).take_while(|&id| state_of(dom, id) != "false");
    let top =
        editable.filter(|&id| state_of(dom, id) != "inherit" || dom[id].is_document() && is_designed(id)).last()?;
    if dom[top].is_document() { dom.body(top) } else { Some(top) }
}

pub fn is_editable(dom: &Dom, id: NodeId) -> bool {
    host_of(dom, id).is_some()
}

pub fn is_editing_host(dom: &Dom, id: NodeId) -> bool {
    state_of(dom, id) != "inherit" && host_of(dom, id) == Some(id)
}

#[interface]
impl HTMLElement {
    #[get]
    fn content_editable(&self) -> &'static str {
        state_of(&dom(), self.id)
    }

    #[set]
    fn set_content_editable(&self, value: &str) -> Result<()> {
        let value = Some(value.to_ascii_lowercase()).filter(|value| value != "inherit");
        if let Some(value) = value.as_deref().filter(|value| !STATES.known.contains(value)) {
            return Err(Throw::dom(
                "SyntaxError",
                format!("The value provided ('{value}') is not a state of editing."),
            ));
        }
        self.put(local_name!("contenteditable"), value);
        Ok(())
    }

    #[get]
    fn is_content_editable(&self) -> bool {
        is_editable(&dom(), self.id)
    }
}

#[interface]
impl Document {
    #[get]
    fn design_mode(&self) -> &'static str {
        if is_designed(self.id) { "on" } else { "off" }
    }

    #[set]
    fn set_design_mode(&self, mode: &str) {
        if let Some(index) = ["off", "on"].iter().position(|known| known.eq_ignore_ascii_case(mode)) {
            self.attached(KEY, DesignMode::default).is_on.set(index == 1);
        }
    }
}

fn follow(element: NodeId, step: Step) {
    if step.attribute() == Some(&local_name!("contenteditable")) {
        write(|dom| {
            let state = if is_editable(dom, element) { ElementState::READWRITE } else { ElementState::READONLY };
            dom.replace_states(element, ElementState::READWRITE | ElementState::READONLY, state);
        });
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["*"], run: follow });
