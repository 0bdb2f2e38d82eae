//! Reports a page's WebSockets.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tine_net::SocketMessage;
use tine_web::browser::SocketActivity;
use tine_web::event_loop::clock;

use super::describe::headers;
use crate::prelude::*;

submit!(Listener(follow));

fn frame(message: &SocketMessage) -> Json {
    let (opcode, payload) = match message {
        SocketMessage::Text(text) => (1, text.clone()),
        SocketMessage::Binary(bytes) => (2, BASE64_STANDARD.encode(bytes)),
        SocketMessage::Close(_) => (8, String::new()),
    };
    json!({ "response": { "opcode": opcode, "mask": false, "payloadData": payload } })
}

fn follow(session: &Rc<Session>, event: BrowserEvent) {
    let BrowserEvent::Socket { id, activity, .. } = event else { return };
    let emit = |method, mut params: Json| {
        params["requestId"] = format_id(id).into();
        params["timestamp"] = (clock::real() / 1000.0).into();
        session.emit(method, params);
    };
    match activity {
        _ if !super::events::is_enabled(session) => {}
        SocketActivity::Dialled { url, headers: sent } => {
            emit("Network.webSocketCreated", json!({ "url": url }));
            let request = json!({ "wallTime": clock::wall() / 1000.0, "request": { "headers": headers(sent) } });
            emit("Network.webSocketWillSendHandshakeRequest", request);
        }
        SocketActivity::Opened(received) => {
            let response = json!({ "status": 101, "statusText": "Switching Protocols", "headers": headers(received) });
            emit("Network.webSocketHandshakeResponseReceived", json!({ "response": response }));
        }
        SocketActivity::Sent(message) => emit("Network.webSocketFrameSent", frame(message)),
        SocketActivity::Received(message) => emit("Network.webSocketFrameReceived", frame(message)),
        SocketActivity::Failed(error) => {
            emit("Network.webSocketFrameError", json!({ "errorMessage": error.to_string() }))
        }
        SocketActivity::Closed => emit("Network.webSocketClosed", json!({})),
    }
}
