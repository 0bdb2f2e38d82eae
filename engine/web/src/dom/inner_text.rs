//! <https://html.spec.whatwg.org/#the-innertext-idl-attribute>

use style::computed_values::visibility::T as Visibility;
use style::computed_values::white_space_collapse::T as WhiteSpace;
use style::properties::ComputedValues;
use style::values::specified::box_::{Display, DisplayOutside};
use style::values::specified::text::TextTransformCase;
use tine_dom::text::utf16_slice;
use tine_dom::{Boundary, Dom, NodeData, html_name};

use crate::css::update_style;
use crate::prelude::*;

/// Elements that are drawn without their children.
const REPLACED: [&str; 11] =
    ["audio", "canvas", "embed", "iframe", "img", "input", "meter", "object", "progress", "textarea", "video"];

/// Gathers text as lines would show it.
#[derive(Default)]
struct Collector {
    text: String,
    /// The line breaks that must come before any more text.
    breaks: usize,
    /// Whether the line has content, which a collapsible space may follow.
    is_mid_line: bool,
    has_space: bool,
}

impl Collector {
    fn push(&mut self, c: char) {
        let breaks = std::mem::take(&mut self.breaks);
        if !self.text.is_empty() {
            self.text.extend(std::iter::repeat_n('\n', breaks));
        }
        self.text.push(c);
    }

    /// Something that takes room in the line follows.
    fn continue_line(&mut self) {
        if std::mem::take(&mut self.has_space) {
            self.push(' ');
        }
        self.is_mid_line = true;
    }

    fn end_line(&mut self, breaks: usize) {
        (self.breaks, self.is_mid_line, self.has_space) = (self.breaks.max(breaks), false, false);
    }

    fn separate(&mut self, separator: char) {
        self.end_line(0);
        self.push(separator);
    }

    fn add_text(&mut self, text: &str, style: &ComputedValues) {
        let (spaces, case) = (style.clone_white_space_collapse(), style.clone_text_transform().case());
        let collapses = matches!(spaces, WhiteSpace::Collapse | WhiteSpace::PreserveBreaks);
        for c in text.chars() {
            if c == '\n' && spaces != WhiteSpace::Collapse {
                self.separate('\n');
            } else if collapses && matches!(c, ' ' | '\t' | '\n' | '\r') {
                self.has_space = self.is_mid_line;
            } else {
                self.continue_line();
                let is_in_word =
                    self.breaks == 0 && self.text.ends_with(|last: char| last.is_alphanumeric() || last == '\'');
                match case {
                    TextTransformCase::Uppercase => c.to_uppercase().for_each(|c| self.push(c)),
                    TextTransformCase::Capitalize if !is_in_word => c.to_uppercase().for_each(|c| self.push(c)),
                    TextTransformCase::Lowercase => c.to_lowercase().for_each(|c| self.push(c)),
                    _ => self.push(c),
                }
            }
        }
    }

    /// Passes the start or the end of an element's box.
    fn cross_edge(&mut self, dom: &Dom, id: NodeId, style: &ComputedValues, is_end: bool) {
        let (display, tag) = (style.clone_display(), dom[id].html_tag().map_or("", |tag| tag));
        let is_visible = style.clone_visibility() == Visibility::Visible;
        let displays = |id: NodeId, wanted| dom.style(id).is_some_and(|style| style.clone_display() == wanted);
        match display {
            Display::Contents => {}
            _ if tag == "br" && is_end && is_visible => self.separate('\n'),
            _ if tag == "br" => {}
            Display::TableCell
                if is_end && is_visible && dom.following_siblings(id).any(|id| displays(id, display)) =>
            {
                self.separate('\t');
            }
            Display::TableRow if is_end && is_visible => {
                let groups = dom[id]
                    .parent
                    .filter(|&group| !displays(group, Display::Table) && !displays(group, Display::InlineTable));
                let in_later_groups = groups
                    .into_iter()
                    .flat_map(|group| dom.following_siblings(group))
                    .flat_map(|group| dom.children(group));
                if dom.following_siblings(id).chain(in_later_groups).any(|id| displays(id, display)) {
                    self.separate('\n');
                }
            }
            _ if tag == "p" => self.end_line(if is_visible { 2 } else { 0 }),
            _ if matches!(tag, "option" | "optgroup") => self.end_line(is_visible.into()),
            _ if matches!(display.outside(), DisplayOutside::Block | DisplayOutside::TableCaption) => {
                self.end_line(is_visible.into())
            }
            _ if display.outside() == DisplayOutside::InternalTable => self.end_line(0),
            _ if display.is_inline_flow() && !REPLACED.contains(&tag) => {}
            _ if is_end => (self.is_mid_line, self.has_space) = (true, false),
            _ => {
                self.continue_line();
                self.end_line(0);
            }
        }
    }
}

