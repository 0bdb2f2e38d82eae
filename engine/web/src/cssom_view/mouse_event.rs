//! <https://drafts.csswg.org/cssom-view/#extensions-to-the-mouseevent-interface>

use super::bounding_rect;
use super::scrolling::scroll_offset;
use crate::prelude::*;
use crate::ui_events::MouseEvent;

impl MouseEvent {
    pub fn page_point(&self) -> (f64, f64) {
        let (x, y) = self.client.get();
        let scrolled = self.view.borrow().as_ref().map(|view| scroll_offset(view.document().id)).unwrap_or_default();
        (x + scrolled.x, y + scrolled.y)
    }

    /// From the corner of an element's padding box.
    pub fn offset_in(&self, element: NodeId) -> (f64, f64) {
        let Some(rect) = bounding_rect(element) else { return self.page_point() };
        let border = dom().style(element).map_or([0.0; 2], |style| {
            let border = style.get_border();
            [(&border.border_left_width, border.border_left_style), (&border.border_top_width, border.border_top_style)]
                .map(|(width, style)| if style.none_or_hidden() { 0.0 } else { width.0.to_f64_px() })
        });
        (self.client.get().0 - rect.x0 - border[0], self.client.get().1 - rect.y0 - border[1])
    }

    fn offset(&self) -> (f64, f64) {
        let target = self.target().and_then(|target| target.cast::<Element>());
        target.map_or_else(|| self.page_point(), |target| self.offset_in(target.id))
    }
}

getters!(MouseEvent, |event| {
    pageX: event.coordinate(event.page_point().0),
    pageY: event.coordinate(event.page_point().1),
    offsetX: event.coordinate(event.offset().0),
    offsetY: event.coordinate(event.offset().1),
});
