//! <https://html.spec.whatwg.org/#focus>
//!
//! Every page counts as having the system's focus. Within a page one frame has it, and the documents above that frame
//! have its `<iframe>` as their focused element.

mod areas;
mod autofocus;
mod members;
mod removal;
mod sequential;

use std::rc::Weak;

pub use areas::{delegate_in, is_focusable, is_inert, is_rendered};
pub use removal::{before_emptying, before_removing};
pub use sequential::advance;
use tine_dom::ElementState;

use super::forms::{HTMLSelectElement, TextControl};
use super::rendering::{RenderingStep, Stage};
use crate::browser::{Frame, Page};
use crate::dom::events::dispatch;
use crate::dom::tree::{ChangeListener, Phase};
use crate::input::StateChain;
use crate::prelude::*;
use crate::ui_events::{FocusEvent, FocusEventInit, UIEventInit};
use crate::{cssom_view, editing};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Script,
    Pointer,
    Keyboard,
}

#[derive(Native, Default)]
#[native(hidden)]
struct DocumentFocus {
    element: RefCell<Option<Gc<Element>>>,
    within: StateChain,
    /// <https://html.spec.whatwg.org/#sequential-focus-navigation-starting-point>
    starting_point: RefCell<Option<Gc<Node>>>,
}

#[derive(Default)]
struct PageFocus {
    frame: RefCell<Weak<Frame>>,
    /// The user last used the pointer, and so needs no focus ring.
    is_pointing: Cell<bool>,
}

const KEY: &str = "focus";

fn state_of(document: &Document) -> Gc<DocumentFocus> {
    document.attached(KEY, DocumentFocus::default)
}

/// The document's focused element, which may be inside a shadow tree.
pub fn focused(document: &Document) -> Option<Gc<Element>> {
    document.attachment::<DocumentFocus>(KEY)?.element.borrow().clone()
}

pub fn focused_frame(page: &Page) -> Rc<Frame> {
    let frame = page.state.get::<PageFocus>().frame.borrow().upgrade();
    frame.filter(|frame| frame.window().is_active()).unwrap_or_else(|| page.main_frame.clone())
}

fn fire(target: &Gc<Element>, kind: &str, related: Option<&Gc<Element>>) {
    let base = EventInit { bubbles: matches!(kind, "focusin" | "focusout"), cancelable: false, composed: true };
    let init =
        FocusEventInit { base: UIEventInit::at(target, base), related_target: Nullable(related.map(Gc::upcast)) };
    dispatch(target, &Gc::new(FocusEvent::new(kind, init)));
}

impl DocumentFocus {
    /// Changes the focused element and its states, without events.
    fn replace(&self, new: Option<Gc<Element>>) -> Option<Gc<Element>> {
        let old = self.element.replace(new.clone());
        for (element, is_on) in [(&old, false), (&new, true)] {
            let Some(element) = element.as_ref().filter(|element| Frame::held_by(element.id).is_none()) else {
                continue;
            };
            write(|dom| {
                let host_of = |&id: &NodeId| dom.containing_shadow(id).map(|root| dom.shadow(root).host);
                let hosts: Vec<NodeId> = std::iter::successors(Some(element.id), host_of).collect();
                hosts.into_iter().for_each(|id| dom.set_state(id, ElementState::FOCUS, is_on));
                dom.set_state(element.id, ElementState::FOCUSRING, false);
            });
        }
        self.within.move_to(new.map(|element| element.id), ElementState::FOCUS_WITHIN);
        old
    }

    fn holds(&self, element: Option<&Gc<Element>>) -> bool {
        self.element.borrow().as_ref() == element
    }

    /// Takes the focus from its element. Returns false if a listener has put it somewhere else.
    fn release(&self, next: Option<&Gc<Element>>) -> bool {
        let Some(old) = self.replace(None).filter(|old| Frame::held_by(old.id).is_none()) else { return true };
        self.starting_point.replace(Some(old.upcast()));
        crate::input::leave(&old);
        old.cast::<TextControl>().inspect(|control| control.commit());
        for kind in ["blur", "focusout"] {
            fire(&old, kind, next.filter(|_| self.holds(None)));
        }
        self.holds(None)
    }
}

fn show_ring(element: NodeId, is_shown: bool) {
    write(|dom| dom.set_state(element, ElementState::FOCUSRING, is_shown));
}

/// Notes whether the user's latest input came from the pointer or from the keyboard.
pub fn note_input(page: &Page, is_pointer: bool) {
    page.state.get::<PageFocus>().is_pointing.set(is_pointer);
    if !is_pointer && let Some(element) = focused(&focused_frame(page).document()) {
        show_ring(element.id, true);
    }
}

