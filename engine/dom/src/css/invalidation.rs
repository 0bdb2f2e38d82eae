//! Marks the elements whose style a write may change.

use selectors::matching::ElementSelectorFlags as Flags;
use style::animation::AnimationSetKey;
use style::attr::{AttrIdentifier, AttrValue};
use style::data::ElementDataWrapper;
use style::invalidation::element::restyle_hints::RestyleHint;
use style::selector_parser::{PseudoElement, ServoElementSnapshot};
use style::values::GenericAtomIdent;

use super::stylo::opaque;
use crate::{Attribute, Dom, Element, NodeFlags, NodeId, QualName, local_name, ns};

pub(super) const HAS_ANCHOR: Flags =
    Flags::ANCHORS_RELATIVE_SELECTOR.union(Flags::ANCHORS_RELATIVE_SELECTOR_NON_SUBJECT);

/// With more siblings than this to mark, marking their parent is cheaper.
const MAX_MARKED_SIBLINGS: usize = 16;

impl Element {
    pub(super) fn styled(&self) -> Option<&ElementDataWrapper> {
        self.style_data.get().filter(|_| self.is_styled.get())
    }
}

fn snapshot_attribute(Attribute { name, value }: &Attribute) -> (AttrIdentifier, AttrValue) {
    let local_name = GenericAtomIdent(name.local.clone());
    let parsed = match (&name.ns, &name.local) {
        (&ns!(), &local_name!("id")) => AttrValue::Atom(value.as_str().into()),
        (&ns!(), &local_name!("class") | &local_name!("part")) => {
            AttrValue::TokenList(value.clone().into(), value.split_ascii_whitespace().map(Into::into).collect())
        }
        _ => AttrValue::String(value.clone()),
    };
    (
        AttrIdentifier {
            name: local_name.clone(),
            local_name,
            namespace: GenericAtomIdent(name.ns.clone()),
            prefix: None,
        },
        parsed,
    )
}

impl Dom {
    fn is_styled(&self, node: NodeId) -> bool {
        self[node].as_element().is_some_and(|element| element.is_styled.get())
    }

    /// Has the next restyle do what `hint` says for an element that is styled.
    pub fn hint_restyle(&self, element: NodeId, hint: RestyleHint) {
        if let Some(data) = self[element].as_element().and_then(Element::styled) {
            data.borrow_mut().hint.insert(hint);
            self.flat_parent(element).into_iter().for_each(|parent| self.note_unstyled_children(parent));
        }
    }

    /// Leads the next restyle down to the children of `parent`.
    pub(crate) fn note_unstyled_children(&self, parent: NodeId) {
        let path = self.flat_ancestors(parent).take_while(|&node| self.is_styled(node));
        path.take_while(|&node| !self[node].has(NodeFlags::DIRTY_DESCENDANTS))
            .for_each(|node| self[node].set(NodeFlags::DIRTY_DESCENDANTS, true));
    }

    pub(crate) fn forget_style(&self, id: NodeId) {
        let element = self.element(id);
        if let Some(data) = element.styled() {
            *data.borrow_mut() = Default::default();
            element.is_styled.set(false);
            if let Some(animations) = self.animations(id).filter(|all| !all.sets.read().is_empty()) {
                for pseudo in [None, Some(PseudoElement::Before), Some(PseudoElement::After)] {
                    animations.cancel_all_animations_for_key(&AnimationSetKey::new(opaque(id), pseudo));
                }
            }
            self[id].set(NodeFlags::DIRTY_DESCENDANTS, false);
        }
    }

    /// For a node that moved within the flat tree.
    pub(crate) fn forget_subtree_style(&self, top: NodeId) {
        if self.moving == Some(top) {
            return;
        }
        let mut pending: smallvec::SmallVec<[NodeId; 8]> = smallvec::smallvec![top];
        while let Some(node) = pending.pop() {
            if self.is_styled(node) {
                self.forget_style(node);
                pending.extend(self.flat_children(node));
            }
        }
    }

    /// For a node that `moveBefore` has moved. Only a place that the next restyle will not reach ends its animations.
    pub(crate) fn restyle_moved(&self, node: NodeId) {
        let parent_style =
            self.flat_parent(node).filter(|&parent| self.is_styled(parent)).and_then(|parent| self.style(parent));
        if parent_style.is_none_or(|style| style.clone_display().is_none()) {
            self.forget_subtree_style(node);
        }
        self.hint_restyle(node, RestyleHint::restyle_subtree());
    }

    /// Runs before the write.
    pub(crate) fn invalidate_for_attribute(&mut self, id: NodeId, name: &QualName) {
        self.invalidate_dependents(id);
        if !self.is_styled(id) {
            return;
        }
        match &*name.local {
            "style" => self.hint_restyle(id, RestyleHint::RESTYLE_STYLE_ATTRIBUTE),
            "lang" | "dir" | "part" | "exportparts" => self.hint_restyle(id, RestyleHint::restyle_subtree()),
            "class" | "id" => {}
            // `attr()` reads attributes that no selector names.
            _ => self.hint_restyle(id, RestyleHint::RESTYLE_SELF),
        }
        let snapshot = self.snapshot(id);
        match name.local {
            local_name!("class") => snapshot.class_changed = true,
            local_name!("id") => snapshot.id_changed = true,
            _ => snapshot.other_attributes_changed = true,
        }
        let local = GenericAtomIdent(name.local.clone());
        if !snapshot.changed_attrs.contains(&local) {
            snapshot.changed_attrs.push(local);
        }
    }

