//! <https://dom.spec.whatwg.org/#interface-attr>

use super::names;
use crate::prelude::*;

#[derive(Native)]
pub struct Attr {
    base: Node,
}

impl Attr {
    pub(super) fn new(id: NodeId) -> Attr {
        Attr { base: Node::new(id) }
    }
}

#[interface]
impl Attr {
    #[get("namespaceURI")]
    fn namespace_uri(&self) -> Option<String> {
        names::from_namespace(&dom().attr(self.id).name.ns)
    }

    #[get]
    fn prefix(&self) -> Option<Value> {
        dom().attr(self.id).name.prefix.as_deref().map(Value::string)
    }

    #[get]
    fn local_name(&self) -> Value {
        Value::string(&dom().attr(self.id).name.local)
    }

    #[get]
    fn name(&self) -> Value {
        self.node_name()
    }

    #[get]
    fn value(&self) -> Value {
        Value::string(dom().attr_value(self.id))
    }

    #[set]
    fn set_value(&self, realm: Realm, value: Value) -> Result<()> {
        let (element, name) = (dom().attr(self.id).element, dom().attr(self.id).name.local.clone());
        let value = match element {
            Some(element) => crate::security::trusted_types::attribute_value(realm, element, &name, value)?,
            None => value.to_text(realm)?,
        };
        write(|dom| dom.set_attr_value(self.id, value));
        Ok(())
    }

    #[get]
    fn owner_element(&self) -> Option<Gc<Node>> {
        dom().attr(self.id).element.map(node)
    }

    #[get]
    fn specified(&self) -> bool {
        true
    }
}
