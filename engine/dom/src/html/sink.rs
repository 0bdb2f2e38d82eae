//! Carries html5ever's tree construction out on the arena.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use html5ever::interface::{ElemName, ElementFlags, NodeOrText, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::tree_builder;
use rustc_hash::FxHashMap;

use crate::{Attribute, Change, Doctype, Dom, LocalName, Namespace, NodeData, NodeFlags, NodeId, QualName};
use crate::{QuirksMode, Registry, ShadowOptions, local_name};

/// As in Chromium, a deeper element becomes a sibling of its parent.
const MAX_DEPTH: usize = 512;

/// Lets the embedder run custom elements' code while a document is parsed.
#[derive(Clone, Copy)]
pub struct CustomElements {
    /// If an element has a definition, makes the one that takes its place, which has no attributes yet.
    pub construct: fn(NodeId) -> Option<NodeId>,
    /// Handles the journal, and with that the reactions, for a document. The tree is not borrowed meanwhile.
    pub react: fn(NodeId),
}

pub struct Sink<'a> {
    pub custom_elements: Cell<Option<CustomElements>>,
    dom: &'a RefCell<Dom>,
    /// The document, or the fragment that stands in for one.
    top: NodeId,
    declarative_shadows: bool,
    line: Cell<u32>,
    pub script_line: Cell<u32>,
    /// The shadow root that takes the contents of a `<template shadowrootmode>`.
    shadow_roots: RefCell<FxHashMap<NodeId, NodeId>>,
    /// The custom element that stands in the tree for one that html5ever knows. It tells where an element will go,
    /// and so whether to construct it, only after it has made it.
    constructed: RefCell<FxHashMap<NodeId, NodeId>>,
}

#[derive(Debug)]
pub struct Name(Namespace, LocalName);

impl ElemName for Name {
    fn ns(&self) -> &Namespace {
        &self.0
    }

    fn local_name(&self) -> &LocalName {
        &self.1
    }
}

impl<'a> Sink<'a> {
    pub fn new(dom: &'a RefCell<Dom>, top: NodeId, declarative_shadows: bool) -> Sink<'a> {
        Sink {
            custom_elements: Cell::new(None),
            dom,
            top,
            declarative_shadows,
            line: Cell::new(1),
            script_line: Cell::new(1),
            shadow_roots: RefCell::default(),
            constructed: RefCell::default(),
        }
    }

    pub fn actual(&self, known: &NodeId) -> NodeId {
        self.constructed.borrow().get(known).copied().unwrap_or(*known)
    }

    fn create(&self, data: NodeData) -> NodeId {
        let mut dom = self.dom.borrow_mut();
        let owner = dom[self.top].owner;
        dom.create(owner, data)
    }

    /// A custom element is constructed before it has attributes, and connected before it has children.
    fn insert(&self, parent: NodeId, child: NodeOrText<NodeId>, before: Option<NodeId>) {
        let NodeOrText::AppendNode(known) = child else { return self.attach(parent, child, before) };
        let node = self.actual(&known);
        let is_waiting = |dom: &Dom| {
            if dom[node].registry.get() == Registry::Global && dom[parent].registry.get() != Registry::Global {
                dom[node].registry.set(dom[parent].registry.get());
            }
            let is_undefined =
                dom[node].as_element().is_some_and(|own| !own.state.contains(crate::ElementState::DEFINED));
            is_undefined && node == known && dom[parent].owner == self.top
        };
        let embedder = self.custom_elements.get().filter(|_| is_waiting(&self.dom.borrow()));
        let Some((embedder, element)) = embedder.and_then(|embedder| Some((embedder, (embedder.construct)(node)?)))
        else {
            return self.attach(parent, NodeOrText::AppendNode(node), before);
        };
        self.constructed.borrow_mut().insert(known, element);
        let attributes = self.dom.borrow().element(node).attributes.clone();
        self.dom.borrow()[element].set(NodeFlags::PARSER_CREATED, true);
        attributes
            .into_iter()
            .for_each(|own| self.dom.borrow_mut().set_attribute_ns(element, own.name, Some(own.value)));
        (embedder.react)(self.top);
        self.attach(parent, NodeOrText::AppendNode(element), before);
        (embedder.react)(self.top);
    }

    fn attach(&self, mut parent: NodeId, child: NodeOrText<NodeId>, before: Option<NodeId>) {
        let mut dom = self.dom.borrow_mut();
        let node = match child {
            NodeOrText::AppendNode(node) => {
                if before.is_none() && dom.ancestors(parent).nth(MAX_DEPTH - 1).is_some() {
                    parent = dom[parent].parent.unwrap_or(parent);
                }
                node
            }
            NodeOrText::AppendText(text) => {
                let previous = before.map_or(dom[parent].last_child, |before| dom[before].previous_sibling);
                if let Some(previous) = previous.filter(|&node| matches!(dom[node].data, NodeData::Text(_))) {
                    return dom.append_parsed_text(previous, &text);
                }
                let owner = dom[parent].owner;
                dom.create_text(owner, &*text)
            }
        };
        // A script may have rearranged the open elements so that the insertion is no longer possible.
        let _ = dom.pre_insert(parent, node, before);
    }
}

fn convert(attribute: html5ever::Attribute) -> Attribute {
    // html5ever gives the `xmlns` attribute an empty prefix, where the standard has none.
    let prefix = attribute.name.prefix.filter(|prefix| !prefix.is_empty());
    Attribute { name: QualName { prefix, ..attribute.name }, value: attribute.value.into() }
}

impl TreeSink for Sink<'_> {
    type Handle = NodeId;
    type Output = ();
    type ElemName<'b>
        = Name
    where
        Self: 'b;

