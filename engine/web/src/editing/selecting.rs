//! How the pointer and the focus move the selection.

use tine_dom::Boundary;

use super::command::{self, Command};
use super::content_editable::host_of;
use super::editor::Editor;
use super::linear::{before, block_of};
use super::units::{self, Unit};
use crate::cssom_view;
use crate::dom::Selection;
use crate::dom::ranges::common_ancestor;
use crate::html::focus::{self, Cause};
use crate::html::forms::{FormControl, TextControl, TextSelection};
use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
struct PendingChange {
    is_queued: Cell<bool>,
}

/// <https://w3c.github.io/selection-api/#selectionchange-event>
pub fn queue_selection_change(field: &TextControl) {
    let (pending, target) = (field.attached("selectionchange", PendingChange::default), node(field.id));
    if let Some(window) = field.window().filter(|_| !pending.is_queued.replace(true)) {
        window.queue_task(move || {
            pending.is_queued.set(false);
            // From inside a shadow tree it would not reach the document.
            let is_hidden = dom().containing_shadow(target.id).is_some();
            Event::fire(
                &if is_hidden { target.document().upcast() } else { target },
                "selectionchange",
                EventInit::BUBBLES,
            );
        });
    }
}

/// A script that selects in editable content also gives it the focus, if its frame has the focus.
pub fn focus_selected_host(selection: &Selection) {
    let Some(host) = selection.range().and_then(|range| host_of(&dom(), common_ancestor(&dom(), range.points())))
    else {
        return;
    };
    if Document::of(host).frame().is_some_and(|frame| focus::focused_frame(&frame.page()).id == frame.id) {
        focus::focus_in_place(host, Cause::Script);
    }
}

pub fn place_selection_for_focus(element: NodeId, cause: Cause) {
    let selection = Selection::of(&Document::of(element));
    let is_inside = selection.anchor_point().is_some_and(|anchor| dom().contains(element, anchor.node));
    match Editor::at(element) {
        Some(Editor::Field(field)) => {
            // The document's selection cannot reach into a control, and waits in front of it.
            let place = before(&dom(), dom().retarget(element, Some(field.document().id)));
            selection.select(place, place);
            if cause == Cause::Keyboard && field.input_type().is_some() {
                field.select_range(TextSelection::between(0, u32::MAX));
            }
        }
        Some(editor) if !is_inside && editor.element().id == element => editor.select(&editor.view(), 0, 0),
        _ => {}
    }
}

#[interface]
impl Selection {
    /// <https://w3c.github.io/selection-api/#dom-selection-modify>
    fn modify(&self, alter: Option<String>, direction: Option<String>, granularity: Option<String>) -> Result<()> {
        let [alter, direction, granularity] =
            [alter, direction, granularity].map(|word| word.unwrap_or_default().to_ascii_lowercase());
        let unit = match granularity.as_str() {
            "character" => Unit::Character,
            "word" => Unit::Word,
            "line" => Unit::Line,
            "paragraph" => Unit::Paragraph,
            "lineboundary" => Unit::LineBoundary,
            "paragraphboundary" => Unit::ParagraphBoundary,
            "documentboundary" => Unit::All,
            "sentence" | "sentenceboundary" => {
                return Err(Throw::dom("NotSupportedError", "Moving by sentences is not supported."));
            }
            _ => return Ok(()),
        };
        let (is_forward, extends) = (matches!(&*direction, "forward" | "right"), alter == "extend");
        let is_valid = (is_forward || matches!(&*direction, "backward" | "left")) && (extends || alter == "move");
        let scope = self.focus_point().and_then(|focus| {
            let dom = dom();
            native::<Element>(host_of(&dom, focus.node).or_else(|| dom.body(dom[focus.node].owner))?)
        });
        if let Some(scope) = scope.filter(|_| is_valid) {
            command::run(&scope, Some(Editor::Host(scope.clone())), Command::Move { unit, is_forward, extends }, false);
        }
        Ok(())
    }
}

fn position_at(target: &Node, (x, y): (f64, f64)) -> Option<Boundary> {
    cssom_view::text_position_at(target.document().id, x as f32, y as f32)
        .map(|(node, offset)| Boundary { node, offset })
}

/// Text in buttons and the like, or under `user-select: none`, cannot be selected with the mouse.
fn is_selectable(target: &Node) -> bool {
    use style::values::computed::UserSelect;
    let dom = dom();
    let own = dom
        .flat_ancestors(target.id)
        .filter_map(|id| Some(dom.style(id)?.clone_user_select()))
        .find(|&value| value != UserSelect::Auto);
    host_of(&dom, target.id).is_some()
        || own != Some(UserSelect::None)
            && !dom
                .flat_ancestors(target.id)
                .any(|id| node(id).is::<FormControl>() && !dom[id].is_html(&local_name!("fieldset")))
}

/// What pressing the mouse at a point of a document's viewport selects.
pub fn select_at(target: &Gc<Node>, point: (f64, f64), clicks: i32, extends: bool) {
    let editor = Editor::at(target.id);
    if editor.is_none() && !is_selectable(target) {
        return;
    }
    if extends {
        return extend_selection_to(target, point);
    }
    let is_field = matches!(editor, Some(Editor::Field(_)));
    if !is_field && !Event::fire(target, "selectstart", EventInit { composed: false, ..EventInit::ALL }) {
        return;
    }
    let scope = editor.as_ref().map_or(target.id, |editor| editor.element().id);
    let position = position_at(target, point).filter(|position| dom().contains(scope, position.node));
    match editor {
        None if clicks < 2 => {
            let place = position.unwrap_or(Boundary { node: target.id, offset: 0 });
            Selection::of(&target.document()).select(place, place);
        }
        editor => {
            let block =
                || native(block_of(&dom(), target.id, dom()[target.id].root)).unwrap_or_else(|| target.upcast());
            let editor = editor.unwrap_or_else(|| Editor::Host(block()));
            let view = editor.view();
            let (start, end) = units::around(
                &view.text,
                position.map_or(view.text.len(), |position| view.offset_of(position)),
                clicks,
            );
            editor.select(&view, start, end);
        }
    }
}

/// What dragging to a point selects, after the mouse was pressed on a node.
pub fn extend_selection_to(pressed: &Gc<Node>, point: (f64, f64)) {
    let position = position_at(pressed, point);
    if let Some(editor) = Editor::at(pressed.id) {
        let scope = editor.element().id;
        let nearest = || {
            cssom_view::with_layout(scope, |layout, dom| layout.text_position(dom, scope, point.into()))
                .map(|(node, offset)| Boundary { node, offset })
        };
        if let Some(position) = position.filter(|position| dom().contains(scope, position.node)).or_else(nearest) {
            let view = editor.view();
            editor.select(&view, view.anchor, view.offset_of(position));
        }
    } else if let Some(position) = position.filter(|own| is_selectable(pressed) && dom()[own.node].as_text().is_some())
    {
        let selection = Selection::of(&pressed.document());
        selection.select(selection.anchor_point().unwrap_or(position), position);
    }
}
