//! What edits do to the tree of an editing host. Each returns the caret. The markup that results is Chromium's.

use tine_dom::text::{byte_offset, utf16_length};
use tine_dom::{Boundary, Dom, html_name};

use super::blocks::LISTS;
use super::inline::{FORMATTING_TAGS, closest};
use super::linear::{after, before, block_of, collapses_spaces, is_block, is_object};
use super::settings::Settings;
use crate::dom::tree::has_tag;
use crate::prelude::*;

pub fn is_break(dom: &Dom, id: NodeId) -> bool {
    dom[id].is_html(&local_name!("br"))
}

pub fn is_content(dom: &Dom, id: NodeId) -> bool {
    is_break(dom, id) || is_object(dom, id) || dom[id].as_text().is_some_and(|text| !text.is_empty())
}

pub fn is_empty(dom: &Dom, id: NodeId) -> bool {
    !dom.inclusive_descendants(id).any(|id| is_content(dom, id))
}

/// Whether it shows nothing but line breaks.
pub fn is_blank(dom: &Dom, id: NodeId) -> bool {
    dom.inclusive_descendants(id).all(|id| is_break(dom, id) || !is_content(dom, id))
}

pub fn create(dom: &mut Dom, near: NodeId, tag: &str) -> NodeId {
    dom.create_element(dom[near].owner, html_name(tag), Vec::new())
}

/// An empty block needs a `<br>` to keep its height.
pub fn prop_open(dom: &mut Dom, block: NodeId) -> bool {
    let is_needed = is_empty(dom, block);
    if is_needed {
        let placeholder = create(dom, block, "br");
        dom.replace_all(block, Some(placeholder));
    }
    is_needed
}

/// Splits text if it has to, and returns the parent at a point with the child after it.
pub fn gap_at(dom: &mut Dom, point: Boundary) -> (NodeId, Option<NodeId>) {
    let Some(parent) = dom[point.node].parent.filter(|_| dom[point.node].as_text().is_some()) else {
        return (point.node, dom.child_at(point.node, point.offset));
    };
    match point.offset {
        0 => (parent, Some(point.node)),
        offset if offset >= dom[point.node].length() => (parent, dom[point.node].next_sibling),
        offset => (parent, Some(dom.split_text(point.node, offset))),
    }
}

/// Whether nothing follows a node on its line.
pub fn ends_line(dom: &Dom, id: NodeId, host: NodeId) -> bool {
    let block = block_of(dom, id, host);
    let mut following = std::iter::successors(dom.next_after_subtree(block, id), |&id| dom.next_in(block, id));
    following.find(|&id| is_content(dom, id) || is_block(dom, id)).is_none_or(|id| is_block(dom, id))
}

/// Where spaces collapse, those that must show have to alternate with no-break spaces.
fn balance_spaces(dom: &mut Dom, caret: Boundary, inserted: u32) {
    let Some(text) = dom[caret.node].as_text().filter(|_| collapses_spaces(dom, caret.node)) else { return };
    let is_space = |c: char| c == ' ' || c == '\u{a0}';
    let start = text[..byte_offset(text, caret.offset.saturating_sub(inserted))].trim_end_matches(is_space).len();
    let end = text.len() - text[byte_offset(text, caret.offset)..].trim_start_matches(is_space).len();
    let (mut balanced, mut rest) = (String::new(), text[start..end].char_indices().peekable());
    let mut follows_space = start == 0;
    while let Some((index, c)) = rest.next() {
        let starts_run = index == 0 || !balanced.ends_with(is_space);
        let is_longer = rest.peek().is_some_and(|next| is_space(next.1));
        let must_hold = follows_space || start + index + c.len_utf8() == text.len() || starts_run && is_longer;
        balanced.push(if !is_space(c) {
            c
        } else if must_hold {
            '\u{a0}'
        } else {
            ' '
        });
        follows_space = balanced.ends_with(' ');
    }
    if balanced != text[start..end] {
        dom.replace_data(caret.node, utf16_length(&text[..start]), utf16_length(&balanced), &balanced);
    }
}

