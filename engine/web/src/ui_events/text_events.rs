//! <https://w3c.github.io/uievents/#events-inputevents> and <https://w3c.github.io/uievents/#events-compositionevents>

use super::{UIEvent, UIEventInit};
use crate::dom::StaticRange;
use crate::dom::events::event_constructor;
use crate::html::drag_and_drop::DataTransfer;
use crate::prelude::*;

#[derive(Dictionary, Default)]
pub struct InputEventInit {
    pub base: UIEventInit,
    pub data: Nullable<String>,
    pub input_type: String,
    pub is_composing: bool,
    pub data_transfer: Nullable<Gc<DataTransfer>>,
    pub target_ranges: Vec<Gc<StaticRange>>,
}

#[derive(Native)]
pub struct InputEvent {
    base: UIEvent,
    data: Option<String>,
    input_type: String,
    is_composing: bool,
    transfer: Option<Gc<DataTransfer>>,
    target_ranges: Vec<Gc<StaticRange>>,
}

impl InputEvent {
    pub fn new(kind: &str, init: InputEventInit) -> InputEvent {
        let InputEventInit { base, data, input_type, is_composing, data_transfer, target_ranges } = init;
        InputEvent {
            base: UIEvent::new(kind, base),
            data: data.0,
            input_type,
            is_composing,
            transfer: data_transfer.0,
            target_ranges,
        }
    }
}

event_constructor!(InputEvent, InputEventInit);
getters!(InputEvent, |event| {
    data: event.data.as_ref(),
    inputType: &event.input_type,
    isComposing: event.is_composing,
    dataTransfer: event.transfer.clone(),
});

#[interface]
impl InputEvent {
    fn get_target_ranges(&self) -> Vec<Gc<StaticRange>> {
        self.target_ranges.clone()
    }
}

#[derive(Dictionary, Default)]
pub struct CompositionEventInit {
    pub base: UIEventInit,
    pub data: String,
}

#[derive(Native)]
pub struct CompositionEvent {
    base: UIEvent,
    data: RefCell<String>,
}

impl CompositionEvent {
    pub fn new(kind: &str, init: CompositionEventInit) -> CompositionEvent {
        CompositionEvent { base: UIEvent::new(kind, init.base), data: init.data.into() }
    }
}

event_constructor!(CompositionEvent, CompositionEventInit);
getters!(CompositionEvent, |event| { data: event.data.borrow().clone() });

#[interface]
impl CompositionEvent {
    fn init_composition_event(&self, call: &Call, _kind: Value) -> Result<()> {
        if self.initialize_from(call)? {
            self.data.replace(call.convert::<Option<String>>(4)?.unwrap_or_default());
        }
        Ok(())
    }
}

/// The legacy `textInput` event, from which React makes its `onBeforeInput`.
#[derive(Native)]
pub struct TextEvent {
    base: UIEvent,
    data: RefCell<String>,
}

impl TextEvent {
    pub fn new(kind: &str, init: UIEventInit, data: &str) -> TextEvent {
        TextEvent { base: UIEvent::new(kind, init), data: RefCell::new(data.into()) }
    }

    pub fn blank() -> TextEvent {
        TextEvent { base: UIEvent::blank(), data: RefCell::default() }
    }
}

getters!(TextEvent, |event| { data: event.data.borrow().clone() });

#[interface]
impl TextEvent {
    fn init_text_event(&self, call: &Call, _kind: Value) -> Result<()> {
        if self.initialize_from(call)? {
            self.data.replace(call.convert(4)?);
        }
        Ok(())
    }
}
