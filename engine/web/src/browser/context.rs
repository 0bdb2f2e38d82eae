use std::sync::Arc;

use tine_net::CookieJar;

use super::{BROWSER, Extensions, Id, SharedExtensions};
use crate::prelude::*;

/// A profile of its own: pages in one context share cookies and storage, and nothing with other contexts.
pub struct Context {
    pub id: Id,
    pub cookies: Arc<CookieJar>,
    pub state: Extensions,
    pub shared: SharedExtensions,
}

impl Context {
    pub fn create() -> Rc<Context> {
        let context = Context::sharing(SharedExtensions::default());
        BROWSER.get().contexts.borrow_mut().push(context.clone());
        context
    }

    /// What stands for a context on a worker's thread. Only `cookies` and `shared` are the real one's.
    pub(crate) fn sharing(shared: SharedExtensions) -> Rc<Context> {
        Rc::new(Context { id: Id::next(), cookies: shared.get(), state: Extensions::default(), shared })
    }

    /// Closes its pages too.
    pub fn close(&self) {
        super::pages().iter().filter(|page| page.context.id == self.id).for_each(|page| page.close());
        crate::workers::close_context(self);
        BROWSER.get().contexts.borrow_mut().retain(|context| context.id != self.id);
    }
}
