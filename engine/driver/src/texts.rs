//! The text that locators see in an element.

use std::ops::Range;

use tine_dom::NodeData;
use tine_web::html::forms::{HTMLInputElement, InputType};

use crate::prelude::*;

/// An element's text is a part of its parent's, so all share one buffer.
#[derive(Default)]
pub(crate) struct Texts {
    buffer: String,
    ranges: FxHashMap<NodeId, Range<usize>>,
}

enum Visit {
    Enter(NodeId),
    Leave(NodeId, usize),
}

impl Inspector<'_> {
    pub fn input_type(&self, element: NodeId) -> Option<InputType> {
        self.dom[element].is_html(&local_name!("input")).then(|| InputType::of(self.dom, element))
    }

    /// The label of an `<input>` that is a button.
    fn caption(&self, element: NodeId) -> Option<String> {
        self.input_type(element)
            .filter(|kind| matches!(kind, InputType::Submit | InputType::Button | InputType::Reset))?;
        native::<HTMLInputElement>(element).map(|input| input.value())
    }

    fn is_source(&self, node: NodeId) -> bool {
        matches!(
            self.dom[node].html_tag(),
            Some(&local_name!("script") | &local_name!("noscript") | &local_name!("style"))
        ) || *self.head.get_or_init(|| self.dom.head(self.dom[node].owner)) == Some(node)
    }

    /// Scripts, styles and the head hold no text that a user reads.
    pub fn holds_no_text(&self, node: NodeId) -> bool {
        self.is_source(node) || self.head.get().copied().flatten().is_some_and(|head| self.dom.contains(head, node))
    }

    /// Gives `read` the text of an element or a shadow root.
    pub fn with_text<T>(&self, root: NodeId, read: impl FnOnce(&str) -> T) -> T {
        let Texts { buffer, ranges } = &mut *self.texts.borrow_mut();
        if !ranges.contains_key(&root) && self.holds_no_text(root) {
            return read("");
        }
        let mut pending = if ranges.contains_key(&root) { Vec::new() } else { vec![Visit::Enter(root)] };
        while let Some(visit) = pending.pop() {
            let node = match visit {
                Visit::Enter(node) => node,
                Visit::Leave(node, start) => {
                    ranges.insert(node, start..buffer.len());
                    continue;
                }
            };
            match (&self.dom[node].data, ranges.get(&node)) {
                (NodeData::Text(text), _) => buffer.push_str(text),
                (_, Some(known)) => buffer.extend_from_within(known.clone()),
                (NodeData::Element(_) | NodeData::ShadowRoot(_), _) if !self.is_source(node) => {
                    pending.push(Visit::Leave(node, buffer.len()));
                    let start = pending.len();
                    match self.caption(node) {
                        Some(caption) => buffer.push_str(&caption),
                        None => pending.extend(self.dom.children(node).chain(self.shadow_root(node)).map(Visit::Enter)),
                    }
                    pending[start..].reverse();
                }
                _ => {}
            }
        }
        read(ranges.get(&root).map_or("", |range| &buffer[range.clone()]))
    }

    pub fn text_matches(&self, root: NodeId, pattern: &Pattern) -> bool {
        self.with_text(root, |text| pattern.matches(text))
    }

    /// Whether a run of the element's own text nodes matches.
    pub fn own_text_matches(&self, element: NodeId, pattern: &Pattern) -> bool {
        let mut runs = vec![self.caption(element).unwrap_or_default()];
        for child in self.dom.children(element) {
            match &self.dom[child].data {
                NodeData::Text(text) => runs.last_mut().into_iter().for_each(|run| run.push_str(text)),
                NodeData::Comment(_) => {}
                _ => runs.push(String::new()),
            }
        }
        runs.retain(|run| !run.is_empty());
        (runs.iter().any(|run| pattern.matches(run)) || runs.is_empty() && pattern.matches(""))
            && !self.holds_no_text(element)
    }

    /// Whether an element's text matches and that of none of its children does.
    pub fn is_innermost_match(&self, element: NodeId, pattern: &Pattern) -> bool {
        let mut inner = self.dom.child_elements(element).chain(self.shadow_root(element));
        self.text_matches(element, pattern)
            && !inner.any(|child| self.text_matches(child, pattern))
            && !self.holds_no_text(element)
    }

    pub fn has_label(&self, element: NodeId, pattern: &Pattern) -> bool {
        let matches = |labels: Vec<NodeId>| labels.into_iter().any(|label| self.text_matches(label, pattern));
        match (self.referenced(element, "aria-labelledby"), self.attribute(element, "aria-label")) {
            (labels, _) if !labels.is_empty() => matches(labels),
            (_, Some(label)) if !is_blank(label) => pattern.matches(label),
            _ => matches(self.labels(element)),
        }
    }
}
