//! Makes the content of one container from the flat tree.

use style::selector_parser::PseudoElement;
use style::values::specified::box_::{DisplayInside, DisplayOutside};
use stylo_taffy::StyleFlags;
use tine_dom::{Dom, NodeFlags, NodeId, local_name};

use super::generated::{ListNumbers, PSEUDO_ELEMENTS};
use super::{BoxId, BoxTree, Kind, LayoutBox, Part, VIEWPORT, controls};
use crate::inline::{Lines, Source};
use crate::styles::{INITIAL, Style, StyleExt};

/// Layout recurses, so what lies deeper gets no box.
const MAX_DEPTH: usize = 200;

/// Gathers what a container holds, with its spans flattened.
pub(super) struct Collector<'a, 'tree> {
    pub tree: &'tree mut BoxTree,
    pub dom: &'a Dom,
    pub container: BoxId,
    pub sources: Vec<Source<'a>>,
    pub depth: usize,
    span: Option<BoxId>,
    numbers: ListNumbers,
    /// The style of the container's `::first-letter`, until there is something on its first line.
    first_letter: Option<Style>,
}

impl BoxTree {
    pub(super) fn rebuild(&mut self, dom: &Dom, id: BoxId, depth: usize) {
        self.release_children(id);
        let own = &mut self[id];
        (own.flags, own.is_snug) = (StyleFlags::empty(), false);
        // The root's and the body's are adjusted for their overflow.
        let is_outermost = matches!(dom[own.node].html_tag().map(|tag| &**tag), Some("html" | "body"));
        own.adjusted = super::without_container_type(&own.style).filter(|_| !is_outermost).map(Style::new);
        own.item_room = None;
        own.cache.clear();
        own.overflow.set(None);
        own.kind = container_kind(&own.style);
        let (sources, numbers) = (Vec::new(), ListNumbers::default());
        let mut collector =
            Collector { tree: self, dom, container: id, sources, depth, span: None, numbers, first_letter: None };
        if id == VIEWPORT {
            collector.add_top_level();
        } else if !collector.add_special() {
            collector.add_content(id);
        }
        let sources = collector.sources;
        self.arrange(id, sources);
        if matches!(self[id].kind, Kind::Flex | Kind::Grid) {
            let mut children = std::mem::take(&mut self[id].children);
            children.sort_by_key(|&child| self[child].style.get_position().order);
            self[id].children = children;
        }
        self.finish_control(dom, id);
        self.inherit_columns(dom, id);
    }

    pub(super) fn adopt(&mut self, parent: BoxId, child: BoxId) {
        self[child].parent = Some(parent);
        self[parent].children.push(child);
    }

    pub(super) fn add_anonymous(&mut self, parent: BoxId, kind: Kind) -> BoxId {
        let id = self.insert(LayoutBox::new(self[parent].node, Part::Anonymous, kind, INITIAL.clone()));
        self.adopt(parent, id);
        id
    }

    /// How deep in a table a source belongs: 1 in the table itself, 2 in a row group, 3 in a row, 4 in a cell.
    fn table_level(&self, source: &Source) -> u8 {
        let Source::Box(id) = *source else { return 4 };
        let display = self[id].style.get_box().display;
        match self[id].kind {
            Kind::RowGroup | Kind::Column => 1,
            Kind::Row => 2,
            Kind::Block if display.outside() == DisplayOutside::TableCaption => 1,
            Kind::Block if display.inside() == DisplayInside::TableCell => 3,
            _ => 4,
        }
    }

    /// Gives a box its children, inside the anonymous boxes that they need.
    fn arrange(&mut self, parent: BoxId, sources: Vec<Source>) {
        let (level, wrapper): (u8, fn() -> Kind) = match self[parent].kind {
            Kind::Table => (1, || Kind::RowGroup),
            Kind::RowGroup => (2, || Kind::Row),
            Kind::Row => (3, || Kind::Block),
            Kind::Column => (1, || Kind::Block),
            _ => return self.arrange_flow(parent, sources),
        };
        let mut misfits = Vec::new();
        for source in sources.into_iter().map(Some).chain([None]) {
            let fit = match source {
                Some(Source::Box(id)) if self.table_level(&Source::Box(id)) == level => Some(id),
                Some(source) => {
                    misfits.push(source);
                    continue;
                }
                None => None,
            };
            let run = std::mem::take(&mut misfits);
            if !run.iter().all(Source::is_blank) {
                let wrapper = self.add_anonymous(parent, wrapper());
                self.arrange(wrapper, run);
            }
            fit.into_iter().for_each(|id| self.adopt(parent, id));
        }
    }

