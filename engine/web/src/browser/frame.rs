use std::rc::Weak;

use tine_js::World;

use super::{Context, Extensions, Id, Page};
use crate::prelude::*;

/// <https://html.spec.whatwg.org/#navigable>
pub struct Frame {
    pub id: Id,
    page: Weak<Page>,
    window: RefCell<Gc<Window>>,
    window_proxies: RefCell<Vec<(World, Held<Object>)>>,
    pub state: Extensions,
}

impl Frame {
    pub(super) fn create(id: Id, page: Weak<Page>, context: &Rc<Context>) -> Rc<Frame> {
        let document = node(write(|dom| dom.create_document(tine_dom::Document::blank("text/html")))).upcast();
        let scope = GlobalScope::new(url::Origin::new_opaque(), context.clone(), 0.0);
        Rc::new_cyclic(|frame| Frame {
            id,
            page,
            window: RefCell::new(Window::create(scope, document, frame.clone())),
            window_proxies: RefCell::default(),
            state: Extensions::default(),
        })
    }

    pub fn page(&self) -> Rc<Page> {
        self.page.upgrade().expect("a frame in use has its page")
    }

    pub fn window(&self) -> Gc<Window> {
        self.window.borrow().clone()
    }

    pub fn document(&self) -> Gc<Document> {
        self.window().document()
    }

    pub fn parent(&self) -> Option<Rc<Frame>> {
        self.owner()?.document().frame()
    }

    /// The `<iframe>` that holds the frame.
    pub fn owner(&self) -> Option<Gc<Element>> {
        None
    }

    pub(crate) fn window_proxy(&self, world: World) -> Option<Object> {
        self.window_proxies.borrow().iter().find(|entry| entry.0 == world).map(|entry| entry.1.get())
    }

    pub(crate) fn keep_window_proxy(&self, world: World, proxy: Object) {
        if self.window_proxy(world).is_none() {
            self.window_proxies.borrow_mut().push((world, Held::new(proxy)));
        }
    }
}
