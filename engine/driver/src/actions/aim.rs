//! Finds the point at which a pointer reaches an element.

use std::pin::pin;

use futures::future::select;
use tine_layout::{Point, Rect, Vec2};
use tine_web::cssom_view::{self, ScrollLogicalPosition, viewport_to_page, with_layout};
use tine_web::dom::Document;
use tine_web::event_loop::{self, Watch};
use tine_web::html::rendering;
use tine_web::input::Modifiers;

use super::readiness::Action;
use crate::inspector::inspect_tree;
use crate::prelude::*;
use crate::preview::preview;
use crate::progress::let_page_finish;
use crate::read::{bounding_box, with_frame_owners};
use crate::states::State;

/// A sticky bar covers an element in some places of the viewport, and not in others.
const OTHER_PLACES: [ScrollLogicalPosition; 3] =
    [ScrollLogicalPosition::End, ScrollLogicalPosition::Center, ScrollLogicalPosition::Start];

/// An animation may stand still for a while, without a frame to say so.
const RETRY_MS: f64 = 100.0;

#[derive(Clone, Default, Debug)]
pub struct Aim {
    /// From the corner of the padding box. The middle otherwise.
    pub position: Option<Vec2>,
    /// Skips the checks.
    pub is_forced: bool,
    /// Makes only the checks.
    pub is_trial: bool,
    pub never_scrolls: bool,
    /// Those that are down during the action. `None` leaves the keyboard as it is.
    pub modifiers: Option<Modifiers>,
    /// How many moves take the mouse there, if not one.
    pub steps: Option<u32>,
}

pub(super) struct Target {
    pub element: Gc<Node>,
    /// In the viewport of the page.
    pub point: Point,
}

fn is_animated(element: NodeId) -> bool {
    with_frame_owners(element).any(tine_web::css::may_move)
}

/// Whether nothing is under way that could move the element within a frame.
fn is_at_rest(page: &Page, element: NodeId) -> bool {
    event_loop::is_idle()
        && !event_loop::has_timer_within(rendering::FRAME_INTERVAL_MS, true)
        && !rendering::has_frame_callbacks(page)
        && !is_animated(element)
}

/// A page that had only a timer to run need not wait out the frame.
async fn hasten_frame_once_at_rest(page: &Page, element: NodeId) {
    loop {
        Watch::Script.changed().await;
        let_page_finish().await;
        if is_at_rest(page, element) && rendering::run_requested_frame() {
            return;
        }
    }
}

/// Whether the element is at rest, or has the same box in two frames in a row.
async fn is_stable(progress: &Progress, element: &Node) -> Result<bool> {
    let_page_finish().await;
    // What a frame would do to the last change, such as calling observers, may move the element.
    while progress.hasten_frame().await && rendering::has_frame_callbacks(&progress.page) {}
    let (mut last, mut frames, mut was_animated) = (None, 0, false);
    loop {
        let bounds = Some(cssom_view::bounding_rect(element.id));
        // An animation that has begun between the frames has not moved anything yet.
        let has_begun = !std::mem::replace(&mut was_animated, is_animated(element.id)) && was_animated;
        if is_at_rest(&progress.page, element.id) || frames == 2 {
            return Ok(frames < 2 || bounds == last && !has_begun);
        }
        rendering::request_frame();
        let rendered = Watch::Frame.changed();
        // Only the time between the two frames counts.
        if frames == 0 {
            rendering::run_requested_frame();
        }
        progress.race(select(pin!(rendered), pin!(hasten_frame_once_at_rest(&progress.page, element.id)))).await?;
        let_page_finish().await;
        (last, frames) = (bounds, frames + 1);
    }
}

/// Waits until the element is ready for the action, and has stopped moving.
async fn steady_element(action: &Action<'_>) -> Result<Gc<Node>> {
    loop {
        let (element, version) = (action.element().await?, dom().version());
        if !is_stable(action.progress, &element).await? {
            action.note_failure("element is not stable");
            if is_animated(element.id) {
                action.progress.race(select(pin!(Watch::Frame.changed()), pin!(event_loop::sleep(RETRY_MS)))).await?;
            }
        } else if version != dom().version()
            && action.locator.fixed().is_none()
            && action.locator.one()? != Some(element.id)
        {
            action.progress.log("element was detached from the DOM, retrying");
        } else if version == dom().version() || action.has_states(element.id)? {
            action.progress.log(format!("  element is {}", action.wanted()));
            return Ok(element);
        }
        action.progress.pause().await?;
    }
}

