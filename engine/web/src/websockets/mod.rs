//! <https://websockets.spec.whatwg.org/>

mod close_event;
mod socket;

pub use self::socket::dialling;
