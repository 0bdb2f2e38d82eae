//! <https://html.spec.whatwg.org/#lazy-loading-attributes>

use tine_layout::Rect;

use crate::cssom_view::with_layout;
use crate::event_loop::{Gate, GateHold};
use crate::html::rendering::{RenderingStep, Stage, request_frame};
use crate::prelude::*;

/// How far outside the viewport, or a scroller, Chromium starts to load.
const IMAGE_MARGIN: f64 = 1250.0;
const FRAME_MARGIN: f64 = 2500.0;

#[derive(Native, Default)]
#[native(hidden)]
struct Waiting {
    holds: RefCell<rustc_hash::FxHashMap<NodeId, GateHold>>,
    unfinished: Gate,
}

const WAITING: &str = "lazy elements";

pub(crate) fn is_lazy(element: &Element) -> bool {
    element.attribute(&local_name!("loading")).is_some_and(|mode| mode.eq_ignore_ascii_case("lazy"))
}

/// Ends once an element is near the viewport, or lazy no longer. The caller keeps the hold until it has loaded.
pub(crate) async fn approach(window: &Window, element: &Element) -> Option<GateHold> {
    let waiting = is_lazy(element).then(|| window.attached(WAITING, Waiting::default))?;
    let (gate, unfinished) = (Gate::default(), waiting.unfinished.hold());
    waiting.holds.borrow_mut().insert(element.id, gate.hold());
    request_frame();
    gate.opened().await;
    Some(unfinished)
}

fn is_near(element: NodeId) -> bool {
    let margin = if dom()[element].is_html(&local_name!("iframe")) { FRAME_MARGIN } else { IMAGE_MARGIN };
    let widen = |rect: Rect| rect.inflate(margin, margin);
    let is_near = with_layout(element, |layout, dom| {
        let visible =
            layout.clip_up_to(dom, element, dom[element].owner, layout.bounding_rect(dom, element)?, widen)?;
        Some(visible.overlaps(widen(layout.viewport().to_rect())))
    });
    is_near == Some(true)
}

/// Lets every waiting element load, as for printing, and waits for them.
pub(crate) async fn load_all(window: &Window) {
    let Some(waiting) = window.attachment::<Waiting>(WAITING) else { return };
    drop(waiting.holds.take());
    waiting.unfinished.opened().await;
}

submit!(RenderingStep { stage: Stage::Intersections, run: release_near });

fn release_near(window: &Gc<Window>) {
    let Some(waiting) = window.attachment::<Waiting>(WAITING) else { return };
    let stays =
        |id: NodeId| dom().get(id).is_some() && native::<Element>(id).is_some_and(|own| is_lazy(&own)) && !is_near(id);
    waiting.holds.borrow_mut().retain(|&id, _| stays(id));
}
