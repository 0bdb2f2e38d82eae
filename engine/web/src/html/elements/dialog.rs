//! <https://html.spec.whatwg.org/#the-dialog-element>

use tine_dom::ElementState;

use crate::dom::tree::{ElementSteps, Step, has_state};
use crate::html::reflect::Keywords;
use crate::html::{focus, html_element, popover, reflect, toggle_event};
use crate::prelude::*;

html_element!(HTMLDialogElement, ["dialog"], {
    result: RefCell<String>,
    focused_before: RefCell<Option<Gc<Element>>>,
    is_canceling: Cell<bool>,
});

reflect!(HTMLDialogElement { open: Boolean });

impl HTMLDialogElement {
    fn is_open(&self) -> bool {
        self.has(&local_name!("open"))
    }

    fn is_modal(&self) -> bool {
        has_state(&dom(), self.id, ElementState::MODAL)
    }

    fn set_modal(&self, is_modal: bool) {
        write(|dom| {
            dom.set_in_top_layer(self.id, is_modal);
            dom.set_state(self.id, ElementState::MODAL, is_modal);
        });
    }

    fn open(&self, is_modal: bool) -> Result<()> {
        let refuse = |reason| Err(Throw::dom("InvalidStateError", reason));
        if self.is_open() {
            return if self.is_modal() == is_modal {
                Ok(())
            } else {
                refuse("The dialog is already open in the other mode.")
            };
        }
        if is_modal && (!dom()[self.id].is_connected() || popover::is_open(&dom(), self.id)) {
            return refuse("The element is not in a Document, or is open as a popover.");
        }
        if !toggle_event::fire_before(self.id, true, None) || self.is_open() {
            return Ok(());
        }
        toggle_event::queue(self.id, true, None);
        self.put(local_name!("open"), Some(String::new()));
        if is_modal && dom()[self.id].is_connected() {
            self.set_modal(true);
        }
        self.focused_before.replace(focus::focused(&self.document()));
        popover::hide_unrelated(self.id);
        let inner = (!self.has(&local_name!("autofocus"))).then(|| focus::delegate_in(self.id, false)).flatten();
        focus::focus(inner.unwrap_or(self.id));
        Ok(())
    }
}

#[interface]
impl HTMLDialogElement {
    #[get]
    fn return_value(&self) -> String {
        self.result.borrow().clone()
    }

    #[set]
    fn set_return_value(&self, value: String) {
        self.result.replace(value);
    }

    #[get]
    fn closed_by(&self) -> &'static str {
        let states =
            Keywords::new(&["any", "closerequest", "none"], if self.is_modal() { "closerequest" } else { "none" });
        states.state(self.attribute(&"closedby".into()).as_deref()).unwrap_or_default()
    }

    #[set]
    fn set_closed_by(&self, value: String) {
        self.put("closedby".into(), Some(value));
    }

    fn show(&self) -> Result<()> {
        self.open(false)
    }

    pub fn show_modal(&self) -> Result<()> {
        self.open(true)
    }

    pub fn close(&self, result: Option<String>) {
        if !self.is_open() || !toggle_event::fire_before(self.id, false, None) || !self.is_open() {
            return;
        }
        toggle_event::queue(self.id, false, None);
        let restores_focus = has_state(&dom(), self.id, ElementState::MODAL | ElementState::FOCUS_WITHIN);
        self.put(local_name!("open"), None);
        self.set_modal(false);
        result.into_iter().for_each(|result| self.set_return_value(result));
        if let Some(previous) = self.focused_before.take().filter(|_| restores_focus) {
            focus::focus_in_place(previous.id, focus::Cause::Script);
        }
        let this = node(self.id);
        crate::event_loop::queue_task(move || _ = Event::fire(&this, "close", EventInit::PLAIN));
    }

    pub fn request_close(&self, result: Option<String>) {
        if self.is_open() && !self.is_canceling.replace(true) {
            let goes_on = Event::fire(&node(self.id), "cancel", EventInit::CANCELABLE);
            self.is_canceling.set(false);
            if goes_on {
                self.close(result);
            }
        }
    }
}

fn follow(element: NodeId, step: Step) {
    let dialog: Gc<HTMLDialogElement> = node(element).upcast();
    if matches!(step, Step::Disconnected) {
        dialog.set_modal(false);
    } else if step.attribute() == Some(&local_name!("open")) {
        let is_open = dialog.is_open();
        write(|dom| dom.set_state(element, ElementState::OPEN, is_open));
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["dialog"], run: follow });

fn topmost_closable(document: NodeId) -> Option<Gc<HTMLElement>> {
    let dom = dom();
    let is_closable =
        |id: &&NodeId| popover::is_light_dismissable(&dom, **id) || has_state(&dom, **id, ElementState::MODAL);
    native(*dom.document(document).top_layer().iter().rfind(is_closable)?)
}

/// What the Escape key does: <https://html.spec.whatwg.org/#close-requests>
pub fn close_topmost(document: NodeId) {
    let Some(top) = topmost_closable(document) else { return };
    match top.cast::<HTMLDialogElement>().filter(|dialog| dialog.is_modal()) {
        Some(dialog) if dialog.closed_by() == "none" => {}
        Some(dialog) => dialog.request_close(None),
        None => top.hide(true, None),
    }
}

/// What a click outside the topmost modal dialog does. `is_outside` tells that of a dialog.
pub fn light_dismiss(document: NodeId, is_outside: impl Fn(NodeId) -> bool) {
    let dialog = topmost_closable(document).and_then(|top| top.cast::<HTMLDialogElement>());
    if let Some(dialog) = dialog.filter(|dialog| dialog.closed_by() == "any" && is_outside(dialog.id)) {
        dialog.request_close(None);
    }
}