    /// Runs before the write.
    pub(crate) fn invalidate_for_state(&mut self, id: NodeId) {
        self.invalidate_dependents(id);
        if self.is_styled(id) {
            let state = self.element(id).state;
            self.snapshot(id).state.get_or_insert(state);
        }
    }

    /// For a change that snapshots cannot describe: restyles all that any selector could make depend on `id`.
    pub(crate) fn invalidate_around(&self, id: NodeId) {
        self.hint_restyle(id, RestyleHint::restyle_subtree());
        self.restyle_later_siblings(id);
        self.invalidate_dependents(id);
    }

    /// `child` has entered or left `parent` between `previous` and `next`, or its text became empty or ceased to be.
    pub(crate) fn invalidate_for_children(
        &self,
        parent: NodeId,
        child: NodeId,
        previous: Option<NodeId>,
        next: Option<NodeId>,
    ) {
        if !self[parent].is_connected() {
            return;
        }
        let flags = self[parent].selector_flags.get();
        if flags.contains(Flags::HAS_EMPTY_SELECTOR) {
            self.invalidate_around(parent);
        }
        if !self[child].is_element() {
            return;
        }
        self.flat_parent(child).into_iter().for_each(|parent| self.note_unstyled_children(parent));
        let previous =
            previous.and_then(|id| Some(id).filter(|&id| self[id].is_element()).or(self.previous_element_sibling(id)));
        let next = next.and_then(|id| Some(id).filter(|&id| self[id].is_element()).or(self.next_element_sibling(id)));
        if flags.intersects(Flags::HAS_SLOW_SELECTOR | Flags::MAY_HAVE_TREE_COUNTING_FUNCTION) {
            self.restyle_children(parent);
        }
        if let Some(next) = next.filter(|_| flags.contains(Flags::HAS_SLOW_SELECTOR_LATER_SIBLINGS)) {
            self.hint_restyle(next, RestyleHint::restyle_subtree());
            self.restyle_later_siblings(next);
        }
        if flags.contains(Flags::HAS_EDGE_CHILD_SELECTOR) && (previous.is_none() || next.is_none()) {
            previous.or(next).into_iter().for_each(|edge| self.invalidate_around(edge));
        }
        self.invalidate_has_anchors(parent);
        previous.into_iter().chain(next).for_each(|sibling| self.invalidate_has_anchors(sibling));
    }

    fn snapshot(&mut self, id: NodeId) -> &mut ServoElementSnapshot {
        self[id].set(NodeFlags::HAS_SNAPSHOT, true);
        self.flat_parent(id).into_iter().for_each(|parent| self.note_unstyled_children(parent));
        // Stylo reads a snapshot's attributes even if only a state has changed.
        let is_first = self.document(id).style.as_ref().is_some_and(|style| !style.snapshots.contains_key(&opaque(id)));
        let attributes = is_first.then(|| self.element(id).attributes.iter().map(snapshot_attribute).collect());
        let style = self.document_mut(id).style.as_mut().expect("the document is styled");
        let snapshot = style.snapshots.entry(opaque(id)).or_default();
        snapshot.attrs = snapshot.attrs.take().or(attributes);
        snapshot
    }

    fn restyle_children(&self, parent: NodeId) {
        let holder = self[parent].as_shadow_root().map_or(parent, |shadow| shadow.host);
        self.hint_restyle(holder, RestyleHint::RESTYLE_DESCENDANTS);
    }

    fn restyle_later_siblings(&self, node: NodeId) {
        match self[node].parent {
            Some(parent) if self.following_siblings(node).nth(MAX_MARKED_SIBLINGS).is_some() => {
                self.restyle_children(parent)
            }
            _ => self
                .following_siblings(node)
                .for_each(|sibling| self.hint_restyle(sibling, RestyleHint::restyle_subtree())),
        }
    }

    /// Covers `:has()` and `:nth-child(… of …)`, which Stylo's snapshots leave to the embedder.
    fn invalidate_dependents(&self, id: NodeId) {
        let Some(parent) = self[id].parent.filter(|_| self[id].is_connected()) else { return };
        if self[parent].selector_flags.get().contains(Flags::HAS_SLOW_SELECTOR_NTH_OF) {
            self.restyle_children(parent);
        }
        self.invalidate_has_anchors(id);
    }

    /// Restyles each element whose `:has()` could have looked at `changed`.
    fn invalidate_has_anchors(&self, changed: NodeId) {
        if !self.document(changed).style.as_ref().is_some_and(|style| style.uses_has.get()) {
            return;
        }
        let flags = |node: NodeId| self[node].selector_flags.get();
        for ancestor in self.shadow_including_ancestors(changed) {
            let earlier = self.preceding_siblings(ancestor).filter(|&sibling| self[sibling].is_element());
            let searched = flags(ancestor).contains(Flags::RELATIVE_SELECTOR_SEARCH_DIRECTION_SIBLING);
            for candidate in std::iter::once(ancestor).chain(earlier.take(if searched { usize::MAX } else { 0 })) {
                if flags(candidate).contains(Flags::ANCHORS_RELATIVE_SELECTOR_NON_SUBJECT) {
                    self.hint_restyle(candidate, RestyleHint::restyle_subtree());
                    self.restyle_later_siblings(candidate);
                } else if flags(candidate).contains(Flags::ANCHORS_RELATIVE_SELECTOR) {
                    self.hint_restyle(candidate, RestyleHint::RESTYLE_SELF);
                }
            }
        }
    }
}
