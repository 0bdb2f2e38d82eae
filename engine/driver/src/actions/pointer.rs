//! Actions with the mouse or a finger.

use futures::FutureExt;
use tine_layout::Point;
use tine_web::event_loop::{Watch, next_task};
use tine_web::html::forms::{HTMLInputElement, InputType};

use super::aim::{Aim, Target, obstacle};
use super::readiness::{Action, attached};
use crate::devices::keyboard;
use crate::devices::mouse::{self, Button};
use crate::navigation::wait_for_commit;
use crate::prelude::*;
use crate::states::{State, control_of};

const REACHABLE: &[State] = &[State::Visible, State::Stable];
const PRESSABLE: &[State] = &[State::Visible, State::Enabled, State::Stable];

#[derive(Clone, Debug)]
pub struct Click {
    pub aim: Aim,
    pub button: Button,
    pub count: i32,
    /// Between pressing and releasing.
    pub delay_ms: f64,
    /// Whether it lasts until a navigation that it starts has got its document.
    pub awaits_navigation: bool,
}

impl Click {
    pub fn plain(aim: Aim) -> Click {
        Click { aim, button: Button::Left, count: 1, delay_ms: 0.0, awaits_navigation: true }
    }
}

/// Operations that run side by side take turns with it.
type MouseTurn = futures::lock::OwnedMutexGuard<()>;

/// Moves the mouse onto the element. The move itself may bring up something that covers it.
async fn approach(action: &Action<'_>, aim: &Aim) -> Result<(Target, MouseTurn)> {
    let progress = action.progress;
    loop {
        let target = aim.take(action).await?;
        let turn = progress
            .race(progress.page.state.get::<std::sync::Arc<futures::lock::Mutex<()>>>().as_ref().clone().lock_owned())
            .await?;
        mouse::move_for_click(&progress.page, target.point, aim.steps.unwrap_or(1)).await;
        let obstacle = if aim.is_forced { None } else { obstacle(target.element.id, target.point) };
        let Some(obstacle) = obstacle else { return Ok((target, turn)) };
        action.note_failure(&obstacle);
        progress.pause().await?;
    }
}

/// Holds the aim's modifiers while `work` runs.
async fn perform<T>(progress: &Progress, name: &str, aim: &Aim, work: impl Future<Output = Result<T>>) -> Result<T> {
    let page = &progress.page;
    let held = keyboard::hold(page, aim.modifiers.unwrap_or(keyboard::modifiers(page))).await?;
    progress.log(format!("  performing {name} action"));
    let outcome = work.await;
    keyboard::hold(page, held).await?;
    outcome.inspect(|_| progress.log(format!("  {name} action done")))
}

pub async fn hover(progress: &Progress, locator: &Locator, aim: &Aim) -> Result<()> {
    let action = aim.action(progress, locator, "hover", REACHABLE);
    loop {
        let target = aim.take(&action).await?;
        if aim.is_trial {
            return Ok(());
        }
        perform(progress, "hover", aim, mouse::move_to(&progress.page, target.point, 1).map(Ok)).await?;
        // A hover may well cover its own element, but not with an overlay that has a handler.
        if !crate::overlays::is_any_shown(&progress.page)? || obstacle(target.element.id, target.point).is_none() {
            return Ok(());
        }
        progress.pause().await?;
    }
}

/// The point of the page at which the element gets the pointer's events.
pub async fn reach(progress: &Progress, locator: &Locator, name: &str, aim: &Aim) -> Result<(Gc<Node>, Point)> {
    aim.take(&aim.action(progress, locator, name, REACHABLE)).await.map(|target| (target.element, target.point))
}

pub async fn click(progress: &Progress, locator: &Locator, click: &Click) -> Result<Gc<Node>> {
    let (name, aim) = (if click.count == 2 { "dblclick" } else { "click" }, &click.aim);
    let (target, turn) = approach(&aim.action(progress, locator, name, PRESSABLE), aim).await?;
    let count = if aim.is_trial { 0 } else { click.count };
    perform(progress, name, aim, mouse::click(progress, click.button, count, click.delay_ms)).await?;
    drop(turn);
    if click.awaits_navigation {
        wait_for_commit(progress).await?;
    }
    Ok(target.element)
}

pub async fn tap(progress: &Progress, locator: &Locator, aim: &Aim) -> Result<()> {
    if !progress.page.emulation.borrow().has_touch {
        return Err("The page does not support tap. Use hasTouch context option to enable touch support.".into());
    }
    let target = aim.take(&aim.action(progress, locator, "tap", PRESSABLE)).await?;
    let work = mouse::tap(&progress.page, target.point).map(Ok);
    if aim.is_trial { Ok(()) } else { perform(progress, "tap", aim, work).await }
}

pub async fn set_checked(progress: &Progress, locator: &Locator, aim: &Aim, is_wanted: bool) -> Result<()> {
    let element = attached(progress, locator).await?;
    if State::Checked.read(element.id)?.0 == is_wanted {
        return Ok(());
    }
    if !is_wanted
        && native::<HTMLInputElement>(control_of(element.id)).is_some_and(|input| input.kind() == InputType::Radio)
    {
        return Err("Cannot uncheck radio button. Radio buttons can only be unchecked by selecting another radio button in the same group.".into());
    }
    let clicked = click(progress, locator, &Click { awaits_navigation: false, ..Click::plain(aim.clone()) }).await?;
    crate::progress::let_page_finish().await;
    // The click may have made the page replace the element.
    let is_connected = dom()[clicked.id].is_connected();
    let current =
        if is_connected { clicked.id } else { progress.retry(Watch::Page, || locator.resolve(progress)).await? };
    let is_done = aim.is_trial || State::Checked.read(current)?.0 == is_wanted;
    is_done.then_some(()).ok_or_else(|| "Clicking the checkbox did not change its state".into())
}

pub async fn drag(
    progress: &Progress,
    (source, start): (&Locator, &Aim),
    (target, end): (&Locator, &Aim),
) -> Result<()> {
    let page = &progress.page;
    approach(&start.action(progress, source, "move and down", REACHABLE), start).await?;
    let ending = end.action(progress, target, "move and up", REACHABLE);
    if start.is_trial {
        return end.take(&ending).await.map(drop);
    }
    mouse::down(page, Button::Left, 1).await;
    next_task().await;
    let reached = end.take(&ending).await;
    if let Ok(reached) = &reached {
        mouse::move_to(page, reached.point, end.steps.unwrap_or(1)).await;
    }
    mouse::up(page, Button::Left, 1).await;
    reached.map(drop)
}
