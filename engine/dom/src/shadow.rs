//! Shadow trees, slots and the flat tree that they make: <https://dom.spec.whatwg.org/#shadow-trees>

use rustc_hash::FxHashMap;
use style::author_styles::AuthorStyles;
use style::stylesheets::DocumentStyleSheet;

use crate::{Change, Damage, Dom, DomError, NodeData, NodeFlags, NodeId, QualName, local_name, ns};

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct ShadowOptions {
    pub closed: bool,
    pub delegates_focus: bool,
    pub manual_slots: bool,
    pub clonable: bool,
    pub serializable: bool,
    pub declarative: bool,
    pub available_to_internals: bool,
}

pub struct ShadowRoot {
    pub host: NodeId,
    pub options: ShadowOptions,
    /// In tree order.
    slots: Vec<NodeId>,
    /// The elements that `::part()` can reach, in no order.
    pub(crate) parts: Vec<NodeId>,
    pub(crate) styles: AuthorStyles<DocumentStyleSheet>,
}

const SHADOW_HOSTS: [&str; 18] = [
    "article",
    "aside",
    "blockquote",
    "body",
    "div",
    "footer",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "main",
    "nav",
    "p",
    "section",
    "span",
];

impl Dom {
    /// <https://dom.spec.whatwg.org/#concept-attach-a-shadow-root>
    pub fn attach_shadow(&mut self, host: NodeId, options: ShadowOptions) -> Result<NodeId, DomError> {
        let refuse = |message| Err(DomError { name: "NotSupportedError", message });
        if !self[host]
            .html_tag()
            .is_some_and(|tag| SHADOW_HOSTS.contains(&&**tag) || crate::is_custom_element_name(tag))
        {
            return refuse("This element does not support attachShadow");
        }
        if let Some(root) = self[host].shadow_root() {
            let existing = &mut self.shadow_mut(root).options;
            if options.declarative || !existing.declarative || existing.closed != options.closed {
                return refuse("Shadow root cannot be created on a host which already hosts a shadow tree.");
            }
            existing.declarative = false;
            self.replace_all(root, None);
            return Ok(root);
        }
        let shadow = ShadowRoot { host, options, slots: Vec::new(), parts: Vec::new(), styles: AuthorStyles::new() };
        let root = self.create(self[host].owner, NodeData::ShadowRoot(Box::new(shadow)));
        self[root].set(NodeFlags::CONNECTED, self[host].is_connected());
        self.element_mut(host).rare_mut().shadow_root = Some(root);
        self.children(host).for_each(|child| self.forget_subtree_style(child));
        self.touch(host, Damage::CHILDREN);
        Ok(root)
    }

    #[track_caller]
    pub fn shadow(&self, root: NodeId) -> &ShadowRoot {
        self[root].as_shadow_root().expect("not a shadow root")
    }

    pub(crate) fn shadow_mut(&mut self, root: NodeId) -> &mut ShadowRoot {
        match &mut self.node_mut(root).data {
            NodeData::ShadowRoot(shadow) => shadow,
            _ => panic!("not a shadow root"),
        }
    }

    /// The shadow root of the tree that `node` is in.
    #[inline]
    pub fn containing_shadow(&self, node: NodeId) -> Option<NodeId> {
        Some(self[node].root).filter(|&root| self[root].as_shadow_root().is_some())
    }

    /// <https://dom.spec.whatwg.org/#retarget>: `node`, or the host that stands for it as seen from `viewer`.
    pub fn retarget(&self, mut node: NodeId, viewer: Option<NodeId>) -> NodeId {
        while let Some(root) = self.containing_shadow(node) {
            if viewer.is_some_and(|viewer| self.shadow_including_ancestors(viewer).any(|other| other == root)) {
                break;
            }
            node = self.shadow(root).host;
        }
        node
    }

