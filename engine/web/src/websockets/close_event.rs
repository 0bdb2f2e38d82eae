use crate::prelude::*;

#[derive(Dictionary, Default)]
pub(super) struct CloseEventInit {
    pub base: EventInit,
    pub was_clean: bool,
    pub code: u16,
    pub reason: String,
}

#[derive(Native)]
pub struct CloseEvent {
    pub(super) base: Event,
    pub(super) cause: CloseEventInit,
}

#[interface]
impl CloseEvent {
    #[constructor]
    fn construct(kind: &str, init: CloseEventInit) -> CloseEvent {
        CloseEvent { base: Event::untrusted(kind, init.base), cause: init }
    }
}

getters!(CloseEvent, |event| { wasClean: event.cause.was_clean, code: event.cause.code, reason: &event.cause.reason });
