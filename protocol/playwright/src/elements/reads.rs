//! Finding elements, and reading them.

use tine_driver::expect::State;
use tine_driver::read::{self, Reading};
use tine_driver::selectors::suggest;
use tine_web::dom::tree::{dom, node};

use crate::prelude::*;
use crate::script::Handle;

methods!(["Frame", "ElementHandle"] {
    "querySelector" => async |call: &Call, _: NoParams| Ok(json!({ "element": call.locator()?.one()?.and_then(handle) })),
    "querySelectorAll" => async |call: &Call, _: NoParams| {
        Ok(json!({ "elements": call.locator()?.all()?.into_iter().filter_map(handle).collect::<Vec<_>>() }))
    },
    "queryCount" => async |call: &Call, _: NoParams| Ok(json!({ "value": call.locator()?.all()?.len() })),
    "waitForSelector" => wait_for_selector,
    "waitForElementState" => wait_for_element_state,
    "resolveSelector" => resolve_selector,
    "textContent" => async |call: &Call, _: NoParams| read(call, Reading::TextContent).await,
    "innerText" => async |call: &Call, _: NoParams| read(call, Reading::InnerText).await,
    "innerHTML" => async |call: &Call, _: NoParams| read(call, Reading::InnerHtml).await,
    "inputValue" => input_value,
    "getAttribute" => async |call: &Call, Attribute { name }: Attribute| read(call, Reading::Attribute(name)).await,
    "isVisible" => async |call: &Call, _: NoParams| Ok(json!({ "value": is_visible(call)? })),
    "isHidden" => async |call: &Call, _: NoParams| Ok(json!({ "value": !is_visible(call)? })),
    "isChecked" => async |call: &Call, _: NoParams| has_state(call, State::Checked).await,
    "isDisabled" => async |call: &Call, _: NoParams| has_state(call, State::Disabled).await,
    "isEnabled" => async |call: &Call, _: NoParams| has_state(call, State::Enabled).await,
    "isEditable" => async |call: &Call, _: NoParams| has_state(call, State::Editable).await,
});
methods!(["ElementHandle"] {
    "boundingBox" => async |call: &Call, _: NoParams| {
        let bounds = read::bounding_box(call.subject::<Handle>()?.node()?.id);
        Ok(json!({ "value": bounds.map(|own| json!({ "x": own.x0, "y": own.y0, "width": own.width(), "height": own.height() })) }))
    },
    "contentFrame" => async |call: &Call, _: NoParams| Ok(frame_reply(Frame::held_by(call.subject::<Handle>()?.node()?.id))),
    "ownerFrame" => async |call: &Call, _: NoParams| {
        Ok(frame_reply(call.subject::<Handle>()?.node()?.window().and_then(|window| window.frame())))
    },
});

fn handle(element: tine_dom::NodeId) -> Option<Guid> {
    Handle::for_node(&node(element))
}

fn frame_reply(frame: Option<Rc<Frame>>) -> Json {
    json!({ "frame": frame.map(|frame| crate::frame::guid(&frame)) })
}

#[derive(Deserialize)]
struct Attribute {
    name: String,
}

async fn read(call: &Call, reading: Reading) -> Result<Json> {
    Ok(json!({ "value": reading.of(call.locator()?.element(call.progress()?).await?.id)? }))
}

async fn input_value(call: &Call, _: NoParams) -> Result<Json> {
    let element = call.locator()?.element(call.progress()?).await?;
    Ok(
        json!({ "value": Reading::Value.of(element.id).map_err(|_| "Error: Node is not an <input>, <textarea> or <select> element")? }),
    )
}

fn is_visible(call: &Call) -> Result<bool> {
    let locator = call.locator()?;
    call.progress()?.log(format!("  checking visibility of {}", locator.selector));
    let element = locator.one()?.and_then(|found| {
        Some(dom()).and_then(|dom| dom.inclusive_ancestors(found).find(|&node| dom[node].is_element()))
    });
    element.map_or(Ok(false), |element| Ok(State::Visible.read(element)?.0))
}

async fn has_state(call: &Call, state: State) -> Result<Json> {
    let (locator, progress) = (call.locator()?, call.progress()?);
    locator.announce(progress);
    let element = progress.retry(Watch::Page, || locator.resolve(progress)).await?;
    Ok(json!({ "value": state.read(element)?.0 }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wait {
    state: Option<State>,
    #[serde(default)]
    omit_return_value: bool,
}

async fn wait_for_selector(call: &Call, wait: Wait) -> Result<Json> {
    let element = call.locator()?.wait_for_state(call.progress()?, wait.state.unwrap_or(State::Visible)).await?;
    Ok(json!({ "element": element.filter(|_| !wait.omit_return_value).and_then(|element| Handle::for_node(&element)) }))
}

async fn wait_for_element_state(call: &Call, params: Json) -> Result<()> {
    let (locator, progress) = (call.locator()?, call.progress()?);
    if params["state"] == "stable" {
        return Ok(tine_driver::actions::wait_until_stable(progress, &locator).await?);
    }
    Ok(locator.wait_for_state(progress, call.params::<Wait>()?.state.unwrap_or(State::Visible)).await.map(drop)?)
}

async fn resolve_selector(call: &Call, params: Json) -> Result<Json> {
    if let Some(language) = params["sdkLanguage"].as_str().filter(|language| *language != "javascript") {
        return Err(Error::unsupported(format!("locators in the language {language}")));
    }
    let element = call.locator()?.one()?.ok_or_else(|| format!("No element matching {}", call.selector_text()))?;
    let owners: Vec<_> = tine_driver::read::with_frame_owners(element).collect();
    let selectors: Vec<_> = owners.into_iter().rev().map(suggest).collect();
    let join = |write: fn(&tine_driver::selectors::Selector) -> String, between| {
        selectors.iter().map(write).collect::<Vec<_>>().join(between)
    };
    let source = join(|selector| selector.source(), " >> internal:control=enter-frame >> ");
    Ok(json!({ "resolvedSelector": source, "locatorCode": join(ToString::to_string, ".contentFrame().") }))
}
