//! <https://html.spec.whatwg.org/#comms>

mod broadcast_channel;
mod event;
mod event_source;
mod port;

pub use event::{MessageEvent, MessageSource};
pub use port::{MessagePort, PortEnds, TransferArgument};

use super::structured_clone::Serialized;
use crate::browser::Frame;
use crate::prelude::*;

#[derive(Dictionary)]
struct WindowPostMessageOptions {
    #[member(default = "/".into())]
    target_origin: String,
    transfer: Vec<Held<Object>>,
}

/// <https://html.spec.whatwg.org/#window-post-message-steps>
pub(super) fn post_to_window(target: Option<Rc<Frame>>, call: &Call) -> Result<()> {
    call.require(1)?;
    let options = match call.convert(1)? {
        Either::Left(options) => options,
        Either::Right(target_origin) => {
            WindowPostMessageOptions { target_origin, transfer: call.convert::<Option<_>>(2)?.unwrap_or_default() }
        }
    };
    let Some(sender) = call.caller().global_native::<Window>() else { return Ok(()) };
    let required_origin = match options.target_origin.as_str() {
        "*" => None,
        "/" => Some(sender.origin.clone()),
        text => Some(
            Url::parse(text)
                .map_err(|_| Throw::dom("SyntaxError", format!("Invalid target origin '{text}'.")))?
                .origin(),
        ),
    };
    let message = Serialized::with_transfer(call.caller(), call.argument(0), &options.transfer)?;
    let Some(window) = target.map(|frame| frame.window()) else { return Ok(()) };
    let (origin, source) = (sender.origin.ascii_serialization(), sender.frame().map(MessageSource::Window));
    if required_origin.is_none_or(|required| required == window.origin) {
        window
            .clone()
            .queue_task(move || MessageEvent::deliver(&window, window.main_realm(), &message, origin, source));
    }
    Ok(())
}