    /// The parent in the flat tree. A host's child that no slot takes has none, nor has unused fallback content.
    pub fn flat_parent(&self, node: NodeId) -> Option<NodeId> {
        let parent = &self[self[node].parent?];
        match &parent.data {
            NodeData::ShadowRoot(shadow) => Some(shadow.host),
            NodeData::Element(_) if parent.shadow_root().is_some() => self[node].assigned_slot,
            NodeData::Element(element) if !element.assigned_nodes().is_empty() => None,
            _ => Some(parent.id),
        }
    }

    /// Starts with `node`.
    pub fn flat_ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.flat_parent(node))
    }

    pub fn flat_children(&self, node: NodeId) -> FlatChildren<'_> {
        let assigned = self[node].as_element().map_or(&[][..], |element| element.assigned_nodes());
        let next = self[self[node].shadow_root().unwrap_or(node)].first_child.filter(|_| assigned.is_empty());
        FlatChildren { dom: self, assigned: assigned.iter(), next }
    }

    /// <https://html.spec.whatwg.org/#dom-slot-assign>
    pub fn assign_manually(&mut self, slot: NodeId, mut nodes: Vec<NodeId>) {
        let mut seen = rustc_hash::FxHashSet::default();
        nodes.retain(|&node| seen.insert(node));
        let root = self.containing_shadow(slot);
        for other in root.map(|root| self.shadow(root).slots.clone()).unwrap_or_default() {
            self.element_mut(other).rare_mut().manually_assigned.retain(|node| !seen.contains(node));
        }
        self.element_mut(slot).rare_mut().manually_assigned = nodes;
        root.into_iter().for_each(|root| self.assign_slots(root));
    }

    /// `child` has entered or left `parent`.
    pub(crate) fn update_slots_for_child(&mut self, parent: NodeId, child: NodeId) {
        if let Some(root) = self[parent].shadow_root().filter(|_| self.is_slottable(child)) {
            self.reassign_child(root, child);
        }
        let Some(root) = self.containing_shadow(parent) else { return };
        if self[parent].is_html(&local_name!("slot")) && self.element(parent).assigned_nodes().is_empty() {
            self.journal.push(Change::SlotAssignment(parent));
        }
        for part in self.inclusive_descendants(child).filter(|&node| self.is_part(node)).collect::<Vec<_>>() {
            match self[child].parent {
                Some(_) => self.shadow_mut(root).parts.push(part),
                None => self.forget_part(root, part),
            }
        }
        if self.inclusive_descendants(child).any(|node| self.is_slot(node)) {
            self.index_slots(root);
        }
    }

    pub(crate) fn update_slots_for_attribute(&mut self, element: NodeId, name: &QualName) {
        let root = match (&name.ns, &*name.local) {
            (&ns!(), "slot") => self[element].parent.and_then(|parent| self[parent].shadow_root()),
            (&ns!(), "name") if self.is_slot(element) => self.containing_shadow(element),
            (&ns!(), "part") => return self.update_part(element),
            _ => None,
        };
        root.into_iter().for_each(|root| self.index_slots(root));
    }

    fn update_part(&mut self, element: NodeId) {
        let Some(root) = self.containing_shadow(element) else { return };
        self.forget_part(root, element);
        if self.is_part(element) {
            self.shadow_mut(root).parts.push(element);
        }
    }

    fn forget_part(&mut self, root: NodeId, element: NodeId) {
        let parts = &mut self.shadow_mut(root).parts;
        if let Some(index) = parts.iter().rposition(|&part| part == element) {
            parts.swap_remove(index);
        }
    }

    fn is_slot(&self, node: NodeId) -> bool {
        self[node].is_html(&local_name!("slot"))
    }

    fn is_part(&self, node: NodeId) -> bool {
        self[node].attribute(&local_name!("part")).is_some()
    }

    fn is_slottable(&self, node: NodeId) -> bool {
        self[node].is_element() || self[node].as_text().is_some()
    }

    fn index_slots(&mut self, root: NodeId) {
        let slots: Vec<NodeId> = self.descendants(root).filter(|&node| self.is_slot(node)).collect();
        for old in std::mem::replace(&mut self.shadow_mut(root).slots, slots) {
            if self[old].root != root {
                self.set_assigned(old, Vec::new());
            }
        }
        self.assign_slots(root);
    }

    /// <https://dom.spec.whatwg.org/#find-a-slot>, for named assignment.
    fn find_slot(&self, root: NodeId, child: NodeId) -> Option<NodeId> {
        let wanted = self[child].attribute(&local_name!("slot")).unwrap_or_default();
        let mut slots = self.shadow(root).slots.iter().copied();
        slots.find(|&slot| self[slot].attribute(&local_name!("name")).unwrap_or_default() == wanted)
    }

    /// Spares a full assignment in the common cases, which would make filling a host quadratic.
    fn reassign_child(&mut self, root: NodeId, child: NodeId) {
        let slot = if self[child].parent.is_none() {
            let Some(slot) = self.node_mut(child).assigned_slot.take() else { return };
            self.element_mut(slot).rare_mut().assigned_nodes.retain(|node| *node != child);
            slot
        } else if !self.shadow(root).options.manual_slots {
            let Some(slot) = self.find_slot(root, child) else { return };
            let mut later = std::iter::successors(self[child].next_sibling, |&sibling| self[sibling].next_sibling);
            let next = later.find(|&sibling| self[sibling].assigned_slot == Some(slot));
            let assigned = &mut self.element_mut(slot).rare_mut().assigned_nodes;
            let place = next.and_then(|next| assigned.iter().rposition(|&node| node == next));
            assigned.insert(place.unwrap_or(assigned.len()), child);
            self.node_mut(child).assigned_slot = Some(slot);
            slot
        } else {
            return self.assign_slots(root);
        };
        self.slot_changed(slot);
    }

    fn assign_slots(&mut self, root: NodeId) {
        let shadow = self.shadow(root);
        let (host, slots) = (shadow.host, shadow.slots.clone());
        let mut assignment: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        if shadow.options.manual_slots {
            for &slot in &slots {
                let wanted = self.element(slot).rare.iter().flat_map(|rare| &rare.manually_assigned).copied();
                assignment.insert(
                    slot,
                    wanted.filter(|&id| self.get(id).is_some_and(|node| node.parent == Some(host))).collect(),
                );
            }
        } else {
            for child in self.children(host).filter(|&child| self.is_slottable(child)) {
                self.find_slot(root, child)
                    .into_iter()
                    .for_each(|slot| assignment.entry(slot).or_default().push(child));
            }
        }
        slots.into_iter().for_each(|slot| self.set_assigned(slot, assignment.remove(&slot).unwrap_or_default()));
    }

    fn set_assigned(&mut self, slot: NodeId, nodes: Vec<NodeId>) {
        if self.element(slot).assigned_nodes() == nodes {
            return;
        }
        let kept: rustc_hash::FxHashSet<NodeId> = nodes.iter().copied().collect();
        let old = std::mem::replace(&mut self.element_mut(slot).rare_mut().assigned_nodes, nodes);
        let leaving = old.into_iter().filter(|node| !kept.contains(node) && self[*node].assigned_slot == Some(slot));
        let entering = kept.iter().copied().filter(|&node| self[node].assigned_slot != Some(slot));
        for node in leaving.chain(entering).collect::<Vec<_>>() {
            self.node_mut(node).assigned_slot = kept.contains(&node).then_some(slot);
            self.forget_subtree_style(node);
        }
        self.slot_changed(slot);
    }

    fn slot_changed(&mut self, slot: NodeId) {
        self.children(slot).for_each(|fallback| self.forget_subtree_style(fallback));
        self.note_unstyled_children(slot);
        self.touch(slot, Damage::CHILDREN);
        self.journal.push(Change::SlotAssignment(slot));
    }
}

pub struct FlatChildren<'a> {
    dom: &'a Dom,
    assigned: std::slice::Iter<'a, NodeId>,
    next: Option<NodeId>,
}

impl Iterator for FlatChildren<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        let Some(child) = self.next else { return self.assigned.next().copied() };
        self.next = self.dom[child].next_sibling;
        Some(child)
    }
}
