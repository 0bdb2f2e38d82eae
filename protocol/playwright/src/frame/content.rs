//! A frame's document as a whole.

use tine_web::dom::tree::dom;

use super::navigation::Wait;
use crate::prelude::*;
use crate::script::{Handle, in_page, settle};

methods!(["Frame"] {
    "content" => content,
    "setContent" => set_content,
    "title" => async |call: &Call, _: NoParams| Ok(json!({ "value": call.frame()?.document().title() })),
    "addScriptTag" => async |call: &Call, _: NoParams| add_tag(call, "addScript").await,
    "addStyleTag" => async |call: &Call, _: NoParams| add_tag(call, "addStyle").await,
    "frameElement" => frame_element,
    "waitForTimeout" => async |call: &Call, Pause { wait_timeout }: Pause| Ok(Progress::new(&call.page()?, 0.0).sleep(wait_timeout).await?),
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pause {
    wait_timeout: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    #[serde(default)]
    include_shadow: bool,
}

async fn content(call: &Call, Content { include_shadow }: Content) -> Result<Json> {
    let (document, dom) = (call.frame()?.document().id, dom());
    let write = |child| match dom.document_element(document) == Some(child) {
        true => tine_dom::html::serialize_with_shadows(&dom, child, &|root| {
            include_shadow && !dom.shadow(root).options.closed
        }),
        false if dom[child].is_doctype() => tine_dom::xml::serialize(&dom, child),
        false => String::new(),
    };
    Ok(json!({ "value": dom.children(document).map(write).collect::<String>() }))
}

#[derive(Deserialize)]
struct Markup {
    html: String,
}

async fn set_content(call: &Call, Markup { html }: Markup) -> Result<()> {
    let (frame, progress, wait) = (call.frame()?, call.progress()?, call.params::<Wait>()?);
    progress.log(format!("setting frame content, waiting until {}", wait.name()));
    frame.document().rewrite(call.realm()?, &html).map_err(|_| "Only an HTML document's content can be set")?;
    wait.pass(progress, &frame).await
}

async fn add_tag(call: &Call, helper: &'static str) -> Result<Json> {
    let realm = Held::new(call.realm()?);
    let adding = Held::new(in_page(realm.get(), helper, &[call.params_in(realm.get())?])?);
    let element = settle(&realm, adding).await?;
    Ok(json!({ "element": Handle::create(realm.get(), element.get()) }))
}

async fn frame_element(call: &Call, _: NoParams) -> Result<Json> {
    let frame = call.frame()?;
    let owner = frame.owner().filter(|_| frame.window().is_active()).ok_or("Frame has been detached.")?;
    Ok(json!({ "element": Handle::for_node(&owner.upcast()) }))
}
