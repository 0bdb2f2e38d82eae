//! <https://html.spec.whatwg.org/#fire-a-synthetic-pointer-event>

use crate::dom::events::dispatch;
use crate::html::forms::states::swallows_clicks;
use crate::prelude::*;
use crate::ui_events::{MouseEvent, PointerEvent, PointerEventInit, UIEventInit};

/// The elements whose click is being dispatched.
static CLICKING: Local<RefCell<Vec<NodeId>>> = Local::new(RefCell::default);

fn fire(element: NodeId, cause: Option<Gc<MouseEvent>>, is_trusted: bool) {
    if swallows_clicks(&dom(), element) || CLICKING.get().borrow().contains(&element) {
        return;
    }
    let mut init = PointerEventInit { pointer_id: -1, ..Default::default() };
    init.base.base.base = UIEventInit::at(&node(element), EventInit::ALL);
    if let Some(cause) = cause {
        (init.base.client_x, init.base.client_y) = cause.client.get();
        init.base.base.modifiers = cause.modifiers.get();
    }
    let event = Gc::new(PointerEvent::new("click", init));
    if !is_trusted {
        event.distrust();
    }
    CLICKING.get().borrow_mut().push(element);
    dispatch(&node(element), &event);
    CLICKING.get().borrow_mut().pop();
}

/// A click that stands for something else that the user did, such as the click on a label that is its `cause`.
pub fn click(element: NodeId, cause: Option<&Gc<Event>>) {
    fire(element, cause.and_then(Gc::cast), cause.is_none_or(|cause| cause.is_trusted()));
}

#[interface]
impl HTMLElement {
    fn click(&self) {
        fire(self.id, None, false);
    }
}
