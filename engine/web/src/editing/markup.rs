//! Markup that enters and leaves editable content.

use tine_dom::{Boundary, Dom};

use super::blocks::{BLOCK_FORMATS, create_before};
use super::editor::{Editor, Intent};
use super::linear::{after, block_of, is_block};
use super::rich_text::{ends_line, gap_at, insert_paragraph, is_blank, is_break, move_run, split_inlines};
use crate::dom::ranges::common_ancestor;
use crate::dom::tree::has_tag;
use crate::dom::{Selection, parse_fragment};
use crate::prelude::*;

/// For nodes that have no style yet.
fn is_block_by_tag(dom: &Dom, id: NodeId) -> bool {
    has_tag(dom, id, BLOCK_FORMATS) || has_tag(dom, id, &["figure", "hr", "li", "ol", "table", "ul"])
}

/// Whether its content can join the line next to it.
fn is_paragraph(dom: &Dom, id: NodeId) -> bool {
    has_tag(dom, id, &["div", "p"])
        && dom[id].first_child.is_some()
        && !dom.children(id).any(|id| is_block_by_tag(dom, id))
}

/// Puts the children of a node in another place.
fn dissolve(dom: &mut Dom, id: NodeId, parent: NodeId, next: Option<NodeId>) {
    move_run(dom, dom[id].first_child, false, parent, next);
    dom.remove(id);
}

/// Makes every child a block.
fn wrap_loose_lines(dom: &mut Dom, fragment: NodeId) {
    let mut line = None;
    for id in dom.children(fragment).collect::<Vec<_>>() {
        if is_block_by_tag(dom, id) {
            line = None;
        } else if line.is_none() && dom[id].as_text().is_some_and(|text| text.trim_ascii().is_empty()) {
            dom.remove(id);
        } else {
            let line = *line.get_or_insert_with(|| create_before(dom, id, "div"));
            dom.append(line, id);
        }
    }
}

/// Blocks split the line, and the first and the last paragraph join its halves. Returns the caret.
pub fn insert_fragment(dom: &mut Dom, host: NodeId, caret: Boundary, fragment: NodeId) -> Boundary {
    let has_blocks = dom.children(fragment).any(|id| is_block_by_tag(dom, id));
    if has_blocks {
        wrap_loose_lines(dom, fragment);
    }
    let Some((first, last)) = dom[fragment].first_child.zip(dom[fragment].last_child) else { return caret };
    let leaf = std::iter::successors(Some(last), |&id| dom[id].last_child).last().unwrap_or(last);
    let block = block_of(dom, caret.node, host);
    let is_one_line = first == last && is_paragraph(dom, first) && !is_blank(dom, block);
    if !has_blocks || is_one_line {
        let (parent, next) = gap_at(dom, caret);
        if is_one_line {
            dissolve(dom, first, parent, next)
        } else {
            dom.insert(parent, fragment, next)
        }
        next.filter(|&next| is_break(dom, next) && ends_line(dom, next, host))
            .inspect(|&placeholder| dom.remove(placeholder));
    } else if block == host || has_tag(dom, block, &["li", "td", "th"]) {
        let next = split_inlines(dom, block, caret);
        dom.insert(block, fragment, next);
        let is_text_beside =
            |dom: &Dom, id: Option<NodeId>| id.is_some_and(|id| !is_block(dom, id) && !is_blank(dom, id));
        if is_paragraph(dom, first) && is_text_beside(dom, dom[first].previous_sibling) {
            dissolve(dom, first, block, Some(first));
        }
        match next {
            Some(placeholder) if is_break(dom, placeholder) => dom.remove(placeholder),
            _ if last != first && is_paragraph(dom, last) && is_text_beside(dom, next) => {
                move_run(dom, next, true, last, None)
            }
            _ => {}
        }
    } else {
        insert_paragraph(dom, host, caret);
        let rest = dom[block].next_sibling.expect("the second half");
        dom.insert(dom[rest].parent.unwrap_or(host), fragment, Some(rest));
        if is_blank(dom, block) {
            dom.remove(block);
        } else if is_paragraph(dom, first) {
            dissolve(dom, first, block, None);
        }
        if is_blank(dom, rest) {
            dom.remove(rest);
        } else if last != first && is_paragraph(dom, last) {
            dissolve(dom, last, rest, dom[rest].first_child);
        }
    }
    if dom[leaf].as_text().is_some() { Boundary { node: leaf, offset: dom[leaf].length() } } else { after(dom, leaf) }
}

