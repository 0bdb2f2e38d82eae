//! <https://w3c.github.io/selection-api/>

use tine_dom::Boundary;

use super::{Range, StaticRange, checked_point, points_around};
use crate::dom::ShadowRoot;
use crate::editing::{self, Editor};
use crate::prelude::*;

#[derive(Native)]
pub struct Selection {
    document: Gc<Document>,
    range: RefCell<Option<Gc<Range>>>,
    is_backward: Cell<bool>,
    has_scheduled_event: Cell<bool>,
}

#[derive(Dictionary)]
struct GetComposedRangesOptions {
    shadow_roots: Vec<Gc<ShadowRoot>>,
}

impl Selection {
    /// As in Chromium, where a field's text is part of the document, and a password's is masked.
    fn text_in_focused_field(&self) -> Option<String> {
        let focused = crate::html::focus::focused(&self.document)?;
        let view = Editor::at(focused.id).filter(|editor| matches!(editor, Editor::Field(_)))?.view();
        let text = Some(&view.text[view.selected()]).filter(|text| !text.is_empty())?;
        let is_masked =
            focused.attribute(&local_name!("type")).is_some_and(|kind| kind.eq_ignore_ascii_case("password"));
        Some(if is_masked { "•".repeat(text.chars().count()) } else { text.into() })
    }

    pub fn of(document: &Gc<Document>) -> Gc<Selection> {
        let (range, is_backward, has_scheduled_event) = Default::default();
        document.attached("selection", || Selection {
            document: document.clone(),
            range,
            is_backward,
            has_scheduled_event,
        })
    }

    pub fn range(&self) -> Option<Gc<Range>> {
        self.range.borrow().clone()
    }

    pub fn anchor_point(&self) -> Option<Boundary> {
        Some(self.range()?.points()[usize::from(self.is_backward.get())])
    }

    pub fn focus_point(&self) -> Option<Boundary> {
        Some(self.range()?.points()[usize::from(!self.is_backward.get())])
    }

    /// Selects from one point to another, unless one is outside the document.
    pub fn select(&self, anchor: Boundary, focus: Boundary) {
        if self.holds(anchor.node) && self.holds(focus.node) {
            let anchor = if Some(dom()).is_some_and(|dom| dom[anchor.node].root == dom[focus.node].root) {
                anchor
            } else {
                focus
            };
            let is_backward = dom().boundary_order(anchor, focus).is_gt();
            self.replace(Some(Gc::new(Range::new(if is_backward { [focus, anchor] } else { [anchor, focus] }))));
            self.is_backward.set(is_backward);
        }
    }

    fn holds(&self, id: NodeId) -> bool {
        let dom = dom();
        dom[id].is_connected() && dom[id].owner == self.document.id
    }

    fn replace(&self, range: Option<Gc<Range>>) {
        let old = self.range.replace(range.clone());
        old.iter().for_each(|old| drop(old.selection.take()));
        range.iter().for_each(|range| drop(range.selection.replace(Some(Selection::of(&self.document)))));
        self.is_backward.set(false);
        if old.map(|old| old.points()) != range.map(|range| range.points()) {
            self.schedule_event();
        }
    }

    pub(super) fn range_changed(&self) {
        if self.range().is_some_and(|range| !self.holds(range.root())) {
            self.replace(None);
        }
        self.schedule_event();
    }

    fn schedule_event(&self) {
        let Some(window) = self.document.default_window().filter(|_| !self.has_scheduled_event.replace(true)) else {
            return;
        };
        let document = self.document.clone();
        window.queue_task(move || {
            Selection::of(&document).has_scheduled_event.set(false);
            Event::fire(&document, "selectionchange", EventInit::PLAIN);
        });
    }

    fn required_range(&self) -> Result<Gc<Range>> {
        self.range().ok_or_else(|| Throw::dom("InvalidStateError", "There is no selection."))
    }

    fn select_for_script(&self, anchor: Boundary, focus: Boundary) {
        self.select(anchor, focus);
        editing::focus_selected_host(self);
    }

    fn collapse_to(&self, end: usize) -> Result<()> {
        let point = self.required_range()?.points()[end];
        self.select_for_script(point, point);
        Ok(())
    }
}

#[interface]
impl Selection {
    #[get]
    fn anchor_node(&self) -> Option<Gc<Node>> {
        self.anchor_point().map(|point| node(point.node))
    }

    #[get]
    fn anchor_offset(&self) -> u32 {
        self.anchor_point().map_or(0, |point| point.offset)
    }

    #[get]
    fn focus_node(&self) -> Option<Gc<Node>> {
        self.focus_point().map(|point| node(point.node))
    }

    #[get]
    fn focus_offset(&self) -> u32 {
        self.focus_point().map_or(0, |point| point.offset)
    }

    #[get]
    pub fn is_collapsed(&self) -> bool {
        self.anchor_point() == self.focus_point()
    }

    #[get]
    fn range_count(&self) -> u32 {
        self.range().is_some().into()
    }