    fn arrange_flow(&mut self, parent: BoxId, sources: Vec<Source>) {
        let has_items = matches!(self[parent].kind, Kind::Flex | Kind::Grid);
        let mut run: Vec<Source> = Vec::new();
        let mut sources = sources.into_iter().peekable();
        while let Some(source) = sources.next() {
            let is_table_part = self.table_level(&source) < 4;
            let block = match source {
                Source::Box(id) if has_items || is_table_part || self.is_block_level(id) => id,
                source => {
                    run.push(source);
                    continue;
                }
            };
            let spans: Vec<BoxId> = self.spans_from(self[block].span).collect();
            self.add_lines(parent, std::mem::take(&mut run), has_items);
            let block = if is_table_part {
                let mut parts = vec![source];
                parts.extend(std::iter::from_fn(|| {
                    sources.next_if(|next| next.is_blank() || self.table_level(next) < 4)
                }));
                let table = self.add_anonymous(parent, Kind::Table);
                self.arrange(table, parts);
                table
            } else {
                self.adopt(parent, block);
                block
            };
            for &span in spans.iter().rev() {
                self.add_host(span, block);
                run.push(Source::Resume(span));
            }
        }
        self.add_lines(parent, run, has_items);
    }

    fn is_block_level(&self, id: BoxId) -> bool {
        let style = &self[id].style;
        style.get_box().display.outside() != DisplayOutside::Inline && !style.is_out_of_flow() && !style.is_float()
    }

    fn add_host(&mut self, span: BoxId, host: BoxId) {
        if let Kind::Span(hosts) = &mut self[span].kind {
            hosts.push(host);
        }
    }

    fn add_lines(&mut self, parent: BoxId, run: Vec<Source>, drops_spaces: bool) {
        let needs_line = |source: &Source| match *source {
            Source::Box(id) => !self[id].style.is_out_of_flow() && !self[id].style.is_float(),
            Source::Text { owner, .. } if source.is_blank() => !drops_spaces && Lines::keeps_spaces(&self[owner].style),
            _ => true,
        };
        if !run.iter().any(needs_line) {
            let boxes = run.iter().filter_map(|source| if let Source::Box(id) = *source { Some(id) } else { None });
            return boxes.for_each(|id| self.adopt(parent, id));
        }
        let lines = Lines::new(self, self.styled(parent), &run);
        let host = self.add_anonymous(parent, Kind::Lines(Box::new(lines)));
        for source in run {
            match source {
                Source::Box(id) => self.adopt(host, id),
                Source::Open(span) | Source::Resume(span) => self.add_host(span, host),
                _ => {}
            }
        }
    }
}

/// An editing host keeps a line for its caret.
fn is_empty_editor(dom: &Dom, node: NodeId) -> bool {
    dom[node].attribute(&local_name!("contenteditable")).is_some_and(|value| !value.eq_ignore_ascii_case("false"))
        && dom.flat_children(node).all(|child| dom[child].as_text().is_some_and(|text| text.trim_ascii().is_empty()))
}

fn container_kind(style: &Style) -> Kind {
    match style.get_box().display.inside() {
        DisplayInside::Flex => Kind::Flex,
        DisplayInside::Grid => Kind::Grid,
        DisplayInside::Table => Kind::Table,
        DisplayInside::TableRowGroup | DisplayInside::TableHeaderGroup | DisplayInside::TableFooterGroup => {
            Kind::RowGroup
        }
        DisplayInside::TableRow => Kind::Row,
        DisplayInside::TableColumn | DisplayInside::TableColumnGroup => Kind::Column,
        _ => Kind::Block,
    }
}

impl Collector<'_, '_> {
    fn add_top_level(&mut self) {
        let (dom, document) = (self.dom, self.tree.document);
        dom.document_element(document).into_iter().for_each(|root| self.add_element(root));
        for &element in dom.document(document).top_layer() {
            if dom.get(element).is_some() && dom.style(element).is_some_and(|style| !style.get_box().display.is_none())
            {
                let backdrop = dom.resolved_style(element, Some(&PseudoElement::Backdrop));
                backdrop.into_iter().for_each(|style| self.add_box(element, Part::Backdrop, style));
                self.add_element(element);
            }
        }
    }

