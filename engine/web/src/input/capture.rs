//! <https://w3c.github.io/pointerevents/#pointer-capture>

use super::pointer::{MOUSE_ID, Pointer};
use crate::browser::Page;
use crate::prelude::*;

/// Of the one pointer that is down.
#[derive(Default)]
pub struct Capture {
    pub pressed_pointer: Cell<Option<i32>>,
    pub pending: RefCell<Option<Gc<Node>>>,
    current: RefCell<Option<Gc<Node>>>,
}

impl Capture {
    /// The element that has the pointer's events, once the pending change has been settled.
    pub fn next_target(&self) -> Option<Gc<Node>> {
        self.pending.borrow_mut().take_if(|target| !dom()[target.id].is_connected());
        self.pending.borrow().clone()
    }

    /// <https://w3c.github.io/pointerevents/#process-pending-pointer-capture>. `cross` runs between the two events.
    pub fn settle(&self, pointer: &Pointer, cross: impl FnOnce()) {
        let new = self.next_target();
        let old = self.current.replace(new.clone());
        if let Some(old) = old.clone().filter(|_| old != new) {
            let target = if dom()[old.id].is_connected() { old } else { old.document().upcast() };
            pointer.fire(&target, "lostpointercapture", None);
        }
        cross();
        if let Some(new) = new.as_ref().filter(|_| old != new) {
            pointer.fire(new, "gotpointercapture", None);
        }
    }

    pub fn release(&self, pointer: &Pointer) {
        self.pressed_pointer.take();
        self.pending.take();
        self.settle(pointer, || {});
    }
}

impl Element {
    /// `None` for a mouse with no button down.
    fn capture_of(&self, pointer: i32) -> Result<Option<Rc<Capture>>> {
        let capture = self.window().and_then(|window| window.page()).map(|page: Rc<Page>| page.state.get::<Capture>());
        match capture.filter(|capture| capture.pressed_pointer.get() == Some(pointer)) {
            None if pointer != MOUSE_ID => {
                Err(Throw::dom("NotFoundError", "No active pointer with the given id is found."))
            }
            capture => Ok(capture),
        }
    }
}

#[interface]
impl Element {
    fn set_pointer_capture(&self, pointer: i32) -> Result<()> {
        let capture = self.capture_of(pointer)?;
        if !dom()[self.id].is_connected() {
            return Err(Throw::dom("InvalidStateError", "The element is not connected."));
        }
        capture.inspect(|capture| _ = capture.pending.replace(Some(node(self.id))));
        Ok(())
    }

    fn release_pointer_capture(&self, pointer: i32) -> Result<()> {
        self.capture_of(pointer)?
            .inspect(|capture| _ = capture.pending.borrow_mut().take_if(|target| target.id == self.id));
        Ok(())
    }

    fn has_pointer_capture(&self, pointer: i32) -> bool {
        self.capture_of(pointer).ok().flatten().is_some_and(|capture| capture.next_target() == Some(node(self.id)))
    }
}
