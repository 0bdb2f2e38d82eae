//! <https://playwright.dev/docs/api/class-mouse>, and a finger.

use tine_layout::Point;
use tine_web::event_loop::{checkpoint, next_task};
pub use tine_web::input::mouse::Button;
use tine_web::input::mouse::{self, Position};
use tine_web::input::{drag, touch};

use crate::prelude::*;

/// In the viewport of the page.
#[derive(Default)]
struct Place(Cell<Point>);

fn at(page: &Page, Point { x, y }: Point) -> Position {
    Position { x, y, modifiers: super::keyboard::modifiers(page) }
}

fn here(page: &Page) -> Position {
    at(page, page.state.get::<Place>().0.get())
}

/// In `steps` moves of the same length.
pub async fn move_to(page: &Page, to: Point, steps: u32) {
    move_for_click(page, to, steps).await;
    next_task().await;
}

/// After a single move, no other task runs before the [`click`].
pub async fn move_for_click(page: &Page, to: Point, steps: u32) {
    let from = page.state.get::<Place>().0.replace(to);
    for step in 1..=steps {
        let place = at(page, if step == steps { to } else { from.lerp(to, f64::from(step) / f64::from(steps)) });
        let was_dragging = drag::current(page).is_some();
        mouse::move_to(page, place);
        // The move that begins a drag also enters what is under it.
        drag::current(page).filter(|_| !was_dragging).inspect(|payload| drag::move_to(page, place, payload));
        checkpoint();
        if steps > 1 {
            next_task().await;
        }
    }
}

pub async fn down(page: &Page, button: Button, clicks: i32) {
    mouse::press(page, here(page), button, clicks);
    next_task().await;
}

pub async fn up(page: &Page, button: Button, clicks: i32) {
    mouse::release(page, here(page), button, clicks);
    next_task().await;
}

/// Presses and releases the button `count` times where the mouse is. Playwright sends these events together, and
/// Chromium runs input first, so without a delay only microtasks come between them.
pub async fn click(progress: &Progress, button: Button, count: i32, delay_ms: f64) -> Result<()> {
    let page = &progress.page;
    for number in 1..=count {
        mouse::press(page, here(page), button, number);
        checkpoint();
        let waited = progress.sleep(delay_ms).await;
        mouse::release(page, here(page), button, number);
        checkpoint();
        waited?;
        progress.sleep(if number < count { delay_ms } else { 0.0 }).await?;
    }
    next_task().await;
    Ok(())
}

pub async fn wheel(page: &Page, across: f64, down: f64) {
    mouse::wheel(page, here(page), across, down);
    next_task().await;
}

pub async fn tap(page: &Page, point: Point) {
    touch::start(page, at(page, point));
    next_task().await;
    touch::end(page, false);
    next_task().await;
}
