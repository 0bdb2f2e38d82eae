//! What a front end drives: contexts, which hold pages, which hold frames.

mod blocking;
mod context;
mod dialog;
mod emulation;
mod events;
mod extensions;
mod frame;
mod host;
mod page;
pub mod regional;

pub use blocking::{block_on, block_until, serve_while_blocked};
pub use context::Context;
pub use dialog::{Dialog, DialogKind};
pub use emulation::{Emulation, USER_AGENT, Viewport};
pub use events::{BrowserEvent, Milestone, SocketActivity, emit, subscribe};
pub use extensions::{Extensions, SharedExtensions};
pub use frame::Frame;
pub use page::{InitScript, Page};
use tine_js::{StartError, Vm};

use crate::prelude::*;

/// Names a context, page, frame, load or request. No two of them share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Id(pub u64);

impl Id {
    pub fn next() -> Id {
        let last = &BROWSER.get().last_id;
        last.update(|id| id + 1);
        Id(last.get())
    }
}

#[derive(Default)]
struct Browser {
    last_id: Cell<u64>,
    contexts: RefCell<Vec<Rc<Context>>>,
    pages: RefCell<Vec<Rc<Page>>>,
}

static BROWSER: Local<Browser> = Local::new(Browser::default);

/// Starts the engine on this thread, with a default context and no page.
pub fn start() -> Result<(), StartError> {
    start_vm(None)?;
    Context::create();
    Ok(())
}

pub(crate) fn start_vm(worker: Option<crate::workers::WorkerKind>) -> Result<&'static Vm, StartError> {
    Vm::start(host::WebHost { worker })
}

/// The default context comes first.
pub fn contexts() -> Vec<Rc<Context>> {
    BROWSER.get().contexts.borrow().clone()
}

pub fn default_context() -> Rc<Context> {
    BROWSER.get().contexts.borrow()[0].clone()
}

/// Oldest first.
pub fn pages() -> Vec<Rc<Page>> {
    BROWSER.get().pages.borrow().clone()
}
