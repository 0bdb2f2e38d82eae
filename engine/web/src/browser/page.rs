use std::rc::Weak;

use tine_js::World;

use super::{BROWSER, BrowserEvent, Context, Emulation, Extensions, Frame, Id};
use crate::event_loop::Gate;
use crate::html::navigation::SessionHistory;
use crate::html::script;
use crate::prelude::*;

/// Runs in each new document before the document's own scripts.
#[derive(Clone)]
pub struct InitScript {
    pub id: Id,
    pub world: World,
    pub source: Rc<str>,
}

impl InitScript {
    pub fn run(&self, window: &Window) {
        let realm = window.realm(self.world);
        if !self.source.is_empty() {
            script::run(realm, || realm.evaluate(&self.source, "", 1));
        }
    }
}

/// A tab.
pub struct Page {
    /// Also that of its main frame.
    pub id: Id,
    pub context: Rc<Context>,
    pub main_frame: Rc<Frame>,
    pub emulation: RefCell<Emulation>,
    pub init_scripts: RefCell<Vec<InitScript>>,
    /// A front end holds this to set a new page up before anything runs in it.
    pub start_gate: Gate,
    pub history: SessionHistory,
    /// The frame whose script opened the page.
    pub opener: Weak<Frame>,
    /// Whether the page's scripts may reach the opener.
    pub knows_opener: Cell<bool>,
    pub state: Extensions,
    is_closed: Cell<bool>,
}

impl Page {
    /// Opens a page that shows `about:blank`.
    pub fn open(context: &Rc<Context>) -> Rc<Page> {
        Page::open_from(context, None, false)
    }

    pub(crate) fn open_from(context: &Rc<Context>, opener: Option<&Rc<Frame>>, knows_opener: bool) -> Rc<Page> {
        let page = Page::create(context, opener, knows_opener);
        BROWSER.get().pages.borrow_mut().push(page.clone());
        super::emit(BrowserEvent::PageOpened(&page));
        page
    }

    /// One that is no tab, and only sends a worker's requests.
    pub(crate) fn in_background(context: &Rc<Context>, emulation: Emulation) -> Rc<Page> {
        let page = Page::create(context, None, false);
        page.emulation.replace(emulation);
        page
    }

    fn create(context: &Rc<Context>, opener: Option<&Rc<Frame>>, knows_opener: bool) -> Rc<Page> {
        let id = Id::next();
        let creator = opener.filter(|_| knows_opener).map(|opener| opener.window());
        let page = Rc::new_cyclic(|page| Page {
            id,
            context: context.clone(),
            main_frame: Frame::create(id, page.clone(), context, None, creator.as_deref()),
            emulation: RefCell::default(),
            init_scripts: RefCell::default(),
            start_gate: Gate::default(),
            history: SessionHistory::default(),
            opener: opener.map(Rc::downgrade).unwrap_or_default(),
            knows_opener: Cell::new(knows_opener),
            state: Extensions::default(),
            is_closed: Cell::new(false),
        });
        page.history.add_frame(&page.main_frame);
        page
    }

    /// Parents before their children.
    pub fn frames(&self) -> Vec<Rc<Frame>> {
        self.main_frame.inclusive_descendants()
    }

    pub fn frame(&self, id: Id) -> Option<Rc<Frame>> {
        self.frames().into_iter().find(|frame| frame.id == id)
    }

    /// Changes what the page sees of its device, and tells it where a standard says so.
    pub fn emulate(&self, change: impl FnOnce(&mut Emulation)) {
        let was_offline = self.emulation.borrow().is_offline;
        change(&mut self.emulation.borrow_mut());
        super::regional::note(&self.emulation.borrow());
        crate::workers::follow_emulation(self);
        crate::html::rendering::request_frame();
        if self.emulation.borrow().is_offline != was_offline {
            for window in self.frames().iter().map(|frame| frame.window()) {
                window.clone().queue_task(move || {
                    Event::fire(&window, if was_offline { "online" } else { "offline" }, EventInit::PLAIN);
                });
            }
        }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    pub fn close(self: &Rc<Page>) {
        if self.is_closed.replace(true) {
            return;
        }
        self.main_frame.shut_down();
        BROWSER.get().pages.borrow_mut().retain(|page| page.id != self.id);
        super::emit(BrowserEvent::PageClosed(self));
        // Its frames may be in use further up the stack, and point to it weakly.
        let page = self.clone();
        crate::event_loop::queue_task(move || drop(page));
    }

    /// Readies a frame's new document for its own scripts.
    pub(crate) fn prepare_document(&self, frame: &Rc<Frame>) {
        super::emit(BrowserEvent::DocumentReady(frame));
        let window = &frame.window();
        let scripts = self.init_scripts.borrow().clone();
        scripts.iter().for_each(|script| script.run(window));
    }
}