pub fn focus_frame(frame: &Rc<Frame>) {
    let (page, old) = (frame.page(), focused_frame(&frame.page()));
    if old.id == frame.id {
        return;
    }
    page.state.get::<PageFocus>().frame.replace(Rc::downgrade(frame));
    state_of(&old.document()).release(None);
    for above in std::iter::successors(old.parent(), |frame| frame.parent()) {
        state_of(&above.document()).replace(None);
    }
    for owner in std::iter::successors(frame.owner(), |owner| owner.document().frame()?.owner()) {
        state_of(&owner.document()).replace(Some(owner));
    }
    Event::fire(&old.window(), "blur", EventInit::PLAIN);
    Event::fire(&frame.window(), "focus", EventInit::PLAIN);
}

/// Gives the focus to a focusable element of a document, or with `None` to the document itself.
fn move_focus(document: &Document, new: Option<NodeId>, cause: Cause) {
    let Some(frame) = document.frame() else { return };
    if let Some(inner) = new.and_then(Frame::held_by) {
        return focus_frame(&inner);
    }
    focus_frame(&frame);
    let (state, new) = (state_of(document), new.and_then(native::<Element>));
    let old = focused(document);
    if old == new || !state.release(new.as_ref()) {
        return;
    }
    // The listeners may have removed it.
    let Some(new) = new.filter(|new| old.is_none() || is_focusable(new.id)) else { return };
    state.replace(Some(new.clone()));
    let takes_keys = editing::Editor::at(new.id).is_some() || new.is::<HTMLSelectElement>();
    show_ring(new.id, takes_keys || !frame.page().state.get::<PageFocus>().is_pointing.get());
    editing::place_selection_for_focus(new.id, cause);
    for kind in ["focus", "focusin"] {
        if state.holds(Some(&new)) {
            fire(&new, kind, old.as_ref());
        }
    }
}

/// <https://html.spec.whatwg.org/#focusing-steps>. Returns the element that took the focus.
pub fn focus_in_place(element: NodeId, cause: Cause) -> Option<NodeId> {
    let area = areas::area_for(element)?;
    move_focus(&Document::of(area), Some(area), cause);
    Some(area)
}

/// As `focus()` does: also scrolls to the element.
pub fn focus(element: NodeId) {
    focus_in_place(element, Cause::Script).into_iter().for_each(cssom_view::scroll_into_view_if_needed);
}

pub fn blur(document: &Document) {
    state_of(document).release(None);
}

/// What pressing the mouse on a node does.
pub fn focus_at(target: NodeId) {
    let (document, ancestors) = (Document::of(target), dom().flat_ancestors(target).collect::<Vec<_>>());
    let area =
        ancestors.into_iter().filter_map(areas::area_for).find(|&area| areas::is_focusable_by_markup(&dom(), area));
    move_focus(&document, area, Cause::Pointer);
    state_of(&document).starting_point.replace(Some(node(target)));
}

/// An element that leaves the tree with the focus still on it loses that without events.
fn forget_removed(changes: &[tine_dom::Change]) {
    for change in changes {
        if let tine_dom::Change::Disconnected(id) = *change
            && crate::dom::tree::has_state(&dom(), id, ElementState::FOCUS_WITHIN)
        {
            let state = state_of(&state_owner(id));
            let still_there = state.within.nodes().into_iter().find(|ancestor| dom()[ancestor.id].is_connected());
            let old = state.replace(None);
            old.and_then(|old| old.cast::<TextControl>()).inspect(|control| control.forget_uncommitted());
            state.starting_point.replace(still_there);
        }
    }
}

/// The document whose focus an element had, even if it has just been adopted by another.
fn state_owner(element: NodeId) -> Gc<Document> {
    let frames = crate::browser::pages().into_iter().flat_map(|page| page.frames());
    let mut documents = frames.map(|frame| frame.document());
    documents.find(|document| state_of(document).within.contains(element)).unwrap_or_else(|| Document::of(element))
}

submit!(ChangeListener { phase: Phase::Update, listen: forget_removed });

/// `moveBefore` keeps the focus, but under other ancestors.
fn follow_moved(changes: &[tine_dom::Change]) {
    for change in changes {
        if let tine_dom::Change::Moved(id) = *change
            && crate::dom::tree::has_state(&dom(), id, ElementState::FOCUS)
        {
            let document = Document::of(id);
            state_of(&document)
                .within
                .move_to(focused(&document).map(|element| element.id), ElementState::FOCUS_WITHIN);
        }
    }
}

submit!(ChangeListener { phase: Phase::Update, listen: follow_moved });

/// <https://html.spec.whatwg.org/#focus-fixup-rule>
fn fix_up(window: &Gc<Window>) {
    if focused(&window.document()).is_some_and(|element| !is_focusable(element.id)) {
        blur(&window.document());
    }
}

submit!(RenderingStep { stage: Stage::FocusFixup, run: fix_up });
