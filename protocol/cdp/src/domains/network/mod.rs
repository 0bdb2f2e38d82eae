//! <https://chromedevtools.github.io/devtools-protocol/tot/Network/> and
//! <https://chromedevtools.github.io/devtools-protocol/tot/Fetch/>

mod describe;
mod events;
mod interception;
mod settings;
mod sockets;

pub use describe::{header_name, resource_type};
pub use interception::error_for_reason;