/// What is typed at either end of a link is not part of it.
pub fn outside_link(dom: &Dom, host: NodeId, caret: Boundary) -> Boundary {
    let link = closest(dom, host, caret.node, |id| {
        has_tag(dom, id, &["a"]) && dom[id].attribute(&local_name!("href")).is_some()
    });
    let Some(link) = link.filter(|&link| !is_block(dom, link)) else { return caret };
    let mut contents = dom.descendants(link).filter(|&id| is_content(dom, id));
    let first = contents.next();
    match (first == Some(caret.node), contents.last().or(first) == Some(caret.node)) {
        (_, true) if caret.offset == dom[caret.node].length() => after(dom, link),
        (true, _) if caret.offset == 0 => before(dom, link),
        _ => caret,
    }
}

/// The end of the text that a point between nodes follows, or else the point.
fn in_text(dom: &Dom, point: Boundary) -> Boundary {
    let previous = point.offset.checked_sub(1).and_then(|index| dom.child_at(point.node, index));
    previous
        .filter(|&id| dom[id].as_text().is_some())
        .map_or(point, |node| Boundary { node, offset: dom[node].length() })
}

pub fn insert_text(dom: &mut Dom, host: NodeId, mut caret: Boundary, text: &str) -> Boundary {
    if dom[caret.node].as_text().is_some() {
        dom.replace_data(caret.node, caret.offset, 0, text);
    } else {
        let (added, next) = (dom.create_text(dom[host].owner, text), dom.child_at(caret.node, caret.offset));
        dom.insert(caret.node, added, next);
        let placeholder = next.filter(|&next| is_break(dom, next) && ends_line(dom, next, host));
        placeholder.into_iter().for_each(|placeholder| dom.remove(placeholder));
        caret = Boundary { node: added, offset: 0 };
    }
    caret.offset += utf16_length(text);
    balance_spaces(dom, caret, utf16_length(text));
    caret
}

pub fn insert_line_break(dom: &mut Dom, host: NodeId, caret: Boundary) -> Boundary {
    let (parent, next) = gap_at(dom, caret);
    let add = |dom: &mut Dom| {
        let added = if collapses_spaces(dom, parent) {
            create(dom, host, "br")
        } else {
            dom.create_text(dom[host].owner, "\n")
        };
        dom.insert(parent, added, next);
        added
    };
    let added = add(dom);
    // A break at the end of a block starts no line, unless another follows it.
    if ends_line(dom, added, host) {
        add(dom);
    }
    after(dom, added)
}

/// Moves a node and the siblings after it, up to a block if `stops_at_block`.
pub fn move_run(dom: &mut Dom, first: Option<NodeId>, stops_at_block: bool, parent: NodeId, next: Option<NodeId>) {
    let run = std::iter::successors(first, |&id| dom[id].next_sibling);
    let run: Vec<NodeId> = run.take_while(|&id| !(stops_at_block && is_block(dom, id))).collect();
    run.into_iter().for_each(|id| dom.insert(parent, id, next));
}

/// Splits the inline elements around a point, and returns the child of `block` that follows it.
pub fn split_inlines(dom: &mut Dom, block: NodeId, caret: Boundary) -> Option<NodeId> {
    let (mut parent, mut next) = gap_at(dom, caret);
    while parent != block {
        let outer = dom[parent].parent.unwrap_or(block);
        if next.is_some() {
            let rest = dom.clone_node(parent, dom[block].owner, false);
            dom.insert(outer, rest, dom[parent].next_sibling);
            move_run(dom, next, false, rest, None);
        }
        (parent, next) = (outer, dom[parent].next_sibling);
    }
    next
}

/// Enter in an empty item ends its list.
fn leave_list(dom: &mut Dom, host: NodeId, item: NodeId, list: NodeId) -> Boundary {
    lift_out(dom, item, list);
    let Some(outer) = dom[item].parent.filter(|&outer| !has_tag(dom, outer, LISTS)) else {
        return Boundary { node: item, offset: 0 };
    };
    let line = create(dom, host, Settings::of(dom[host].owner).separator());
    dom.insert(outer, line, Some(item));
    dom.remove(item);
    prop_open(dom, line);
    Boundary { node: line, offset: 0 }
}

