use super::{BROWSER, BrowserEvent, Context, Emulation, Extensions, Frame, Id};
use crate::prelude::*;

/// A tab.
pub struct Page {
    /// Also that of its main frame.
    pub id: Id,
    pub context: Rc<Context>,
    pub main_frame: Rc<Frame>,
    pub emulation: RefCell<Emulation>,
    pub state: Extensions,
}

impl Page {
    pub fn open(context: &Rc<Context>) -> Rc<Page> {
        let id = Id::next();
        let page = Rc::new_cyclic(|page| Page {
            id,
            context: context.clone(),
            main_frame: Frame::create(id, page.clone(), context),
            emulation: RefCell::default(),
            state: Extensions::default(),
        });
        BROWSER.get().pages.borrow_mut().push(page.clone());
        super::emit(BrowserEvent::PageOpened(&page));
        page
    }

    /// Parents before their children.
    pub fn frames(&self) -> Vec<Rc<Frame>> {
        vec![self.main_frame.clone()]
    }

    pub fn close(self: &Rc<Page>) {
        self.main_frame.window().deactivate();
        BROWSER.get().pages.borrow_mut().retain(|page| page.id != self.id);
        super::emit(BrowserEvent::PageClosed(self));
    }
}
