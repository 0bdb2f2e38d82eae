//! <https://drafts.csswg.org/cssom-view/#extension-to-the-element-interface>

use style::computed_values::position::T as Position;
use style::computed_values::visibility::T as Visibility;
use tine_dom::{Dom, QuirksMode};
use tine_layout::{Layout, Quad, Rect, Size};

use super::{bounding_rect, is_rendered, quads, viewport_size, with_layout};
use crate::geometry::{DOMRect, DOMRectList};
use crate::prelude::*;

#[derive(Dictionary)]
struct CheckVisibilityOptions {
    check_opacity: bool,
    #[member(name = "checkVisibilityCSS")]
    check_visibility_css: bool,
    opacity_property: bool,
    visibility_property: bool,
}

impl Element {
    /// <https://drafts.csswg.org/css-viewport/#effective-zoom>, as of the last restyle.
    fn zoom(&self) -> f64 {
        dom().style(self.id).map_or(1.0, |style| style.effective_zoom.value().into())
    }

    /// A length from layout in the element's own whole pixels.
    pub(super) fn whole(&self, length: f64) -> i32 {
        (length / self.zoom()).round() as i32
    }

    /// The padding box, from the corner of the border box.
    fn client_rect(&self) -> Rect {
        let model = with_layout(self.id, |layout, _| layout.box_model(self.id)).filter(|model| !model.is_inline);
        let (dom, is_table) = (dom(), dom()[self.id].is_html(&local_name!("table")));
        let rect =
            model.map_or(
                Rect::ZERO,
                |model| if is_table { model.size.to_rect() } else { model.size.to_rect() - model.border },
            );
        let document = dom[self.id].owner;
        let top = if dom.document(document).quirks_mode == QuirksMode::Quirks {
            dom.body(document)
        } else {
            dom.document_element(document)
        };
        drop(dom);
        match self.window().filter(|_| top == Some(self.id)).map(|window| viewport_size(&window)) {
            Some((width, height)) => rect.with_size(Size::new(width.into(), height.into())),
            None => rect,
        }
    }

    /// The border box, from the corner of the offset parent's padding box.
    fn offset_rect(&self) -> Rect {
        let rect = with_layout(self.id, |layout, dom| {
            let own = layout.offset_rect(self.id)?;
            if dom.body(dom[self.id].owner) == Some(self.id) {
                return Some(own.size().to_rect());
            }
            let is_static_body = |&parent: &NodeId| {
                dom[parent].is_html(&local_name!("body")) && position(dom, parent) == Position::Static
            };
            let origin = offset_parent(dom, self.id).filter(|parent| !is_static_body(parent)).and_then(|parent| {
                Some((layout.offset_rect(parent)? - layout.box_model(parent)?.border).origin().to_vec2())
            });
            Some(own - origin.unwrap_or_default())
        });
        rect.unwrap_or_default()
    }
}

getters!(Element, |element| {
    currentCSSZoom: if is_rendered(element.id) { element.zoom() } else { 1.0 },
    clientTop: element.whole(element.client_rect().y0),
    clientLeft: element.whole(element.client_rect().x0),
    clientWidth: element.whole(element.client_rect().width()),
    clientHeight: element.whole(element.client_rect().height()),
});

getters!(HTMLElement, |element| {
    offsetParent: with_layout(element.id, |layout, dom| offset_parent(dom, element.id).filter(|_| layout.has_box(element.id))).map(node),
    offsetTop: element.whole(element.offset_rect().y0),
    offsetLeft: element.whole(element.offset_rect().x0),
    offsetWidth: element.whole(element.offset_rect().width()),
    offsetHeight: element.whole(element.offset_rect().height()),
});

fn position(dom: &Dom, element: NodeId) -> Position {
    dom.style(element).map_or(Position::Static, |style| style.get_box().position)
}

/// <https://drafts.csswg.org/cssom-view/#dom-htmlelement-offsetparent>
fn offset_parent(dom: &Dom, element: NodeId) -> Option<NodeId> {
    let (body, own) = (dom.body(dom[element].owner), position(dom, element));
    let mut is_fixed = own == Position::Fixed;
    for ancestor in dom.flat_ancestors(element).skip(1).take_while(|_| body != Some(element)) {
        let Some(style) = dom.style(ancestor).filter(|style| !style.get_box().display.is_contents()) else { continue };
        let holds_fixed = Layout::contains_fixed_boxes(&style);
        let is_in_table =
            own == Position::Static && matches!(dom[ancestor].html_tag().map_or("", |tag| tag), "table" | "td" | "th");
        if holds_fixed
            || (!is_fixed && (style.get_box().position != Position::Static || is_in_table || Some(ancestor) == body))
        {
            if dom.retarget(ancestor, Some(element)) == ancestor {
                return Some(ancestor);
            }
            is_fixed |= style.get_box().position == Position::Fixed;
        }
    }
    None
}

#[interface]
impl Element {
    fn get_client_rects(&self) -> DOMRectList {
        DOMRectList::new(quads(self.id).iter().map(Quad::bounds))
    }

    fn get_bounding_client_rect(&self) -> DOMRect {
        bounding_rect(self.id).unwrap_or_default().into()
    }

    fn check_visibility(&self, options: CheckVisibilityOptions) -> bool {
        if !is_rendered(self.id) {
            return false;
        }
        let dom = dom();
        let mut styles = dom.flat_ancestors(self.id).filter_map(|element| dom.style(element));
        let is_hidden =
            || dom.style(self.id).is_some_and(|style| style.get_inherited_box().visibility != Visibility::Visible);
        !((options.check_visibility_css || options.visibility_property) && is_hidden()
            || (options.check_opacity || options.opacity_property)
                && styles.any(|style| style.get_effects().opacity == 0.0))
    }
}
