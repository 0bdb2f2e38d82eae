//! Whether an element is certain to be seen as it is: <https://w3c.github.io/IntersectionObserver/#compute-visibility>

use kurbo::{Insets, Rect};
use style::properties::ComputedValues;
use tine_dom::{Dom, NodeId};

use super::Step;
use crate::Layout;
use crate::scene::Filter;
use crate::styles::StyleExt;

/// What a box or a text draws on, with its shadows and filters.
fn ink(style: &ComputedValues, rect: Rect, is_box: bool) -> Rect {
    let cast = |shadow: &style::values::computed::SimpleShadow, spread: f32| {
        let reach = Insets::uniform((shadow.blur.0.px() * 1.5 + spread).into());
        rect + reach + kurbo::Vec2::new(shadow.horizontal.px().into(), shadow.vertical.px().into())
    };
    let boxes = style
        .get_effects()
        .box_shadow
        .0
        .iter()
        .filter(|own| is_box && !own.inset)
        .map(|own| cast(&own.base, own.spread.px()));
    let texts = style.get_inherited_text().text_shadow.0.iter().filter(|_| !is_box).map(|own| cast(own, 0.0));
    let filters = style.get_effects().filter.0.iter().map(|own| Filter::from_css(own, 1.0, |_| peniko::Color::BLACK));
    filters.fold(boxes.chain(texts).fold(rect, |all, own| all.union(own)), |all, filter| filter.spread(all))
}

impl Layout {
    /// Whether an area of the viewport, which a node draws, has nothing over it and is neither faded, filtered,
    /// turned nor reduced.
    pub fn is_plainly_visible(&self, dom: &Dom, node: NodeId, area: Rect) -> bool {
        let Some(id) = dom.flat_ancestors(node).find_map(|node| self.tree.box_of(node)) else { return false };
        let opacities = |id| self.tree.inclusive_ancestors(id).map(|id| self.tree[id].style.get_effects().opacity);
        let is_filtered =
            self.tree.inclusive_ancestors(id).any(|id| !self.tree[id].style.get_effects().filter.0.is_empty());
        let [across, skew_y, skew_x, down, ..] = self.placement(id).transform.as_coeffs();
        if is_filtered
            || opacities(id).any(|opacity| opacity < 1.0)
            || across != down
            || across < 1.0
            || skew_x != 0.0
            || skew_y != 0.0
        {
            return false;
        }
        let order = self.paint_order();
        let steps = order.iter().filter_map(|&step| Some((step, self.subject(step)?)));
        let later = steps.skip_while(|(_, (_, owner, _))| *owner != id);
        !later.into_iter().any(|(step, (host, owner, rect))| {
            let (own, placement) = (&self.tree[owner], self.placement(host));
            let clips = self.clips_from(placement.clip).filter_map(|clip| {
                Some(self.placement(clip).transform.transform_rect_bbox(self.tree[clip].overflow_clip()?))
            });
            let drawn = placement.transform.transform_rect_bbox(ink(&own.style, rect, matches!(step, Step::Box(_))));
            !clips.fold(drawn.intersect(area), |left, clip| left.intersect(clip)).is_zero_area()
                && own.style.is_visible()
                && !dom.flat_ancestors(own.node).any(|ancestor| ancestor == node)
                && opacities(owner).all(|opacity| opacity > 0.0)
        })
    }
}
