//! <https://w3c.github.io/pointerevents/#mapping-for-devices-that-support-hover>

use tine_dom::{Change, ElementState};

use super::capture::Capture;
use super::pointer::{MOUSE_ID, Pointer};
use super::{Modifiers, StateChain, boundaries, controls, drag};
use crate::browser::Page;
use crate::dom::events::dispatch;
use crate::dom::tree::{ChangeListener, Phase};
use crate::html::elements::{dialog, hyperlink};
use crate::html::forms::TextControl;
use crate::html::rendering::hold_frames;
use crate::html::rendering::{RenderingStep, Stage};
use crate::html::{focus, popover};
use crate::prelude::*;
use crate::ui_events::{WheelEvent, WheelEventInit};
use crate::{cssom_view, editing};

/// In the order of `MouseEvent.button`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Button {
    Left,
    Middle,
    Right,
    Back,
    Forward,
}

impl Button {
    /// Its bit in `MouseEvent.buttons`.
    fn bit(self) -> u16 {
        [1, 4, 2, 8, 16][self as usize]
    }
}

/// Where the mouse is, in CSS pixels of the main frame's viewport, and which keys are held.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub x: f64,
    pub y: f64,
    pub modifiers: Modifiers,
}

struct Press {
    target: Gc<Node>,
    /// The popover that the press keeps open.
    popover: Option<NodeId>,
    /// No listener has cancelled it.
    has_default_action: bool,
    /// The pointer at the press, until it has moved far enough to drag.
    origin: Option<Pointer>,
}

#[derive(Default)]
struct Mouse {
    /// `None` until the mouse has been over the page.
    pointer: Cell<Option<Pointer>>,
    /// The documents that it is over, outermost first.
    documents: RefCell<Vec<Gc<Document>>>,
    press: RefCell<Option<Press>>,
    active: StateChain,
    /// Cancelling `pointerdown` silences the mouse events until all buttons are up.
    is_silenced: Cell<bool>,
}

/// What was last pressed, until it leaves the tree. Chromium fires no click after that, even if it has come back.
static PRESSED_IN_PLACE: Local<Cell<Option<NodeId>>> = Local::new(Cell::default);

fn forget_removed(changes: &[Change]) {
    let has_left = |pressed| changes.iter().any(|change| matches!(*change, Change::Disconnected(id) if id == pressed));
    PRESSED_IN_PLACE.get().update(|pressed| pressed.filter(|&pressed| !has_left(pressed)));
}

submit!(ChangeListener { phase: Phase::Observe, listen: forget_removed });

impl Mouse {
    fn advance(&self, to: Position, button: Option<Button>, change: impl FnOnce(u16) -> u16) -> Pointer {
        let (old, point) = (self.pointer.get(), (to.x, to.y));
        let movement = old.map_or((0.0, 0.0), |old| (point.0 - old.point.0, point.1 - old.point.1));
        let buttons = change(old.map_or(0, |old| old.buttons));
        let pointer = Pointer { id: MOUSE_ID, point, movement, buttons, modifiers: to.modifiers, ..Default::default() };
        self.pointer.set(Some(pointer));
        Pointer { button: button.map(|button| button as i16), ..pointer }
    }

    /// Finds the target of the pointer's next event, and fires what has to come before that event.
    fn aim(&self, page: &Page, pointer: &Pointer) -> Option<Gc<Node>> {
        let capture = page.state.get::<Capture>();
        // A drag stays with the frame in which it began.
        let held_frame = self.press.borrow().as_ref().and_then(|press| press.target.document().frame());
        let innermost = || pointer.elements_from(held_frame.as_ref().unwrap_or(&page.main_frame)).pop();
        let target = capture.next_target().or_else(innermost);
        let owner = |inner: &Gc<Node>| Some(inner.document().frame()?.owner()?.upcast());
        let targets: Vec<Gc<Node>> = std::iter::successors(target.clone(), owner).collect();
        let documents: Vec<Gc<Document>> = targets.iter().rev().map(|target| target.document()).collect();
        capture.settle(pointer, || {
            let left =
                self.documents.replace(documents.clone()).into_iter().rev().filter(|old| !documents.contains(old));
            let left = left.filter(|document| document.frame().is_some());
            left.for_each(|document| boundaries::cross(&document, None, pointer, &["pointer", "mouse"]));
            for target in targets.iter().rev() {
                boundaries::cross(&target.document(), Some(target), pointer, &["pointer", "mouse"]);
            }
        });
        target
    }

    /// Fires a pointer event and then its mouse event, and returns whether neither was cancelled.
    fn fire_pair(&self, pointer: &Pointer, target: &Gc<Node>, pointer_kind: &str, mouse_kind: &str) -> bool {
        let ancestors: Vec<Gc<Node>> = dom().flat_ancestors(target.id).map(node).collect();
        if !pointer.fire(target, pointer_kind, None) && pointer_kind == "pointerdown" {
            self.is_silenced.set(true);
        }
        let target = ancestors.iter().find(|ancestor| dom()[ancestor.id].is_connected()).unwrap_or(target);
        !self.is_silenced.get() && pointer.fire(target, mouse_kind, None)
    }