    #[get]
    fn r#type(&self) -> &str {
        self.range().map_or("None", |range| if range.is_collapsed() { "Caret" } else { "Range" })
    }

    #[get]
    fn direction(&self) -> &str {
        match (self.is_collapsed(), self.is_backward.get()) {
            (true, _) => "none",
            (_, true) => "backward",
            _ => "forward",
        }
    }

    fn get_range_at(&self, index: u32) -> Result<Gc<Range>> {
        self.range()
            .filter(|_| index == 0)
            .ok_or_else(|| Throw::dom("IndexSizeError", format!("{index} is not a valid index.")))
    }

    fn add_range(&self, range: Gc<Range>) {
        if self.range().is_none() && self.holds(range.root()) {
            self.replace(Some(range));
            editing::focus_selected_host(self);
        }
    }

    fn remove_range(&self, range: Gc<Range>) -> Result<()> {
        let own = self.range().filter(|own| *own == range);
        own.map(|_| self.replace(None)).ok_or_else(|| Throw::dom("NotFoundError", "Range not found."))
    }

    pub fn remove_all_ranges(&self) {
        self.replace(None);
    }

    fn empty(&self) {
        self.replace(None);
    }

    fn get_composed_ranges(&self, options: GetComposedRangesOptions) -> Vec<StaticRange> {
        let dom = dom();
        let is_listed =
            |root| options.shadow_roots.iter().any(|own| dom.shadow_including_ancestors(own.id).any(|id| id == root));
        let rescope = |mut point: Boundary, end: usize| {
            while let Some(root) = dom.containing_shadow(point.node).filter(|&root| !is_listed(root)) {
                point = points_around(&dom, dom.shadow(root).host).ok()?[end];
            }
            Some(point)
        };
        let points = self.range().map(|range| range.points());
        points
            .and_then(|[start, end]| Some(StaticRange::new([rescope(start, 0)?, rescope(end, 1)?])))
            .into_iter()
            .collect()
    }

    fn collapse(&self, container: Nullable<Gc<Node>>, offset: Option<u32>) -> Result<()> {
        match container.0 {
            Some(container) => {
                checked_point(&container, offset.unwrap_or(0)).map(|point| self.select_for_script(point, point))?
            }
            None => self.replace(None),
        }
        Ok(())
    }

    fn set_position(&self, container: Nullable<Gc<Node>>, offset: Option<u32>) -> Result<()> {
        self.collapse(container, offset)
    }

    fn collapse_to_start(&self) -> Result<()> {
        self.collapse_to(0)
    }

    fn collapse_to_end(&self) -> Result<()> {
        self.collapse_to(1)
    }

    fn extend(&self, container: Gc<Node>, offset: Option<u32>) -> Result<()> {
        if self.holds(container.id) {
            let anchor = self.required_range()?.points()[usize::from(self.is_backward.get())];
            self.select_for_script(anchor, checked_point(&container, offset.unwrap_or(0))?);
        }
        Ok(())
    }

    fn set_base_and_extent(
        &self,
        anchor: Gc<Node>,
        anchor_offset: u32,
        focus: Gc<Node>,
        focus_offset: u32,
    ) -> Result<()> {
        self.select_for_script(checked_point(&anchor, anchor_offset)?, checked_point(&focus, focus_offset)?);
        Ok(())
    }

    pub fn select_all_children(&self, parent: Gc<Node>) -> Result<()> {
        let count = dom()[parent.id].child_count;
        self.set_base_and_extent(parent.clone(), 0, parent, count)
    }

    fn delete_from_document(&self) -> Result<()> {
        self.range().map_or(Ok(()), |range| range.delete_contents())
    }

    fn contains_node(&self, target: Gc<Node>, allows_partial: Option<bool>) -> bool {
        let dom = dom();
        self.range().filter(|range| range.root() == dom[target.id].root).is_some_and(|range| {
            let [start, end] = range.points();
            let [first, last] = [0, dom[target.id].length()].map(|offset| Boundary { node: target.id, offset });
            let [first, last] = if allows_partial == Some(true) { [last, first] } else { [first, last] };
            dom.boundary_order(start, first).is_le() && dom.boundary_order(last, end).is_le()
        })
    }

    pub fn to_string(&self) -> String {
        if let Some(text) = self.text_in_focused_field() {
            return text;
        }
        let Some(points) = self.range().map(|range| range.points()) else { return String::new() };
        let common = super::contents::common_ancestor(&dom(), points);
        crate::dom::inner_text::rendered_text(common, Some(points))
    }
}

getters!(Selection, |selection| {
    baseNode: selection.anchor_node(),
    baseOffset: selection.anchor_offset(),
    extentNode: selection.focus_node(),
    extentOffset: selection.focus_offset(),
});

#[interface]
impl Document {
    fn get_selection(this: Gc<Self>) -> Option<Gc<Selection>> {
        this.frame().map(|_| Selection::of(&this))
    }
}

#[interface]
impl Window {
    fn get_selection(&self) -> Option<Gc<Selection>> {
        Document::get_selection(self.document())
    }
}

/// Chromium has this, and editors inside shadow trees look for it.
#[interface]
impl ShadowRoot {
    fn get_selection(&self) -> Option<Gc<Selection>> {
        Document::get_selection(self.document())
    }
}
