//! Formats within a line. The markup that results is Chromium's.

use rustc_hash::FxHashSet;
use tine_dom::{Boundary, Dom};

use super::editor::{Editor, View};
use super::linear::is_block;
use super::rich_text::{create, gap_at, is_content, lift_out};
use super::settings::Settings;
use crate::dom::Selection;
use crate::dom::tree::has_tag;
use crate::prelude::*;

/// One that is either on or off.
#[derive(Clone, Copy)]
pub struct Format {
    pub input_type: &'static str,
    /// The elements that give it, of which the first is the one to make.
    tags: &'static [&'static str],
    /// The property and the value that give it.
    pub style: (&'static str, &'static str),
}

pub const BOLD: Format = Format { input_type: "formatBold", tags: &["b", "strong"], style: ("font-weight", "bold") };
pub const ITALIC: Format = Format { input_type: "formatItalic", tags: &["i", "em"], style: ("font-style", "italic") };
pub const UNDERLINE: Format =
    Format { input_type: "formatUnderline", tags: &["u"], style: ("text-decoration-line", "underline") };
pub const STRIKE: Format = Format {
    input_type: "formatStrikeThrough",
    tags: &["strike", "s"],
    style: ("text-decoration-line", "line-through"),
};
pub const SUBSCRIPT: Format =
    Format { input_type: "formatSubscript", tags: &["sub"], style: ("vertical-align", "sub") };
pub const SUPERSCRIPT: Format =
    Format { input_type: "formatSuperscript", tags: &["sup"], style: ("vertical-align", "super") };

#[rustfmt::skip]
pub const FORMATTING_TAGS: &[&str] = &[
    "acronym", "b", "bdo", "big", "cite", "code", "dfn", "em", "font", "i", "ins", "kbd", "nobr", "q", "s", "samp", "small",
    "span", "strike", "strong", "sub", "sup", "tt", "u", "var",
];

#[derive(Clone)]
pub enum InlineEdit {
    Toggle(Format),
    /// In an element, which may have an attribute.
    Wrap(&'static str, Option<(&'static str, String)>),
    Unwrap(&'static [&'static str]),
}

impl InlineEdit {
    pub fn style(property: &str, value: &str) -> InlineEdit {
        InlineEdit::Wrap("span", Some(("style", format!("{property}: {value};"))))
    }

    fn apply(&self, dom: &mut Dom, host: NodeId, texts: &[NodeId]) {
        match self {
            InlineEdit::Wrap(tag, attribute) => wrap(dom, host, texts, tag, attribute.as_ref()),
            InlineEdit::Unwrap(tags) => unwrap(dom, host, texts, |dom, id| has_tag(dom, id, tags)),
            InlineEdit::Toggle(format) => {
                let plain: Vec<NodeId> =
                    texts.iter().copied().filter(|&text| !format.covers(dom, host, text)).collect();
                match plain.is_empty() {
                    true => unwrap(dom, host, texts, |dom, id| format.is_given_by(dom, id)),
                    // A heading is bold by itself.
                    false if format.input_type == BOLD.input_type && plain.iter().all(|&text| is_bold(dom, text)) => {
                        InlineEdit::style("font-weight", "normal").apply(dom, host, &plain)
                    }
                    false if Settings::of(dom[host].owner).styles_with_css.get() => {
                        InlineEdit::style(format.style.0, format.style.1).apply(dom, host, &plain)
                    }
                    false => wrap(dom, host, &plain, format.tags[0], None),
                }
            }
        }
    }
}

fn is_bold(dom: &Dom, text: NodeId) -> bool {
    dom[text].parent.and_then(|parent| dom.style(parent)).is_some_and(|style| style.get_font().font_weight.is_bold())
}

/// The nearest node inside `host` that is or holds `id`, and passes a test.
pub fn closest(dom: &Dom, host: NodeId, id: NodeId, test: impl Fn(NodeId) -> bool) -> Option<NodeId> {
    dom.inclusive_ancestors(id).take_while(|&id| id != host).find(|&id| test(id))
}

impl Format {
    fn is_given_by(&self, dom: &Dom, id: NodeId) -> bool {
        let style = dom[id].attribute(&local_name!("style")).filter(|_| has_tag(dom, id, &["span"]));
        has_tag(dom, id, self.tags)
            || style.is_some_and(|style| style.contains(&format!("{}: {}", self.style.0, self.style.1)))
    }

    pub fn covers(&self, dom: &Dom, host: NodeId, id: NodeId) -> bool {
        closest(dom, host, id, |id| self.is_given_by(dom, id)).is_some()
    }
}

