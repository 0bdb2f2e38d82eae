//! <https://w3c.github.io/uievents/#interface-uievent>

use crate::dom::events::event_constructor;
use crate::prelude::*;

#[derive(Dictionary, Clone, Default)]
pub struct UIEventInit {
    pub base: EventInit,
    pub view: Nullable<Gc<Window>>,
    pub detail: i32,
    pub which: u32,
}

impl UIEventInit {
    /// For an event at `target`, whose window is the view.
    pub fn at(target: &Node, base: EventInit) -> UIEventInit {
        UIEventInit { base, view: Nullable(target.window()), ..Default::default() }
    }
}

#[derive(Native)]
pub struct UIEvent {
    base: Event,
    pub view: RefCell<Option<Gc<Window>>>,
    detail: Cell<i32>,
    pub(super) which: Cell<u32>,
}

impl UIEvent {
    pub fn new(kind: &str, init: UIEventInit) -> UIEvent {
        let base = Event::new(kind, init.base);
        UIEvent { base, view: init.view.0.into(), detail: init.detail.into(), which: init.which.into() }
    }

    /// Reads the four arguments that every `init…Event` method starts with. Returns false during dispatch.
    pub(super) fn initialize_from(&self, call: &Call) -> Result<bool> {
        call.require(1)?;
        let (kind, view) = (call.convert::<String>(0)?, call.convert::<Nullable<_>>(3)?);
        let is_idle = self.initialize(&kind, call.convert(1)?, call.convert(2)?);
        if is_idle {
            self.view.replace(view.0);
        }
        Ok(is_idle)
    }

    pub(super) fn set_detail(&self, detail: i32) {
        self.detail.set(detail);
    }
}

event_constructor!(UIEvent, UIEventInit);
getters!(UIEvent, |event| { view: event.view.borrow().clone(), detail: event.detail.get(), which: event.which.get() });

#[interface]
impl UIEvent {
    #[method("initUIEvent")]
    fn init_ui_event(&self, call: &Call, _kind: Value) -> Result<()> {
        if self.initialize_from(call)? {
            self.detail.set(call.convert(4)?);
        }
        Ok(())
    }
}

#[derive(Dictionary, Default)]
pub struct FocusEventInit {
    pub base: UIEventInit,
    pub related_target: Nullable<Gc<EventTarget>>,
}

/// <https://w3c.github.io/uievents/#interface-focusevent>
#[derive(Native)]
pub struct FocusEvent {
    base: UIEvent,
}

impl FocusEvent {
    pub fn new(kind: &str, init: FocusEventInit) -> FocusEvent {
        let base = UIEvent::new(kind, init.base);
        base.related_target.replace(init.related_target.0);
        FocusEvent { base }
    }
}

event_constructor!(FocusEvent, FocusEventInit);
getters!(FocusEvent, |event| { relatedTarget: event.related_target.borrow().clone() });