    fn finish(self) {}

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> NodeId {
        self.top
    }

    fn elem_name(&self, element: &NodeId) -> Name {
        let dom = self.dom.borrow();
        let name = &dom.element(*element).name;
        Name(name.ns.clone(), name.local.clone())
    }

    fn create_element(&self, name: QualName, attributes: Vec<html5ever::Attribute>, _: ElementFlags) -> NodeId {
        let mut dom = self.dom.borrow_mut();
        let owner = dom[self.top].owner;
        if name.local == local_name!("script") {
            self.script_line.set(self.line.get());
        }
        let is_inert_script =
            name.local == local_name!("script") && !(self.top == owner && dom.document(owner).is_scripted);
        let element = dom.create_element(owner, name, attributes.into_iter().map(convert).collect());
        dom[element].set(NodeFlags::PARSER_CREATED, true);
        dom[element].set(NodeFlags::ALREADY_STARTED, is_inert_script);
        element
    }

    fn create_comment(&self, text: StrTendril) -> NodeId {
        self.create(NodeData::Comment(text.into()))
    }

    fn create_pi(&self, target: StrTendril, data: StrTendril) -> NodeId {
        self.create(NodeData::ProcessingInstruction { target: (*target).into(), data: data.into() })
    }

    fn append(&self, parent: &NodeId, child: NodeOrText<NodeId>) {
        self.insert(self.actual(parent), child, None);
    }

    fn append_before_sibling(&self, sibling: &NodeId, child: NodeOrText<NodeId>) {
        let sibling = &self.actual(sibling);
        let parent = self.dom.borrow()[*sibling].parent;
        if let Some(parent) = parent {
            self.insert(parent, child, Some(*sibling));
        }
    }

    fn append_based_on_parent_node(&self, element: &NodeId, previous: &NodeId, child: NodeOrText<NodeId>) {
        let has_parent = self.dom.borrow()[*element].parent.is_some();
        if has_parent { self.append_before_sibling(element, child) } else { self.append(previous, child) }
    }

    fn append_doctype_to_document(&self, name: StrTendril, public_id: StrTendril, system_id: StrTendril) {
        let doctype = Doctype { name: name.into(), public_id: public_id.into(), system_id: system_id.into() };
        self.append(&self.top, NodeOrText::AppendNode(self.create(NodeData::Doctype(Box::new(doctype)))));
    }

