//! <https://html.spec.whatwg.org/#serialising-html-fragments>

use crate::{Dom, Element, NodeData, NodeId, QualName, ns, qualified_name};

const VOID: [&str; 18] = [
    "area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen", "link",
    "meta", "param", "source", "track", "wbr",
];
const RAW_TEXT: [&str; 7] = ["style", "script", "xmp", "iframe", "noembed", "noframes", "plaintext"];

enum Step {
    Open(NodeId),
    Close(NodeId),
}

struct Serializer<'a> {
    dom: &'a Dom,
    includes_shadow: &'a dyn Fn(NodeId) -> bool,
    steps: Vec<Step>,
    out: String,
}

/// `innerHTML`, with those shadow roots that `includes_shadow` picks.
pub fn serialize_children(dom: &Dom, node: NodeId, includes_shadow: &dyn Fn(NodeId) -> bool) -> String {
    let mut serializer = Serializer { dom, includes_shadow, steps: Vec::new(), out: String::new() };
    if !is_void(dom, node) {
        serializer.push_children(node);
    }
    serializer.run()
}

/// `outerHTML`.
pub fn serialize_node(dom: &Dom, node: NodeId) -> String {
    serialize_with_shadows(dom, node, &|_| false)
}

pub fn serialize_with_shadows(dom: &Dom, node: NodeId, includes_shadow: &dyn Fn(NodeId) -> bool) -> String {
    Serializer { dom, includes_shadow, steps: vec![Step::Open(node)], out: String::new() }.run()
}

pub(crate) fn is_void(dom: &Dom, node: NodeId) -> bool {
    dom[node].html_tag().is_some_and(|tag| VOID.contains(&&**tag))
}

fn tag_name(element: &Element) -> std::borrow::Cow<'_, str> {
    match element.name.ns {
        ns!(html) | ns!(svg) | ns!(mathml) => (*element.name.local).into(),
        _ => qualified_name(&element.name),
    }
}

fn attribute_name(name: &QualName) -> std::borrow::Cow<'_, str> {
    match name.ns {
        ns!(xml) => format!("xml:{}", name.local).into(),
        ns!(xlink) => format!("xlink:{}", name.local).into(),
        ns!(xmlns) if &*name.local != "xmlns" => format!("xmlns:{}", name.local).into(),
        _ => qualified_name(name),
    }
}

fn escape(out: &mut String, text: &str, in_attribute: bool) {
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '\u{a0}' => out.push_str("&nbsp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' if in_attribute => out.push_str("&quot;"),
            _ => out.push(c),
        }
    }
}

impl Serializer<'_> {
    fn run(mut self) -> String {
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Open(node) => self.open(node),
                Step::Close(node) => {
                    self.out.extend(["</", &self.dom[node].as_element().map_or("template".into(), tag_name), ">"]);
                }
            }
        }
        self.out
    }

    fn push_children(&mut self, node: NodeId) {
        let dom = self.dom;
        let holder = dom[node].as_element().and_then(Element::template_contents).unwrap_or(node);
        let last_first = std::iter::successors(dom[holder].last_child, |&child| dom[child].previous_sibling);
        let shadow = dom[node].shadow_root().filter(|&root| (self.includes_shadow)(root));
        self.steps.extend(last_first.chain(shadow).map(Step::Open));
    }

    fn open(&mut self, node: NodeId) {
        let (dom, out) = (self.dom, &mut self.out);
        match &dom[node].data {
            NodeData::Element(element) => {
                out.extend(["<", &tag_name(element)]);
                if let Some(is) = element.is_value().filter(|_| element.attribute_by_qualified_name("is").is_none()) {
                    out.push_str(" is=\"");
                    escape(out, is, true);
                    out.push('"');
                }
                for attribute in &element.attributes {
                    out.extend([" ", &attribute_name(&attribute.name), "=\""]);
                    escape(out, &attribute.value, true);
                    out.push('"');
                }
                out.push('>');
            }
            NodeData::ShadowRoot(shadow) => {
                let options = shadow.options;
                out.extend(["<template shadowrootmode=\"", if options.closed { "closed" } else { "open" }, "\""]);
                out.extend(options.delegates_focus.then_some(" shadowrootdelegatesfocus=\"\""));
                out.extend(options.serializable.then_some(" shadowrootserializable=\"\""));
                out.extend(options.clonable.then_some(" shadowrootclonable=\"\""));
                let has_own_registry = dom[node].registry.get() != crate::Registry::Global;
                out.extend(has_own_registry.then_some(" shadowrootcustomelementregistry=\"\""));
                out.push('>');
            }
            NodeData::Text(text) | NodeData::CData(text) => {
                let parent = dom[node].parent.and_then(|parent| dom[parent].html_tag()).map_or("", |tag| tag);
                let is_raw = RAW_TEXT.contains(&parent) || parent == "noscript" && dom.document(node).is_scripted;
                return if is_raw { out.push_str(text) } else { escape(out, text, false) };
            }
            NodeData::Comment(text) => return out.extend(["<!--", text, "-->"]),
            NodeData::ProcessingInstruction { target, data } => return out.extend(["<?", target, " ", data, ">"]),
            NodeData::Doctype(doctype) => return out.extend(["<!DOCTYPE ", &doctype.name, ">"]),
            NodeData::Document(_) | NodeData::Fragment { .. } => return self.push_children(node),
            NodeData::Attr(_) => return,
        }
        if !is_void(dom, node) {
            self.steps.push(Step::Close(node));
            self.push_children(node);
        }
    }
}
