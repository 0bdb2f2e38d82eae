//! How a `<select>` answers the mouse and the keyboard. Its popup takes keys, but is not drawn.

use tine_dom::ElementState;

use super::keyboard::Key;
use super::{Modifiers, synthetic};
use crate::dom::tree::has_state;
use crate::event_loop::clock;
use crate::html::forms::states::is_disabled;
use crate::html::forms::{HTMLSelectElement, select_of};
use crate::prelude::*;

const TYPE_AHEAD_MS: f64 = 1000.0;
/// How far Page Up and Page Down go, in an open popup and otherwise.
const POPUP_PAGE: usize = 19;
const PAGE: usize = 3;

#[derive(Native, Default)]
#[native(hidden)]
struct Cursor {
    /// The option that keys move from, in an open popup or a list box of several choices.
    active: RefCell<Option<Gc<Node>>>,
    /// Where a range that Shift selects starts.
    anchor: RefCell<Option<Gc<Node>>>,
    prefix: RefCell<String>,
    last_key_time: Cell<f64>,
}

pub struct SelectControl {
    select: Gc<HTMLSelectElement>,
    cursor: Gc<Cursor>,
}

impl SelectControl {
    /// For the element or one of its options.
    pub fn of(element: NodeId) -> Option<SelectControl> {
        let is_option = dom()[element].is_html(&local_name!("option"));
        let id = if is_option { select_of(&dom(), element)? } else { element };
        let select = native::<HTMLSelectElement>(id).filter(|select| !select.is_disabled())?;
        Some(SelectControl { cursor: select.attached("cursor", Cursor::default), select })
    }

    pub fn is_open(&self) -> bool {
        has_state(&dom(), self.select.id, ElementState::OPEN)
    }

    fn open(&self) {
        self.cursor.active.take();
        write(|dom| dom.set_state(self.select.id, ElementState::OPEN, true));
    }

    /// Closing in any way chooses the highlighted option.
    pub fn close(&self) {
        if self.is_open() {
            write(|dom| dom.set_state(self.select.id, ElementState::OPEN, false));
            self.cursor
                .active
                .take()
                .filter(|option| self.select.list().contains(&option.id))
                .inspect(|option| self.choose(&[option.id]));
        }
    }

    fn choose(&self, options: &[NodeId]) {
        if self.select.chosen() != options {
            self.select.choose(options);
            self.select.fire_input_and_change();
        }
    }

    fn active(&self) -> Option<NodeId> {
        let own = self.cursor.active.borrow().as_ref().map(|option| option.id);
        own.filter(|_| self.is_open() || self.select.is_multiple()).or_else(|| self.select.chosen().pop())
    }

    /// Makes an option the active one, and chooses what the modifiers say.
    fn pick(&self, option: NodeId, modifiers: Modifiers) {
        let (options, chosen) = (self.select.list(), self.select.chosen());
        self.cursor.active.replace(Some(node(option)));
        let modifiers = if self.select.is_multiple() { modifiers } else { Modifiers::empty() };
        let anchor = self.cursor.anchor.take().map(|anchor| anchor.id).or(chosen.first().copied());
        let anchor = anchor.filter(|_| modifiers.contains(Modifiers::SHIFT)).unwrap_or(option);
        self.cursor.anchor.replace(Some(node(anchor)));
        let [from, to] = [anchor, option].map(|end| options.iter().position(|&other| other == end).unwrap_or(0));
        let is_picked = |&(index, other): &(usize, NodeId)| match modifiers.contains(Modifiers::CONTROL) {
            true => chosen.contains(&other) != (other == option),
            false => (from.min(to)..=from.max(to)).contains(&index) && !is_disabled(&dom(), other),
        };
        if !self.is_open() {
            self.choose(&options.iter().copied().enumerate().filter(is_picked).map(|pair| pair.1).collect::<Vec<_>>());
        }
    }

    pub fn press(&self, target: NodeId, modifiers: Modifiers) {
        match self.select.is_drop_down() {
            true if self.is_open() => self.close(),
            true => self.open(),
            false if target != self.select.id && !is_disabled(&dom(), target) => self.pick(target, modifiers),
            false => {}
        }
    }