fn shows_child(dom: &Dom, parent: NodeId, child: NodeId) -> bool {
    match dom[parent].as_element().map(|element| (&element.name.ns, &*element.name.local)) {
        Some((&ns!(html), "details")) => {
            dom[parent].attribute(&local_name!("open")).is_some() || dom[child].is_html(&local_name!("summary"))
        }
        Some((&ns!(html), "select" | "optgroup")) => dom[child].is_element(),
        Some((&ns!(html), tag)) => !REPLACED.contains(&tag),
        Some((&ns!(svg), tag)) => {
            dom[child].is_element() || matches!(tag, "text" | "tspan" | "textPath" | "a" | "foreignObject")
        }
        _ => true,
    }
}

/// The text that the children of `top` show, or that part of it which lies between two points.
pub fn rendered_text(top: NodeId, limits: Option<[Boundary; 2]>) -> String {
    update_style(Document::of(top).id);
    let (dom, mut collector) = (dom(), Collector::default());
    let within = limits.map(|points| {
        let above = points.into_iter().flat_map(|point| dom.inclusive_ancestors(point.node));
        dom.nodes_between(points).chain(above).collect::<rustc_hash::FxHashSet<_>>()
    });
    let mut pending = vec![(top, false)];
    while let Some((id, is_end)) = pending.pop() {
        if let Some(text) = dom[id].as_text() {
            let limit = |end: usize| {
                limits.map(|points| points[end]).filter(|point| point.node == id).map(|point| point.offset)
            };
            let style = dom.flat_parent(id).and_then(|parent| dom.style(parent));
            if let Some(style) = style.filter(|style| style.clone_visibility() == Visibility::Visible) {
                collector.is_mid_line |= limit(0).is_some_and(|offset| offset > 0);
                collector.add_text(
                    limits.map_or(text, |_| utf16_slice(text, limit(0).unwrap_or(0), limit(1).unwrap_or(u32::MAX))),
                    &style,
                );
                limit(1).filter(|&offset| offset < dom[id].length()).inspect(|_| collector.continue_line());
            }
            continue;
        }
        if id != top {
            let Some(style) = dom.style(id).filter(|style| !style.clone_display().is_none()) else { continue };
            collector.cross_edge(&dom, id, &style, is_end);
            pending.extend((!is_end).then_some((id, true)));
        }
        let last_first =
            std::iter::successors(dom[id].last_child.filter(|_| !is_end), |&child| dom[child].previous_sibling);
        let shown = last_first
            .filter(|child| shows_child(&dom, id, *child) && within.as_ref().is_none_or(|set| set.contains(child)));
        pending.extend(shown.map(|child| (child, false)));
    }
    collector.text
}

/// <https://html.spec.whatwg.org/#rendered-text-fragment>
fn text_fragment(dom: &mut Dom, document: NodeId, text: &str) -> NodeId {
    let fragment = dom.create_fragment(document);
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let line_break = (index > 0).then(|| dom.create_element(document, html_name(local_name!("br")), Vec::new()));
        let text = (!line.is_empty()).then(|| dom.create_text(document, line));
        line_break.into_iter().chain(text).for_each(|child| dom.append(fragment, child));
    }
    fragment
}

fn merge_with_next(dom: &mut Dom, id: NodeId) {
    let Some(next) = dom[id].next_sibling else { return };
    if let (NodeData::Text(_), NodeData::Text(tail)) = (&dom[id].data, &dom[next].data) {
        dom.replace_data(id, dom[id].length(), 0, &tail.clone());
        dom.remove(next);
    }
}

#[interface]
impl HTMLElement {
    #[get]
    pub fn inner_text(&self) -> String {
        update_style(self.document().id);
        let is_rendered = dom().style(self.id).is_some_and(|style| !style.clone_display().is_none());
        if is_rendered { rendered_text(self.id, None) } else { dom().descendant_text(self.id) }
    }

    #[set]
    fn set_inner_text(&self, text: NullAsEmpty) {
        crate::html::focus::before_emptying(self.id);
        write(|dom| {
            let fragment = text_fragment(dom, dom[self.id].owner, &text.0);
            dom.replace_all(self.id, Some(fragment));
        });
    }

    #[get]
    fn outer_text(&self) -> String {
        self.inner_text()
    }

    #[set]
    fn set_outer_text(&self, text: NullAsEmpty) -> Result<()> {
        let parent = dom()[self.id]
            .parent
            .ok_or_else(|| Throw::dom("NoModificationAllowedError", "The element has no parent."))?;
        try_write(|dom| {
            let (document, previous, next) =
                (dom[self.id].owner, dom[self.id].previous_sibling, dom[self.id].next_sibling);
            let added =
                if text.0.is_empty() { dom.create_text(document, "") } else { text_fragment(dom, document, &text.0) };
            dom.replace(parent, self.id, added)?;
            next.and_then(|next| dom[next].previous_sibling)
                .into_iter()
                .chain(previous)
                .for_each(|id| merge_with_next(dom, id));
            Ok(())
        })
    }
}
