//! <https://html.spec.whatwg.org/#workers>
//!
//! A worker has a thread, a VM and an event loop of its own, and does its requests through its owner. When a template
//! freezes, the thread ends and the VM is parked; in a fork it goes on in a new thread.

mod exposure;
mod scope;
mod thread;
mod worker;

pub(crate) use exposure::exposes;
pub use scope::WorkerGlobalScope;
pub use thread::WorkerHandle;
pub use thread::running_workers;
pub(crate) use thread::{park_all, resume_all};
