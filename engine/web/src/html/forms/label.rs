//! <https://html.spec.whatwg.org/#the-label-element>

use tine_dom::Dom;

use super::gauges::{HTMLMeterElement, HTMLProgressElement};
use super::grouping::HTMLOutputElement;
use super::owner::{form_owner, is_listed};
use super::{HTMLButtonElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement, InputType};
use crate::dom::events::{Activation, ActivationPhase};
use crate::dom::{LiveNodes, NodeList};
use crate::html::{focus, html_element, reflect};
use crate::input::synthetic;
use crate::prelude::*;

html_element!(HTMLLabelElement, ["label"], { is_forwarding: Cell<bool> });
reflect!(HTMLLabelElement { htmlFor("for"): Text });

/// <https://html.spec.whatwg.org/#category-label>
fn is_labelable(dom: &Dom, id: NodeId) -> bool {
    match dom[id].html_tag().map_or("", |tag| &**tag) {
        "input" => InputType::of(dom, id) != InputType::Hidden,
        "meter" | "progress" => true,
        "fieldset" | "object" => false,
        _ => is_listed(dom, id),
    }
}

/// <https://html.spec.whatwg.org/#labeled-control>. `None` for any node but a label.
pub fn labeled_control(dom: &Dom, label: NodeId) -> Option<NodeId> {
    match dom[label].is_html(&local_name!("label")).then(|| dom[label].attribute(&local_name!("for")))? {
        Some(id) => dom.element_by_id(dom[label].root, id).filter(|&control| is_labelable(dom, control)),
        None => dom.descendants(label).find(|&control| is_labelable(dom, control)),
    }
}

pub fn labels_of(control: &Node) -> Gc<NodeList> {
    control.attached("labels", || {
        NodeList::live(LiveNodes::new(control.id, |dom, control| {
            let tree = dom.inclusive_descendants(dom[control].root);
            tree.filter(|&label| labeled_control(dom, label) == Some(control)).collect()
        }))
    })
}

#[interface(on(
    HTMLButtonElement,
    HTMLInputElement,
    HTMLMeterElement,
    HTMLOutputElement,
    HTMLProgressElement,
    HTMLSelectElement,
    HTMLTextAreaElement
))]
impl HTMLElement {
    #[get]
    fn labels(&self) -> Option<Gc<NodeList>> {
        is_labelable(&dom(), self.id).then(|| labels_of(self))
    }
}

#[interface]
impl HTMLLabelElement {
    #[get]
    fn control(&self) -> Option<Gc<Node>> {
        labeled_control(&dom(), self.id).map(node)
    }

    #[get]
    fn form(&self) -> Option<Gc<Node>> {
        let dom = dom();
        form_owner(&dom, labeled_control(&dom, self.id).filter(|&control| is_listed(&dom, control))?).map(node)
    }
}

/// <https://html.spec.whatwg.org/#interactive-content>
pub fn is_interactive(dom: &Dom, id: NodeId) -> bool {
    let has = |name| dom[id].attribute(&name).is_some();
    match dom[id].html_tag().map_or("", |tag| &**tag) {
        "button" | "details" | "embed" | "iframe" | "label" | "select" | "textarea" => true,
        "a" => has(local_name!("href")),
        "audio" | "video" => has(local_name!("controls")),
        "img" => has(local_name!("usemap")),
        "input" => InputType::of(dom, id) != InputType::Hidden,
        _ => false,
    }
}

fn activate(element: NodeId, event: &Gc<Event>, phase: ActivationPhase) {
    let label: Gc<HTMLLabelElement> = node(element).upcast();
    let Some(control) = label.control().filter(|_| phase == ActivationPhase::Activate) else { return };
    let is_taken = event.target().and_then(|target| target.cast::<Node>()).is_some_and(|target| {
        let dom = dom();
        let between: Vec<NodeId> = dom.flat_ancestors(target.id).take_while(|&id| id != element).collect();
        let is_inside = dom.flat_ancestors(target.id).nth(between.len()).is_some();
        is_inside && between.into_iter().any(|id| id == control.id || is_interactive(&dom, id))
    });
    if !is_taken && !label.is_forwarding.replace(true) {
        focus::focus_in_place(control.id, focus::Cause::Pointer);
        synthetic::click(control.id, Some(event));
        label.is_forwarding.set(false);
    }
}

/// As in Chromium, a label of nothing leaves its click to a link or a button around it.
fn takes_clicks(dom: &Dom, label: NodeId) -> bool {
    let is_in_button = dom.flat_ancestors(label).any(|id| dom[id].is_html(&local_name!("button")));
    !(is_in_button || super::button::is_in_link(dom, label)) || labeled_control(dom, label).is_some()
}

submit!(Activation {
    applies: |dom, id| dom[id].is_html(&local_name!("label")) && takes_clicks(dom, id),
    run: activate
});
