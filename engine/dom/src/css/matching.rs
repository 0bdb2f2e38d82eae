//! What the `selectors` crate asks of an element.

use std::ptr::NonNull;

use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::{BLOOM_HASH_MASK, BloomFilter};
use selectors::matching::{ElementSelectorFlags, MatchingContext};
use selectors::{Element, OpaqueElement};
use style::CaseSensitivityExt;
use style::bloom::each_relevant_element_hash;
use style::dom::TElement;
use style::selector_parser::{NonTSPseudoClass, PseudoElement, SelectorImpl};
use style::values::{AtomIdent, AtomString};

use super::stylo::Handle;
use crate::{LocalName, Namespace, local_name, ns};

impl Element for Handle<'_> {
    type Impl = SelectorImpl;

    fn opaque(&self) -> OpaqueElement {
        let address = std::ptr::without_provenance_mut(self.0.to_bits() as usize);
        OpaqueElement::from_non_null_ptr(NonNull::new(address).expect("an id is never zero"))
    }

    fn parent_element(&self) -> Option<Self> {
        self.to(self.dom().parent_element(self.0))
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        self.node().parent.is_some_and(|parent| self.dom()[parent].as_shadow_root().is_some())
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        self.to(self.dom()[self.node().root].as_shadow_root().map(|shadow| shadow.host))
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.to(self.dom().previous_element_sibling(self.0))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.to(self.dom().next_element_sibling(self.0))
    }

    fn first_element_child(&self) -> Option<Self> {
        self.to(self.dom().child_elements(self.0).next())
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.element().name.ns == ns!(html) && self.dom().document(self.0).is_html
    }

    fn has_local_name(&self, name: &LocalName) -> bool {
        self.element().name.local == *name
    }

    fn has_namespace(&self, namespace: &Namespace) -> bool {
        self.element().name.ns == *namespace
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.element().name.expanded() == other.element().name.expanded()
    }

    fn attr_matches(
        &self,
        namespace: &NamespaceConstraint<&style::Namespace>,
        name: &style::LocalName,
        operation: &AttrSelectorOperation<&AtomString>,
    ) -> bool {
        self.element().attributes.iter().any(|attribute| {
            attribute.name.local == name.0
                && !matches!(namespace, NamespaceConstraint::Specific(wanted) if attribute.name.ns != wanted.0)
                && operation.eval_str(&attribute.value)
        })
    }

    fn match_non_ts_pseudo_class(&self, class: &NonTSPseudoClass, _: &mut MatchingContext<SelectorImpl>) -> bool {
        match class {
            NonTSPseudoClass::Lang(range) => self.match_element_lang(None, range),
            NonTSPseudoClass::CustomState(state) => self.has_custom_state(&state.0),
            NonTSPseudoClass::ServoNonZeroBorder => {
                self.element().attribute(&local_name!("border")).is_some_and(|width| width.trim() != "0")
            }
            _ => self.element().state.intersects(class.state_flag()),
        }
    }

    fn match_pseudo_element(&self, _: &PseudoElement, _: &mut MatchingContext<SelectorImpl>) -> bool {
        false
    }

    fn apply_selector_flags(&self, flags: ElementSelectorFlags) {
        let dom = self.dom();
        for (node, flags) in [(Some(self.0), flags.for_self()), (self.node().parent, flags.for_parent())] {
            let stored = node.map(|node| &dom[node].selector_flags).filter(|stored| !stored.get().contains(flags));
            stored.into_iter().for_each(|stored| stored.set(stored.get() | flags));
        }
        if flags.intersects(super::invalidation::HAS_ANCHOR) {
            dom.document(self.0).style.iter().for_each(|style| style.uses_has.set(true));
        }
    }

    fn is_link(&self) -> bool {
        self.element().is_link()
    }

    fn is_html_slot_element(&self) -> bool {
        self.node().is_html(&local_name!("slot"))
    }

    fn assigned_slot(&self) -> Option<Self> {
        self.to(self.node().assigned_slot)
    }

    fn has_id(&self, id: &AtomIdent, case: CaseSensitivity) -> bool {
        self.element().id.as_ref().is_some_and(|own| case.eq_atom(own, id))
    }

    fn has_class(&self, class: &AtomIdent, case: CaseSensitivity) -> bool {
        self.element().classes.iter().any(|own| case.eq_atom(own, class))
    }

    fn has_custom_state(&self, state: &AtomIdent) -> bool {
        self.element().custom_states().contains(state) || self.dom().has_reserved_state(self.0, state)
    }

    fn imported_part(&self, name: &AtomIdent) -> Option<AtomIdent> {
        self.exported_parts().find(|(_, outer)| *outer == &*name.0).map(|(inner, _)| inner.into())
    }

    fn is_part(&self, name: &AtomIdent) -> bool {
        self.element()
            .attribute(&local_name!("part"))
            .unwrap_or_default()
            .split_ascii_whitespace()
            .any(|part| part == &*name.0)
    }

    fn is_empty(&self) -> bool {
        let dom = self.dom();
        dom.children(self.0).all(|child| !dom[child].is_element() && dom[child].as_text().is_none_or(str::is_empty))
    }

    fn is_root(&self) -> bool {
        self.node().parent == Some(self.node().owner)
    }

    fn add_element_unique_hashes(&self, filter: &mut BloomFilter) -> bool {
        each_relevant_element_hash(*self, |hash| filter.insert_hash(hash & BLOOM_HASH_MASK));
        true
    }
}