/// Splits text at both points, and returns the text nodes between them.
fn texts_between(dom: &mut Dom, [start, end]: [Boundary; 2]) -> Vec<NodeId> {
    let root = dom[start.node].root;
    let following = |dom: &mut Dom, point| {
        let (parent, next) = gap_at(dom, point);
        next.or_else(|| dom.next_after_subtree(root, parent))
    };
    let (stop, first) = (following(dom, end), following(dom, start));
    let selected = std::iter::successors(first, |&id| dom.next_in(root, id)).take_while(|&id| Some(id) != stop);
    let is_between_blocks = |id: NodeId| {
        dom[id].as_text().is_some_and(|text| text.trim_ascii().is_empty())
            && [dom[id].previous_sibling, dom[id].next_sibling].into_iter().flatten().any(|other| is_block(dom, other))
    };
    selected.filter(|&id| dom[id].as_text().is_some() && !is_between_blocks(id)).collect()
}

/// Makes as few elements as it can.
fn wrap(dom: &mut Dom, host: NodeId, texts: &[NodeId], tag: &str, attribute: Option<&(&'static str, String)>) {
    let (chosen, mut last): (FxHashSet<NodeId>, Option<NodeId>) = (texts.iter().copied().collect(), None);
    for &text in texts {
        if last.is_some_and(|wrapper| dom.contains(wrapper, text)) {
            continue;
        }
        let is_covered = |&id: &NodeId| {
            id != host
                && !is_block(dom, id)
                && dom.inclusive_descendants(id).all(|id| chosen.contains(&id) || !is_content(dom, id))
        };
        let top = dom.inclusive_ancestors(text).take_while(is_covered).last().unwrap_or(text);
        // An element that does the same job takes the new value.
        let own = attribute.filter(|(name, _)| *name != "style").and(closest(
            dom,
            dom[top].parent.unwrap_or(host),
            text,
            |id| has_tag(dom, id, &[tag]),
        ));
        let wrapper = own.or(last.filter(|_| dom[top].previous_sibling == last)).unwrap_or_else(|| {
            let wrapper = create(dom, host, tag);
            dom.insert(dom[top].parent.unwrap_or(host), wrapper, Some(top));
            wrapper
        });
        attribute.inspect(|(name, value)| dom.set_attribute(wrapper, *name, Some(value.clone())));
        if own.is_none() {
            dom.append(wrapper, top);
        }
        last = Some(wrapper);
    }
}

fn unwrap(dom: &mut Dom, host: NodeId, texts: &[NodeId], is_unwanted: impl Fn(&Dom, NodeId) -> bool) {
    for &text in texts {
        while let Some(wrapper) = closest(dom, host, text, |id| is_unwanted(dom, id)) {
            lift_out(dom, text, wrapper);
        }
    }
}

/// The edits that were asked for at a caret, which apply to what is typed there next.
#[derive(Native, Default)]
#[native(hidden)]
struct TypingStyle {
    offset: Cell<usize>,
    edits: RefCell<Vec<InlineEdit>>,
}

impl Editor {
    fn typing_style(&self, offset: usize) -> Gc<TypingStyle> {
        let style = self.element().attached("typing style", TypingStyle::default);
        if style.offset.replace(offset) != offset {
            style.edits.take();
        }
        style
    }

    /// Returns whether it changed the content, which it does not at a caret.
    pub(super) fn format(&self, edit: InlineEdit) -> bool {
        let view = self.view();
        if view.anchor == view.focus {
            self.typing_style(view.focus).edits.borrow_mut().push(edit);
            return false;
        }
        self.record(false, || self.format_range(&view, view.selected(), &[edit], false));
        true
    }

    fn format_range(&self, view: &View, range: std::ops::Range<usize>, edits: &[InlineEdit], collapses: bool) {
        let (host, Some(points)) = (self.element(), view.points(&range)) else { return };
        let texts = write(|dom| {
            let texts = texts_between(dom, points);
            edits.iter().for_each(|edit| edit.apply(dom, host.id, &texts));
            texts
        });
        if let Some((&first, &last)) = texts.first().zip(texts.last()) {
            let end = Boundary { node: last, offset: dom()[last].length() };
            Selection::of(&host.document())
                .select(if collapses { end } else { Boundary { node: first, offset: 0 } }, end);
        }
    }

    pub(super) fn forget_typing_style(&self) {
        self.typing_style(0).edits.take();
    }

    /// For the text that has just been typed from an offset on. A new line leaves the style to what follows.
    pub(super) fn apply_typing_style(&self, offset: usize, is_new_line: bool) {
        let style = self.typing_style(offset);
        if is_new_line {
            return style.offset.set(offset + 1);
        }
        let edits = style.edits.take();
        if !edits.is_empty() {
            let view = self.view();
            self.format_range(&view, offset.min(view.focus)..view.focus, &edits, true);
        }
    }

    /// Whether the next text typed would have the opposite of the format that is around the caret.
    pub(super) fn is_toggled(&self, view: &View, format: Format) -> bool {
        let is_own =
            |edit: &&InlineEdit| matches!(edit, InlineEdit::Toggle(own) if own.input_type == format.input_type);
        view.anchor == view.focus && self.typing_style(view.focus).edits.borrow().iter().filter(is_own).count() % 2 == 1
    }
}
