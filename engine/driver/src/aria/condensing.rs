//! Takes out of a tree what says nothing, and for an agent also what it says twice.

use super::tree::{Entry, Item};
use crate::prelude::*;

struct Condenser {
    is_for_agent: bool,
    max_depth: Option<usize>,
    /// The elements that have been met with a reference.
    referenced: FxHashSet<NodeId>,
    /// Of those, the ones whose text will be in the snapshot.
    shown: FxHashSet<NodeId>,
}

/// What an entry needs to know of those around it.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    depth: usize,
    parent_name: &'a str,
    is_inside_pointer: bool,
}

pub(super) fn condense(top: &mut Entry, is_for_agent: bool, max_depth: Option<usize>) {
    let (referenced, shown) = Default::default();
    Condenser { is_for_agent, max_depth, referenced, shown }.condense_children(top, Place::default());
}

impl Entry {
    /// Whether it is a `generic` of which nothing but its contents could matter.
    fn is_mere_wrapper(&self) -> bool {
        self.role == "generic" && !self.is_active && !self.is_aria_hidden
    }
}

impl Condenser {
    fn condense_children(&mut self, entry: &mut Entry, place: Place) {
        for child in std::mem::take(&mut entry.children) {
            match child {
                Item::Element(child) => {
                    entry.children.extend(self.condense(child, Place { parent_name: &entry.name, ..place }))
                }
                text => entry.children.push(text),
            }
        }
        entry.tidy_texts();
    }

    /// Gives what stands in the entry's place.
    fn condense(&mut self, mut entry: Box<Entry>, place: Place) -> Option<Item> {
        let own = entry.element.filter(|_| entry.reference.is_some());
        let is_only_text = entry.role == "generic" && entry.children.iter().all(|child| matches!(child, Item::Text(_)));
        self.referenced.extend(own);
        self.shown.extend(own.filter(|_| !is_only_text && self.max_depth.is_none_or(|limit| place.depth <= limit)));
        let is_inside_pointer = place.is_inside_pointer || entry.has_pointer;
        self.condense_children(&mut entry, Place { depth: place.depth + 1, is_inside_pointer, ..place });

        // A bare icon can be all that there is to click.
        let is_empty = entry.name.is_empty() && entry.children.is_empty();
        if is_empty && entry.has_pointer && !place.is_inside_pointer {
            return Some(Item::Element(entry));
        }
        if self.is_for_agent {
            if is_empty && entry.role == "img" {
                return None;
            }
            self.shorten(&mut entry);
            let text = if entry.name.is_empty() {
                entry.only_text()
            } else {
                entry.children.is_empty().then_some(&*entry.name)
            };
            if entry.is_mere_wrapper() && text == Some(place.parent_name) {
                own.map(|own| self.shown.remove(&own));
                return None;
            }
        }
        let holds_one_at_most = match &entry.children[..] {
            [Item::Element(child)] => child.reference.is_some(),
            children => children.is_empty(),
        };
        if entry.role == "generic" && entry.name.is_empty() && holds_one_at_most {
            entry.children.pop()
        } else {
            Some(Item::Element(entry))
        }
    }

    /// Drops a name that the entry's contents spell out, and a wrapper around its only text.
    fn shorten(&mut self, entry: &mut Entry) {
        entry.name_sources.retain(|source| self.referenced.contains(source) && entry.reference.is_some());
        if !entry.name_sources.is_empty() && entry.name_sources.iter().all(|source| self.shown.contains(source)) {
            entry.name.clear();
        }
        self.shown.extend(&entry.name_sources);
        if entry.role == "generic"
            && !entry.is_aria_hidden
            && let [Item::Element(child)] = &entry.children[..]
            && let Some(text) = child.only_text().filter(|_| child.is_mere_wrapper() && child.name.is_empty())
        {
            entry.children = vec![Item::Text(text.into())];
        }
    }
}
