//! <https://svgwg.org/svg2-draft/embedded.html#ForeignObjectElement>. They lie above all of their `<svg>`'s shapes.

use std::cell::RefCell;

use kurbo::{Affine, Size};
use taffy::{LayoutInput, OofCandidates, Point};
use tine_dom::{Dom, NodeId};

use super::shapes::View;
use super::{Survey, tag};
use crate::boxes::{BoxId, BoxTree};
use crate::flow::PERFORM;
use crate::geometry::insets;
use crate::styles::StyleExt;

/// Where a `<foreignObject>` lies in the user space of its outermost `<svg>`.
pub(crate) struct ForeignPlace {
    view: View,
    /// Its transform and its size grow evenly with the viewport, so each is kept for an empty one and a large one.
    inner: [(Affine, Size); 2],
    /// From its border box to the `<svg>`'s, as of the last layout.
    pub transform: Affine,
}

const LARGE: Size = Size::new(1000.0, 1000.0);

impl BoxTree {
    /// The rendered `<foreignObject>`s that belong to an outermost `<svg>`.
    pub(crate) fn foreign_objects(&self, dom: &Dom, root: NodeId) -> Vec<(NodeId, ForeignPlace)> {
        let known = RefCell::default();
        let surveys = [Size::new(1e-6, 1e-6), LARGE].map(|size| Survey::new(dom, &self.fonts, &known, root, size));
        let is_foreign = |node: NodeId| tag(&dom[node]) == Some("foreignObject");
        let next = |&node: &NodeId| {
            if is_foreign(node) { dom.next_after_subtree(root, node) } else { dom.next_in(root, node) }
        };
        let place = |node: NodeId| {
            let inner = surveys.each_ref().map(|survey| {
                let area = survey.lengths(node).area(Size::ZERO);
                let outermost =
                    dom.flat_ancestors(node).take_while(|&ancestor| ancestor != root).last().unwrap_or(node);
                (survey.transform_up_to(node, outermost) * Affine::translate(area.origin().to_vec2()), area.size())
            });
            (node, ForeignPlace { view: View::of(&dom[root]), inner, transform: Affine::IDENTITY })
        };
        let all = std::iter::successors(Some(root), next);
        all.filter(|&node| is_foreign(node) && surveys[0].is_rendered(node)).map(place).collect()
    }

    pub(crate) fn place_foreign_objects(&mut self, svg: BoxId, size: taffy::Size<f32>, basis: Option<f32>) {
        let frame = insets(self[svg].style.borders() + self[svg].style.paddings(basis));
        let port = Size::new(size.width.into(), size.height.into()).to_rect() - frame;
        let shares = [port.width() / LARGE.width, port.height() / LARGE.height];
        for child in self[svg].children.clone() {
            let Some(place) = &mut self[child].foreign else { continue };
            let [(low, small), (high, large)] = place.inner;
            let mix = |axis: usize, low: f64, high: f64| low + (high - low) * shares[axis % 2];
            let inner =
                Affine::new(std::array::from_fn(|index| mix(index, low.as_coeffs()[index], high.as_coeffs()[index])));
            place.transform = place.view.onto(port) * inner;
            let (width, height) = (mix(0, small.width, large.width) as f32, mix(1, small.height, large.height) as f32);
            let known_dimensions = taffy::Size { width: Some(width), height: Some(height) };
            let mut output = self.compute(child, LayoutInput { known_dimensions, ..PERFORM }, None);
            self.place(child, Point::ZERO, &mut output, None, &mut OofCandidates::new());
        }
    }
}
