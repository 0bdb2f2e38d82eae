//! <https://xhr.spec.whatwg.org/>

mod progress_event;
mod request;
mod response;

pub(crate) use progress_event::ProgressEvent;
