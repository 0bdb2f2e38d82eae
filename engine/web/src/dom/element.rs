//! <https://dom.spec.whatwg.org/#interface-element>

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tine_dom::{Namespace, QualName};

use crate::prelude::*;

#[derive(Native)]
pub struct Element {
    base: Node,
}

/// Gives the elements with some local names their interface. Register it with `submit!`.
///
/// The tag `"*"` stands for any other element of the namespace, and `"*-*"` for one with a custom element's name.
pub struct ElementInterface {
    pub namespace: Namespace,
    pub tags: &'static [&'static str],
    /// May read the tree, but not write to it.
    pub create: fn(NodeId) -> Gc<Node>,
}

inventory::collect!(ElementInterface);

pub(super) fn create_native(id: NodeId, name: &QualName) -> Gc<Node> {
    static INTERFACES: LazyLock<FxHashMap<(Namespace, LocalName), &ElementInterface>> = LazyLock::new(|| {
        let tags_of = |interface: &'static ElementInterface| {
            interface.tags.iter().map(move |&tag| ((interface.namespace.clone(), tag.into()), interface))
        };
        inventory::iter::<ElementInterface>().flat_map(tags_of).collect()
    });
    let find = |tag: LocalName| INTERFACES.get(&(name.ns.clone(), tag));
    let interface = find(name.local.clone())
        .or_else(|| tine_dom::is_custom_element_name(&name.local).then(|| find("*-*".into())).flatten())
        .or_else(|| find(local_name!("*")));
    interface.map_or_else(|| Gc::new(Element::new(id)).upcast(), |interface| (interface.create)(id))
}

impl Element {
    pub fn new(id: NodeId) -> Element {
        Element { base: Node::new(id) }
    }

    /// A copy of an attribute in no namespace.
    pub fn attribute(&self, name: &LocalName) -> Option<String> {
        dom().element(self.id).attribute(name).map(Into::into)
    }

    pub fn has(&self, name: &LocalName) -> bool {
        dom().element(self.id).has_attribute(name)
    }

    /// Sets an attribute in no namespace, or with `None` removes it.
    pub fn put(&self, name: LocalName, value: Option<String>) {
        write(|dom| dom.set_attribute(self.id, name, value));
    }
}
