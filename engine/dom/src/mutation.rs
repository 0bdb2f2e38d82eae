//! <https://dom.spec.whatwg.org/#mutation-algorithms>

use smallvec::{SmallVec, smallvec};

use crate::{Change, Damage, Dom, DomError, Edit, NodeData, NodeFlags, NodeId, NodeList};

type Subtree = SmallVec<[NodeId; 16]>;

/// Each insertion walks its ancestors, so a tree costs the square of its depth.
const MAX_DEPTH: usize = 10_000;

impl Dom {
    /// <https://dom.spec.whatwg.org/#concept-node-pre-insert>
    pub fn pre_insert(&mut self, parent: NodeId, node: NodeId, before: Option<NodeId>) -> Result<(), DomError> {
        self.check_insertion(parent, node, before, &[])?;
        self.insert(parent, node, if before == Some(node) { self[node].next_sibling } else { before });
        Ok(())
    }

    /// Inserts a node, or the children of a fragment, where the caller knows that to be valid.
    pub fn insert(&mut self, parent: NodeId, node: NodeId, before: Option<NodeId>) {
        let added = self.take_for_insertion(node);
        let previous = before.map_or(self[parent].last_child, |before| self[before].previous_sibling);
        added.iter().for_each(|&node| self.attach(parent, node, before));
        self.record_children(parent, added, NodeList::new(), previous, before);
    }

    pub fn append(&mut self, parent: NodeId, node: NodeId) {
        self.insert(parent, node, None);
    }

    /// Removes a node from its parent, if it has one.
    pub fn remove(&mut self, node: NodeId) {
        let Some(parent) = self[node].parent else { return };
        let (previous, next) = (self[node].previous_sibling, self[node].next_sibling);
        self.detach(parent, node);
        self.record_children(parent, NodeList::new(), smallvec![node], previous, next);
    }

    /// <https://dom.spec.whatwg.org/#move>: the subtree stays connected, so its elements keep their state.
    pub fn move_before(&mut self, parent: NodeId, node: NodeId, before: Option<NodeId>) -> Result<(), DomError> {
        let top = |id| self[self.retarget(id, None)].root;
        if top(parent) != top(node) || !(self[node].is_element() || self[node].character_data().is_some()) {
            return DomError::hierarchy("State-preserving atomic move cannot be performed on these nodes.");
        }
        let (start, top_layer) = (self.journal.len(), self.document(node).top_layer.clone());
        self.moving = Some(node);
        let outcome = self.pre_insert(parent, node, before);
        self.moving = None;
        outcome?;
        self.restyle_moved(node);
        self.document_mut(node).top_layer = top_layer;
        let changes = self.journal.split_off(start).into_iter().filter_map(|change| match change {
            Change::Disconnected(_) => None,
            Change::Connected(element) => Some(Change::Moved(element)),
            other => Some(other),
        });
        self.journal.extend(changes);
        Ok(())
    }

    /// <https://dom.spec.whatwg.org/#concept-node-replace>
    pub fn replace(&mut self, parent: NodeId, old: NodeId, node: NodeId) -> Result<(), DomError> {
        self.check_insertion(parent, node, Some(old), &[old])?;
        let next = self.following_siblings(old).find(|&next| next != node);
        let previous = self[old].previous_sibling;
        let added = self.take_for_insertion(node);
        let removed: NodeList = self[old].parent.map(|_| old).into_iter().collect();
        removed.iter().for_each(|&old| self.detach(parent, old));
        added.iter().for_each(|&node| self.attach(parent, node, next));
        self.record_children(parent, added, removed, previous, next);
        Ok(())
    }

    /// <https://dom.spec.whatwg.org/#concept-node-replace-all>
    pub fn replace_all(&mut self, parent: NodeId, node: Option<NodeId>) {
        let removed: NodeList = self.children(parent).collect();
        removed.iter().for_each(|&old| self.detach(parent, old));
        let added = node.map(|node| self.take_for_insertion(node)).unwrap_or_default();
        added.iter().for_each(|&node| self.attach(parent, node, None));
        self.record_children(parent, added, removed, None, None);
    }

