//! The members of `Element` that read and write attributes: <https://dom.spec.whatwg.org/#concept-element-attribute>

use std::borrow::Cow;

use tine_dom::{Attribute, Dom, QualName, attribute_name, qualified_name};

use super::named_node_map::NamedNodeMap;
use super::{Attr, names};
use crate::prelude::*;
use crate::security::trusted_types::attribute_value;

fn folded<'a>(dom: &Dom, element: NodeId, name: &'a str) -> Cow<'a, str> {
    match name.bytes().any(|byte| byte.is_ascii_uppercase()) && names::ignores_case(dom, element) {
        true => name.to_ascii_lowercase().into(),
        false => name.into(),
    }
}

fn find<'a>(dom: &'a Dom, element: NodeId, name: &str) -> Option<&'a Attribute> {
    dom.element(element).attribute_by_qualified_name(&folded(dom, element, name))
}

fn find_ns<'a>(dom: &'a Dom, element: NodeId, namespace: &str, local: &str) -> Option<&'a Attribute> {
    dom.element(element).attributes.iter().find(|found| &*found.name.local == local && &*found.name.ns == namespace)
}

impl Element {
    fn put_by_name(&self, name: &str, value: Option<String>) {
        write(|dom| {
            let existing = find(dom, self.id, name).map(|found| found.name.clone());
            let name = existing.unwrap_or_else(|| attribute_name(&*folded(dom, self.id, name)));
            dom.set_attribute_ns(self.id, name, value);
        });
    }

    pub(super) fn attr_node(&self, name: Option<QualName>) -> Option<Gc<Attr>> {
        name.and_then(|name| native(write(|dom| dom.attr_node(self.id, &name))))
    }
}

#[interface]
impl Element {
    fn has_attributes(&self) -> bool {
        !dom().element(self.id).attributes.is_empty()
    }

    #[get]
    fn attributes(this: Gc<Self>) -> Gc<NamedNodeMap> {
        this.attached("attributes", || NamedNodeMap { element: this.clone() })
    }

    pub(super) fn get_attribute_names(&self) -> Vec<String> {
        dom().element(self.id).attributes.iter().map(|found| qualified_name(&found.name).into()).collect()
    }

    fn get_attribute(&self, name: &str) -> Option<Value> {
        find(&dom(), self.id, name).map(|found| Value::string(&found.value))
    }

    #[method("getAttributeNS")]
    fn get_attribute_ns(&self, namespace: Nullable<String>, local: &str) -> Option<Value> {
        find_ns(&dom(), self.id, &namespace.0.unwrap_or_default(), local).map(|found| Value::string(&found.value))
    }

    fn set_attribute(&self, realm: Realm, name: &str, value: Value) -> Result<()> {
        let value = attribute_value(realm, self.id, name, value)?;
        names::validate(name, names::is_attribute_name)?;
        self.put_by_name(name, Some(value));
        Ok(())
    }

    #[method("setAttributeNS")]
    fn set_attribute_ns(&self, realm: Realm, namespace: Nullable<String>, name: &str, value: Value) -> Result<()> {
        let name = names::extract(namespace, name, names::is_attribute_name)?;
        let value = attribute_value(realm, self.id, &name.local, value)?;
        write(|dom| dom.set_attribute_ns(self.id, name, Some(value)));
        Ok(())
    }

    fn remove_attribute(&self, name: &str) {
        self.put_by_name(name, None);
    }

    #[method("removeAttributeNS")]
    fn remove_attribute_ns(&self, namespace: Nullable<String>, local: &str) {
        let name = QualName::new(None, names::to_namespace(namespace), local.into());
        write(|dom| dom.set_attribute_ns(self.id, name, None));
    }

    fn toggle_attribute(&self, name: &str, force: Option<bool>) -> Result<bool> {
        names::validate(name, names::is_attribute_name)?;
        let is_present = self.has_attribute(name);
        let is_wanted = force.unwrap_or(!is_present);
        if is_wanted != is_present {
            self.put_by_name(name, is_wanted.then(String::new));
        }
        Ok(is_wanted)
    }

    fn has_attribute(&self, name: &str) -> bool {
        find(&dom(), self.id, name).is_some()
    }

    #[method("hasAttributeNS")]
    fn has_attribute_ns(&self, namespace: Nullable<String>, local: &str) -> bool {
        find_ns(&dom(), self.id, &namespace.0.unwrap_or_default(), local).is_some()
    }

    pub(super) fn get_attribute_node(&self, name: &str) -> Option<Gc<Attr>> {
        let name = find(&dom(), self.id, name).map(|found| found.name.clone());
        self.attr_node(name)
    }

    #[method("getAttributeNodeNS")]
    pub(super) fn get_attribute_node_ns(&self, namespace: Nullable<String>, local: &str) -> Option<Gc<Attr>> {
        let name = find_ns(&dom(), self.id, &namespace.0.unwrap_or_default(), local).map(|found| found.name.clone());
        self.attr_node(name)
    }

    pub(super) fn set_attribute_node(&self, realm: Realm, attr: Gc<Attr>) -> Result<Option<Gc<Attr>>> {
        let (local, given) = (dom().attr(attr.id).name.local.clone(), dom().attr_value(attr.id).to_owned());
        let value = attribute_value(realm, self.id, &local, Value::string(&given))?;
        if value != given {
            write(|dom| dom.set_attr_value(attr.id, value));
        }
        let holder = dom().attr(attr.id).element;
        match holder {
            Some(element) if element == self.id => Ok(Some(attr)),
            Some(_) => Err(Throw::dom("InUseAttributeError", "The attribute belongs to another element.")),
            None => {
                let name = dom().attr(attr.id).name.clone();
                let old = self.get_attribute_node_ns(Nullable(Some(name.ns.to_string())), &name.local);
                write(|dom| dom.set_attr_node(self.id, attr.id));
                Ok(old)
            }
        }
    }

    #[method("setAttributeNodeNS")]
    fn set_attribute_node_ns(&self, realm: Realm, attr: Gc<Attr>) -> Result<Option<Gc<Attr>>> {
        self.set_attribute_node(realm, attr)
    }

    pub(super) fn remove_attribute_node(&self, attr: Gc<Attr>) -> Result<Gc<Attr>> {
        if dom().attr(attr.id).element != Some(self.id) {
            return Err(Throw::dom("NotFoundError", "The node provided is owned by another element."));
        }
        write(|dom| dom.set_attribute_ns(self.id, dom.attr(attr.id).name.clone(), None));
        Ok(attr)
    }
}
