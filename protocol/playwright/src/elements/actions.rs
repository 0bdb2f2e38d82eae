//! <https://playwright.dev/docs/input>

use tine_driver::actions::{self, Aim, Choice, Click};
use tine_driver::devices::keyboard::parse_modifiers;
use tine_driver::navigation::wait_for_commit;
use tine_layout::Vec2;

use crate::page::input::{Keys, Pointer, finish};
use crate::prelude::*;
use crate::script::values::Argument;
use crate::script::{Handle, in_page};
use crate::wire::Point;

methods!(["Frame", "ElementHandle"] {
    "click" => async |call: &Call, how: Pointer| click(call, how.count(), how).await,
    "dblclick" => async |call: &Call, how: Pointer| click(call, 2, how).await,
    "hover" => async |call: &Call, how: How| finish(actions::hover(call.progress()?, &call.locator()?, &how.aim()?).await).await,
    "tap" => async |call: &Call, how: How| finish(actions::tap(call.progress()?, &call.locator()?, &how.aim()?).await).await,
    "check" => async |call: &Call, how: How| Ok(actions::set_checked(call.progress()?, &call.locator()?, &how.aim()?, true).await?),
    "uncheck" => async |call: &Call, how: How| Ok(actions::set_checked(call.progress()?, &call.locator()?, &how.aim()?, false).await?),
    "fill" => async |call: &Call, how: Fill| finish(actions::fill(call.progress()?, &call.locator()?, &how.value, how.force).await).await,
    "type" => async |call: &Call, keys: Keys| finish(actions::type_text(call.progress()?, &call.locator()?, &keys.text, keys.delay).await).await,
    "press" => press,
    "focus" => async |call: &Call, _: NoParams| finish(actions::focus(call.progress()?, &call.locator()?).await).await,
    "blur" => async |call: &Call, _: NoParams| finish(actions::blur(call.progress()?, &call.locator()?).await).await,
    "selectOption" => select_option,
    "selectText" => async |call: &Call, how: How| finish(actions::select_text(call.progress()?, &call.locator()?, how.force).await).await,
    "scrollIntoViewIfNeeded" => async |call: &Call, _: NoParams| {
        finish(actions::scroll_into_view(call.progress()?, &call.locator()?, false).await.map(drop)).await
    },
    "dispatchEvent" => dispatch_event,
    "dragAndDrop" => drag_and_drop,
});

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct How {
    force: bool,
    trial: bool,
    scroll: String,
    no_wait_after: bool,
    modifiers: Option<Vec<String>>,
    position: Option<Point>,
    steps: Option<u32>,
}

fn offset(position: Option<Point>) -> Option<Vec2> {
    position.map(|Point { x, y }| Vec2::new(x, y))
}

impl How {
    pub fn aim(&self) -> Result<Aim> {
        Ok(Aim {
            position: offset(self.position),
            is_forced: self.force,
            is_trial: self.trial,
            never_scrolls: self.scroll == "none",
            modifiers: self.modifiers.as_deref().map(parse_modifiers).transpose()?,
            steps: self.steps,
        })
    }
}

async fn click(call: &Call, count: i32, pointer: Pointer) -> Result<()> {
    let how: How = call.params()?;
    let click = Click {
        aim: how.aim()?,
        button: pointer.button(),
        count,
        delay_ms: pointer.delay,
        awaits_navigation: !how.no_wait_after && count != 2,
    };
    finish(actions::click(call.progress()?, &call.locator()?, &click).await.map(drop)).await
}

#[derive(Deserialize)]
struct Fill {
    value: String,
    #[serde(default)]
    force: bool,
}

async fn press(call: &Call, keys: Keys) -> Result<()> {
    let progress = call.progress()?;
    finish(actions::press(progress, &call.locator()?, &keys.key, keys.delay).await).await?;
    if call.params::<How>()?.no_wait_after { Ok(()) } else { Ok(wait_for_commit(progress).await?) }
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Select {
    elements: Vec<Guid>,
    options: Vec<Choice>,
    force: bool,
}

async fn select_option(call: &Call, mut params: Select) -> Result<Json> {
    let elements = params.elements.iter().map(|guid| guid.find::<Handle>()?.node()).collect::<Result<Vec<_>>>()?;
    params.options.extend(elements.iter().map(|option| Choice { element: Some(option.id), ..Choice::default() }));
    let values = actions::select_options(call.progress()?, &call.locator()?, &params.options, params.force).await;
    Ok(json!({ "values": finish(values).await? }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dispatch {
    r#type: String,
    event_init: Argument,
}

async fn dispatch_event(call: &Call, params: Dispatch) -> Result<()> {
    let element = call.locator()?.element(call.progress()?).await?;
    let own = call.realm()?;
    let realm = element.window().map_or(own, |window| window.main_realm());
    in_page(
        realm,
        "dispatch",
        &[element.to_js(realm), Value::string(&params.r#type), params.event_init.revive(realm)?],
    )?;
    finish(Ok(())).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Drag {
    source: String,
    target: String,
    source_position: Option<Point>,
    target_position: Option<Point>,
}

async fn drag_and_drop(call: &Call, drag: Drag) -> Result<()> {
    let aim = call.params::<How>()?.aim()?;
    let start = Aim { position: offset(drag.source_position), steps: None, ..aim.clone() };
    let end = Aim { position: offset(drag.target_position), ..aim };
    let (source, target) = (call.locator_for(Some(&drag.source))?, call.locator_for(Some(&drag.target))?);
    finish(actions::drag(call.progress()?, (&source, &start), (&target, &end)).await).await
}
