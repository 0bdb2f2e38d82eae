//! Turns the DOM's damage into the least rebuilding.

use style::values::computed::Overflow;
use tine_dom::css::Extra;
use tine_dom::{Damage, Dom, NodeFlags, NodeId, local_name};

use super::{BoxId, BoxTree, Kind, Part, VIEWPORT};
use crate::styles::{Style, StyleExt};

impl BoxTree {
    /// Returns whether anything changed.
    pub fn update(&mut self, dom: &Dom) -> bool {
        let mut has_changed = false;
        for (node, damage) in dom.take_damage(self.document) {
            has_changed |= self.apply(dom, node, damage);
        }
        // An element of the top layer comes and goes with its ancestors, whose boxes are elsewhere.
        if has_changed && !dom.document(self.document).top_layer().is_empty() {
            self.mark_stale(VIEWPORT);
        }
        let quirks_mode = dom.document(self.document).quirks_mode;
        if std::mem::replace(&mut self.quirks_mode, quirks_mode) != quirks_mode {
            self.invalidate_all();
        }
        if !self[VIEWPORT].is_stale && !self[VIEWPORT].has_stale_descendant {
            return has_changed;
        }
        dom[self.document].set(NodeFlags::RENDERED, true);
        self.refresh_counters(dom);
        self.refresh(dom, VIEWPORT, 0);
        self.free_orphans(dom);
        self.root = dom.document_element(self.document).and_then(|root| self.box_of(root));
        self.body = dom.body(self.document).and_then(|body| self.box_of(body));
        self.propagate_overflow();
        true
    }

    pub fn invalidate_all(&mut self) {
        for (_, found) in &mut self.boxes {
            (found.is_stale, found.has_stale_descendant) = (found.part != Part::Anonymous, true);
            found.cache.clear();
        }
    }

    fn apply(&mut self, dom: &Dom, node: NodeId, damage: Damage) -> bool {
        let Some(id) = self.box_of(node) else {
            // Text, or something inside a picture or a control.
            let around = dom.flat_ancestors(node).find_map(|ancestor| self.box_of(ancestor));
            return around.map(|id| self.mark_stale(id)).is_some();
        };
        if damage.intersects(Damage::STYLE | Damage::PAINT)
            && let Some(styles) = dom.styles(node)
        {
            let (old, new) = (&self[id].style.clone(), styles.primary());
            if role(old) != role(new) {
                self[id].parent.into_iter().for_each(|parent| self.mark_stale(parent));
            }
            if needs_rebuild(old, new) {
                self.mark_stale(id);
            }
            self[id].style = new.clone();
            for (part, pseudo) in super::generated::PSEUDO_ELEMENTS {
                if let Some((&id, style)) = self.by_node.get(&(node, part)).zip(styles.pseudos.get(&pseudo)) {
                    self[id].style = style.clone();
                }
            }
        }
        if self[id].foreign.is_some() && !damage.difference(Damage::CHILDREN).is_empty() {
            self[id].parent.into_iter().for_each(|svg| self.mark_stale(svg));
        }
        let is_inert = dom[node].attribute(&local_name!("inert")).is_some();
        let reads_attributes = damage.contains(Damage::CONTENT) && self.reads_attributes(dom, id);
        if reads_attributes && dom[node].is_html(&local_name!("li")) {
            self[id].parent.into_iter().for_each(|list| self.mark_stale(list));
        }
        if reads_attributes || damage.intersects(Damage::STYLE | Damage::CHILDREN) {
            self.mark_stale(id);
        } else if damage.contains(Damage::PAINT) || is_inert != self[id].is_inert {
            self[id].is_inert = is_inert;
            self.inclusive_ancestors(id).for_each(|id| self[id].overflow.set(None));
        } else {
            return false;
        }
        true
    }

    fn reads_attributes(&self, dom: &Dom, id: BoxId) -> bool {
        let tag = dom[self[id].node].html_tag().map_or("", |tag| tag);
        matches!(self[id].kind, Kind::Replaced(_) | Kind::Column)
            || matches!(tag, "details" | "img" | "input" | "li" | "ol" | "select" | "td" | "textarea" | "th")
    }

