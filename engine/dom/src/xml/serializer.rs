//! <https://w3c.github.io/DOM-Parsing/#xml-serialization>

use crate::{Dom, Element, NodeData, NodeId, QualName, ns};

enum Step {
    Open(NodeId),
    /// An end tag, and how many bindings were in scope before the element.
    Close(String, usize),
}

struct Serializer<'a> {
    dom: &'a Dom,
    steps: Vec<Step>,
    /// Prefixes and their namespaces, innermost last. The empty prefix stands for the default namespace.
    bindings: Vec<(String, &'a str)>,
    generated: u32,
    out: String,
}

pub fn serialize(dom: &Dom, node: NodeId) -> String {
    let bindings = vec![("xml".into(), "http://www.w3.org/XML/1998/namespace"), (String::new(), "")];
    let mut serializer = Serializer { dom, steps: vec![Step::Open(node)], bindings, generated: 0, out: String::new() };
    while let Some(step) = serializer.steps.pop() {
        match step {
            Step::Open(node) => serializer.open(node),
            Step::Close(tag, depth) => {
                serializer.out.push_str(&tag);
                serializer.bindings.truncate(depth);
            }
        }
    }
    serializer.out
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub(super) fn write_attribute(out: &mut String, name: &str, value: &str) {
    let value =
        escape(value).replace('"', "&quot;").replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;");
    out.extend([" ", name, "=\"", &value, "\""]);
}

fn join(prefix: &str, local: &str) -> String {
    if prefix.is_empty() { local.into() } else { format!("{prefix}:{local}") }
}

/// The prefix that an `xmlns` attribute binds.
fn declared_prefix(name: &QualName) -> Option<&str> {
    (name.ns == ns!(xmlns)).then(|| if name.prefix.is_some() { &*name.local } else { "" })
}

impl<'a> Serializer<'a> {
    fn namespace_of(&self, prefix: &str) -> Option<&'a str> {
        self.bindings.iter().rfind(|binding| binding.0 == prefix).map(|binding| binding.1)
    }

    /// A prefix in scope for the name's namespace, its own if possible.
    fn prefix_for(&self, name: &QualName) -> Option<String> {
        let known = self.bindings.iter().rev().map(|binding| &*binding.0);
        let mut candidates = name.prefix.as_deref().into_iter().chain(known);
        candidates.find(|prefix| !prefix.is_empty() && self.namespace_of(prefix) == Some(&name.ns)).map(Into::into)
    }

    fn generate_prefix(&mut self) -> String {
        self.generated += 1;
        format!("ns{}", self.generated)
    }

    fn declare(&mut self, prefix: &str, namespace: &'a str) {
        let name = if prefix.is_empty() { "xmlns".into() } else { join("xmlns", prefix) };
        write_attribute(&mut self.out, &name, namespace);
        self.bindings.push((prefix.into(), namespace));
    }

    fn push_children(&mut self, parent: NodeId) {
        let dom = self.dom;
        self.steps.extend(
            std::iter::successors(dom[parent].last_child, |&child| dom[child].previous_sibling).map(Step::Open),
        );
    }

    fn open(&mut self, node: NodeId) {
        let out = &mut self.out;
        match &self.dom[node].data {
            NodeData::Element(element) => self.open_element(node, element),
            NodeData::Text(text) => out.push_str(&escape(text)),
            NodeData::CData(text) => out.extend(["<![CDATA[", text, "]]>"]),
            NodeData::Comment(text) => out.extend(["<!--", text, "-->"]),
            NodeData::ProcessingInstruction { target, data } => out.extend(["<?", target, " ", data, "?>"]),
            NodeData::Doctype(doctype) => {
                out.extend(["<!DOCTYPE ", &doctype.name]);
                let ids = [&doctype.public_id, &doctype.system_id];
                out.extend(ids.iter().zip([" PUBLIC", " SYSTEM"]).find(|(id, _)| !id.is_empty()).map(|found| found.1));
                out.extend(ids.into_iter().filter(|id| !id.is_empty()).flat_map(|id| [" \"", id, "\""]).chain([">"]));
            }
            NodeData::Attr(_) => out.push_str(&escape(self.dom.attr_value(node))),
            _ => self.push_children(node),
        }
    }

    fn open_element(&mut self, node: NodeId, element: &'a Element) {
        let (name, depth, inherited) = (&element.name, self.bindings.len(), self.namespace_of(""));
        let declarations =
            || element.attributes.iter().filter_map(|own| Some((declared_prefix(&own.name)?, &*own.value)));
        self.bindings.extend(
            declarations().filter(|own| !own.0.is_empty()).map(|(prefix, namespace)| (prefix.into(), namespace)),
        );
        let own_default = declarations().find(|own| own.0.is_empty()).map(|own| own.1);
        let prefix = match (self.prefix_for(name), name.prefix.as_deref()) {
            _ if inherited == Some(&name.ns) => String::new(),
            (Some(prefix), _) => prefix,
            (None, Some(own)) if declarations().any(|declared| declared.0 == own) => self.generate_prefix(),
            (None, own) => own.unwrap_or_default().into(),
        };
        let tag = join(&prefix, &name.local);
        self.out.extend(["<", &tag]);
        let keeps_default = !prefix.is_empty() || own_default == Some(&name.ns) && inherited != own_default;
        self.bindings.extend(own_default.filter(|_| keeps_default).map(|namespace| (String::new(), namespace)));
        if self.namespace_of(&prefix) != Some(&name.ns) {
            self.declare(&prefix, &name.ns);
        }
        for attribute in element.attributes.iter().filter(|own| keeps_default || declared_prefix(&own.name) != Some(""))
        {
            let prefix = self.attribute_prefix(&attribute.name);
            write_attribute(&mut self.out, &join(&prefix, &attribute.name.local), &attribute.value);
        }
        let (end_of_start, end_tag) = match self.dom[node].first_child {
            None if crate::html::is_void(self.dom, node) => (" />", String::new()),
            None if name.ns != ns!(html) => ("/>", String::new()),
            _ => (">", format!("</{tag}>")),
        };
        self.out.push_str(end_of_start);
        self.steps.push(Step::Close(end_tag, depth));
        self.push_children(element.template_contents().unwrap_or(node));
    }

    fn attribute_prefix(&mut self, name: &'a QualName) -> String {
        let own = name.prefix.as_deref().unwrap_or_default();
        if matches!(name.ns, ns!() | ns!(xmlns)) {
            return own.into();
        }
        self.prefix_for(name).unwrap_or_else(|| {
            let prefix = if self.namespace_of(own).is_none() { own.into() } else { self.generate_prefix() };
            self.declare(&prefix, &name.ns);
            prefix
        })
    }
}
