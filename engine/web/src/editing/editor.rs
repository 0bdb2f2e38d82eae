//! One face for a text control and an editing host, and the events around each edit.

use std::ops::Range;

use tine_dom::Boundary;
use tine_dom::text::{byte_offset, utf16_length};

use super::content_editable::{host_of, state_of};
use super::linear::{Linear, is_block};
use super::rich_text;
use crate::dom::events::dispatch;
use crate::dom::{Selection, StaticRange};
use crate::html::drag_and_drop::DataTransfer;
use crate::html::forms::{InputType, TextControl, TextSelection};
use crate::html::microsyntax::normalize_newlines;
use crate::prelude::*;
use crate::ui_events::{InputEvent, InputEventInit, TextEvent, UIEventInit};

static IS_REPORTING_INPUT: Local<Cell<bool>> = Local::new(Cell::default);

/// Whether the `input` event of an edit is being dispatched.
pub fn is_reporting_input() -> bool {
    IS_REPORTING_INPUT.get().get()
}

pub enum Editor {
    Field(Gc<TextControl>),
    /// An editing host, or for selecting alone any element.
    Host(Gc<Element>),
}

/// An editor's text and selection at one moment. Offsets are in bytes.
pub struct View {
    linear: Option<Linear>,
    pub text: String,
    pub anchor: usize,
    pub focus: usize,
}

impl View {
    pub fn selected(&self) -> Range<usize> {
        self.anchor.min(self.focus)..self.anchor.max(self.focus)
    }

    pub fn offset_of(&self, point: Boundary) -> usize {
        self.linear
            .as_ref()
            .map_or_else(|| byte_offset(&self.text, point.offset), |linear| linear.offset_of(&dom(), point))
    }

    /// In an editing host, the ends of a range.
    pub fn points(&self, range: &Range<usize>) -> Option<[Boundary; 2]> {
        let linear = self.linear.as_ref()?;
        Some([linear.point_at(&dom(), range.start, !range.is_empty()), linear.point_at(&dom(), range.end, false)])
    }
}

/// What the events of an edit say about it.
#[derive(Clone, Default)]
pub struct Intent<'a> {
    /// As `InputEvent.inputType`.
    pub kind: &'a str,
    pub data: Option<&'a str>,
    pub transfer: Option<Gc<DataTransfer>>,
}

impl<'a> Intent<'a> {
    pub fn new(kind: &'a str, data: Option<&'a str>) -> Intent<'a> {
        Intent { kind, data, transfer: None }
    }
}

impl Editor {
    /// The one that takes the keys while an element has the focus.
    pub fn at(element: NodeId) -> Option<Editor> {
        let host =
            || native(host_of(&dom(), element)?).filter(|_| !node(element).is::<crate::html::forms::FormControl>());
        TextControl::of(element).map(Editor::Field).or_else(|| host().map(Editor::Host))
    }

    pub fn element(&self) -> Gc<Element> {
        match self {
            Editor::Field(field) => field.upcast(),
            Editor::Host(host) => host.clone(),
        }
    }

    pub fn is_multiline(&self) -> bool {
        !matches!(self, Editor::Field(field) if field.input_type().is_some())
    }

    pub fn is_mutable(&self) -> bool {
        match self {
            Editor::Field(field) => field.is_mutable(),
            Editor::Host(host) => host_of(&dom(), host.id).is_some(),
        }
    }

    pub fn is_rich(&self) -> bool {
        matches!(self, Editor::Host(host) if state_of(&dom(), host.id) != "plaintext-only")
    }

    pub fn view(&self) -> View {
        match self {
            Editor::Field(field) => {
                let (text, (anchor, focus)) = (field.text(), field.selection().anchor_and_focus());
                View { linear: None, anchor: byte_offset(&text, anchor), focus: byte_offset(&text, focus), text }
            }
            Editor::Host(host) => {
                crate::css::update_style(host.document().id);
                let (selection, dom) = (Selection::of(&host.document()), dom());
                let linear = Linear::of(&dom, host.id);
                let offset = |point: Option<Boundary>| point.map_or(0, |point| linear.offset_of(&dom, point));
                let (anchor, focus) = (offset(selection.anchor_point()), offset(selection.focus_point()));
                View { text: linear.text.clone(), linear: Some(linear), anchor, focus }
            }
        }
    }

    /// `None` while something is selected, or nothing can be typed.
    pub fn caret(&self) -> Option<Boundary> {
        let view = Some(self.view()).filter(|view| view.anchor == view.focus && self.is_mutable())?;
        let in_value = || Boundary { node: self.element().id, offset: utf16_length(&view.text[..view.focus]) };
        Some(view.points(&view.selected()).map_or_else(in_value, |[start, _]| start))
    }

    pub fn select(&self, view: &View, anchor: usize, focus: usize) {
        if let Editor::Field(field) = self {
            let selection =
                TextSelection::between(utf16_length(&view.text[..anchor]), utf16_length(&view.text[..focus]));
            if anchor == focus { _ = field.move_selection(selection) } else { field.select_range(selection) }
        } else if let Some([start, end]) = view.points(&(anchor.min(focus)..anchor.max(focus))) {
            let (anchor, focus) = if anchor <= focus { (start, end) } else { (end, start) };
            Selection::of(&self.element().document()).select(anchor, focus);
        }
    }

