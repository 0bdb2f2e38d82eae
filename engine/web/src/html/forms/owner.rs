//! <https://html.spec.whatwg.org/#association-of-controls-and-forms>
//!
//! A control's form is worked out when it is asked for, and is not stored.

use tine_dom::Dom;

use crate::dom::tree::{ElementSteps, Step};
use crate::prelude::*;

pub(super) const LISTED_TAGS: &[&str] = &["button", "fieldset", "input", "object", "output", "select", "textarea"];

/// Until an element has had a `form` attribute or a form from the parser, a form's controls are all inside it.
static HAS_REMOTE_CONTROLS: Local<Cell<bool>> = Local::new(Cell::default);

pub(super) fn has_remote_controls() -> bool {
    HAS_REMOTE_CONTROLS.get().get()
}

fn note_remote_control(element: NodeId, step: Step) {
    let is_misnested = matches!(step, Step::Created) && dom().element(element).parser_form().is_some();
    if is_misnested || step.attribute() == Some(&local_name!("form")) {
        HAS_REMOTE_CONTROLS.get().set(true);
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["*"], run: note_remote_control });

/// <https://html.spec.whatwg.org/#category-listed>
pub fn is_listed(dom: &Dom, element: NodeId) -> bool {
    dom[element].html_tag().is_some_and(|tag| LISTED_TAGS.contains(&&**tag))
        || dom[element].has(tine_dom::NodeFlags::FORM_ASSOCIATED)
}

pub fn ancestor_with_tag(dom: &Dom, element: NodeId, tag: LocalName) -> Option<NodeId> {
    dom.ancestors(element).find(|&ancestor| dom[ancestor].is_html(&tag))
}

/// <https://html.spec.whatwg.org/#form-owner>
pub fn form_owner(dom: &Dom, control: NodeId) -> Option<NodeId> {
    match dom[control].attribute(&local_name!("form")).filter(|_| dom[control].is_connected()) {
        Some(id) => dom.element_by_id(dom[control].root, id).filter(|&form| dom[form].is_html(&local_name!("form"))),
        None => {
            let is_near = |&form: &NodeId| dom.get(form).is_some_and(|form| form.root == dom[control].root);
            let from_parser = dom.element(control).parser_form().filter(is_near);
            from_parser.or_else(|| ancestor_with_tag(dom, control, local_name!("form")))
        }
    }
}

pub(super) fn owns(dom: &Dom, form: NodeId, element: NodeId) -> bool {
    is_listed(dom, element) && form_owner(dom, element) == Some(form)
}

/// The listed elements that a form owns, in tree order.
pub fn controls_of(dom: &Dom, form: NodeId) -> impl Iterator<Item = NodeId> {
    let scope = if has_remote_controls() { dom[form].root } else { form };
    dom.descendants(scope).filter(move |&id| owns(dom, form, id))
}
