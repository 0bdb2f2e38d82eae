//! The part of <https://chromedevtools.github.io/devtools-protocol/tot/Input/> with which a client drives a drag.

use tine_web::input::drag::{self, Item, Payload};

use super::input::PositionParams;
use crate::prelude::*;

commands! {
    "Input.setInterceptDrags" => set_intercept_drags,
    "Input.dispatchDragEvent" => dispatch_drag_event,
    "Input.cancelDragging" => cancel_dragging,
}

submit!(Listener(follow));

/// Each effect with its bit in `dragOperationsMask`.
const OPERATIONS: [(&str, i32); 3] = [("copy", 1), ("link", 2), ("move", 16)];
/// `effectAllowed` for each set of the operations.
const ALLOWED: [&str; 8] = ["none", "copy", "link", "copyLink", "move", "copyMove", "linkMove", "all"];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DragItem {
    mime_type: String,
    data: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DragData {
    items: Vec<DragItem>,
    #[serde(default, skip_serializing)]
    files: Vec<String>,
    drag_operations_mask: i32,
}

#[derive(Default, Deserialize)]
struct Interception {
    enabled: Cell<bool>,
}

async fn set_intercept_drags(session: Rc<Session>, params: Interception) -> Result<Done> {
    session.state.get::<Interception>().enabled.set(params.enabled.get());
    Ok(Done {})
}

fn follow(session: &Rc<Session>, event: BrowserEvent) {
    if let BrowserEvent::DragStarted { payload, .. } = event
        && session.state.get::<Interception>().enabled.get()
    {
        let describe = |item: &Item| Some(DragItem { mime_type: item.kind.clone(), data: item.as_text()?.into() });
        let data = DragData {
            items: payload.items.iter().filter_map(describe).collect(),
            files: Vec::new(),
            drag_operations_mask: OPERATIONS
                .iter()
                .filter(|(effect, _)| payload.allows(effect))
                .map(|pair| pair.1)
                .sum(),
        };
        session.emit("Input.dragIntercepted", json!({ "data": data }));
    }
}

#[derive(Deserialize)]
struct DragEvent {
    r#type: String,
    #[serde(flatten)]
    position: PositionParams,
    data: DragData,
}

async fn dispatch_drag_event(session: Rc<Session>, DragEvent { r#type, position, data }: DragEvent) -> Result<Done> {
    let texts = data.items.into_iter().map(|item| Item::text(&item.mime_type, item.data));
    let is_allowed = |index: &usize| data.drag_operations_mask & OPERATIONS[*index].1 != 0;
    let payload = Payload {
        items: texts.chain(tine_web::file_api::File::read_all(&data.files)?.into_iter().map(Item::file)).collect(),
        allowed: ALLOWED[(0..OPERATIONS.len()).filter(is_allowed).map(|index| 1 << index).sum::<usize>()],
    };
    match (&*session.page()?, r#type.as_str()) {
        (page, "dragEnter" | "dragOver") => drag::move_to(page, position.get(), &payload),
        (page, "drop") => drag::drop_at(page, position.get(), &payload),
        (page, "dragCancel") => drag::cancel(page),
        _ => return Err("Unexpected event type".into()),
    }
    Ok(Done {})
}

async fn cancel_dragging(session: Rc<Session>, _: NoParams) -> Result<Done> {
    drag::cancel(&*session.page()?);
    Ok(Done {})
}