/// What Backspace does where nothing is in front of the caret: an empty line loses its block.
pub fn reset_empty_line(dom: &mut Dom, host: NodeId, caret: Boundary) -> Option<Boundary> {
    let block = Some(block_of(dom, caret.node, host)).filter(|&block| block != host && is_blank(dom, block))?;
    if has_tag(dom, block, &["li"]) {
        return dom[block].parent.filter(|&list| list != host).map(|list| leave_list(dom, host, block, list));
    }
    let is_alone = is_blank(dom, host) && !has_tag(dom, block, &["td", "th"]);
    is_alone.then(|| {
        dom.replace_all(host, None);
        prop_open(dom, host);
        Boundary { node: host, offset: 0 }
    })
}

/// What Enter does.
pub fn start_paragraph(dom: &mut Dom, host: NodeId, caret: Boundary) -> Boundary {
    let block = block_of(dom, caret.node, host);
    let is_empty_item = block != host && has_tag(dom, block, &["li"]) && is_blank(dom, block);
    match dom[block].parent.filter(|&list| is_empty_item && list != host) {
        Some(list) => leave_list(dom, host, block, list),
        None => insert_paragraph(dom, host, caret),
    }
}

pub fn insert_paragraph(dom: &mut Dom, host: NodeId, caret: Boundary) -> Boundary {
    let (block, separator) = (block_of(dom, caret.node, host), Settings::of(dom[host].owner).separator());
    let is_format = |&id: &NodeId| has_tag(dom, id, FORMATTING_TAGS);
    let formats: Vec<NodeId> =
        dom.inclusive_ancestors(caret.node).take_while(|&id| id != block).filter(is_format).collect();
    let next = split_inlines(dom, block, caret);
    let tag = dom[block].html_tag().map_or("", |tag| &**tag);
    let (holds_lines, is_heading) =
        (block == host || matches!(tag, "td" | "th"), tag.len() == 2 && tag.starts_with('h'));
    let new = match holds_lines || is_heading && next.is_none() {
        true => create(dom, host, separator),
        false => dom.clone_node(block, dom[host].owner, false),
    };
    dom.set_attribute(new, local_name!("id"), None);
    if holds_lines {
        dom.insert(block, new, next);
        move_run(dom, next, true, new, None);
        if dom[new].previous_sibling.is_none_or(|last| is_block(dom, last) || is_break(dom, last)) {
            let first_line = create(dom, host, separator);
            dom.insert(block, first_line, Some(new));
            prop_open(dom, first_line);
        }
    } else {
        dom.insert(dom[block].parent.unwrap_or(host), new, dom[block].next_sibling);
        move_run(dom, next, false, new, None);
        prop_open(dom, block);
    }
    let edge = |dom: &Dom, id: Option<NodeId>, step: fn(&tine_dom::Node) -> Option<NodeId>| {
        std::iter::successors(id, |&id| step(&dom[id])).last()
    };
    let last = edge(dom, dom[new].previous_sibling, |node| node.last_child);
    last.inspect(|&node| balance_spaces(dom, Boundary { node, offset: dom[node].length() }, 0));
    edge(dom, Some(new), |node| node.first_child).inspect(|&node| balance_spaces(dom, Boundary { node, offset: 0 }, 0));
    if !prop_open(dom, new) {
        return Boundary { node: new, offset: 0 };
    }
    // An empty line goes on in the format of the one before.
    let innermost = formats.into_iter().rev().fold(new, |outer, format| {
        let copy = dom.clone_node(format, dom[host].owner, false);
        move_run(dom, dom[outer].first_child, false, copy, None);
        dom.append(outer, copy);
        copy
    });
    Boundary { node: innermost, offset: 0 }
}

/// Removes a node that holds nothing, with the ancestors that this empties, short of `limit`. Returns where it was.
pub fn prune(dom: &mut Dom, id: NodeId, limit: NodeId) -> Option<Boundary> {
    let top = dom.inclusive_ancestors(id).take_while(|&id| !dom.contains(id, limit) && is_empty(dom, id)).last()?;
    let place = before(dom, top);
    dom.remove(top);
    Some(place)
}

