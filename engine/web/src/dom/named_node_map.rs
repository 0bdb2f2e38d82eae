//! <https://dom.spec.whatwg.org/#interface-namednodemap>

use super::{Attr, names};
use crate::prelude::*;
use crate::webidl::indexed_getter;

#[derive(Native)]
#[native(exotic)]
pub struct NamedNodeMap {
    pub(super) element: Gc<Element>,
}

impl NamedNodeMap {
    fn remove(&self, attr: Option<Gc<Attr>>, name: &str) -> Result<Gc<Attr>> {
        let missing = || Throw::dom("NotFoundError", format!("No item with name '{name}' was found."));
        self.element.remove_attribute_node(attr.ok_or_else(missing)?)
    }

    fn is_supported(&self, name: &str) -> bool {
        !(name.contains(|c: char| c.is_ascii_uppercase()) && names::ignores_case(&dom(), self.element.id))
    }
}

#[interface]
impl NamedNodeMap {
    #[get]
    fn length(&self) -> u32 {
        dom().element(self.element.id).attributes.len() as u32
    }

    fn item(&self, index: u32) -> Option<Gc<Attr>> {
        let name = dom().element(self.element.id).attributes.get(index as usize).map(|found| found.name.clone());
        self.element.attr_node(name)
    }

    fn get_named_item(&self, name: &str) -> Option<Gc<Attr>> {
        self.element.get_attribute_node(name)
    }

    #[method("getNamedItemNS")]
    fn get_named_item_ns(&self, namespace: Nullable<String>, local: &str) -> Option<Gc<Attr>> {
        self.element.get_attribute_node_ns(namespace, local)
    }

    fn set_named_item(&self, realm: Realm, attr: Gc<Attr>) -> Result<Option<Gc<Attr>>> {
        self.element.set_attribute_node(realm, attr)
    }

    #[method("setNamedItemNS")]
    fn set_named_item_ns(&self, realm: Realm, attr: Gc<Attr>) -> Result<Option<Gc<Attr>>> {
        self.element.set_attribute_node(realm, attr)
    }

    fn remove_named_item(&self, name: &str) -> Result<Gc<Attr>> {
        self.remove(self.get_named_item(name), name)
    }

    #[method("removeNamedItemNS")]
    fn remove_named_item_ns(&self, namespace: Nullable<String>, local: &str) -> Result<Gc<Attr>> {
        self.remove(self.get_named_item_ns(namespace, local), local)
    }
}

indexed_getter!(NamedNodeMap, {
    fn names(&self) -> Vec<String> {
        self.element.get_attribute_names().into_iter().filter(|name| self.is_supported(name)).collect()
    }

    fn get_named(&self, realm: Realm, name: &str) -> Option<Value> {
        Some(self.get_named_item(name).filter(|_| self.is_supported(name))?.to_js(realm))
    }
});

extend!(NamedNodeMap, Members::indexed_iterator);
