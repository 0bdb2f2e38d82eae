//! <https://html.spec.whatwg.org/#the-details-element>

use tine_dom::{Dom, ElementState};

use crate::dom::events::{Activation, ActivationPhase};
use crate::dom::tree::{ElementSteps, Step, has_state};
use crate::html::{html_element, reflect, toggle_event};
use crate::prelude::*;

html_element!(HTMLDetailsElement, ["details"]);
reflect!(HTMLDetailsElement { name: Text, open: Boolean });

/// The `<details>` whose first `<summary>` a node is.
pub fn summarized_by(dom: &Dom, summary: NodeId) -> Option<NodeId> {
    let details = dom[summary].parent.filter(|&parent| dom[parent].is_html(&local_name!("details")))?;
    (dom.children(details).find(|&child| dom[child].is_html(&local_name!("summary"))) == Some(summary))
        .then_some(details)
}

/// Whether a node's parent is a closed `<details>` that hides it.
pub fn is_folded(dom: &Dom, id: NodeId) -> bool {
    let is_closed =
        |parent: NodeId| dom[parent].is_html(&local_name!("details")) && !has_state(dom, parent, ElementState::OPEN);
    dom[id].parent.is_some_and(is_closed) && summarized_by(dom, id).is_none()
}

/// The other open elements with the same name, while this one is open.
fn rivals(dom: &Dom, details: NodeId) -> Vec<NodeId> {
    let name_if_open = |id: NodeId| {
        let is_open = dom[id].is_html(&local_name!("details")) && has_state(dom, id, ElementState::OPEN);
        dom[id].attribute(&local_name!("name")).filter(|name| is_open && !name.is_empty())
    };
    let Some(name) = name_if_open(details) else { return Vec::new() };
    dom.inclusive_descendants(dom[details].root).filter(|&id| id != details && name_if_open(id) == Some(name)).collect()
}

fn follow(details: NodeId, step: Step) {
    let close = |id| write(|dom| dom.set_attribute(id, local_name!("open"), None));
    let is_open = dom()[details].attribute(&local_name!("open")).is_some();
    if step.attribute() == Some(&local_name!("open")) && is_open != has_state(&dom(), details, ElementState::OPEN) {
        write(|dom| dom.set_state(details, ElementState::OPEN, is_open));
        toggle_event::queue(details, is_open, None);
        let rivals = rivals(&dom(), details);
        rivals.into_iter().for_each(close);
    } else if (matches!(step, Step::Connected) || step.attribute() == Some(&local_name!("name")))
        && !rivals(&dom(), details).is_empty()
    {
        close(details);
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["details"], run: follow });

fn activate(summary: NodeId, _: &Gc<Event>, phase: ActivationPhase) {
    let details = summarized_by(&dom(), summary).and_then(native::<Element>);
    if let Some(details) = details.filter(|_| phase == ActivationPhase::Activate) {
        details.put(local_name!("open"), (!details.has(&local_name!("open"))).then(String::new));
    }
}

submit!(Activation { applies: |dom, id| dom[id].is_html(&local_name!("summary")), run: activate });
