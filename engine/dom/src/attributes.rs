//! Writes to an element's attributes and states.

use style::values::AtomIdent;

use crate::css::Declarations;
use crate::document::StyleFilter;
use crate::{AttrNode, Attribute, Change, Damage, Dom, ElementState, LocalName, Namespace, NodeData, NodeId, QualName};
use crate::{attribute_name, local_name, ns};

impl Dom {
    /// Sets an attribute in no namespace, or with `None` removes it.
    pub fn set_attribute(&mut self, element: NodeId, name: impl Into<LocalName>, value: Option<String>) {
        self.set_attribute_ns(element, attribute_name(name), value);
    }

    /// Sets or removes the attribute with this namespace and local name. One that exists keeps its prefix.
    pub fn set_attribute_ns(&mut self, element: NodeId, name: QualName, value: Option<String>) {
        self.write_attribute(element, name, value, Dom::parse_attribute);
    }

    /// Replaces the `style` attribute with declarations that are already parsed.
    pub fn set_inline_style(&mut self, element: NodeId, declarations: Declarations) {
        let mut text = String::new();
        let _ = declarations.read_with(&self.style_lock().read()).to_css(&mut text);
        self.write_attribute(
            element,
            attribute_name(local_name!("style")),
            Some(crate::css::restore_names(text)),
            |dom, element, _| {
                dom.element_mut(element).inline_style = Some(declarations);
            },
        );
    }

    /// Has `allows`, which must not touch the DOM, decide which `style` attributes of a document take effect.
    pub fn filter_style_attributes(&mut self, document: NodeId, allows: StyleFilter) {
        let inert = self.inert_document(document);
        self.document_mut(inert).style_filter = Some(allows.clone());
        self.document_mut(document).style_filter = Some(allows);
    }

    /// The one place where an attribute changes.
    fn write_attribute(
        &mut self,
        element: NodeId,
        mut name: QualName,
        value: Option<String>,
        parse: impl FnOnce(&mut Dom, NodeId, &QualName),
    ) {
        let position = self.element(element).position(&name.ns, &name.local);
        let is_same = position.map(|index| &self.element(element).attributes[index].value) == value.as_ref();
        if is_same {
            return self.journal.extend(value.map(|old| Change::Attribute { element, name, old: Some(old) }));
        }
        self.invalidate_for_attribute(element, &name);
        let is_class = name.local == local_name!("class");
        self.class_version += u64::from(is_class);
        self.edits.push(crate::Edit::Attribute { element, is_class });
        if value.is_none() {
            self.release_attr_node(element, &name.ns, &name.local);
        }
        let attributes = &mut self.element_mut(element).attributes;
        let old = match (position, value) {
            (Some(index), Some(value)) => {
                name.prefix.clone_from(&attributes[index].name.prefix);
                Some(std::mem::replace(&mut attributes[index].value, value))
            }
            (Some(index), None) => Some(attributes.remove(index).value),
            (None, value) => {
                attributes.extend(value.map(|value| Attribute { name: name.clone(), value }));
                None
            }
        };
        parse(self, element, &name);
        self.update_slots_for_attribute(element, &name);
        self.touch(element, Damage::CONTENT);
        self.journal.push(Change::Attribute { element, name, old });
    }

    /// Refreshes what the element keeps in parsed form.
    pub(crate) fn parse_attribute(&mut self, id: NodeId, name: &QualName) {
        let value = self.element(id).attribute_ns(&name.ns, &name.local);
        match (&name.ns, &name.local) {
            (&ns!(), &local_name!("id")) => {
                let atom = value.filter(|id| !id.is_empty()).map(Into::into);
                self.index_id(id, false);
                self.element_mut(id).id = atom;
                self.index_id(id, true);
            }
            (&ns!(), &local_name!("class")) => {
                let classes = value.unwrap_or_default().split_ascii_whitespace().map(AtomIdent::from).collect();
                self.element_mut(id).classes = classes;
            }
            (&ns!(), &local_name!("name")) if crate::document::is_exposed_by_name(&self[id]) => {
                let name = value.filter(|name| !name.is_empty()).map(Into::into);
                self.exposed_names.extend(name);
            }
            (&ns!(), &local_name!("style")) => {
                let filter = self.document(id).style_filter.as_ref();
                let value = value.filter(|css| filter.is_none_or(|allows| allows(css)));
                self.element_mut(id).inline_style = value.map(|css| self.parse_declarations(id, css));
            }
            (_, &local_name!("href")) => {
                self.set_state(id, ElementState::UNVISITED, self.element(id).has_link_target())
            }
            _ => self.update_presentational_hints(id, name),
        }
    }

