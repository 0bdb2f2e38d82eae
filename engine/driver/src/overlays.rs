//! Lets a client clear away what pops up unasked, before an action or a check looks at the page:
//! <https://playwright.dev/docs/api/class-page#page-add-locator-handler>

use tine_web::browser::Id;
use tine_web::event_loop::Watch;

use crate::prelude::*;
use crate::states::State;

pub struct Handler {
    pub id: Id,
    pub overlay: Locator,
    pub waits_until_hidden: bool,
    /// Asks the client to act. It calls [`finish`] when it has.
    pub start: Box<dyn Fn()>,
    pub is_running: Cell<bool>,
}

#[derive(Default)]
struct Handlers {
    all: RefCell<Vec<Rc<Handler>>>,
    /// Shared by the operations that wait for a handler. The handler's own must not.
    waiting: Rc<()>,
}

pub fn add(page: &Page, handler: Handler) {
    page.state.get::<Handlers>().all.borrow_mut().push(Rc::new(handler));
}

pub fn remove(page: &Page, id: Id) {
    page.state.get::<Handlers>().all.borrow_mut().retain(|handler| handler.id != id);
}

pub fn finish(page: &Page, id: Id) {
    let handlers = page.state.get::<Handlers>();
    handlers.all.borrow().iter().filter(|handler| handler.id == id).for_each(|handler| handler.is_running.set(false));
    Watch::Page.note();
}

impl Handler {
    fn is_shown(&self) -> Result<bool> {
        self.overlay.one()?.map_or(Ok(false), |element| Ok(State::Visible.read(element)?.0))
    }
}

pub(crate) fn is_any_shown(page: &Page) -> Result<bool> {
    let handlers = page.state.get::<Handlers>();
    let shown: Vec<bool> = handlers
        .all
        .borrow()
        .iter()
        .map(|handler| Ok(!handler.is_running.get() && handler.is_shown()?))
        .collect::<Result<_>>()?;
    Ok(shown.contains(&true))
}

pub(crate) async fn clear(progress: &Progress) -> Result<()> {
    let handlers = progress.page.state.get::<Handlers>();
    let all = if Rc::strong_count(&handlers.waiting) > 1 { Vec::new() } else { handlers.all.borrow().clone() };
    for handler in all {
        if !handler.is_running.get() {
            if !handler.is_shown()? {
                continue;
            }
            handler.is_running.set(true);
            (handler.start)();
        }
        let (_waiting, overlay) = (handlers.waiting.clone(), &handler.overlay.selector);
        progress.log(format!("  found {overlay}, intercepting action to run the handler"));
        let waits_for_the_client = tine_web::event_loop::fast_forward::forbid();
        progress.retry(Watch::Page, || Ok((!handler.is_running.get()).then_some(()))).await?;
        drop(waits_for_the_client);
        if handler.waits_until_hidden {
            progress.log(format!("  locator handler has finished, waiting for {overlay} to be hidden"));
            let look = || {
                let shown =
                    handler.overlay.one()?.filter(|&element| State::Visible.read(element).is_ok_and(|read| read.0));
                shown.inspect(|&element| {
                    progress.log(format!("  locator resolved to visible {}", crate::preview(&dom(), element)))
                });
                Ok(shown.is_none().then_some(()))
            };
            progress.retry(Watch::Page, look).await?;
        } else {
            progress.log("  locator handler has finished");
        }
        progress.log("  interception handler has finished, continuing");
    }
    Ok(())
}
