use std::cell::RefCell;

use html5ever::TokenizerResult;
use html5ever::buffer_queue::BufferQueue;
use html5ever::tokenizer::{Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{self, Tracer, TreeBuilder, TreeBuilderOpts};

use super::sink::Sink;
use crate::{Dom, NodeId, QuirksMode, local_name};

/// Text that waits to be parsed.
#[derive(Default, Clone)]
pub struct Input(pub(super) BufferQueue);

impl Input {
    pub fn push(&self, text: &str) {
        self.0.push_back(text.into());
    }

    /// Moves all of `other` to the start of this input.
    pub fn prepend(&self, other: &Input) {
        let texts: Vec<_> = std::iter::from_fn(|| other.0.pop_front()).collect();
        texts.into_iter().rev().for_each(|text| self.0.push_front(text));
    }

    /// Moves all of `other` to the end of this input.
    pub fn append(&self, other: &Input) {
        std::iter::from_fn(|| other.0.pop_front()).for_each(|text| self.0.push_back(text));
    }
}

/// Builds a document step by step. It borrows the tree only while it runs.
pub struct Parser<'a>(Tokenizer<TreeBuilder<NodeId, Sink<'a>>>);

impl<'a> Parser<'a> {
    /// `declarative_shadows` says whether `<template shadowrootmode>` attaches a shadow root.
    pub fn new(dom: &'a RefCell<Dom>, document: NodeId, declarative_shadows: bool) -> Parser<'a> {
        let options = builder_options(&dom.borrow(), document);
        let builder = TreeBuilder::new(Sink::new(dom, document, declarative_shadows), options);
        Parser(Tokenizer::new(builder, tokenizer_options()))
    }

    pub fn with_custom_elements(self, embedder: super::CustomElements) -> Parser<'a> {
        self.0.sink.sink.custom_elements.set(Some(embedder));
        self
    }

    /// Parses until the input is used up, or until the end of a script element, which it returns.
    pub fn feed(&self, input: &Input) -> Option<NodeId> {
        loop {
            match self.0.feed(&input.0) {
                TokenizerResult::Done => return None,
                TokenizerResult::Script(script) => return Some(self.0.sink.sink.actual(&script)),
                TokenizerResult::EncodingIndicator(_) => {}
            }
        }
    }

    /// Takes all further input as text.
    pub fn switch_to_plain_text(&self) {
        self.0.set_plaintext_state();
    }

    /// Handles the end of the input.
    pub fn finish(&self) {
        self.0.end();
    }

    /// The line on which the last script element began, from 1.
    pub fn script_line(&self) -> u32 {
        self.0.sink.sink.script_line.get()
    }

    /// The nodes that the parser will come back to, which must not be freed.
    pub fn open_nodes(&self) -> Vec<NodeId> {
        struct Collect(RefCell<Vec<NodeId>>);
        impl Tracer for Collect {
            type Handle = NodeId;

            fn trace_handle(&self, node: &NodeId) {
                self.0.borrow_mut().push(*node);
            }
        }
        let nodes = Collect(RefCell::default());
        self.0.sink.trace_handles(&nodes);
        nodes.0.into_inner().iter().flat_map(|node| [*node, self.0.sink.sink.actual(node)]).collect()
    }

    fn run(&self, markup: &str) {
        let input = Input::default();
        input.push(markup);
        while self.feed(&input).is_some() {}
        self.finish();
    }
}

/// Decoding has dealt with any byte order mark.
fn tokenizer_options() -> TokenizerOpts {
    TokenizerOpts { discard_bom: false, ..Default::default() }
}

fn builder_options(dom: &Dom, node: NodeId) -> TreeBuilderOpts {
    let document = dom.document(node);
    TreeBuilderOpts {
        scripting_enabled: document.is_scripted,
        iframe_srcdoc: document.url.as_str() == "about:srcdoc",
        quirks_mode: match document.quirks_mode {
            QuirksMode::Quirks => tree_builder::Quirks,
            QuirksMode::LimitedQuirks => tree_builder::LimitedQuirks,
            QuirksMode::NoQuirks => tree_builder::NoQuirks,
        },
        ..Default::default()
    }
}

/// Fills an empty document whose scripts do not run.
pub fn parse_document(dom: &RefCell<Dom>, document: NodeId, markup: &str, declarative_shadows: bool) {
    Parser::new(dom, document, declarative_shadows).run(markup);
}

/// <https://html.spec.whatwg.org/#html-fragment-parsing-algorithm>. Returns a fragment of the context's document.
pub fn parse_fragment(dom: &RefCell<Dom>, context: NodeId, markup: &str, declarative_shadows: bool) -> NodeId {
    let (options, form, fragment) = {
        let mut dom = dom.borrow_mut();
        let owner = dom[dom.element(context).template_contents().unwrap_or(context)].owner;
        let form = dom.inclusive_ancestors(context).find(|&node| dom[node].is_html(&local_name!("form")));
        (builder_options(&dom, owner), form, dom.create_fragment(owner))
    };
    let scripting = options.scripting_enabled;
    let builder = TreeBuilder::new_for_fragment(Sink::new(dom, fragment, declarative_shadows), context, form, options);
    let initial_state = Some(builder.tokenizer_state_for_context_elem(scripting));
    Parser(Tokenizer::new(builder, TokenizerOpts { initial_state, ..tokenizer_options() })).run(markup);

    let mut dom = dom.borrow_mut();
    let root = dom[fragment].first_child.expect("the parser adds a root element");
    while let Some(child) = dom[root].first_child {
        dom.append(fragment, child);
    }
    dom.remove(root);
    fragment
}