    /// Turns on or off what pseudo-classes such as `:hover` and `:checked` match.
    pub fn set_state(&mut self, element: NodeId, state: ElementState, on: bool) {
        self.replace_states(element, state, if on { state } else { ElementState::empty() });
    }

    /// Gives the states in `mask` the values that they have in `states`.
    pub fn replace_states(&mut self, element: NodeId, mask: ElementState, states: ElementState) {
        let old = self.element(element).state;
        let new = (old - mask) | (states & mask);
        if new != old {
            self.invalidate_for_state(element);
            self.element_mut(element).state = new;
            let shows =
                (old ^ new).intersects(ElementState::CHECKED | ElementState::INDETERMINATE | ElementState::DISABLED);
            self.touch(element, if shows { Damage::CONTENT } else { Damage::empty() });
        }
    }

    /// Replaces what `:state()` matches.
    pub fn set_custom_states<'a>(&mut self, element: NodeId, states: impl IntoIterator<Item = &'a str>) {
        self.element_mut(element).rare_mut().custom_states = states.into_iter().map(AtomIdent::from).collect();
        self.invalidate_around(element);
        self.version += 1;
    }

    /// The node for an attribute that the element has.
    pub fn attr_node(&mut self, element: NodeId, name: &QualName) -> NodeId {
        self.existing_attr_node(element, &name.ns, &name.local).unwrap_or_else(|| {
            let attr = AttrNode { name: name.clone(), element: Some(element), detached_value: String::new() };
            let node = self.create(self[element].owner, NodeData::Attr(Box::new(attr)));
            self.element_mut(element).rare_mut().attr_nodes.push(node);
            node
        })
    }

    /// Makes a detached attribute node the element's, in the place of any with its name.
    pub fn set_attr_node(&mut self, element: NodeId, node: NodeId) {
        let (name, value) = (self.attr(node).name.clone(), self.attr(node).detached_value.clone());
        self.release_attr_node(element, &name.ns, &name.local);
        self.adopt(node, self[element].owner);
        self.attr_mut(node).element = Some(element);
        let holder = self.element_mut(element);
        holder.rare_mut().attr_nodes.push(node);
        if let Some(index) = holder.position(&name.ns, &name.local) {
            holder.attributes[index].name = name.clone();
        }
        self.set_attribute_ns(element, name, Some(value));
    }

    pub fn attr(&self, node: NodeId) -> &AttrNode {
        match &self[node].data {
            NodeData::Attr(attr) => attr,
            _ => panic!("not an attribute"),
        }
    }

    pub fn attr_value(&self, node: NodeId) -> &str {
        let attr = self.attr(node);
        let held = attr.element.and_then(|element| self.element(element).attribute_ns(&attr.name.ns, &attr.name.local));
        held.unwrap_or(&attr.detached_value)
    }

    pub fn set_attr_value(&mut self, node: NodeId, value: String) {
        match self.attr(node).element {
            Some(element) => self.set_attribute_ns(element, self.attr(node).name.clone(), Some(value)),
            None => self.attr_mut(node).detached_value = value,
        }
    }

    fn attr_mut(&mut self, node: NodeId) -> &mut AttrNode {
        match &mut self.node_mut(node).data {
            NodeData::Attr(attr) => attr,
            _ => panic!("not an attribute"),
        }
    }

    fn existing_attr_node(&self, element: NodeId, namespace: &Namespace, local: &LocalName) -> Option<NodeId> {
        let mut nodes = self.element(element).rare.as_ref()?.attr_nodes.iter().copied();
        nodes.find(|&node| self.attr(node).name.ns == *namespace && self.attr(node).name.local == *local)
    }

    fn release_attr_node(&mut self, element: NodeId, namespace: &Namespace, local: &LocalName) {
        let Some(node) = self.existing_attr_node(element, namespace, local) else { return };
        let value = self.attr_value(node).to_owned();
        let attr = self.attr_mut(node);
        (attr.element, attr.detached_value) = (None, value);
        self.element_mut(element).rare_mut().attr_nodes.retain(|other| *other != node);
    }
}
