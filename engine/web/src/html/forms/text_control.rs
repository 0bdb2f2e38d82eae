//! The text and selection of `<input>` and `<textarea>`: <https://html.spec.whatwg.org/#textFieldSelection>

use tine_dom::Content;
use tine_dom::text::{byte_offset, utf16_length};

use super::validity::Failures;
use super::{FormControl, HTMLInputElement, HTMLTextAreaElement, InputType, states};
use crate::html::focus;
use crate::html::microsyntax::{normalize_newlines, parse_integer};
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Direction {
    /// Also stands for "none", as on every platform but macOS.
    #[default]
    Forward,
    Backward,
}

/// In UTF-16 code units.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct TextSelection {
    pub start: u32,
    pub end: u32,
    pub direction: Direction,
}

impl TextSelection {
    pub fn caret(offset: u32) -> TextSelection {
        TextSelection::between(offset, offset)
    }

    pub fn between(anchor: u32, focus: u32) -> TextSelection {
        let direction = if focus < anchor { Direction::Backward } else { Direction::Forward };
        TextSelection { start: anchor.min(focus), end: anchor.max(focus), direction }
    }

    pub fn anchor_and_focus(self) -> (u32, u32) {
        if self.direction == Direction::Backward { (self.end, self.start) } else { (self.start, self.end) }
    }
}

#[derive(Enumeration, Clone, Copy)]
#[allow(dead_code, reason = "`as_str` is not needed")]
enum SelectionMode {
    Select,
    Start,
    End,
    Preserve,
}

#[derive(Native)]
#[native(transparent)]
pub struct TextControl {
    base: FormControl,
    /// What the control shows. After the user's edits it may not be a value that its type allows.
    pub(super) text: RefCell<String>,
    /// <https://html.spec.whatwg.org/#concept-fe-dirty>
    pub(super) is_dirty: Cell<bool>,
    pub(super) is_edited_by_user: Cell<bool>,
    /// The value before the edits for which no `change` event has been fired.
    committed: RefCell<Option<String>>,
    selection: Cell<TextSelection>,
    /// How often the selection has been set, also to what it was.
    pub selection_requests: Cell<u32>,
    has_queued_select: Cell<bool>,
}

impl TextControl {
    pub fn new(id: NodeId) -> TextControl {
        TextControl {
            base: FormControl::new(id),
            text: RefCell::default(),
            is_dirty: Cell::default(),
            is_edited_by_user: Cell::default(),
            committed: RefCell::default(),
            selection: Cell::default(),
            selection_requests: Cell::default(),
            has_queued_select: Cell::default(),
        }
    }

    /// The element, if it is one in which the user types free text.
    pub fn of(element: NodeId) -> Option<Gc<TextControl>> {
        native::<TextControl>(element).filter(|control| control.is_text_field())
    }

    /// `None` for a `<textarea>`.
    pub fn input_type(&self) -> Option<InputType> {
        let dom = dom();
        dom[self.id].is_html(&local_name!("input")).then(|| InputType::of(&dom, self.id))
    }

    fn is_text_field(&self) -> bool {
        self.input_type().is_none_or(InputType::is_text_field)
    }

    pub fn is_mutable(&self) -> bool {
        self.input_type().is_none_or(InputType::may_be_read_only)
            && !self.has(&local_name!("readonly"))
            && !self.is_disabled()
    }

    pub(super) fn shows_placeholder(&self) -> bool {
        self.text.borrow().is_empty() && self.has(&local_name!("placeholder")) && self.is_text_field()
    }

    pub fn text(&self) -> String {
        self.text.borrow().clone()
    }

    pub fn length(&self) -> u32 {
        utf16_length(&self.text.borrow())
    }

    pub fn selection(&self) -> TextSelection {
        self.selection.get()
    }

    pub fn current_value(&self) -> String {
        native::<HTMLInputElement>(self.id).map_or_else(|| self.text(), |input| input.value())
    }

    /// The number in `maxlength` or `minlength`, where that applies.
    pub fn length_limit(&self, name: LocalName) -> Option<u32> {
        let limit = parse_integer(dom()[self.id].attribute(&name)?)?;
        limit.try_into().ok().filter(|_| self.input_type().is_none_or(InputType::is_free_text))
    }

    pub(super) fn text_failures(&self) -> Failures {
        let mut failures = Failures::empty();
        let is_required = self.has(&local_name!("required")) && self.is_mutable();
        failures.set(Failures::VALUE_MISSING, is_required && self.current_value().is_empty());
        if self.is_edited_by_user.get() {
            let (length, limit) = (self.length(), |name| self.length_limit(name));
            failures.set(Failures::TOO_LONG, limit(local_name!("maxlength")).is_some_and(|max| length > max));
            failures.set(
                Failures::TOO_SHORT,
                limit(local_name!("minlength")).is_some_and(|min| (1..min).contains(&length)),
            );
        }
        failures
    }

    /// Shows new text, and keeps the selection within it.
    pub(super) fn show(&self, text: String) {
        let content = self.input_type().is_none_or(InputType::has_own_value).then(|| Content::Text(text.clone()));
        let (length, old) = (utf16_length(&text), self.selection.get());
        self.selection.set(TextSelection { start: old.start.min(length), end: old.end.min(length), ..old });
        self.text.replace(text);
        write(|dom| dom.set_content(self.id, content));
        states::refresh(self.id);
    }

