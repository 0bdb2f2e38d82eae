//! Messages as they are written, and the small types that many of them hold.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::value::RawValue;
pub use tine_driver::storage_state::NameValue;

use crate::prelude::*;

/// Older clients count their calls, and newer ones name them.
#[derive(Deserialize, Serialize, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(untagged)]
pub enum CallId {
    Number(u64),
    Name(String),
}

#[derive(Deserialize, Default)]
pub struct Metadata {
    pub title: Option<String>,
    pub timeout: Option<f64>,
    /// The test runner's step that makes the call.
    #[serde(rename = "stepId")]
    pub step_id: Option<String>,
    /// Whether the client makes it for its own ends.
    #[serde(default)]
    pub internal: bool,
}

#[derive(Deserialize)]
pub struct Incoming<'a> {
    /// `None` for a message that gets no reply.
    pub id: Option<CallId>,
    #[serde(borrow)]
    pub guid: Cow<'a, str>,
    #[serde(borrow)]
    pub method: Cow<'a, str>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    pub metadata: Option<Metadata>,
}

impl Incoming<'_> {
    pub fn params(&self) -> &str {
        self.params.map_or("{}", RawValue::get)
    }

    pub fn expected_reply(&self) -> Option<CallId> {
        self.id.clone().filter(|_| !self.method.starts_with("__"))
    }
}

/// A method's result, as JSON text.
pub struct Reply(pub String);

impl From<()> for Reply {
    fn from((): ()) -> Reply {
        Reply(String::new())
    }
}

impl From<Json> for Reply {
    fn from(result: Json) -> Reply {
        Reply(without_nulls(result).to_string())
    }
}

/// The protocol has no null: what is not there is left out.
pub fn without_nulls(value: Json) -> Json {
    match value {
        Json::Object(fields) => fields
            .into_iter()
            .filter(|field| !field.1.is_null())
            .map(|(key, value)| (key, without_nulls(value)))
            .collect(),
        Json::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}

/// A reply starts with this, and then its id.
const REPLY_START: &str = "{\"id\":";

pub fn reply(id: CallId, outcome: Result<Reply>, log: Vec<String>) -> String {
    let id = json!(id);
    match outcome {
        Ok(Reply(result)) if result.is_empty() => format!("{REPLY_START}{id}}}"),
        Ok(Reply(result)) => format!("{REPLY_START}{id},\"result\":{result}}}"),
        Err(error) => {
            without_nulls(json!({ "id": id, "error": error.to_json(), "errorDetails": error.details, "log": log }))
                .to_string()
        }
    }
}

/// Of one of our own messages. `None` for an event.
pub fn id_of_reply(message: &str) -> Option<CallId> {
    CallId::deserialize(&mut serde_json::Deserializer::from_str(message.strip_prefix(REPLY_START)?)).ok()
}

pub fn event(guid: &str, method: &str, params: impl Into<Reply>) -> String {
    let Reply(params) = params.into();
    format!(
        "{{\"method\":\"{method}\",\"guid\":\"{guid}\",\"params\":{}}}",
        if params.is_empty() { "{}" } else { &params }
    )
}

pub fn creation(parent: &str, kind: &str, guid: &str, initializer: impl Into<Reply>) -> String {
    let Reply(initializer) = initializer.into();
    event(
        parent,
        "__create__",
        Reply(format!("{{\"type\":\"{kind}\",\"guid\":\"{guid}\",\"initializer\":{initializer}}}")),
    )
}

/// The kind and the guid of the object that one of our own messages creates.
pub fn creation_in(message: &str) -> Option<(&str, &str)> {
    let mut fields = message.strip_prefix("{\"method\":\"__create__\"")?.split('"').skip(9);
    fields.next().zip(fields.nth(3))
}

/// The guid of the object that one of our own messages disposes of.
pub fn disposed(message: &str) -> Option<&str> {
    message.strip_prefix("{\"method\":\"__dispose__\",\"guid\":\"")?.split('"').next()
}

/// Bytes, which travel in Base64.
#[derive(Deserialize, Serialize, Clone, Default)]
#[serde(try_from = "String", into = "String")]
pub struct Binary(pub Bytes);

impl TryFrom<String> for Binary {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Binary, Self::Error> {
        BASE64_STANDARD.decode(text).map(|bytes| Binary(bytes.into()))
    }
}

impl From<Binary> for String {
    fn from(binary: Binary) -> String {
        BASE64_STANDARD.encode(binary.0)
    }
}

#[derive(Deserialize, Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Deserialize, Serialize, Clone, Copy)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

pub fn parse_headers(headers: &[NameValue]) -> Result<HeaderMap> {
    tine_driver::mocks::parse_headers(headers.iter().map(|NameValue { name, value }| (name, value)))
        .map_err(|name| format!("Invalid header: {name}").into())
}

pub fn list_headers(headers: &HeaderMap) -> Vec<NameValue> {
    let pair = |(name, value): (&HeaderName, &HeaderValue)| NameValue {
        name: tine_cdp::header_name(name),
        value: String::from_utf8_lossy(value.as_bytes()).into(),
    };
    headers.iter().map(pair).collect()
}
