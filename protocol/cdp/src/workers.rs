//! Sessions of workers. A worker's values live on its own thread, so the Runtime domain runs there, as a connection
//! of its own, and messages are relayed as text.

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use tine_web::event_loop;
use tine_web::workers::WorkerHandle;

use crate::connection;
use crate::prelude::*;

/// Gives a worker's session its other half.
pub fn connect(worker: &WorkerHandle, session_id: String) {
    let (sender, mut messages) = unbounded();
    worker.run(move || connection::start_in_worker(session_id, sender));
    event_loop::spawn(async move {
        while let Some(message) = messages.next().await {
            connection::send_text(message);
        }
    });
}

/// Passes a message on if it is for a worker's own thread, and returns whether it was.
pub fn relay(session: &Session, method: &str, text: &str) -> bool {
    let worker = session
        .worker
        .as_ref()
        .filter(|_| method.starts_with("Runtime.") && method != "Runtime.runIfWaitingForDebugger");
    let text = worker.map(|worker| (worker, text.to_owned()));
    text.map(|(worker, text)| worker.run(move || connection::receive(&text))).is_some()
}
