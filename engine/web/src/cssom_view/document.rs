//! <https://drafts.csswg.org/cssom-view/#extensions-to-the-document-interface>

use std::ops::ControlFlow;

use tine_layout::Point;

use super::scroll_members::scrolling_element;
use super::{element_at, hit_test};
use crate::dom::ShadowRoot;
use crate::html::reflect::finite;
use crate::prelude::*;

#[interface(on(Document, ShadowRoot))]
impl Node {
    fn element_from_point(&self, x: f64, y: f64) -> Result<Option<Gc<Node>>> {
        let element = element_at(self.document().id, finite(x)? as f32, finite(y)? as f32);
        let element = element.map(|element| dom().retarget(element, Some(self.id)));
        Ok(element.map(node))
    }

    fn elements_from_point(&self, x: f64, y: f64) -> Result<Vec<Gc<Node>>> {
        let mut elements = Vec::new();
        hit_test(self.document().id, Point::new(finite(x)?, finite(y)?), |element| {
            let element = dom().retarget(element, Some(self.id));
            if !elements.contains(&element) {
                elements.push(element);
            }
            ControlFlow::Continue(())
        });
        Ok(elements.into_iter().map(node).collect())
    }
}

#[interface]
impl Document {
    #[get]
    fn scrolling_element(&self) -> Option<Gc<Node>> {
        scrolling_element(self.id).map(node)
    }
}
