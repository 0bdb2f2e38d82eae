//! Formats of whole lines. The markup that results is Chromium's.

use tine_dom::{Boundary, Dom};

use super::editor::{Editor, View};
use super::inline::closest;
use super::linear::{block_of, is_block};
use super::rich_text::{create, is_break, is_empty, lift_out, move_run, prop_open, prune};
use crate::dom::tree::has_tag;
use crate::prelude::*;

#[rustfmt::skip]
pub const BLOCK_FORMATS: &[&str] = &[
    "address", "article", "aside", "blockquote", "dd", "div", "dl", "dt", "footer", "h1", "h2", "h3", "h4", "h5", "h6",
    "header", "hgroup", "main", "nav", "p", "pre", "section",
];
pub const LISTS: &[&str] = &["ol", "ul"];
const INDENT_STYLE: &str = "margin: 0 0 0 40px; border: none; padding: 0px;";

#[derive(Clone, Copy)]
pub enum BlockEdit {
    Format(&'static str),
    /// With the list's tag. It turns a list of that kind off.
    List(&'static str),
    Align(&'static str),
    Indent,
    Outdent,
}

/// The siblings that make a line, with the `<br>` that ends it.
struct Line(Vec<NodeId>);

impl Line {
    fn at(dom: &Dom, host: NodeId, point: Boundary) -> Option<Line> {
        let block = block_of(dom, point.node, host);
        let inside = dom.inclusive_ancestors(point.node).find(|&id| dom[id].parent == Some(block));
        let own = inside.or_else(|| dom.child_at(block, point.offset)).or(dom[block].last_child)?;
        let continues = |&id: &NodeId| !is_break(dom, id) && !is_block(dom, id);
        let first = std::iter::successors(dom[own].previous_sibling, |&id| dom[id].previous_sibling)
            .take_while(continues)
            .last();
        let run = std::iter::successors(first.or(Some(own)), |&id| dom[id].next_sibling.filter(|_| !is_break(dom, id)));
        Some(Line(run.take_while(|&id| !is_block(dom, id)).collect())).filter(|line| !line.0.is_empty())
    }

    fn parent(&self, dom: &Dom) -> NodeId {
        dom[self.0[0]].parent.expect("a line is in its host")
    }

    /// Its block, if that holds nothing else and may be moved or replaced.
    fn own_block(&self, dom: &Dom, host: NodeId) -> Option<NodeId> {
        let block = self.parent(dom);
        (block != host && dom[block].child_count as usize == self.0.len() && has_tag(dom, block, BLOCK_FORMATS))
            .then_some(block)
    }

    fn item(&self, dom: &Dom, host: NodeId) -> Option<NodeId> {
        closest(dom, host, self.0[0], |id| has_tag(dom, id, &["li"]) && dom[id].parent.is_some_and(|list| list != host))
    }

    fn move_into(&self, dom: &mut Dom, host: NodeId, target: NodeId) {
        let old = self.parent(dom);
        self.0.iter().for_each(|&id| dom.append(target, id));
        if let [_, .., last] = self.0[..]
            && is_break(dom, last)
        {
            dom.remove(last);
        }
        if !dom.contains(old, target) {
            prune(dom, old, host);
        }
    }
}

pub fn create_before(dom: &mut Dom, next: NodeId, tag: &str) -> NodeId {
    let element = create(dom, next, tag);
    dom.insert(dom[next].parent.expect("a node in its host"), element, Some(next));
    element
}

fn format(dom: &mut Dom, host: NodeId, lines: &[Line], tag: &str) {
    let Some(first) = lines.first() else { return };
    let block = create_before(dom, first.own_block(dom, host).unwrap_or(first.0[0]), tag);
    for line in lines {
        if dom[block].last_child.is_some_and(|last| !is_break(dom, last)) {
            let line_break = create(dom, host, "br");
            dom.append(block, line_break);
        }
        line.move_into(dom, host, block);
    }
}

/// Puts an item's content where the item is, which splits its list.
fn dissolve_item(dom: &mut Dom, item: NodeId) {
    let Some(list) = dom[item].parent else { return };
    lift_out(dom, item, list);
    let Some(outer) = dom[item].parent.filter(|&outer| !has_tag(dom, outer, LISTS)) else { return };
    if dom[item].next_sibling.is_some()
        && dom[item].last_child.is_some_and(|last| !is_break(dom, last) && !is_block(dom, last))
    {
        let line_break = create(dom, item, "br");
        dom.append(item, line_break);
    }
    move_run(dom, dom[item].first_child, false, outer, Some(item));
    dom.remove(item);
}

/// The list that ends just before a node, or else a new one there.
fn list_before(dom: &mut Dom, next: NodeId, tag: &str) -> NodeId {
    dom[next]
        .previous_sibling
        .filter(|&list| has_tag(dom, list, &[tag]))
        .unwrap_or_else(|| create_before(dom, next, tag))
}

fn toggle_list(dom: &mut Dom, host: NodeId, lines: &[Line], tag: &str) {
    let is_listed = |dom: &Dom, line: &Line| {
        line.item(dom, host).and_then(|item| dom[item].parent).is_some_and(|list| has_tag(dom, list, &[tag]))
    };
    if lines.iter().all(|line| is_listed(dom, line)) {
        return items_of(dom, host, lines).into_iter().for_each(|item| dissolve_item(dom, item));
    }
    let mut last_list = None;
    for line in lines {
        if let Some(item) = line.item(dom, host) {
            if !is_listed(dom, line) {
                lift_out(dom, item, dom[item].parent.unwrap_or(host));
                let list = list_before(dom, item, tag);
                dom.append(list, item);
            }
            last_list = dom[item].parent;
            continue;
        }
        let adjoining = line
            .own_block(dom, host)
            .and_then(|block| dom[block].previous_sibling)
            .filter(|&list| has_tag(dom, list, &[tag]));
        let list = *last_list.get_or_insert_with(|| adjoining.unwrap_or_else(|| list_before(dom, line.0[0], tag)));
        let item = create(dom, host, "li");
        dom.append(list, item);
        line.move_into(dom, host, item);
    }
}

fn items_of(dom: &Dom, host: NodeId, lines: &[Line]) -> Vec<NodeId> {
    let mut items: Vec<NodeId> = lines.iter().filter_map(|line| line.item(dom, host)).collect();
    items.dedup();
    items
}

fn align(dom: &mut Dom, host: NodeId, line: &Line, side: &str) {
    let block = line.own_block(dom, host).or(line.item(dom, host)).unwrap_or_else(|| {
        let block = create_before(dom, line.0[0], "div");
        line.move_into(dom, host, block);
        block
    });
    let old = dom[block].attribute(&local_name!("style")).unwrap_or_default().split(';').map(str::trim);
    let kept: String =
        old.filter(|part| !part.is_empty() && !part.starts_with("text-align")).flat_map(|part| [part, "; "]).collect();
    dom.set_attribute(block, local_name!("style"), Some(format!("{kept}text-align: {side};")));
}

fn indent(dom: &mut Dom, host: NodeId, lines: &[Line]) {
    for item in items_of(dom, host, lines) {
        let is_ordered = dom[item].parent.is_some_and(|list| has_tag(dom, list, &["ol"]));
        let inner = list_before(dom, item, if is_ordered { "ol" } else { "ul" });
        dom.append(inner, item);
    }
    let mut quote = None;
    for line in lines {
        if line.item(dom, host).is_some() {
            continue;
        }
        let block = line.own_block(dom, host);
        let start = block.unwrap_or(line.0[0]);
        let own = quote.filter(|_| block.is_some() && dom[start].previous_sibling == quote);
        let own = *quote.insert(own.unwrap_or_else(|| create_before(dom, start, "blockquote")));
        dom.set_attribute(own, local_name!("style"), Some(INDENT_STYLE.into()));
        if let Some(block) = block { dom.append(own, block) } else { line.move_into(dom, host, own) }
    }
}

fn outdent(dom: &mut Dom, host: NodeId, lines: &[Line]) {
    let is_quoted = |dom: &Dom, id: NodeId| {
        dom[id].parent.is_some_and(|quote| quote != host && has_tag(dom, quote, &["blockquote"]))
    };
    let loose = lines.iter().filter(|line| line.item(dom, host).is_none()).flat_map(|line| &line.0);
    let mut quoted: Vec<NodeId> = loose.filter_map(|&id| closest(dom, host, id, |id| is_quoted(dom, id))).collect();
    quoted.dedup();
    items_of(dom, host, lines).into_iter().for_each(|item| dissolve_item(dom, item));
    quoted.into_iter().for_each(|id| lift_out(dom, id, dom[id].parent.unwrap_or(host)));
}

/// Those that the selection touches, but for one at whose start it ends.
fn selected_lines(view: &View, host: NodeId) -> Vec<Line> {
    let range = view.selected();
    let inner = view.text[range.clone()].match_indices('\n').map(|(index, _)| range.start + index + 1);
    let starts = std::iter::once(range.start).chain(inner.filter(|&start| start < range.end));
    let mut lines: Vec<Line> =
        starts.filter_map(|start| Line::at(&dom(), host, view.points(&(start..start))?[0])).collect();
    lines.dedup_by_key(|line| line.0[0]);
    lines
}

impl Editor {
    pub(super) fn format_lines(&self, edit: BlockEdit) {
        let host = self.element().id;
        self.record(false, || {
            if is_empty(&dom(), host) {
                write(|dom| prop_open(dom, host));
            }
            let view = self.view();
            let lines = selected_lines(&view, host);
            write(|dom| match edit {
                BlockEdit::Format(tag) => format(dom, host, &lines, tag),
                BlockEdit::List(tag) => toggle_list(dom, host, &lines, tag),
                BlockEdit::Align(side) => lines.iter().for_each(|line| align(dom, host, line, side)),
                BlockEdit::Indent => indent(dom, host, &lines),
                BlockEdit::Outdent => outdent(dom, host, &lines),
            });
            let new = self.view();
            self.select(&new, new.text.floor_char_boundary(view.anchor), new.text.floor_char_boundary(view.focus));
        });
    }
}
