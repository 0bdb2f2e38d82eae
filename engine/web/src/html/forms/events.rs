//! <https://html.spec.whatwg.org/#the-submitevent-interface> and <https://html.spec.whatwg.org/#the-formdataevent-interface>

use super::FormData;
use crate::dom::events::event_constructor;
use crate::prelude::*;

#[derive(Dictionary, Default)]
pub struct SubmitEventInit {
    pub base: EventInit,
    pub submitter: Nullable<Gc<HTMLElement>>,
}

#[derive(Native)]
pub struct SubmitEvent {
    base: Event,
    submitter: Option<Gc<HTMLElement>>,
}

impl SubmitEvent {
    pub fn new(kind: &str, init: SubmitEventInit) -> SubmitEvent {
        SubmitEvent { base: Event::new(kind, init.base), submitter: init.submitter.0 }
    }
}

event_constructor!(SubmitEvent, SubmitEventInit);
getters!(SubmitEvent, |event| { submitter: event.submitter.clone() });

#[derive(Dictionary)]
struct FormDataEventInit {
    base: EventInit,
    #[member(required)]
    form_data: Gc<FormData>,
}

#[derive(Native)]
pub struct FormDataEvent {
    pub(super) base: Event,
    pub(super) data: Gc<FormData>,
}

#[interface]
impl FormDataEvent {
    #[constructor]
    fn construct(kind: &str, init: FormDataEventInit) -> FormDataEvent {
        FormDataEvent { base: Event::untrusted(kind, init.base), data: init.form_data }
    }

    #[get]
    fn form_data(&self) -> Gc<FormData> {
        self.data.clone()
    }
}
