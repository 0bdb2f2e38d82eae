//! <https://dom.spec.whatwg.org/#interface-document>

use encoding_rs::{Encoding, UTF_8};

use super::implementation::DOMImplementation;
use super::tree::adopt_native;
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

#[derive(Native)]
pub struct HTMLDocument {
    base: Document,
}

#[derive(Native)]
pub struct XMLDocument {
    base: Document,
}

impl HTMLDocument {
    pub(super) fn new(id: NodeId) -> HTMLDocument {
        HTMLDocument { base: Document::new(id) }
    }
}

impl XMLDocument {
    pub(super) fn new(id: NodeId) -> XMLDocument {
        XMLDocument { base: Document::new(id) }
    }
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

impl Document {
    /// Makes an empty document that has no window.
    pub fn create_blank(content_type: &str) -> NodeId {
        write(|dom| dom.create_document(tine_dom::Document::blank(content_type)))
    }

    /// The native of this document's clone.
    pub(super) fn copy_native(&self, copy: NodeId) -> Gc<Document> {
        let is_plain = node(self.id).as_any().interface_name() == "Document";
        let copy = if is_plain { adopt_native(Gc::new(Document::new(copy)).upcast()) } else { node(copy) };
        let copy: Gc<Document> = copy.upcast();
        copy.encoding.set(self.encoding.get());
        copy
    }
}

#[interface]
impl Document {
    #[constructor]
    fn construct() -> Gc<Node> {
        adopt_native(Gc::new(Document::new(Document::create_blank("application/xml"))).upcast())
    }

    #[get]
    fn implementation(this: Gc<Self>) -> Gc<DOMImplementation> {
        this.attached("implementation", || DOMImplementation { document: this.clone() })
    }

    #[get("URL")]
    fn url_text(&self) -> Value {
        Value::string(dom().document(self.id).url.as_str())
    }

    #[get("documentURI")]
    fn document_uri(&self) -> Value {
        self.url_text()
    }

    #[get]
    fn compat_mode(&self) -> &str {
        if dom().document(self.id).quirks_mode == tine_dom::QuirksMode::Quirks { "BackCompat" } else { "CSS1Compat" }
    }

    #[get]
    fn character_set(&self) -> &str {
        self.encoding.get().name()
    }

    #[get]
    fn charset(&self) -> &str {
        self.character_set()
    }

    #[get]
    fn input_encoding(&self) -> &str {
        self.character_set()
    }

    #[get]
    fn content_type(&self) -> Value {
        Value::string(&dom().document(self.id).content_type)
    }

    #[get]
    fn doctype(&self) -> Option<Gc<Node>> {
        let dom = dom();
        dom.children(self.id).find(|&child| dom[child].is_doctype()).map(node)
    }

    #[get]
    fn document_element(&self) -> Option<Gc<Node>> {
        dom().document_element(self.id).map(node)
    }
}