    /// The enabled option that is so many options from the active one, or the last before that.
    fn neighbour(&self, distance: usize, is_forward: bool) -> Option<NodeId> {
        let (mut options, active) = (self.select.list(), self.active());
        if !is_forward {
            options.reverse();
        }
        let ahead = &options[options.iter().position(|&id| Some(id) == active).map_or(0, |index| index + 1)..];
        let (near, far) = ahead.split_at(distance.saturating_sub(1).min(ahead.len()));
        far.iter().chain(near.iter().rev()).copied().find(|&id| !is_disabled(&dom(), id))
    }

    pub fn key_down(&self, key: &Key) -> bool {
        let (name, is_drop_down) = (key.key.as_str(), self.select.is_drop_down());
        let [alt, control] = [Modifiers::ALT, Modifiers::CONTROL].map(|flag| key.modifiers.contains(flag));
        let page = if self.is_open() { POPUP_PAGE } else { PAGE };
        let next = match name {
            _ if is_drop_down && (name == "F4" || alt && matches!(name, "ArrowDown" | "ArrowUp")) => {
                self.press(self.select.id, Modifiers::empty());
                return true;
            }
            _ if alt || key.modifiers.contains(Modifiers::META) || control && !self.select.is_multiple() => {
                return false;
            }
            "a" if control => {
                self.choose(&self.select.list().into_iter().filter(|&id| !is_disabled(&dom(), id)).collect::<Vec<_>>());
                return true;
            }
            " " if control => {
                self.active().inspect(|&active| self.pick(active, Modifiers::CONTROL));
                return true;
            }
            "ArrowDown" | "ArrowUp" => self.neighbour(1, name == "ArrowDown"),
            "ArrowRight" | "ArrowLeft" if is_drop_down && !self.is_open() => self.neighbour(1, name == "ArrowRight"),
            "PageDown" | "PageUp" => self.neighbour(page, name == "PageDown"),
            "End" | "Home" => self.neighbour(usize::MAX, name == "End"),
            _ => return false,
        };
        match next {
            Some(next) if control => drop(self.cursor.active.replace(Some(node(next)))),
            Some(next) => self.pick(next, key.modifiers),
            None => {}
        }
        true
    }

    pub fn key_press(&self, key: &Key, is_enter: bool) {
        let is_searching = clock::running() - self.cursor.last_key_time.get() <= TYPE_AHEAD_MS
            && !self.cursor.prefix.borrow().is_empty();
        match self.select.is_drop_down() {
            true if is_enter || key.text == " " && !is_searching => self.open(),
            false if is_enter => _ = self.select.form().inspect(|form| form.submit_implicitly()),
            _ => self.type_ahead(key.text.to_lowercase(), is_searching),
        }
    }

    /// For a key while the popup is open, which the page does not hear of.
    pub fn key_in_popup(&self, key: &Key) {
        match key.key.as_str() {
            "Escape" => self.close(),
            "Enter" | "Tab" => {
                self.close();
                synthetic::click(self.select.id, None);
            }
            _ if self.key_down(key) || key.text.is_empty() => {}
            _ => self.key_press(key, false),
        }
    }

    fn type_ahead(&self, text: String, is_searching: bool) {
        self.cursor.last_key_time.set(clock::running());
        // One letter, however often it is typed, steps through the options that start with it.
        let steps = !is_searching || *self.cursor.prefix.borrow() == text;
        let prefix = if steps { text } else { self.cursor.prefix.take() + &text };
        let (options, active) = (self.select.list(), self.active());
        let start = options.iter().position(|&id| Some(id) == active).map_or(0, |index| index + usize::from(steps));
        let is_match = |&id: &NodeId| {
            !is_disabled(&dom(), id) && HTMLSelectElement::label_of(id).to_lowercase().starts_with(&prefix)
        };
        let found = options.iter().copied().cycle().skip(start).take(options.len()).find(is_match);
        self.cursor.prefix.replace(prefix);
        found.inspect(|&found| self.pick(found, Modifiers::empty()));
    }
}