    /// Adds what is inside an element or a pseudo-element.
    fn add_content(&mut self, owner: BoxId) {
        let (dom, node) = (self.dom, self.tree[owner].node);
        match self.tree[owner].part {
            Part::Element => {}
            Part::Before | Part::After => return self.add_generated(owner),
            Part::FirstLetter => {
                let letter = self.tree.letter.take().map(|(node, text)| Source::Text {
                    owner,
                    node: Some(node),
                    text: text.into(),
                    skipped: 0,
                });
                return self.sources.extend(letter);
            }
            _ => return,
        }
        match dom[node].html_tag() {
            Some(&local_name!("br")) => return self.sources.push(Source::Break(owner)),
            Some(&local_name!("wbr")) => return self.add_text(owner, "\u{200b}".into()),
            Some(&local_name!("noscript")) if dom.document(node).is_scripted => return,
            _ => {}
        }
        let Some(styles) = dom.styles(node).filter(|styles| !styles.primary().hides_content()) else { return };
        let [before, after] = PSEUDO_ELEMENTS.map(|(part, pseudo)| {
            styles
                .pseudos
                .get(&pseudo)
                .filter(|style| !style.ineffective_content_property())
                .map(|style| (part, style.clone()))
        });
        if owner == self.container && matches!(self.tree[owner].kind, Kind::Block) {
            self.first_letter = styles.pseudos.get(&PseudoElement::FirstLetter).cloned();
        }
        self.add_marker(owner);
        before.into_iter().for_each(|(part, style)| self.add_box(node, part, style));
        if dom[node].is_html(&local_name!("details")) {
            self.add_details(owner);
        } else if is_empty_editor(dom, node) {
            self.add_text(owner, "\u{200b}".into());
        } else {
            dom.flat_children(node).for_each(|child| self.add_child(owner, child));
        }
        after.into_iter().for_each(|(part, style)| self.add_box(node, part, style));
    }

    pub fn add_child(&mut self, owner: BoxId, child: NodeId) {
        let dom = self.dom;
        if let Some(text) = dom[child].as_text() {
            dom[child].set(NodeFlags::RENDERED, true);
            let skipped = self.add_first_letter(child, text);
            self.sources.push(Source::Text { owner, node: Some(child), text: text[skipped..].into(), skipped });
        } else if dom[child].is_element() && !dom.document(child).top_layer().contains(&child) {
            self.add_element(child);
        }
    }

    /// Returns how many bytes of the text it takes: <https://drafts.csswg.org/css-pseudo/#first-letter-pattern>
    fn add_first_letter(&mut self, node: NodeId, text: &str) -> usize {
        let Some(style) = self.first_letter.take_if(|_| !text.trim_ascii().is_empty()) else { return 0 };
        let Some((start, letter)) = text.char_indices().find(|(_, own)| own.is_alphanumeric()) else { return 0 };
        let length = start + letter.len_utf8();
        self.tree.letter = Some((node, text[..length].into()));
        self.add_box(self.tree[self.container].node, Part::FirstLetter, style);
        if self.tree.letter.take().is_none() { length } else { 0 }
    }

    pub fn add_text(&mut self, owner: BoxId, text: String) {
        self.sources.push(Source::Text { owner, node: None, text: text.into(), skipped: 0 });
    }

    fn add_element(&mut self, element: NodeId) {
        self.dom.style(element).into_iter().for_each(|style| self.add_box(element, Part::Element, style));
    }

    pub fn add_box(&mut self, node: NodeId, part: Part, style: Style) {
        let display = style.get_box().display;
        let is_atomic = part == Part::Element && controls::is_atomic(self.dom, node);
        if display.is_none()
            || self.depth > MAX_DEPTH
            || (display.is_contents() && is_atomic && controls::is_replaced(self.dom, node))
        {
            return;
        }
        let is_span = (display.is_inline_flow() && !is_atomic) || self.dom[node].is_html(&local_name!("br"));
        let id = self.tree.by_node.get(&(node, part)).copied().unwrap_or_else(|| {
            let id = self.tree.insert(LayoutBox::new(node, part, Kind::Block, style.clone()));
            self.tree.by_node.insert((node, part), id);
            id
        });
        let marker =
            (part == Part::Element && display.is_list_item()).then(|| self.numbers.marker(self.dom, node, &style));
        let own = &mut self.tree[id];
        let marker = marker.flatten();
        own.is_stale |=
            part != Part::Element || own.is_transparent() || own.marker != marker || super::subgrid::is_subgrid(&style);
        (own.style, own.span, own.marker) = (style, self.span, marker);
        own.is_inert = self.dom[node].attribute(&local_name!("inert")).is_some();
        self.dom[node].set(NodeFlags::RENDERED, true);
        if !is_span && !display.is_contents() {
            self.tree.refresh(self.dom, id, self.depth + 1);
            self.first_letter.take_if(|_| !self.tree[id].style.is_out_of_flow() && !self.tree[id].style.is_float());
            return self.sources.push(Source::Box(id));
        }
        self.tree.release_children(id);
        self.tree[self.container].spans.push(id);
        let own = &mut self.tree[id];
        (own.parent, own.adjusted, own.is_stale, own.has_stale_descendant) = (Some(self.container), None, false, false);
        own.kind = if is_span { Kind::Span(Vec::new()) } else { Kind::Contents };
        let outer = self.span;
        if is_span {
            self.sources.push(Source::Open(id));
            self.span = Some(id);
        }
        self.depth += 1;
        self.add_content(id);
        self.depth -= 1;
        self.span = outer;
        self.sources.extend(is_span.then_some(Source::Close(id)));
    }
}
