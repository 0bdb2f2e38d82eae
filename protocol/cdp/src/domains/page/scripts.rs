//! Init scripts and isolated worlds.

use tine_web::browser::InitScript;

use crate::domains::runtime::{context_of, world_named};
use crate::domains::target::Cleanup;
use crate::prelude::*;

commands! {
    "Page.addScriptToEvaluateOnNewDocument" => add_script,
    "Page.removeScriptToEvaluateOnNewDocument" => remove_script,
    "Page.createIsolatedWorld" => create_isolated_world,
}

#[derive(Default)]
struct OwnScripts(RefCell<Vec<Id>>);

submit!(Cleanup(|session| {
    let own = session.state.get::<OwnScripts>().0.take();
    session.target.iter().for_each(|page| page.init_scripts.borrow_mut().retain(|script| !own.contains(&script.id)));
}));

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AddScript {
    source: String,
    world_name: Option<String>,
    #[serde(default)]
    run_immediately: bool,
}

async fn add_script(session: Rc<Session>, params: AddScript) -> Result<Json> {
    let page = session.page()?;
    let world = world_named(params.world_name.as_deref().filter(|name| !name.is_empty()));
    let script = InitScript { id: Id::next(), world, source: params.source.into() };
    page.init_scripts.borrow_mut().push(script.clone());
    session.state.get::<OwnScripts>().0.borrow_mut().push(script.id);
    if params.run_immediately || !page.start_gate.is_open() {
        page.frames().iter().for_each(|frame| script.run(&frame.window()));
    }
    Ok(json!({ "identifier": format_id(script.id) }))
}

#[derive(Deserialize)]
struct RemoveScript {
    identifier: String,
}

async fn remove_script(session: Rc<Session>, params: RemoveScript) -> Result<Done> {
    let page = session.page()?;
    let mut scripts = page.init_scripts.borrow_mut();
    let index =
        scripts.iter().position(|script| script.id == parse_id(&params.identifier)).ok_or("Script not found")?;
    scripts.remove(index);
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IsolatedWorld {
    frame_id: String,
    #[serde(default)]
    world_name: String,
}

async fn create_isolated_world(session: Rc<Session>, params: IsolatedWorld) -> Result<Json> {
    let realm = session.frame(Some(&params.frame_id))?.window().realm(world_named(Some(&params.world_name)));
    Ok(json!({ "executionContextId": context_of(realm).id }))
}
