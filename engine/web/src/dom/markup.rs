//! <https://html.spec.whatwg.org/#dom-parsing-and-serialization>

use tine_dom::html::{self, serialize_children, serialize_node};
use tine_dom::{html_name, xml};

use super::ShadowRoot;
use super::element::Adjacent;
use super::tree::dom_cell;
use crate::html::focus;
use crate::prelude::*;
use crate::security::trusted_types::Trusted;

#[derive(Dictionary)]
struct GetHTMLOptions {
    serializable_shadow_roots: bool,
    shadow_roots: Vec<Gc<ShadowRoot>>,
}

/// <https://html.spec.whatwg.org/#fragment-parsing-algorithm-steps>. The next write announces the new nodes.
pub(crate) fn parse_fragment(context: NodeId, markup: &str) -> Result<NodeId> {
    parse_within(context, markup, false)
}

/// `parent` is an element or a shadow root, whose registry the new elements get.
fn parse_within(parent: NodeId, markup: &str, is_unsafe_html: bool) -> Result<NodeId> {
    let context = dom()[parent].as_shadow_root().map_or(parent, |shadow| shadow.host);
    if is_unsafe_html || dom().document(context).is_html {
        let (fragment, dom) = (html::parse_fragment(dom_cell(), context, markup, is_unsafe_html), dom());
        if !dom[parent].is_html(&local_name!("template")) {
            crate::custom_elements::pass_registry(&dom, fragment, dom[parent].registry.get());
        }
        return Ok(fragment);
    }
    xml::parse_fragment(&mut dom_cell().borrow_mut(), context, markup)
        .map_err(|reason| Throw::dom("SyntaxError", format!("The provided markup is invalid XML: {reason}")))
}

/// The context for markup that goes into `parent`: a new `<body>` stands in where that is no element or the root.
pub(super) fn context_within(parent: NodeId) -> NodeId {
    let mut dom = dom_cell().borrow_mut();
    let is_root = dom[parent].is_html(&local_name!("html")) && dom.document(parent).is_html;
    if dom[parent].is_element() && !is_root {
        return parent;
    }
    let document = dom[parent].owner;
    dom.create_element(document, html_name(local_name!("body")), Vec::new())
}

fn writable_parent(parent: Option<NodeId>) -> Result<NodeId> {
    parent
        .filter(|&parent| !dom()[parent].is_document())
        .ok_or_else(|| Throw::dom("NoModificationAllowedError", "The element has no parent element."))
}

impl Node {
    fn replace_contents(&self, fragment: NodeId) {
        focus::before_emptying(self.id);
        write(|dom| {
            let contents = dom[self.id].as_element().and_then(|element| element.template_contents());
            dom.replace_all(contents.unwrap_or(self.id), Some(fragment));
        });
    }
}

#[interface(on(Element, ShadowRoot))]
impl Node {
    #[get("innerHTML")]
    pub fn inner_html(&self) -> String {
        let dom = dom();
        if dom.document(self.id).is_html {
            return serialize_children(&dom, self.id, &|_| false);
        }
        let contents = dom[self.id].as_element().and_then(|element| element.template_contents());
        dom.children(contents.unwrap_or(self.id)).map(|child| xml::serialize(&dom, child)).collect()
    }

    #[set("innerHTML")]
    fn set_inner_html(&self, realm: Realm, markup: Value) -> Result<()> {
        let markup = Trusted::Html.require_or_empty(realm, markup, "Element innerHTML")?;
        self.replace_contents(parse_fragment(self.id, &markup)?);
        Ok(())
    }

    #[method("getHTML")]
    fn get_html(&self, options: GetHTMLOptions) -> String {
        let dom = dom();
        serialize_children(&dom, self.id, &|root| {
            options.serializable_shadow_roots && dom.shadow(root).options.serializable
                || options.shadow_roots.iter().any(|listed| listed.id == root)
        })
    }

    #[method("setHTMLUnsafe")]
    fn set_html_unsafe(&self, realm: Realm, markup: Value) -> Result<()> {
        let markup = &Trusted::Html.require(realm, markup, "Element setHTMLUnsafe")?;
        parse_within(self.id, markup, true).map(|fragment| self.replace_contents(fragment))
    }
}

#[interface]
impl Element {
    #[get("outerHTML")]
    fn outer_html(&self) -> String {
        let dom = dom();
        if dom.document(self.id).is_html { serialize_node(&dom, self.id) } else { xml::serialize(&dom, self.id) }
    }

    #[set("outerHTML")]
    fn set_outer_html(&self, realm: Realm, markup: Value) -> Result<()> {
        let markup = Trusted::Html.require_or_empty(realm, markup, "Element outerHTML")?;
        let Some(parent) = dom()[self.id].parent else { return Ok(()) };
        let is_element = dom()[writable_parent(Some(parent))?].is_element();
        let fragment = parse_fragment(if is_element { parent } else { context_within(parent) }, &markup)?;
        focus::before_removing(self.id)?;
        try_write(|dom| dom.replace(parent, self.id, fragment))
    }

    #[method("insertAdjacentHTML")]
    fn insert_adjacent_html(&self, realm: Realm, place: &str, markup: Value) -> Result<()> {
        let markup = &Trusted::Html.require(realm, markup, "Element insertAdjacentHTML")?;
        let place = Adjacent::named(place)?;
        let parent = writable_parent(place.parent(&dom(), self.id))?;
        let fragment = parse_fragment(context_within(parent), markup)?;
        try_write(|dom| place.insert(dom, self.id, fragment).map(drop))
    }
}