    fn end_press(&self) -> Option<Press> {
        self.active.move_to(None, ElementState::ACTIVE);
        self.press.take()
    }
}

/// Returns whether a drag and drop has begun, which takes the pointer from the page.
fn start_drag(page: &Page, mouse: &Mouse, pressed: &Gc<Node>, pointer: &Pointer) -> bool {
    const THRESHOLD: f64 = 4.0;
    let is_far = |from: &mut Pointer| {
        (from.point.0 - pointer.point.0).abs().max((from.point.1 - pointer.point.1).abs()) >= THRESHOLD
    };
    let origin = mouse.press.borrow_mut().as_mut().and_then(|press| press.origin.take_if(is_far));
    let has_begun = origin.is_some_and(|origin| drag::start(page, pressed, &origin));
    if has_begun {
        let pointer = Pointer { buttons: 0, ..*pointer };
        pointer.fire(pressed, "pointercancel", None);
        page.state.get::<Capture>().release(&pointer);
        mouse.end_press();
        mouse.pointer.take();
    }
    has_begun
}

pub fn move_to(page: &Page, to: Position) {
    hold_frames(0.0);
    if let Some(payload) = drag::current(page) {
        return drag::move_to(page, to, &payload);
    }
    let mouse = page.state.get::<Mouse>();
    let pointer = mouse.advance(to, None, |buttons| buttons);
    let Some(target) = mouse.aim(page, &pointer) else { return };
    mouse.fire_pair(&pointer, &target, "pointermove", "mousemove");
    let pressed =
        mouse.press.borrow().as_ref().filter(|press| press.has_default_action).map(|press| press.target.clone());
    if let Some(pressed) = pressed.filter(|_| pointer.buttons == Button::Left.bit()) {
        let point = pointer.point_in(&pressed.document());
        if !controls::drag(&pressed, point) && !start_drag(page, &mouse, &pressed, &pointer) {
            editing::extend_selection_to(&pressed, point);
        }
    }
}

/// `clicks` is 2 for the second press of a double click.
/// A client sends both halves of a click at once, and Chromium handles input before its next frame. So nothing moves
/// between them, even if the second is a little late.
pub fn press(page: &Page, at: Position, button: Button, clicks: i32) {
    const LONGEST_HANDLERS_MS: f64 = 1000.0;
    const RELEASE_WAIT_MS: f64 = 30.0;
    hold_frames(LONGEST_HANDLERS_MS);
    fire_press(page, at, button, clicks);
    hold_frames(RELEASE_WAIT_MS);
}

fn fire_press(page: &Page, at: Position, button: Button, clicks: i32) {
    let mouse = page.state.get::<Mouse>();
    let pointer = Pointer { clicks, ..mouse.advance(at, Some(button), |buttons| buttons | button.bit()) };
    let is_first = pointer.buttons == button.bit();
    mouse.end_press();
    let Some(target) = mouse.aim(page, &pointer) else { return };
    target.window().inspect(|window| window.activate());
    focus::note_input(page, true);
    page.state.get::<Capture>().pressed_pointer.set(Some(MOUSE_ID));
    mouse.active.move_to(Some(target.id), ElementState::ACTIVE);
    let popover = popover::clicked_by(target.id);
    let field = target.cast::<TextControl>().map(|field| (field.selection_requests.get(), field));
    PRESSED_IN_PLACE.get().set(Some(target.id));
    let has_default_action =
        mouse.fire_pair(&pointer, &target, if is_first { "pointerdown" } else { "pointermove" }, "mousedown");
    mouse.press.replace(Some(Press { target: target.clone(), popover, has_default_action, origin: Some(pointer) }));
    if has_default_action && dom()[target.id].is_connected() {
        focus::focus_at(target.id);
        let point = pointer.point_in(&target.document());
        // What a listener has just selected, as on `focus`, stays selected.
        let keeps_selection = field.is_some_and(|(earlier, field)| {
            field.selection_requests.get() != earlier && field.selection().start != field.selection().end
        });
        if button == Button::Left && !controls::press(&target, point, at.modifiers) && !keeps_selection {
            editing::select_at(&target, point, clicks, at.modifiers.contains(Modifiers::SHIFT));
        }
    }
    if button == Button::Right
        && let Some(target) = pointer.element_in(&target.document())
    {
        pointer.fire(&target, "contextmenu", None);
    }
}

