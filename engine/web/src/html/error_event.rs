//! <https://html.spec.whatwg.org/#the-errorevent-interface>

use super::script::ErrorPlace;
use crate::prelude::*;

#[derive(Dictionary)]
struct ErrorEventInit {
    base: EventInit,
    message: String,
    filename: String,
    lineno: u32,
    colno: u32,
    error: Held,
}

#[derive(Native)]
pub struct ErrorEvent {
    base: Event,
    message: String,
    place: ErrorPlace,
    error: Held,
}

impl ErrorEvent {
    pub fn uncaught(message: String, place: ErrorPlace, error: Value) -> ErrorEvent {
        ErrorEvent { base: Event::new("error", EventInit::CANCELABLE), message, place, error: Held::new(error) }
    }
}

#[interface]
impl ErrorEvent {
    #[constructor]
    fn construct(kind: &str, init: ErrorEventInit) -> ErrorEvent {
        let place = ErrorPlace { url: init.filename, line: init.lineno, column: init.colno };
        ErrorEvent { base: Event::untrusted(kind, init.base), message: init.message, place, error: init.error }
    }

    #[get]
    pub fn message(&self) -> &str {
        &self.message
    }

    #[get]
    pub fn filename(&self) -> &str {
        &self.place.url
    }

    #[get]
    pub fn lineno(&self) -> u32 {
        self.place.line
    }

    #[get]
    pub fn colno(&self) -> u32 {
        self.place.column
    }

    #[get]
    pub fn error(&self) -> Value {
        self.error.get()
    }
}
