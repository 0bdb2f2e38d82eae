//! <https://dom.spec.whatwg.org/#interface-document>

use encoding_rs::{Encoding, UTF_8};

use crate::browser::Frame;
use crate::event_loop::Gate;
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[allow(dead_code, reason = "`parse` is not needed")]
pub enum ReadyState {
    Loading,
    Interactive,
    Complete,
}

#[derive(Native)]
pub struct Document {
    base: Node,
    pub(crate) own_window: RefCell<Option<Gc<Window>>>,
    pub ready_state: Cell<ReadyState>,
    pub encoding: Cell<&'static Encoding>,
    /// Hold this to delay the load event.
    pub load_gate: Gate,
    /// Hold this while a style sheet blocks scripts.
    pub script_gate: Gate,
}

impl Document {
    pub fn new(id: NodeId) -> Document {
        Document {
            base: Node::new(id),
            own_window: RefCell::default(),
            ready_state: Cell::new(ReadyState::Complete),
            encoding: Cell::new(UTF_8),
            load_gate: Gate::default(),
            script_gate: Gate::default(),
        }
    }

    /// The node document of any node.
    pub fn of(id: NodeId) -> Gc<Document> {
        let owner = dom()[id].owner;
        node(owner).upcast()
    }

    /// The window that the document was loaded in, even if its frame has moved on.
    pub fn default_window(&self) -> Option<Gc<Window>> {
        self.own_window.borrow().clone()
    }

    /// The frame that shows the document, while it is fully active.
    pub fn frame(&self) -> Option<Rc<Frame>> {
        self.default_window()?.frame()
    }

    pub fn current_url(&self) -> Url {
        dom().document(self.id).url.clone()
    }

    pub fn base_url(&self) -> Url {
        (*dom().document(self.id).base_url.0).clone()
    }

    /// <https://html.spec.whatwg.org/#encoding-parsing-a-url>
    pub fn parse_url(&self, text: &str) -> Option<Url> {
        let encoding = self.encoding.get().output_encoding();
        let encode: &dyn Fn(&str) -> std::borrow::Cow<[u8]> = &|query| encoding.encode(query).0;
        Url::options()
            .base_url(Some(&dom().document(self.id).base_url.0))
            .encoding_override(Some(encode))
            .parse(text)
            .ok()
    }
}
