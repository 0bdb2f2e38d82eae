//! What copies, removes and inserts the contents of a range: <https://dom.spec.whatwg.org/#concept-range-extract>

use tine_dom::text::utf16_slice;
use tine_dom::{Boundary, Dom, DomError, NodeData, RangeId};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Clone,
    Extract,
    Delete,
}

pub fn common_ancestor(dom: &Dom, [start, end]: [Boundary; 2]) -> NodeId {
    let above_end: rustc_hash::FxHashSet<NodeId> = dom.inclusive_ancestors(end.node).collect();
    dom.inclusive_ancestors(start.node).find(|id| above_end.contains(id)).expect("both points are in one tree")
}

/// The child of `ancestor` that holds `node`.
fn branch(dom: &Dom, ancestor: NodeId, node: NodeId) -> Option<NodeId> {
    dom.inclusive_ancestors(node).find(|&id| dom[id].parent == Some(ancestor))
}

/// Where a range ends up once its contents are gone.
pub fn collapse_point(dom: &Dom, points: [Boundary; 2]) -> Boundary {
    let common = common_ancestor(dom, points);
    branch(dom, common, points[0].node)
        .map_or(points[0], |child| Boundary { node: common, offset: dom.index_of(child) + 1 })
}

enum Job {
    /// The part of a node between two points. An absent point is that end of the node.
    Part(NodeId, [Option<Boundary>; 2]),
    Whole(NodeId),
}

/// Returns the fragment that takes the contents. Works from a stack, so that depth costs no recursion.
pub fn apply(dom: &mut Dom, [start, end]: [Boundary; 2], action: Action) -> Result<NodeId, DomError> {
    let (document, common) = (dom[start.node].owner, common_ancestor(dom, [start, end]));
    let fragment = dom.create_fragment(document);
    let mut pending =
        if start == end { Vec::new() } else { vec![(Job::Part(common, [Some(start), Some(end)]), fragment)] };
    while let Some((job, mut target)) = pending.pop() {
        let (id, [from, to]) = match job {
            Job::Part(id, points) => (id, points),
            Job::Whole(id) => {
                match action {
                    Action::Delete => dom.remove(id),
                    Action::Extract => dom.append(target, id),
                    Action::Clone => {
                        let copy = dom.clone_node(id, document, true);
                        dom.append(target, copy);
                    }
                }
                continue;
            }
        };
        let data = dom[id].character_data().map(str::to_owned);
        if action != Action::Delete && (id != common || data.is_some()) {
            let copy = dom.clone_node(id, document, false);
            dom.append(target, copy);
            target = copy;
        }
        let [first, last] = [from, to].map(|point| point.and_then(|point| branch(dom, id, point.node)));
        let begin = first.map_or(from.map_or(0, |point| point.offset), |child| dom.index_of(child) + 1);
        let stop = last.map_or(to.map_or(dom[id].length(), |point| point.offset), |child| dom.index_of(child));
        if let Some(data) = data {
            if action != Action::Delete {
                dom.set_data(target, utf16_slice(&data, begin, stop));
            }
            if action != Action::Clone {
                dom.replace_data(id, begin, stop - begin, "");
            }
            continue;
        }
        let whole: Vec<NodeId> = dom.children(id).take(stop as usize).skip(begin as usize).collect();
        if action != Action::Delete && whole.iter().any(|&child| dom[child].is_doctype()) {
            return DomError::hierarchy("The Range contains a doctype node.");
        }
        pending.extend(last.map(|child| (Job::Part(child, [None, to]), target)));
        pending.extend(whole.into_iter().rev().map(|child| (Job::Whole(child), target)));
        pending.extend(first.map(|child| (Job::Part(child, [from, None]), target)));
    }
    Ok(fragment)
}

/// <https://dom.spec.whatwg.org/#concept-range-insert>
pub fn insert(dom: &mut Dom, range: RangeId, added: NodeId) -> Result<(), DomError> {
    let [start, _] = dom.range(range);
    let is_text = dom[start.node].as_text().is_some();
    let is_opaque = matches!(dom[start.node].data, NodeData::Comment(_) | NodeData::ProcessingInstruction { .. });
    let parent = if is_text { dom[start.node].parent } else { Some(start.node) };
    let Some(parent) = parent.filter(|_| !is_opaque && start.node != added) else {
        return DomError::hierarchy("Nodes may not be inserted at the start of this range.");
    };
    let mut before = if is_text { Some(start.node) } else { dom.child_at(parent, start.offset) };
    dom.check_insertion(parent, added, before, &[])?;
    if is_text {
        before = Some(dom.split_text(start.node, start.offset));
    }
    if before == Some(added) {
        before = dom[added].next_sibling;
    }
    dom.pre_insert(parent, added, before)?;
    let [start, end] = dom.range(range);
    if start == end {
        let offset = before.map_or(dom[parent].child_count, |before| dom.index_of(before));
        dom.set_range(range, [start, Boundary { node: parent, offset }]);
    }
    Ok(())
}
