//! <https://html.spec.whatwg.org/#the-window-object>

use std::rc::Weak;

use tine_js::{OrUndefined, World};

use crate::browser::{self, BrowserEvent, Frame, Page};
use crate::prelude::*;

#[derive(Native)]
#[native(global)]
pub struct Window {
    base: GlobalScope,
    own_document: Gc<Document>,
    own_frame: Weak<Frame>,
    pub(crate) current_event: RefCell<Option<Gc<Event>>>,
}

impl Window {
    /// Makes the window of a new document. Its realms are made when they are first needed.
    pub(crate) fn create(scope: GlobalScope, document: Gc<Document>, frame: Weak<Frame>) -> Gc<Window> {
        let window = Gc::new(Window {
            base: scope,
            own_document: document,
            own_frame: frame,
            current_event: RefCell::default(),
        });
        window.own_document.own_window.replace(Some(window.clone()));
        crate::security::csp::restrict_styles(&window);
        window
    }

    pub fn of(realm: Realm) -> Gc<Window> {
        realm.global_native().expect("a window's realm")
    }

    /// The frame, while it shows this window's document.
    pub fn frame(&self) -> Option<Rc<Frame>> {
        self.own_frame.upgrade().filter(|_| self.is_active())
    }

    pub fn page(&self) -> Option<Rc<Page>> {
        Some(self.frame()?.page())
    }

    pub fn main_realm(&self) -> Realm {
        self.realm(World::MAIN)
    }

    pub fn realm(&self, world: World) -> Realm {
        self.existing_realm(world).unwrap_or_else(|| {
            let this = self.own_document.default_window().expect("a window's document knows it");
            let frame = self.frame();
            let realm =
                Realm::new(world, &this, frame.as_ref().and_then(|frame| frame.proxies.find(world, &self.origin)));
            self.realms.borrow_mut().push((world, Held::new(realm)));
            self.restrict(realm);
            if let Some(frame) = &frame {
                frame.proxies.keep(world, &self.origin, realm.global(), true);
                browser::emit(BrowserEvent::RealmCreated { frame, realm });
            }
            realm
        })
    }
}

#[interface]
impl Window {
    #[get]
    pub fn document(&self) -> Gc<Document> {
        self.own_document.clone()
    }

    #[get]
    #[expect(clippy::self_named_constructors, reason = "the standard names the attribute")]
    fn window(this: Gc<Self>) -> Gc<Window> {
        this
    }

    #[get("self")]
    fn own(this: Gc<Self>) -> Gc<Window> {
        this
    }

    #[get]
    fn event(&self) -> OrUndefined<Gc<Event>> {
        OrUndefined(self.current_event.borrow().clone())
    }
}

extend!(Window, |members| {
    ["self", "event"].into_iter().for_each(|name| members.replaceable(name));
    ["window", "document", "location", "top"].into_iter().for_each(|name| members.permanent(name));
});
