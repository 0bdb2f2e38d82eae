//! <https://dom.spec.whatwg.org/#interface-shadowroot>

use tine_dom::ShadowOptions;

use super::DocumentFragment;
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;

#[derive(Native)]
pub struct ShadowRoot {
    base: DocumentFragment,
}

#[derive(Enumeration, Clone, Copy, PartialEq)]
enum ShadowRootMode {
    Open,
    Closed,
}

#[derive(Enumeration, Clone, Copy, PartialEq, Default)]
enum SlotAssignmentMode {
    #[default]
    Named,
    Manual,
}

#[derive(Dictionary)]
struct ShadowRootInit {
    #[member(required)]
    mode: ShadowRootMode,
    delegates_focus: bool,
    slot_assignment: SlotAssignmentMode,
    custom_element_registry: crate::custom_elements::RegistryOption,
    clonable: bool,
    serializable: bool,
}

impl ShadowRoot {
    pub(super) fn new(id: NodeId) -> ShadowRoot {
        ShadowRoot { base: DocumentFragment::new(id) }
    }

    fn options(&self) -> ShadowOptions {
        dom().shadow(self.id).options
    }
}

#[interface]
impl ShadowRoot {
    #[get]
    fn mode(&self) -> ShadowRootMode {
        if self.options().closed { ShadowRootMode::Closed } else { ShadowRootMode::Open }
    }

    #[get]
    fn delegates_focus(&self) -> bool {
        self.options().delegates_focus
    }

    #[get]
    fn slot_assignment(&self) -> SlotAssignmentMode {
        if self.options().manual_slots { SlotAssignmentMode::Manual } else { SlotAssignmentMode::Named }
    }

    #[get]
    fn clonable(&self) -> bool {
        self.options().clonable
    }

    #[get]
    fn serializable(&self) -> bool {
        self.options().serializable
    }

    #[get]
    fn host(&self) -> Gc<Node> {
        node(dom().shadow(self.id).host)
    }
}

extend!(ShadowRoot, |members| event_handlers(members, &["slotchange"]));

#[interface]
impl Element {
    fn attach_shadow(&self, init: ShadowRootInit) -> Result<Gc<Node>> {
        let options = ShadowOptions {
            closed: init.mode == ShadowRootMode::Closed,
            delegates_focus: init.delegates_focus,
            manual_slots: init.slot_assignment == SlotAssignmentMode::Manual,
            clonable: init.clonable,
            serializable: init.serializable,
            declarative: false,
            available_to_internals: crate::custom_elements::is_constructed(self.id),
        };
        if crate::custom_elements::is_shadow_disabled(self.id) {
            return Err(Throw::dom("NotSupportedError", "attachShadow() is disabled by disabledFeatures."));
        }
        let registry = crate::custom_elements::choose_registry(&self.document(), init.custom_element_registry)?;
        try_write(|dom| dom.attach_shadow(self.id, options).inspect(|&root| dom[root].registry.set(registry))).map(node)
    }

    #[get]
    fn shadow_root(&self) -> Option<Gc<Node>> {
        let dom = dom();
        dom[self.id].shadow_root().filter(|&root| !dom.shadow(root).options.closed).map(node)
    }
}