    fn mark_script_already_started(&self, script: &NodeId) {
        self.dom.borrow()[*script].set(NodeFlags::ALREADY_STARTED, true);
    }

    fn associate_with_form(&self, control: &NodeId, form: &NodeId, (parent, _): (&NodeId, Option<&NodeId>)) {
        let mut dom = self.dom.borrow_mut();
        if !dom.contains(*form, self.actual(parent)) {
            dom.element_mut(*control).rare_mut().parser_form = Some(*form);
        }
    }

    fn pop(&self, element: &NodeId) {
        self.dom.borrow_mut().journal.push(Change::Parsed(self.actual(element)));
    }

    fn get_template_contents(&self, template: &NodeId) -> NodeId {
        let shadow_root = self.shadow_roots.borrow().get(template).copied();
        shadow_root.or_else(|| self.dom.borrow().element(*template).template_contents()).expect("a template")
    }

    fn set_current_line(&self, line: u64) {
        self.line.set(line as u32);
    }

    fn same_node(&self, a: &NodeId, b: &NodeId) -> bool {
        a == b
    }

    fn set_quirks_mode(&self, mode: tree_builder::QuirksMode) {
        self.dom.borrow_mut().document_mut(self.top).quirks_mode = match mode {
            tree_builder::Quirks => QuirksMode::Quirks,
            tree_builder::LimitedQuirks => QuirksMode::LimitedQuirks,
            tree_builder::NoQuirks => QuirksMode::NoQuirks,
        };
    }

    fn add_attrs_if_missing(&self, element: &NodeId, attributes: Vec<html5ever::Attribute>) {
        let mut dom = self.dom.borrow_mut();
        for Attribute { name, value } in attributes.into_iter().map(convert) {
            if dom.element(*element).attribute_ns(&name.ns, &name.local).is_none() {
                dom.set_attribute_ns(*element, name, Some(value));
            }
        }
    }

    fn remove_from_parent(&self, node: &NodeId) {
        self.dom.borrow_mut().remove(self.actual(node));
    }

    fn reparent_children(&self, from: &NodeId, to: &NodeId) {
        let mut dom = self.dom.borrow_mut();
        for child in dom.children(self.actual(from)).collect::<Vec<_>>() {
            let _ = dom.pre_insert(self.actual(to), child, None);
        }
    }

    fn is_mathml_annotation_xml_integration_point(&self, element: &NodeId) -> bool {
        self.dom.borrow()[*element].attribute(&local_name!("encoding")).is_some_and(|encoding| {
            encoding.eq_ignore_ascii_case("text/html") || encoding.eq_ignore_ascii_case("application/xhtml+xml")
        })
    }

    fn allow_declarative_shadow_roots(&self, _: &NodeId) -> bool {
        self.declarative_shadows
    }

    fn attach_declarative_shadow(&self, host: &NodeId, template: &NodeId, attributes: &[html5ever::Attribute]) -> bool {
        let find = |name: &str| attributes.iter().find(|attribute| &*attribute.name.local == name);
        let options = ShadowOptions {
            closed: find("shadowrootmode").is_some_and(|mode| mode.value.eq_ignore_ascii_case("closed")),
            delegates_focus: find("shadowrootdelegatesfocus").is_some(),
            clonable: find("shadowrootclonable").is_some(),
            serializable: find("shadowrootserializable").is_some(),
            manual_slots: false,
            declarative: true,
            available_to_internals: true,
        };
        let root = self.dom.borrow_mut().attach_shadow(self.actual(host), options);
        if let Some(root) = root.ok().filter(|_| find("shadowrootcustomelementregistry").is_some()) {
            self.dom.borrow()[root].registry.set(Registry::None);
        }
        root.map(|root| self.shadow_roots.borrow_mut().insert(*template, root)).is_ok()
    }
}
