//! <https://xhr.spec.whatwg.org/#interface-progressevent>

use crate::prelude::*;

#[derive(Dictionary)]
struct ProgressEventInit {
    base: EventInit,
    length_computable: bool,
    loaded: f64,
    total: f64,
}

#[derive(Native)]
pub struct ProgressEvent {
    base: Event,
    progress: ProgressEventInit,
}

impl ProgressEvent {
    pub const KINDS: &[&str] = &["loadstart", "progress", "abort", "error", "load", "loadend"];

    /// A `total` of zero is unknown.
    pub fn fire<T: Native>(target: &Gc<T>, kind: &str, loaded: usize, total: usize) {
        let progress = ProgressEventInit {
            base: EventInit::PLAIN,
            length_computable: total > 0,
            loaded: loaded as f64,
            total: total as f64,
        };
        crate::dom::events::dispatch(
            target,
            &Gc::new(ProgressEvent { base: Event::new(kind, EventInit::PLAIN), progress }),
        );
    }
}

#[interface]
impl ProgressEvent {
    #[constructor]
    fn construct(kind: &str, init: ProgressEventInit) -> ProgressEvent {
        ProgressEvent { base: Event::untrusted(kind, init.base), progress: init }
    }
}

getters!(ProgressEvent, |event| {
    lengthComputable: event.progress.length_computable,
    loaded: event.progress.loaded,
    total: event.progress.total,
});
