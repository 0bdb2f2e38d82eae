use serde::Serialize;

pub type Result<T> = std::result::Result<T, Error>;

/// The `error` of a reply. Clients match on some of Chromium's messages, so those keep its wording.
#[derive(Serialize, Debug)]
pub struct Error {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<serde_json::Value>,
}

impl Error {
    pub const PARSE: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const UNKNOWN_METHOD: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL: i32 = -32603;
    pub const UNKNOWN_SESSION: i32 = -32001;

    pub fn new(message: impl Into<String>) -> Error {
        Error::with_code(-32000, message)
    }

    pub fn with_code(code: i32, message: impl Into<String>) -> Error {
        Error { code, message: message.into(), data: None }
    }

    pub fn invalid_params(cause: impl std::fmt::Display) -> Error {
        Error::with_code(Error::INVALID_PARAMS, format!("Invalid parameters: {cause}"))
    }

    pub fn unsupported(what: &str) -> Error {
        Error::new(format!("Tine does not support {what}"))
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        Error::new(message)
    }
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::new(message)
    }
}
