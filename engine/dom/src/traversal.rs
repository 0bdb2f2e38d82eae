//! Ways through the tree. None recurses, so depth costs no stack.

use std::cmp::Ordering;
use std::iter::successors;

use smallvec::SmallVec;

use crate::{Dom, NodeId};

impl Dom {
    pub fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        successors(self[parent].first_child, |&child| self[child].next_sibling)
    }

    pub fn child_elements(&self, parent: NodeId) -> impl Iterator<Item = NodeId> {
        self.children(parent).filter(|&child| self[child].is_element())
    }

    /// Nearest first.
    pub fn preceding_siblings(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[node].previous_sibling, |&sibling| self[sibling].previous_sibling)
    }

    pub fn following_siblings(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[node].next_sibling, |&sibling| self[sibling].next_sibling)
    }

    pub fn previous_element_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.preceding_siblings(node).find(|&sibling| self[sibling].is_element())
    }

    pub fn next_element_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.following_siblings(node).find(|&sibling| self[sibling].is_element())
    }

    pub fn parent_element(&self, node: NodeId) -> Option<NodeId> {
        self[node].parent.filter(|&parent| self[parent].is_element())
    }

    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.inclusive_ancestors(node).skip(1)
    }

    pub fn inclusive_ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(node), |&node| self[node].parent)
    }

    /// The parent, or of a shadow root the host.
    fn parent_or_host(&self, node: NodeId) -> Option<NodeId> {
        self[node].parent.or_else(|| self[node].as_shadow_root().map(|shadow| shadow.host))
    }

    /// Starts with `node`, and goes on from a shadow root to its host.
    pub fn shadow_including_ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(node), |&node| self.parent_or_host(node))
    }

    /// Whether `node` is `ancestor` or lies below it in the same tree.
    pub fn contains(&self, ancestor: NodeId, node: NodeId) -> bool {
        self[node].root == self[ancestor].root && self.inclusive_ancestors(node).any(|other| other == ancestor)
    }

    /// The node after `node` in tree order, within `scope`.
    #[inline]
    pub fn next_in(&self, scope: NodeId, node: NodeId) -> Option<NodeId> {
        self[node].first_child.or_else(|| self.next_after_subtree(scope, node))
    }

    pub fn next_after_subtree(&self, scope: NodeId, node: NodeId) -> Option<NodeId> {
        self.inclusive_ancestors(node).take_while(|&node| node != scope).find_map(|node| self[node].next_sibling)
    }

    /// The node before `node` in tree order, within `scope`.
    pub fn previous_in(&self, scope: NodeId, node: NodeId) -> Option<NodeId> {
        match self[node].previous_sibling {
            _ if node == scope => None,
            Some(sibling) => Some(self.last_inclusive_descendant(sibling)),
            None => self[node].parent,
        }
    }

    fn last_inclusive_descendant(&self, node: NodeId) -> NodeId {
        successors(Some(node), |&node| self[node].last_child).last().unwrap_or(node)
    }

    pub fn inclusive_descendants(&self, scope: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(scope), move |&node| self.next_in(scope, node))
    }

    pub fn descendants(&self, scope: NodeId) -> impl Iterator<Item = NodeId> {
        self.inclusive_descendants(scope).skip(1)
    }

    pub fn descendant_elements(&self, scope: NodeId) -> impl Iterator<Item = NodeId> {
        self.descendants(scope).filter(|&node| self[node].is_element())
    }

    /// Starts with `scope`, and visits a shadow tree right after its host.
    pub fn shadow_including_descendants(&self, scope: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(scope), move |&node| {
            self[node].shadow_root().or(self[node].first_child).or_else(|| {
                self.shadow_including_ancestors(node).take_while(|&node| node != scope).find_map(|node| {
                    match self[node].as_shadow_root() {
                        Some(shadow) => self[shadow.host].first_child,
                        None => self[node].next_sibling,
                    }
                })
            })
        })
    }

    /// The number of preceding siblings.
    pub fn index_of(&self, node: NodeId) -> u32 {
        match self[node].parent {
            Some(parent) if self[node].next_sibling.is_none() => self[parent].child_count - 1,
            _ => self.preceding_siblings(node).count() as u32,
        }
    }

    pub fn child_at(&self, parent: NodeId, index: u32) -> Option<NodeId> {
        match self[parent].child_count.checked_sub(index.checked_add(1)?)? {
            from_end if from_end < index => {
                successors(self[parent].last_child, |&child| self[child].previous_sibling).nth(from_end as usize)
            }
            _ => self.children(parent).nth(index as usize),
        }
    }

    /// Compares two nodes in shadow-including tree order. Separate trees get some consistent order.
    pub fn tree_order(&self, a: NodeId, b: NodeId) -> Ordering {
        let path = |node| self.shadow_including_ancestors(node).collect::<SmallVec<[NodeId; 32]>>();
        let (path_a, path_b) = (path(a), path(b));
        let Some((&a, &b)) = path_a.iter().rev().zip(path_b.iter().rev()).find(|(a, b)| a != b) else {
            return path_a.len().cmp(&path_b.len());
        };
        match (self[a].parent, self[b].parent) {
            (Some(_), Some(_)) => {
                // Looking ahead from both at once costs no more than their distance.
                let mut ahead = self.following_siblings(a).zip(self.following_siblings(b));
                let found = ahead.find(|&(after_a, after_b)| after_a == b || after_b == a);
                let a_is_first =
                    found.map_or_else(|| self.following_siblings(a).any(|after| after == b), |pair| pair.0 == b);
                if a_is_first { Ordering::Less } else { Ordering::Greater }
            }
            (None, None) => a.cmp(&b),
            (parent_a, parent_b) => parent_a.cmp(&parent_b),
        }
    }

    /// <https://dom.spec.whatwg.org/#concept-descendant-text-content>
    pub fn descendant_text(&self, node: NodeId) -> String {
        self.descendants(node).filter_map(|node| self[node].as_text()).collect()
    }

    /// <https://dom.spec.whatwg.org/#concept-child-text-content>
    pub fn child_text(&self, node: NodeId) -> String {
        self.children(node).filter_map(|node| self[node].as_text()).collect()
    }
}
