use std::error::Error;
use std::io::ErrorKind;

use rustls::CertificateError::{ExpiredContext, NotValidForNameContext, NotValidYetContext};

/// Named as Chromium names it, since clients and tests look for those names.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("net::ERR_{0}")]
pub struct NetError(pub &'static str);

impl NetError {
    pub const ABORTED: NetError = NetError("ABORTED");
    pub const CLOSED: NetError = NetError("CONNECTION_CLOSED");
    /// The other end of an open WebSocket broke the protocol.
    pub const SOCKET_PROTOCOL: NetError = NetError("WS_PROTOCOL_ERROR");
    pub const FAILED: NetError = NetError("FAILED");
    /// The network thread was stopped, as it is before a fork.
    pub const STOPPED: NetError = NetError("NETWORK_CHANGED");
    pub const PROXY_AUTH_REQUESTED: NetError = NetError("PROXY_AUTH_REQUESTED");

    pub(crate) fn from_cause(error: &(dyn Error + 'static)) -> NetError {
        let causes = std::iter::successors(Some(error), |&cause| match cause.downcast_ref::<std::io::Error>() {
            Some(io) => io.get_ref().map(|inner| inner as &dyn Error),
            None => cause.source(),
        });
        NetError(causes.filter_map(name_cause).next().unwrap_or("FAILED"))
    }
}

fn name_cause(cause: &(dyn Error + 'static)) -> Option<&'static str> {
    if let Some(named) = cause.downcast_ref::<NetError>() {
        return Some(named.0);
    }
    if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
        let rustls::Error::InvalidCertificate(fault) = tls else { return Some("SSL_PROTOCOL_ERROR") };
        return Some(match fault {
            ExpiredContext { .. } | NotValidYetContext { .. } => "CERT_DATE_INVALID",
            NotValidForNameContext { .. } => "CERT_COMMON_NAME_INVALID",
            _ => "CERT_AUTHORITY_INVALID",
        });
    }
    if let Some(http) = cause.downcast_ref::<hyper::Error>() {
        return (http.is_incomplete_message().then_some("EMPTY_RESPONSE"))
            .or(http.is_parse().then_some("INVALID_HTTP_RESPONSE"));
    }
    match cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind) {
        Some(ErrorKind::ConnectionRefused) => Some("CONNECTION_REFUSED"),
        Some(ErrorKind::ConnectionReset | ErrorKind::BrokenPipe) => Some("CONNECTION_RESET"),
        Some(ErrorKind::UnexpectedEof) => Some("CONNECTION_CLOSED"),
        Some(ErrorKind::TimedOut) => Some("CONNECTION_TIMED_OUT"),
        Some(ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable) => Some("ADDRESS_UNREACHABLE"),
        // hyper-util's connector has no public error type.
        _ => cause.to_string().starts_with("dns error").then_some("NAME_NOT_RESOLVED"),
    }
}
