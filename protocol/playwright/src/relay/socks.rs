//! The messages of `exposeNetwork`, with which a client opens sockets on its own machine for the browser.

use crate::prelude::*;
use crate::wire::{self, Binary};

const SOCKS: &str = "SocksSupport";

/// What has happened to the client's socket.
pub enum News {
    Connected,
    Data(Bytes),
    Ended,
}

pub struct Report {
    pub socket: u64,
    pub news: News,
    pub reply: String,
}

/// Goes before the first [`request`].
pub fn introduction() -> String {
    wire::creation("", SOCKS, SOCKS, json!({}))
}

pub fn request(socket: u64, host: &str, port: u16) -> String {
    wire::event(SOCKS, "socksRequested", json!({ "uid": socket.to_string(), "host": host, "port": port }))
}

pub fn data(socket: u64, bytes: &[u8]) -> String {
    wire::event(SOCKS, "socksData", json!({ "uid": socket.to_string(), "data": Binary(Bytes::copy_from_slice(bytes)) }))
}

pub fn close(socket: u64) -> String {
    wire::event(SOCKS, "socksClosed", json!({ "uid": socket.to_string() }))
}

/// `None` for any other message. Only these have negative ids.
pub fn parse(text: &str) -> Option<Report> {
    #[derive(Deserialize)]
    struct Message {
        id: i64,
        method: String,
        params: Params,
    }
    #[derive(Deserialize)]
    struct Params {
        uid: String,
        #[serde(default)]
        data: Binary,
    }
    let Message { id, method, params } =
        serde_json::from_str(Some(text).filter(|text| text.starts_with("{\"id\":-"))?).ok()?;
    let news = match &*method {
        "socksConnected" => News::Connected,
        "socksData" => News::Data(params.data.0),
        "socksFailed" | "socksError" | "socksEnd" => News::Ended,
        _ => return None,
    };
    Some(Report { socket: params.uid.parse().ok()?, news, reply: json!({ "id": id }).to_string() })
}
