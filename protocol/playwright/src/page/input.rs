//! The keyboard, the mouse and the touch screen, with no element in mind.

use tine_driver::devices::{keyboard, mouse};
use tine_driver::let_page_finish;
use tine_layout::Point;

use crate::prelude::*;

methods!(["Page"] {
    "keyboardDown" => async |call: &Call, keys: Keys| finish(keyboard::down(&*call.page()?, &keys.key).await).await,
    "keyboardUp" => async |call: &Call, keys: Keys| finish(keyboard::up(&*call.page()?, &keys.key).await).await,
    "keyboardPress" => async |call: &Call, keys: Keys| finish(keyboard::press(call.progress()?, &keys.key, keys.delay).await).await,
    "keyboardType" => async |call: &Call, keys: Keys| finish(keyboard::type_text(call.progress()?, &keys.text, keys.delay).await).await,
    "keyboardInsertText" => async |call: &Call, keys: Keys| finish(Ok(keyboard::insert_text(&*call.page()?, &keys.text).await)).await,
    "mouseMove" => async |call: &Call, how: Pointer| finish(Ok(mouse::move_to(&*call.page()?, how.point(), how.steps()).await)).await,
    "mouseDown" => async |call: &Call, how: Pointer| finish(Ok(mouse::down(&*call.page()?, how.button(), how.count()).await)).await,
    "mouseUp" => async |call: &Call, how: Pointer| finish(Ok(mouse::up(&*call.page()?, how.button(), how.count()).await)).await,
    "mouseWheel" => async |call: &Call, how: Pointer| finish(Ok(mouse::wheel(&*call.page()?, how.delta_x, how.delta_y).await)).await,
    "mouseClick" => click,
    "touchscreenTap" => tap,
});

/// An input's call returns once its tasks, and those that they queued, have run.
pub async fn finish<T>(outcome: tine_driver::Result<T>) -> Result<T> {
    let_page_finish().await;
    Ok(outcome?)
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Keys {
    pub key: String,
    pub text: String,
    pub delay: f64,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct Pointer {
    x: f64,
    y: f64,
    delta_x: f64,
    delta_y: f64,
    steps: Option<u32>,
    button: String,
    click_count: Option<i32>,
    pub delay: f64,
}

impl Pointer {
    fn point(&self) -> Point {
        Point::new(self.x, self.y)
    }

    fn steps(&self) -> u32 {
        self.steps.unwrap_or(1)
    }

    pub fn button(&self) -> mouse::Button {
        match self.button.as_str() {
            "right" => mouse::Button::Right,
            "middle" => mouse::Button::Middle,
            _ => mouse::Button::Left,
        }
    }

    pub fn count(&self) -> i32 {
        self.click_count.unwrap_or(1)
    }
}

async fn click(call: &Call, how: Pointer) -> Result<()> {
    mouse::move_for_click(&*call.page()?, how.point(), how.steps()).await;
    finish(mouse::click(call.progress()?, how.button(), how.count(), how.delay).await).await
}

async fn tap(call: &Call, how: Pointer) -> Result<()> {
    let page = call.page()?;
    if !page.emulation.borrow().has_touch {
        return Err("hasTouch must be enabled on the browser context before using the touchscreen.".into());
    }
    finish(Ok(mouse::tap(&page, how.point()).await)).await
}
