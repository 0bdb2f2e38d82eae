use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use style::context::QuirksMode;
use style::stylesheets::UrlExtraData;
use url::Url;

use crate::css::DocumentStyle;
use crate::{Dom, NodeId, local_name};

pub struct Document {
    pub url: Url,
    /// What relative URLs resolve against. The embedder keeps it in step with `url` and `<base>`.
    pub base_url: UrlExtraData,
    pub content_type: String,
    /// False for an XML document.
    pub is_html: bool,
    pub quirks_mode: QuirksMode,
    /// Whether scripts run in it, which changes how `<noscript>` parses.
    pub is_scripted: bool,
    /// From a header or a `<meta>`.
    pub default_language: Option<String>,
    /// The connected elements with each id, by the root of their tree.
    pub(crate) ids: FxHashMap<(NodeId, style::Atom), SmallVec<[NodeId; 1]>>,
    pub(crate) inert_document: Option<NodeId>,
    pub(crate) top_layer: Vec<NodeId>,
    pub(crate) style: Option<Box<DocumentStyle>>,
    pub(crate) style_filter: Option<StyleFilter>,
}

impl Document {
    pub fn new(url: Url, content_type: &str) -> Document {
        Document {
            base_url: url.clone().into(),
            url,
            is_html: !content_type.ends_with("xml"),
            content_type: content_type.into(),
            quirks_mode: QuirksMode::NoQuirks,
            is_scripted: false,
            default_language: None,
            ids: FxHashMap::default(),
            inert_document: None,
            top_layer: Vec::new(),
            style: None,
            style_filter: None,
        }
    }

    pub fn blank(content_type: &str) -> Document {
        Document::new(Url::parse("about:blank").expect("a valid URL"), content_type)
    }

    /// <https://drafts.csswg.org/css-position-4/#top-layer>, bottom first.
    pub fn top_layer(&self) -> &[NodeId] {
        &self.top_layer
    }

    /// The owner of its templates' contents, if it has had any.
    pub fn inert_document(&self) -> Option<NodeId> {
        self.inert_document
    }
}

pub(crate) fn is_exposed_by_name(node: &crate::Node) -> bool {
    matches!(
        node.html_tag(),
        Some(&local_name!("embed") | &local_name!("form") | &local_name!("img") | &local_name!("object"))
    )
}

impl Dom {
    pub fn document_element(&self, document: NodeId) -> Option<NodeId> {
        self.child_elements(document).next()
    }

    pub fn head(&self, document: NodeId) -> Option<NodeId> {
        self.children(self.html_element(document)?).find(|&child| self[child].is_html(&local_name!("head")))
    }

    /// <https://html.spec.whatwg.org/#the-body-element-2>
    pub fn body(&self, document: NodeId) -> Option<NodeId> {
        self.children(self.html_element(document)?)
            .find(|&child| matches!(self[child].html_tag(), Some(&local_name!("body") | &local_name!("frameset"))))
    }

    fn html_element(&self, document: NodeId) -> Option<NodeId> {
        self.document_element(document).filter(|&root| self[root].is_html(&local_name!("html")))
    }

    /// The first element with this id in the tree whose root is `root`.
    pub fn element_by_id(&self, root: NodeId, id: &str) -> Option<NodeId> {
        let id = style::Atom::from(id);
        if !self[root].is_connected() {
            let has_id =
                |&node: &NodeId| self[node].as_element().is_some_and(|element| element.id.as_ref() == Some(&id));
            return self.inclusive_descendants(root).find(has_id);
        }
        self.document(root).ids.get(&(root, id))?.iter().copied().min_by(|&a, &b| self.tree_order(a, b))
    }

    /// The elements that are properties of a document's window under `name`, in tree order.
    pub fn elements_named(&self, document: NodeId, name: &str) -> Vec<NodeId> {
        if self.exposed_names.contains(name) {
            let has = |node: &crate::Node, attribute| node.attribute(&attribute) == Some(name);
            let is_named =
                |node| has(node, local_name!("id")) || is_exposed_by_name(node) && has(node, local_name!("name"));
            return self.descendants(document).filter(|&id| is_named(&self[id])).collect();
        }
        let mut found =
            self.document(document).ids.get(&(document, name.into())).map(|ids| ids.to_vec()).unwrap_or_default();
        found.sort_by(|&a, &b| self.tree_order(a, b));
        found
    }

    /// Enters or withdraws a connected element's id.
    pub(crate) fn index_id(&mut self, element: NodeId, is_present: bool) {
        let Some(id) = self.element(element).id.clone().filter(|_| self[element].is_connected()) else { return };
        let key = (self[element].root, id);
        let ids = &mut self.document_mut(element).ids;
        if is_present {
            ids.entry(key).or_default().push(element);
        } else if let Some(elements) = ids.get_mut(&key) {
            elements.retain(|other| *other != element);
            if elements.is_empty() {
                ids.remove(&key);
            }
        }
    }

    /// <https://html.spec.whatwg.org/#appropriate-template-contents-owner-document>
    pub(crate) fn inert_document(&mut self, document: NodeId) -> NodeId {
        if let Some(inert) = self.document(document).inert_document {
            return inert;
        }
        let content_type = if self.document(document).is_html { "text/html" } else { "application/xml" };
        let inert = self.create_document(Document::blank(content_type));
        self.document_mut(inert).inert_document = Some(inert);
        self.document_mut(document).inert_document = Some(inert);
        inert
    }
}

pub type StyleFilter = std::rc::Rc<dyn Fn(&str) -> bool>;