    pub(super) fn mark_stale(&mut self, mut id: BoxId) {
        loop {
            let found = &mut self[id];
            found.is_stale = found.part != Part::Anonymous;
            match found.parent {
                Some(parent) if found.part != Part::Element || found.is_transparent() => id = parent,
                _ => break,
            }
        }
        let mut next = Some(id);
        while let Some(id) = next.filter(|&id| !self[id].has_stale_descendant) {
            let found = &mut self[id];
            found.has_stale_descendant = true;
            found.cache.clear();
            found.overflow.set(None);
            next = found.parent;
        }
    }

    pub(super) fn refresh(&mut self, dom: &Dom, id: BoxId, depth: usize) {
        let has_stale_descendant = std::mem::take(&mut self[id].has_stale_descendant);
        if std::mem::take(&mut self[id].is_stale) {
            self.rebuild(dom, id, depth);
        } else if has_stale_descendant {
            for index in 0..self[id].children.len() {
                // A child that has moved is still listed here until its old container is rebuilt.
                let child = self[id].children[index];
                if self[child].parent == Some(id) {
                    self.refresh(dom, child, depth + 1);
                }
            }
        }
    }

    /// Lets go of a box's content.
    pub(super) fn release_children(&mut self, id: BoxId) {
        self[id].hoisted.clear();
        for child in std::mem::take(&mut self[id].children).into_iter().chain(std::mem::take(&mut self[id].spans)) {
            if self[child].parent == Some(id) {
                self[child].parent = None;
                self.orphans.push(child);
            }
        }
    }

    fn free_orphans(&mut self, dom: &Dom) {
        let mut dead = rustc_hash::FxHashSet::default();
        while let Some(id) = self.orphans.pop() {
            if self[id].parent.is_none() && dead.insert(id) {
                self.release_children(id);
            }
        }
        self.scrolled.retain(|id| !dead.contains(id));
        for id in dead {
            let freed = self.boxes.remove(id.0 as usize);
            if self.by_node.remove(&(freed.node, freed.part)).is_some() && freed.part == Part::Element {
                // A node that another document has adopted may be rendered there.
                let node = dom.get(freed.node).filter(|node| node.owner == self.document);
                node.into_iter().for_each(|node| node.set(NodeFlags::RENDERED, false));
            }
        }
    }

    /// The box whose `overflow` the viewport takes: <https://drafts.csswg.org/css-overflow/#overflow-propagation>
    pub fn viewport_overflow_source(&self) -> Option<BoxId> {
        let root = self.root?;
        if self[root].style.get_box().overflow_x == Overflow::Visible { self.body } else { Some(root) }
    }

    fn propagate_overflow(&mut self) {
        let source = self.viewport_overflow_source();
        for id in self.root.into_iter().chain(self.body) {
            let gives = Some(id) == source && self[id].style.get_box().overflow_x != Overflow::Visible;
            if gives != self[id].adjusted.is_some() {
                self[id].cache.clear();
                self[id].adjusted = gives.then(|| {
                    let mut style = (*self[id].style).clone();
                    (style.mutate_box().overflow_x, style.mutate_box().overflow_y) =
                        (Overflow::Visible, Overflow::Visible);
                    Style::new(style)
                });
            }
        }
    }
}

/// Whether a property has changed that affects layout without the cascade knowing so.
fn needs_rebuild(old: &Style, new: &Style) -> bool {
    use Extra::*;
    old.custom_properties().non_inherited != new.custom_properties().non_inherited
        && [ContainIntrinsicHeight, ContainIntrinsicWidth, ContentVisibility, FieldSizing, LineClamp]
            .iter()
            .any(|property| property.of(old) != property.of(new))
}

/// What decides where a box goes among its siblings.
fn role(style: &Style) -> impl PartialEq {
    (style.get_box().display, style.is_out_of_flow(), style.is_float(), style.get_position().order)
}