/// Takes out what could run script or restyle the page.
fn sanitize(dom: &mut Dom, fragment: NodeId) {
    const DROPPED: &[&str] = &["base", "embed", "iframe", "link", "meta", "object", "script", "style", "title"];
    for id in dom.descendants(fragment).collect::<Vec<_>>() {
        let Some(element) = dom[id].as_element() else {
            dom[id].as_text().is_none().then(|| dom.remove(id));
            continue;
        };
        let is_code = |value: &str| Url::parse(value).is_ok_and(|url| url.scheme() == "javascript");
        let unsafe_ones = element
            .attributes
            .iter()
            .filter(|attribute| attribute.name.local.starts_with("on") || is_code(&attribute.value));
        let (names, is_dropped): (Vec<_>, _) =
            (unsafe_ones.map(|attribute| attribute.name.clone()).collect(), DROPPED.contains(&&*element.name.local));
        names.into_iter().for_each(|name| dom.set_attribute_ns(id, name, None));
        if is_dropped {
            dom.remove(id);
        }
    }
}

/// Parses markup from outside the page, in a document that loads and runs nothing.
fn parse_safely(markup: &str) -> NodeId {
    let body = write(|dom| {
        let document = dom.create_document(tine_dom::Document::blank("text/html"));
        dom.create_element(document, tine_dom::html_name("body"), Vec::new())
    });
    let fragment = tine_dom::html::parse_fragment(crate::dom::tree::dom_cell(), body, markup, false);
    write(|dom| sanitize(dom, fragment));
    fragment
}

fn serialize(fragment: NodeId) -> String {
    tine_dom::html::serialize_children(&dom(), fragment, &|_| false)
}

pub fn sanitized_markup(markup: &str) -> String {
    serialize(parse_safely(markup))
}

/// The selection, inside the inline elements that are around it.
pub fn selected_markup(document: &Gc<Document>) -> Option<String> {
    let range = Selection::of(document).range()?;
    let (fragment, common) = (range.clone_contents().ok()?, common_ancestor(&dom(), range.points()));
    crate::css::update_style(document.id);
    write(|dom| {
        let is_kept =
            |&id: &NodeId| !is_block(dom, id) && !super::is_editing_host(dom, id) || has_tag(dom, id, &["ol", "ul"]);
        let around = dom.inclusive_ancestors(common).filter(|&id| dom[id].is_element()).take_while(is_kept);
        for outer in around.collect::<Vec<_>>() {
            let copy = dom.clone_node(outer, document.id, false);
            move_run(dom, dom[fragment.id].first_child, false, copy, None);
            dom.append(fragment.id, copy);
        }
    });
    Some(serialize(fragment.id))
}

impl Editor {
    /// Puts markup in the place of an editing host's selection. That of the clipboard is not trusted.
    pub(super) fn insert_markup(&self, markup: &str, is_trusted: bool, intent: &Intent) {
        let host = self.element().id;
        let Ok(fragment) = (if is_trusted { parse_fragment(host, markup) } else { Ok(parse_safely(markup)) }) else {
            return;
        };
        self.record(false, || {
            let view = self.view();
            self.edit_tree(&view, &view.selected(), |dom, caret| insert_fragment(dom, host, caret, fragment));
        });
        self.report(intent);
    }
}
