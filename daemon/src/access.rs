//! Keeps web pages out. Any page that the user's own browser shows can send requests to loopback.

use std::net::IpAddr;

use http::uri::Authority;
use http::{HeaderMap, StatusCode, header};

use crate::http::Reply;

/// A name that someone else controls can be pointed at 127.0.0.1, so only these count as this machine.
fn names_loopback(host: &Authority) -> bool {
    let name = host.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// `checks_host` is false on a Unix socket, which no page can reach and whose clients send any name.
pub fn check(headers: &HeaderMap, checks_host: bool) -> Result<(), Reply> {
    if headers.contains_key(header::ORIGIN) {
        return Err(Reply::text(
            StatusCode::FORBIDDEN,
            "Requests with an Origin header are refused: web pages may not connect",
        ));
    }
    let hosts: Vec<_> = headers.get_all(header::HOST).iter().map(|host| Authority::try_from(host.as_bytes())).collect();
    if checks_host && !matches!(&hosts[..], [Ok(host)] if names_loopback(host)) {
        return Err(Reply::text(StatusCode::FORBIDDEN, "The Host header must be localhost or a loopback address"));
    }
    Ok(())
}
