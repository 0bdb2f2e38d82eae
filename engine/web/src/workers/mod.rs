//! <https://html.spec.whatwg.org/#workers>
//!
//! A worker has a thread, a VM and an event loop of its own, and does its requests through its owner. When a template
//! freezes, the thread ends and the VM is parked; in a fork it goes on in a new thread.
//!
//! Shared and service workers outlive documents. Each has a page in the background that stands for it towards the
//! network and towards clients.

mod caches;
mod dedicated;
mod exposure;
mod launch;
mod nested;
mod scope;
mod service;
mod shared;
mod thread;

pub(crate) use exposure::exposes;
pub use scope::WorkerGlobalScope;
pub(crate) use service::handle_fetch;
pub use thread::{WorkerHandle, WorkerKind, running_workers};
pub(crate) use thread::{park_all, resume_all};

/// Ends the workers that have outlived the pages of a context.
pub(crate) fn close_context(context: &crate::browser::Context) {
    service::close_context(context);
    let is_own =
        |worker: &&std::rc::Rc<WorkerHandle>| worker.page.as_ref().is_some_and(|page| page.context.id == context.id);
    running_workers().iter().filter(is_own).for_each(WorkerHandle::terminate);
}

/// Passes a page's emulation on to its workers. Chromium fires neither `online` nor `offline` there.
pub(crate) fn follow_emulation(page: &crate::browser::Page) {
    for worker in running_workers().iter().filter(|worker| worker.page.as_ref().is_some_and(|own| own.id == page.id)) {
        let emulation = page.emulation.borrow().clone();
        worker.run(|| drop(WorkerGlobalScope::of(scope::own_realm()).emulation.replace(emulation)));
    }
}
