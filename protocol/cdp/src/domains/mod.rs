mod browser;
mod cookies;
mod dom;
mod emulation;
mod log;
mod network;
mod page;
pub mod runtime;
pub mod target;