/// Removes what lies between two points, and leaves the nodes that hold them.
fn remove_between(dom: &mut Dom, start: Boundary, end: Boundary) {
    if start.node == end.node && dom[start.node].as_text().is_some() {
        return dom.replace_data(start.node, start.offset, end.offset - start.offset, "");
    }
    let node_after = |point: Boundary| {
        dom.child_at(point.node, point.offset).or_else(|| dom.next_after_subtree(dom[point.node].root, point.node))
    };
    let stop = if dom[end.node].as_text().is_some() { Some(end.node) } else { node_after(end) };
    let (mut doomed, mut next) = (Vec::new(), node_after(start));
    while let Some(id) = next.filter(|_| next != stop) {
        let is_whole = !dom.contains(id, end.node);
        doomed.extend(is_whole.then_some(id));
        next = if is_whole { dom.next_after_subtree(dom[id].root, id) } else { dom.next_in(dom[id].root, id) };
    }
    doomed.into_iter().for_each(|id| dom.remove(id));
    for (text, offset, count) in [(start.node, start.offset, u32::MAX), (end.node, 0, end.offset)] {
        if dom[text].as_text().is_some() && count > 0 && offset < dom[text].length() {
            dom.replace_data(text, offset, count, "");
        }
    }
}

/// Also joins what is left of the last line to the first.
pub fn delete(dom: &mut Dom, host: NodeId, start: Boundary, end: Boundary) -> Boundary {
    let [first, last] = [start, end].map(|point| block_of(dom, point.node, host));
    remove_between(dom, start, end);
    let is_cell = |id: NodeId| matches!(dom[id].html_tag(), Some(&local_name!("td") | &local_name!("th")));
    if first != last && !is_cell(first) && !is_cell(last) {
        let child_toward =
            |block: NodeId, id: NodeId| dom.inclusive_ancestors(id).find(|&id| dom[id].parent == Some(block));
        let next =
            child_toward(first, start.node).map_or(dom.child_at(first, start.offset), |own| dom[own].next_sibling);
        let moved = child_toward(last, start.node).map_or(dom[last].first_child, |passed| dom[passed].next_sibling);
        match moved.filter(|&only| is_break(dom, only) && dom[only].next_sibling.is_none()) {
            Some(placeholder) => dom.remove(placeholder),
            None => move_run(dom, moved, true, first, next),
        }
        prune(dom, last, first);
        let tail = std::iter::successors(Some(first), |&id| dom[id].last_child)
            .last()
            .filter(|&id| is_break(dom, id) && id != start.node);
        let is_spare = |&id: &NodeId| dom[id].previous_sibling.is_some_and(|before| !is_break(dom, before));
        tail.filter(is_spare).inspect(|&spare| dom.remove(spare));
    }
    if end.node != start.node && dom[end.node].is_connected() && !dom.contains(end.node, start.node) {
        prune(dom, end.node, first);
    }
    let caret = prune(dom, start.node, first).unwrap_or(start);
    if prop_open(dom, first) {
        return Boundary { node: first, offset: 0 };
    }
    balance_spaces(dom, in_text(dom, caret), 0);
    fit_placeholder(dom, host, caret)
}

/// A last line that is empty needs a `<br>` of its own.
fn fit_placeholder(dom: &mut Dom, host: NodeId, caret: Boundary) -> Boundary {
    if dom[caret.node].as_text().is_some() {
        return caret;
    }
    let (parent, next) = gap_at(dom, caret);
    let previous = next.map_or(dom[parent].last_child, |next| dom[next].previous_sibling);
    if previous.is_some_and(|last| is_break(dom, last) && ends_line(dom, last, host)) {
        let placeholder = create(dom, host, "br");
        dom.insert(parent, placeholder, next);
    }
    caret
}

/// Splits `wrapper` around its child that holds a node.
pub fn lift_out(dom: &mut Dom, id: NodeId, wrapper: NodeId) {
    let child = dom.inclusive_ancestors(id).find(|&id| dom[id].parent == Some(wrapper));
    let Some((child, outer)) = child.zip(dom[wrapper].parent) else { return };
    let rest = dom.clone_node(wrapper, dom[id].owner, false);
    move_run(dom, dom[child].next_sibling, false, rest, None);
    dom.insert(outer, rest, dom[wrapper].next_sibling);
    dom.insert(outer, child, Some(rest));
    for half in [wrapper, rest] {
        prune(dom, half, outer);
    }
}
