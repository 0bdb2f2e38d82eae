//! <https://dom.spec.whatwg.org/#interface-childnode>

use tine_js::{Attributes, WellKnown};

use super::parent_node::{NodeOrText, before_moving, into_node};
use super::{CharacterData, DocumentFragment, DocumentType};
use crate::html::focus;
use crate::prelude::*;

fn first_not_among(mut siblings: impl Iterator<Item = NodeId>, items: &[NodeOrText]) -> Option<NodeId> {
    siblings.find(|&id| !items.iter().any(|item| matches!(item, Either::Left(node) if node.id == id)))
}

#[interface(on(Element, CharacterData, DocumentType))]
impl Node {
    fn before(&self, items: Rest<NodeOrText>) -> Result<()> {
        before_moving(&items.0)?;
        try_write(|dom| {
            let Some(parent) = dom[self.id].parent else { return Ok(()) };
            let previous = first_not_among(dom.preceding_siblings(self.id), &items.0);
            let added = into_node(dom, self.id, items.0)?;
            dom.pre_insert(parent, added, previous.map_or(dom[parent].first_child, |id| dom[id].next_sibling))
        })
    }

    fn after(&self, items: Rest<NodeOrText>) -> Result<()> {
        before_moving(&items.0)?;
        try_write(|dom| {
            let Some(parent) = dom[self.id].parent else { return Ok(()) };
            let next = first_not_among(dom.following_siblings(self.id), &items.0);
            let added = into_node(dom, self.id, items.0)?;
            dom.pre_insert(parent, added, next)
        })
    }

    fn replace_with(&self, items: Rest<NodeOrText>) -> Result<()> {
        focus::before_removing(self.id)?;
        before_moving(&items.0)?;
        try_write(|dom| {
            let Some(parent) = dom[self.id].parent else { return Ok(()) };
            let next = first_not_among(dom.following_siblings(self.id), &items.0);
            let added = into_node(dom, self.id, items.0)?;
            match dom[self.id].parent == Some(parent) {
                true => dom.replace(parent, self.id, added),
                false => dom.pre_insert(parent, added, next),
            }
        })
    }

    #[method("remove")]
    fn remove_from_parent(&self) -> Result<()> {
        focus::before_removing(self.id)?;
        write(|dom| dom.remove(self.id));
        Ok(())
    }
}

#[interface(on(Element, CharacterData))]
impl Node {
    #[get]
    fn previous_element_sibling(&self) -> Option<Gc<Node>> {
        dom().previous_element_sibling(self.id).map(node)
    }

    #[get]
    fn next_element_sibling(&self) -> Option<Gc<Node>> {
        dom().next_element_sibling(self.id).map(node)
    }
}

/// Keeps these names from hiding a page's own functions in `on…` attributes.
fn make_unscopable(realm: Realm, prototype: Object, names: &[&[&str]]) {
    let list = Object::with_prototype(realm, Value::NULL);
    names.concat().into_iter().for_each(|name| list.define(name, Value::TRUE, Attributes::NONE));
    prototype.define(WellKnown::Unscopables, list.value(), Attributes::READ_ONLY | Attributes::HIDDEN);
}

macro_rules! unscopables {
    ($($interface:ty: $names:expr,)*) => {$(
        extend!($interface, |members| members.finish_with(|realm, prototype| make_unscopable(realm, prototype, &$names)));
    )*};
}

const CHILD: &[&str] = &["before", "after", "replaceWith", "remove"];
const PARENT: &[&str] = &["prepend", "append", "replaceChildren"];

unscopables! {
    Element: [CHILD, PARENT, &["slot"]],
    CharacterData: [CHILD],
    DocumentType: [CHILD],
    Document: [PARENT],
    DocumentFragment: [PARENT],
}