impl Aim {
    pub(super) fn action<'a>(
        &self,
        progress: &'a Progress,
        locator: &'a Locator,
        name: &str,
        states: &'a [State],
    ) -> Action<'a> {
        let action = Action::new(progress, locator, name, states, self.is_forced);
        if self.is_trial { action.on_trial() } else { action }
    }

    /// Waits until the element is ready for the action, and gets the pointer's events at some point.
    pub(super) async fn take(&self, action: &Action<'_>) -> Result<Target> {
        let (progress, mut searched_version) = (action.progress, None);
        loop {
            let element = if self.is_forced { action.element().await? } else { steady_element(action).await? };
            if !self.never_scrolls {
                progress.log("  scrolling into view if needed");
                cssom_view::reveal(element.id, self.position.map(|position| Rect::ZERO + position));
                progress.log("  done scrolling");
            }
            let mut outcome = self.reach(&progress.page, element.id);
            // Scrolling counts as a change, so doing this on every try would keep the step awake.
            let version = Some(dom().version());
            let may_search = !self.is_forced && !self.never_scrolls && searched_version != version;
            for place in OTHER_PLACES {
                if may_search && outcome.is_err() {
                    cssom_view::align_both(element.id, place);
                    outcome = self.reach(&progress.page, element.id);
                }
            }
            searched_version = version;
            match outcome {
                Ok(point) => {
                    progress.report(crate::Report::Aim(point));
                    return Ok(Target { element, point });
                }
                Err(obstacle) if self.is_forced => return Err(obstacle.replacen('e', "E", 1).into()),
                Err(obstacle) => action.note_failure(&obstacle),
            }
            progress.park(Watch::Page).await?;
        }
    }

    /// The point, or what is in the way.
    fn reach(&self, page: &Page, element: NodeId) -> Result<Point, String> {
        const INVISIBLE: &str = "element is not visible";
        let point = match self.position {
            Some(position) => {
                let border = with_layout(element, |layout, _| layout.box_model(element))
                    .map(|model| model.border)
                    .unwrap_or_default();
                bounding_box(element).ok_or(INVISIBLE)?.origin() + Vec2::new(border.x0, border.y0) + position
            }
            None => {
                let quads = Some(cssom_view::content_quads(element)).filter(|quads| !quads.is_empty());
                let (quads, outward) = quads.zip(viewport_to_page(element)).ok_or(INVISIBLE)?;
                let viewport = page.emulation.borrow().viewport;
                let clamp = |corner: Point| {
                    Vec2::new(corner.x.clamp(0.0, viewport.width.into()), corner.y.clamp(0.0, viewport.height.into()))
                };
                let mut shown = quads.iter().map(|quad| quad.0.map(|corner| clamp(outward * corner)));
                let corners = shown
                    .find(|&[a, b, c, d]| (c - a).cross(d - b).abs() / 2.0 > 0.99)
                    .ok_or("element is outside of the viewport")?;
                (corners.into_iter().sum::<Vec2>() / 4.0).to_point()
            }
        };
        let point = Point::new((point.x * 100.0).trunc() / 100.0, (point.y * 100.0).trunc() / 100.0);
        obstacle(element, point).filter(|_| !self.is_forced).map_or(Ok(point), Err)
    }
}

/// Names what gets the pointer's events at a point of the page in the element's place, here or in a frame above.
pub(super) fn obstacle(element: NodeId, point: Point) -> Option<String> {
    let area = inspect_tree(|page| page.click_area(element));
    with_frame_owners(area).collect::<Vec<_>>().into_iter().rev().find_map(|wanted| {
        let (document, Some(outward)) = (Document::of(wanted).id, viewport_to_page(wanted)) else {
            return Some("element was detached from the DOM".into());
        };
        let Point { x, y } = outward.inverse() * point;
        let hit = cssom_view::element_at(document, x as f32, y as f32);
        let dom = dom();
        let hit = hit.or(dom.document_element(document))?;
        let around: Vec<NodeId> = dom.flat_ancestors(hit).collect();
        let branch = dom.flat_ancestors(wanted).find_map(|shared| around.iter().position(|&own| own == shared));
        let (hit, branch) =
            (dom.retarget(hit, Some(wanted)), branch.filter(|&depth| depth > 1).map(|depth| around[depth - 1]));
        let subtree = branch.filter(|&top| top != hit).map(|top| format!(" from {} subtree", preview(&dom, top)));
        (!around.contains(&wanted))
            .then(|| format!("{}{} intercepts pointer events", preview(&dom, hit), subtree.unwrap_or_default()))
    })
}

pub async fn wait_until_stable(progress: &Progress, locator: &Locator) -> Result<()> {
    steady_element(&Action::new(progress, locator, "wait for stable", &[State::Stable], false)).await.map(drop)
}

pub async fn scroll_into_view(progress: &Progress, locator: &Locator, must_be_visible: bool) -> Result<Gc<Node>> {
    let states: &[State] = if must_be_visible { &[State::Visible, State::Stable] } else { &[State::Stable] };
    let action = Action::new(progress, locator, "scroll into view", states, false);
    loop {
        let element = steady_element(&action).await?;
        if cssom_view::reveal(element.id, None) {
            return Ok(element);
        }
        action.note_failure("element is not visible");
        progress.park(Watch::Page).await?;
    }
}
