//! Responses that a document asks for ahead of need: <https://html.spec.whatwg.org/#map-of-preloaded-resources>

use std::collections::HashMap;

use bytes::Bytes;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use tine_net::NetError;

use super::{Credentials, Destination, Mode, Request, Response, ResponseHead, ResponseKind};
use crate::browser::Id;
use crate::prelude::*;
use crate::security::csp;

/// <https://html.spec.whatwg.org/#preload-key>, with the hashes that the body has been checked against.
type Key = (Url, Destination, Mode, Credentials, String);

#[derive(Clone)]
struct Whole {
    head: ResponseHead,
    kind: ResponseKind,
    was_redirected: bool,
    body: Bytes,
}

type Arrival = Shared<oneshot::Receiver<Result<Whole, NetError>>>;

#[derive(Native, Default)]
#[native(hidden)]
struct Preloads {
    unused: RefCell<HashMap<Key, Arrival>>,
}

const PRELOADS: &str = "preloads";

fn key_of(request: &Request) -> Option<Key> {
    let Request { url, destination, mode, credentials, integrity, .. } = request;
    matches!(destination, Destination::Script | Destination::Style | Destination::Font)
        .then(|| (url.clone(), *destination, *mode, *credentials, integrity.clone()))
}

async fn load_whole(window: Gc<Window>, request: Request) -> Result<Whole, NetError> {
    let frame = window.frame().ok_or(NetError::ABORTED)?;
    let mut response = super::fetch(&frame, Id::next(), request.from_window(&window)).await?;
    let body = response.bytes().await?;
    Ok(Whole { head: response.head, kind: response.kind, was_redirected: response.was_redirected, body })
}

/// Starts a request whose response goes to the next one like it. The result tells whether it has succeeded.
pub(crate) fn preload(window: &Gc<Window>, request: Request) -> impl Future<Output = bool> + use<> {
    let (preloads, key) = (window.attached(PRELOADS, Preloads::default), key_of(&request));
    let known = key.as_ref().and_then(|key| preloads.unused.borrow().get(key).cloned());
    let arrival = known.unwrap_or_else(|| {
        let ((deliver, arrival), loading) = (oneshot::channel(), load_whole(window.clone(), request));
        window.spawn(async move { drop(deliver.send(loading.await)) });
        arrival.shared()
    });
    preloads.unused.borrow_mut().extend(key.zip(Some(arrival.clone())));
    arrival.map(|outcome| matches!(outcome, Ok(Ok(whole)) if whole.head.status.is_success()))
}

/// <https://html.spec.whatwg.org/#consume-a-preloaded-resource>
pub(super) async fn consume(window: &Window, request: &Request) -> Option<Result<Response, NetError>> {
    let arrival = window.attachment::<Preloads>(PRELOADS)?.unused.borrow_mut().remove(&key_of(request)?)?;
    Some(arrival.await.unwrap_or(Err(NetError::ABORTED)).and_then(|Whole { head, kind, was_redirected, body }| {
        // The element that asks now may lack the nonce of the one that asked first.
        match window.frame().is_some_and(|frame| csp::allows_request(&frame, request, 0)) {
            true => Ok(Response { head, kind, was_redirected, body: body.into(), exchange: None }),
            false => Err(NetError("BLOCKED_BY_CSP")),
        }
    }))
}
