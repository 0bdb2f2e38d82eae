//! <https://chromedevtools.github.io/devtools-protocol/tot/Network/> and
//! <https://chromedevtools.github.io/devtools-protocol/tot/Fetch/>

mod describe;
mod events;
mod interception;
mod settings;
mod sockets;
