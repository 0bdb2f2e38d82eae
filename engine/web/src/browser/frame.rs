use std::rc::Weak;

use tine_dom::Content;
use url::Origin;

use super::{BrowserEvent, Context, Extensions, Id, Milestone, Page};
use crate::event_loop::clock;
use crate::html::navigation::{self, Loading};
use crate::html::window_proxy::WindowProxies;
use crate::prelude::*;
use crate::security::sandbox;

/// As in Chromium, a page gets no more frames than this.
const MAX_FRAMES: usize = 1000;

/// <https://html.spec.whatwg.org/#navigable>
pub struct Frame {
    pub id: Id,
    pub name: RefCell<String>,
    pub loading: Loading,
    pub state: Extensions,
    pub(crate) proxies: WindowProxies,
    page: Weak<Page>,
    owner: Option<Gc<Element>>,
    children: RefCell<Vec<Rc<Frame>>>,
    window: RefCell<Gc<Window>>,
}

impl Frame {
    /// Makes a frame with its initial `about:blank` document, which takes its origin and base URL from `creator`.
    pub(super) fn create(
        id: Id,
        page: Weak<Page>,
        context: &Rc<Context>,
        owner: Option<Gc<Element>>,
        creator: Option<&Window>,
    ) -> Rc<Frame> {
        let base_url = creator.map(|creator| creator.document().base_url());
        let document = navigation::create_document(tine_dom::Document::blank("text/html"), base_url);
        tine_dom::html::parse_document(crate::dom::tree::dom_cell(), document.id, "", false);
        crate::dom::tree::announce_changes();
        let mut policies = creator.map(|creator| (*creator.policies()).clone()).unwrap_or_default();
        match (&owner, creator) {
            (Some(owner), _) => policies = policies.within(owner),
            (None, Some(opener)) => policies.sandbox = sandbox::for_popups_of(opener),
            (None, None) => {}
        }
        let origin = creator.map_or_else(Origin::new_opaque, |creator| creator.origin.clone());
        let scope = GlobalScope::new(policies.confine(origin, &document), policies, context.clone(), clock::real());
        let name = owner.as_ref().and_then(|owner| owner.attribute(&local_name!("name"))).unwrap_or_default();
        Rc::new_cyclic(|frame| Frame {
            id,
            name: RefCell::new(name),
            loading: Loading::default(),
            state: Extensions::default(),
            proxies: WindowProxies::default(),
            page,
            owner,
            children: RefCell::default(),
            window: RefCell::new(Window::create(scope, document, frame.clone())),
        })
    }

    /// Gives an `<iframe>` in this frame's document its frame.
    pub(crate) fn attach_child(&self, owner: Gc<Element>) -> Option<Rc<Frame>> {
        let page = Some(self.page()).filter(|page| page.frames().len() < MAX_FRAMES)?;
        let child = Frame::create(Id::next(), self.page.clone(), &page.context, Some(owner), Some(&self.window()));
        self.children.borrow_mut().push(child.clone());
        child.show_in_owner();
        page.history.add_frame(&child);
        super::emit(BrowserEvent::FrameAttached(&child));
        child.loading.is_placeholder.set(true);
        Some(child)
    }

    /// Readies the initial document after all, since it stays or a script has reached for it.
    pub(crate) fn adopt_placeholder(self: &Rc<Frame>) {
        if self.owner.is_some() && self.loading.is_placeholder.replace(false) {
            self.page().prepare_document(self);
        }
    }

    pub(crate) fn detach_child(&self, child: &Rc<Frame>) {
        self.children.borrow_mut().retain(|other| other.id != child.id);
        child.shut_down();
        super::emit(BrowserEvent::FrameDetached(child));
    }

    pub(super) fn shut_down(self: &Rc<Frame>) {
        self.loading.cancel_navigation();
        navigation::unload(self);
        self.loading.release_parent();
    }

    pub(crate) fn replace_window(self: &Rc<Frame>, window: Gc<Window>) {
        self.window.replace(window);
        self.show_in_owner();
    }

    fn show_in_owner(&self) {
        if let Some(owner) = &self.owner {
            write(|dom| dom.set_content(owner.id, Some(Content::Document(self.document().id))));
        }
    }

    pub(crate) fn reach(self: &Rc<Frame>, milestone: Milestone) {
        self.loading.milestone.set(milestone);
        super::emit(BrowserEvent::Reached { frame: self, milestone });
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

    /// Whether this frame and all above it are of the site of `url`, as its `SameSite` cookies ask.
    pub(crate) fn is_within_site(&self, url: &Url) -> bool {
        let above = std::iter::successors(self.parent(), |frame| frame.parent()).map(|frame| frame.document());
        let mut urls = above.chain([self.document()]).map(|document| document.current_url());
        urls.all(|own| !own.has_host() || tine_net::is_same_site(&own, url))
    }

    pub fn parent(&self) -> Option<Rc<Frame>> {
        self.owner.as_ref()?.document().frame()
    }

    /// The `<iframe>` that holds the frame.
    pub fn owner(&self) -> Option<Gc<Element>> {
        self.owner.clone()
    }

    /// The frame of an `<iframe>`.
    pub fn held_by(element: NodeId) -> Option<Rc<Frame>> {
        let is_held = |child: &Rc<Frame>| child.owner.as_ref().is_some_and(|owner| owner.id == element);
        Document::of(element).frame()?.children().into_iter().find(is_held)
    }

    /// Oldest first.
    pub fn children(&self) -> Vec<Rc<Frame>> {
        self.children.borrow().clone()
    }

    pub fn inclusive_descendants(self: &Rc<Frame>) -> Vec<Rc<Frame>> {
        let (mut frames, mut pending) = (Vec::new(), vec![self.clone()]);
        while let Some(frame) = pending.pop() {
            pending.extend(frame.children.borrow().iter().rev().cloned());
            frames.push(frame);
        }
        frames
    }
}