pub fn release(page: &Page, at: Position, button: Button, clicks: i32) {
    if let Some(payload) = drag::current(page) {
        return drag::drop_at(page, at, &payload);
    }
    let (mouse, capture) = (page.state.get::<Mouse>(), page.state.get::<Capture>());
    let pointer = Pointer { clicks, ..mouse.advance(at, Some(button), |buttons| buttons & !button.bit()) };
    let (target, is_captured) = (mouse.aim(page, &pointer), capture.next_target().is_some());
    hold_frames(0.0);
    let (Some(target), press) = (target, mouse.end_press()) else { return };
    if let Some(press) = &press {
        dismiss(press, &target, &pointer);
    }
    mouse.fire_pair(&pointer, &target, if pointer.buttons == 0 { "pointerup" } else { "pointermove" }, "mouseup");
    if pointer.buttons == 0 {
        mouse.is_silenced.set(false);
        capture.release(&pointer);
    }
    let Some(pressed) = press.map(|press| press.target).filter(|pressed| dom()[pressed.id].is_connected()) else {
        return;
    };
    controls::release(&pressed);
    let clicked = if is_captured { Some(target.id) } else { common_ancestor(pressed.id, target.id) };
    if let Some(clicked) = clicked.filter(|_| clicks > 0 && PRESSED_IN_PLACE.get().take().is_some()) {
        click(&node(clicked), &pointer, button);
    }
}

/// The mouse events that follow a tap.
pub(super) fn imitate_tap(page: &Page, finger: Pointer) {
    let Some(target) = finger.elements_from(&page.main_frame).pop() else { return };
    let hovering = Pointer { button: None, ..finger };
    target.window().inspect(|window| window.activate());
    focus::note_input(page, true);
    popover::light_dismiss(target.document().id, popover::clicked_by(target.id));
    boundaries::cross(&target.document(), Some(&target), &hovering, &["mouse"]);
    hovering.fire(&target, "mousemove", None);
    if (Pointer { buttons: 1, ..finger }).fire(&target, "mousedown", None) {
        focus::focus_at(target.id);
    }
    finger.fire(&target, "mouseup", None);
    click(&target, &finger, Button::Left);
}

fn dismiss(press: &Press, target: &Node, pointer: &Pointer) {
    let document = target.document();
    if popover::clicked_by(target.id) == press.popover {
        popover::light_dismiss(document.id, press.popover);
    }
    dialog::light_dismiss(document.id, |dialog| !cssom_view::contains_point(dialog, pointer.point_in(&document)));
}

fn common_ancestor(a: NodeId, b: NodeId) -> Option<NodeId> {
    let [a, b] = [a, b].map(|id| dom().flat_ancestors(id).collect::<Vec<_>>());
    a.into_iter().rev().zip(b.into_iter().rev()).take_while(|(a, b)| a == b).last().map(|pair| pair.0)
}

fn click(target: &Gc<Node>, pointer: &Pointer, button: Button) {
    if button == Button::Left {
        pointer.fire(target, "click", None);
        if pointer.clicks == 2 {
            pointer.fire(target, "dblclick", None);
        }
    } else if pointer.fire(target, "auxclick", None) && button == Button::Middle {
        let link =
            dom().flat_ancestors(target.id).find(|&id| dom()[id].as_element().is_some_and(|element| element.is_link()));
        link.and_then(native::<Element>).and_then(|link| hyperlink::follow(&link, true));
    }
}

/// The deltas are in CSS pixels.
pub fn wheel(page: &Page, at: Position, delta_x: f64, delta_y: f64) {
    let pointer = page.state.get::<Mouse>().advance(at, None, |buttons| buttons);
    let Some(target) = pointer.elements_from(&page.main_frame).pop() else { return };
    let notches = |delta: f64| if delta == 0.0 { 0 } else { -120 * delta.signum() as i32 };
    let (base, wheel_delta_x, wheel_delta_y) =
        (pointer.mouse_init(&target, "wheel", None), notches(delta_x), notches(delta_y));
    let init = WheelEventInit { base, delta_x, delta_y, wheel_delta_x, wheel_delta_y, ..Default::default() };
    if dispatch(&target, &Gc::new(WheelEvent::new("wheel", init))) {
        let (x, y) =
            if at.modifiers.contains(Modifiers::SHIFT) && delta_x == 0.0 { (delta_y, 0.0) } else { (delta_x, delta_y) };
        cssom_view::scroll_by_wheel(target.id, x as f32, y as f32);
    }
}

/// What lies under a mouse that stands still can change with any frame.
fn follow_layout(window: &Gc<Window>) {
    let Some(page) = window.page().filter(|page| page.main_frame.window() == *window) else { return };
    let mouse = page.state.get::<Mouse>();
    if let Some(pointer) = mouse.pointer.get().filter(|pointer| pointer.buttons == 0) {
        mouse.aim(&page, &pointer);
    }
}

submit!(RenderingStep { stage: Stage::Intersections, run: follow_layout });