    /// <https://dom.spec.whatwg.org/#string-replace-all>
    pub fn replace_all_with_text(&mut self, parent: NodeId, text: String) {
        let node = (!text.is_empty()).then(|| self.create_text(self[parent].owner, text));
        self.replace_all(parent, node);
    }

    /// <https://dom.spec.whatwg.org/#concept-node-adopt>
    pub fn adopt(&mut self, node: NodeId, document: NodeId) {
        self.remove(node);
        let mut pending = vec![(node, document)];
        while let Some((top, document)) = pending.pop() {
            let from = self[top].owner;
            if from == document {
                continue;
            }
            for id in self.shadow_including_descendants(top).collect::<Subtree>() {
                self.node_mut(id).owner = document;
                let Some(element) = self[id].as_element() else { continue };
                let contents = element.template_contents();
                pending.extend(element.rare.iter().flat_map(|rare| &rare.attr_nodes).map(|&attr| (attr, document)));
                pending.extend(contents.map(|contents| (contents, self.inert_document(document))));
                self.journal.push(Change::Adopted { element: id, from });
            }
        }
    }

    /// <https://dom.spec.whatwg.org/#concept-node-ensure-pre-insertion-validity>, as if the children in `replaced`
    /// were gone.
    pub fn check_insertion(
        &self,
        parent: NodeId,
        node: NodeId,
        before: Option<NodeId>,
        replaced: &[NodeId],
    ) -> Result<(), DomError> {
        if !(self[parent].is_element() || self[parent].is_fragment() || self[parent].is_document()) {
            return DomError::hierarchy("This node type does not support this method.");
        }
        let mut hosts_and_parents =
            std::iter::successors(Some(parent), |&id| self[id].parent.or(self[id].owning_element()));
        if self.ownership_root(parent) == self.ownership_root(node) && hosts_and_parents.any(|id| id == node) {
            return DomError::hierarchy("The new child element contains the parent.");
        }
        if self.ancestors(parent).nth(MAX_DEPTH).is_some() {
            return DomError::hierarchy("The parent is past Tine's limit of 10,000 levels of nesting.");
        }
        if before.is_some_and(|before| self[before].parent != Some(parent)) {
            return DomError::not_found(match replaced {
                [] => "The node before which the new node is to be inserted is not a child of this node.",
                _ => "The node to be replaced is not a child of this node.",
            });
        }
        let fits = match &self[node].data {
            NodeData::Document(_) | NodeData::Attr(_) => false,
            NodeData::Text(_) | NodeData::CData(_) => !self[parent].is_document(),
            NodeData::Doctype(_) => self[parent].is_document(),
            _ => true,
        };
        if !fits {
            return DomError::hierarchy("Nodes of this type may not be inserted inside this node.");
        }
        if self[parent].is_document() { self.check_document_children(parent, node, before, replaced) } else { Ok(()) }
    }

    /// A document has at most one doctype, and after it at most one element.
    fn check_document_children(
        &self,
        document: NodeId,
        node: NodeId,
        before: Option<NodeId>,
        replaced: &[NodeId],
    ) -> Result<(), DomError> {
        let added: NodeList = if self[node].is_fragment() { self.children(node).collect() } else { smallvec![node] };
        let earlier = self.children(document).take_while(|&child| Some(child) != before);
        let later = self.children(document).skip_while(|&child| Some(child) != before);
        let kept = |child: &NodeId| !replaced.contains(child);
        let (mut has_doctype, mut has_element) = (false, false);
        for child in earlier.filter(kept).chain(added).chain(later.filter(kept)) {
            match &self[child].data {
                NodeData::Text(_) | NodeData::CData(_) => return DomError::hierarchy("A document cannot hold text."),
                NodeData::Element(_) if has_element => {
                    return DomError::hierarchy("Only one element on document allowed.");
                }
                NodeData::Doctype(_) if has_doctype || has_element => {
                    return DomError::hierarchy("Only one doctype, before the element, is allowed on a document.");
                }
                NodeData::Element(_) => has_element = true,
                NodeData::Doctype(_) => has_doctype = true,
                _ => {}
            }
        }
        Ok(())
    }

