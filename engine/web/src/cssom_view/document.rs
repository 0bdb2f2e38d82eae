//! <https://drafts.csswg.org/cssom-view/#extensions-to-the-document-interface>

use std::ops::ControlFlow;

use tine_dom::Boundary;
use tine_layout::Point;

use super::scroll_members::scrolling_element;
use super::{hit_test, text_position_at};
use crate::dom::{Range, ShadowRoot};
use crate::prelude::*;
use crate::webidl::finite;

impl Node {
    /// Up to `limit` elements at a point, as this tree sees them. As in Chromium, a list leaves out hits on text,
    /// while a single hit on slotted text gives its parent and not its slot.
    fn elements_at(&self, x: f64, y: f64, limit: usize) -> Result<Vec<Gc<Node>>> {
        let mut elements = Vec::new();
        hit_test(self.document().id, Point::new(finite(x)?, finite(y)?), |hit| {
            let dom = dom();
            let element = dom.shadow_including_ancestors(hit).find(|&node| dom[node].is_element());
            let element = element
                .filter(|&element| limit == 1 || element == hit)
                .map(|element| dom.retarget(element, Some(self.id)));
            elements.extend(element.filter(|element| elements.last() != Some(element)));
            if elements.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        Ok(elements.into_iter().map(node).collect())
    }
}

#[interface(on(Document, ShadowRoot))]
impl Node {
    fn element_from_point(&self, x: f64, y: f64) -> Result<Option<Gc<Node>>> {
        Ok(self.elements_at(x, y, 1)?.pop())
    }

    fn elements_from_point(&self, x: f64, y: f64) -> Result<Vec<Gc<Node>>> {
        self.elements_at(x, y, usize::MAX)
    }
}

/// <https://drafts.csswg.org/cssom-view/#caretposition>
#[derive(Native)]
pub struct CaretPosition {
    node: Gc<Node>,
    offset: u32,
}

getters!(CaretPosition, |caret| { offsetNode: caret.node.clone(), offset: caret.offset });

impl Document {
    /// A position inside a shadow tree is given as that of its host.
    fn caret_at(&self, x: f64, y: f64) -> Option<Boundary> {
        let (node, offset) = text_position_at(self.id, x as f32, y as f32)?;
        let host = dom().retarget(node, Some(self.id));
        if host == node { Some(Boundary { node, offset }) } else { before(host) }
    }
}

fn before(node: NodeId) -> Option<Boundary> {
    Some(Boundary { node: dom()[node].parent?, offset: dom().index_of(node) })
}

#[interface]
impl Document {
    fn caret_position_from_point(&self, x: f64, y: f64) -> Result<Option<CaretPosition>> {
        Ok(self
            .caret_at(finite(x)?, finite(y)?)
            .map(|caret| CaretPosition { node: node(caret.node), offset: caret.offset }))
    }

    fn caret_range_from_point(&self, x: Option<f64>, y: Option<f64>) -> Option<Range> {
        let caret = self.caret_at(x.unwrap_or(0.0), y.unwrap_or(0.0))?;
        let is_control = matches!(dom()[caret.node].html_tag(), Some(&local_name!("input") | &local_name!("textarea")));
        Some(Range::new([if is_control { before(caret.node)? } else { caret }; 2]))
    }

    #[get]
    fn scrolling_element(&self) -> Option<Gc<Node>> {
        scrolling_element(self.id).map(node)
    }
}
