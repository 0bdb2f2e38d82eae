//! Runs the code of a hand-over before there is a client, so that its page faults are taken while nobody waits.

use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use anyhow::Result;
use serde_json::{Value as Json, json};

use crate::messages::{Errand, Notice};
use crate::{Channel, peer::Peer};

const UPGRADE: &str = "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
    Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

/// A masked text frame that holds `{}`.
const FRAME: [u8; 8] = [0x81, 0x82, 0, 0, 0, 0, b'{', b'}'];

fn call(method: &str, params: Json, session: &Json) -> Json {
    tine_cdp::receive(&json!({ "id": 0, "method": method, "params": params, "sessionId": session }).to_string());
    let reply = tine_cdp::take_outgoing().pop().and_then(|reply| serde_json::from_str::<Json>(&reply).ok());
    reply.map(|mut reply| reply["result"].take()).unwrap_or_default()
}

/// Leaves no trace that a page or a client could see.
pub fn rehearse_hand_over() -> Result<()> {
    let ((mut client, server), (supervisor, spare)) = (UnixStream::pair()?, Channel::pair()?);
    supervisor.send(&Errand::Serve { request: UPGRADE.into() }, &[server.as_fd()])?;
    spare.receive::<Errand>()?;
    spare.send(&Notice::Taken { pid: 0 }, &[])?;
    let (mut peer, _) = Peer::accept(server.into(), UPGRADE.into())?;
    client.write_all(&FRAME)?;
    peer.read().ok().flatten().into_iter().for_each(|message| peer.write(message));
    let _ = peer.flush();

    let target = call("Target.getTargets", json!({}), &Json::Null)["targetInfos"][0]["targetId"].clone();
    if target.is_string() && !tine_playwright::adoption::has_boot() {
        let session =
            call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }), &Json::Null)["sessionId"]
                .clone();
        call(
            "Runtime.evaluate",
            json!({ "expression": "[0].length", "returnByValue": true, "awaitPromise": true }),
            &session,
        );
        call("Target.detachFromTarget", json!({ "sessionId": session }), &Json::Null);
    }
    Ok(())
}
