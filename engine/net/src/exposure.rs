//! The hosts that are reached through the client's machine: Playwright's `exposeNetwork`.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use tokio::io::AsyncReadExt;
use url::{Host, Url};
use wildmatch::WildMatch;

use crate::NetError;

const LOOPBACK: [&str; 4] = ["localhost", "*.localhost", "127.0.0.1", "[::1]"];

/// Gives a socket for a host and a port. Its other end sends one byte once it is connected, and closes if that fails.
pub type OpenTunnel = fn(&str, u16) -> io::Result<UnixStream>;

struct Rule {
    host: String,
    port: Option<u16>,
}

static EXPOSURE: OnceLock<(Vec<Rule>, OpenTunnel)> = OnceLock::new();

/// For the whole process. `rules` has, between commas, `*`, `<loopback>`, addresses, and names with wildcards, each
/// with an optional port.
pub fn expose(rules: &str, open: OpenTunnel) {
    let parse = |rule: &str| {
        let with_port = rule.rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
        let (host, port) = with_port.unwrap_or((rule, None));
        let hosts = if host == "<loopback>" { &LOOPBACK[..] } else { &[host] };
        let to_rule =
            |host: &&str| Rule { host: format!("{}{host}", if host.starts_with('.') { "*" } else { "" }), port };
        hosts.iter().map(to_rule).collect::<Vec<_>>()
    };
    EXPOSURE.get_or_init(|| (rules.split(',').flat_map(parse).collect(), open));
}

impl Rule {
    fn covers(&self, host: &Host<&str>, port: u16) -> bool {
        let is_host = match host {
            Host::Domain(name) => WildMatch::new(&self.host).matches(name),
            address => self.host == "*" || self.host == address.to_string(),
        };
        is_host && self.port.is_none_or(|own| own == port)
    }
}

/// `None` for a host that is not exposed.
pub(crate) async fn dial(url: &Url) -> Option<Result<tokio::net::UnixStream, NetError>> {
    let ((rules, open), host, port) = (EXPOSURE.get()?, url.host()?, url.port_or_known_default()?);
    rules.iter().find(|rule| rule.covers(&host, port))?;
    let connect = async {
        let socket = open(&host.to_string(), port)?;
        socket.set_nonblocking(true)?;
        let mut socket = tokio::net::UnixStream::from_std(socket)?;
        socket.read_u8().await.map(|_| socket)
    };
    Some(connect.await.map_err(|_| NetError("SOCKS_CONNECTION_FAILED")))
}
