//! Text that an input method has not yet confirmed: <https://w3c.github.io/uievents/#events-compositionevents>

use std::ops::Range;

use tine_dom::text::byte_offset;

use super::editor::{Editor, Intent, View};
use crate::dom::events::dispatch;
use crate::prelude::*;
use crate::ui_events::{CompositionEvent, CompositionEventInit, UIEventInit};

#[derive(Native, Default)]
#[native(hidden)]
struct Composition {
    /// Where it starts, and its text.
    current: RefCell<Option<(usize, String)>>,
}

const KEY: &str = "composition";

fn fire(target: &Gc<Element>, kind: &str, data: &str) {
    let init = CompositionEventInit { base: UIEventInit::at(target, EventInit::ALL), data: data.into() };
    dispatch(target, &Gc::new(CompositionEvent::new(kind, init)));
}

pub fn is_composing(element: &Element) -> bool {
    element.attachment::<Composition>(KEY).is_some_and(|composition| composition.current.borrow().is_some())
}

/// Leaves the text as it stands.
pub fn finish_composition(element: &Gc<Element>) {
    let current = element.attachment::<Composition>(KEY).and_then(|composition| composition.current.take());
    current.inspect(|(_, text)| fire(element, "compositionend", text));
}

impl Editor {
    /// Shows a new state of the composition. `selected` counts UTF-16 units of `text`, and `replaced` those of the content.
    pub fn compose(&self, text: &str, selected: Range<u32>, replaced: Option<Range<u32>>) {
        if text.is_empty() {
            return self.confirm_composition(text);
        }
        if !is_composing(&self.element()) && self.is_mutable() {
            let view = self.view();
            replaced.inspect(|part| {
                self.select(&view, byte_offset(&view.text, part.start), byte_offset(&view.text, part.end))
            });
            let view = self.view();
            fire(&self.element(), "compositionstart", &view.text[view.selected()]);
        }
        let Some(start) = self.update_composition(text, false) else { return };
        let view = self.view();
        let [anchor, focus] =
            [selected.start, selected.end].map(|units| view.text.floor_char_boundary(start + byte_offset(text, units)));
        if (anchor, focus) != (view.anchor, view.focus) {
            self.select(&view, anchor, focus);
        }
    }

    /// Ends a composition with its final text.
    pub fn confirm_composition(&self, text: &str) {
        if is_composing(&self.element()) {
            self.update_composition(text, true);
            finish_composition(&self.element());
        }
    }

    /// Returns where the text starts.
    fn update_composition(&self, text: &str, is_final: bool) -> Option<usize> {
        let (element, intent) = (self.element(), Intent::new("insertCompositionText", Some(text)));
        let composition = self.is_mutable().then(|| element.attached(KEY, Composition::default))?;
        let old = composition.current.borrow().clone();
        // A script may have changed the content, in which case the selection says where the text goes.
        let target = |view: &View| {
            let range = old.as_ref().map(|(start, old)| (*start..start + old.len(), old));
            let is_intact =
                |(range, old): &(Range<usize>, &String)| view.text.get(range.clone()).is_some_and(|now| now == *old);
            range.filter(is_intact).map_or_else(|| view.selected(), |(range, _)| range)
        };
        fire(&element, "compositionupdate", text);
        self.announce(&intent, target);
        if is_final {
            self.announce_text(text);
        }
        let start = target(&self.view()).start;
        composition.current.replace(Some((start, text.into())));
        self.replace(target, text, &intent);
        Some(start)
    }
}