    fn fire(&self, kind: &str, intent: &Intent, ranges: Option<[Boundary; 2]>) -> bool {
        let (target, is_composing) = (self.element(), intent.kind == "insertCompositionText");
        let init = InputEventInit {
            base: UIEventInit::at(
                &target,
                EventInit { cancelable: kind == "beforeinput" && !is_composing, ..EventInit::ALL },
            ),
            data: Nullable(intent.data.map(Into::into)),
            input_type: intent.kind.into(),
            is_composing,
            data_transfer: Nullable(intent.transfer.clone()),
            target_ranges: ranges.map(|points| Gc::new(StaticRange::new(points))).into_iter().collect(),
        };
        dispatch(&target, &Gc::new(InputEvent::new(kind, init)))
    }

    /// Fires `beforeinput` for an edit of the user's, and returns whether it may go ahead.
    pub fn announce(&self, intent: &Intent, target: impl FnOnce(&View) -> Range<usize>) -> bool {
        let view = self.view();
        self.is_mutable() && self.fire("beforeinput", intent, view.points(&target(&view)))
    }

    pub fn report(&self, intent: &Intent) {
        let outer = IS_REPORTING_INPUT.get().replace(true);
        self.fire("input", intent, None);
        IS_REPORTING_INPUT.get().set(outer);
    }

    /// For Enter in a field of one line, where it inserts nothing.
    pub fn announce_line_break(&self) -> bool {
        !self.is_mutable() || self.announce(&Intent::new("insertLineBreak", None), View::selected)
    }

    /// Fires the legacy `textInput` event.
    pub fn announce_text(&self, text: &str) -> bool {
        let target = self.element();
        dispatch(&target, &Gc::new(TextEvent::new("textInput", UIEventInit::at(&target, EventInit::ALL), text)))
    }

    pub fn type_text(&self, text: &str) {
        let intent = Intent::new("insertText", Some(text));
        if self.announce(&intent, View::selected) && self.announce_text(text) {
            self.replace(View::selected, text, &intent);
        }
    }

    pub fn break_line(&self, is_soft: bool) {
        let intent = Intent::new(if is_soft || !self.is_rich() { "insertLineBreak" } else { "insertParagraph" }, None);
        if self.announce(&intent, View::selected) && self.announce_text("\n") {
            self.replace(View::selected, "\n", &intent);
        }
    }

    /// Puts text in the place of a range, and fires `input` if that changed anything.
    pub fn replace(&self, target: impl FnOnce(&View) -> Range<usize>, text: &str, intent: &Intent) {
        let (view, mut text) = (self.view(), normalize_newlines(text));
        let range = target(&view);
        if let Editor::Field(field) = self {
            text = admit(field, &view, &range, text);
        }
        if !self.is_mutable() || range.is_empty() && text.is_empty() {
            return;
        }
        let is_typing = !intent.kind.contains("From") && !intent.kind.contains("By");
        self.record(is_typing, || match self {
            Editor::Field(field) => {
                let before = [&view.text[..range.start], &text].concat();
                field.edit([&before, &view.text[range.end..]].concat(), TextSelection::caret(utf16_length(&before)));
            }
            Editor::Host(host) => self.edit_tree(&view, &range, |dom, mut caret| {
                let splits_blocks = intent.kind != "insertLineBreak"
                    && state_of(dom, host.id) != "plaintext-only"
                    && is_block(dom, host.id);
                for (index, line) in text.split('\n').enumerate() {
                    if index > 0 {
                        let insert =
                            if splits_blocks { rich_text::start_paragraph } else { rich_text::insert_line_break };
                        caret = insert(dom, host.id, caret);
                    }
                    if !line.is_empty() {
                        let place = if range.is_empty() { rich_text::outside_link(dom, host.id, caret) } else { caret };
                        caret = rich_text::insert_text(dom, host.id, place, line);
                    }
                }
                caret
            }),
        });
        if is_typing && !text.is_empty() && self.is_rich() {
            self.apply_typing_style(range.start, text == "\n");
        }
        self.report(&Intent { data: intent.data.map(|_| &*text), ..intent.clone() });
    }

    /// For Backspace at the very start. Returns whether it changed anything.
    pub(super) fn reset_empty_line(&self) -> bool {
        let (view, host) = (self.view(), self.element());
        let start = view.points(&(0..0)).filter(|_| view.selected() == (0..0) && self.is_rich() && self.is_mutable());
        let caret = start.and_then(|[start, _]| write(|dom| rich_text::reset_empty_line(dom, host.id, start)));
        caret.inspect(|&caret| Selection::of(&host.document()).select(caret, caret)).is_some()
    }

    /// Empties a range of an editing host, and lets `insert` fill it and place the caret.
    pub fn edit_tree(
        &self,
        view: &View,
        range: &Range<usize>,
        insert: impl FnOnce(&mut tine_dom::Dom, Boundary) -> Boundary,
    ) {
        let (host, Some([start, end])) = (self.element(), view.points(range)) else { return };
        let caret = write(|dom| {
            let caret = if range.is_empty() { start } else { rich_text::delete(dom, host.id, start, end) };
            insert(dom, caret)
        });
        let caret = Boundary { offset: caret.offset.min(dom()[caret.node].length()), ..caret };
        Selection::of(&host.document()).select(caret, caret);
    }
}

/// The part of some text that a field lets in.
fn admit(field: &TextControl, view: &View, replaced: &Range<usize>, mut text: String) -> String {
    if field.input_type().is_some() {
        text = text.trim_end_matches('\n').replace('\n', " ");
    }
    if field.input_type() == Some(InputType::Number) {
        text.retain(|c| c.is_ascii_digit() || ".eE+-".contains(c));
    }
    if let Some(limit) = field.length_limit(local_name!("maxlength")) {
        let room = limit.saturating_sub(utf16_length(&view.text) - utf16_length(&view.text[replaced.clone()]));
        let mut used = 0;
        text.retain(|c| {
            used += c.len_utf16() as u32;
            used <= room
        });
    }
    text
}