    /// Frees what inserting `node` will insert from its old place.
    fn take_for_insertion(&mut self, node: NodeId) -> NodeList {
        if !self[node].is_fragment() {
            self.remove(node);
            return smallvec![node];
        }
        let children = self.children(node).collect();
        self.replace_all(node, None);
        children
    }

    fn record_children(
        &mut self,
        parent: NodeId,
        added: NodeList,
        removed: NodeList,
        previous: Option<NodeId>,
        next: Option<NodeId>,
    ) {
        if !added.is_empty() || !removed.is_empty() {
            self.journal.push(Change::Children { parent, added, removed, previous, next });
        }
    }

    /// The one place where a node gains a parent.
    fn attach(&mut self, parent: NodeId, node: NodeId, before: Option<NodeId>) {
        if self[node].owner != self[parent].owner {
            self.adopt(node, self[parent].owner);
        }
        let previous = before.map_or(self[parent].last_child, |before| self[before].previous_sibling);
        self.node_mut(node).parent = Some(parent);
        self.link(parent, previous, Some(node));
        self.link(parent, Some(node), before);
        self.node_mut(parent).child_count += 1;
        self.shift_ranges_for_insertion(parent, node);
        self.move_to_tree(node, self[parent].root);
        self.children_changed(parent, node, previous, before);
    }

    /// The one place where a node loses its parent.
    fn detach(&mut self, parent: NodeId, node: NodeId) {
        self.shift_ranges_for_removal(parent, node);
        self.shift_cursors_for_removal(node);
        let (previous, next) = (self[node].previous_sibling, self[node].next_sibling);
        self.link(parent, previous, next);
        self.node_mut(parent).child_count -= 1;
        let detached = self.node_mut(node);
        (detached.parent, detached.previous_sibling, detached.next_sibling) = (None, None, None);
        self.move_to_tree(node, node);
        self.children_changed(parent, node, previous, next);
    }

    fn link(&mut self, parent: NodeId, left: Option<NodeId>, right: Option<NodeId>) {
        match left {
            Some(left) => self.node_mut(left).next_sibling = right,
            None => self.node_mut(parent).first_child = right,
        }
        match right {
            Some(right) => self.node_mut(right).previous_sibling = left,
            None => self.node_mut(parent).last_child = left,
        }
    }

    /// Gives a subtree its new root, and connects or disconnects it to match.
    fn move_to_tree(&mut self, top: NodeId, root: NodeId) {
        let old_root = self[top].root;
        let is_connected = root != top && self[root].is_connected();
        let connection_changes = is_connected != self[top].is_connected();
        let subtree: Subtree = match connection_changes {
            true => self.shadow_including_descendants(top).collect(),
            false => self.inclusive_descendants(top).collect(),
        };
        for id in subtree {
            let reports = connection_changes && self[id].is_element();
            if reports && !is_connected {
                self.index_id(id, false);
                if self.moving.is_none() {
                    self.forget_style(id);
                }
                self.set_in_top_layer(id, false);
                self.journal.push(Change::Disconnected(id));
            }
            let node = self.node_mut(id);
            node.set(NodeFlags::CONNECTED, is_connected);
            if node.root == old_root {
                node.root = root;
            }
            if reports && is_connected {
                self.index_id(id, true);
                self.journal.push(Change::Connected(id));
            }
        }
    }

    /// `child` has entered or left `parent`, between `previous` and `next`.
    fn children_changed(&mut self, parent: NodeId, child: NodeId, previous: Option<NodeId>, next: Option<NodeId>) {
        if self[child].is_element() {
            self.element_version += 1;
            self.edits.push(self[child].parent.map_or(Edit::RemovedFrom(parent), |_| Edit::Inserted(child)));
        }
        self.node_mut(parent).children_version = self[parent].children_version.wrapping_add(1);
        self.update_slots_for_child(parent, child);
        self.invalidate_for_children(parent, child, previous, next);
        self.touch(self[parent].as_shadow_root().map_or(parent, |shadow| shadow.host), Damage::CHILDREN);
    }
}
