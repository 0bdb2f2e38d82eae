pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, PartialEq, Debug)]
pub enum Error {
    /// After this many milliseconds. The log says what it waited for.
    Timeout(f64),
    Closed,
    /// By the client, for this reason.
    Aborted(String),
    /// The elements that were found do not suit the operation.
    Unsuitable(String),
    Failed(String),
}

impl Error {
    pub const DETACHED: &str = "Frame was detached";
    pub const NAVIGATED: &str = "Execution context was destroyed, most likely because of a navigation.";
    pub const UNATTACHED: &str = "Element is not attached to the DOM";

    pub fn unsuitable(message: impl Into<String>) -> Error {
        Error::Unsuitable(message.into())
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Error::Timeout(limit) => write!(formatter, "Timeout {limit}ms exceeded."),
            Error::Closed => formatter.write_str("Target page, context or browser has been closed"),
            Error::Aborted(message) | Error::Unsuitable(message) | Error::Failed(message) => {
                formatter.write_str(message)
            }
        }
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::Failed(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        Error::Failed(message.into())
    }
}
