//! The content of an element as one string, in which a line break parts the blocks and U+FFFC stands for an object.

use style::computed_values::white_space_collapse::T as WhiteSpaceCollapse;
use style::values::specified::box_::DisplayOutside;
use tine_dom::text::{byte_offset, utf16_length};
use tine_dom::{Boundary, Dom};

use super::content_editable::state_of;
use crate::prelude::*;

/// A text node, an object, or the empty place before a `<br>`.
struct Piece {
    node: NodeId,
    start: usize,
    end: usize,
}

pub struct Linear {
    root: NodeId,
    pub text: String,
    pieces: Vec<Piece>,
}

pub fn is_block(dom: &Dom, id: NodeId) -> bool {
    let display = dom.style(id).map(|style| style.get_box().display);
    display.is_some_and(|display| !matches!(display.outside(), DisplayOutside::Inline | DisplayOutside::None))
}

/// The nearest block around a node, or else `root`.
pub fn block_of(dom: &Dom, id: NodeId, root: NodeId) -> NodeId {
    dom.inclusive_ancestors(id).find(|&id| id == root || is_block(dom, id)).unwrap_or(root)
}

pub fn collapses_spaces(dom: &Dom, id: NodeId) -> bool {
    let style = dom.inclusive_ancestors(id).find_map(|id| dom.style(id));
    style.is_none_or(|style| style.get_inherited_text().white_space_collapse == WhiteSpaceCollapse::Collapse)
}

pub fn is_object(dom: &Dom, id: NodeId) -> bool {
    let tag = dom[id].as_element().map_or("", |element| &element.name.local);
    state_of(dom, id) == "false"
        || matches!(tag, "img" | "input" | "textarea" | "select" | "hr" | "video" | "canvas" | "iframe" | "svg")
}

pub fn before(dom: &Dom, id: NodeId) -> Boundary {
    Boundary { node: dom[id].parent.unwrap_or(id), offset: dom.index_of(id) }
}

pub fn after(dom: &Dom, id: NodeId) -> Boundary {
    let before = before(dom, id);
    Boundary { offset: before.offset + 1, ..before }
}

impl Linear {
    /// Styles must be up to date.
    pub fn of(dom: &Dom, root: NodeId) -> Linear {
        let mut linear = Linear { root, text: String::new(), pieces: Vec::new() };
        let (mut next, mut starts_line) = (dom[root].first_child, true);
        let ends_line = |id: Option<NodeId>| id.is_none_or(|id| is_block(dom, id));
        while let Some(id) = next {
            let is_hidden = dom[id].is_element() && dom.style(id).is_none_or(|style| style.get_box().display.is_none());
            starts_line |= !is_hidden && is_block(dom, id);
            let is_break = dom[id].is_html(&local_name!("br"));
            let content = match dom[id].as_text() {
                _ if is_hidden => None,
                Some(text) if collapses_spaces(dom, id) => {
                    let is_edge = starts_line || ends_line(dom[id].next_sibling.or(dom[id].parent));
                    (!is_edge || !text.trim_ascii().is_empty()).then(|| text.replace('\n', " "))
                }
                Some(text) => Some(text.to_owned()),
                None if is_break => Some(String::new()),
                None => is_object(dom, id).then(|| "\u{fffc}".into()),
            };
            next = dom[id].first_child.filter(|_| !is_hidden && content.is_none());
            if let Some(content) = content {
                linear.text.extend((starts_line && !linear.pieces.is_empty()).then_some('\n'));
                linear.pieces.push(Piece {
                    node: id,
                    start: linear.text.len(),
                    end: linear.text.len() + content.len(),
                });
                linear.text += &content;
                starts_line = is_break;
            }
            for left in dom.inclusive_ancestors(id).take_while(|&left| left != root) {
                if next.is_some() {
                    break;
                }
                starts_line |= !(is_hidden && left == id) && is_block(dom, left);
                next = dom[left].next_sibling;
            }
        }
        linear
    }

    /// Where two pieces meet, the point is in the earlier one unless `is_downstream`.
    pub fn point_at(&self, dom: &Dom, offset: usize, is_downstream: bool) -> Boundary {
        let mut touching = self.pieces.iter().filter(|piece| (piece.start..=piece.end).contains(&offset));
        let inside = is_downstream.then(|| touching.clone().find(|piece| offset < piece.end)).flatten();
        let Some(piece) = inside.or_else(|| touching.next()) else { return Boundary { node: self.root, offset: 0 } };
        match dom[piece.node].as_text() {
            Some(_) => Boundary { node: piece.node, offset: utf16_length(&self.text[piece.start..offset]) },
            None if offset == piece.start => before(dom, piece.node),
            None => after(dom, piece.node),
        }
    }

    pub fn offset_of(&self, dom: &Dom, point: Boundary) -> usize {
        if let Some(piece) = self.pieces.iter().find(|piece| piece.node == point.node) {
            return piece.start + byte_offset(&self.text[piece.start..piece.end], point.offset);
        }
        let passed = self.pieces.partition_point(|piece| dom.boundary_order(before(dom, piece.node), point).is_lt());
        let block = block_of(dom, point.node, self.root);
        let continues = |last: &Piece| last.end > last.start && block_of(dom, last.node, self.root) == block;
        match (passed.checked_sub(1).map(|index| &self.pieces[index]), self.pieces.get(passed)) {
            (Some(last), Some(next)) if !continues(last) && dom.contains(block, next.node) => next.start,
            (last, _) => last.map_or(0, |last| last.end),
        }
    }
}