    /// Takes a value from script, which has been sanitised.
    pub(super) fn assign(&self, text: String) {
        self.is_dirty.set(true);
        let was_edited = self.is_edited_by_user.replace(false);
        if *self.text.borrow() != text {
            // A script that reformats what the user types does not cost the user the `change` event.
            if !crate::editing::is_reporting_input() {
                self.forget_uncommitted();
            }
            self.show(text);
            self.move_selection(TextSelection::caret(self.length()));
        } else if was_edited {
            states::refresh(self.id);
        }
    }

    /// Goes back to following the default value.
    pub(super) fn forget_edits(&self) {
        self.is_dirty.set(false);
        self.is_edited_by_user.set(false);
        self.forget_uncommitted();
    }

    pub fn forget_uncommitted(&self) {
        self.committed.take();
    }

    /// The whole text with one part replaced.
    pub fn spliced(&self, start: u32, end: u32, replacement: &str) -> String {
        let text = self.text.borrow();
        [&text[..byte_offset(&text, start)], replacement, &text[byte_offset(&text, end)..]].concat()
    }

    /// Takes the result of an edit by the user.
    pub fn edit(&self, text: String, selection: TextSelection) {
        self.committed.borrow_mut().get_or_insert_with(|| self.current_value());
        self.is_dirty.set(true);
        self.is_edited_by_user.set(true);
        self.show(text);
        self.move_selection(selection);
    }

    /// Fires `change` if the user's edits have changed the value.
    pub fn commit(&self) {
        if self.committed.take().is_some_and(|before| before != self.current_value()) {
            self.fire_change();
        }
    }

    /// Returns whether that changed it.
    pub fn move_selection(&self, selection: TextSelection) -> bool {
        let end = selection.end.min(self.length());
        let selection = TextSelection { start: selection.start.min(end), end, ..selection };
        self.selection_requests.update(|count| count.wrapping_add(1));
        let has_changed = self.selection.replace(selection) != selection;
        if has_changed && self.is_text_field() {
            crate::editing::queue_selection_change(self);
        }
        has_changed
    }

    /// <https://html.spec.whatwg.org/#set-the-selection-range>
    pub fn select_range(&self, selection: TextSelection) {
        let Some(window) = self.move_selection(selection).then(|| self.window()).flatten() else { return };
        if !self.has_queued_select.replace(true) {
            let this: Gc<TextControl> = node(self.id).upcast();
            window.queue_task(move || {
                this.has_queued_select.set(false);
                Event::fire(&this, "select", EventInit::BUBBLES);
            });
        }
    }

    fn exposed_selection(&self) -> Option<TextSelection> {
        self.input_type().is_none_or(InputType::exposes_selection).then(|| self.selection())
    }

    fn require_selection(&self) -> Result<TextSelection> {
        self.exposed_selection().ok_or_else(|| {
            let kind = self.input_type().unwrap_or_default().as_str();
            Throw::dom("InvalidStateError", format!("The input element's type ('{kind}') does not support selection."))
        })
    }
}

#[interface(on(HTMLInputElement, HTMLTextAreaElement))]
impl TextControl {
    pub fn select(&self) {
        if self.is_text_field() {
            self.select_range(TextSelection::between(0, u32::MAX));
            // Chromium moves the focus too.
            focus::focus_in_place(self.id, focus::Cause::Script);
        }
    }

    #[get]
    fn selection_start(&self) -> Option<u32> {
        Some(self.exposed_selection()?.start)
    }

    #[set]
    fn set_selection_start(&self, start: u32) -> Result<()> {
        self.require_selection().map(|old| self.select_range(TextSelection { start, end: old.end.max(start), ..old }))
    }

    #[get]
    fn selection_end(&self) -> Option<u32> {
        Some(self.exposed_selection()?.end)
    }

    #[set]
    fn set_selection_end(&self, end: u32) -> Result<()> {
        self.require_selection().map(|old| self.select_range(TextSelection { end, ..old }))
    }

    #[get]
    fn selection_direction(&self) -> Option<Direction> {
        Some(self.exposed_selection()?.direction)
    }

    #[set]
    fn set_selection_direction(&self, direction: String) -> Result<()> {
        self.set_selection_range(self.selection().start, self.selection().end, Some(direction))
    }

    fn set_selection_range(&self, start: u32, end: u32, direction: Option<String>) -> Result<()> {
        let direction = direction.and_then(|name| Direction::parse(&name)).unwrap_or_default();
        self.require_selection().map(|_| self.select_range(TextSelection { start, end, direction }))
    }

    fn set_range_text(
        &self,
        text: &str,
        start: Option<u32>,
        end: Option<u32>,
        mode: Option<SelectionMode>,
    ) -> Result<()> {
        let old = self.require_selection()?;
        let (start, end) = start.zip(end).unwrap_or((old.start, old.end));
        if start > end {
            return Err(Throw::dom("IndexSizeError", format!("The start ({start}) is larger than the end ({end}).")));
        }
        let (start, end) = (start.min(self.length()), end.min(self.length()));
        let (spliced, new_end) = (self.spliced(start, end, text), start + utf16_length(text));
        self.is_dirty.set(true);
        self.show(
            native::<HTMLInputElement>(self.id).map_or(normalize_newlines(&spliced), |input| input.sanitize(&spliced)),
        );
        let follow = |offset: u32, inside| match offset {
            _ if offset > end => offset - end + new_end,
            _ if offset > start => inside,
            _ => offset,
        };
        self.select_range(match mode.unwrap_or(SelectionMode::Preserve) {
            SelectionMode::Select => TextSelection::between(start, new_end),
            SelectionMode::Start => TextSelection::caret(start),
            SelectionMode::End => TextSelection::caret(new_end),
            SelectionMode::Preserve => TextSelection::between(follow(old.start, start), follow(old.end, new_end)),
        });
        Ok(())
    }
}
