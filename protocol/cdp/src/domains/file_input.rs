//! The commands of the DOM and Page domains that stand in for the user at a control: focus, and the file chooser.

use tine_dom::local_name;
use tine_web::dom::Element;
use tine_web::dom::tree::native;
use tine_web::file_api::File;
use tine_web::html::focus;
use tine_web::html::forms::{HTMLInputElement, InputType};

use super::dom::{NodeParams, backend_id};
use crate::prelude::*;

commands! {
    "DOM.focus" => focus_node,
    "DOM.setFileInputFiles" => set_file_input_files,
    "Page.setInterceptFileChooserDialog" => set_intercept_file_chooser,
}

submit!(Listener(follow));

async fn focus_node(_: Rc<Session>, params: NodeParams) -> Result<Done> {
    let element = params.find()?.cast::<Element>().ok_or("Node is not an Element")?;
    if !focus::is_focusable(element.id) {
        return Err("Element is not focusable".into());
    }
    focus::focus(element.id);
    Ok(Done {})
}

#[derive(Deserialize)]
struct SetFiles {
    #[serde(flatten)]
    node: NodeParams,
    files: Vec<String>,
}

async fn set_file_input_files(_: Rc<Session>, params: SetFiles) -> Result<Done> {
    let input = params.node.find()?.cast::<HTMLInputElement>().filter(|input| input.kind() == InputType::File);
    input.ok_or("Node is not a file input element")?.choose_files(File::read_all(&params.files)?);
    Ok(Done {})
}

#[derive(Default, Deserialize)]
struct Interception {
    enabled: Cell<bool>,
}

async fn set_intercept_file_chooser(session: Rc<Session>, params: Interception) -> Result<Done> {
    session.state.get::<Interception>().enabled.set(params.enabled.get());
    Ok(Done {})
}

fn follow(session: &Rc<Session>, event: BrowserEvent) {
    if let BrowserEvent::FileChooserOpened { frame, input } = event
        && session.state.get::<Interception>().enabled.get()
    {
        let is_multiple = native::<Element>(input).is_some_and(|input| input.has(&local_name!("multiple")));
        let mode = if is_multiple { "selectMultiple" } else { "selectSingle" };
        let params = json!({ "frameId": format_id(frame.id), "mode": mode, "backendNodeId": backend_id(input) });
        session.emit("Page.fileChooserOpened", params);
    }
}
