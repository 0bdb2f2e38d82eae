//! Reports a page's WebSockets.

use tine_net::SocketMessage;
use tine_web::browser::SocketActivity;

use crate::prelude::*;

submit!(Listener(follow));

#[derive(Default)]
struct Sockets(RefCell<FxHashMap<Id, Guid>>);

fn report_frame(socket: &Guid, event: &str, message: &SocketMessage) {
    match message {
        SocketMessage::Text(text) => socket.emit(event, json!({ "opcode": 1, "data": text })),
        SocketMessage::Binary(bytes) => socket.emit(event, json!({ "opcode": 2, "data": Binary(bytes.clone()) })),
        SocketMessage::Close(_) => {}
    }
}

fn follow(page: &Rc<Page>, event: BrowserEvent) {
    let BrowserEvent::Socket { id, activity, .. } = event else { return };
    let sockets = page.state.get::<Sockets>();
    let mut sockets = sockets.0.borrow_mut();
    match (activity, sockets.get(&id)) {
        (SocketActivity::Dialled { url, .. }, _) if PageState::of(page).is_tab() => {
            let parent = crate::page::guid(page);
            let socket = parent.create("WebSocket", Rc::new(()), json!({ "url": url }));
            parent.emit("webSocket", json!({ "webSocket": socket }));
            sockets.insert(id, socket);
        }
        (SocketActivity::Sent(message), Some(socket)) => report_frame(socket, "frameSent", message),
        (SocketActivity::Received(message), Some(socket)) => report_frame(socket, "frameReceived", message),
        (SocketActivity::Failed(error), Some(socket)) => {
            socket.emit("socketError", json!({ "error": error.to_string() }))
        }
        (SocketActivity::Closed, Some(socket)) => {
            socket.emit("close", ());
            sockets.remove(&id);
        }
        _ => {}
    }
}
