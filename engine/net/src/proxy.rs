//! HTTP and SOCKS5 proxies, set as in <https://chromium.googlesource.com/chromium/src/+/HEAD/net/docs/proxy.md>.

use std::sync::{Mutex, PoisonError};

use http::header::{HeaderName, HeaderValue, PROXY_AUTHORIZATION};
use http::{Uri, uri::Scheme};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use tower_service::Service;
use url::Url;
use wildmatch::WildMatch;

use crate::NetError;
use crate::client::Stream;

/// The bypass rule that sends loopback requests through the proxy too.
const INCLUDE_LOOPBACK: &str = "<-loopback>";

pub struct Proxy {
    pub url: Url,
    address: Uri,
    bypassed: Vec<WildMatch>,
    serves_loopback: bool,
    authorization: Mutex<Option<HeaderValue>>,
}

impl Proxy {
    /// `bypass` lists hosts, with an optional port and `*`, between commas or semicolons.
    pub fn parse(server: &str, bypass: &str) -> Result<Proxy, String> {
        let text = if server.contains("://") { server.into() } else { format!("http://{server}") };
        let invalid = |error: &dyn std::fmt::Display| format!("the proxy {server} is invalid: {error}");
        let url = Url::parse(&text).map_err(|error| invalid(&error))?;
        let port = match url.scheme() {
            "http" => url.port().unwrap_or(80),
            "socks5" => url.port().unwrap_or(1080),
            other => return Err(invalid(&format!("its scheme is {other}, and not http or socks5"))),
        };
        let address = format!("http://{}:{port}", url.host_str().unwrap_or_default());
        let rules = bypass.split([',', ';']).map(str::trim).filter(|rule| !rule.is_empty());
        if let Some(rule) = rules.clone().find(|rule| rule.contains(['/', '<']) && *rule != INCLUDE_LOOPBACK) {
            return Err(format!("the proxy bypass rule {rule} is not a host"));
        }
        let pattern = |rule: &str| format!("{}{rule}", if rule.starts_with('.') { "*" } else { "" });
        Ok(Proxy {
            address: address.parse().map_err(|error| invalid(&error))?,
            url,
            serves_loopback: rules.clone().any(|rule| rule == INCLUDE_LOOPBACK),
            bypassed: rules.map(|rule| WildMatch::new_case_insensitive(&pattern(rule))).collect(),
            authorization: Mutex::default(),
        })
    }

    pub fn serves(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
        (self.serves_loopback || !crate::cookies::is_loopback(url))
            && !self.bypassed.iter().any(|rule| rule.matches(host) || rule.matches(&with_port))
    }

    /// Sets the `Proxy-Authorization` of all later requests.
    pub fn authorize(&self, value: HeaderValue) {
        *self.authorization.lock().unwrap_or_else(PoisonError::into_inner) = Some(value);
    }

    fn authorization(&self) -> Option<HeaderValue> {
        self.authorization.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// For a request that the proxy itself reads. One in a tunnel would carry the password to the server.
    pub(crate) fn header_for(&self, url: &Url) -> Option<(HeaderName, HeaderValue)> {
        let is_read = self.url.scheme() == "http" && url.scheme() == "http" && self.serves(url);
        Some((PROXY_AUTHORIZATION, self.authorization().filter(|_| is_read)?))
    }

    pub(crate) async fn dial(
        &self,
        mut tcp: HttpConnector,
        target: Uri,
        always_tunnels: bool,
    ) -> Result<Stream, NetError> {
        const UNREACHABLE: NetError = NetError("PROXY_CONNECTION_FAILED");
        let address = self.address.clone();
        if self.url.scheme() == "socks5" {
            let tcp = SocksV5::new(address, tcp).call(target).await.map_err(|_| NetError("SOCKS_CONNECTION_FAILED"))?;
            return Ok(Stream::over_tcp(tcp, false));
        }
        if !always_tunnels && target.scheme() == Some(&Scheme::HTTP) {
            return Ok(Stream::over_tcp(tcp.call(address).await.map_err(|_| UNREACHABLE)?, true));
        }
        let mut tunnel = self.authorization().into_iter().fold(Tunnel::new(address, tcp), Tunnel::with_auth);
        // The library does not export its error type.
        let tcp = tunnel.call(target).await.map_err(|error| match error.to_string() {
            text if text.ends_with("authorization required") => NetError::PROXY_AUTH_REQUESTED,
            text if text.ends_with("underlying connection") => UNREACHABLE,
            _ => NetError("TUNNEL_CONNECTION_FAILED"),
        })?;
        Ok(Stream::over_tcp(tcp, false))
    }
}
