use crate::prelude::*;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Clients and tests match on Playwright's messages, so ours keep its wording.
#[derive(Clone, Debug)]
pub struct Error {
    /// Chooses the class of the client's exception.
    pub name: &'static str,
    pub message: String,
    pub details: Option<Box<Json>>,
}

impl Error {
    const CLOSED: &str = "TargetClosedError";
    const ABORTED: &str = "AbortError";
    const TIMEOUT: &str = "TimeoutError";

    pub fn closed() -> Error {
        tine_driver::Error::Closed.into()
    }

    pub fn is_closed(&self) -> bool {
        self.name == Error::CLOSED
    }

    /// Whether the call was ended from outside, and not by a fault of its own.
    pub fn is_interruption(&self) -> bool {
        [Error::CLOSED, Error::ABORTED, Error::TIMEOUT].contains(&self.name)
    }

    pub fn is_timeout(&self) -> bool {
        self.name == Error::TIMEOUT
    }

    pub fn unsupported(what: impl std::fmt::Display) -> Error {
        format!("Tine does not support {what}").into()
    }

    pub fn to_json(&self) -> Json {
        json!({ "error": { "name": self.name, "message": self.message, "stack": format!("{}: {}", self.name, self.message) } })
    }
}

impl From<tine_driver::Error> for Error {
    fn from(error: tine_driver::Error) -> Error {
        let name = match error {
            tine_driver::Error::Timeout(_) => Error::TIMEOUT,
            tine_driver::Error::Closed => Error::CLOSED,
            tine_driver::Error::Aborted(_) => Error::ABORTED,
            // Playwright throws these inside the page, which adds a name.
            tine_driver::Error::Unsuitable(message) => return format!("Error: {message}").into(),
            tine_driver::Error::Failed(_) => "Error",
        };
        Error { name, message: error.to_string(), details: None }
    }
}

/// For code that the driver calls back.
impl From<Error> for tine_driver::Error {
    fn from(error: Error) -> tine_driver::Error {
        if error.is_closed() { tine_driver::Error::Closed } else { error.message.into() }
    }
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error { name: "Error", message, details: None }
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        message.to_owned().into()
    }
}
