//! <https://chromedevtools.github.io/devtools-protocol/tot/Log/>: the browser's own console messages.

use tine_net::NetError;
use tine_web::event_loop::clock;
use tine_web::fetch::{Destination, Exchange};

use crate::prelude::*;

commands! {
    "Log.enable" => async |session: Rc<Session>, _: NoParams| set_enabled(&session, true),
    "Log.disable" => async |session: Rc<Session>, _: NoParams| set_enabled(&session, false),
}

submit!(Listener(follow));

#[derive(Default)]
struct IsEnabled(Cell<bool>);

fn set_enabled(session: &Session, is_enabled: bool) -> Result<Done> {
    session.state.get::<IsEnabled>().0.set(is_enabled);
    Ok(Done {})
}

/// Suites that fail on any console error rely on hearing of failed loads.
pub fn complaint_about(event: BrowserEvent<'_>) -> Option<(&Exchange, String)> {
    let (exchange, cause) = match event {
        BrowserEvent::ResponseReceived { exchange, head } if head.status.as_u16() >= 400 => {
            (exchange, format!("the server responded with a status of {} ({})", head.status.as_u16(), head.status_text))
        }
        BrowserEvent::RequestFailed { exchange, error }
            if *error != NetError::ABORTED && exchange.request.destination != Destination::Document =>
        {
            (exchange, error.to_string())
        }
        _ => return None,
    };
    Some((exchange, format!("Failed to load resource: {cause}")))
}

fn follow(session: &Rc<Session>, event: BrowserEvent) {
    if let Some((exchange, text)) = complaint_about(event).filter(|_| session.state.get::<IsEnabled>().0.get()) {
        let entry = json!({
            "source": "network",
            "level": "error",
            "text": text,
            "timestamp": clock::wall(),
            "url": exchange.request.url.as_str(),
            "networkRequestId": format_id(exchange.id),
        });
        session.emit("Log.entryAdded", json!({ "entry": entry }));
    }
}
