//! <https://dom.spec.whatwg.org/#interface-element>

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tine_dom::{Dom, DomError, Namespace, QualName, qualified_name};

use super::parent_node::parse_selectors;
use super::{DOMTokenList, names};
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

/// Whether an interface lists this name, and does not merely take it as one that is unknown or custom.
pub fn has_own_interface(name: &QualName) -> bool {
    inventory::iter::<ElementInterface>().any(|own| own.namespace == name.ns && own.tags.contains(&&*name.local))
}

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

/// Frameworks read tag names all the time, so each is made once.
pub(super) fn tag_name(dom: &Dom, element: NodeId) -> Value {
    const MAX_CACHED: usize = 1024;
    static UPPER_CASE: Local<RefCell<FxHashMap<LocalName, Held>>> = Local::new(RefCell::default);
    let name = &dom.element(element).name;
    if !names::ignores_case(dom, element) {
        return Value::string(&qualified_name(name));
    }
    let create = || Value::string(&qualified_name(name).to_ascii_uppercase());
    let mut cache = UPPER_CASE.get().borrow_mut();
    if name.prefix.is_some() || cache.len() == MAX_CACHED {
        return create();
    }
    cache.entry(name.local.clone()).or_insert_with(|| Held::new(create())).get()
}

/// A place next to or inside an element, as `insertAdjacentElement` names it.
#[derive(Enumeration, Clone, Copy)]
pub(super) enum Adjacent {
    Beforebegin,
    Afterbegin,
    Beforeend,
    Afterend,
}

impl Adjacent {
    pub fn named(name: &str) -> Result<Adjacent> {
        Adjacent::parse(&name.to_ascii_lowercase()).ok_or_else(|| {
            let names = "'beforeBegin', 'afterBegin', 'beforeEnd', or 'afterEnd'";
            Throw::dom("SyntaxError", format!("The value provided ('{name}') is not one of {names}."))
        })
    }

    pub fn parent(self, dom: &Dom, element: NodeId) -> Option<NodeId> {
        match self {
            Adjacent::Beforebegin | Adjacent::Afterend => dom[element].parent,
            Adjacent::Afterbegin | Adjacent::Beforeend => Some(element),
        }
    }

    /// Returns whether there is such a place.
    pub fn insert(self, dom: &mut Dom, element: NodeId, added: NodeId) -> Result<bool, DomError> {
        let Some(parent) = self.parent(dom, element) else { return Ok(false) };
        let before = match self {
            Adjacent::Beforebegin => Some(element),
            Adjacent::Afterbegin => dom[element].first_child,
            Adjacent::Beforeend => None,
            Adjacent::Afterend => dom[element].next_sibling,
        };
        dom.pre_insert(parent, added, before).map(|()| true)
    }
}

#[interface]
impl Element {
    #[get("namespaceURI")]
    fn namespace_uri(&self) -> Option<Value> {
        match &dom().element(self.id).name.ns {
            &ns!(html) => Some(Value::interned("http://www.w3.org/1999/xhtml")),
            &ns!() => None,
            other => Some(Value::string(other)),
        }
    }

    #[get]
    fn prefix(&self) -> Option<Value> {
        dom().element(self.id).name.prefix.as_deref().map(Value::string)
    }

    #[get]
    fn local_name(&self) -> Value {
        Value::string(&dom().element(self.id).name.local)
    }

    #[get]
    fn tag_name(&self) -> Value {
        tag_name(&dom(), self.id)
    }

    #[get]
    fn class_list(&self) -> Gc<DOMTokenList> {
        DOMTokenList::of(self.id, "class", None)
    }

    #[get("part")]
    fn part_list(&self) -> Gc<DOMTokenList> {
        DOMTokenList::of(self.id, "part", None)
    }

    fn closest(&self, selectors: &str) -> Result<Option<Gc<Node>>> {
        let dom = dom();
        Ok(dom
            .select(self.id, &parse_selectors(self.id, selectors)?, dom.inclusive_ancestors(self.id), 1)
            .pop()
            .map(node))
    }

    fn matches(&self, selectors: &str) -> Result<bool> {
        Ok(!dom().select(self.id, &parse_selectors(self.id, selectors)?, std::iter::once(self.id), 1).is_empty())
    }

    fn webkit_matches_selector(&self, selectors: &str) -> Result<bool> {
        self.matches(selectors)
    }

    fn insert_adjacent_element(&self, place: &str, element: Gc<Element>) -> Result<Option<Gc<Element>>> {
        let place = Adjacent::named(place)?;
        Ok(try_write(|dom| place.insert(dom, self.id, element.id))?.then_some(element))
    }

    fn insert_adjacent_text(&self, place: &str, text: String) -> Result<()> {
        let place = Adjacent::named(place)?;
        try_write(|dom| {
            let text = dom.create_text(dom[self.id].owner, text);
            place.insert(dom, self.id, text).map(drop)
        })
    }
}

extend!(Element, |members| {
    for (property, attribute) in [("id", "id"), ("className", "class"), ("slot", "slot")] {
        let (read, written) = (LocalName::from(attribute), LocalName::from(attribute));
        members.getter(property, move |call| {
            Ok(Value::string(dom()[call.this::<Element>()?.id].attribute(&read).unwrap_or_default()))
        });
        members.setter(property, move |call| {
            call.this::<Element>()?.put(written.clone(), Some(call.convert(0)?));
            Ok(())
        });
    }
    members.forward_setter("classList", "value");
    members.forward_setter("part", "value");
});
