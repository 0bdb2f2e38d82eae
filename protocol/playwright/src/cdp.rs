//! CDP inside this protocol: for `newCDPSession`, and for methods that are only another spelling of a CDP command.

use futures::channel::oneshot;

use crate::prelude::*;

methods!(["BrowserContext"] { "newCDPSession" => new_session });
methods!(["CDPSession"] {
    "send" => send,
    "detach" => async |call: &Call, _: NoParams| detach(&call.subject::<Session>()?.0).await,
});

#[derive(Default)]
struct Bridge {
    last_id: Cell<u64>,
    waiting: RefCell<FxHashMap<u64, oneshot::Sender<Json>>>,
    /// The client's, by their ids in CDP.
    sessions: RefCell<FxHashMap<String, Guid>>,
}

static BRIDGE: Local<Bridge> = Local::new(Bridge::default);

struct Session(String);

/// With no session, the command goes to the browser.
pub async fn command(session: Option<&str>, method: &str, params: Json) -> Result<Json> {
    let (bridge, (answer, answered)) = (BRIDGE.get(), oneshot::channel());
    bridge.last_id.update(|id| id + 1);
    bridge.waiting.borrow_mut().insert(bridge.last_id.get(), answer);
    tine_cdp::receive(
        &json!({ "id": bridge.last_id.get(), "method": method, "params": params, "sessionId": session }).to_string(),
    );
    let mut reply = answered.await.map_err(|_| Error::closed())?;
    match reply["error"]["message"].as_str() {
        Some(message) => Err(format!("Protocol error ({method}): {message}").into()),
        None => Ok(reply["result"].take()),
    }
}

async fn attach(page: &Page) -> Result<String> {
    let attached =
        command(None, "Target.attachToTarget", json!({ "targetId": tine_cdp::format_id(page.id), "flatten": true }))
            .await?;
    Ok(attached["sessionId"].as_str().unwrap_or_default().into())
}

async fn detach(session: &str) -> Result<()> {
    command(None, "Target.detachFromTarget", json!({ "sessionId": session })).await.map(drop)
}

pub async fn command_for(page: &Page, method: &str, params: Json) -> Result<Json> {
    let session = attach(page).await?;
    let outcome = command(Some(&session), method, params).await;
    detach(&session).await.and(outcome)
}

/// Hands on what CDP has to say.
pub fn deliver() {
    let bridge = BRIDGE.get();
    for message in tine_cdp::take_outgoing().iter().filter_map(|text| serde_json::from_str::<Json>(text).ok()) {
        let mut sessions = bridge.sessions.borrow_mut();
        if let Some(id) = message["id"].as_u64() {
            bridge.waiting.borrow_mut().remove(&id).map(|answer| answer.send(message));
        } else if let Some(session) = message["sessionId"].as_str().and_then(|id| sessions.get(id)) {
            session
                .emit("event", Reply(json!({ "method": message["method"], "params": message["params"] }).to_string()));
        } else if message["method"] == "Target.detachedFromTarget"
            && let Some(session) = message["params"]["sessionId"].as_str().and_then(|id| sessions.remove(id))
        {
            session.emit("close", ());
            session.dispose();
        }
    }
}

#[derive(Deserialize)]
struct NewSession {
    page: Option<Guid>,
    frame: Option<Guid>,
}

async fn new_session(call: &Call, params: NewSession) -> Result<Json> {
    let frame = match (params.page, params.frame) {
        (Some(page), None) => page.find::<Page>()?.main_frame.clone(),
        (None, Some(frame)) => frame.find::<Frame>()?,
        _ => return Err("CDP session must be initiated with either Page or Frame, not none or both".into()),
    };
    if frame.owner().is_some() {
        return Err(
            "This frame does not have a separate CDP session, it is a part of the parent frame's session".into()
        );
    }
    let id = attach(&frame.page()).await?;
    let session = call.guid.create("CDPSession", Rc::new(Session(id.clone())), json!({}));
    BRIDGE.get().sessions.borrow_mut().insert(id, session.clone());
    Ok(json!({ "session": session }))
}

#[derive(Deserialize)]
struct Send {
    method: String,
    params: Option<Json>,
}

async fn send(call: &Call, Send { method, params }: Send) -> Result<Reply> {
    let result = command(Some(&call.subject::<Session>()?.0), &method, params.unwrap_or(json!({}))).await?;
    Ok(Reply(json!({ "result": result }).to_string()))
}
