//! <https://html.spec.whatwg.org/#the-dragevent-interface>

use super::DataTransfer;
use crate::dom::events::{LegacyEvent, event_constructor};
use crate::prelude::*;
use crate::ui_events::{MouseEvent, MouseEventInit};

#[derive(Dictionary, Default)]
pub struct DragEventInit {
    pub base: MouseEventInit,
    pub data_transfer: Nullable<Gc<DataTransfer>>,
}

#[derive(Native)]
pub struct DragEvent {
    base: MouseEvent,
    transfer: Option<Gc<DataTransfer>>,
}

impl DragEvent {
    pub fn new(kind: &str, init: DragEventInit) -> DragEvent {
        DragEvent { base: MouseEvent::new(kind, init.base), transfer: init.data_transfer.0 }
    }
}

event_constructor!(DragEvent, DragEventInit);
getters!(DragEvent, |event| { dataTransfer: event.transfer.clone() });
submit!(LegacyEvent { names: &["DragEvent"], create: || Gc::new(DragEvent::blank()).upcast() });
