//! <https://html.spec.whatwg.org/#the-slot-element>

use tine_dom::Dom;

use super::Text;
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLSlotElement, ["slot"]);
reflect!(HTMLSlotElement { name: Text });

#[derive(Dictionary)]
struct AssignedNodesOptions {
    flatten: bool,
}

/// <https://dom.spec.whatwg.org/#find-flattened-slotables>
fn flattened(dom: &Dom, slot: NodeId) -> Vec<NodeId> {
    let mut found = Vec::new();
    let mut pending: Vec<NodeId> = dom.containing_shadow(slot).map(|_| slot).into_iter().collect();
    while let Some(id) = pending.pop() {
        if dom[id].is_html(&local_name!("slot")) && dom.containing_shadow(id).is_some() {
            pending.extend(dom.flat_children(id).collect::<Vec<_>>().into_iter().rev());
        } else if dom[id].is_element() || dom[id].as_text().is_some() {
            found.push(id);
        }
    }
    found
}

#[interface]
impl HTMLSlotElement {
    fn assigned_nodes(&self, options: AssignedNodesOptions) -> Vec<Gc<Node>> {
        let dom = dom();
        let nodes =
            if options.flatten { flattened(&dom, self.id) } else { dom.element(self.id).assigned_nodes().into() };
        nodes.into_iter().map(node).collect()
    }

    fn assigned_elements(&self, options: AssignedNodesOptions) -> Vec<Gc<Element>> {
        self.assigned_nodes(options).iter().filter_map(Gc::cast).collect()
    }

    fn assign(&self, nodes: Rest<Either<Gc<Element>, Gc<Text>>>) {
        let ids = nodes.0.iter().map(|either| match either {
            Either::Left(element) => element.id,
            Either::Right(text) => text.id,
        });
        write(|dom| dom.assign_manually(self.id, ids.collect()));
    }
}

#[interface(on(Element, Text))]
impl Node {
    #[get]
    fn assigned_slot(&self) -> Option<Gc<Node>> {
        let dom = dom();
        dom[self.id].assigned_slot.filter(|&slot| !dom.shadow(dom[slot].root).options.closed).map(node)
    }
}
